package mad

import "github.com/isrsim/isrsim/internal/sim/state"

// PersistChannel holds which of its port's channels a program has, so that responses still find it. To load
// one, open a channel and have it listen as before.
func PersistChannel(a *state.Archive, name string, channel Channel) {
	if modelled, is := channel.(interface{ Persist(*state.Archive) }); is {
		a.Group(name, func() { modelled.Persist(a) })
	}
}
