package twin

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/lab/spec"
)

// takeHardware gives the lab's equipment the labels, firmware, temperatures and cables that the evidence has.
func (b *builder) takeHardware() {
	if b.lab.Catalog.IsEarly() {
		return
	}
	for chip := range b.lab.Chips {
		if seen := b.details[chip.GUID]; seen != nil && chip.GUID != 0 {
			chip.Firmware, chip.PSID = cmp.Or(seen.firmware, chip.Firmware), seen.psid
		}
	}
	for index := range b.lab.Chassis {
		c := &b.lab.Chassis[index]
		for _, slot := range slices.Sorted(maps.Keys(c.Slots)) {
			c.Slots[slot] = b.takeBoard(c, c.Slots[slot])
		}
	}
	for _, host := range b.lab.Hosts {
		if seen := b.details[host.Chip.GUID]; seen != nil {
			b.noteUnmeasured(seen.temperature)
		}
	}
	b.listUnreadLabels()
	b.takeCables()
	if len(b.unmeasured) > 0 {
		b.infer(b.unmeasured[0], "the lab has no sensor for "+text.Count(len(b.unmeasured), "temperature")+", such as those of adapters and of copper plugs")
	}
}

func (b *builder) noteUnmeasured(t temperature) {
	if t.at.section != nil {
		b.unmeasured = append(b.unmeasured, t.at)
	}
}

func (b *builder) takeBoard(c *spec.Chassis, part spec.Part) spec.Part {
	board, err := b.lab.Catalog.Board(part.Model)
	for _, chip := range part.Chips {
		seen := b.details[chip.GUID]
		if seen == nil || chip.GUID == 0 || err != nil {
			continue
		}
		if board.Chips.Switch {
			c.Serial, c.Part, c.Product = cmp.Or(c.Serial, seen.serial), cmp.Or(c.Part, seen.part), cmp.Or(c.Product, seen.product)
		}
		if seen.temperature.at.section == nil || board.Heat == nil {
			b.noteUnmeasured(seen.temperature)
			continue
		}
		// The real one was running, so it was short of its own limit, whatever that is.
		part.Rise = new(min(seen.temperature.celsius, board.Heat.ShutdownCelsius-1) - spec.RoomCelsius)
	}
	return part
}

// listUnreadLabels says which switches report their model's part number. The model follows
// from the chip alone, so it may be that of another variant, such as the one without management.
func (b *builder) listUnreadLabels() {
	var unread []spec.Chassis
	for _, c := range b.lab.Chassis {
		model, err := b.lab.Catalog.Chassis(c.Model)
		if err == nil && c.Part == "" && model.Label.Part != "" {
			c.Part = model.Label.Part
			unread = append(unread, c)
		}
	}
	if len(unread) > 0 {
		first := unread[0]
		b.infer(place{b.main.section, first.Line}, fmt.Sprintf("no file has the part number of %d of the chassis, so each has its model's: %s for %s", len(unread), first.Part, first.Name))
	}
}

// takeCables goes by the first end that tells of a cable, and by each end for its own temperature.
func (b *builder) takeCables() {
	if b.plugs == nil {
		return
	}
	plugs := map[string]plug{}
	for _, p := range usable(b, b.plugs, "cable end", func(p plug) (place, bool) { return p.at, b.portWith(p.portID) != nil }) {
		plugs[b.portWith(p.portID).LabName()] = p
	}
	for index := range b.lab.Cables {
		cable := &b.lab.Cables[index]
		ends := [2]plug{plugs[cable.From], plugs[cable.To]}
		cable.Identity = cmp.Or(ends[0].cable, ends[1].cable)
		for end, p := range ends {
			if cable.Identity.Kind == fabric.Optical && p.temperature.at.section != nil {
				cable.Identity.Warmer[end] = p.temperature.celsius - spec.RoomCelsius - fabric.PlugRise
			} else {
				b.noteUnmeasured(p.temperature)
			}
		}
	}
}
