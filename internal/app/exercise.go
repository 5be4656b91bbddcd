package app

import (
	"cmp"
	"context"
	"errors"
	"log"
	"net"
	"os"
	"time"

	"github.com/isrsim/isrsim/internal/base/labdir"
	"github.com/isrsim/isrsim/internal/files/record"
	"github.com/isrsim/isrsim/internal/lab/room"
	"github.com/isrsim/isrsim/internal/lab/spec"
	"github.com/isrsim/isrsim/internal/sim/loop"
	"github.com/isrsim/isrsim/internal/verdict/scenario"
)

// Replace stops the lab, and leaves word for its owner to start an exercise in its place, or for nil a plain lab.
func (a *App) Replace(exercise *scenario.Exercise, seed uint64) error {
	if !a.options.Replaceable {
		return errors.New("this lab belongs to a test, and cannot be replaced")
	}
	a.changing.RLock()
	next, err := a.options.successor(exercise, seed)
	a.changing.RUnlock()
	if err != nil {
		return err
	}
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
func (o Options) successor(exercise *scenario.Exercise, seed uint64) (Options, error) {
	next := Options{
		Dir: o.Dir, Pace: o.Pace, Ports: o.Ports, StandardPorts: o.StandardPorts, AllowFactoryPasswords: o.AllowFactoryPasswords,
		Say: o.Say, Replaceable: true, Exercises: o.Exercises, Seat: o.Seat,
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

// Successor returns the lab that was asked for in this one's place, or nil.
func (a *App) Successor() *Options { return a.next.Load() }

// attachExercise runs on the model's goroutine, before any replay.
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
		InClass: options.Seat.isSet(), Replace: a.Replace, History: r.historyLines, Rehearse: rehearse,
	}
	if options.Exercise != nil {
		desk.Ground = options.Exercise.Ground()
		r.exercise = scenario.Attach(options.Exercise, r.server, desk)
	}
	if options.Seat.isSet() {
		desk.Ground = scenario.Ground{Lab: cmp.Or(options.Seat.Lab, spec.DefaultPreset)}
	}
	r.showSeatAddresses()
	r.exerciseRoutes = append(scenario.Routes(r.exercise, desk), scenario.AllowPlanting(r.server, r.exercise)...)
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

// concludeTimeout bounds the last check of an attempt.
const concludeTimeout = 20 * time.Second

// concludeExercise grades the attempt of a lab that is ending, while its host tools can still be run.
func (a *App) concludeExercise() {
	r := a.running()
	select {
	case <-r.ready:
	default:
		return
	}
	if r.exercise == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), concludeTimeout)
	defer cancel()
	if err := r.exercise.Conclude(ctx, a.Successor() != nil); err != nil {
		log.Printf("the attempt could not be graded at its end: %v", err)
	}
}

// TryExercise brings an exercise up in a folder of its own, for as long as try takes.
func TryExercise(ctx context.Context, exercise *scenario.Exercise, seed uint64, try func(*scenario.Session, context.Context) error) error {
	folder, err := os.MkdirTemp("", "isrsim-exercise")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	// As a seat it listens on no port, and sends no traps.
	options := Options{Dir: labdir.Dir(folder), Pace: loop.Manual, Seat: Seat{Name: "trial run"}}
	options.Lab.Seed = seed
	options.UseExercise(exercise)
	running, err := Start(ctx, options)
	if err != nil {
		return err
	}
	defer running.Close()
	return try(running.Exercise(), ctx)
}

func rehearse(ctx context.Context, exercise *scenario.Exercise, seed uint64) (harm scenario.Harm, err error) {
	err = TryExercise(ctx, exercise, seed, func(s *scenario.Session, ctx context.Context) (err error) {
		harm, err = s.HarmOfSolution(ctx)
		return err
	})
	return harm, err
}

// historyLines is empty for a lab that has not started.
func (r *run) historyLines() (lines []scenario.Done) {
	known, _ := r.history()
	for _, line := range known.Lines() {
		lines = append(lines, scenario.Done{At: line.At.Time, Text: line.Text, IsAction: line.Action})
	}
	return lines
}

// Exercise returns the exercise as it now is, or nil. A rewind makes another.
func (a *App) Exercise() *scenario.Session { return a.running().exercise }

// Library returns the folder of the owner's own exercises.
func (a *App) Library() scenario.Library {
	return cmp.Or(a.options.Exercises, scenario.Library(a.options.Dir.Path("exercises")))
}
