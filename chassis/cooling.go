package chassis

import (
	"time"

	"github.com/isrsim/isrsim/boards"
	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/sim"
	"github.com/isrsim/isrsim/sensors"
)

const (
	// Fans run at half speed, and at full speed on a fan failure or heat (documented for the ISR 9024 S/D).
	normalDuty = 0.5
	turboDuty  = 1.0
	// pollInterval is how often temperatures are compared with their limits (assumed).
	pollInterval = 5 * time.Second
)

// SetAmbient changes the temperature of the air that the chassis draws in.
func (c *Chassis) SetAmbient(celsius float64) {
	c.Change(func() { c.ambient = celsius })
}

// FanDuty returns the share of their full speed at which the fans run.
func (c *Chassis) FanDuty() float64 {
	for _, slot := range c.slots {
		if slot.fanFailed() || slot.hot() {
			return turboDuty
		}
	}
	return normalDuty
}

func (s *Slot) fanFailed() bool {
	return s.spec.Kind == hwprofiles.FanUnit && (s.part == nil || s.part.TurningFans() < len(s.part.Fans))
}

func (s *Slot) hot() bool        { return s.Connected() != nil && s.part.Heat() != sensors.OK }
func (s *Slot) overheated() bool { return s.Connected() != nil && s.part.Heat() == sensors.Shutdown }

// airflow is 1 in a chassis without fan units, which relies on the air of its rack.
func (c *Chassis) airflow() float64 {
	if c.fanPlaces == 0 {
		return 1
	}
	turning := 0
	for _, slot := range c.slots {
		if slot.part != nil {
			turning += slot.part.TurningFans()
		}
	}
	return c.FanDuty() * float64(turning) / float64(c.fanPlaces)
}

func (c *Chassis) moveAir() {
	air := boards.Air{Celsius: c.ambient, Flow: c.airflow()}
	for _, slot := range c.slots {
		if slot.part != nil {
			slot.part.Expose(air)
		}
	}
}

// schedulePoll aims at whole intervals, so that all chassis of a lab wake up together.
func (c *Chassis) schedulePoll() {
	c.monitor.Start(sim.Background, pollInterval-time.Duration(c.clock.Now())%pollInterval)
}

func (c *Chassis) poll() {
	c.schedulePoll()
	changed := false
	for _, slot := range c.slots {
		if part := slot.Connected(); part != nil && part.CheckHeat() {
			changed = true
		}
	}
	if changed {
		c.reconcile()
	}
}
