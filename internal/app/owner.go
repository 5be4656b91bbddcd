package app

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/isrsim/isrsim/internal/files/record"
	"github.com/isrsim/isrsim/internal/lab/room"
	"github.com/isrsim/isrsim/internal/sim/loop"
	"github.com/isrsim/isrsim/internal/verdict/scenario"
)

// Owner keeps a lab, and each that is started in its place.
type Owner struct {
	mutex   sync.Mutex
	present *App
	// replaced is closed when another lab has taken the present one's place, or none will.
	replaced chan struct{}
}

// Own starts a lab and keeps it. ended is told when the last lab has freed its folder, and why if it failed to start.
func Own(ctx context.Context, options Options, ended func(error)) (*Owner, error) {
	options.isOwned = true
	first, err := Start(ctx, options)
	if err != nil {
		return nil, err
	}
	o := &Owner{present: first, replaced: make(chan struct{})}
	go func() { ended(o.keep(ctx, first)) }()
	return o, nil
}

func (o *Owner) keep(ctx context.Context, running *App) (err error) {
	for running != nil {
		<-running.ctx.Done()
		running.Close()
		next := running.next.Load()
		running = nil
		if next != nil && ctx.Err() == nil {
			running, err = Start(ctx, *next)
		}
		o.mutex.Lock()
		close(o.replaced)
		o.present, o.replaced = running, make(chan struct{})
		o.mutex.Unlock()
	}
	return err
}

// Present waits while one lab takes another's place. It fails once the last has ended.
func (o *Owner) Present() (*App, error) {
	for {
		o.mutex.Lock()
		running, replaced := o.present, o.replaced
		o.mutex.Unlock()
		if running == nil {
			return nil, loop.ErrStopped
		}
		if running.ctx.Err() == nil {
			return running, nil
		}
		<-replaced
	}
}

// Replace returns when an exercise's lab, or for nil a plain one, runs in place of the present one.
func (o *Owner) Replace(exercise *scenario.Exercise, seed uint64) error {
	running, err := o.Present()
	if err != nil {
		return err
	}
	if err := running.replace(exercise, seed); err != nil {
		return err
	}
	_, err = o.Present()
	return err
}

// replace stops the lab, and leaves word for its owner to start an exercise in its place, or for nil a plain lab.
func (a *App) replace(exercise *scenario.Exercise, seed uint64) error {
	if !a.options.isOwned {
		return errors.New("this lab belongs to a test, and cannot be replaced")
	}
	a.changing.RLock()
	next, err := a.options.successor(exercise, seed)
	a.changing.RUnlock()
	if err != nil {
		return err
	}
	// The open panel has to find the new lab where the old one was, and another program could take a port that was let go.
	next.inherited, err = copyOf(a.site)
	if err != nil {
		return err
	}
	if overruled := a.next.Swap(&next); overruled != nil {
		overruled.inherited.Close()
	}
	a.shutdown()
	return nil
}

// successor keeps how the lab is reached and paced, and drops what names this lab's parts.
func (o Options) successor(exercise *scenario.Exercise, seed uint64) (Options, error) {
	next := Options{
		Dir: o.Dir, Pace: o.Pace, Ports: o.Ports, StandardPorts: o.StandardPorts, AllowFactoryPasswords: o.AllowFactoryPasswords,
		Say: o.Say, isOwned: true, Exercises: o.Exercises, Seat: o.Seat,
	}
	// A fresh lab has the factory's passwords, and would refuse to start beyond loopback.
	if o.Listen.IsLoopback() || o.AllowFactoryPasswords {
		next.Listen = o.Listen
	}
	next.plain = o.plainLab()
	var err error
	switch {
	case exercise != nil:
		next.UseExercise(exercise)
		next.Lab.Seed = seed
	case o.Seat.isSet():
		next.Lab.Seed = room.DefaultSeed
		err = next.UseLab(o.Seat.Lab)
	default:
		err = next.useOrigin(next.plain)
	}
	return next, err
}

// plainLab returns the lab to which one goes back from an exercise: the one that ran before, a drill's own, or the default.
func (o Options) plainLab() record.Origin {
	if o.Exercise == nil {
		plain := o.origin
		plain.Epoch, plain.Cold = time.Time{}, false
		return plain
	}
	if o.plain.Seed != 0 || o.plain.Lab != "" {
		return o.plain
	}
	ground := o.Exercise.Ground()
	return record.Origin{Lab: ground.Lab, Profiles: ground.Profiles, Files: ground.Files, Seed: room.DefaultSeed, Imported: o.origin.Imported}
}
