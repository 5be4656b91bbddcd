package app

import (
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/sim/input"
	"github.com/isrsim/isrsim/internal/sim/loop"
)

// Borrow stops the lab, and lets the caller's own goroutine use it until release. A change is noted in the history, and outlasts a later rewind only through the checkpoint that follows it.
func (a *App) Borrow() (_ *lab.Lab, release func(), err error) {
	r := a.running()
	lent, returned, over := make(chan struct{}), make(chan struct{}), make(chan struct{})
	go func() {
		defer close(over)
		changed := false
		_ = r.loop.Do(func() {
			before := r.recorder.Take()
			close(lent)
			<-returned
			r.lab.Clock.RunFor(0)
			changed = r.recorder.Take().Differences(before) != nil
			if changed {
				input.Remark(r.lab.Clock.Door, input.Test, input.Digest, "a change made directly from Go", struct{}{})
			}
		})
		if changed {
			_ = r.checkpoint(func() {})
		}
	}()
	select {
	case <-lent:
		return r.lab, func() {
			close(returned)
			<-over
		}, nil
	case <-over:
		return nil, nil, loop.ErrStopped
	}
}
