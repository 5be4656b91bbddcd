package fabric

import (
	"math/bits"
	"slices"

	"github.com/isrsim/isrsim/internal/ib/mad"
)

// Arrivals is which packets arrive, for one block of 64 LIDs and all switches of a snapshot.
// It follows the whole block at once, a LID to a bit, which is many times faster than a Walk for each.
type Arrivals struct {
	// good has the LIDs that arrive from each switch, and better is the same with one more link allowed.
	good, better []uint64
	trunks       []trunkUse
}

// trunkUse is the LIDs that one switch sends to another.
type trunkUse struct {
	from, to int32
	lids     uint64
}

// Switches counts those in the snapshot.
func (s *Snapshot) Switches() int { return len(s.switches) }

// Find works a block out. wanted has the adapter's port at which each of its LIDs should arrive, or nil.
func (a *Arrivals) Find(s *Snapshot, block int, wanted *[mad.LinearBlockSize]*Port) {
	a.good, a.trunks = a.good[:0], a.trunks[:0]
	var byPort [256]uint64
	for index := range s.switches {
		at := &s.switches[index]
		at.load(uint16(block))
		clear(byPort[:len(at.exits)])
		for offset, number := range &at.block {
			byPort[number] |= 1 << offset
		}
		var delivered uint64
		for number := 1; number < len(at.exits); number++ {
			switch exit, lids := &at.exits[number], byPort[number]; {
			case lids == 0 || exit.refusal != nil:
			case exit.next != noSwitch:
				a.trunks = append(a.trunks, trunkUse{int32(index), exit.next, lids})
			default:
				delivered |= exit.delivers(block, lids, wanted)
			}
		}
		a.good = append(a.good, delivered)
	}
	// The sender's own link and the receiver's count towards the limit too.
	for links := 2; links < hopLimit-1; links++ {
		a.better = append(a.better[:0], a.good...)
		for _, trunk := range a.trunks {
			a.better[trunk.from] |= trunk.lids & a.good[trunk.to]
		}
		if slices.Equal(a.good, a.better) {
			return
		}
		a.good, a.better = a.better, a.good
	}
}

// delivers returns those of some LIDs that belong to the adapter at the far end, and are wanted there.
func (e *Exit) delivers(block int, lids uint64, wanted *[mad.LinearBlockSize]*Port) (delivered uint64) {
	for ; lids != 0; lids &= lids - 1 {
		offset := bits.TrailingZeros64(lids)
		if wanted[offset] == e.in && e.address.owns(mad.LID(block*mad.LinearBlockSize+offset)) {
			delivered |= 1 << offset
		}
	}
	return delivered
}

// From reports that a packet for a LID of the block arrives where it is wanted, if another adapter sends it over a link.
func (a *Arrivals) From(link *Exit, lid mad.LID) bool {
	return link.next != noSwitch && a.good[link.next]>>(lid%mad.LinearBlockSize)&1 != 0
}
