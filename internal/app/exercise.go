package app

import (
	"cmp"
	"errors"
	"log"
	"net"

	"github.com/isrsim/isrsim/internal/lab/spec"
	"github.com/isrsim/isrsim/internal/verdict/scenario"
)

// Replace stops the lab, and leaves word for its owner to start an exercise in its place.
func (a *App) Replace(exercise *scenario.Exercise, seed uint64) error {
	if !a.options.Replaceable {
		return errors.New("this lab belongs to a test, and cannot be replaced")
	}
	a.changing.RLock()
	next := a.options.successor(exercise, seed)
	a.changing.RUnlock()
	// The open panel has to find the new lab where the old one was, and another program could take a port that was let go.
	if site, listens := a.site.(*net.TCPListener); listens {
		inherited, err := site.File()
		if err != nil {
			return err
		}
		next.inherited = inherited
	}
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
		Say: o.Say, Replaceable: true, Exercises: o.Exercises, Seat: o.Seat,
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

// attachExercise runs inside the world, before any replay.
func (r *run) attachExercise() {
	a, options := r.app, r.options
	if a.results == nil {
		var err error
		a.results, err = scenario.OpenResults(options.Dir)
		if err != nil {
			log.Print(err)
		}
	}
	desk := scenario.Desk{
		Dir: options.Dir, Library: a.Library(), Results: a.results,
		Ground:  scenario.Ground{Lab: cmp.Or(options.origin.Lab, spec.DefaultPreset), Profiles: options.origin.Profiles, Files: options.origin.Files},
		Replace: a.Replace, History: r.historyLines,
	}
	if options.Exercise != nil {
		desk.Ground = options.Exercise.Ground()
		r.exercise = scenario.Attach(options.Exercise, r.server, desk)
	}
	if options.Seat.isSet() {
		desk.Ground = scenario.Ground{Lab: cmp.Or(options.Seat.Lab, spec.DefaultPreset)}
	}
	r.showSeatAddresses()
	r.exerciseRoutes = append(scenario.Routes(r.exercise, desk), scenario.AllowPlanting(r.server, r.exercise))
}

// openExercise begins the run's exercise if it has one, and keeps its attempt.
func (r *run) openExercise() error {
	if r.exercise == nil {
		return nil
	}
	end, err := r.exercise.Open(r.ctx, r.rewound)
	if err == nil {
		r.onClose(end)
	}
	return err
}

// historyLines is empty for a lab that has not started.
func (r *run) historyLines() (lines []string) {
	known, _ := r.history()
	for _, line := range known.Lines() {
		lines = append(lines, line.Text)
	}
	return lines
}

// Exercise returns the exercise as it now is, or nil. A rewind makes another.
func (a *App) Exercise() *scenario.Session { return a.running().exercise }

// Library returns the folder of the owner's own exercises.
func (a *App) Library() scenario.Library {
	return cmp.Or(a.options.Exercises, scenario.Library(a.options.Dir.Path("exercises")))
}
