package app

import (
	"errors"
	"net/url"

	"github.com/isrsim/isrsim/internal/scenario"
)

// UseExercise makes the options those of an exercise's lab, which always starts fresh and booted.
func (o *Options) UseExercise(exercise *scenario.Exercise) {
	o.Exercise, o.Spec, o.Fresh, o.Cold, o.Lab.WithoutSM = exercise, exercise.Spec, true, false, false
}

// beginExercise comes last, because the exercise's setup goes through the control API.
func (a *App) beginExercise() error {
	if a.options.Exercise == nil {
		return nil
	}
	session, err := scenario.Begin(a.ctx, a.options.Exercise, a.lab, a.loop, a.options.Commands)
	a.server.Exercise.Store(session)
	return err
}

// replace stops the lab, and leaves word for its owner to start an exercise in its place.
func (a *App) replace(exercise *scenario.Exercise, seed uint64) error {
	if !a.options.Replaceable {
		return errors.New("this lab belongs to a test, and cannot be replaced")
	}
	next := Options{
		Dir: a.options.Dir, Pace: a.options.Pace, Listen: a.options.Listen, AllowFactoryPasswords: a.options.AllowFactoryPasswords,
		Commands: a.options.Commands, Replaceable: true,
	}
	next.UseExercise(exercise)
	next.Lab.Seed = seed
	// The open panel has to find the new lab where the old one was.
	if address, err := url.Parse(a.server.Web); err == nil {
		next.Spec.Listen.Web = ":" + address.Port()
	}
	a.next.Store(&next)
	a.shutdown()
	return nil
}

// Successor returns the lab that was asked for in this one's place, or nil.
func (a *App) Successor() *Options { return a.next.Load() }
