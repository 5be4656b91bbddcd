package chassis

import (
	"fmt"
	"slices"
	"time"

	"github.com/isrsim/isrsim/boards"
	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/sim"
	"github.com/isrsim/isrsim/internal/sim/event"
	"github.com/isrsim/isrsim/sensors"
)

const (
	// Fans run at half speed, and at full speed on a fan failure or heat (documented for the ISR 9024 S/D).
	normalDuty = 0.5
	turboDuty  = 1.0
	// pollInterval is how often temperatures are compared with their limits (assumed).
	pollInterval = 5 * time.Second
)

// Inlet returns the temperature of the air that the chassis draws in, in °C.
func (c *Chassis) Inlet() float64 { return c.ambient }

// SetAmbient changes that.
func (c *Chassis) SetAmbient(celsius float64) {
	c.Change(func() { c.ambient = celsius })
}

// SetIntakeBlocked covers a share of the air intake, from 0 for none to 1 for all of it.
func (c *Chassis) SetIntakeBlocked(share float64) {
	c.Change(func() { c.blocked = min(max(share, 0), 1) })
}

// IntakeBlocked returns the share of the air intake that is covered.
func (c *Chassis) IntakeBlocked() float64 { return c.blocked }

// FanDuty returns the share of their full speed at which the fans run.
func (c *Chassis) FanDuty() float64 {
	if c.turbo {
		return turboDuty
	}
	return normalDuty
}

// needsTurbo holds turbo until half speed would do, so that the fans do not hunt in a warm room.
func (c *Chassis) needsTurbo() bool {
	if c.IsEnclosure() && c.Live() && !c.hasWorkingCard() {
		return true // nothing tells the fans how slowly they may turn
	}
	calm := c.air(normalDuty)
	return slices.ContainsFunc(c.slots, func(slot *Slot) bool {
		part := slot.Connected()
		return slot.fanFailed() || part != nil && (part.SensorState() != sensors.OK || c.turbo && c.heated && !part.StaysCool(calm))
	})
}

func (s *Slot) fanFailed() bool {
	return s.spec.Kind == hwprofiles.FanUnit && (s.part == nil || s.part.TurningFans() < len(s.part.Fans))
}

func (s *Slot) hot() bool { return s.Connected() != nil && s.part.HeatState().Hot() }
func (s *Slot) overheated() bool {
	return s.Connected() != nil && s.part.HeatState() == sensors.Shutdown
}

// turningShare is 1 in a chassis without fan units, which relies on the air of its rack.
func (c *Chassis) turningShare() float64 {
	if c.fanPlaces == 0 {
		return 1
	}
	return float64(c.turningFans()) / float64(c.fanPlaces)
}

func (c *Chassis) turningFans() (turning int) {
	for _, slot := range c.slots {
		if slot.part != nil {
			turning += slot.part.TurningFans()
		}
	}
	return turning
}

func (c *Chassis) air(duty float64) boards.Air {
	if c.fanPlaces == 0 {
		duty = 1
	}
	return boards.Air{Celsius: c.ambient, Flow: duty * c.turningShare() * (1 - c.blocked)}
}

func (c *Chassis) moveAir() {
	c.turbo = c.needsTurbo()
	c.heated = c.turbo && (c.heated || slices.ContainsFunc(c.slots, (*Slot).hot))
	air := c.air(c.FanDuty())
	for _, slot := range c.slots {
		if slot.part != nil {
			slot.part.Expose(air)
		}
	}
	if c.Live() && c.checkHeat() {
		c.stale = true
	}
}

// checkHeat judges every temperature anew, and reports whether a verdict has changed.
func (c *Chassis) checkHeat() (changed bool) {
	for _, slot := range c.slots {
		// With no fan to cool it, a part that has shut down would only overheat again.
		if part := slot.Connected(); part != nil && (!slot.overheated() || c.turningShare() > 0) && part.CheckHeat() {
			changed = true
			if celsius, _ := part.Celsius(); slot.overheated() {
				// Now, because the card that keeps the log may go down with the part.
				c.Record(event.Critical, event.Power, slot.Name(), fmt.Sprintf("shutting down at %.0f C", celsius))
			}
		}
	}
	return changed
}

// schedulePoll aims at whole intervals, so that all chassis of a lab wake up together.
func (c *Chassis) schedulePoll() {
	c.monitor.Start(sim.Background, pollInterval-time.Duration(c.clock.Now())%pollInterval)
}

func (c *Chassis) poll() {
	c.schedulePoll()
	if c.checkHeat() || c.noSM != c.missesSM() {
		c.reconcile()
	}
}
