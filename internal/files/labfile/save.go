package labfile

import (
	"cmp"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/room"
	"github.com/isrsim/isrsim/sma"
)

// Snapshot is a copy of a lab as it stands, to be written outside the model's goroutine.
type Snapshot struct {
	file     file
	profiles [][]byte
}

// These ratings limit nothing.
const anyWidth, anySpeed = ^mad.Width(0), ^mad.Speed(0)

type saver struct {
	*lab.Lab
	// lids holds those written so far: the halves of a split subnet can use the same.
	lids *[1 << 16]bool
}

// Capture copies all that a lab file can say of a lab.
func Capture(l *lab.Lab) *Snapshot {
	s, origin := saver{l, new([1 << 16]bool)}, l.Origin()
	f := file{Format: Format, Ambient: new(l.Ambient()), ModernPMA: origin.ModernPMA}
	if seed := l.Clock.Seed(); seed != room.DefaultSeed {
		f.Seed = &seed
	}
	if l.WithoutSM() && !l.RunsSM() {
		f.SM = noSM
	}
	if origin.LMC != 0 {
		f.LMC = new(origin.LMC)
	}
	if origin.Listen != (lab.ListenSpec{}) {
		f.Listen = &listen{Address: ipAddress(origin.Listen.Address), Web: endpoint(origin.Listen.Web)}
	}
	for index, c := range l.AllChassis() {
		f.Chassis.add(c.Name(), s.chassis(c, origin.Chassis[index].Listen))
	}
	f.Hosts, f.Cables = slices.Grow(f.Hosts, len(l.Hosts())), slices.Grow(f.Cables, len(l.Cables()))
	for _, host := range l.Hosts() {
		f.Hosts.add(host.Name, s.host(host))
	}
	for index, cable := range l.Cables() {
		f.Cables.add(saveCable(cable, index+1))
	}
	for _, fault := range l.FaultSpecs() {
		f.Faults = append(f.Faults, faultItem{Kind: fault.Kind, Target: fault.Target, Params: fault.Params})
	}
	for _, flow := range l.FlowSpecs() {
		f.Traffic = append(f.Traffic, flowItem{Pattern: flow.Pattern, Hosts: flow.Hosts, Params: flow.Params})
	}
	f.Twin = captureTwin(l)
	return &Snapshot{f, origin.Profiles}
}

// YAML returns the lab file. It needs no other file: the user's profiles are in it.
func (s *Snapshot) YAML() ([]byte, error) {
	f := s.file
	for _, data := range s.profiles {
		root, err := dialect.Parse(data)
		if err != nil {
			return nil, err
		}
		f.Profiles = append(f.Profiles, profile{root})
	}
	return write(&f)
}

func powerWord(on bool) power {
	if on {
		return ""
	}
	return powerOff
}

func (s saver) chassis(c *chassis.Chassis, asked lab.AccessSpec) chassisItem {
	item := chassisItem{Model: c.Model().Model, Serial: c.Serial(), GUID: c.GUID(), Power: powerWord(c.Mains())}
	item.Part, item.Product = unless(c.Label().Part, c.Model().Label.Part), unless(c.Label().Product, c.Model().Label.Product)
	if asked != (lab.AccessSpec{}) {
		item.Listen = &access{SSH: endpoint(asked.SSH), Telnet: endpoint(asked.Telnet), SNMP: endpoint(asked.SNMP), HTTPS: endpoint(asked.HTTPS)}
	}
	if c.Managed() {
		banks, _ := c.SoftwareBanks()
		next := banks.Banks[banks.Boot]
		item.Software = &software{version(next.Version), next.Build, next.Date}
		// An enclosure's own version has two numbers, which is not a form that a lab file takes.
		if c.IsEnclosure() && next.Version == c.Firmware().Release.Version {
			item.Software.Version = ""
		}
	}
	factory := c.FactoryConfig()
	factory.SM.LMC = s.Origin().LMC
	item.Config = difference(reflect.ValueOf(factory), reflect.ValueOf(c.Config()))
	for _, slot := range c.Slots() {
		part := s.part(slot)
		if name, inSlot := strings.CutPrefix(slot.Name(), c.Name()+"/"); inSlot {
			item.Slots.add(name, part)
		} else {
			item.Chip, item.BoardSerial, item.BoardRise = &part.Chips[0], part.Serial, part.Rise
		}
	}
	usual := c.Model().Traces()
	for pins, link := range c.MidplaneLinks {
		widths, speeds := link.Rating()
		trace := traceItem{Width: unless(widths, anyWidth), Speed: unless(speeds, anySpeed), Broken: widths == 0}
		if pins != usual[0] {
			trace.To = pins[1].Port
		}
		usual = usual[1:]
		if trace != (traceItem{}) {
			item.Midplane.add(pins[0].String(), trace)
		}
	}
	return item
}

func (s saver) part(slot *chassis.Slot) partItem {
	part := cmp.Or(slot.Part(), s.Pulled(slot))
	item := partItem{Model: emptySlot, Unplugged: slot.Spec().Kind == hwprofiles.PSU && !slot.Corded()}
	if part == nil {
		return item
	}
	item.Model, item.Pulled = part.Model.Model, slot.Part() == nil
	if !item.Pulled {
		item.BadlySeated, item.Latched = slot.Condition() == chassis.Unseated, part.Latched()
	}
	if part.Model.Kind == hwprofiles.Server {
		item.Mezzanine = part.Mezzanine
		return item // the rest goes with its host
	}
	item.Serial, item.Rise, item.Power = part.Serial, part.Rise, powerWord(slot.Enabled())
	for _, jack := range part.Model.Jacks {
		if !item.Pulled && slot.Patched(jack.Name) != jack.Management {
			item.Jacks.add(jack.Name, !jack.Management)
		}
	}
	for index, chip := range part.Chips {
		model, saved := part.Model.Chips, s.chip(chip, part.Model.Chips, part.Model.Chips.Description, slot.Chassis().GUID())
		if enhanced := chip.Node().Spec().EnhancedPort0; enhanced != (model.ManagedChip == index+1) {
			saved.EnhancedPort0 = &enhanced
		}
		saved.Firmware = version(unless(slot.Chassis().NextFirmware(part, index), model.Firmware))
		saved.PSID = unless(chip.Identity.PSID, part.Model.Label.PSID)
		item.Chips = append(item.Chips, saved)
	}
	return item
}

func (s saver) host(host *lab.Host) hostItem {
	adapter := host.Adapter()
	item := hostItem{Serial: adapter.Serial, chipItem: s.chip(host.Chip(), adapter.Model.Chips, host.Name+" "+adapter.Model.Chips.Description, 0)}
	item.Firmware = version(unless(host.Chip().Identity.Firmware, adapter.Model.Chips.Firmware))
	item.PSID = unless(host.Chip().Identity.PSID, adapter.Model.Label.PSID)
	item.Router = host.Chip().Node().Spec().Type == mad.NodeRouter
	if bay := host.Bay(); bay != nil {
		item.Bay, item.Power = bay.Name(), powerWord(bay.Enabled())
	} else {
		item.Adapter, item.Power = adapter.Model.Model, powerWord(host.Powered())
	}
	return item
}

// unless returns zero for the value that need not be written.
func unless[T comparable](value, usual T) (zero T) {
	if value == usual {
		return zero
	}
	return value
}

func (s saver) chip(chip *sma.Agent, model *hwprofiles.Chips, usualDescription string, usualSystem mad.GUID) chipItem {
	identity, node := s.OwnIdentity(chip), chip.Node()
	endPort := 0
	if !node.IsSwitch() {
		endPort, usualSystem = 1, identity.NodeGUID
	}
	item := chipItem{GUID: identity.NodeGUID, SystemGUID: unless(identity.SystemImageGUID, usualSystem)}
	if identity.VendorID != model.VendorID {
		item.VendorID = new(hex24(identity.VendorID))
	}
	if identity.DeviceID != model.DeviceID {
		item.DeviceID = new(hex16(identity.DeviceID))
	}
	if identity.Description != usualDescription {
		item.Description = new(identity.Description)
	}
	for number := endPort; number <= model.Ports; number++ {
		port := s.port(chip, node.Port(number))
		if number >= 1 && number <= len(identity.PortGUIDs) {
			port.GUID = unless(identity.PortGUIDs[number-1], identity.NodeGUID+mad.GUID(number))
		}
		if number == endPort {
			item.LID, item.LMC, port.LID, port.LMC = port.LID, port.LMC, 0, 0
		}
		if !reflect.ValueOf(port).IsZero() {
			item.Ports.add(strconv.Itoa(number), port)
		}
	}
	return item
}

func (s saver) port(chip *sma.Agent, port *fabric.Port) (item portItem) {
	if !chip.Node().Powered() {
		return item
	}
	if lid := port.LID(); lid.Unicast() && lid%(1<<port.LMC()) == 0 && !s.lids[lid] {
		item.LID, item.LMC, s.lids[lid] = lid, port.LMC(), true
	}
	if port.Number() != 0 {
		item.Disabled = port.PhysState() == mad.PhysDisabled
		item.Width, item.Speed = unless(port.WidthEnabled(), port.WidthSupported()), unless(port.SpeedEnabled(), port.SpeedSupported())
	}
	counters := make(named[uint64], 0, mad.CounterCount)
	totals := port.Totals()
	for counter := range mad.CounterCount {
		if totals[counter] == 0 {
			continue
		}
		value := chip.Counter(port, counter)
		if value == counter.Max() {
			value = min(port.Total(counter), maxCounted) // a 64-bit register may have gone on
		}
		if value != 0 {
			counters = append(counters, entry[uint64]{Key: counter.String(), Value: value})
		}
	}
	item.Counters = append(item.Counters, counters...) // no longer than it has to be
	return item
}

var looseEndsOf = map[[2]bool]looseEnds{{true, false}: looseFrom, {false, true}: looseTo, {true, true}: looseBoth}

// saveCable leaves out the serial number that a cable gets from its place in the list anyway.
func saveCable(cable *lab.Cable, number int) (from string, item cableItem) {
	near := 0
	if cable.Ends[0] == (lab.Socket{}) {
		near = 1
	}
	var loose [2]bool
	for index, end := range []int{near, 1 - near} {
		socket := cable.Ends[end]
		// A board with fewer sockets has taken the place of the one that the cable was in.
		outgrown := socket.Slot != nil && socket.Slot.Part() != nil && socket.Port() == nil
		loose[index] = !cable.Plugged[end] || outgrown || socket == lab.Socket{}
	}
	widths, speeds := cable.Link.Rating()
	item = cableItem{To: cable.Ends[1-near].Name(), Width: unless(widths, anyWidth), Speed: unless(speeds, anySpeed)}
	identity, _ := cable.Link.Cable()
	item.Loose, item.Vendor, item.Part = looseEndsOf[loose], identity.Vendor, identity.Part
	item.Serial = unless(identity.Serial, fabric.Cable{}.Completed(number).Serial)
	item.Warmer = [2]float64{identity.Warmer[near], identity.Warmer[1-near]}
	if identity.Kind != fabric.Copper || identity.Meters != fabric.UsualMeters {
		item.Kind, item.Meters = cableKind(identity.Kind), identity.Meters
	}
	return cable.Ends[near].Name(), item
}
