package room

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/isrsim/isrsim/boards"
	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/firmware/card"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab/spec"
	"github.com/isrsim/isrsim/sma"
)

// build makes all that the spec lists, with the mains still off.
func (r *Room) build(wanted *spec.Lab) error {
	if err := r.buildEquipment(wanted); err != nil {
		return err
	}
	if err := r.addCables(wanted); err != nil {
		return err
	}
	if wanted.Twin != nil {
		r.loadTwinAfterBoot(wanted)
	}
	return nil
}

func (r *Room) buildEquipment(wanted *spec.Lab) error {
	if err := r.reserveIdentities(wanted); err != nil {
		return err
	}
	for _, c := range wanted.Chassis {
		if line, err := r.addChassis(c); err != nil {
			return wanted.Locate(cmp.Or(line, c.Line), err)
		}
	}
	for _, host := range wanted.Hosts {
		err := r.addHost(host)
		if err == nil {
			err = r.describePart(host.Name, r.hosts[len(r.hosts)-1].adapter, spec.Part{Serial: host.Serial, Chips: []spec.Chip{host.Chip}})
		}
		if err != nil {
			return wanted.Locate(host.Line, err)
		}
		if host.Router {
			r.hosts[len(r.hosts)-1].Chip().Node().MakeRouter()
		}
	}
	r.nameBlades()
	if wanted.Twin != nil && wanted.Twin.SM.Port != 0 {
		r.placeSeenSM(wanted.Twin.SM.Port)
	}
	return nil
}

// reserveIdentities keeps the factory away from the GUIDs that the spec gives, and refuses a GUID or LID that it gives twice.
func (r *Room) reserveIdentities(wanted *spec.Lab) error {
	guids, lids := map[mad.GUID]string{}, map[mad.LID]string{}
	reserve := func(owner string, chip spec.Chip) error {
		if other, taken := guids[chip.GUID]; taken {
			return fmt.Errorf("%s has the GUID %s of %s; the duplicate-guid fault makes twins", owner, chip.GUID, other)
		}
		if chip.GUID != 0 {
			guids[chip.GUID] = owner
			r.factory.ReserveGUID(chip.GUID)
		}
		for _, port := range chip.Ports {
			if port.GUID != 0 {
				r.factory.ReserveGUID(port.GUID)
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
	for _, c := range wanted.Chassis {
		r.factory.ReserveSerial(c.Serial)
		for _, slot := range slices.Sorted(maps.Keys(c.Slots)) {
			r.factory.ReserveSerial(c.Slots[slot].Serial)
			for _, chip := range c.Slots[slot].Chips {
				if err := reserve(spec.SlotName(c.Name, slot), chip); err != nil {
					return wanted.Locate(cmp.Or(c.Slots[slot].Line, c.Line), err)
				}
			}
		}
	}
	for _, host := range wanted.Hosts {
		r.factory.ReserveSerial(host.Serial)
		if err := reserve(host.Name, host.Chip); err != nil {
			return wanted.Locate(host.Line, err)
		}
	}
	return nil
}

// addChassis returns, with an error, the line of the part to blame, or 0.
func (r *Room) addChassis(wanted spec.Chassis) (line int, err error) {
	if err := r.checkNameFree(wanted.Name); err != nil {
		return 0, err
	}
	model, err := r.options.Catalog.Chassis(wanted.Model)
	if err != nil {
		return 0, fmt.Errorf("%s: %w", wanted.Name, err)
	}
	population, slots := map[string]*boards.Part{}, slices.Sorted(maps.Keys(wanted.Slots))
	for _, slot := range slots {
		partSpec := wanted.Slots[slot]
		population[slot] = nil
		if partSpec.Model == "" {
			continue
		}
		population[slot], err = r.makePart(partSpec.Model)
		if err != nil {
			return partSpec.Line, fmt.Errorf("%s: %w", spec.SlotName(wanted.Name, slot), err)
		}
		if err := r.describePart(spec.SlotName(wanted.Name, slot), population[slot], partSpec); err != nil {
			return partSpec.Line, err
		}
	}
	traces := slices.Clone(model.Traces())
	for _, trace := range wanted.Midplane {
		if err := crossTrace(traces, trace); err != nil {
			return trace.Line, err
		}
	}
	firmware, err := card.For(r.options.Catalog, model)
	if err != nil {
		return 0, fmt.Errorf("%s: %w", wanted.Name, err)
	}
	c, err := chassis.New(chassis.Setup{
		Name: wanted.Name, Model: model, Firmware: firmware, Traces: traces, Factory: r.factory, Population: population,
		AmbientCelsius: r.ambient, WithoutSM: r.options.WithoutSM, Site: r.site, LocateOthers: r.nameChip, SMServes: r.smServes,
		Flash: r.flashOf(wanted.Name), Startup: startupConfig(wanted, r.origin.LMC), Serial: wanted.Serial, GUID: wanted.GUID, Software: wanted.Software,
		Part: wanted.Part, Product: wanted.Product,
	})
	if err != nil {
		return 0, err
	}
	for _, trace := range wanted.Midplane {
		if err := rateTrace(c, trace); err != nil {
			return trace.Line, err
		}
	}
	for _, slot := range slots {
		if c.Slot(slot) == nil {
			return wanted.Slots[slot].Line, fmt.Errorf("%s has no slot %.40q", wanted.Name, slot)
		}
		if err := arrangeSlot(c.Slot(slot), wanted.Slots[slot]); err != nil {
			return wanted.Slots[slot].Line, err
		}
	}
	c.Happened.Watch(r.journal)
	c.Refitted.Watch(r.reattachCables)
	c.Refitted.Watch(r.followBlade)
	r.chassis, r.chassisNamed[strings.ToLower(wanted.Name)] = append(r.chassis, c), c
	return 0, nil
}

func startupConfig(wanted spec.Chassis, lmc uint8) (parts [][]byte) {
	if lmc != 0 {
		parts = append(parts, fmt.Appendf(nil, `{"sm": {"lmc": %d}}`, lmc))
	}
	if wanted.SMDisabled {
		parts = append(parts, []byte(`{"sm": {"enabled": false}}`))
	}
	if wanted.Config != nil {
		parts = append(parts, wanted.Config)
	}
	return parts
}

// arrangeSlot leaves a fitted part the way that the spec has it.
func arrangeSlot(slot *chassis.Slot, wanted spec.Part) error {
	if wanted.Uncorded {
		if err := slot.SetCorded(false); err != nil {
			return err
		}
	}
	part := slot.Part()
	if part == nil {
		return nil
	}
	if err := reseat(slot, wanted); err != nil {
		return err
	}
	if wanted.Latched {
		if !part.Model.Latch {
			return fmt.Errorf("%s has no latch", slot.Name())
		}
		part.PressLatch()
	}
	for _, jack := range wanted.Jacks {
		if jack.Patched != slot.Patched(jack.Name) {
			if err := slot.SetPatched(jack.Name, jack.Patched); err != nil {
				return err
			}
		}
	}
	// Seating has given the chips the chassis's system GUID.
	for index, chip := range wanted.Chips {
		identity := &part.Chips[index].Identity
		identity.SystemImageGUID = cmp.Or(chip.SystemGUID, identity.SystemImageGUID)
	}
	return nil
}

// reseat takes a part out and puts it back, if the spec has it otherwise than pushed home as it came.
func reseat(slot *chassis.Slot, wanted spec.Part) error {
	home := !wanted.Unseated && !wanted.Pulled // one that is to be pulled must not get power first
	if home && wanted.Mezzanine == 0 {
		return nil
	}
	part, err := slot.Pull()
	if err == nil && wanted.Mezzanine != 0 {
		err = slot.FitMezzanine(part, wanted.Mezzanine)
	}
	if err != nil {
		return err
	}
	return slot.Insert(part, home)
}

// switchPartsOff comes after the mains, because a chassis that starts switches all its boards on.
func (r *Room) switchPartsOff(wanted *spec.Lab) error {
	for index, c := range r.chassis {
		parts := wanted.Chassis[index].Slots
		for _, name := range slices.Sorted(maps.Keys(parts)) {
			if !parts[name].Off || parts[name].Pulled {
				continue
			}
			if err := c.Slot(name).SetEnabled(false); err != nil {
				return wanted.Locate(parts[name].Line, err)
			}
		}
	}
	return nil
}

// pullParts comes after the faults, which find a part by its slot, and before the mains, so that it raises no alarm.
func (r *Room) pullParts(wanted *spec.Lab) {
	for index, c := range r.chassis {
		// Backwards, so that a blade comes out before its drawer.
		for _, name := range slices.Backward(slices.Sorted(maps.Keys(wanted.Chassis[index].Slots))) {
			if slot := c.Slot(name); wanted.Chassis[index].Slots[name].Pulled {
				r.bench[slot], _ = slot.Pull() // arrangeSlot has had it out once
			}
		}
	}
}

// describePart gives a new part the identity and the first registers that the spec has for it.
func (r *Room) describePart(name string, part *boards.Part, wanted spec.Part) error {
	part.Serial = cmp.Or(wanted.Serial, part.Serial)
	if wanted.Rise != nil && (part.Model.Heat == nil || !(math.Abs(*wanted.Rise) <= boards.MaxRise)) {
		return fmt.Errorf("%s: a rise needs a part with a temperature sensor, and is at most %d kelvin", name, boards.MaxRise)
	}
	part.Rise = wanted.Rise
	if len(wanted.Chips) > len(part.Chips) {
		return fmt.Errorf("%s: %d chips are described, and the %s has %d", name, len(wanted.Chips), part.Model.Model, len(part.Chips))
	}
	for index, chip := range wanted.Chips {
		if err := describeChip(part.Chips[index], chip); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if len(chip.Ports) > 0 {
			r.presets = append(r.presets, &preset{ports: chip.Ports})
			r.presets[len(r.presets)-1].await(part.Chips[index])
		}
	}
	return nil
}

func describeChip(chip *sma.Agent, wanted spec.Chip) error {
	identity, node := &chip.Identity, chip.Node()
	identity.NodeGUID = cmp.Or(wanted.GUID, identity.NodeGUID)
	identity.SystemImageGUID = cmp.Or(wanted.SystemGUID, wanted.GUID, identity.SystemImageGUID)
	identity.VendorID = *cmp.Or(wanted.VendorID, &identity.VendorID)
	identity.DeviceID = *cmp.Or(wanted.DeviceID, &identity.DeviceID)
	identity.Firmware = cmp.Or(wanted.Firmware, identity.Firmware)
	identity.PSID = cmp.Or(wanted.PSID, identity.PSID)
	if wanted.Description != nil {
		identity.Description = *wanted.Description
	}
	if wanted.EnhancedPort0 != nil {
		node.SetEnhancedPort0(*wanted.EnhancedPort0)
	}
	for _, portSpec := range wanted.Ports {
		switch port := node.Port(portSpec.Number); {
		case port == nil:
			return fmt.Errorf("the chip has no port %d; its last is %d", portSpec.Number, node.Spec().Ports)
		case portSpec.LID != 0 && !port.IsEndPort():
			return fmt.Errorf("port %d cannot have a LID: a switch has one for all its ports", portSpec.Number)
		case portSpec.GUID != 0 && node.IsSwitch():
			return fmt.Errorf("port %d cannot have a GUID: a switch has one for all its ports", portSpec.Number)
		case portSpec.Number == 0 && (portSpec.Disabled || portSpec.Rating != spec.Rating{}):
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
