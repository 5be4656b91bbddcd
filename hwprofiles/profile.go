// Package hwprofiles describes hardware as data: chassis, boards, their
// wiring, LEDs and limits. No code elsewhere branches on a model's name.
package hwprofiles

import (
	"time"

	"github.com/isrsim/isrsim/internal/mad"
)

// Format is the version of the profile files that this release writes and reads.
const Format = 1

// Basis says where a model's figures come from, by their keys. All the others are assumed.
type Basis struct {
	Documented []string `yaml:"documented"`
	Observed   []string `yaml:"observed"`
}

// Kind is the job that a part does. A slot takes parts of its own kind.
type Kind string

// The kinds of part.
const (
	Line       Kind = "line"
	Fabric     Kind = "fabric"
	Management Kind = "management"
	Control    Kind = "control"
	PSU        Kind = "psu"
	FanUnit    Kind = "fan"
	// Base is the built-in board of a 1U switch.
	Base Kind = "base"
	// Adapter is the channel adapter of a host.
	Adapter Kind = "adapter"
)

// Board is a model of part: anything that sits in a slot, or a host's adapter.
type Board struct {
	Model string `yaml:"model"`
	Title string `yaml:"title"`
	Kind  Kind   `yaml:"kind"`
	Basis Basis  `yaml:"basis"`
	// Watts is what the part draws while it runs; a fan unit, at full speed.
	Watts float64 `yaml:"watts"`
	// SupplyWatts is what a PSU can deliver.
	SupplyWatts float64 `yaml:"supply_watts"`
	// Latch says that the part asks for extraction, and has to be waited for.
	Latch   bool     `yaml:"latch"`
	Chips   *Chips   `yaml:"chips"`
	Panel   *Panel   `yaml:"panel"`
	Fans    *Fans    `yaml:"fans"`
	Heat    *Heat    `yaml:"heat"`
	LEDs    []LED    `yaml:"leds"`
	Buttons []Button `yaml:"buttons"`
}

// Chips describes the InfiniBand chips of a board, which are all alike.
type Chips struct {
	Count       int       `yaml:"count"`
	Switch      bool      `yaml:"switch"`
	Ports       int       `yaml:"ports"`
	VendorID    uint32    `yaml:"vendor_id"`
	DeviceID    uint16    `yaml:"device_id"`
	Revision    uint32    `yaml:"revision"`
	Description string    `yaml:"description"`
	Firmware    string    `yaml:"firmware"`
	Speed       mad.Speed `yaml:"speed"`
	MTUBytes    int       `yaml:"mtu"`
	DataVLs     int       `yaml:"data_vls"`
	// Managed is the chip whose port 0 a management card can use, or 0.
	Managed          int   `yaml:"managed"`
	ExtendedCounters bool  `yaml:"extended_counters"`
	GUIDs            GUIDs `yaml:"guids"`
}

// GUIDs says how the factory numbers a board's chips: each board takes the next
// Block GUIDs from Base on, and chip 1 has the one at Offset among them.
type GUIDs struct {
	Base   uint64 `yaml:"base"`
	Block  uint64 `yaml:"block"`
	Offset uint64 `yaml:"offset"`
}

// Panel is a board's InfiniBand sockets.
type Panel struct {
	Width mad.Width `yaml:"width"`
	// Ports holds the chip and chip port behind each socket, from label 1 on.
	Ports [][2]int `yaml:"ports"`
	// LEDs are those beside every socket.
	LEDs []LED `yaml:"leds"`
}

// Fans describes the fans of a fan unit.
type Fans struct {
	Count  int     `yaml:"count"`
	MaxRPM float64 `yaml:"max_rpm"`
}

// Heat is how a part warms up, and how warm it may get.
type Heat struct {
	JoulesPerKelvin float64 `yaml:"joules_per_kelvin"`
	// The part sheds StillWattsPerKelvin in still air, and BlownWattsPerKelvin more with every fan at full speed.
	StillWattsPerKelvin float64 `yaml:"still_watts_per_kelvin"`
	BlownWattsPerKelvin float64 `yaml:"blown_watts_per_kelvin"`
	WarningCelsius      float64 `yaml:"warning_celsius"`
	AlarmCelsius        float64 `yaml:"alarm_celsius"`
	ShutdownCelsius     float64 `yaml:"shutdown_celsius"`
}

// Color is an LED's colour.
type Color string

// The colours of LEDs.
const (
	Green  Color = "green"
	Amber  Color = "amber"
	Yellow Color = "yellow"
	Blue   Color = "blue"
)

// Signal is the condition that an LED is wired to.
type Signal string

// The signals of a part.
const (
	PowerGood Signal = "power-good"
	Beacon    Signal = "beacon"
	Released  Signal = "released"
	ACPresent Signal = "ac-present"
	DCPresent Signal = "dc-present"
)

// The signals of a socket.
const (
	PhysicalLink Signal = "physical-link"
	LogicalLink  Signal = "logical-link"
)

// The signals of a chassis.
const (
	OverTemperature Signal = "over-temperature"
	// FanFailed is about the slot that the LED names.
	FanFailed Signal = "fan-failed"
	// CardActive is about the slot that the LED names, or the part's own.
	CardActive Signal = "card-active"
	SMRunning  Signal = "sm-running"
)

// LED is one indicator.
type LED struct {
	Name  string `yaml:"name"`
	Color Color  `yaml:"color"`
	Shows Signal `yaml:"shows"`
	// Of names the slot that the signal is about.
	Of string `yaml:"of"`
}

// Reset is what a button restarts.
type Reset string

// The reach of a reset.
const (
	ResetManagement Reset = "management"
	ResetChassis    Reset = "chassis"
)

// Button is a reset button, whose effect depends on how long it is held.
type Button struct {
	Name string `yaml:"name"`
	// Holds are in rising order; the last one reached applies.
	Holds []Hold `yaml:"holds"`
}

// Hold is what a button does when held for at least some time.
type Hold struct {
	AtLeast time.Duration `yaml:"at_least"`
	Resets  Reset         `yaml:"resets"`
}

// Chassis is a model of switch.
type Chassis struct {
	Model string `yaml:"model"`
	Title string `yaml:"title"`
	// Product is the model as the firmware prints it, such as "ISR 9288".
	Product string `yaml:"product"`
	Basis   Basis  `yaml:"basis"`
	// Adapter is the model that a preset's hosts have.
	Adapter string      `yaml:"adapter"`
	Groups  []SlotGroup `yaml:"slots"`
	Wiring  []Wiring    `yaml:"wiring"`

	slots  []Slot
	traces []Trace
}

// SlotGroup is a run of like slots: with a count, line1, line2, …; without, one of that name.
type SlotGroup struct {
	Name  string `yaml:"name"`
	Count int    `yaml:"count"`
	Kind  Kind   `yaml:"kind"`
	// Accepts lists the models that work there. A full chassis has the first.
	Accepts []string `yaml:"accepts"`
	// Fixed parts cannot be pulled.
	Fixed bool `yaml:"fixed"`
}

// Slot is one slot of a chassis.
type Slot struct {
	SlotGroup
	// Name shadows the group's. It is empty for the built-in board of a 1U switch.
	Name string
	// Number counts from 1 within the group.
	Number int
}

// Slots returns the chassis's slots in order.
func (c *Chassis) Slots() []Slot { return c.slots }

// Traces returns the links of the midplane.
func (c *Chassis) Traces() []Trace { return c.traces }
