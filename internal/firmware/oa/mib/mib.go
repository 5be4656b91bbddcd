// Package mib holds the objects and traps of the Onboard Administrator's SNMP agent. Types, empty bays and
// departures from CPQRACK-MIB are those in a walk of a c7000 with firmware 3.60, which snmpsim-data publishes.
package mib

import (
	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/chassis/bays"
	"github.com/isrsim/isrsim/internal/access/snmp"
)

var (
	compaq = snmp.OID{1, 3, 6, 1, 4, 1, 232}
	rack   = compaq.With(22)
)

type enclosureMIB struct {
	agent     *snmp.Agent
	enclosure *chassis.Chassis
	// told is the state that the receivers of traps know, or nil while there are none.
	told bays.Reading
}

func New(agent *snmp.Agent) snmp.MIB {
	m := &enclosureMIB{agent: agent, enclosure: agent.Chassis()}
	m.enclosure.Configured.Watch(func(chassis.Config) { m.Start() })
	return m
}

func (m *enclosureMIB) Describe() (string, snmp.OID) {
	return "HP Onboard Administrator", snmp.OID{1, 3, 6, 1, 4, 1, 11, 5, 7, 1, 2}
}

func (m *enclosureMIB) AddObjects(t *snmp.Tree) {
	whole := bays.Whole(m.enclosure, bays.Enclosure)
	scalar := func(name snmp.OID, read cell) {
		t.Scalar(name, func() snmp.Binding { return read(row{1, whole.Read()}) })
	}
	scalar(compaq.With(2, 2, 2, 1), serial)
	scalar(compaq.With(2, 2, 2, 6), partNumber)
	scalar(compaq.With(2, 2, 4, 2), product)
	// These two of CPQSM2-MIB tell HP's management software what kind of processor it has found.
	scalar(compaq.With(9, 2, 2, 10), always(4))
	scalar(compaq.With(9, 2, 2, 21), always(8))
	scalar(compaq.With(11, 2, 10, 1), statusArray)
	scalar(rack.With(1, 1), always(1)) // the MIB's revision, 1.16
	scalar(rack.With(1, 2), always(16))
	scalar(rack.With(1, 3), condition)
	scalar(rack.With(2, 1, 4, 1), always(0)) // the agent does not poll
	for _, table := range []*table{assets, enclosures, temperatures, fans, managers, serverEnclosures, powerEnclosures, blades, supplies, interconnects, interfaces, interfaceNames} {
		table.addTo(t, m.enclosure)
	}
	scalar(snmp.MIB2.With(2, 1), always(1))
}

// statusArray is cpqHoMibStatusArray, which has four bytes for each of Compaq's MIBs. The second of them is a condition.
func statusArray(r row) snmp.Binding {
	overall := byte(conditions[r.Health])
	return snmp.Octets([]byte{1, overall, 1, 12, 0, 0, 0, 0, 1, overall, 1, 19, 0, 0, 0, 0})
}

// The management port is the first of the real firmware's interfaces. The rest of them are internal.
var interfaces = &table{snmp.MIB2.With(2, 2, 1), baysOf(bays.Enclosure), cells{
	1: index, 2: says("eth0"), 3: always(6), 4: always(1500), 5: fixed(snmp.Gauge(1e9)),
	6: func(r row) snmp.Binding {
		mac := r.Chassis.Master().CardMAC()
		return snmp.Octets(mac[:])
	},
	7: always(1), 8: always(1), 9: fixed(snmp.Ticks(0)),
	10: noTraffic, 11: noTraffic, 13: noTraffic, 14: noTraffic, 16: noTraffic, 17: noTraffic, 19: noTraffic, 20: noTraffic,
}}

var interfaceNames = &table{snmp.MIB2.With(31, 1, 1, 1), baysOf(bays.Enclosure), cells{
	1: says("eth0"), 6: fixed(snmp.Counter64(0)), 10: fixed(snmp.Counter64(0)), 15: fixed(snmp.Gauge(1000)), 17: always(1), 18: blank,
}}

var noTraffic = fixed(snmp.Counter32(0))
