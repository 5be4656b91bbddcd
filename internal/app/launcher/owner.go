package launcher

import (
	"context"

	"github.com/isrsim/isrsim/internal/app"
	"github.com/isrsim/isrsim/internal/base/labdir"
	"github.com/isrsim/isrsim/internal/sim/loop"
	"github.com/isrsim/isrsim/internal/verdict/scenario"
)

// owner keeps the lab of this process, and each that is started in its place.
type owner struct {
	dir     labdir.Dir
	library scenario.Library
	// end asks the lab to stop, and cancels the commands of its console.
	end          context.CancelFunc
	replacements chan replacement
	// ended is closed when the last lab has freed its folder, and err then says why if it failed to start.
	ended chan struct{}
	err   error
}

// replacement asks for an exercise's lab in place of the running one.
type replacement struct {
	exercise *scenario.Exercise
	seed     uint64
	started  chan struct{}
}

// own takes over a lab that was started under ctx, which end cancels.
func own(ctx context.Context, end context.CancelFunc, dir labdir.Dir, running *app.App) *owner {
	o := &owner{dir: dir, library: running.Library(), end: end, replacements: make(chan replacement), ended: make(chan struct{})}
	go func() {
		defer close(o.ended)
		defer end()
		o.err = o.keep(ctx, running)
	}()
	return o
}

func (o *owner) keep(ctx context.Context, running *app.App) (err error) {
	for {
		var asked replacement
		select {
		case <-running.Stopping():
		case asked = <-o.replacements:
			err = running.Replace(asked.exercise, asked.seed)
		}
		running.Close()
		next := running.Successor()
		if next == nil || ctx.Err() != nil {
			return err
		}
		running, err = app.Start(ctx, *next)
		if err != nil {
			return err
		}
		if asked.started != nil {
			close(asked.started)
		}
	}
}

// keeps reports whether there is an owner, and its lab is the one in a folder.
func (o *owner) keeps(dir labdir.Dir) bool { return o != nil && o.dir == dir }

// replace returns when an exercise's lab runs in place of the present one.
func (o *owner) replace(exercise *scenario.Exercise, seed uint64) error {
	asked := replacement{exercise, seed, make(chan struct{})}
	select {
	case o.replacements <- asked:
	case <-o.ended:
	}
	select {
	case <-asked.started:
		return nil
	case <-o.ended:
		return loop.ErrStopped
	}
}
