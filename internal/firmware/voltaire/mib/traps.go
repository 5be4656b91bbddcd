package mib

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gosnmp/gosnmp"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/cli"
	"github.com/isrsim/isrsim/internal/access/snmp"
	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/sim/event"
)

var (
	entConfigChange      = snmp.MIB2.With(47, 2, 0, 1)
	entStateOperEnabled  = snmp.MIB2.With(131, 0, 1)
	entStateOperDisabled = snmp.MIB2.With(131, 0, 2)
	// Those of DISMAN-EVENT-MIB.
	mteTriggerFired                             = snmp.MIB2.With(88, 2, 0, 1)
	mteTriggerRising, mteTriggerFalling, mteHot = snmp.MIB2.With(88, 2, 0, 2), snmp.MIB2.With(88, 2, 0, 3), snmp.MIB2.With(88, 2, 1)
)

// change is when a port or part last changed its state.
type change struct {
	uptime time.Duration
	date   time.Time
}

func (m *switchMIB) noteChange(name string) { m.changes[name] = change{m.sw.Uptime(), m.sw.Date()} }

// refitted notes that the ports of a slot have become present, or ceased to be.
func (m *switchMIB) refitted(slot *chassis.Slot) {
	m.refittedAt = m.sw.Uptime()
	for _, p := range m.places() {
		for label := 1; label <= p.sockets && (p.slot == slot || p.slot.Parent() == slot); label++ {
			m.noteChange(p.slot.Name() + "/" + strconv.Itoa(label))
		}
	}
	m.watchPorts()
}

// watchPorts notes every change of ifOperStatus. The event log has only those to and from down.
func (m *switchMIB) watchPorts() {
	for _, cancel := range m.unwatchPorts {
		cancel()
	}
	m.unwatchPorts = nil
	for _, slot := range m.sw.Slots() {
		part := slot.Part()
		if part == nil || part.Sockets() == 0 {
			continue
		}
		for index, chip := range part.Chips {
			m.unwatchPorts = append(m.unwatchPorts, chip.Node().StateChanged.Watch(func(change fabric.Transition) {
				label := part.SocketLabel(index+1, int(change.Port.Number()))
				if label != 0 && statusOf(change.From) != statusOf(change.Port.State()) {
					m.noteChange(slot.Name() + "/" + strconv.Itoa(label))
				}
			}))
		}
	}
}

func (m *switchMIB) Start() {
	m.refittedAt, m.changes = 0, map[string]change{}
	for _, p := range m.places() {
		p.working = p.slot.Working()
	}
}

func (m *switchMIB) Review(events []event.Event) {
	for _, e := range events {
		switch e.Kind {
		case event.LinkUp:
			m.linkTrap(snmp.LinkUp, e)
		case event.LinkDown:
			m.linkTrap(snmp.LinkDown, e)
		case event.Inserted, event.Removed, event.SurpriseRemoval:
			m.agent.Notify(entConfigChange, func() []snmp.Binding { return m.describe(e) })
		case event.Threshold:
			// What only informs is a counter that has calmed down or been cleared.
			m.agent.Notify(cli.Either(e.Severity == event.Info, mteTriggerFalling, mteTriggerRising), func() []snmp.Binding { return m.trigger(e) })
		case event.TestTrap:
			m.agent.Notify(mteTriggerFired, func() []snmp.Binding { return m.trigger(e) })
		case event.AlarmRaised:
			m.agent.Notify(mteTriggerRising, func() []snmp.Binding { return m.trigger(e) })
		case event.AlarmCleared:
			m.agent.Notify(mteTriggerFalling, func() []snmp.Binding { return m.trigger(e) })
		}
	}
	for _, p := range m.places() {
		if p.working == p.slot.Working() {
			continue
		}
		m.noteChange(p.slot.Name())
		p.working = !p.working
		trap := cli.Either(p.working, entStateOperEnabled, entStateOperDisabled)
		if index := p.base + partOffset; p.slot.Connected() != nil {
			m.agent.Notify(trap, m.values(entStateEntry.With(2, index), entStateEntry.With(5, index), entPhysicalEntry.With(7, index)))
		}
	}
}

func (m *switchMIB) values(names ...snmp.OID) func() []snmp.Binding {
	return func() []snmp.Binding { return m.agent.Get(names...) }
}

func (m *switchMIB) linkTrap(trap snmp.OID, e event.Event) {
	if s, onPanel := m.socketNamed(e.Source); onPanel {
		m.agent.Notify(trap, m.values(ifEntry.With(1, s.index), ifEntry.With(7, s.index), ifEntry.With(8, s.index), ifEntry.With(2, s.index)))
	}
}

// describe names the slot that an event is about.
func (m *switchMIB) describe(e event.Event) []snmp.Binding {
	for _, p := range m.places() {
		if p.slot.Name() == e.Source {
			return m.agent.Get(entPhysicalEntry.With(7, p.base))
		}
	}
	return nil
}

// trigger points at the object that tells most of an alarm: a sensor, a port's errors, or a state.
func (m *switchMIB) trigger(e event.Event) []snmp.Binding {
	entities, hot := m.listEntities(), entStateEntry.With(3, chassisIndex)
	sensor := e.Source
	if strings.Contains(e.Text, "temperature") {
		sensor += "/temp"
	}
	if s, isPort := m.socketNamed(e.Source); isPort {
		hot = ifEntry.With(14, s.index)
	} else if n := slices.IndexFunc(entities, func(c entity) bool { return c.class == classSensor && c.name == sensor }); n >= 0 {
		hot = entSensorEntry.With(4, entities[n].index)
	} else if n := slices.IndexFunc(entities, func(c entity) bool { return c.model != "" && c.name == e.Source }); n >= 0 {
		hot = entStateEntry.With(3, entities[n].index)
	}
	return []snmp.Binding{
		snmp.Named(mteHot.With(1, 0), snmp.Display(m.local(e.Source)+": "+e.Text)),
		snmp.Named(mteHot.With(2, 0), snmp.Display("")),
		snmp.Named(mteHot.With(3, 0), snmp.Display("")),
		snmp.Named(mteHot.With(4, 0), snmp.Pointer(hot)),
		snmp.Named(mteHot.With(5, 0), snmp.Integer(int(int32(gosnmp.ToBigInt(m.agent.Get(hot)[0].Value).Int64())))),
	}
}
