package fwimage

import (
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/sim/state"
)

// Persist holds as much of an image as has arrived.
func (t *Target) Persist(a *state.Archive) {
	mad.PersistChannel(a, "channel", t.channel)
	state.IntWithin(a, "expected", &t.expected, 0, maxChipImageBytes)
	state.Bytes(a, "received", &t.received)
}
