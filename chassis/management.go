package chassis

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/ib/sm"
	"github.com/isrsim/isrsim/internal/sim"
	"github.com/isrsim/isrsim/internal/sim/event"
	"github.com/isrsim/isrsim/sma"
)

const (
	// takeoverTime is how long a standby card takes to miss the master and replace it (assumed).
	takeoverTime = 3 * time.Second
	// watchdogTime is how long a hung card goes before its watchdog restarts it (assumed).
	watchdogTime = time.Minute
)

// Role is what a management card is doing.
//
//	Down --powered--> Booting --> Standby --no master--> Master
//	  ^                  '-----------'--------+---------'
//	  |                                     Hung
//	  '-------------- power lost or reset, from any role
type Role string

const (
	CardDown    Role = "down"
	CardBooting Role = "booting"
	CardStandby Role = "standby"
	CardMaster  Role = "master"
	CardHung    Role = "hung"
)

// card is the firmware on one management card.
type card struct {
	// boot is nil on a card that is down.
	boot     *sim.Task
	loader   loaderStage
	booted   bool
	hung     bool
	watchdog *sim.Timer
}

// management is the part of a chassis that lives in the cards' CPUs, apart from the switch chips.
type management struct {
	master      *Slot
	masterSince sim.Time
	takeover    *sim.Timer
	ntpExchange *sim.Timer
	withoutSM   bool
	// chipsDescribed says that chips may have the switch's name as their description.
	chipsDescribed bool
	subnetManager  *sm.Manager
	smChip         *sma.Agent
	smMemory       sm.Memory
	smNames        func(guid mad.GUID, port uint8) string
	smServes       func(*fabric.Node) bool
	// noSM says that the alarm for a subnet without an SM stands.
	noSM bool
}

// Master returns the slot of the card that runs the chassis, or nil.
func (c *Chassis) Master() *Slot { return c.master }

// Uptime returns how long that card has been master.
func (c *Chassis) Uptime() time.Duration { return c.clock.Now().Sub(c.masterSince) }

func (s *Slot) Role() Role {
	switch {
	case s.chassis.master == s:
		return CardMaster
	case s.firmware.hung:
		return CardHung
	case s.firmware.booted:
		return CardStandby
	case s.firmware.boot != nil:
		return CardBooting
	default:
		return CardDown
	}
}

func (c *Chassis) hasRunningCard() bool {
	return slices.ContainsFunc(c.slots, func(slot *Slot) bool { return slot.firmware.boot != nil && !slot.firmware.hung })
}

func (c *Chassis) manage() {
	for _, slot := range c.Slots(hwprofiles.Management) {
		if !slot.Working() {
			slot.haltCard()
		} else if slot.firmware.boot == nil {
			slot.firmware.boot = c.clock.Go(slot.bootCard)
			slot.firmware.boot.Doing = "the boot of " + slot.Name()
		}
	}
	c.describeChips()
	c.placeSM()
}

func (s *Slot) haltCard() {
	if s.firmware.boot == nil {
		return
	}
	s.firmware.boot.Stop()
	if s.firmware.watchdog != nil {
		s.firmware.watchdog.Stop()
	}
	s.firmware = card{}
	s.resign()
}

// resign ends the card's time as master, if it is that.
func (s *Slot) resign() {
	if c := s.chassis; c.master == s {
		c.master = nil
		c.placeSM()
		c.takeover.Start(sim.Work, takeoverTime)
		c.MasterChanged.Emit(false)
	}
}

// Standby returns the slot of a card that is ready to take over, or nil.
func (c *Chassis) Standby() *Slot {
	return c.find(func(slot *Slot) bool { return slot.Role() == CardStandby })
}

// elect makes the first booted card master, if none is, and logs how that came about.
func (c *Chassis) elect(severity event.Severity, kind event.Kind, text string) {
	standby := c.Standby()
	if c.master != nil || standby == nil {
		return
	}
	c.takeover.Stop()
	c.master, c.masterSince = standby, c.clock.Now()
	c.Record(severity, kind, standby.Name(), text)
	c.Console.Emit(standby.spec.Name + ": " + text)
	c.reconcile()
	c.MasterChanged.Emit(true)
}

// Switchover makes the standby card master at once, and restarts the other.
func (c *Chassis) Switchover() error {
	if c.master == nil || c.Standby() == nil {
		return errors.New("no standby card is ready to take over")
	}
	c.Change(c.master.haltCard)
	c.elect(event.Warning, event.Failover, "standby card has taken over, on request")
	return nil
}

// Hang stops a management card's firmware dead, while the card keeps its power.
// With a watchdog it restarts by itself after a minute; without, it waits for a reset.
func (s *Slot) Hang(watchdog bool) error {
	if role := s.Role(); role == CardDown || role == CardHung {
		return fmt.Errorf("%s is not a running management card", s.Name())
	}
	c := s.chassis
	c.Change(func() {
		s.firmware.boot.Stop()
		s.firmware.booted, s.firmware.hung = false, true
		s.resign()
	})
	if watchdog {
		s.firmware.watchdog = c.clock.After(sim.Background, watchdogTime, s.restartByWatchdog)
	}
	return nil
}

func (s *Slot) restartByWatchdog() {
	s.chassis.Change(s.haltCard)
	s.chassis.Record(event.Warning, event.Boot, s.Name(), "restarted by its watchdog")
}

// CheckReset says why the part cannot be reset, or returns nil.
func (s *Slot) CheckReset() error {
	switch {
	case s.part == nil:
		return fmt.Errorf("%s is empty", s.Name())
	case !s.switchable():
		return fmt.Errorf("%s has nothing to reset", s.Name())
	case !s.part.Powered():
		return fmt.Errorf("%s cannot be reset: it is %s", s.Name(), s.Condition())
	}
	return nil
}

// Reset restarts one board. Its chips lose their tables and counters, and their links train again.
func (s *Slot) Reset() error {
	if err := s.CheckReset(); err != nil {
		return err
	}
	s.chassis.Record(event.Warning, event.Boot, s.Name(), "reset")
	s.chassis.Change(func() {
		s.haltCard()
		if s.spec.Kind != hwprofiles.Management {
			s.part.Supply(false)
		}
	})
	return nil
}

// Reset restarts the management cards, which leaves traffic flowing, or the whole chassis.
func (c *Chassis) Reset(reach hwprofiles.Reset) {
	whole := reach == hwprofiles.ResetChassis
	if !c.Live() || !whole && !c.Managed() {
		return
	}
	c.Record(event.Warning, event.Boot, c.name, string(reach)+" reset")
	c.Change(func() {
		if whole {
			c.startAfresh()
		}
		for _, slot := range c.slots {
			slot.haltCard()
		}
		for _, slot := range c.slots {
			if whole && slot.part != nil && slot.switchable() {
				slot.part.Supply(false)
			}
		}
	})
}

// describeChips has the master card give its running switch chips their node descriptions. A chip forgets its own when it restarts.
func (c *Chassis) describeChips() {
	if c.master == nil || !c.config.NameInFabric && !c.chipsDescribed {
		return
	}
	c.chipsDescribed = c.config.NameInFabric
	for _, slot := range c.slots {
		if slot.part == nil {
			continue
		}
		for _, chip := range slot.part.Chips {
			if node := chip.Node(); node.IsSwitch() && node.Powered() {
				chip.Describe(c.nodeDescription(slot, node.Name))
			}
		}
	}
}

// nodeDescription is the switch's name, followed in a director by the chip's place. It is "" for the factory's.
func (c *Chassis) nodeDescription(slot *Slot, chip string) string {
	if !c.config.NameInFabric {
		return ""
	}
	place := ""
	if slot.spec.Name != "" {
		place = " " + strings.TrimPrefix(chip, c.name+"/")
	}
	return c.config.Name[:max(min(len(c.config.Name), maxDescriptionBytes-len(place)), 0)] + place
}
