package sma

import (
	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
)

// readCounters fills cleared registers with the counters of one port. Polling makes
// this nearly all that an idle lab does, so it spends nothing on counters at zero.
func (a *Agent) readCounters(port *fabric.Port, registers mad.PortCounters) {
	totals, cleared := port.Totals(), &a.cleared(port, false).narrow
	if !a.hasWideData() {
		totals[mad.XmitWait] = cleared[mad.XmitWait]
	}
	first := mad.SymbolErrors
	if [mad.XmitData]uint64(totals[:]) == [mad.XmitData]uint64(cleared[:]) {
		first = mad.XmitData
	}
	for counter := first; counter < mad.CounterCount; counter++ {
		if value := totals[counter] - cleared[counter]; value != 0 {
			registers.SetValue(counter, value)
		}
	}
}
