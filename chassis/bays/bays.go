// Package bays is an enclosure as its manager's command line, SNMP agent and web service see it: numbered bays,
// each with a state that is read from the chassis, and the changes between two readings.
package bays

import (
	"encoding/binary"
	"net"
	"slices"
	"strings"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/hwprofiles"
)

// Kind says what a bay takes. The enclosure and its two subsystems have one bay each.
type Kind int

const (
	Manager Kind = iota
	Supply
	Fan
	Interconnect
	Blade
	Power
	Cooling
	Enclosure
)

// The enclosure's outside, and that of a half-height blade, in millimetres.
const (
	Height, Width, Depth                = 445, 444, 756
	BladeHeight, BladeWidth, BladeDepth = 181, 55, 508
)

// MinFanRPM is what a real enclosure reports of its fans.
const MinFanRPM = 600

// Unknown is the manager's word for what a part does not tell. It stands for all that the model lacks, such as a blade's ROM.
const Unknown = "[Unknown]"

// NoAddress is that of an iLO or a module, which are not on the management network here.
const NoAddress = "0.0.0.0"

var slotKinds = map[Kind]hwprofiles.Kind{Manager: hwprofiles.Management, Supply: hwprofiles.PSU, Fan: hwprofiles.FanUnit, Blade: hwprofiles.Server}

// Bay is a place in an enclosure.
type Bay struct {
	Chassis *chassis.Chassis
	Kind    Kind
	Number  int
	// Slot is nil for the enclosure and its subsystems, and for a bay that cannot be filled.
	Slot *chassis.Slot
	// RightHalf says that Slot is that of the bay before, and takes modules of double width.
	RightHalf bool
}

// Of returns an enclosure's bays of a kind, from bay 1 on.
func Of(c *chassis.Chassis, kind Kind) (all []Bay) {
	switch kind {
	case Power, Cooling, Enclosure:
		return []Bay{Whole(c, kind)}
	case Interconnect:
		for _, slot := range c.Slots() {
			for index, number := range slot.Spec().InterconnectBays() {
				// Clients count bays from 1, so those that a profile leaves out are there too.
				for len(all) < number {
					all = append(all, Bay{Chassis: c, Kind: kind, Number: len(all) + 1})
				}
				all[number-1].Slot, all[number-1].RightHalf = slot, index > 0
			}
		}
	default:
		for _, slot := range c.Slots(slotKinds[kind]) {
			all = append(all, Bay{Chassis: c, Kind: kind, Number: slot.Bay(), Slot: slot})
		}
	}
	return all
}

// Whole returns the enclosure, or one of its subsystems.
func Whole(c *chassis.Chassis, kind Kind) Bay { return Bay{Chassis: c, Kind: kind, Number: 1} }

// Active returns the bay of the manager that is in charge. There must be one.
func Active(c *chassis.Chassis) Bay {
	return Bay{Chassis: c, Kind: Manager, Number: c.Master().Bay(), Slot: c.Master()}
}

// State is a bay at one moment. That of an empty bay has nothing else.
type State struct {
	Bay
	// Subsumed says that the module of the bay before covers this one.
	Present, Subsumed bool
	Label             hwprofiles.Label
	Serial            string
	// Name is a blade's host name, a manager's or the enclosure's. Rack is the name of the enclosure's rack.
	Name, Rack  string
	Health      chassis.Health
	Diagnostics chassis.Diagnostics
	Temperature chassis.Temperature
	// Running says that a part which is on has finished its start.
	On, Running, UID bool
	// Active is for a manager, and Redundant for managers and the subsystems.
	Active, Redundant bool
}

// Read returns the present state. Call it on the model's goroutine.
func (b Bay) Read() State {
	c, s := b.Chassis, State{Bay: b, Present: true}
	switch b.Kind {
	case Enclosure:
		names := c.Config().Enclosure
		s.Label, s.Serial, s.Name, s.Rack = c.Label(), c.Serial(), names.Name, names.Rack
		s.Health, s.Diagnostics, s.Temperature, s.UID = c.Health(), c.Diagnostics(), c.InletTemperature(), c.UID()
	case Power:
		s.Health, s.Redundant = c.PowerHealth(), c.Power().Redundant
	case Cooling:
		cooling := c.Cooling()
		s.Health, s.Redundant = cooling.Health, cooling.Redundant
	default:
		return b.readPart()
	}
	return s
}

// States reads an enclosure's bays of some kinds.
func States(c *chassis.Chassis, kinds ...Kind) (all []State) {
	for _, kind := range kinds {
		for _, bay := range Of(c, kind) {
			all = append(all, bay.Read())
		}
	}
	return all
}

// Fitted is States without the bays that hold no part of their own.
func Fitted(c *chassis.Chassis, kinds ...Kind) []State {
	return slices.DeleteFunc(States(c, kinds...), func(s State) bool { return !s.Present })
}

func (b Bay) readPart() State {
	slot := b.Slot
	if slot.Connected() == nil {
		return State{Bay: b}
	}
	if b.RightHalf {
		return State{Bay: b, Subsumed: true}
	}
	part := slot.Part()
	s := State{
		Bay: b, Present: true, Label: part.Model.Label, Serial: part.Serial,
		Health: slot.Health(), Diagnostics: slot.Diagnostics(), Temperature: slot.Temperature(),
		On: slot.PoweredOn(), Running: part.Working(), UID: slot.UID(),
	}
	switch b.Kind {
	case Blade:
		s.Name = slot.ServerName()
	case Manager:
		s.Name, s.Active, s.Redundant = slot.CardName(), slot == b.Chassis.Master(), b.Chassis.Standby() != nil
	}
	return s
}

// UUID is made as the real ones are: a blade's from its part and serial numbers, and the others from 09 and the serial number.
func (s State) UUID() string {
	switch {
	case !s.Present:
		return ""
	case s.Kind == Blade:
		return s.Label.Part[:min(len(s.Label.Part), 6)] + s.Serial
	}
	return "09" + s.Serial
}

// Model returns the part's profile, which for an empty bay is all zeros.
func (s State) Model() *hwprofiles.Board {
	if !s.Present {
		return &hwprofiles.Board{}
	}
	return s.Slot.Part().Model
}

// MAC returns a manager's Ethernet address as it is printed.
func (s State) MAC() string {
	mac := s.Slot.CardMAC()
	return strings.ToUpper(net.HardwareAddr(mac[:]).String())
}

// DeviceID is an InfiniBand port's GUID, written as a world-wide name. Other ports are not modelled, and have none.
func DeviceID(port chassis.MappedPort) string {
	if port.GUID == 0 {
		return ""
	}
	return net.HardwareAddr(binary.BigEndian.AppendUint64(nil, uint64(port.GUID))).String()
}
