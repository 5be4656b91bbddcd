package trial

import (
	"fmt"
	"time"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/hostport"
)

// asker sends MADs by LID from the observer's port, as any program there would. It belongs to the world.
type asker struct {
	channel *hostport.Channel
	port    *fabric.Port
	request mad.MAD
	// answered and delay are of the last request.
	answered bool
	delay    time.Duration
}

// withAsker does nothing if the observer has no link.
func withAsker(l *lab.Lab, observer *lab.Host, use func(*asker)) {
	a := &asker{port: linkedPort(observer), request: make(mad.MAD, mad.Size)}
	if a.port == nil {
		return
	}
	a.channel = l.Programs.Open(observer, int(a.port.Number()), func(answer *mad.Packet) { a.answered, a.delay = true, answer.Delay })
	defer a.channel.Close()
	use(a)
}

func (a *asker) send(to mad.LID, queue mad.QP) {
	a.answered, a.delay = false, 0
	a.channel.Send(&mad.Packet{SLID: a.port.LID(), DLID: to, SrcQP: queue, DstQP: queue, MAD: a.request, Outside: true})
}

// questions is how often each node is asked, so that one that loses half of its MADs is all but sure to lose one.
const questions = 8

// askEveryNode adds to a view how each node answers NodeInfo.
func askEveryNode(l *lab.Lab, observer *lab.Host, into view) {
	withAsker(l, observer, func(a *asker) {
		for t := range l.Targets(chassis.ChipItem, lab.HostItem) {
			port := t.Chip.Node().Port(0)
			if t.Host != nil {
				port = linkedPort(t.Host)
			}
			if port == nil || port.LID() == 0 {
				continue
			}
			answers, longest := 0, time.Duration(0)
			for range questions {
				a.request.Init(mad.ClassSubnet, mad.MethodGet, mad.AttrNodeInfo, 0)
				a.send(port.LID(), mad.SMIQueue)
				if a.answered {
					answers, longest = answers+1, max(longest, a.delay)
				}
			}
			result := fmt.Sprintf("%d of %d MADs", answers, questions)
			if longest > 0 {
				result += " after " + longest.String()
			}
			into[place{AnswerSurface, t.Name}] = result
		}
	})
}

// clearErrors resets the error counters of every port that has some, as `ibqueryerrors -k` does after a repair.
func clearErrors(l *lab.Lab, observer *lab.Host) {
	withAsker(l, observer, func(a *asker) {
		for t := range l.Targets(chassis.SocketItem, chassis.PinItem) {
			var errors uint64
			for counter := range mad.XmitData {
				errors += t.Chip.Counter(t.Port, counter)
			}
			if lid := t.Port.EndPort().LID(); errors > 0 && lid != 0 {
				a.request.Init(mad.ClassPerformance, mad.MethodSet, mad.AttrPortCounters, 0)
				counters := mad.PortCounters(a.request.PerformanceData())
				counters.SetPortSelect(t.Port.Number())
				counters.SetCounterSelect(1<<mad.XmitData - 1)
				a.send(lid, mad.GSIQueue)
			}
		}
	})
}
