package sma

import (
	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
)

// readCounters fills cleared registers with the counters of one port. Polling makes
// this nearly all that an idle lab does, so it spends nothing on counters at zero.
func (a *Agent) readCounters(port *fabric.Port, registers mad.PortCounters) {
	cleared := &a.cleared(port, false).narrow
	if sent, received, only := port.MADs(); only {
		registers.SetTraffic(sent*fabric.MADWords-cleared[mad.XmitData], received*fabric.MADWords-cleared[mad.RcvData],
			sent-cleared[mad.XmitPackets], received-cleared[mad.RcvPackets])
		return
	}
	var totals [mad.CounterCount]uint64
	port.ReadTotals(&totals)
	if !a.hasWideData() {
		totals[mad.XmitWait] = cleared[mad.XmitWait]
	}
	for counter := range mad.CounterCount {
		if value := totals[counter] - cleared[counter]; value != 0 {
			registers.SetValue(counter, value)
		}
	}
}
