package chassis

import (
	"slices"
	"strings"

	"github.com/isrsim/isrsim/boards"
	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/ib/fabric"
)

// trace is a midplane link and the two pins that it joins.
type trace struct {
	link *fabric.Link
	pins hwprofiles.Trace
	// slots has nil for a bay whose drawer is not there.
	slots [2]*Slot
}

// connectMidplane joins the chips that are pushed home. A fabric port serves
// either a line board or a router blade, so the unused trace lets go of it.
func (c *Chassis) connectMidplane() {
	named := make(map[string]*Slot, len(c.slots))
	for _, slot := range c.slots {
		named[slot.spec.Name] = slot
	}
	for index := range c.traces {
		t := &c.traces[index]
		t.slots = [2]*Slot{named[t.pins[0].Slot], named[t.pins[1].Slot]}
		var ends [2]*fabric.Port
		for end, slot := range t.slots {
			if slot == nil || slot.holdsDrawer() {
				ends = [2]*fabric.Port{}
				break
			}
			if part := slot.Connected(); part != nil && part.Mezzanine == 0 {
				ends[end] = part.Port(t.pins[end].Chip, t.pins[end].Port)
			}
		}
		t.link.Attach(ends[0], ends[1])
	}
}

func (s *Slot) holdsDrawer() bool { return s.part != nil && s.part.Model.Bays != nil }

func (s *Slot) otherDrawers() (count int) {
	for _, slot := range s.chassis.slots {
		if slot != s && slot.holdsDrawer() {
			count++
		}
	}
	return count
}

// Parent returns the slot of the drawer that this slot is a bay of, or nil.
func (s *Slot) Parent() *Slot { return s.parent }

// baysFor returns the places that a drawer has in this slot.
func (s *Slot) baysFor(group *hwprofiles.SlotGroup) []*Slot {
	var bays []*Slot
	for _, spec := range group.Slots() {
		spec.Name = s.spec.Name + "/" + spec.Name
		known := slices.IndexFunc(s.bays, func(bay *Slot) bool { return strings.EqualFold(bay.spec.Name, spec.Name) })
		if known < 0 {
			known, s.bays = len(s.bays), append(s.bays, &Slot{chassis: s.chassis, parent: s})
		}
		s.bays[known].spec = spec
		bays = append(bays, s.bays[known])
	}
	return bays
}

// openBays makes slots of a drawer's bays, with the blades that it has brought along.
func (s *Slot) openBays() {
	for index, bay := range s.baysFor(s.part.Model.Bays) {
		if index < len(s.part.Blades) && s.part.Blades[index] != nil {
			bay.seat(s.part.Blades[index], true)
		}
	}
	s.part.Blades = nil
	s.chassis.listBays()
}

// closeBays leaves the blades in their drawer, which is on its way out.
func (s *Slot) closeBays() {
	var blades []*boards.Part
	for _, bay := range s.baysFor(s.part.Model.Bays) {
		blades = append(blades, bay.part)
		if bay.part != nil {
			bay.unseat()
		}
	}
	s.part.Blades = blades
	s.chassis.slots = slices.DeleteFunc(s.chassis.Slots(), func(slot *Slot) bool { return slot.parent == s })
}

func (c *Chassis) listBays() {
	own := c.slots[:len(c.model.Slots())]
	c.slots = slices.Clone(own)
	for _, slot := range own {
		if slot.holdsDrawer() {
			c.slots = append(c.slots, slot.baysFor(slot.part.Model.Bays)...)
		}
	}
}

// MidplaneLinks yields each trace of the midplane with its link, whichever boards are fitted.
func (c *Chassis) MidplaneLinks(yield func(hwprofiles.Trace, *fabric.Link) bool) {
	for _, t := range c.traces {
		if !yield(t.pins, t.link) {
			return
		}
	}
}
