package i2c

import (
	"cmp"
	"slices"

	"github.com/isrsim/isrsim/hwprofiles"
)

// The layout of the IPMI FRU Information Storage Definition 1.0.
const (
	eepromBytes = 256
	// fruUnit is what offsets and lengths count in.
	fruUnit                             = 8
	fruVersion, fruEnglish, fruRackType = 1, 25, 0x17
	// fruText is or-ed with a field's length. A text of one byte would look like fruEnd, so there is none.
	fruText, fruEnd = 0xc0, 0xc1
	// maxFieldBytes keeps both areas within the EEPROM, whatever a profile calls its models.
	maxFieldBytes = 32
	// The places of the areas' offsets in the header.
	fruChassisOffset, fruBoardOffset, fruProductOffset = 2, 3, 4
)

// makerOf has a word for a model whose profile names no maker, since SMBus has no empty block.
func makerOf(label hwprofiles.Label) string { return cmp.Or(label.Maker, "Unknown") }

// eeprom returns the chassis's own, with a chassis and a product area, or a part's, with a board area.
func (b *Bus) eeprom(d Device) []byte {
	header := make([]byte, fruUnit-1)
	header[0] = fruVersion
	var areas []byte
	add := func(place int, area []byte) {
		header[place] = byte(1 + len(areas)/fruUnit)
		areas = append(areas, area...)
	}
	if d.slot == nil {
		c, label := b.chassis, b.chassis.Label()
		add(fruChassisOffset, fruArea([]byte{fruRackType}, c.Model().Model, c.Serial()))
		// After the serial number come the asset tag and the file's ID, and then fields of the maker's choice.
		add(fruProductOffset, fruArea([]byte{fruEnglish}, makerOf(label), c.Model().Product, cmp.Or(label.Part, c.Model().Model), "", c.Serial(), "", "", "GUID "+c.GUID().String()))
	} else {
		part := d.part()
		fields := []string{makerOf(part.Model.Label), part.Model.Model, part.Serial, cmp.Or(part.Model.Label.Part, part.Model.Model), ""}
		if len(part.Chips) > 0 {
			fields = append(fields, "GUID "+part.Chips[0].Identity.NodeGUID.String())
		}
		// The date of manufacture is 0, for unspecified.
		preamble := []byte{fruEnglish, 0, 0, 0}
		add(fruBoardOffset, fruArea(preamble, fields...))
		if part.EEPROMCorrupt {
			areas[2+len(preamble)+1] ^= 1 // in the maker's first letter
		}
	}
	content := append(withChecksum(header), areas...)
	return append(content, slices.Repeat([]byte{idleByte}, eepromBytes-len(content))...)
}

func fruArea(preamble []byte, fields ...string) []byte {
	area := append([]byte{fruVersion, 0}, preamble...)
	for _, field := range fields {
		field = field[:min(len(field), maxFieldBytes)]
		if len(field) == 1 {
			field += " "
		}
		area = append(append(area, fruText|byte(len(field))), field...)
	}
	area = append(area, fruEnd)
	for (len(area)+1)%fruUnit != 0 {
		area = append(area, 0)
	}
	area[1] = byte((len(area) + 1) / fruUnit)
	return withChecksum(area)
}

// withChecksum adds the byte that brings the sum to zero.
func withChecksum(data []byte) []byte {
	var sum byte
	for _, b := range data {
		sum += b
	}
	return append(data, -sum)
}
