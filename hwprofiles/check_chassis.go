package hwprofiles

import (
	"slices"
	"strings"
	"sync"
)

// chassis checks a model, and works out its slots and traces.
func (c *checker) chassis(catalog *Catalog, model *Chassis) {
	c.heading(model.Model, model.Title)
	c.words(model.Product, 40, "product")
	c.that(model.Product != "" && !strings.ContainsAny(model.Product, "#>"), "product", "product must be the name that the firmware prints, such as ISR 9288, without # or >")
	c.label(model.Label)
	c.series(model.SerialPrefix)
	if model.Enclosure != nil {
		c.enclosure(model.Enclosure)
	}
	c.that(len(model.SlotGroups) > 0, "slots", "a chassis needs slots")
	within(c, model.MaxDrawers, 0, maxSlots, "most_drawers")
	if model.Adapter != "" {
		if adapter, err := catalog.Board(model.Adapter); c.ok(err, "adapter") {
			c.that(adapter.Kind == Adapter, "adapter", "%s is not a channel adapter", adapter.Model)
		}
	}
	c.i2c(model.I2C, EEPROM, Thermometer, Multiplexer, PresenceBits)
	model.slots, model.traces, model.findTraces = nil, nil, nil
	// fitting holds the models that each slot and each bay can have.
	fitting, takenBays := map[string][]*Board{}, map[int]bool{}
	for index, group := range model.SlotGroups {
		path := at("slots", index)
		boards := c.group(catalog, group, path)
		c.sharedBus(model, boards, path)
		c.that(group.Kind != Adapter && group.Kind != Router && group.Kind != Drawer, path, "a chassis has no slots of kind %s", group.Kind)
		if c.first != nil {
			return
		}
		for _, slot := range group.Slots() {
			c.that(fitting[slot.Name] == nil, path, "there are two slots named %q", slot.Name)
			fitting[slot.Name], model.slots = boards, append(model.slots, slot)
			c.bays(catalog, slot, fitting)
			c.interconnectBays(slot, takenBays, path)
		}
		c.that(len(model.slots) <= maxSlots, path, "a chassis has at most %d slots", maxSlots)
	}
	for index, group := range model.SlotGroups {
		for _, board := range fitting[group.Slots()[0].Name] {
			for _, led := range board.LEDs {
				c.that(led.Of == "" || led.Shows == JackLink || led.Shows == JackActivity || fitting[led.Of] != nil, at("slots", index),
					"the LED %s of %s is about the slot %.40q, which this chassis lacks", led.Name, board.Model, led.Of)
			}
		}
	}
	// Most of the work is in the traces, so a built-in model has them worked out only if it is used.
	if catalog.readsBuiltin {
		model.findTraces = sync.OnceValue(func() []Trace { return c.wiring(model.Wiring, fitting) })
	} else {
		model.traces = c.wiring(model.Wiring, fitting)
	}
}

// group returns the models that a group of slots accepts.
func (c *checker) group(catalog *Catalog, group SlotGroup, path string) (boards []*Board) {
	if group.Name == "" {
		c.that(group.Kind == Base && group.Count == 0, path, "only the one slot of kind base goes without a name")
		c.that(group.Fixed, path, "a slot without a name is the switch itself, and cannot be pulled; give it \"fixed: true\", or a name")
	} else {
		c.name(group.Name, itemName(), map[string]bool{}, path)
	}
	within(c, group.Count, 0, maxSlots, path+".count")
	c.that(!group.Fixed || !group.Empty, path, "a fixed slot cannot be empty")
	among(c, group.Kind, kinds, path+".kind")
	c.that(len(group.Accepts) > 0, path, "a slot needs \"accepts\" with at least one model")
	for index, name := range group.Accepts {
		path := at(path+".accepts", index)
		if board, err := catalog.Board(name); c.ok(err, path) {
			c.that(board.Kind == group.Kind || board.Kind == Drawer && group.Kind == Line, path, "%s is of kind %s, and the slot of kind %s", board.Model, board.Kind, group.Kind)
			boards = append(boards, board)
		}
	}
	return boards
}

func (c *checker) bays(catalog *Catalog, slot Slot, fitting map[string][]*Board) {
	for _, drawer := range fitting[slot.Name] {
		if drawer.Bays == nil {
			continue
		}
		blades := c.group(catalog, *drawer.Bays, "slots")
		for _, bay := range drawer.Bays.Slots() {
			name := slot.Name + "/" + bay.Name
			fitting[name] = append(fitting[name], blades...)
		}
	}
}

func (c *checker) wiring(rules []Wiring, fitting map[string][]*Board) (all []Trace) {
	peers := map[Pin][]Pin{}
	for index, rule := range rules {
		path := at("wiring", index)
		traces, err := rule.expand()
		if !c.ok(err, path) || !c.that(len(all)+len(traces) <= maxTraces, path, "a chassis has at most %d traces", maxTraces) {
			return nil
		}
		if rule.Optional {
			traces = slices.DeleteFunc(traces, func(t Trace) bool { return !t[0].isOn(fitting[t[0].Slot]) || !t[1].isOn(fitting[t[1].Slot]) })
		}
		for _, trace := range traces {
			c.that(trace[0] != trace[1], path, "%s is wired to itself", trace[0])
			for end, key := range []string{".from", ".to"} {
				pin, peer := trace[end], trace[1-end]
				c.pin(pin, fitting[pin.Slot], path+key)
				for _, other := range peers[pin] {
					c.that(exclusive(peer.Slot, other.Slot), path+key, "%s is wired twice: to %s and to %s", pin, other, peer)
				}
				peers[pin] = append(peers[pin], peer)
			}
			if c.first != nil {
				return nil
			}
		}
		all = append(all, traces...)
	}
	return all
}

// exclusive reports that two places never both have chips: a slot, and a bay of a drawer in it.
func exclusive(a, b string) bool { return strings.HasPrefix(a, b+"/") || strings.HasPrefix(b, a+"/") }

// isOn reports whether any of some models has the chip port.
func (p Pin) isOn(boards []*Board) bool {
	return slices.ContainsFunc(boards, func(b *Board) bool {
		return b.Chips != nil && p.Chip >= 1 && p.Chip <= b.Chips.Count && p.Port >= 1 && p.Port <= b.Chips.Ports
	})
}

func (c *checker) pin(pin Pin, boards []*Board, path string) {
	c.that(boards != nil, path, "%s is wired, and there is no slot %.40q", pin, pin.Slot)
	c.that(pin.isOn(boards), path, "%s is wired, and no part that fits the slot has that chip port", pin)
	for _, board := range boards {
		if label := board.Panel.socketOn(pin.Chip, pin.Port); label != 0 {
			c.that(false, path, "%s is wired to the midplane, and also to socket %d of the %s", pin, label, board.Model)
		}
	}
}
