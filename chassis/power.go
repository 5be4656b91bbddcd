package chassis

import (
	"fmt"
	"math"

	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/event"
)

// powerOrder is who is served first when there is not enough for all (assumed).
var powerOrder = []hwprofiles.Kind{
	hwprofiles.FanUnit, hwprofiles.Base, hwprofiles.Control, hwprofiles.Management, hwprofiles.Fabric, hwprofiles.Line,
}

// Power is the state of a chassis's supply.
type Power struct {
	// Supplies counts the PSUs that deliver.
	Supplies      int
	CapacityWatts float64
	// BudgetWatts is what the powered parts may draw, and LoadWatts what they do.
	BudgetWatts, LoadWatts float64
	// Redundant says that any one PSU can be lost without a part going off.
	Redundant bool
}

// Mains reports whether the rack feeds the chassis.
func (c *Chassis) Mains() bool { return c.mains }

// SetMains switches the rack's feed to all power cords.
func (c *Chassis) SetMains(on bool) {
	c.Change(func() { c.mains = on })
}

// SetCord plugs or unplugs the power cord of a PSU slot.
func (s *Slot) SetCord(plugged bool) error {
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

func (s *Slot) delivers() bool { return s.part != nil && s.part.Working() }

// Power works out the state of the supply.
func (c *Chassis) Power() Power {
	var power Power
	var largest float64
	duty := c.FanDuty()
	for _, slot := range c.slots {
		switch part := slot.part; {
		case part == nil || !part.Powered():
		case slot.spec.Kind == hwprofiles.PSU:
			power.Supplies++
			power.CapacityWatts += part.Model.SupplyWatts
			largest = max(largest, part.Model.SupplyWatts)
		case len(part.Fans) > 0:
			power.BudgetWatts += part.Model.Watts
			// A fan's power goes with the cube of its speed.
			power.LoadWatts += part.Model.Watts * duty * duty * duty * float64(part.TurningFans()) / float64(len(part.Fans))
		default:
			power.BudgetWatts += part.Model.Watts
			power.LoadWatts += part.Model.Watts
		}
	}
	power.Redundant = power.Supplies > 1 && power.CapacityWatts-largest >= power.BudgetWatts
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
	for _, slot := range c.Slots(powerOrder...) {
		part := slot.Connected()
		if part == nil {
			continue
		}
		wanted := c.Live() && !slot.overheated()
		slot.starved = wanted && part.Model.Watts > budget
		part.Supply(wanted && !slot.starved)
		if part.Powered() {
			budget -= part.Model.Watts
		}
	}
}

func (c *Chassis) setLive(live bool) {
	switch {
	case live == c.Live():
	case live:
		c.poweredAt = c.clock.Now()
		c.schedulePoll()
		c.Record(event.Info, event.Power, c.name, "power on")
	default:
		c.monitor.Stop()
		c.Record(event.Critical, event.Power, c.name, "all power lost")
	}
}
