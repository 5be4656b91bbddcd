package snmp

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gosnmp/gosnmp"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/sim"
	"github.com/isrsim/isrsim/internal/sim/event"
)

var (
	genericTraps                = modules.with(1, 1, 5)
	coldStart, linkDown, linkUp = genericTraps.with(1), genericTraps.with(3), genericTraps.with(4)
	entConfigChange             = mib2.with(47, 2, 0, 1)
	entStateOperEnabled         = mib2.with(131, 0, 1)
	entStateOperDisabled        = mib2.with(131, 0, 2)
	// Those of DISMAN-EVENT-MIB.
	mteTriggerFired                             = mib2.with(88, 2, 0, 1)
	mteTriggerRising, mteTriggerFalling, mteHot = mib2.with(88, 2, 0, 2), mib2.with(88, 2, 0, 3), mib2.with(88, 2, 1)
)

// change is when a port or part last changed its state.
type change struct {
	uptime time.Duration
	date   time.Time
}

func (a *Agent) noteChange(name string) { a.changes[name] = change{a.sw.Uptime(), a.sw.Date()} }

func (a *Agent) watch() {
	sw := a.sw
	// An event is logged before its effects. Traps wait for the end of the instant, to tell the state that results.
	review := sw.Clock().NewTimer(a.review)
	sw.Log().Added.Watch(func(e event.Event) {
		if sw.Master() != nil {
			a.pending = append(a.pending, e)
			review.Start(sim.Background, 0)
		}
	})
	sw.Refitted.Watch(func(slot *chassis.Slot) {
		a.tree, a.refittedAt = nil, sw.Uptime()
		// Its ports have become present or ceased to be.
		for _, p := range a.places() {
			for label := 1; label <= p.sockets && (p.slot == slot || p.slot.Parent() == slot); label++ {
				a.noteChange(p.slot.Name() + "/" + strconv.Itoa(label))
			}
		}
		a.watchPorts()
	})
	a.watchPorts()
	sw.Configured.Watch(func(config chassis.Config) {
		a.tree = nil
		a.state.Store(&state{config, a.state.Load().started})
	})
	sw.MasterChanged.Watch(a.restart)
	a.restart(sw.Master() != nil)
}

// watchPorts notes every change of ifOperStatus. The event log has only those to and from down.
func (a *Agent) watchPorts() {
	for _, cancel := range a.unwatchPorts {
		cancel()
	}
	a.unwatchPorts = nil
	for _, slot := range a.sw.Slots() {
		part := slot.Part()
		if part == nil || part.Sockets() == 0 {
			continue
		}
		for index, chip := range part.Chips {
			a.unwatchPorts = append(a.unwatchPorts, chip.Node().StateChanged.Watch(func(change fabric.Transition) {
				label := part.SocketLabel(index+1, int(change.Port.Number()))
				if label != 0 && statusOf(change.From) != statusOf(change.Port.State()) {
					a.noteChange(slot.Name() + "/" + strconv.Itoa(label))
				}
			}))
		}
	}
}

func (a *Agent) restart(up bool) {
	a.tree, a.pending, a.refittedAt, a.changes = nil, nil, 0, map[string]change{}
	if !up {
		a.state.Store(&state{config: a.sw.Config()})
		return
	}
	a.state.Store(&state{a.sw.Config(), time.Now()})
	for _, p := range a.places() {
		p.working = p.isWorking()
	}
	a.notify(coldStart, func() []binding { return nil })
}

func (p *place) isWorking() bool { return p.slot.Connected() != nil && p.slot.Part().Working() }

func (a *Agent) review() {
	if a.sw.Master() == nil {
		return
	}
	for _, e := range a.pending {
		switch e.Kind {
		case event.LinkUp:
			a.linkTrap(linkUp, e)
		case event.LinkDown:
			a.linkTrap(linkDown, e)
		case event.Inserted, event.Removed, event.SurpriseRemoval:
			a.notify(entConfigChange, func() []binding { return a.describe(e) })
		case event.Threshold:
			// What only informs is a counter that has calmed down or been cleared.
			trap := mteTriggerRising
			if e.Severity == event.Info {
				trap = mteTriggerFalling
			}
			a.notify(trap, func() []binding { return a.trigger(e) })
		case event.TestTrap:
			a.notify(mteTriggerFired, func() []binding { return a.trigger(e) })
		case event.AlarmRaised:
			a.notify(mteTriggerRising, func() []binding { return a.trigger(e) })
		case event.AlarmCleared:
			a.notify(mteTriggerFalling, func() []binding { return a.trigger(e) })
		}
	}
	a.pending = nil
	for _, p := range a.places() {
		if p.working == p.isWorking() {
			continue
		}
		a.noteChange(p.slot.Name())
		trap := entStateOperDisabled
		p.working = !p.working
		if p.working {
			trap = entStateOperEnabled
		}
		if index := p.base + partOffset; p.slot.Connected() != nil {
			a.notify(trap, a.values(entStateEntry.with(2, index), entStateEntry.with(5, index), entPhysicalEntry.with(7, index)))
		}
	}
}

func (a *Agent) values(names ...oid) func() []binding {
	return func() (found []binding) {
		for _, name := range names {
			found = append(found, a.view().get(name))
		}
		return found
	}
}

func (a *Agent) linkTrap(trap oid, e event.Event) {

	if len(a.sw.Config().SNMP.Traps) == 0 {
		return
	}
	a.view()
	if s, onPanel := a.sockets[e.Source]; onPanel {
		a.notify(trap, a.values(ifEntry.with(1, s.index), ifEntry.with(7, s.index), ifEntry.with(8, s.index), ifEntry.with(2, s.index)))
	}
}

// describe names the slot that an event is about.
func (a *Agent) describe(e event.Event) []binding {
	for _, p := range a.places() {
		if p.slot.Name() == e.Source {
			return a.values(entPhysicalEntry.with(7, p.base))()
		}
	}
	return nil
}

// trigger points at the object that tells most of an alarm: a sensor, a port's errors, or a state.
func (a *Agent) trigger(e event.Event) []binding {
	view, hot := a.view(), entStateEntry.with(3, chassisIndex)
	sensor := e.Source
	if strings.Contains(e.Text, "temperature") {
		sensor += "/temp"
	}
	if s, isPort := a.sockets[e.Source]; isPort {
		hot = ifEntry.with(14, s.index)
	} else if n := slices.IndexFunc(a.entities, func(c entity) bool { return c.class == classSensor && c.name == sensor }); n >= 0 {
		hot = entSensorEntry.with(4, a.entities[n].index)
	} else if n := slices.IndexFunc(a.entities, func(c entity) bool { return c.model != "" && c.name == e.Source }); n >= 0 {
		hot = entStateEntry.with(3, a.entities[n].index)
	}
	return []binding{
		named(mteHot.with(1, 0), display(a.local(e.Source)+": "+e.Text)),
		named(mteHot.with(2, 0), display("")),
		named(mteHot.with(3, 0), display("")),
		named(mteHot.with(4, 0), pointer(hot)),
		named(mteHot.with(5, 0), integer(int(int32(gosnmp.ToBigInt(view.get(hot).Value).Int64())))),
	}
}

func (a *Agent) notify(trap oid, read func() []binding) {
	now := a.state.Load()
	if !now.config.SNMP.Enabled || len(now.config.SNMP.Traps) == 0 {
		return
	}
	uptime, values := a.sw.Uptime(), read()
	for _, receiver := range now.config.SNMP.Traps {
		if a.sw.CheckRoute(receiver.Address.Addr()) == nil {
			a.out.Post(receiver.Address, func() ([]byte, error) { return a.compose(now, receiver, trap, uptime, values) })
		}
	}
}

func (a *Agent) compose(now *state, receiver chassis.TrapReceiver, trap oid, uptime time.Duration, values []binding) ([]byte, error) {
	own, serial := now.config.Network.Address.Addr(), a.trapsSent.Add(1)
	if receiver.Version == "v1" {
		// The translation is that of RFC 3584, 3.2.
		last := int(trap[len(trap)-1])
		header := gosnmp.SnmpTrap{Enterprise: voltaire.with(0).String(), AgentAddress: own.String(), GenericTrap: last - 1, Timestamp: uint(hundredths(uptime))}
		if !trap.under(genericTraps) {
			header.Enterprise, header.GenericTrap, header.SpecificTrap = trap[:len(trap)-2].String(), 6, last
		}
		return (&gosnmp.SnmpPacket{Version: gosnmp.Version1, Community: receiver.Principal, PDUType: gosnmp.Trap, SnmpTrap: header, Variables: values}).MarshalMsg()
	}
	packet := &gosnmp.SnmpPacket{Version: gosnmp.Version2c, Community: receiver.Principal, PDUType: gosnmp.SNMPv2Trap, RequestID: serial, MsgID: serial}
	packet.Variables = slices.Concat(
		[]binding{named(sysUpTime.with(0), ticks(uptime)), named(modules.with(1, 1, 4, 1, 0), pointer(trap))},
		values,
		[]binding{named(modules.with(18, 1, 3, 0), ipAddress(own))}, // snmpTrapAddress
	)
	if receiver.Version == "v3" {
		keys := a.engine.keysOf(now, receiver.Principal)
		return a.engine.marshalV3(now, packet, keys, levelOf(keys))
	}
	return packet.MarshalMsg()
}
