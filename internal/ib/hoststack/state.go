package hoststack

import (
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/sim/state"
)

// Persist holds the interface. To load one, start from New.
func (i *Interface) Persist(a *state.Archive) {
	state.OneOf(a, "state", &i.state, Down, Joining, Joined, Refused)
	state.Int(a, "refusal", &i.refusal)
	state.Array(a, "group", i.group[:])
	state.Int(a, "lid", &i.lid)
	state.Count(a, "tries", &i.tries)
	state.Int(a, "first_tid", &i.firstTID)
	state.Int(a, "last_tid", &i.lastTID)
	if i.state == Down {
		return
	}
	if a.Loading() {
		i.channel = i.port.Open(i.receive)
	}
	mad.PersistChannel(a, "channel", i.channel)
	i.timer.Persist(a, "join")
}
