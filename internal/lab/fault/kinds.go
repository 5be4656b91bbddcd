package fault

import (
	"slices"
	"strings"
	"time"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/base/suggest"
	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab/param"
	"github.com/isrsim/isrsim/internal/lab/room"
	"github.com/isrsim/isrsim/sma"
)

// Kind describes one sort of fault.
type Kind struct {
	Name    string        `json:"name"`
	Summary string        `json:"summary"`
	Target  string        `json:"target"`
	Params  []param.Param `json:"params"`
	Repair  string        `json:"repair"`
	// Items are the sorts of thing that can be its target.
	Items []chassis.ItemKind `json:"-"`
}

type faultKind struct {
	name, summary, target, repair string
	items                         []chassis.ItemKind
	settings                      []faultSetting
	// volatile is a fault of a running system: there is none before the boot, and a restart ends it.
	volatile bool
	// bind checks the target, and gives the fault its carrier and its cause.
	bind func(*Fault, room.Target) error
}

// faultSettings holds the settings of every kind, once read.
type faultSettings struct {
	start, lasts, every time.Duration
	// left is what remains of a first episode that is already under way.
	left       time.Duration
	seat       seat
	defect     fabric.Defect
	impairment sma.Impairment
	attribute  mad.ClassAttribute
	original   string
	blocked    float64
	watchdog   bool
	counter    mad.Counter
	perSecond  float64
	joinRate   mad.Rate
	hostLimit  int
}

type faultSetting = param.Setting[faultSettings]

var timingSettings = []faultSetting{
	param.New("start", "", "begin after this time, not at once",
		func(s *faultSettings) *time.Duration { return &s.start }, param.SpanFrom(0)),
	param.New("for", "", "end after this time",
		func(s *faultSettings) *time.Duration { return &s.lasts }, param.SpanFrom(time.Millisecond)),
	param.New("every", "", "begin again at this interval; `for` is half of it unless given",
		func(s *faultSettings) *time.Duration { return &s.every }, param.SpanFrom(fabric.Beat)),
	param.New("left", "", "with `every`: only this much is left of the first episode",
		func(s *faultSettings) *time.Duration { return &s.left }, param.SpanFrom(time.Millisecond)),
}

var (
	seatSetting = param.New("in", "", "where the defect sits: cable (usual at a socket), port (usual elsewhere) or midplane",
		func(s *faultSettings) *seat { return &s.seat }, param.OneOf(map[string]seat{"cable": inCable, "port": inPort, "midplane": inMidplane}))
	errorRateSetting = param.New("rate", "5", "symbol errors a second",
		func(s *faultSettings) *float64 { return &s.defect.ErrorsPerSecond }, param.NumberWithin(0.001, 1e6))
	scopeSettings = []faultSetting{
		param.New("class", "", "only this agent: sma, pma or sa",
			func(s *faultSettings) *mad.Class { return &s.impairment.Class }, param.OneOf(agentClasses)),
		param.New("method", "", "only get or only set",
			func(s *faultSettings) *mad.Method { return &s.impairment.Method }, param.OneOf(map[string]mad.Method{"get": mad.MethodGet, "set": mad.MethodSet})),
		param.New("attribute", "", "only this attribute, such as PortInfo, PortCounters or 0x15",
			func(s *faultSettings) *mad.ClassAttribute { return &s.attribute }, parseAttribute),
	}

	portItems        = []chassis.ItemKind{chassis.SocketItem, chassis.PinItem, room.HostItem}
	chipItems        = []chassis.ItemKind{room.HostItem, chassis.ChipItem, chassis.PartItem}
	chipAndPortItems = append(slices.Clip(chipItems), chassis.SocketItem, chassis.PinItem)
	partItems        = []chassis.ItemKind{chassis.PartItem}
)

const (
	aPort          = "a port, or a host for its first port"
	someAgents     = "a host, a chip, a board for all its chips, or a switch port for only its PortInfo and counters"
	newCableRepair = "replace the cable, or the part if the defect is in its port"
	newPartRepair  = "replace the part"
	restartRepair  = "restart the host or board"
)

var faultKinds = []*faultKind{{
	name: "bad-cable", summary: "a cable or midplane link has errors; recoveries, traps, lost MADs and drops follow",
	target: aPort, items: portItems, repair: newCableRepair, bind: bindLink,
	settings: []faultSetting{errorRateSetting, seatSetting},
}, {
	name: "bad-port", summary: "the same errors, from a board's or adapter's own ports",
	target: "a port, or a chip, board or host for all its ports", repair: newPartRepair, bind: bindPorts,
	items:    chipAndPortItems,
	settings: []faultSetting{errorRateSetting},
}, {
	name: "dead-lanes", summary: "a link trains to a lesser width",
	target: aPort, items: portItems, repair: newCableRepair, bind: bindLink,
	settings: []faultSetting{param.New("lanes", "1", "how many lanes still work",
		func(s *faultSettings) *int { return &s.defect.Lanes }, param.WholeWithin(1, 11)), seatSetting},
}, {
	name: "slow-training", summary: "a link drops, and from then on fails many trainings before it comes up",
	target: aPort, items: portItems, repair: newCableRepair, bind: bindLink,
	settings: []faultSetting{param.New("time", "3m", "about how long trainings keep failing",
		func(s *faultSettings) *time.Duration { return &s.defect.Training }, param.SpanWithin(time.Second, 20*time.Minute)), seatSetting},
}, {
	name: "unstable-speed", summary: "a link retrains now and then, to the next lower speed and its best in turn",
	target: aPort, items: portItems, repair: newCableRepair, bind: bindLink,
	settings: []faultSetting{param.New("period", "1m", "about how long each speed holds",
		func(s *faultSettings) *time.Duration { return &s.defect.SpeedPeriod }, param.SpanFrom(fabric.Beat)), seatSetting},
}, {
	name: "flapping-link", summary: "a link keeps losing contact and coming back",
	target: aPort, items: portItems, repair: newCableRepair, bind: bindLink,
	settings: []faultSetting{
		param.New("period", "30s", "about how long the link holds",
			func(s *faultSettings) *time.Duration { return &s.defect.FlapPeriod }, param.SpanFrom(fabric.Beat)),
		param.New("down", "1s", "how long contact is lost, before training starts",
			func(s *faultSettings) *time.Duration { return &s.defect.FlapDown }, param.SpanFrom(0)),
		seatSetting},
}, {
	name: "babbling-port", summary: "a port sends one trap over and over while its link is up",
	target: aPort, items: portItems, repair: newPartRepair + "; disabling the port silences it", bind: bindBabbler,
	settings: []faultSetting{
		param.New("period", "1s", "the time between traps",
			func(s *faultSettings) *time.Duration { return &s.defect.TrapPeriod }, param.SpanFrom(100*time.Millisecond)),
		param.New("trap", "131", "which trap: 129, 130 or 131",
			func(s *faultSettings) *mad.TrapNumber { return &s.defect.Trap },
			param.OneOf(map[string]mad.TrapNumber{"129": mad.TrapLinkIntegrity, "130": mad.TrapBufferOverrun, "131": mad.TrapFlowControlWatchdog}))},
}, {
	name: "hung-agent", summary: "a node keeps its links and forwards, but answers no MAD",
	target: someAgents, items: chipAndPortItems, repair: restartRepair, volatile: true, bind: bindHungAgent,
	settings: scopeSettings,
}, {
	name: "slow-agent", summary: "a node answers MADs late",
	target: someAgents, items: chipAndPortItems, repair: restartRepair, volatile: true, bind: bindAgent,
	settings: append([]faultSetting{param.New("delay", "150ms", "how late; OpenSM gives up after 200ms, the embedded SM after 800ms",
		func(s *faultSettings) *time.Duration { return &s.impairment.Delay }, param.SpanWithin(time.Millisecond, time.Minute))}, scopeSettings...),
}, {
	name: "lossy-agent", summary: "a node leaves some MADs unanswered",
	target: someAgents, items: chipAndPortItems, repair: restartRepair, volatile: true, bind: bindAgent,
	settings: append([]faultSetting{param.New("loss", "50%", "the share of requests lost",
		func(s *faultSettings) *float64 { return &s.impairment.Loss }, param.Share)}, scopeSettings...),
}, {
	name: "duplicate-guid", summary: "a chip restarts with the GUIDs of another",
	target: "a host or a chip", items: chipItems, repair: newPartRepair, bind: bindDuplicateGUID,
	settings: []faultSetting{param.New("of", "", "the host, chip or node GUID to copy; usually the first other node of the same type",
		func(s *faultSettings) *string { return &s.original }, func(text string) (string, error) { return text, nil })},
}, {
	name: "lost-table", summary: "a switch chip forgets its unicast routes, and tells nobody",
	target: "a switch chip, or a board for all its chips", items: chipItems[1:], volatile: true, bind: bindLostTable,
	repair: "restart OpenSM or the board; the embedded SM rewrites the table at its next sweep",
}, {
	name: "board-failure", summary: "a board, fan unit or adapter goes dark and does not start again",
	target: "a part or a host", items: []chassis.ItemKind{chassis.PartItem, room.HostItem}, repair: newPartRepair, bind: bindFailure,
}, {
	name: "psu-failure", summary: "a PSU has mains but delivers nothing",
	target: "a PSU", items: partItems, repair: "replace the PSU", bind: bindPSUFailure,
}, {
	name: "fan-stall", summary: "a fan stops turning",
	target: "a fan, or a fan unit for its first fan", items: []chassis.ItemKind{chassis.FanItem, chassis.PartItem},
	repair: "replace the fan unit", bind: bindFanStall,
}, {
	name: "sensor-failure", summary: "a temperature sensor gives no reading, and so protects nothing",
	target: "a part with a temperature sensor", items: partItems, repair: newPartRepair, bind: bindSensorFailure,
}, {
	name: "blocked-intake", summary: "something covers the air intake, and the boards heat up",
	target: "a chassis", items: []chassis.ItemKind{room.ChassisItem}, repair: "clean the chassis", bind: bindBlockedIntake,
	settings: []faultSetting{param.New("share", "100%", "how much of the intake is covered",
		func(s *faultSettings) *float64 { return &s.blocked }, param.Share)},
}, {
	name: "corrupt-eeprom", summary: "a bit flips in a part's FRU EEPROM, and its checksum is wrong",
	target: "a part with an EEPROM", items: partItems, repair: newPartRepair, bind: bindCorruptEEPROM,
}, {
	name: "stuck-i2c", summary: "a chip holds the I2C service bus low, and no transfer can start",
	target: "a chassis", items: []chassis.ItemKind{room.ChassisItem}, repair: "switch the chassis off and on", volatile: true, bind: bindStuckBus,
}, {
	name: "hung-smb", summary: "a management card's software stops; a standby card takes over, and traffic goes on",
	target: "a management card, or a chassis for its master", items: []chassis.ItemKind{room.ChassisItem, chassis.PartItem},
	repair: "reset or reseat the card", volatile: true, bind: bindHungCard,
	settings: []faultSetting{param.New("watchdog", "off", "on lets the card restart by itself after a minute",
		func(s *faultSettings) *bool { return &s.watchdog }, param.OneOf(map[string]bool{"on": true, "off": false}))},
}, growingCounter, overloadedAgent, missedFirstSweep, badTableTop, refusedJoins}

// Kinds describes every kind of fault.
func Kinds() []Kind {
	var kinds []Kind
	for _, kind := range faultKinds {
		kinds = append(kinds, kind.describe())
	}
	return kinds
}

// KindNamed describes one kind.
func KindNamed(name string) (Kind, error) {
	kind, err := findFaultKind(name)
	if err != nil {
		return Kind{}, err
	}
	return kind.describe(), nil
}

func (k *faultKind) allSettings() []faultSetting { return slices.Concat(k.settings, timingSettings) }

func (k *faultKind) describe() Kind {
	return Kind{k.name, k.summary, k.target, param.Describe(k.allSettings()), k.repair, k.items}
}

func findFaultKind(name string) (*faultKind, error) {
	var names []string
	for _, kind := range faultKinds {
		if strings.EqualFold(kind.name, name) {
			return kind, nil
		}
		names = append(names, kind.name)
	}
	return nil, suggest.Unknown("kind of fault", name, slices.Values(names))
}
