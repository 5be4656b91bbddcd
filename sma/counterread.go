package sma

import (
	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
)

// readCounters fills cleared registers with the counters of one port. Polling makes
// this nearly all that an idle lab does, so it spends nothing on counters at zero.
func (a *Agent) readCounters(port *fabric.Port, registers mad.PortCounters) {
	cleared := &a.cleared(port, false).narrow
	if traffic, only := port.MADTotals(); only {
		for index, total := range traffic {
			registers.SetTraffic(index, total-cleared[int(mad.XmitData)+index])
		}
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
