package hwprofiles

import "slices"

// Label is what the maker prints on a chassis or a part, and writes into its FRU EEPROM.
type Label struct {
	Maker   string `yaml:"maker"`
	Product string `yaml:"product"`
	// Part and Spare are the numbers by which it is ordered.
	Part  string `yaml:"part"`
	Spare string `yaml:"spare"`
	// PSID names the parameter set of a Mellanox board's firmware.
	PSID string `yaml:"psid"`
}

// Enclosure is what a chassis of server blades has that a switch lacks.
type Enclosure struct {
	// The limits are those of the air that the enclosure and its blades draw in.
	CautionCelsius  float64 `yaml:"caution_celsius"`
	CriticalCelsius float64 `yaml:"critical_celsius"`
	// Mezzanines are the places that every blade has for a network card.
	Mezzanines []Mezzanine `yaml:"mezzanines"`
}

// Mezzanine is a place for a card in a blade, and the interconnect bays that the midplane leads its ports to.
type Mezzanine struct {
	Number int `yaml:"number"`
	// Bays has a bay for each port of the place. A 4X InfiniBand port takes up two of them.
	Bays []int `yaml:"bays"`
	// BuiltIn is the network of a card that is part of every blade, or "".
	BuiltIn Medium `yaml:"built_in"`
	// Wired marks the place that the chassis's wiring starts from, where the InfiniBand card belongs.
	Wired bool `yaml:"wired"`
}

// Network returns the network that a module switches.
func (b *Board) Network() Medium {
	if b.Chips != nil {
		return InfiniBand
	}
	return b.Medium
}

const maxInterconnectBays = 64

func (c *checker) label(label Label) {
	c.words(label.Maker, 32, "label.maker")
	c.words(label.Product, 64, "label.product")
	c.words(label.Part, 16, "label.part")
	c.words(label.Spare, 16, "label.spare")
	c.words(label.PSID, 16, "label.psid")
}

func (c *checker) enclosure(e *Enclosure) {
	c.that(0 < e.CautionCelsius && e.CautionCelsius < e.CriticalCelsius, "enclosure", "caution_celsius and critical_celsius must rise in that order")
	wired := 0
	for index, place := range e.Mezzanines {
		path := at("enclosure.mezzanines", index)
		within(c, place.Number, 1, 99, path+".number")
		twice := slices.ContainsFunc(e.Mezzanines[:index], func(other Mezzanine) bool { return other.Number == place.Number })
		c.that(!twice, path, "there are two mezzanines with the number %d", place.Number)
		if place.BuiltIn != "" {
			among(c, place.BuiltIn, otherMedia, path+".built_in")
		}
		for _, bay := range place.Bays {
			within(c, bay, 1, maxInterconnectBays, path+".bays")
		}
		if place.Wired {
			wired++
		}
	}
	c.that(wired == 1, "enclosure", "exactly one mezzanine must have \"wired: true\"")
}

// interconnectBays checks that no two slots take up the same bay.
func (c *checker) interconnectBays(slot Slot, taken map[int]bool, path string) {
	for _, bay := range slot.InterconnectBays() {
		within(c, bay, 1, maxInterconnectBays, path+".bay")
		c.that(!taken[bay], path, "two slots take up interconnect bay %d", bay)
		taken[bay] = true
	}
}

// InterconnectBays returns the bays of an enclosure that the slot takes up, if any. An InfiniBand module is two bays wide.
func (s Slot) InterconnectBays() []int {
	switch {
	case s.FirstBay == 0:
		return nil
	case s.Kind == Line:
		first := s.FirstBay + 2*(s.Number-1)
		return []int{first, first + 1}
	default:
		return []int{s.FirstBay + s.Number - 1}
	}
}
