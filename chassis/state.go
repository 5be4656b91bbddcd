package chassis

import (
	"slices"
	"strings"
	"time"

	"github.com/isrsim/isrsim/boards"
	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/ib/sm"
	"github.com/isrsim/isrsim/internal/sim"
	"github.com/isrsim/isrsim/internal/sim/event"
	"github.com/isrsim/isrsim/internal/sim/state"
)

// maxAlarms and maxBays are far more than any model has.
const maxAlarms, maxBays = 1 << 14, 1 << 8

// Persist holds the chassis with its parts, but not what flash holds: the settings, the files and the software.
// To load one, start from New, with flash as it was.
func (c *Chassis) Persist(a *state.Archive, factory *boards.Factory) {
	state.Define(a, c)
	state.String(a, "serial", &c.serial)
	state.Int(a, "guid", &c.guid)
	state.FloatWithin(a, "ambient", &c.ambient, -1000, 1000)
	state.FloatWithin(a, "blocked", &c.blocked, 0, 1)
	state.Bool(a, "turbo", &c.turbo)
	state.Bool(a, "heated", &c.heated)
	state.Bool(a, "bus_stuck", &c.busStuck)
	state.Bool(a, "uid", &c.uid)
	state.Bool(a, "mains", &c.mains)
	c.clock.PersistPast(a, "powered_at", &c.poweredAt)
	c.monitor.Persist(a, "monitor")
	c.persistSlots(a, factory)
	c.persistMidplane(a)
	state.List(a, "alarms", &c.alarms, maxAlarms, func(alarm *Alarm) {
		state.String(a, "source", &alarm.Source)
		state.OneOf(a, "severity", &alarm.Severity, event.Info, event.Warning, event.Critical)
		state.String(a, "text", &alarm.Text)
		state.Date(a, "since", &alarm.Since, time.UTC)
		state.Refer(a, "slot", &alarm.slot)
	})
	c.persistStored(a)
	c.persistManagement(a)
}

// persistSlots finds the slots by name. One that the model has gained keeps its new part, which starts like one that is put in.
func (c *Chassis) persistSlots(a *state.Archive, factory *boards.Factory) {
	own := slices.Clone(c.slots[:len(c.model.Slots())])
	gained, lost := slices.Clone(own), false
	a.Each("slots", len(own), func(index int) {
		var name string
		if !a.Loading() {
			name = own[index].spec.Name
		}
		state.String(a, "name", &name)
		if at := slices.IndexFunc(gained, func(slot *Slot) bool { return slot.spec.Name == name }); at >= 0 {
			slot := gained[at]
			gained = slices.Delete(gained, at, at+1)
			slot.persist(a, factory)
		} else {
			lost = true
		}
	})
	if len(gained) > 0 || lost {
		a.Finally(func() { c.fitGained(gained, factory) })
	}
}

// fitGained numbers the new parts after all others, since those that they were built with are taken.
func (c *Chassis) fitGained(gained []*Slot, factory *boards.Factory) {
	for _, slot := range gained {
		if built := slot.part; built != nil {
			slot.unseat()
			slot.seat(factory.Make(built.Model), true)
		}
	}
	c.connectMidplane()
	c.reconcile()
}

func (s *Slot) persist(a *state.Archive, factory *boards.Factory) {
	state.Define(a, s)
	factory.PersistPart(a, "part", s.part, func(part *boards.Part) {
		if s.part != nil {
			s.unseat()
		}
		if part == nil {
			return
		}
		a.Require(s.parent == nil || slices.Contains(s.chassis.slots, s), "a blade is in a drawer that is not there")
		a.Require(s.accepts(part.Model), "a part is in a slot that does not take it")
		s.seat(part, true)
	})
	state.Bool(a, "seated", &s.seated)
	a.Require(s.part != nil || !s.seated, "an empty slot has a part pushed home")
	state.Bool(a, "used", &s.used)
	state.Bool(a, "corded", &s.corded)
	state.Bool(a, "starved", &s.starved)
	state.Bool(a, "disabled", &s.disabled)
	state.Bool(a, "granted", &s.granted)
	state.Bool(a, "unanswered", &s.unanswered)
	state.Bool(a, "rebooting", &s.rebooting)
	state.Bool(a, "uid", &s.uid)
	if s.shutdown != nil {
		s.shutdown.Persist(a, "shutdown")
		a.Require(s.part != nil || !s.shutdown.Pending(), "an empty bay is shutting down")
	}
	state.Map(a, "flipped", &s.flipped, strings.Compare, func(jack *string, flipped *bool) {
		state.String(a, "jack", jack)
		state.Bool(a, "flipped", flipped)
	})
	state.Row(a, "in_band", s.inBand, func(update **inBandUpdate) { (*update).persist(a) })
	if s.spec.Kind == hwprofiles.Management {
		s.persistCard(a)
	}
	if s.parent == nil {
		a.Each("bays", len(s.bays), func(index int) { s.persistBay(a, index, factory) })
	}
}

// persistBay also holds the bays of a drawer that has gone, since cables and pulled blades still belong to them.
func (s *Slot) persistBay(a *state.Archive, index int, factory *boards.Factory) {
	var spec hwprofiles.Slot
	if !a.Loading() {
		spec = s.bays[index].spec
	}
	state.JSON(a, "place", &spec)
	a.Require(index < maxBays && len(spec.Accepts) > 0 && spec.Kind != hwprofiles.Management, "a drawer has a bay that cannot be")
	at := slices.IndexFunc(s.bays, func(bay *Slot) bool { return bay.spec.Name == spec.Name })
	if at < 0 {
		at, s.bays = len(s.bays), append(s.bays, &Slot{chassis: s.chassis, parent: s, spec: spec})
	}
	s.bays[at].persist(a, factory)
}

func (u *inBandUpdate) persist(a *state.Archive) {
	u.target.Persist(a)
	u.restart.Persist(a, "restart")
}

// persistCard holds a card that is down, has booted or has hung. No checkpoint is taken during a boot.
func (s *Slot) persistCard(a *state.Archive) {
	card := &s.firmware
	a.Maybe("card", card.boot != nil, func() {
		if a.Loading() {
			card.boot = s.chassis.clock.Go(func(*sim.Task) {})
			card.boot.Stop()
		}
		state.Bool(a, "booted", &card.booted)
		state.Bool(a, "hung", &card.hung)
		a.Require(s.Working() && card.booted != card.hung, "a management card runs that cannot")
		a.Maybe("watchdog", card.watchdog != nil, func() {
			if a.Loading() {
				card.watchdog = s.chassis.clock.NewTimer(s.restartByWatchdog)
			}
			card.watchdog.Persist(a, "timer")
		})
	})
}

// persistMidplane finds the traces by name. One that the model has gained trains like a new cable.
func (c *Chassis) persistMidplane(a *state.Archive) {
	if a.Loading() {
		c.connectMidplane()
	}
	next := 0
	a.Each("traces", len(c.traces), func(index int) {
		var name string
		if !a.Loading() {
			name = c.traces[index].link.Name()
		}
		state.String(a, "name", &name)
		// They are nearly always in the same order.
		for range c.traces {
			link := c.traces[next].link
			next = (next + 1) % len(c.traces)
			if link.Name() == name {
				link.Persist(a)
				return
			}
		}
	})
	if a.Loading() {
		a.Finally(c.reviewMidplane)
	}
}

func (c *Chassis) reviewMidplane() {
	for _, t := range c.traces {
		t.link.Rate(t.link.Rating())
	}
}

// persistStored holds the log and the SM's memory, which reach flash only after a while.
func (c *Chassis) persistStored(a *state.Archive) {
	c.log.Persist(a, "log", time.UTC)
	state.Bool(a, "without_sm", &c.withoutSM)
	a.Group("sm_memory", func() { c.smMemory.Persist(a) })
	state.IntWithin(a, "running_bank", &c.runningBank, 0, 1)
	state.Bool(a, "flash_reported", &c.flashReported)
	c.ntpExchange.Persist(a, "ntp")
	if a.Loading() {
		c.loggedUpTo, c.lidsChanged = min(c.loggedUpTo, c.log.Last()), len(c.smMemory.LIDs) > 0
	}
}

func (c *Chassis) persistManagement(a *state.Archive) {
	state.Refer(a, "master", &c.master)
	a.Require(c.master == nil || c.master.chassis == c && c.master.firmware.booted, "the master card is not running")
	c.clock.PersistPast(a, "master_since", &c.masterSince)
	c.takeover.Persist(a, "takeover")
	state.Bool(a, "chips_described", &c.chipsDescribed)
	state.Bool(a, "no_sm", &c.noSM)
	state.Refer(a, "sm_chip", &c.smChip)
	a.Require(c.smChip == nil || c.smChip.Node().IsSwitch() && c.master != nil, "the master card's way into the fabric is no switch")
	a.Maybe("sm", c.subnetManager != nil, func() {
		a.Require(c.smChip != nil, "an SM runs on no chip")
		sm.Persist(a, &c.subnetManager, c.smSite(), c.config.SM)
	})
}
