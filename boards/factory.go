// Package boards holds the parts that go into slots: line, fabric and
// management boards, fan units and PSUs, with their state machines and LEDs.
package boards

import (
	"cmp"
	"fmt"
	"math/bits"
	"strconv"
	"strings"

	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/sma"
)

// Factory makes parts, each with a serial number and GUIDs that no other part of the lab has.
type Factory struct {
	// Catalog has the models that a chassis is filled with, and Fabric takes each new chip.
	Catalog *hwprofiles.Catalog
	Fabric  *fabric.Fabric
	// ModernPMA gives every chip today's counters.
	ModernPMA bool

	// serials counts the numbers handed out in each series. A kind of part that a model gains
	// has a series of its own, because flash knows the other parts by the numbers that they had.
	serials map[string]int
	// blocks counts the GUID blocks handed out from each base.
	blocks map[uint64]uint64
	taken  map[mad.GUID]bool
}

// ReserveGUID keeps the factory from handing out a GUID that some part brings along.
func (f *Factory) ReserveGUID(guid mad.GUID) {
	if f.taken == nil {
		f.taken = map[mad.GUID]bool{}
	}
	f.taken[guid] = true
}

const usualSeries = "VLT"

// NextSerial returns a new serial number of a series, or with "" of the usual one. Its format is assumed.
func (f *Factory) NextSerial(prefix string) string {
	prefix = cmp.Or(prefix, usualSeries)
	f.useSerial(prefix, f.serials[prefix]+1)
	return fmt.Sprintf("%s%07d", prefix, f.serials[prefix])
}

func (f *Factory) useSerial(prefix string, number int) {
	if f.serials == nil {
		f.serials = map[string]int{}
	}
	f.serials[prefix] = max(f.serials[prefix], number)
}

// Make returns a new, unpowered part.
func (f *Factory) Make(model *hwprofiles.Board) *Part {
	part := newPart(f.Fabric.Clock(), model, f.NextSerial(model.SerialPrefix))
	if model.Chips == nil {
		return part
	}
	first := f.nextGUID(model.Chips)
	for index := range model.Chips.Count {
		part.Chips = append(part.Chips, f.makeChip(model, index+1, first+mad.GUID(index)))
	}
	if model.Panel != nil {
		for label := 1; label <= len(model.Panel.Ports); label++ {
			part.Socket(label).Wire(model.Panel.Width.AndNarrower(), model.Chips.Speed.AndSlower())
		}
	}
	return part
}

func (f *Factory) nextGUID(chips *hwprofiles.Chips) mad.GUID {
	if f.blocks == nil {
		f.blocks = map[uint64]uint64{}
	}
	scheme := chips.GUIDs
	for {
		f.blocks[scheme.Base]++
		start, free := mad.GUID(scheme.Base+f.blocks[scheme.Base]*scheme.Block), true
		for offset := range mad.GUID(scheme.Block) {
			free = free && !f.taken[start+offset]
		}
		if free {
			for offset := range mad.GUID(scheme.Block) {
				f.ReserveGUID(start + offset)
			}
			return start + mad.GUID(scheme.Offset)
		}
	}
}

func (f *Factory) makeChip(model *hwprofiles.Board, number int, guid mad.GUID) *sma.Agent {
	chips := model.Chips
	spec := fabric.NodeSpec{
		Type: mad.NodeCA, Ports: chips.Ports,
		Widths: mad.Width4X.AndNarrower(), Speeds: chips.Speed.AndSlower(),
		EnhancedPort0: number == chips.ManagedChip,
	}
	if chips.Switch {
		spec.Type = mad.NodeSwitch
	}
	return sma.New(f.Fabric.NewNode("", spec), sma.Identity{
		NodeGUID: guid, SystemImageGUID: guid,
		VendorID: chips.VendorID, DeviceID: chips.DeviceID, Revision: chips.Revision,
		Description: chips.Description, Firmware: chips.Firmware, PSID: model.Label.PSID,
		MTU: mad.MTU(bits.Len(uint(chips.MTUBytes / 256))), DataVLs: chips.DataVLs,
		ExtendedCounters: chips.ExtendedCounters, ModernPMA: f.ModernPMA,
	})
}

// ReserveSerial keeps the factory from handing out a serial number that some part brings along.
func (f *Factory) ReserveSerial(serial string) {
	prefix := strings.TrimRight(serial, "0123456789")
	if number, err := strconv.ParseUint(serial[len(prefix):], 10, 24); err == nil {
		f.useSerial(prefix, int(number))
	}
}
