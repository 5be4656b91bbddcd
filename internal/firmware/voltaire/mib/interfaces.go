package mib

import (
	"encoding/binary"
	"path"
	"strconv"
	"strings"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/cli"
	"github.com/isrsim/isrsim/internal/access/snmp"
	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
)

const (
	// slotSpan is how many indexes of interfaces and entities each slot has.
	slotSpan = 1000

	ifUp, ifDown, ifDormant, ifNotPresent = 1, 2, 5, 6
	ianaEthernet, ianaInfiniBand          = 6, 199
)

var ifEntry, ifXEntry = snmp.MIB2.With(2, 2, 1), snmp.MIB2.With(31, 1, 1, 1)

// place is a slot, and what the agent remembers of it while it is empty.
type place struct {
	slot    *chassis.Slot
	base    uint32
	sockets int
	working bool
}

// places returns the slots. Each keeps its indexes, also when a drawer brings more.
func (m *switchMIB) places() (current []*place) {
	for _, slot := range m.sw.Slots() {
		p := m.known[slot]
		if p == nil {
			p = &place{slot: slot, base: uint32(len(m.known)+1) * slotSpan}
			m.known[slot] = p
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

func (p *place) socket(label int) socket {
	return socket{p.base + uint32(label), p.slot.Name() + "/" + strconv.Itoa(label), p.slot, label}
}

// socketNamed finds a panel's port by the name that events give it.
func (m *switchMIB) socketNamed(name string) (socket, bool) {
	label, _ := strconv.Atoi(path.Base(name))
	for _, p := range m.places() {
		if label >= 1 && label <= p.sockets && p.slot.Name() == path.Dir(name) {
			return p.socket(label), true
		}
	}
	return socket{}, false
}

func (m *switchMIB) local(name string) string { return strings.TrimPrefix(name, m.sw.Name()+"/") }

func (s socket) port() *fabric.Port {
	if part := s.slot.Connected(); part != nil {
		return part.Socket(s.label)
	}
	return nil
}

// either returns the first value for the management port, and the second for the rest.
func (s socket) either(ethernet, infiniBand int) int {
	return cli.Either(s.slot == nil, ethernet, infiniBand)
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

func total(as func(uint64) snmp.Binding, unit uint64, counters ...mad.Counter) func(socket) snmp.Binding {
	return func(s socket) snmp.Binding {
		var sum uint64
		if port := s.port(); port != nil {
			for _, counter := range counters {
				sum += port.Total(counter)
			}
		}
		return as(sum * unit)
	}
}

func (m *switchMIB) addInterfaces(t *snmp.Tree) {
	rows := []socket{{index: snmp.EthernetIndex, name: "fast"}}
	for _, p := range m.places() {
		for label := 1; label <= p.sockets; label++ {
			rows = append(rows, p.socket(label))
		}
	}
	index := func(s socket) snmp.OID { return snmp.OID{s.index} }
	name := func(s socket) snmp.Binding { return snmp.Display(m.local(s.name)) }
	t.Scalar(snmp.MIB2.With(2, 1), func() snmp.Binding { return snmp.Integer(len(rows)) })
	snmp.AddTable(t, ifEntry, rows, index, snmp.Columns[socket]{
		1: func(s socket) snmp.Binding { return snmp.Integer(int(s.index)) },
		2: name,
		3: func(s socket) snmp.Binding { return snmp.Integer(s.either(ianaEthernet, ianaInfiniBand)) },
		4: func(s socket) snmp.Binding {
			if s.port() != nil {
				return snmp.Integer(s.slot.Part().Model.Chips.MTUBytes)
			}
			return snmp.Integer(s.either(1500, 0))
		},
		5: func(s socket) snmp.Binding { return snmp.Gauge(s.megabits() * 1e6) },
		6: func(s socket) snmp.Binding {
			if port := s.port(); port != nil {
				return snmp.Octets(binary.BigEndian.AppendUint16(nil, uint16(port.EndPort().LID())))
			}
			mac := m.sw.MAC()
			return snmp.Octets(mac[:s.either(len(mac), 0)])
		},
		7: func(s socket) snmp.Binding {
			port := s.port()
			return snmp.Truth(port == nil || !port.Node().Powered() || port.PhysState() != mad.PhysDisabled)
		},
		8:  func(s socket) snmp.Binding { return snmp.Integer(s.operStatus()) },
		9:  func(s socket) snmp.Binding { return snmp.Ticks(m.changes[s.name].uptime) },
		10: total(snmp.Counter32, 4, mad.RcvData),
		11: total(snmp.Counter32, 1, mad.RcvPackets),
		13: total(snmp.Counter32, 1, mad.RcvConstraintErrors, mad.RcvSwitchRelayErrors, mad.VL15Dropped),
		14: total(snmp.Counter32, 1, mad.RcvErrors, mad.RcvRemotePhysicalErrors),
		16: total(snmp.Counter32, 4, mad.XmitData),
		17: total(snmp.Counter32, 1, mad.XmitPackets),
		19: total(snmp.Counter32, 1, mad.XmitDiscards, mad.XmitConstraintErrors),
		20: total(snmp.Counter32, 1), // InfiniBand counts errors at the receiver
	})
	snmp.AddTable(t, ifXEntry, rows, index, snmp.Columns[socket]{
		1:  name,
		6:  total(snmp.Counter64, 4, mad.RcvData),
		7:  total(snmp.Counter64, 1, mad.RcvPackets),
		10: total(snmp.Counter64, 4, mad.XmitData),
		11: total(snmp.Counter64, 1, mad.XmitPackets),
		14: func(s socket) snmp.Binding { return snmp.Truth(s.slot != nil) },
		15: func(s socket) snmp.Binding { return snmp.Gauge(s.megabits()) },
		17: func(socket) snmp.Binding { return snmp.Truth(true) },
		18: func(s socket) snmp.Binding { return snmp.Display(m.sw.Config().PortDescriptions[m.local(s.name)]) },
		19: func(s socket) snmp.Binding {
			if s.slot == nil {
				return snmp.Ticks(0)
			}
			return snmp.Ticks(m.changes[s.slot.Name()].uptime)
		},
	})
}
