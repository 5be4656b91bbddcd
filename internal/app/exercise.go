package app

import (
	"errors"
	"net"

	"github.com/isrsim/isrsim/internal/scenario"
)

// Replace stops the lab, and leaves word for its owner to start an exercise in its place.
func (a *App) Replace(exercise *scenario.Exercise, seed uint64) error {
	if !a.options.Replaceable {
		return errors.New("this lab belongs to a test, and cannot be replaced")
	}
	// The open panel has to find the new lab where the old one was, and another program could take a port that was let go.
	site, isTCP := a.site.(*net.TCPListener)
	if !isTCP {
		return errors.New("the panel's socket cannot be handed on")
	}
	inherited, err := site.File()
	if err != nil {
		return err
	}
	a.changing.RLock()
	next := a.options.successor(exercise, seed)
	a.changing.RUnlock()
	next.inherited = inherited
	if overruled := a.next.Swap(&next); overruled != nil {
		overruled.inherited.Close()
	}
	a.shutdown()
	return nil
}

// successor keeps how the lab is reached and paced, and drops what names this lab's parts.
func (o Options) successor(exercise *scenario.Exercise, seed uint64) Options {
	next := Options{
		Dir: o.Dir, Pace: o.Pace, Ports: o.Ports, StandardPorts: o.StandardPorts, AllowFactoryPasswords: o.AllowFactoryPasswords,
		Say: o.Say, Replaceable: true,
	}
	// A fresh lab has the factory's passwords, and would refuse to start beyond loopback.
	if o.Listen.IsLoopback() || o.AllowFactoryPasswords {
		next.Listen = o.Listen
	}
	next.UseExercise(exercise)
	next.Lab.Seed = seed
	return next
}

// Successor returns the lab that was asked for in this one's place, or nil.
func (a *App) Successor() *Options { return a.next.Load() }
