package sma

import (
	"github.com/isrsim/isrsim/internal/fabric"
	"github.com/isrsim/isrsim/internal/mad"
)

// clearedCounters holds each true total as it stood when its register was last reset.
type clearedCounters struct {
	narrow [mad.CounterCount]uint64
}

// Counter returns what the port's PortCounters register shows.
func (a *Agent) Counter(port *fabric.Port, counter mad.Counter) uint64 {
	if counter == mad.XmitWait && !a.Identity.ExtendedCounters {
		return 0
	}
	value := port.Total(counter)
	if cleared := a.registers(port).cleared; cleared != nil {
		value -= cleared.narrow[counter]
	}
	return min(value, counter.Max())
}

// ClearCounter resets one register.
func (a *Agent) ClearCounter(port *fabric.Port, counter mad.Counter) {
	registers := a.registers(port)
	if registers.cleared == nil {
		registers.cleared = &clearedCounters{}
	}
	registers.cleared.narrow[counter] = port.Total(counter)
}

// servePerformance is the performance management agent (IBA 16.1).
func (a *Agent) servePerformance(r request) {
	status := r.malformed()
	switch m := r.packet.MAD; {
	case status != mad.StatusOK:
	case m.Attribute() == mad.AttrClassPortInfo && !r.isSet():
		a.readPerformanceClassInfo(m.PerformanceData())
	case m.Attribute() == mad.AttrPortCounters:
		status = a.portCounters(r)
	default:
		status = mad.StatusUnsupportedAttribute
	}
	r.refuse(status)
}

func (a *Agent) readPerformanceClassInfo(info mad.ClassPortInfo) {
	clear(info)
	info.SetBaseVersion(mad.BaseVersion)
	info.SetClassVersion(1)
	info.SetResponseTime(responseTime)
	if a.node.IsSwitch() {
		info.SetCapabilities(mad.PMAAllPortSelect)
	}
}

// selectedPorts returns the range of port numbers that PortSelect names, if it is valid.
func (a *Agent) selectedPorts(selected uint8) (first, last int, valid bool) {
	if selected == mad.AllPorts && a.node.IsSwitch() {
		return 1, a.node.Spec().Ports, true
	}
	return int(selected), int(selected), a.node.Port(int(selected)) != nil
}

func (a *Agent) portCounters(r request) mad.Status {
	registers := mad.PortCounters(r.packet.MAD.PerformanceData())
	first, last, valid := a.selectedPorts(registers.PortSelect())
	if !valid {
		return mad.StatusInvalidField
	}
	for counter := range mad.CounterCount {
		var sum uint64
		for number := first; number <= last; number++ {
			port := a.node.Port(number)
			if r.isSet() && registers.Selects(counter) {
				a.ClearCounter(port, counter)
			}
			sum += a.Counter(port, counter)
		}
		registers.SetValue(counter, sum)
	}
	return mad.StatusOK
}
