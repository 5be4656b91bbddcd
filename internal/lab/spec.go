package lab

import (
	"fmt"

	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/firmware"
	"github.com/isrsim/isrsim/internal/mad"
)

// Spec says what is in a lab. Presets, lab files and fabric dumps all become one.
type Spec struct {
	Name string
	// Source is the file that the specs' lines refer to, or "".
	Source string
	// Warnings are what the reader had to decide for itself, for the user to see.
	Warnings []string
	// Catalog, unless nil, has the lab's models and takes the place of the one in Options.
	Catalog *hwprofiles.Catalog
	// Profiles holds the text of the user's profile files that Catalog includes.
	Profiles [][]byte
	// AmbientCelsius is nil for an ordinary room.
	AmbientCelsius *float64
	// Seed, unless nil, takes the place of the one in Options.
	Seed *uint64
	// WithoutSM keeps every emulated subnet manager from running.
	WithoutSM bool
	// LMC is what the emulated SMs start with, unless a chassis's configuration says otherwise.
	LMC uint8
	// ModernPMA gives old chips the 64-bit counters that today's exporters read.
	ModernPMA bool
	Listen    ListenSpec
	Chassis   []ChassisSpec
	Hosts     []HostSpec
	Cables    []CableSpec
	Faults    []FaultSpec
	Traffic   []FlowSpec
}

// ListenSpec says where the lab's own listeners bind. "" leaves the default.
type ListenSpec struct {
	// Address is the IP address of every listener that names none.
	Address string
	// Web is the front panel and the control API, as host:port or :port.
	Web string
}

// AccessSpec says where one chassis listens, as host:port or :port. "" leaves the default.
type AccessSpec struct {
	SSH, Telnet, SNMP string
}

// ChassisSpec is one switch.
type ChassisSpec struct {
	Line  int
	Name  string
	Model string
	// Serial and GUID are zero for the factory to choose.
	Serial string
	GUID   mad.GUID
	// Slots lists those that differ from a full chassis.
	Slots    map[string]PartSpec
	Midplane []TraceSpec
	Off      bool
	// SMDisabled turns the embedded SM off in the start-up configuration.
	SMDisabled bool
	// Config is JSON that is laid over that configuration.
	Config []byte
	// Software is what it boots while its flash holds none.
	Software firmware.Release
	Listen   AccessSpec
}

// PartSpec is what one slot holds.
type PartSpec struct {
	Line int
	// Model is empty for an empty slot.
	Model  string
	Serial string
	// Chips describes the part's first chips; the others are as the factory makes them.
	Chips    []ChipSpec
	Unseated bool
	// Pulled is a part that lies on the bench, and leaves its slot empty.
	Pulled bool
	// Latched is a part whose extraction has been asked for.
	Latched bool
	// Uncorded is a PSU slot whose power cord is out.
	Uncorded bool
	// Off is a board that management has switched off.
	Off   bool
	Jacks []JackSpec
}

// JackSpec says whether a cable is in a jack.
type JackSpec struct {
	Name    string
	Patched bool
}

// ChipSpec is how one chip differs from a new one of its model. Zero values change nothing.
type ChipSpec struct {
	GUID        mad.GUID
	SystemGUID  mad.GUID
	VendorID    *uint32
	DeviceID    *uint16
	Description *string
	Firmware    string
	// EnhancedPort0 overrules the model on what kind of management port a switch has.
	EnhancedPort0 *bool
	Ports         []PortSpec
}

// PortSpec is a port's GUID, and the registers that it has when the lab starts.
type PortSpec struct {
	Number   int
	GUID     mad.GUID
	LID      mad.LID
	LMC      uint8
	Disabled bool
	// Rating is what the port is enabled for.
	Rating
	Counters map[mad.Counter]uint64
}

// Rating limits a link to sets of widths and speeds. An empty set is no limit.
type Rating struct {
	Widths mad.Width
	Speeds mad.Speed
}

// TraceSpec is a midplane link that does less than its ports could, or ends elsewhere than its model says.
type TraceSpec struct {
	Line int
	// Pin is either end.
	Pin hwprofiles.Pin
	// To is the port at the other end, or 0 for the usual one. It belongs to another link between the same two chips.
	To int
	Rating
	Broken bool
}

// HostSpec is one server.
type HostSpec struct {
	Line    int
	Name    string
	Adapter string
	// Bay makes the host the server blade in a slot such as sw1/blade3. Adapter is then not used.
	Bay    string
	Serial string
	Chip   ChipSpec
	Off    bool
	// Router has the adapter give that as its node type.
	Router bool
}

// CableSpec joins two ports, named as users name them.
type CableSpec struct {
	Line int
	// To is "" for a cable whose far end leads nowhere.
	From, To string
	Rating
	// Loose says which ends are out of their sockets.
	Loose [2]bool
}

// Locate puts in front of an error the line of the spec's source that caused it, if there is one.
func (s *Spec) Locate(line int, err error) error {
	if err == nil || line == 0 {
		return err
	}
	return fmt.Errorf("%s:%d: %w", s.Source, line, err)
}
