package room

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/isrsim/isrsim/boards"
	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/firmware/card"
	"github.com/isrsim/isrsim/internal/flash"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab/spec"
)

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
		if err := r.addHost(host); err != nil {
			return wanted.Locate(host.Line, err)
		}
	}
	// A server blade that the spec has no host for becomes one.
	for _, c := range r.chassis {
		for _, bay := range c.Slots(hwprofiles.Server) {
			if bay.Part() != nil && r.HostIn(bay) == nil {
				r.nameBlade(bay)
			}
		}
	}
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
		Flash: flash.Sub(r.options.Flash, wanted.Name), Startup: startupConfig(wanted, r.origin.LMC), Serial: wanted.Serial, GUID: wanted.GUID, Software: wanted.Software,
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
	c.Refitted.Watch(func(slot *chassis.Slot) { r.reattachCables(Socket{Slot: slot}, r.maxSockets(slot)) })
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
