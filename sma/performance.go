package sma

import (
	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/sim"
)

// clearedCounters holds each true total as it stood when its register was last
// reset. The wide data counters are registers of their own, so that a tool that
// keeps resetting the narrow ones does not disturb them (assumed).
type clearedCounters struct {
	narrow  [mad.CounterCount]uint64
	wide    [len(wideTotals)]uint64
	details map[detailRegister]uint64
	// multicast has the packets sent and received that a twin starts with. The lab itself carries no multicast traffic.
	multicast [2]uint64
	// physical is the port's symbol errors when the vendor's tools last cleared the physical layer's counters.
	physical   uint64
	physicalAt sim.Time
}

// wideTotals are behind the first fields of PortCountersExtended. All that is counted is unicast.
var wideTotals = [...]mad.Counter{mad.XmitData, mad.RcvData, mad.XmitPackets, mad.RcvPackets, mad.XmitPackets, mad.RcvPackets}

var neverCleared clearedCounters

func (a *Agent) cleared(port *fabric.Port, forWriting bool) *clearedCounters {
	registers := a.registers(port)
	if registers.cleared == nil {
		if !forWriting {
			return &neverCleared
		}
		registers.cleared = &clearedCounters{}
	}
	return registers.cleared
}

func (a *Agent) hasWideData() bool { return a.Identity.ExtendedCounters || a.Identity.ModernPMA }

func (a *Agent) hasWideErrors() bool {
	return a.Identity.ModernPMA || a.Identity.ExtendedCounters && a.node.Spec().Speeds >= mad.EDR
}

// Counter returns what the port's PortCounters register shows.
func (a *Agent) Counter(port *fabric.Port, counter mad.Counter) uint64 {
	if counter == mad.XmitWait && !a.hasWideData() {
		return 0
	}
	return min(a.sinceCleared(port, counter), counter.Max())
}

func (a *Agent) sinceCleared(port *fabric.Port, counter mad.Counter) uint64 {
	return port.Total(counter) - a.cleared(port, false).narrow[counter]
}

// ClearCounter resets one register.
func (a *Agent) ClearCounter(port *fabric.Port, counter mad.Counter) {
	a.cleared(port, true).narrow[counter] = port.Total(counter)
}

// StartCounter adds what a port had counted before the lab began. Nobody knows in what time, so it is no part of the bit error rate.
func (a *Agent) StartCounter(port *fabric.Port, counter mad.Counter, value uint64) {
	port.Count(counter, value)
	if counter == mad.SymbolErrors {
		a.clearPhysical(port)
	}
}

func (a *Agent) clearPhysical(port *fabric.Port) {
	cleared := a.cleared(port, true)
	cleared.physical, cleared.physicalAt = port.Total(mad.SymbolErrors), a.node.Clock().Now()
}

// MulticastPackets returns what PortCountersExtended shows as sent and received.
func (a *Agent) MulticastPackets(port *fabric.Port) [2]uint64 {
	return a.cleared(port, false).multicast
}

// SetMulticastPackets makes that many of the packets which a port has sent and received multicast ones.
func (a *Agent) SetMulticastPackets(port *fabric.Port, packets [2]uint64) {
	cleared := a.cleared(port, true)
	cleared.multicast = packets
	for index, count := range packets {
		unicast := len(wideTotals) - len(packets) + index
		cleared.wide[unicast] = min(count, port.Total(wideTotals[unicast]))
	}
}

// performanceAttribute is the performance management agent (IBA 16.1).
func (a *Agent) performanceAttribute(r request) mad.Status {
	switch m := r.packet.MAD; {
	case m.Attribute() == mad.AttrClassPortInfo && !r.isSet():
		a.readPerformanceClassInfo(m.PerformanceData())
		return mad.StatusOK
	case m.Attribute() == mad.AttrPortCounters:
		return a.portCounters(r)
	case m.Attribute() == mad.AttrPortCountersExtended && a.hasWideData():
		return a.portCountersExtended(r)
	default:
		return a.portDetails(r)
	}
}

func readClassInfo(info mad.ClassPortInfo) {
	clear(info)
	info.SetBaseVersion(mad.BaseVersion)
	info.SetClassVersion(1)
	info.SetResponseTime(responseTime)
}

func (a *Agent) readPerformanceClassInfo(info mad.ClassPortInfo) {
	readClassInfo(info)
	if a.node.IsSwitch() {
		info.SetCapabilities(mad.PMAAllPortSelect)
	}
	if a.hasWideData() {
		info.SetCapabilities(info.Capabilities() | mad.PMAExtendedWidth | mad.PMAXmitWait)
	}
	info.SetWideErrorCounters(a.hasWideErrors())
}

// selectedPorts returns the range of port numbers that PortSelect names, if it is valid.
func (a *Agent) selectedPorts(r request, selected uint8) (first, last int, valid bool) {
	if selected == mad.AllPorts && a.node.IsSwitch() {
		return 1, a.node.Spec().Ports, true
	}
	port := a.addressedPort(r, uint32(selected))
	if port == nil {
		return 0, 0, false
	}
	return int(port.Number()), int(port.Number()), true
}

func (a *Agent) portCounters(r request) mad.Status {
	registers := mad.PortCounters(r.packet.MAD.PerformanceData())
	first, last, valid := a.selectedPorts(r, registers.PortSelect())
	if !valid {
		return mad.StatusInvalidField
	}
	registers.ClearValues()
	if first == last && !r.isSet() {
		a.readCounters(a.node.Port(first), registers)
		return mad.StatusOK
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

func (a *Agent) portCountersExtended(r request) mad.Status {
	registers := mad.PortCountersExtended(r.packet.MAD.PerformanceData())
	first, last, valid := a.selectedPorts(r, registers.PortSelect())
	if !valid {
		return mad.StatusInvalidField
	}
	registers.ClearValues()
	for number := first; number <= last; number++ {
		port := a.node.Port(number)
		for field, counter := range wideTotals {
			if r.isSet() && registers.Selects(field) {
				a.cleared(port, true).wide[field] = port.Total(counter)
			}
			registers.Add(field, port.Total(counter)-a.cleared(port, false).wide[field])
		}
		for index, packets := range a.cleared(port, false).multicast {
			if field := len(wideTotals) + index; r.isSet() && registers.Selects(field) {
				a.cleared(port, true).multicast[index] = 0
			} else {
				registers.Add(field, packets)
			}
		}
		if !a.hasWideErrors() {
			continue
		}
		for counter := range mad.CounterCount {
			if field := counter.ExtendedField(); field >= len(wideTotals) {
				if r.isSet() && registers.Selects(field) {
					a.ClearCounter(port, counter)
				}
				registers.Add(field, a.sinceCleared(port, counter))
			}
		}
	}
	return mad.StatusOK
}
