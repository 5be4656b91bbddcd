package app

import (
	"bytes"
	"errors"

	"github.com/isrsim/isrsim/internal/files/record"
	"github.com/isrsim/isrsim/internal/flash"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/sim/state"
)

// spare is a lab that is loaded from a checkpoint ahead of need, on another core. A trial returns to one mark again and
// again, and in a large lab a third of its time would go into loading. The load stops short of what stands above the lab.
type spare struct {
	checkpoint []byte
	flash      *flash.Mirror
	above      chan func(*lab.Lab, *state.Archive)
	done       chan struct{}
	lab        *lab.Lab
	err        error
}

func (r *run) loadSpare(c *record.Checkpoint) *spare {
	s := &spare{
		checkpoint: bytes.Clone(c.State), flash: flash.NewMirror(r.flashFolder(), c.Flash),
		above: make(chan func(*lab.Lab, *state.Archive), 1), done: make(chan struct{}),
	}
	spec, settings := r.options.Spec, r.options.Lab
	settings.Flash = s.flash
	go func() {
		defer close(s.done)
		s.lab, s.err = lab.Restore(spec, settings, s.checkpoint, func(l *lab.Lab, a *state.Archive) { (<-s.above)(l, a) })
	}()
	return s
}

// finish does what is left of lab.Restore.
func (s *spare) finish(above func(*lab.Lab, *state.Archive)) (*lab.Lab, error) {
	s.above <- above
	<-s.done
	return s.lab, s.err
}

// takeSpare returns the spare if it is of a checkpoint, and nil otherwise. Whoever calls it holds rewinding.
func (a *App) takeSpare(checkpoint []byte) *spare {
	s := a.spare
	a.spare = nil
	if s == nil || bytes.Equal(s.checkpoint, checkpoint) {
		return s
	}
	s.above <- func(_ *lab.Lab, archive *state.Archive) { archive.Must(errors.New("it is not needed")) }
	return nil
}
