package lab

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/isrsim/isrsim/boards"
	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/fabric"
	"github.com/isrsim/isrsim/internal/mad"
	"github.com/isrsim/isrsim/sma"
)

// build makes all that the spec lists, with the mains still off.
func (l *Lab) build(spec *Spec) error {
	if err := l.reserveIdentities(spec); err != nil {
		return err
	}
	for _, c := range spec.Chassis {
		if line, err := l.addChassis(c); err != nil {
			return spec.Locate(cmp.Or(line, c.Line), err)
		}
	}
	for _, host := range spec.Hosts {
		err := l.addHost(host)
		if err == nil {
			err = l.describePart(host.Name, l.hosts[len(l.hosts)-1].adapter, PartSpec{Serial: host.Serial, Chips: []ChipSpec{host.Chip}})
		}
		if err != nil {
			return spec.Locate(host.Line, err)
		}
		if host.Router {
			l.hosts[len(l.hosts)-1].Chip().Node().MakeRouter()
		}
	}
	l.nameBlades()
	for _, cable := range spec.Cables {
		if err := l.addCable(cable); err != nil && cable.Line == 0 && spec.Source != "" {
			return fmt.Errorf("%s: a cable of its base no longer fits: %w", spec.Source, err)
		} else if err != nil {
			return spec.Locate(cable.Line, err)
		}
	}
	return nil
}

// reserveIdentities keeps the factory away from the GUIDs that the spec gives, and refuses a GUID or LID that it gives twice.
func (l *Lab) reserveIdentities(spec *Spec) error {
	guids, lids := map[mad.GUID]string{}, map[mad.LID]string{}
	reserve := func(owner string, chip ChipSpec) error {
		if other, taken := guids[chip.GUID]; taken {
			return fmt.Errorf("%s has the GUID %s of %s; the duplicate-guid fault makes twins", owner, chip.GUID, other)
		}
		if chip.GUID != 0 {
			guids[chip.GUID] = owner
			l.factory.ReserveGUID(chip.GUID)
		}
		for _, port := range chip.Ports {
			if port.GUID != 0 {
				l.factory.ReserveGUID(port.GUID)
			}
			if other, taken := lids[port.LID]; taken {
				return fmt.Errorf("%s has the LID %d of %s; leave one out, and the SM chooses", owner, port.LID, other)
			}
			if port.LID != 0 {
				lids[port.LID] = owner
			}
		}
		return nil
	}
	for _, c := range spec.Chassis {
		l.factory.ReserveSerial(c.Serial)
		for _, slot := range slices.Sorted(maps.Keys(c.Slots)) {
			l.factory.ReserveSerial(c.Slots[slot].Serial)
			for _, chip := range c.Slots[slot].Chips {
				if err := reserve(slotName(c.Name, slot), chip); err != nil {
					return spec.Locate(cmp.Or(c.Slots[slot].Line, c.Line), err)
				}
			}
		}
	}
	for _, host := range spec.Hosts {
		l.factory.ReserveSerial(host.Serial)
		if err := reserve(host.Name, host.Chip); err != nil {
			return spec.Locate(host.Line, err)
		}
	}
	return nil
}

func slotName(chassis, slot string) string {
	if slot == "" {
		return chassis
	}
	return chassis + "/" + slot
}

// addChassis returns, with an error, the line of the part to blame, or 0.
func (l *Lab) addChassis(spec ChassisSpec) (line int, err error) {
	if err := l.checkNameFree(spec.Name); err != nil {
		return 0, err
	}
	model, err := l.options.Catalog.Chassis(spec.Model)
	if err != nil {
		return 0, fmt.Errorf("%s: %w", spec.Name, err)
	}
	population, slots := map[string]*boards.Part{}, slices.Sorted(maps.Keys(spec.Slots))
	for _, slot := range slots {
		partSpec := spec.Slots[slot]
		if population[slot] = nil; partSpec.Model == "" {
			continue
		}
		if population[slot], err = l.makePart(partSpec.Model); err != nil {
			return partSpec.Line, fmt.Errorf("%s: %w", slotName(spec.Name, slot), err)
		}
		if err := l.describePart(slotName(spec.Name, slot), population[slot], partSpec); err != nil {
			return partSpec.Line, err
		}
	}
	traces := slices.Clone(model.Traces())
	for _, trace := range spec.Midplane {
		if err := crossTrace(traces, trace); err != nil {
			return trace.Line, err
		}
	}
	c, err := chassis.New(chassis.Setup{
		Name: spec.Name, Model: model, Traces: traces, Factory: l.factory, Population: population,
		AmbientCelsius: l.ambient, WithoutSM: l.options.WithoutSM, Site: l.site, LocateOthers: l.nameChip,
		Flash: l.flashOf(spec.Name), Startup: startupConfig(spec, l.spec.LMC), Serial: spec.Serial, GUID: spec.GUID, Software: spec.Software,
	})
	if err != nil {
		return 0, err
	}
	for _, trace := range spec.Midplane {
		if err := rateTrace(c, trace); err != nil {
			return trace.Line, err
		}
	}
	for _, slot := range slots {
		if c.Slot(slot) == nil {
			return spec.Slots[slot].Line, fmt.Errorf("%s has no slot %.40q", spec.Name, slot)
		}
		if err := arrangeSlot(c.Slot(slot), spec.Slots[slot]); err != nil {
			return spec.Slots[slot].Line, err
		}
	}
	c.Happened.Watch(l.journal)
	c.Refitted.Watch(l.reattachCables)
	c.Refitted.Watch(l.followBlade)
	l.chassis, l.chassisNamed[strings.ToLower(spec.Name)] = append(l.chassis, c), c
	return 0, nil
}

func startupConfig(spec ChassisSpec, lmc uint8) (parts [][]byte) {
	if lmc != 0 {
		parts = append(parts, fmt.Appendf(nil, `{"sm": {"lmc": %d}}`, lmc))
	}
	if spec.SMDisabled {
		parts = append(parts, []byte(`{"sm": {"enabled": false}}`))
	}
	if spec.Config != nil {
		parts = append(parts, spec.Config)
	}
	return parts
}

// arrangeSlot leaves a fitted part the way that the spec has it.
func arrangeSlot(slot *chassis.Slot, spec PartSpec) error {
	if spec.Uncorded {
		if err := slot.SetCorded(false); err != nil {
			return err
		}
	}
	part := slot.Part()
	if part == nil {
		return nil
	}
	if spec.Unseated || spec.Pulled { // one that is to be pulled must not get power first
		if _, err := slot.Pull(); err != nil {
			return err
		}
		if err := slot.Insert(part, false); err != nil {
			return err
		}
	}
	if spec.Latched {
		if !part.Model.Latch {
			return fmt.Errorf("%s has no latch", slot.Name())
		}
		part.PressLatch()
	}
	for _, jack := range spec.Jacks {
		if jack.Patched != slot.Patched(jack.Name) {
			if err := slot.SetPatched(jack.Name, jack.Patched); err != nil {
				return err
			}
		}
	}
	// Seating has given the chips the chassis's system GUID.
	for index, chip := range spec.Chips {
		identity := &part.Chips[index].Identity
		identity.SystemImageGUID = cmp.Or(chip.SystemGUID, identity.SystemImageGUID)
	}
	return nil
}

// switchPartsOff comes after the mains, because a chassis that starts switches all its boards on.
func (l *Lab) switchPartsOff(spec *Spec) error {
	for index, c := range l.chassis {
		parts := spec.Chassis[index].Slots
		for _, name := range slices.Sorted(maps.Keys(parts)) {
			if !parts[name].Off || parts[name].Pulled {
				continue
			}
			if err := c.Slot(name).SetEnabled(false); err != nil {
				return spec.Locate(parts[name].Line, err)
			}
		}
	}
	return nil
}

// pullParts comes after the faults, which find a part by its slot, and before the mains, so that it raises no alarm.
func (l *Lab) pullParts(spec *Spec) {
	for index, c := range l.chassis {
		// Backwards, so that a blade comes out before its drawer.
		for _, name := range slices.Backward(slices.Sorted(maps.Keys(spec.Chassis[index].Slots))) {
			if slot := c.Slot(name); spec.Chassis[index].Slots[name].Pulled {
				l.bench[slot], _ = slot.Pull() // arrangeSlot has had it out once
			}
		}
	}
}

// describePart gives a new part the identity and the first registers that the spec has for it.
func (l *Lab) describePart(name string, part *boards.Part, spec PartSpec) error {
	part.Serial = cmp.Or(spec.Serial, part.Serial)
	if len(spec.Chips) > len(part.Chips) {
		return fmt.Errorf("%s: %d chips are described, and the %s has %d", name, len(spec.Chips), part.Model.Model, len(part.Chips))
	}
	for index, chip := range spec.Chips {
		if err := describeChip(part.Chips[index], chip); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if len(chip.Ports) > 0 {
			loadAtPowerOn(part.Chips[index].Node(), chip.Ports)
		}
	}
	return nil
}

// loadAtPowerOn loads a chip's registers just after its first power-on, which resets them.
func loadAtPowerOn(node *fabric.Node, ports []PortSpec) {
	var unwatch func()
	unwatch = node.PowerChanged.Watch(func(bool) {
		unwatch()
		for _, port := range ports {
			port.load(node.Port(port.Number))
		}
	})
}

func describeChip(chip *sma.Agent, spec ChipSpec) error {
	identity, node := &chip.Identity, chip.Node()
	identity.NodeGUID = cmp.Or(spec.GUID, identity.NodeGUID)
	identity.SystemImageGUID = cmp.Or(spec.SystemGUID, spec.GUID, identity.SystemImageGUID)
	identity.VendorID = *cmp.Or(spec.VendorID, &identity.VendorID)
	identity.DeviceID = *cmp.Or(spec.DeviceID, &identity.DeviceID)
	identity.Firmware = cmp.Or(spec.Firmware, identity.Firmware)
	if spec.Description != nil {
		identity.Description = *spec.Description
	}
	if spec.EnhancedPort0 != nil {
		node.SetEnhancedPort0(*spec.EnhancedPort0)
	}
	for _, portSpec := range spec.Ports {
		switch port := node.Port(portSpec.Number); {
		case port == nil:
			return fmt.Errorf("the chip has no port %d; its last is %d", portSpec.Number, node.Spec().Ports)
		case portSpec.LID != 0 && !port.IsEndPort():
			return fmt.Errorf("port %d cannot have a LID: a switch has one for all its ports", portSpec.Number)
		case portSpec.GUID != 0 && node.IsSwitch():
			return fmt.Errorf("port %d cannot have a GUID: a switch has one for all its ports", portSpec.Number)
		case portSpec.Number == 0 && (portSpec.Disabled || portSpec.Rating != Rating{}):
			return fmt.Errorf("port %d has no link to disable or limit", portSpec.Number)
		case portSpec.GUID != 0:
			if identity.PortGUIDs == nil {
				identity.PortGUIDs = make([]mad.GUID, node.Spec().Ports)
			}
			identity.PortGUIDs[portSpec.Number-1] = portSpec.GUID
		}
	}
	return nil
}

func (spec PortSpec) load(port *fabric.Port) {
	if spec.LID != 0 {
		port.SetAddress(spec.LID, spec.LMC)
	}
	if spec.Rating != (Rating{}) {
		port.Enable(spec.limits())
	}
	if spec.Disabled {
		port.Restart(mad.PhysDisabled)
	}
	for counter, value := range spec.Counters {
		port.Count(counter, value)
	}
}
