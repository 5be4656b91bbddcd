package chassis

import (
	"slices"

	"github.com/isrsim/isrsim/boards"
	"github.com/isrsim/isrsim/hwprofiles"
)

// LEDs works out every indicator of the chassis, under its full name.
func (c *Chassis) LEDs() []boards.LED {
	var all []boards.LED
	for _, slot := range c.slots {
		all = append(all, slot.LEDs()...)
	}
	return all
}

// LEDs works out the indicators of the slot's part, under their full names.
func (s *Slot) LEDs() []boards.LED {
	if s.part == nil {
		return nil
	}
	leds := s.part.LEDs(s.light)
	for i := range leds {
		leds[i].Name = s.Name() + "/" + leds[i].Name
	}
	return leds
}

// light drives the LEDs whose signal comes from beyond the part itself.
func (s *Slot) light(led hwprofiles.LED) boards.Light {
	c, about := s.chassis, s
	if led.Of != "" {
		about = c.Slot(led.Of)
	}
	if led.Shows == hwprofiles.ACPresent {
		return boards.LitIf(s.hasAC())
	}
	if !s.part.Powered() || about == nil {
		return boards.Dark
	}
	switch led.Shows {
	case hwprofiles.DCPresent:
		return boards.LitIf(s.delivers())
	case hwprofiles.OverTemperature:
		return boards.LitIf(slices.ContainsFunc(c.slots, (*Slot).hot))
	case hwprofiles.FanFailed:
		return boards.LitIf(about.fanFailed())
	case hwprofiles.CardActive:
		return boards.LitIf(c.master == about)
	case hwprofiles.SMRunning:
		return boards.LitIf(c.subnetManager != nil && (c.master == about || about.spec.Kind != hwprofiles.Management))
	default:
		return boards.Dark
	}
}
