package trial

import (
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/verdict/observe"
)

// clearErrors resets the error counters of every port that has some, with MADs from the tool's host, as `ibqueryerrors -k` does after a repair.
func clearErrors(l *lab.Lab, observer *lab.Host) {
	own := observe.LinkedPort(observer)
	if own == nil {
		return
	}
	channel := l.Programs.Open(observer, int(own.Number()), func(*mad.Packet) {})
	defer channel.Close()
	request := make(mad.MAD, mad.Size)
	for _, port := range observe.PortsWithErrors(l, observer) {
		request.Init(mad.ClassPerformance, mad.MethodSet, mad.AttrPortCounters, 0)
		counters := mad.PortCounters(request.PerformanceData())
		counters.SetPortSelect(port.Number())
		counters.SetCounterSelect(1<<mad.XmitData - 1)
		channel.Send(&mad.Packet{SLID: own.LID(), DLID: port.EndPort().LID(), SrcQP: mad.GSIQueue, DstQP: mad.GSIQueue, MAD: request, Outside: true})
	}
}
