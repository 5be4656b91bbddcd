package chassis

import (
	"fmt"
	"math"
	"slices"

	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/sim/event"
)

// powerOrder is who is served first when there is not enough for all (assumed).
var powerOrder = []hwprofiles.Kind{
	hwprofiles.FanUnit, hwprofiles.Base, hwprofiles.Control, hwprofiles.Management, hwprofiles.Fabric, hwprofiles.Line,
	hwprofiles.Interconnect, hwprofiles.Router, hwprofiles.Server,
}

// Power is the state of a chassis's supply.
type Power struct {
	// Supplies counts the PSUs that deliver.
	Supplies int
	// CapacityWatts is what they can deliver together.
	CapacityWatts float64
	// UsableWatts is what an enclosure allots of that, by its power mode and limit.
	UsableWatts float64
	// BudgetWatts is what the powered parts may draw, and LoadWatts what they do.
	BudgetWatts, LoadWatts float64
	// Redundant says that any one PSU, or with ACRedundant either feed, can be lost without a part going off.
	Redundant bool
}

// AvailableWatts is what may still be allotted.
func (p Power) AvailableWatts() float64 { return max(p.UsableWatts-p.BudgetWatts, 0) }

// Mains reports whether the rack feeds the chassis.
func (c *Chassis) Mains() bool { return c.mains }

// SetMains switches the rack's feed to all power cords.
func (c *Chassis) SetMains(on bool) {
	c.Change(func() { c.mains = on })
}

// SetCorded plugs or unplugs the power cord of a PSU slot.
func (s *Slot) SetCorded(plugged bool) error {
	switch {
	case s.spec.Kind != hwprofiles.PSU:
		return fmt.Errorf("%s has no power cord", s.Name())
	case s.corded && plugged:
		return fmt.Errorf("the power cord of %s is already plugged in", s.Name())
	case !s.corded && !plugged:
		return fmt.Errorf("the power cord of %s is already unplugged", s.Name())
	}
	s.chassis.Change(func() { s.corded = plugged })
	return nil
}

// Corded reports whether a PSU slot's power cord is in.
func (s *Slot) Corded() bool { return s.corded }

func (s *Slot) hasAC() bool { return s.part != nil && s.corded && s.chassis.mains }

// Working reports whether the slot has a part that is past its start, and not yet stopped.
func (s *Slot) Working() bool { return s.part != nil && s.part.Working() }

func (c *Chassis) Power() Power {
	var power Power
	for _, slot := range c.slots {
		switch part := slot.part; {
		case !slot.PoweredOn():
		case slot.spec.Kind == hwprofiles.PSU:
			power.Supplies++
			power.CapacityWatts += part.Model.SupplyWatts
		default:
			power.BudgetWatts += part.Model.Watts
			power.LoadWatts += slot.Watts()
		}
	}
	c.reserve(&power)
	return power
}

// Live reports whether there is power inside the chassis.
func (c *Chassis) Live() bool { return c.monitor.Pending() }

func (c *Chassis) distributePower() {
	for _, slot := range c.Slots(hwprofiles.PSU) {
		if slot.part != nil {
			slot.part.Supply(slot.seated && slot.hasAC())
		}
	}
	budget := c.Power().CapacityWatts
	if c.mains && !c.has(hwprofiles.PSU) {
		budget = math.Inf(1) // fed by an enclosure, or by a supply that is not modelled
	}
	c.setLive(budget > 0)
	for _, kind := range powerOrder {
		// What runs keeps its share: a board that is put in never pushes out one of its own kind.
		var waiting []*Slot
		for _, slot := range c.slots {
			switch {
			case slot.spec.Kind != kind || slot.part == nil:
			case slot.part.Powered() || slot.granted:
				budget -= slot.supply(budget)
			default:
				waiting = append(waiting, slot)
			}
		}
		for _, slot := range waiting {
			budget -= slot.supply(budget)
		}
	}
}

// supply powers the slot's part if it may run and the budget allows, and returns what it takes.
func (s *Slot) supply(budgetWatts float64) float64 {
	part, wasKeptOff := s.part, s.keptOff()
	fed := s.chassis.Live() && s.Connected() != nil && s.carrierWorks()
	wanted := fed && !s.overheated() && !s.disabled
	released := part.Latched() && !part.Powered() // draws nothing, and shows its hot-swap LED
	asks := wanted && !released && !part.Failed
	s.starved, s.unanswered = asks && part.Model.Watts > budgetWatts, false
	if asks && s.needsGrant() {
		s.askForGrant()
	}
	standby, running := fed && released, wanted && !s.keptOff()
	s.granted = asks && running
	part.Supply(standby || running)
	if s.keptOff() && !wasKeptOff {
		s.logKeptOff(budgetWatts)
	}
	if part.Powered() {
		return part.Model.Watts
	}
	return 0
}

// carrierWorks is about the part through which this one gets its power: a
// blade's drawer, or the base board under a 1U switch's management card.
func (s *Slot) carrierWorks() bool {
	if s.parent != nil {
		return s.parent.part.Working()
	}
	return s.spec.Kind != hwprofiles.Management || !slices.ContainsFunc(s.chassis.slots, func(base *Slot) bool {
		return base.spec.Kind == hwprofiles.Base && !base.Working()
	})
}

// Enabled reports that management has not switched the slot's part off.
func (s *Slot) Enabled() bool { return !s.disabled }

// SetEnabled switches a board or blade on or off, as management does. The
// setting lasts until the part is pulled or the chassis restarts.
func (s *Slot) SetEnabled(on bool) error {
	switch {
	case s.part == nil:
		return fmt.Errorf("%s is empty", s.Name())
	case !s.switchable() || s.spec.Fixed:
		return fmt.Errorf("%s has no power switch of its own", s.Name())
	case !on && s.chassis.master == s:
		return fmt.Errorf("%s is the master card; switch over to the standby first", s.Name())
	}
	if s.disabled == on {
		// An enclosure logs each change of a bay's power as it happens.
		if !on && !s.chassis.IsEnclosure() {
			s.chassis.Record(event.Warning, event.Power, s.Name(), "switched off")
		}
		s.chassis.Change(func() { s.disabled = !on })
	}
	return nil
}

func (s *Slot) switchable() bool {
	return !slices.Contains([]hwprofiles.Kind{hwprofiles.PSU, hwprofiles.FanUnit, hwprofiles.Control}, s.spec.Kind)
}

func (c *Chassis) setLive(live bool) {
	switch {
	case live == c.Live():
	case live:
		c.startAfresh()
		c.schedulePoll()
		c.Record(event.Info, event.Power, c.name, "power on")
	default:
		c.monitor.Stop()
		c.Record(event.Critical, event.Power, c.name, "all power lost")
	}
}

// startAfresh forgets what management had switched off.
func (c *Chassis) startAfresh() {
	c.poweredAt, c.uid = c.clock.Now(), false
	for _, slot := range c.slots {
		slot.disabled, slot.uid = false, false
	}
}
