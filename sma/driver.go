package sma

import (
	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
)

// leavesToHost reports whether a request is of a class that an adapter's firmware hands to its host's kernel.
func (a *Agent) leavesToHost(m mad.MAD) bool {
	class := m.Class()
	own := class.Subnet() || class == mad.ClassPerformance || class == mad.ClassMellanox && a.isMellanox()
	return !own && !a.node.IsSwitch()
}

// serveHost does as Linux does: it drops other base versions, and answers only Get and Set when no program listens.
func (a *Agent) serveHost(r request) {
	m := r.packet.MAD
	if m.BaseVersion() != mad.BaseVersion || a.deliverRequest(r.at, r.packet) {
		return
	}
	if m.Method() == mad.MethodGet || m.Method() == mad.MethodSet {
		r.answer(mad.StatusUnsupportedAttribute)
	}
}

// GUIDs returns an adapter port's GUID table, as its driver reads it. Unused entries are 0.
func (a *Agent) GUIDs(port *fabric.Port) []mad.GUID {
	table := a.tables(port, false).aliasGUIDs
	table[0] = a.PortGUID(port)
	return table[:]
}

// WideCounters returns the 64-bit counters of data, packets and unicast packets, each sent and then received.
// It returns nil if the chip has none.
func (a *Agent) WideCounters(port *fabric.Port) (values []uint64) {
	if !a.hasWideData() {
		return nil
	}
	for field, counter := range wideTotals {
		values = append(values, port.Total(counter)-a.cleared(port, false).wide[field])
	}
	return values
}
