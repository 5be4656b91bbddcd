package chassis

import (
	"slices"
	"time"

	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/event"
	"github.com/isrsim/isrsim/internal/sim"
	"github.com/isrsim/isrsim/internal/sm"
	"github.com/isrsim/isrsim/sma"
)

const (
	// bootTime is how long a management card takes from power to login prompt (assumed).
	bootTime = 30 * time.Second
	// takeoverTime is how long a standby card takes to miss the master and replace it (assumed).
	takeoverTime = 3 * time.Second
)

// Role is what a management card is doing.
//
//	Down --powered--> Booting --> Standby --no master--> Master
//	  ^-------------- power lost or reset, from any role
type Role string

// The roles of a management card.
const (
	CardDown    Role = "down"
	CardBooting Role = "booting"
	CardStandby Role = "standby"
	CardMaster  Role = "master"
)

// card is the firmware on one management card.
type card struct {
	boot   *sim.Task
	booted bool
}

// management is the part of a chassis that lives in the cards' CPUs, apart from the switch chips.
type management struct {
	master        *Slot
	masterSince   sim.Time
	takeover      *sim.Timer
	withoutSM     bool
	subnetManager *sm.Manager
	smChip        *sma.Agent
	smMemory      sm.Memory
}

// Managed reports whether the model has a place for a management card.
func (c *Chassis) Managed() bool { return c.has(hwprofiles.Management) }

// Master returns the slot of the card that runs the chassis, or nil.
func (c *Chassis) Master() *Slot { return c.master }

// Uptime returns how long that card has been master.
func (c *Chassis) Uptime() time.Duration { return c.clock.Now().Sub(c.masterSince) }

// Role returns what the management card in the slot is doing.
func (s *Slot) Role() Role {
	switch {
	case s.chassis.master == s:
		return CardMaster
	case s.firmware.booted:
		return CardStandby
	case s.firmware.boot != nil:
		return CardBooting
	default:
		return CardDown
	}
}

func (c *Chassis) hasRunningCard() bool {
	return slices.ContainsFunc(c.slots, func(slot *Slot) bool { return slot.firmware.boot != nil })
}

func (c *Chassis) manage() {
	for _, slot := range c.Slots(hwprofiles.Management) {
		working := slot.part != nil && slot.part.Working()
		if !working {
			slot.haltCard()
		} else if slot.firmware.boot == nil {
			slot.firmware.boot = c.clock.Go(slot.bootCard)
		}
	}
	c.placeSM()
}

func (s *Slot) bootCard(task *sim.Task) {
	c := s.chassis
	if c.master == nil && s == c.Slots(hwprofiles.Management)[0] {
		c.Console.Emit("Booting " + c.model.Product + " software " + c.Software().Version)
	}
	task.Sleep(bootTime)
	s.firmware.booted = true
	c.Record(event.Info, event.Boot, s.Name(), "management card has booted")
	c.elect()
}

func (s *Slot) haltCard() {
	if s.firmware.boot == nil {
		return
	}
	s.firmware.boot.Stop()
	s.firmware = card{}
	if c := s.chassis; c.master == s {
		c.master = nil
		c.placeSM()
		c.takeover.Start(sim.Work, takeoverTime)
		c.MasterChanged.Emit(false)
	}
}

// elect makes the first booted card master, if none is.
func (c *Chassis) elect() {
	index := slices.IndexFunc(c.slots, func(slot *Slot) bool { return slot.firmware.booted })
	if c.master != nil || index < 0 {
		return
	}
	c.takeover.Stop()
	c.master, c.masterSince = c.slots[index], c.clock.Now()
	c.Record(event.Info, event.Failover, c.master.Name(), "management card is master")
	c.reconcile()
	c.MasterChanged.Emit(true)
}

// Reset restarts the management cards, which leaves traffic flowing, or the whole chassis.
func (c *Chassis) Reset(reach hwprofiles.Reset) {
	c.Record(event.Warning, event.Boot, c.name, string(reach)+" reset")
	if reach == hwprofiles.ResetChassis && c.mains {
		c.SetMains(false)
		c.SetMains(true)
		return
	}
	c.Change(func() {
		for _, slot := range c.slots {
			slot.haltCard()
		}
	})
}
