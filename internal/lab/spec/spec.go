// Package spec says what a lab is built from: its chassis, hosts and cables, the presets, and fat trees.
package spec

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/flash/fwimage"
	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
)

// RoomCelsius is the temperature of an ordinary room.
const RoomCelsius = 22

// Lab says what is in a lab. Presets, lab files and fabric dumps all become one.
type Lab struct {
	Name string
	// Source is the file that the specs' lines refer to, or "".
	Source string
	// Warnings are what the reader had to decide for itself, for the user to see.
	Warnings []string
	// Regrouped says that a dump's switches have other names, or its SM another place, than an early catalog gives them.
	Regrouped bool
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
	// WaitForReset says that links kept their rate until a reset even in a recording of format 1.
	WaitForReset bool
	// ModernPMA gives old chips the 64-bit counters that today's exporters read.
	ModernPMA bool

	Listen  Listen
	Chassis []Chassis
	Hosts   []Host
	Cables  []Cable
	Faults  []Fault
	Traffic []Flow
	// Twin is set for a lab that is a copy of a running fabric.
	Twin *Twin
}

// Listen says where the lab's own listeners bind. "" leaves the default.
type Listen struct {
	// Address is the IP address of every listener that names none.
	Address string
	// Web is the front panel and the control API, as host:port or :port.
	Web string
}

// Access says where one chassis listens, as host:port or :port. "" leaves the default.
type Access struct {
	SSH, Telnet, SNMP, HTTPS string
}

// Chassis is one switch.
type Chassis struct {
	Line  int
	Name  string
	Model string
	// Serial and GUID are zero for the factory to choose.
	Serial string
	GUID   mad.GUID
	// Part and Product are empty for those on the model's label.
	Part, Product string
	// Slots lists those that differ from a full chassis.
	Slots    map[string]Part
	Midplane []Trace
	Off      bool
	// SMDisabled turns the embedded SM off in the start-up configuration.
	SMDisabled bool
	// Config is JSON that is laid over that configuration.
	Config []byte
	// Software is what it boots while its flash holds none.
	Software fwimage.Release
	Listen   Access
}

// Part is what one slot holds.
type Part struct {
	Line int
	// Model is empty for an empty slot.
	Model  string
	Serial string
	// Chips describes the part's first chips; the others are as the factory makes them.
	Chips    []Chip
	Unseated bool
	// Pulled is a part that lies on the bench, and leaves its slot empty.
	Pulled bool
	// Latched is a part whose extraction has been asked for.
	Latched bool
	// Mezzanine is the place in a server blade that its adapter is in, or 0 for the usual one.
	Mezzanine int
	// Rise, unless nil, is how many kelvin above the room the part runs.
	Rise *float64
	// Uncorded is a PSU slot whose power cord is out.
	Uncorded bool
	// Off is a board that management has switched off.
	Off   bool
	Jacks []Jack
}

// Jack says whether a cable is in a jack.
type Jack struct {
	Name    string
	Patched bool
}

// Chip is how one chip differs from a new one of its model. Zero values change nothing.
type Chip struct {
	GUID        mad.GUID
	SystemGUID  mad.GUID
	VendorID    *uint32
	DeviceID    *uint16
	Description *string
	Firmware    string
	PSID        string
	// EnhancedPort0 overrules the model on what kind of management port a switch has.
	EnhancedPort0 *bool
	Ports         []Port
}

// Port is a port's GUID, and the registers that it has when the lab starts.
type Port struct {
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

// Trace is a midplane link that does less than its ports could, or ends elsewhere than its model says.
type Trace struct {
	Line int
	// Pin is either end.
	Pin hwprofiles.Pin
	// To is the port at the other end, or 0 for the usual one. It belongs to another link between the same two chips.
	To int
	Rating
	Broken bool
}

// Host is one server.
type Host struct {
	Line    int
	Name    string
	Adapter string
	// Bay makes the host the server blade in a slot such as sw1/blade3. Adapter is then not used.
	Bay    string
	Serial string
	Chip   Chip
	Off    bool
	// Router has the adapter give that as its node type.
	Router bool
}

// Cable joins two ports, named as users name them.
type Cable struct {
	Line int
	// To is "" for a cable whose far end leads nowhere.
	From, To string
	Rating
	// Loose says which ends are out of their sockets.
	Loose [2]bool
	// Identity has zero fields where the cable is like any new one.
	Identity fabric.Cable
}

// Locate puts in front of an error the line of the spec's source that caused it, if there is one.
func (s *Lab) Locate(line int, err error) error {
	if err == nil || line == 0 {
		return err
	}
	return fmt.Errorf("%s:%d: %w", s.Source, line, err)
}

// IdleSMHost says what keeps the first host from the fabric, if that host is to run the SM, or returns "".
func (s *Lab) IdleSMHost() string {
	if len(s.Hosts) == 0 || slices.ContainsFunc(s.Chassis, func(c Chassis) bool { return c.HasSM(s.Catalog) }) {
		return ""
	}
	host := s.Hosts[0]
	owns := func(port string) bool {
		return strings.HasPrefix(strings.ToLower(port), strings.ToLower(host.Name)+"/")
	}
	cabled := slices.ContainsFunc(s.Cables, func(c Cable) bool { return c.To != "" && c.Loose == [2]bool{} && (owns(c.From) || owns(c.To)) })
	switch {
	case host.Off:
		return "is switched off"
	case host.Bay == "" && !cabled:
		return "is not plugged in"
	}
	for _, c := range s.Chassis {
		for slot, part := range c.Slots {
			if strings.EqualFold(SlotName(c.Name, slot), host.Bay) && (part.Model == "" || part.Pulled || part.Unseated) {
				return "is not seated in its bay"
			}
		}
	}
	return ""
}

// SlotName returns the full name of a slot, which for a built-in board is that of its chassis.
func SlotName(chassis, slot string) string {
	if slot == "" {
		return chassis
	}
	return chassis + "/" + slot
}

// Limits returns the sets, with every bit set where there is no limit.
func (r Rating) Limits() (mad.Width, mad.Speed) {
	return cmp.Or(r.Widths, ^mad.Width(0)), cmp.Or(r.Speeds, ^mad.Speed(0))
}

// Fault asks for one fault.
type Fault struct {
	Line   int
	Kind   string
	Target string
	Params map[string]string
	// Hidden keeps the fault out of the list, the journal and saved labs. Its symptoms show as ever.
	Hidden bool
}

// Flow asks for steady traffic among hosts.
type Flow struct {
	Line    int
	Pattern string
	// Hosts is empty for all of them.
	Hosts  []string
	Params map[string]string
}
