package chassis

import (
	"cmp"
	"slices"

	"github.com/isrsim/isrsim/boards"
	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/ib/fabric"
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
	for _, led := range s.part.Model.LEDs {
		if led.Each == "" {
			continue
		}
		facing := s.portsFacing()
		for _, other := range s.chassis.Slots(led.Each) {
			name := other.spec.Name + "/" + led.Name
			leds = append(leds, boards.LED{Name: name, Color: led.Color, State: midplaneLight(facing[other], led.Shows), Legend: name, OfLink: true})
		}
	}
	prefix := s.Name() + "/"
	for i := range leds {
		leds[i].Name = prefix + leds[i].Name
	}
	return leds
}

// light drives the LEDs whose signal comes from beyond the part itself.
func (s *Slot) light(led hwprofiles.LED) boards.Light {
	c, about := s.chassis, s
	if led.Of != "" {
		about = c.Slot(led.Of)
	}
	// These do not take their power from the part.
	switch led.Shows {
	case hwprofiles.ACPresent:
		return boards.LitIf(s.hasAC())
	case hwprofiles.Released:
		// Whatever has taken its power away, the board may be pulled.
		return boards.LitIf(c.Live() && s.Connected() != nil && s.carrierWorks())
	case hwprofiles.UID:
		return boards.LitIf(s.UID())
	case hwprofiles.EnclosureUID:
		return boards.LitIf(c.UID() && s.seated)
	case hwprofiles.Healthy, hwprofiles.Unhealthy, hwprofiles.Standby:
		return s.bayLight(led.Shows)
	case hwprofiles.Supplies:
		return c.suppliesLight()
	case hwprofiles.JackLink, hwprofiles.JackActivity:
		return s.jackLight(led)
	}
	if !s.part.Powered() || about == nil {
		return boards.Dark
	}
	switch led.Shows {
	case hwprofiles.DCPresent:
		return boards.LitIf(s.Working())
	case hwprofiles.OverTemperature:
		return boards.LitIf(slices.ContainsFunc(c.slots, (*Slot).hot))
	case hwprofiles.SystemGood:
		return boards.LitIf(s.part.Working() && !slices.ContainsFunc(c.slots, (*Slot).hot))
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

func (s *Slot) bayLight(signal hwprofiles.Signal) boards.Light {
	if s.checkInService() != nil {
		return boards.Dark
	}
	if signal == hwprofiles.Standby {
		return boards.BlinkIf(s.keptOff(), boards.LitIf(!s.PoweredOn()))
	}
	health := s.Health()
	if signal == hwprofiles.Healthy {
		return boards.LitIf(health == HealthOK)
	}
	return boards.BlinkIf(health == HealthFailed, boards.LitIf(health == HealthDegraded))
}

func (c *Chassis) suppliesLight() boards.Light {
	troubled := slices.ContainsFunc(c.slots, func(slot *Slot) bool {
		return slot.fanFailed() || slot.spec.Kind == hwprofiles.PSU && slot.part != nil && !slot.Working()
	})
	return boards.BlinkIf(c.Live() && troubled, boards.LitIf(c.Live()))
}

// midplaneLight stands for all the links to another slot, and blinks if only some are up (assumed).
func midplaneLight(ports []*fabric.Port, signal hwprofiles.Signal) boards.Light {
	lit := 0
	for _, port := range ports {
		if boards.PortLight(port, signal) != boards.Dark {
			lit++
		}
	}
	return boards.BlinkIf(lit > 0 && lit < len(ports), boards.LitIf(lit > 0))
}

// portsFacing returns the slot's midplane ports that have a partner, by the partner's slot or drawer.
func (s *Slot) portsFacing() map[*Slot][]*fabric.Port {
	facing := map[*Slot][]*fabric.Port{}
	for index := range s.chassis.traces {
		t := &s.chassis.traces[index]
		for end, far := range t.slots {
			if t.slots[1-end] != s || far == nil {
				continue
			}
			if ports := t.link.Ends(); ports[0] != nil && ports[1] != nil {
				far = cmp.Or(far.parent, far)
				facing[far] = append(facing[far], ports[1-end])
			}
		}
	}
	return facing
}
