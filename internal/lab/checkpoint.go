package lab

import (
	"github.com/isrsim/isrsim/internal/lab/fault"
	"github.com/isrsim/isrsim/internal/lab/hostport"
	"github.com/isrsim/isrsim/internal/lab/room"
	"github.com/isrsim/isrsim/internal/lab/traffic"
	"github.com/isrsim/isrsim/internal/sim/state"
)

// Checkpoint writes down all that the lab is, but for flash. above, unless nil, adds the state of what runs on the
// lab's clock besides. Call it between two inputs. While something is under way that cannot be written down, such
// as a boot or a sweep, it returns an error that is state.ErrBusy and says what.
func (l *Lab) Checkpoint(above func(*state.Archive)) ([]byte, error) {
	if l.checkpointBytes == 0 {
		l.checkpointBytes = l.guessCheckpointBytes()
	}
	checkpoint, err := state.Save(l.checkpointBytes, func(a *state.Archive) {
		l.persist(a)
		if above != nil {
			a.Group("above", func() { above(a) })
		}
	})
	if err == nil {
		l.checkpointBytes = len(checkpoint) + len(checkpoint)/16
	}
	return checkpoint, err
}

// guessCheckpointBytes spares the first checkpoint the copies of a growing buffer, which would double the lab's memory.
func (l *Lab) guessCheckpointBytes() (size int) {
	const portBytes, tableCopies = 400, 2 // the switch has one, and the SM the other
	for chip := range l.Chips {
		node := chip.Node()
		size += (node.Spec().Ports+1)*portBytes + tableCopies*int(node.LinearTop())
	}
	return size
}

// Restore builds the lab of a checkpoint, from the spec and options that it was first built with. options.Flash holds
// what flash held at the checkpoint; its logs may lag. above, unless nil, builds and loads what Checkpoint's has added.
func Restore(wanted Spec, options Options, checkpoint []byte, above func(*Lab, *state.Archive)) (*Lab, error) {
	r, err := room.Rebuild(wanted, options)
	l := &Lab{Room: r}
	if err == nil {
		err = state.Load(checkpoint, func(a *state.Archive) {
			l.persist(a)
			l.openDoors()
			if above != nil {
				a.Group("above", func() { above(l, a) })
			}
		})
	}
	if err != nil {
		l.Clock.Close()
		return nil, err
	}
	return l, nil
}

func (l *Lab) persist(a *state.Archive) {
	if a.Loading() {
		l.Programs = hostport.New(l.Room)
	}
	a.Group("room", func() { l.Room.Persist(a) }) //nolint:staticcheck // l.Persist would read as the whole lab's
	a.Group("faults", func() { fault.PersistSet(a, &l.Set, l.Room) })
	a.Group("traffic", func() { traffic.Persist(a, &l.Traffic, l.Room) })
	a.Group("programs", func() { l.Programs.Persist(a) })
	a.Require(l.Clock.Now() > 0, "it holds no lab")
}
