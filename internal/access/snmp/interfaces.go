package snmp

import (
	"encoding/binary"
	"strconv"
	"strings"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
)

const (
	ethernetIndex = 1
	// slotSpan is how many indexes of interfaces and entities each slot has.
	slotSpan = 1000

	ifUp, ifDown, ifDormant, ifNotPresent = 1, 2, 5, 6
	ianaEthernet, ianaInfiniBand          = 6, 199
)

var ifEntry, ifXEntry = mib2.with(2, 2, 1), mib2.with(31, 1, 1, 1)

// place is a slot, and what the agent remembers of it while it is empty.
type place struct {
	slot    *chassis.Slot
	base    uint32
	sockets int
	working bool
}

// places returns the slots. Each keeps its indexes, also when a drawer brings more.
func (a *Agent) places() (current []*place) {
	for _, slot := range a.sw.Slots() {
		p := a.known[slot]
		if p == nil {
			p = &place{slot: slot, base: uint32(len(a.known)+1) * slotSpan}
			a.known[slot] = p
		}
		if part := slot.Connected(); part != nil {
			p.sockets = part.Sockets()
		}
		current = append(current, p)
	}
	return current
}

// socket is a row of ifTable: a port on a panel, or with no slot the management port.
type socket struct {
	index uint32
	name  string
	slot  *chassis.Slot
	label int
}

func (a *Agent) local(name string) string { return strings.TrimPrefix(name, a.sw.Name()+"/") }

func (s socket) port() *fabric.Port {
	if part := s.slot.Connected(); part != nil {
		return part.Socket(s.label)
	}
	return nil
}

// either returns the first value for the management port, and the second for the rest.
func (s socket) either(ethernet, infiniBand int) int {
	if s.slot == nil {
		return ethernet
	}
	return infiniBand
}

func (s socket) operStatus() int {
	if port := s.port(); port != nil {
		return statusOf(port.State())
	}
	return s.either(ifUp, ifNotPresent)
}

func statusOf(state mad.PortState) int {
	switch state {
	case mad.PortActive:
		return ifUp
	case mad.PortDown:
		return ifDown
	default:
		return ifDormant // trained, and waiting for an SM
	}
}

func (s socket) megabits() float64 {
	if port := s.port(); port != nil && port.State() != mad.PortDown {
		return 1000 * port.Speed().DataGbps(port.Width())
	}
	return float64(s.either(100, 0))
}

func total(as func(uint64) binding, unit uint64, counters ...mad.Counter) func(socket) binding {
	return func(s socket) binding {
		var sum uint64
		if port := s.port(); port != nil {
			for _, counter := range counters {
				sum += port.Total(counter)
			}
		}
		return as(sum * unit)
	}
}

func (a *Agent) addInterfaces() {
	rows := []socket{{index: ethernetIndex, name: "fast"}}
	a.sockets = map[string]socket{}
	for _, p := range a.places() {
		for label := 1; label <= p.sockets; label++ {
			row := socket{p.base + uint32(label), p.slot.Name() + "/" + strconv.Itoa(label), p.slot, label}
			rows, a.sockets[row.name] = append(rows, row), row
		}
	}
	index := func(s socket) oid { return oid{s.index} }
	name := func(s socket) binding { return display(a.local(s.name)) }
	a.tree.scalar(mib2.with(2, 1), func() binding { return integer(len(rows)) })
	addTable(&a.tree, ifEntry, rows, index, columns[socket]{
		1: func(s socket) binding { return integer(int(s.index)) },
		2: name,
		3: func(s socket) binding { return integer(s.either(ianaEthernet, ianaInfiniBand)) },
		4: func(s socket) binding {
			if s.port() != nil {
				return integer(s.slot.Part().Model.Chips.MTUBytes)
			}
			return integer(s.either(1500, 0))
		},
		5: func(s socket) binding { return gauge(s.megabits() * 1e6) },
		6: func(s socket) binding {
			if port := s.port(); port != nil {
				return octets(binary.BigEndian.AppendUint16(nil, uint16(port.EndPort().LID())))
			}
			mac := a.sw.MAC()
			return octets(mac[:s.either(len(mac), 0)])
		},
		7: func(s socket) binding {
			port := s.port()
			return truth(port == nil || !port.Node().Powered() || port.PhysState() != mad.PhysDisabled)
		},
		8:  func(s socket) binding { return integer(s.operStatus()) },
		9:  func(s socket) binding { return ticks(a.changes[s.name].uptime) },
		10: total(counter32, 4, mad.RcvData),
		11: total(counter32, 1, mad.RcvPackets),
		13: total(counter32, 1, mad.RcvConstraintErrors, mad.RcvSwitchRelayErrors, mad.VL15Dropped),
		14: total(counter32, 1, mad.RcvErrors, mad.RcvRemotePhysicalErrors),
		16: total(counter32, 4, mad.XmitData),
		17: total(counter32, 1, mad.XmitPackets),
		19: total(counter32, 1, mad.XmitDiscards, mad.XmitConstraintErrors),
		20: total(counter32, 1), // InfiniBand counts errors at the receiver
	})
	addTable(&a.tree, ifXEntry, rows, index, columns[socket]{
		1:  name,
		6:  total(counter64, 4, mad.RcvData),
		7:  total(counter64, 1, mad.RcvPackets),
		10: total(counter64, 4, mad.XmitData),
		11: total(counter64, 1, mad.XmitPackets),
		14: func(s socket) binding { return truth(s.slot != nil) },
		15: func(s socket) binding { return gauge(s.megabits()) },
		17: func(socket) binding { return truth(true) },
		18: func(s socket) binding { return display(a.sw.Config().PortDescriptions[a.local(s.name)]) },
		19: func(s socket) binding {
			if s.slot == nil {
				return ticks(0)
			}
			return ticks(a.changes[s.slot.Name()].uptime)
		},
	})
}
