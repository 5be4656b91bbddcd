package labfile

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/base/suggest"
	"github.com/isrsim/isrsim/internal/base/yamlfile"
	"github.com/isrsim/isrsim/internal/flash/fwimage"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab"
)

func (r *reader) readChassis(name string, line int, item *chassisItem) error {
	index, exists := r.chassis[strings.ToLower(name)]
	if !exists {
		if err := r.admit(name); err != nil {
			return err
		}
		if item.Model == "" {
			return fmt.Errorf("%s needs a model, as in \"%s: isr9288\"", name, name)
		}
		index, r.chassis[strings.ToLower(name)] = len(r.spec.Chassis), len(r.spec.Chassis)
		r.spec.Chassis = append(r.spec.Chassis, lab.ChassisSpec{Name: name})
	}
	c := &r.spec.Chassis[index]
	if err := settle(&c.Model, item.Model, "the model of "+name, c.Line); err != nil {
		return err
	}
	model, err := r.catalog.Chassis(c.Model)
	if err != nil {
		return err
	}
	c.Line, c.Serial, c.GUID = line, cmp.Or(item.Serial, c.Serial), cmp.Or(item.GUID, c.GUID)
	c.Part, c.Product = cmp.Or(item.Part, c.Part), cmp.Or(item.Product, c.Product)
	c.Off = item.Power == powerOff || c.Off && item.Power == ""
	managed := slices.ContainsFunc(model.SlotGroups, func(group hwprofiles.SlotGroup) bool { return group.Kind == hwprofiles.Management })
	if !managed && (item.Config != nil || item.Listen != nil || item.Software != nil) && r.warnedOfLine != line {
		r.warnedOfLine = line
		r.warn(line, "%s has no management card, so config, software and listen do nothing there", name)
	}
	if item.Config != nil {
		c.Config = merge(c.Config, item.Config)
	}
	if given := item.Software; given != nil {
		c.Software = fwimage.Release{Version: string(given.Version), Build: given.Build, Date: given.Date}
	}
	if given := item.Listen; given != nil {
		c.Listen.SSH = cmp.Or(string(given.SSH), c.Listen.SSH)
		c.Listen.Telnet = cmp.Or(string(given.Telnet), c.Listen.Telnet)
		c.Listen.SNMP = cmp.Or(string(given.SNMP), c.Listen.SNMP)
		c.Listen.HTTPS = cmp.Or(string(given.HTTPS), c.Listen.HTTPS)
	}
	if item.Chip != nil || item.BoardSerial != "" || item.BoardRise != nil {
		if !slices.ContainsFunc(model.Slots(), func(slot hwprofiles.Slot) bool { return slot.Name == "" }) {
			return fmt.Errorf("the chips of an %s are on its boards; describe them under slots", model.Model)
		}
		if err := r.readPart(c, model, "", line, &partItem{Serial: item.BoardSerial, Rise: item.BoardRise, Chips: []chipItem{*cmp.Or(item.Chip, &chipItem{})}}); err != nil {
			return err
		}
	}
	err = eachNamed(r, item.Slots, func(slot string, line int, part *partItem) error { return r.readPart(c, model, slot, line, part) })
	if err != nil {
		return err
	}
	return eachNamed(r, item.Midplane, func(pin string, line int, trace *traceItem) error { return readTrace(c, pin, line, trace) })
}

// findSlot also finds the bays of the drawers that the chassis has been given so far.
func (r *reader) findSlot(c *lab.ChassisSpec, model *hwprofiles.Chassis, name string) (hwprofiles.Slot, error) {
	slots := model.Slots()
	if parent, _, inDrawer := strings.Cut(strings.ToLower(name), "/"); inDrawer {
		drawer, err := r.catalog.Board(c.Slots[parent].Model)
		if err != nil || drawer.Bays == nil {
			return hwprofiles.Slot{}, fmt.Errorf("%.40q is no bay: first give %.40q a drawer", name, parent)
		}
		slots = drawer.Bays.Slots()
		for index := range slots {
			slots[index].Name = parent + "/" + slots[index].Name
		}
	}
	var names []string
	for _, slot := range slots {
		if strings.EqualFold(slot.Name, name) {
			return slot, nil
		}
		if slot.Name != "" {
			names = append(names, slot.Name)
		}
	}
	return hwprofiles.Slot{}, suggest.Unknown(model.Model+" slot", name, slices.Values(names))
}

func (r *reader) readPart(c *lab.ChassisSpec, model *hwprofiles.Chassis, name string, line int, item *partItem) error {
	slot, err := r.findSlot(c, model, name)
	if err != nil {
		return err
	}
	part, described := c.Slots[slot.Name]
	switch fits := func(accepted string) bool { return strings.EqualFold(accepted, item.Model) }; {
	case fits(emptySlot) && slot.Fixed:
		return fmt.Errorf("%s/%s is built in and cannot be empty", c.Name, slot.Name)
	case fits(emptySlot):
		part = lab.PartSpec{}
	case item.Model != "" && !slices.ContainsFunc(slot.Accepts, fits):
		return fmt.Errorf("%.40q does not fit %s/%s, which takes %s", item.Model, c.Name, slot.Name, suggest.Or(append(slices.Clone(slot.Accepts), emptySlot)))
	case item.Model != "":
		part.Model = item.Model
	case !described:
		part.Model = slot.Accepts[0]
	}
	if part.Model == "" && (item.Serial != "" || item.Rise != nil || item.BadlySeated || item.Pulled || item.Latched || item.Mezzanine != 0 || item.Power != "" || len(item.Jacks)+len(item.Chips) > 0) {
		return fmt.Errorf("%s/%s is empty, so it has no part to describe", c.Name, slot.Name)
	}
	part.Line, part.Serial, part.Rise = line, cmp.Or(item.Serial, part.Serial), cmp.Or(item.Rise, part.Rise)
	part.Unseated, part.Latched, part.Uncorded = part.Unseated || item.BadlySeated, part.Latched || item.Latched, part.Uncorded || item.Unplugged
	part.Pulled, part.Mezzanine = part.Pulled || item.Pulled, cmp.Or(item.Mezzanine, part.Mezzanine)
	part.Off = item.Power == powerOff || part.Off && item.Power == ""
	for _, jack := range item.Jacks {
		part.Jacks = append(part.Jacks, lab.JackSpec{Name: jack.Key, Patched: jack.Value})
	}
	for index := range item.Chips {
		if index == len(part.Chips) {
			part.Chips = append(part.Chips, lab.ChipSpec{})
		}
		endPort := 0
		if board, err := r.catalog.Board(part.Model); err == nil && board.Chips != nil && !board.Chips.Switch {
			endPort = 1
		}
		if err := r.readChip(&part.Chips[index], &item.Chips[index], endPort); err != nil {
			return err
		}
	}
	if c.Slots == nil {
		c.Slots = map[string]lab.PartSpec{}
	}
	c.Slots[slot.Name] = part
	return nil
}

var pinName = regexp.MustCompile(`^(.+)/chip(\d{1,3})/(\d{1,3})$`)

func readTrace(c *lab.ChassisSpec, pin string, line int, item *traceItem) error {
	parts := pinName.FindStringSubmatch(strings.ToLower(pin))
	if parts == nil {
		return fmt.Errorf("%.60q is not a midplane port such as line3/chip1/4", pin)
	}
	chip, _ := strconv.Atoi(parts[2])
	port, _ := strconv.Atoi(parts[3])
	c.Midplane = append(c.Midplane, lab.TraceSpec{
		Line: line, Pin: hwprofiles.Pin{Slot: parts[1], Chip: chip, Port: port}, To: item.To,
		Rating: upTo(item.Width, item.Speed), Broken: item.Broken,
	})
	return nil
}

// readChip lays an item over a chip. endPort is the port that the item's own LID is for.
func (r *reader) readChip(chip *lab.ChipSpec, item *chipItem, endPort int) error {
	chip.GUID, chip.SystemGUID = cmp.Or(item.GUID, chip.GUID), cmp.Or(item.SystemGUID, chip.SystemGUID)
	chip.VendorID, chip.DeviceID = cmp.Or((*uint32)(item.VendorID), chip.VendorID), cmp.Or((*uint16)(item.DeviceID), chip.DeviceID)
	chip.Description, chip.EnhancedPort0 = cmp.Or(item.Description, chip.Description), cmp.Or(item.EnhancedPort0, chip.EnhancedPort0)
	chip.Firmware, chip.PSID = cmp.Or(string(item.Firmware), chip.Firmware), cmp.Or(item.PSID, chip.PSID)
	if item.LID != 0 || item.LMC != 0 {
		if err := readPort(chip.Port(endPort), &portItem{LID: item.LID, LMC: item.LMC}); err != nil {
			return err
		}
	}
	return eachNamed(r, item.Ports, func(name string, _ int, port *portItem) error {
		number, err := strconv.ParseUint(name, 10, 8)
		if err != nil {
			return fmt.Errorf("%.40q is not a port number", name)
		}
		return readPort(chip.Port(int(number)), port)
	})
}

// maxCounted keeps the 64-bit total behind a counter from wrapping round.
const maxCounted uint64 = math.MaxInt64

func readPort(port *lab.PortSpec, item *portItem) error {
	port.GUID, port.LID, port.LMC = cmp.Or(item.GUID, port.GUID), cmp.Or(item.LID, port.LID), cmp.Or(item.LMC, port.LMC)
	port.Widths, port.Speeds = cmp.Or(item.Width, port.Widths), cmp.Or(item.Speed, port.Speeds)
	port.Disabled = port.Disabled || item.Disabled
	if port.LMC != 0 && (port.LID == 0 || port.LID%(1<<port.LMC) != 0) {
		return fmt.Errorf("with LMC %d, the LID must be given and be a multiple of %d", port.LMC, 1<<port.LMC)
	}
	for _, e := range item.Counters {
		counter, err := findCounter(e.Key)
		if err != nil {
			return yamlfile.At(e.Line, err)
		}
		if e.Value > maxCounted {
			return yamlfile.Errorf(e.Line, "%v can start at %d at most, which leaves it room to count", counter, maxCounted)
		}
		if port.Counters == nil {
			port.Counters = map[mad.Counter]uint64{}
		}
		port.Counters[counter] = e.Value
	}
	return nil
}

func findCounter(name string) (mad.Counter, error) {
	for counter := range mad.CounterCount {
		if own := counter.String(); len(own) == len(name) && strings.EqualFold(own, name) {
			return counter, nil
		}
	}
	var names []string
	for counter := range mad.CounterCount {
		names = append(names, counter.String())
	}
	return 0, suggest.Unknown("counter", name, slices.Values(names))
}
