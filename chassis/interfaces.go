package chassis

import (
	"fmt"
	"slices"
	"time"

	"github.com/isrsim/isrsim/boards"
	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/sim"
	"github.com/isrsim/isrsim/internal/sim/event"
)

// This file has the ways in from outside the fabric: jacks, the serial port and the service bus.

// activityTime is how long an activity LED blinks after a packet (assumed).
const activityTime = 2 * time.Second

// sockets are the ways in to the management cards. A model whose parts show none is always within reach.
type sockets struct {
	hasSerial, hasEthernet bool
	busyUntil              sim.Time
}

// expectSockets notes the sockets of a part that a full chassis has.
func (s *sockets) expectSockets(model *hwprofiles.Board) {
	s.hasSerial = s.hasSerial || model.SerialPort
	s.hasEthernet = s.hasEthernet || slices.ContainsFunc(model.Jacks, func(jack hwprofiles.Jack) bool { return jack.Management })
}

// HasSerialPort reports whether the part with the console's socket is there and powered.
func (c *Chassis) HasSerialPort() bool {
	return !c.hasSerial || slices.ContainsFunc(c.slots, func(slot *Slot) bool {
		return slot.part != nil && slot.part.Model.SerialPort && slot.part.Powered()
	})
}

// Reachable reports whether the master card answers on the management network.
func (c *Chassis) Reachable() bool { return c.master != nil && c.hasEthernetLink() }

func (c *Chassis) hasEthernetLink() bool {
	slot, _ := c.jackInUse()
	return slot != nil || !c.hasEthernet
}

// NoteEthernetTraffic makes the activity LED of the management port blink for a moment.
func (c *Chassis) NoteEthernetTraffic() { c.busyUntil = c.clock.Now().Add(activityTime) }

// jackInUse returns the first management jack that has a link (assumed).
// Each card of an enclosure has its own, which is of no use to the other.
func (c *Chassis) jackInUse() (*Slot, string) {
	own := c.IsEnclosure()
	for _, slot := range c.slots {
		if slot.part == nil || own && slot != c.master {
			continue
		}
		for _, jack := range slot.part.Model.Jacks {
			if jack.Management && slot.jackUp(jack.Name) {
				return slot, jack.Name
			}
		}
	}
	return nil, ""
}

func (s *Slot) jack(name string) (hwprofiles.Jack, bool) {
	if s.part != nil {
		for _, jack := range s.part.Model.Jacks {
			if jack.Name == name {
				return jack, true
			}
		}
	}
	return hwprofiles.Jack{}, false
}

// Patched reports whether a jack has a cable. Cables stay at a slot while its part is changed.
func (s *Slot) Patched(name string) bool {
	jack, exists := s.jack(name)
	return exists && jack.Management != s.flipped[name]
}

// jackUp reports whether a jack has a link. The far end of its cable is taken to be alive.
func (s *Slot) jackUp(name string) bool { return s.Patched(name) && s.part.Working() }

// SetPatched plugs a cable into a jack, or takes it out.
func (s *Slot) SetPatched(name string, plugged bool) error {
	jack, exists := s.jack(name)
	full := s.Name() + "/" + name
	switch {
	case !exists:
		return fmt.Errorf("%s has no jack %.40q", s.Name(), name)
	case plugged && s.Patched(name):
		return fmt.Errorf("%s is already plugged in", full)
	case !plugged && !s.Patched(name):
		return fmt.Errorf("no cable is plugged into %s", full)
	}
	if s.flipped == nil {
		s.flipped = map[string]bool{}
	}
	s.chassis.Change(func() { s.flipped[name] = !s.flipped[name] })
	switch {
	case !s.part.Working():
	case plugged:
		s.chassis.Record(event.Info, event.LinkUp, full, string(jack.Medium)+" link up")
	default:
		s.chassis.Record(event.Warning, event.LinkDown, full, string(jack.Medium)+" link down")
	}
	return nil
}

func (s *Slot) jackLight(led hwprofiles.LED) boards.Light {
	if led.Shows == hwprofiles.JackLink {
		return boards.LitIf(s.jackUp(led.Of))
	}
	c := s.chassis
	slot, name := c.jackInUse()
	return boards.BlinkIf(slot == s && name == led.Of && c.clock.Now() < c.busyUntil, boards.Dark)
}

// SetBusStuck holds the data line of the I²C service bus low, or lets it go.
func (c *Chassis) SetBusStuck(stuck bool) {
	c.Change(func() { c.busStuck = stuck })
}

// CheckBus says why no transfer can start on the I²C service bus, or returns nil.
func (c *Chassis) CheckBus() error {
	if c.busStuck && c.Live() {
		return fmt.Errorf("the I²C bus of %s is stuck: its data line is held low", c.name)
	}
	return nil
}

// Interface is a way in which a program can read a lab.
type Interface string

// The interfaces of a chassis. All but the service bus are its management card's.
const (
	CLI   Interface = "cli"
	SNMP  Interface = "snmp"
	HTTPS Interface = "https"
	I2C   Interface = "i2c"
)

// Query is one request to a chassis. What is a command's leading keywords, an OID or a path.
type Query struct {
	Interface Interface
	What      string
}
