// Package chassis is a switch as a whole: its slots and midplane, the power
// budget and the fans, the management cards and what they run, its alarms and
// its event log.
//
// A chassis is not safe for concurrent use. The one goroutine that owns it, its
// clock and its fabric is called the model's goroutine.
package chassis

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/isrsim/isrsim/boards"
	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/flash"
	"github.com/isrsim/isrsim/internal/flash/fwimage"
	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/sim"
	"github.com/isrsim/isrsim/internal/sim/event"
)

// logCapacity is how many events the switch's own log keeps (assumed).
const logCapacity = 4096

// Setup is what it takes to build a chassis. Name, Model, Factory, Firmware, Flash and Site are required.
type Setup struct {
	Name    string
	Model   *hwprofiles.Chassis
	Factory *boards.Factory
	// Firmware is what the management cards run. A model without any takes only its factory settings from it.
	Firmware *Firmware
	// Serial and GUID are zero for a new chassis.
	Serial string
	GUID   mad.GUID
	// Part and Product, unless empty, replace those on the model's label.
	Part, Product string
	// Population gives a slot, or a bay such as line12/blade1, another part than its usual one; nil leaves it empty.
	Population map[string]*boards.Part
	// AmbientCelsius is the temperature of the room.
	AmbientCelsius float64
	// Traces are the midplane's links, if they are not the model's.
	Traces []hwprofiles.Trace
	// WithoutSM keeps the embedded subnet manager from running until AllowSM, whatever the configuration says.
	WithoutSM bool
	// Flash keeps the settings and the log, and Site what the lab's switches share.
	Flash flash.Store
	Site  *Site
	// LocateOthers names the chips and ports of other chassis for the subnet manager, as their Locate would.
	LocateOthers func(guid mad.GUID, port uint8) string
	// SMServes reports whether any SM has a path to a node. Without it, the lack of one raises no alarm.
	SMServes func(*fabric.Node) bool
	// Software is what the cards boot while flash holds none. Its zero fields are the factory's.
	Software fwimage.Release
	// Startup lists parts of a Config, in JSON. They are laid over the factory settings while flash holds none.
	Startup [][]byte
}

// Chassis is one switch. Every change of a cause ends in reconcile, which works
// out all that follows from it.
type Chassis struct {
	// Happened tells of every event, whether or not a management card is there to log it.
	Happened sim.Signal[event.Event]
	// Reconciled tells that the hardware may have changed, also in a way that is not logged.
	Reconciled sim.Signal[struct{}]
	// Refitted tells of a slot whose part has come or gone.
	Refitted sim.Signal[*Slot]
	// Console tells of each line that the firmware prints on the serial port by itself.
	Console sim.Signal[string]
	// LoaderChanged tells that a card's boot loader has stopped, or has ended.
	LoaderChanged sim.Signal[struct{}]
	// MasterChanged tells whether a card now runs the chassis. Logins end when it changes.
	MasterChanged sim.Signal[bool]
	// Configured tells of each new configuration.
	Configured sim.Signal[Config]
	// Queried tells what somebody outside has asked the chassis to show.
	Queried sim.Signal[Query]

	name     string
	serial   string
	label    hwprofiles.Label
	guid     mad.GUID
	model    *hwprofiles.Chassis
	clock    *sim.Scheduler
	firmware *Firmware
	// slots has the chassis's own, then the bays of the drawers that are in it.
	slots   []*Slot
	traces  []trace
	ambient float64
	// fanPlaces is how many fans a full chassis has.
	fanPlaces int
	// blocked is the share of the air intake that is covered.
	blocked float64
	// heated says that a temperature has had a part in the present spell of turbo.
	turbo, heated bool
	// busStuck says that something holds the data line of the I²C bus low.
	busStuck bool
	// uid is an enclosure's own identification LED.
	uid bool
	sockets

	mains     bool
	poweredAt sim.Time
	monitor   *sim.Timer
	alarms    []Alarm
	log       *event.Log
	config    Config
	drafting  bool
	management
	stored

	reconciling, stale bool
}

// New builds a populated chassis whose mains are off.
func New(setup Setup) (*Chassis, error) {
	factory := setup.Factory
	c := &Chassis{
		name: setup.Name, serial: cmp.Or(setup.Serial, factory.NextSerial(setup.Model.SerialPrefix)), model: setup.Model, firmware: setup.Firmware,
		clock: factory.Fabric.Clock(), ambient: setup.AmbientCelsius, log: event.NewLog(logCapacity),
	}
	c.label = setup.Model.Label
	c.label.Part, c.label.Product = cmp.Or(setup.Part, c.label.Part), cmp.Or(setup.Product, c.label.Product)
	c.withoutSM, c.smNames, c.smServes = setup.WithoutSM, setup.LocateOthers, setup.SMServes
	c.monitor = c.clock.NewTimer(c.poll)
	c.takeover = c.clock.NewTimer(func() { c.elect(event.Warning, event.Failover, "standby card has taken over") })
	for _, spec := range setup.Model.Slots() {
		slot := &Slot{chassis: c, spec: spec, corded: true}
		if spec.Kind == hwprofiles.Server {
			slot.shutdown = c.clock.NewTimer(slot.finishShutdown)
		}
		c.slots = append(c.slots, slot)
	}
	for _, slot := range c.slots {
		if err := slot.populate(setup); err != nil {
			return nil, err
		}
	}
	c.guid = cmp.Or(setup.GUID, c.firstGUID())
	if err := c.restore(setup); err != nil {
		return nil, err
	}
	if setup.Traces == nil {
		setup.Traces = setup.Model.Traces()
	}
	for _, pins := range setup.Traces {
		link := factory.Fabric.NewLink(c.name + "/" + pins[0].String())
		c.traces = append(c.traces, trace{link: link, pins: pins})
	}
	for _, slot := range c.slots {
		if slot.part != nil {
			slot.seat(slot.part, true)
		}
	}
	c.connectMidplane()
	c.reconcile()
	return c, nil
}

// populate chooses the part that a new chassis has in the slot.
func (s *Slot) populate(setup Setup) error {
	part, usual, err := s.choose(setup)
	if err != nil {
		return err
	}
	if usual.Fans != nil {
		s.fanPlaces = usual.Fans.Count
		s.chassis.fanPlaces += s.fanPlaces
	}
	s.chassis.expectSockets(usual)
	s.part = part
	if part == nil || part.Model.Bays == nil {
		return nil
	}
	part.Blades = nil
	for _, bay := range s.baysFor(part.Model.Bays) {
		blade, _, err := bay.choose(setup)
		if err != nil {
			return err
		}
		part.Blades = append(part.Blades, blade)
	}
	return nil
}

func (s *Slot) choose(setup Setup) (part *boards.Part, usual *hwprofiles.Board, err error) {
	usual, err = setup.Factory.Catalog.Board(s.spec.Accepts[0])
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", s.Name(), err)
	}
	part, chosen := setup.Population[s.spec.Name]
	if !chosen && !s.spec.Empty {
		part = setup.Factory.Make(usual)
	}
	if part != nil {
		err = s.CheckFit(part.Model)
	}
	return part, usual, err
}

// firstGUID derives the chassis's GUID: a director's is its first fabric chip's minus one.
func (c *Chassis) firstGUID() mad.GUID {
	for _, slot := range c.Slots(hwprofiles.Fabric, hwprofiles.Base, hwprofiles.Line) {
		if part := slot.part; part != nil && len(part.Chips) > 0 {
			return chassisGUID(part)
		}
	}
	return 0
}

func chassisGUID(first *boards.Part) mad.GUID {
	return first.Chips[0].Identity.NodeGUID - mad.GUID(first.Model.Chips.GUIDs.Offset)
}

// Name returns the name in the lab, such as sw1. The name in the switch's prompt is in its Config.
func (c *Chassis) Name() string { return c.name }

func (c *Chassis) Serial() string { return c.serial }

// Label returns the model's label, with the chassis's own part number and product name.
func (c *Chassis) Label() hwprofiles.Label { return c.label }

// GUID returns the system image GUID, which all its switch chips report.
func (c *Chassis) GUID() mad.GUID { return c.guid }

func (c *Chassis) Model() *hwprofiles.Chassis { return c.model }

// Clock returns the lab's virtual clock. Date reads the switch's own.
func (c *Chassis) Clock() *sim.Scheduler { return c.clock }

// Slots returns the slots of the given kinds, in the order of the kinds; with none given, all.
func (c *Chassis) Slots(kinds ...hwprofiles.Kind) []*Slot {
	if len(kinds) == 0 {
		return slices.Clone(c.slots)
	}
	var chosen []*Slot
	for _, kind := range kinds {
		for _, slot := range c.slots {
			if slot.spec.Kind == kind {
				chosen = append(chosen, slot)
			}
		}
	}
	return chosen
}

func (c *Chassis) has(kind hwprofiles.Kind) bool {
	return c.find(func(slot *Slot) bool { return slot.spec.Kind == kind }) != nil
}

// find returns the first slot for which something holds, or nil.
func (c *Chassis) find(holds func(*Slot) bool) *Slot {
	if index := slices.IndexFunc(c.slots, holds); index >= 0 {
		return c.slots[index]
	}
	return nil
}

// Slot returns a slot by its name within the chassis, such as line3, or nil.
func (c *Chassis) Slot(name string) *Slot {
	return c.find(func(slot *Slot) bool { return strings.EqualFold(slot.spec.Name, name) })
}

// Change makes a change to the parts' causes, such as a stalled fan, and lets all its effects follow.
func (c *Chassis) Change(change func()) {
	// Effects wait until the change is whole.
	nested := c.reconciling
	c.reconciling = true
	change()
	c.reconciling = nested
	c.reconcile()
}

func (c *Chassis) reconcile() {
	// Its steps change parts, which ask for another round.
	c.stale = true
	if c.reconciling {
		return
	}
	for c.reconciling = true; c.stale; {
		c.stale = false
		c.distributePower()
		c.moveAir()
		c.manage()
	}
	c.reconciling = false
	c.reviewAlarms()
	c.Reconciled.Emit(struct{}{})
}

// Locate names one of this chassis's chips, or a port of it if port is not 0. It returns "" for any other GUID.
func (c *Chassis) Locate(guid mad.GUID, port uint8) string {
	for _, slot := range c.slots {
		if slot.part == nil {
			continue
		}
		for index, chip := range slot.part.Chips {
			switch {
			case chip.Identity.NodeGUID != guid:
			case port == 0:
				return chip.Node().Name
			default:
				return slot.PortName(index+1, int(port))
			}
		}
	}
	return ""
}

func chipName(slot *Slot, chip int) string { return slot.Name() + "/chip" + strconv.Itoa(chip) }
