package twin

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/lab/spec"
)

// takeHardware gives the lab's equipment the labels, firmware, temperatures and cables that the evidence has.
func (b *builder) takeHardware() {
	if b.lab.Catalog.IsEarly() {
		return
	}
	for chip := range b.lab.Chips {
		if details := b.twin.Details[chip.GUID]; details != nil {
			chip.Firmware, chip.PSID = cmp.Or(details.Firmware, chip.Firmware), label(details.PSID, 16)
		}
	}
	for index := range b.lab.Chassis {
		c := &b.lab.Chassis[index]
		for _, slot := range slices.Sorted(maps.Keys(c.Slots)) {
			c.Slots[slot] = b.takeBoard(c, c.Slots[slot])
		}
	}
	b.listUnreadLabels()
	b.takeCables()
}

func (b *builder) takeBoard(c *spec.Chassis, part spec.Part) spec.Part {
	board, err := b.lab.Catalog.Board(part.Model)
	for _, chip := range part.Chips {
		details := b.twin.Details[chip.GUID]
		if details == nil || err != nil {
			continue
		}
		if board.Chips.Switch {
			c.Serial = cmp.Or(c.Serial, label(details.Serial, 32))
			c.Part = cmp.Or(c.Part, label(details.Part, 20))
			c.Product = cmp.Or(c.Product, label(details.Product, 64))
		}
		if details.Celsius != nil && board.Heat != nil {
			// The real one was running, so it was short of its own limit, whatever that is.
			rise := min(*details.Celsius, board.Heat.ShutdownCelsius-1) - spec.RoomCelsius
			part.Rise = &rise
		}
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

// takeCables goes by the first end that tells of a cable.
func (b *builder) takeCables() {
	if len(b.twin.Details) == 0 {
		return
	}
	at := map[string]*fabric.Cable{}
	for index := range b.lab.Cables {
		cable := &b.lab.Cables[index]
		at[cable.From], at[cable.To] = &cable.Identity, &cable.Identity
	}
	for _, node := range b.graph.Nodes {
		details := b.twin.Details[node.GUID]
		if details == nil {
			continue
		}
		for _, port := range node.Links() {
			if cable := at[b.graph.NameOfPort(port)]; cable != nil && *cable == (fabric.Cable{}) {
				*cable = cableFrom(details.Cables[port.Number])
			}
		}
	}
}

var (
	metersIn = regexp.MustCompile(`^(\d+(?:\.\d+)?) ?(k?m)?$`)
	// A module names its transmitter, as in "850 nm VCSEL" and "Copper cable- unequalized".
	optics = regexp.MustCompile(`(?i)\d ?nm\b|vcsel|optic`)
)

func cableFrom(seen spec.CableDetails) fabric.Cable {
	const fieldBytes = 16
	cable := fabric.Cable{Serial: label(seen.Serial, fieldBytes), Vendor: label(seen.Vendor, fieldBytes), Part: label(seen.Part, fieldBytes)}
	if optics.MatchString(seen.Type) {
		cable.Kind = fabric.Optical
	}
	if length := metersIn.FindStringSubmatch(strings.TrimSpace(seen.Length)); length != nil {
		meters, _ := strconv.ParseFloat(length[1], 64)
		if length[2] == "km" {
			meters *= 1000
		}
		cable.Meters = min(meters, fabric.MaxCableMeters)
	}
	return cable
}

// label returns text that an EEPROM's field can hold, or "" for what cannot have come from one.
func label(seen string, bytes int) string {
	seen = strings.TrimSpace(seen)
	if len(seen) > bytes || seen == "N/A" || seen == "NA" || strings.ContainsFunc(seen, func(r rune) bool { return r < ' ' || r > '~' }) {
		return ""
	}
	return seen
}
