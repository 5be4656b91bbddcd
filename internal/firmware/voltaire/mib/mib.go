// Package mib holds the objects and traps of a Voltaire switch's SNMP agent.
package mib

import (
	"strings"
	"time"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/access/snmp"
	"github.com/isrsim/isrsim/internal/sim/state"
)

// voltaire is also the sysObjectID's parent; the rest of a real one is not known.
var voltaire = snmp.OID{1, 3, 6, 1, 4, 1, 5206}

type switchMIB struct {
	agent *snmp.Agent
	sw    *chassis.Chassis
	known map[*chassis.Slot]*place
	// changes are by the name of the port or part.
	changes      map[string]change
	refittedAt   time.Duration
	unwatchPorts []func()
}

func New(agent *snmp.Agent) snmp.MIB {
	m := &switchMIB{agent: agent, sw: agent.Chassis(), known: map[*chassis.Slot]*place{}, changes: map[string]change{}}
	m.sw.Refitted.Watch(m.refitted)
	m.watchPorts()
	return m
}

// Persist holds when each port and part last changed.
func (m *switchMIB) Persist(a *state.Archive) {
	state.Int(a, "refitted", &m.refittedAt)
	state.Map(a, "changes", &m.changes, strings.Compare, func(name *string, c *change) {
		state.String(a, "name", name)
		state.Int(a, "uptime", &c.uptime)
		state.Date(a, "date", &c.date, m.sw.Date().Location())
	})
}

func (m *switchMIB) Describe() (string, snmp.OID) {
	return "Voltaire " + m.sw.Model().Product + " InfiniBand switch, software " + m.sw.Software().Version, voltaire.With(0)
}

func (m *switchMIB) AddObjects(t *snmp.Tree) {
	sw := m.sw
	t.Scalar(snmp.MIB2.With(1, 7), func() snmp.Binding { return snmp.Integer(2) }) // sysServices of a layer 2 device
	t.Scalar(snmp.MIB2.With(25, 1, 2), func() snmp.Binding { return snmp.DateAndTime(sw.Date()) })
	t.Scalar(voltaire.With(3, 1), func() snmp.Binding { return snmp.Display(sw.Software().Version) })
	snmp.AddTable(t, voltaire.With(3, 29, 1), []snmp.OID{{1007, 1}}, func(index snmp.OID) snmp.OID { return index }, snmp.Columns[snmp.OID]{
		3: func(snmp.OID) snmp.Binding { return snmp.Display(sw.Serial()) },
	})
	m.addInterfaces(t)
	m.addEntities(t)
}
