// Package labfile reads and writes lab files, and turns whatever names a lab
// (a preset, a lab file or a fabric dump) into a lab.Spec.
package labfile

import (
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/isrsim/isrsim/internal/ib/mad"
)

// Format is the version of the lab files that this release writes and reads.
const Format = 1

// The types below are the format. The reader, the writer and the JSON Schema
// all follow their tags: json gives the key, doc the description, min and max
// the bounds, and short marks the field that a lone value stands for.

type file struct {
	Format    int       `json:"format" required:"" min:"1" max:"1" doc:"The version of this format."`
	Name      string    `json:"name" doc:"What the lab is called. Default: the file's name."`
	Profiles  []profile `json:"profiles" doc:"Models of your own: paths of profile files, or profiles written in place."`
	Base      string    `json:"base" doc:"A preset, or the path of a fabric dump or of a folder or archive of tool output, that the rest of the file changes."`
	Regroup   bool      `json:"regroup" doc:"Lets the base's chips become an ISR 2004 or 2012, a Grid Director 4036 or another maker's director, which changes switches' names or moves the SM."`
	FatTree   *fatTree  `json:"fat_tree" doc:"Generates spines sw1…, leaves leaf1… and hosts h1…, which the rest of the file changes."`
	Ambient   *float64  `json:"ambient" min:"-40" max:"125" doc:"Room temperature in °C."`
	Seed      *uint64   `json:"seed" doc:"The number that all chance derives from, unless --seed gives another. Default: 1."`
	SM        smMode    `json:"sm" doc:"With none, no emulated subnet manager runs, unless --sm says otherwise. Default: auto."`
	LMC       *uint8    `json:"lmc" min:"0" max:"7" doc:"The LMC that the emulated SMs start with."`
	ModernPMA bool      `json:"modern_pma" doc:"Gives old chips the 64-bit counters that exporters read."`

	// WaitForReset is read so that stored labs which have it still open, and their recordings replay as they ran.
	WaitForReset bool `json:"wait_for_reset" doc:"Has no effect: a width or speed that a host tool sets always waits for the link's next training."`

	Listen  *listen            `json:"listen" doc:"Where the lab's listeners bind."`
	Chassis named[chassisItem] `json:"chassis" doc:"Switches, by name or range of names."`
	Hosts   named[hostItem]    `json:"hosts" doc:"Servers, by name or range of names."`
	Cables  named[cableItem]   `json:"cables" doc:"Cables, by the port or range of ports at one end."`
	Faults  []faultItem        `json:"faults" doc:"What is broken, or will break."`
	Traffic []flowItem         `json:"traffic" doc:"Flows between hosts."`
	Twin    *twinItem          `json:"twin" doc:"What save keeps of a lab that was built from a running fabric's tool output."`

	nameLine, baseLine int
}

type fatTree struct {
	Line       int
	Spines     int    `json:"spines" min:"1" max:"49151" doc:"How many spine chassis. Default: 1."`
	SpineModel string `json:"spine_model" doc:"Default: isr9288."`
	Leaves     int    `json:"leaves" min:"0" max:"49151" doc:"How many leaf chassis. With none, the hosts hang on the spine."`
	LeafModel  string `json:"leaf_model" doc:"Default: isr9024."`
	Uplinks    int    `json:"uplinks" min:"1" max:"49151" doc:"Cables from each leaf to the spines. Default: as many as fit, up to half its ports."`
	Hosts      int    `json:"hosts" required:"" min:"0" max:"49151" doc:"How many hosts, spread evenly."`
	Adapter    string `json:"adapter" doc:"The hosts' model of adapter. Default: the usual one for the leaves."`
}

type listen struct {
	Address ipAddress `json:"address" short:"" doc:"The IP address of every listener that names none. Default: 127.0.0.1."`
	Web     endpoint  `json:"web" doc:"The front panel and the control API: a port, or address:port."`
}

type access struct {
	SSH    endpoint `json:"ssh" doc:"A port, or address:port."`
	Telnet endpoint `json:"telnet" doc:"A port, or address:port."`
	SNMP   endpoint `json:"snmp" doc:"A port, or address:port."`
	HTTPS  endpoint `json:"https" doc:"For an enclosure: a port, or address:port."`
}

type chassisItem struct {
	Model       string           `json:"model" short:"" doc:"Such as isr9288. May be left out to change a chassis that the lab already has."`
	Serial      string           `json:"serial" max:"32" doc:"The chassis's serial number."`
	Part        string           `json:"part" max:"20" doc:"Its part number. Default: the model's."`
	Product     string           `json:"product" max:"64" doc:"Its product name. Default: the model's."`
	GUID        mad.GUID         `json:"guid" doc:"The chassis's GUID, which its chips give as their system image GUID."`
	Power       power            `json:"power" doc:"Whether the rack feeds it."`
	Chip        *chipItem        `json:"chip" doc:"The built-in chip of a 1U or plain switch."`
	BoardSerial string           `json:"board_serial" max:"32" doc:"The serial number of the board that this chip is on."`
	BoardRise   *float64         `json:"board_rise" min:"-200" max:"200" doc:"How many kelvin above the room that board runs, from the start. Default: what its model's heat leads to."`
	Slots       named[partItem]  `json:"slots" doc:"The slots that differ from a full chassis, by name or range."`
	Midplane    named[traceItem] `json:"midplane" doc:"Midplane links that differ from the model's, by either end, such as line3/chip1/4."`
	Software    *software        `json:"software" doc:"The management software that it boots while its flash holds none."`
	Config      settings         `json:"config" doc:"Start-up configuration, laid over the factory's."`
	Listen      *access          `json:"listen" doc:"Where its services listen."`
}

type software struct {
	Version version   `json:"version" short:"" doc:"Three numbers, such as 3.4.6."`
	Build   int       `json:"build" min:"1" doc:"Default: the factory's."`
	Date    time.Time `json:"date" doc:"When it was built, such as 2008-01-24T09:00:00Z. Default: the factory's."`
}

type partItem struct {
	Model       string      `json:"model" short:"" doc:"A model of part, or empty. Default: the slot's usual part."`
	Serial      string      `json:"serial" max:"32" doc:"The part's serial number."`
	Rise        *float64    `json:"rise" min:"-200" max:"200" doc:"How many kelvin above the room it runs, from the start. Default: what its model's heat leads to."`
	BadlySeated bool        `json:"badly_seated" doc:"The part is not pushed home."`
	Pulled      bool        `json:"pulled" doc:"The part lies on the bench, and insert puts it back."`
	Latched     bool        `json:"latched" doc:"Its latch button has been pressed, so it waits to be pulled."`
	Mezzanine   int         `json:"mezzanine" min:"1" max:"99" doc:"The mezzanine slot that a server blade's adapter is in. Default: the one that leads to the InfiniBand modules."`
	Unplugged   bool        `json:"unplugged" doc:"A PSU's power cord is out."`
	Power       power       `json:"power" doc:"Whether management has the board switched on."`
	Jacks       named[bool] `json:"jacks" doc:"Whether a cable is in each Ethernet or Fibre Channel jack. Default: only in those for management."`
	Chips       []chipItem  `json:"chips" doc:"The part's chips, from chip 1 on."`
}

type chipItem struct {
	GUID          mad.GUID        `json:"guid" doc:"The node GUID."`
	SystemGUID    mad.GUID        `json:"system_guid" doc:"The system image GUID."`
	VendorID      *hex24          `json:"vendor_id" min:"0" max:"16777215" doc:"Default: the model's."`
	DeviceID      *hex16          `json:"device_id" doc:"Default: the model's."`
	Description   *string         `json:"description" max:"64" doc:"The node description."`
	Firmware      version         `json:"firmware" doc:"The version of its firmware: three numbers. Default: the model's."`
	PSID          string          `json:"psid" max:"16" doc:"The name of that firmware's parameter set. Default: the model's."`
	EnhancedPort0 *bool           `json:"enhanced_port0" doc:"Whether a switch's management port is enhanced. Default: the model's."`
	LID           mad.LID         `json:"lid" min:"1" max:"49151" doc:"The LID of a switch, or of an adapter's port 1, when the lab starts."`
	LMC           uint8           `json:"lmc" min:"0" max:"7" doc:"The LMC that goes with it."`
	Ports         named[portItem] `json:"ports" doc:"The chip's ports, by number or range."`
}

type portItem struct {
	GUID     mad.GUID      `json:"guid" doc:"The GUID of an adapter's port. Default: the node's plus the port's number."`
	LID      mad.LID       `json:"lid" min:"1" max:"49151" doc:"The LID of an adapter's port when the lab starts."`
	LMC      uint8         `json:"lmc" min:"0" max:"7" doc:"The LMC that goes with it."`
	Disabled bool          `json:"disabled" doc:"The port starts disabled."`
	Width    mad.Width     `json:"width" doc:"The widths that it starts enabled for, such as 1X,4X."`
	Speed    mad.Speed     `json:"speed" doc:"The speeds that it starts enabled for, such as SDR,DDR."`
	Counters named[uint64] `json:"counters" doc:"What its counters start at, by name, such as SymbolErrors."`
}

type traceItem struct {
	To     int       `json:"to" min:"1" max:"254" doc:"The port of the far chip that it leads to, where several links join two chips in another order than the model's."`
	Width  mad.Width `json:"width" doc:"The widest that it can carry."`
	Speed  mad.Speed `json:"speed" doc:"The fastest that it can carry."`
	Broken bool      `json:"broken" doc:"It never comes up."`
}

type hostItem struct {
	Adapter string `json:"adapter" short:"" doc:"Its model of adapter. Default: the usual one for its switch, or for the first."`
	Bay     string `json:"bay" doc:"Makes the host the server blade in this slot, such as sw1/blade3."`
	Switch  string `json:"switch" doc:"Cables port 1 to the next free port of this chassis, line board or range of either."`
	Serial  string `json:"serial" max:"32" doc:"The adapter's serial number."`
	Power   power  `json:"power" doc:"Whether it is switched on."`
	Router  bool   `json:"router" doc:"Its node type is router. It leads to no other subnet."`
	chipItem
}

type cableItem struct {
	To    string    `json:"to" short:"" doc:"The port or range of ports at the other end. A host's name stands for its port 1."`
	Width mad.Width `json:"width" doc:"The widest that it can carry, such as 1X. Default: no limit."`
	Speed mad.Speed `json:"speed" doc:"The fastest that it can carry, such as DDR. Default: no limit."`
	Loose looseEnds `json:"loose" doc:"Which end is out of its port."`

	Serial string     `json:"serial" max:"16" doc:"The serial number of a single cable. Default: CBL and a running number."`
	Kind   cableKind  `json:"kind" doc:"What carries the signal. Default: copper."`
	Meters float64    `json:"meters" min:"0" max:"6300" doc:"Its length. Default: 2."`
	Vendor string     `json:"vendor" max:"16" doc:"Its maker, as its plugs give it."`
	Part   string     `json:"part" max:"16" doc:"Its part number."`
	Warmer [2]float64 `json:"warmer" doc:"How many kelvin warmer than usual its two optical plugs run, the key's end first."`
}

type faultItem struct {
	Line   int
	Kind   string            `json:"kind" required:"" doc:"As 'isrsim fault kinds' lists them."`
	Target string            `json:"target" required:"" doc:"A name, or a range of names."`
	Params map[string]string `json:",inline"`
}

type flowItem struct {
	Line    int
	Pattern string            `json:"pattern" required:"" doc:"As 'isrsim traffic' takes it."`
	Hosts   []string          `json:"hosts" doc:"Names, or ranges of names."`
	Params  map[string]string `json:",inline"`
}

// named is a mapping whose keys are the user's, and whose order counts.
type named[T any] []entry[T]

type entry[T any] struct {
	Key   string
	Line  int
	Value T
}

// The indexes of an entry's fields.
const entryKey, entryValue = 0, 2

func (named[T]) isNamed() {}

func (n *named[T]) add(key string, value T) { *n = append(*n, entry[T]{Key: key, Value: value}) }

// profile is a path or a whole profile, which hwprofiles reads.
type profile struct{ node *yaml.Node }

// These are written in hex.
type (
	hex16 uint16
	hex24 uint32
)
