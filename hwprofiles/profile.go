// Package hwprofiles describes hardware as data: chassis, boards, their
// wiring, LEDs and limits. No code elsewhere branches on a model's name.
//
// The fields of Board, Chassis and Face are the keys of a profile file, which docs/reference/profiles.md describes.
package hwprofiles

import (
	"strconv"
	"time"

	"github.com/isrsim/isrsim/internal/ib/mad"
)

// fileFormat is the version of the profile files that this release reads.
const fileFormat = 1

// Basis says where a model's figures come from, by their keys. All the others are assumed.
type Basis struct {
	Documented []string `yaml:"documented"`
	Observed   []string `yaml:"observed"`
}

// Kind is the job that a part does. A slot takes parts of its own kind.
type Kind string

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
	// Drawer goes into a line slot, and has bays for routers.
	Drawer Kind = "drawer"
	// Router is a blade between InfiniBand and another network.
	Router Kind = "router"
	// Server is a blade that is a host, with its adapter on the midplane.
	Server Kind = "server"
	// Interconnect is an enclosure's module for a network other than InfiniBand. It forwards nothing.
	Interconnect Kind = "interconnect"
)

var kinds = []Kind{Line, Fabric, Management, Control, PSU, FanUnit, Base, Adapter, Drawer, Router, Server, Interconnect}

// Board is a model of part: anything that sits in a slot, or a host's adapter.
type Board struct {
	Model string `yaml:"model"`
	// Like names the model that gives this one every key that it leaves out.
	Like  string `yaml:"like"`
	Title string `yaml:"title"`
	Kind  Kind   `yaml:"kind"`
	Basis Basis  `yaml:"basis"`
	Label Label  `yaml:"label"`
	// SerialPrefix gives the model a series of serial numbers of its own.
	SerialPrefix string `yaml:"serial_prefix"`
	// NotInDumps keeps a dump's nodes from becoming this model, whose device ID also stands for other speeds.
	NotInDumps bool `yaml:"not_in_dumps"`
	// Medium is the network of an interconnect module.
	Medium Medium `yaml:"medium"`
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
	Jacks   []Jack   `yaml:"jacks"`
	// SerialPort says that the part has the socket of the serial console.
	SerialPort bool `yaml:"serial"`
	// Firmware names what a management card runs.
	Firmware string `yaml:"firmware"`
	// I2C is the part's chips on the service bus, behind the channel of its slot.
	I2C []I2CDevice `yaml:"i2c"`
	// Bays are a drawer's slots.
	Bays *SlotGroup `yaml:"bays"`
}

// Medium is a kind of network.
type Medium string

// The networks. Jacks and interconnect modules belong to the first two.
const (
	Ethernet     Medium = "ethernet"
	FibreChannel Medium = "fibre-channel"
	InfiniBand   Medium = "infiniband"
)

var otherMedia = []Medium{Ethernet, FibreChannel}

// Jack is a socket for a network other than InfiniBand. It has a link state and carries no payload.
type Jack struct {
	Name   string `yaml:"name"`
	Medium Medium `yaml:"medium"`
	// Management jacks lead to the chassis's management cards, and start out cabled.
	Management bool `yaml:"management"`
}

// Chips describes the InfiniBand chips of a board, which are all alike.
type Chips struct {
	// Count is how many the board has, Switch tells them from adapter chips, and Ports is those of each.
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
	// ManagedChip is the chip whose port 0 a management card can use, or 0.
	ManagedChip int `yaml:"managed"`
	// ExtendedCounters says that the chips have the 64-bit traffic counters.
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
	// Sockets stands for Ports where each label is the number of its port on chip 1.
	Sockets int `yaml:"sockets"`
	// Inner is how many of the last sockets are inside the box. A dump may have a node there, such as an aggregation node.
	Inner int `yaml:"inner"`
	// LEDs are those beside every socket.
	LEDs []LED `yaml:"leds"`
}

// Outer returns how many sockets a hand can reach.
func (p *Panel) Outer() int { return len(p.Ports) - p.Inner }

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

type Color string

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
	// Ready blinks while the part starts, and is lit while it runs.
	Ready Signal = "ready"
	// FanStatus is lit while all the part's fans turn, and blinks when one does not.
	FanStatus Signal = "fan-status"
	// JackLink and JackActivity are about the jack that the LED names.
	JackLink     Signal = "jack-link"
	JackActivity Signal = "jack-activity"
)

// The signals of an InfiniBand port: a socket's own, the port that the LED names, or each slot's midplane links.
const (
	PhysicalLink Signal = "physical-link"
	LogicalLink  Signal = "logical-link"
	// LinkActivity is LogicalLink, and blinks with traffic.
	LinkActivity Signal = "link-activity"
)

// The signals of a chassis.
const (
	OverTemperature Signal = "over-temperature"
	// FanFailed is about the slot that the LED names.
	FanFailed Signal = "fan-failed"
	// CardActive is about the slot that the LED names, or the part's own.
	CardActive Signal = "card-active"
	SMRunning  Signal = "sm-running"
	// SystemGood is lit while the part runs and nothing is too hot.
	SystemGood Signal = "system-good"
	// Supplies is lit while the chassis has power, and blinks if a fitted PSU or a fan does not work.
	Supplies Signal = "supplies"
)

// The signals of a part in an enclosure, which feeds these LEDs also while the part is off.
const (
	UID          Signal = "uid"
	EnclosureUID Signal = "enclosure-uid"
	Healthy      Signal = "healthy"
	// Unhealthy is lit for a degraded part, and blinks for one that has failed.
	Unhealthy Signal = "unhealthy"
	// Standby is lit on a blade that is off, and blinks while it is denied power.
	Standby Signal = "standby"
)

var (
	linkSignals = []Signal{PhysicalLink, LogicalLink, LinkActivity}
	signals     = append([]Signal{
		PowerGood, Beacon, Released, ACPresent, DCPresent, Ready, FanStatus, JackLink, JackActivity,
		OverTemperature, FanFailed, CardActive, SMRunning, SystemGood, Supplies,
		UID, EnclosureUID, Healthy, Unhealthy, Standby,
	}, linkSignals...)
)

type LED struct {
	Name  string `yaml:"name"`
	Color Color  `yaml:"color"`
	Shows Signal `yaml:"shows"`
	// Of names the slot or the jack that the signal is about.
	Of string `yaml:"of"`
	// Port is the port of chip 1 that a link signal is about.
	Port int `yaml:"port"`
	// Each repeats the LED for every slot of a kind, to show the midplane links to that slot.
	Each Kind `yaml:"each"`
}

// Reset is what a button restarts.
type Reset string

const (
	ResetManagement Reset = "management"
	ResetChassis    Reset = "chassis"
)

// Effect is what a button does to its own part.
type Effect string

const (
	// TogglePower starts a blade, or asks its operating system to stop.
	TogglePower        Effect = "power"
	CutPower           Effect = "force-off"
	ResetPart          Effect = "reset"
	ToggleUID          Effect = "uid"
	ToggleEnclosureUID Effect = "enclosure-uid"
)

// Button is a button whose effect can depend on how long it is held.
type Button struct {
	Name string `yaml:"name"`
	// Holds are in rising order; the last one reached applies.
	Holds []Hold `yaml:"holds"`
}

// Hold is what a button does when held for at least some time.
type Hold struct {
	AtLeast time.Duration `yaml:"at_least"`
	// A hold has either Resets or Does.
	Resets Reset  `yaml:"resets"`
	Does   Effect `yaml:"does"`
}

// Chassis is a model of switch.
type Chassis struct {
	Model string `yaml:"model"`
	// Like names the model that gives this one every key that it leaves out.
	Like  string `yaml:"like"`
	Title string `yaml:"title"`
	// Product is the model as the firmware prints it, such as "ISR 9288".
	Product string `yaml:"product"`
	Basis   Basis  `yaml:"basis"`
	Label   Label  `yaml:"label"`
	// SerialPrefix gives the model a series of serial numbers of its own.
	SerialPrefix string `yaml:"serial_prefix"`
	// Enclosure is set for a chassis of server blades.
	Enclosure *Enclosure `yaml:"enclosure"`
	// Adapter is the model that a preset's hosts have.
	Adapter    string      `yaml:"adapter"`
	SlotGroups []SlotGroup `yaml:"slots"`
	Wiring     []Wiring    `yaml:"wiring"`
	// I2C is the chassis's own chips on the service bus.
	I2C []I2CDevice `yaml:"i2c"`
	// OneSpeed says that line and fabric boards of different speeds must not be mixed.
	OneSpeed bool `yaml:"one_speed"`
	// MaxDrawers limits the line slots that may hold a drawer; 0 means all.
	MaxDrawers int `yaml:"most_drawers"`

	slots  []Slot
	traces []Trace
	// findTraces stands for traces in a built-in model.
	findTraces func() []Trace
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
	// Empty slots have no part unless a lab gives them one.
	Empty bool `yaml:"empty"`
	// FirstBay is the interconnect bay of the group's first slot, or 0.
	FirstBay int `yaml:"bay"`
}

// Slot is one slot of a chassis.
type Slot struct {
	SlotGroup
	// Name shadows the group's. It is empty for the built-in board of a 1U switch.
	Name string
	// Number counts from 1 within the group.
	Number int
}

func (g SlotGroup) Slots() []Slot {
	slots := make([]Slot, max(g.Count, 1))
	for index := range slots {
		slots[index] = Slot{SlotGroup: g, Name: g.Name, Number: index + 1}
		if g.Count > 0 {
			slots[index].Name += strconv.Itoa(index + 1)
		}
	}
	return slots
}

func (c *Chassis) Slots() []Slot { return c.slots }

// Traces returns the links of the midplane.
func (c *Chassis) Traces() []Trace {
	if c.findTraces != nil {
		return c.findTraces()
	}
	return c.traces
}
