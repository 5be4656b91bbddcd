package app

import (
	"cmp"
	"context"
	"log"
	"os"
	"time"

	"github.com/isrsim/isrsim/internal/base/labdir"
	"github.com/isrsim/isrsim/internal/lab/spec"
	"github.com/isrsim/isrsim/internal/sim/loop"
	"github.com/isrsim/isrsim/internal/verdict/scenario"
)

// attachExercise runs on the model's goroutine, before any replay.
func (r *run) attachExercise() scenario.Desk {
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
		InClass: options.Seat.isSet(), Replace: a.replace, History: r.historyLines, Rehearse: rehearse,
	}
	if options.Exercise != nil {
		desk.Ground = options.Exercise.Ground()
		r.exercise = scenario.Attach(options.Exercise, r.server, desk)
	}
	if options.Seat.isSet() {
		desk.Ground = scenario.Ground{Lab: cmp.Or(options.Seat.Lab, spec.DefaultPreset)}
	}
	return desk
}

// openExercise begins the run's exercise if it has one, and keeps its attempt.
func (r *run) openExercise() error {
	if r.exercise == nil {
		return nil
	}
	end, err := r.exercise.Open(r.ctx, r.rewound)
	if err == nil {
		r.closers.add(end)
	}
	return err
}

// concludeTimeout bounds the last check of an attempt.
const concludeTimeout = 20 * time.Second

// concludeExercise grades the attempt of a lab that is ending, while its host tools can still be run.
func (a *App) concludeExercise() {
	r := a.running()
	if r.checkStarted() != nil || r.exercise == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), concludeTimeout)
	defer cancel()
	if err := r.exercise.Conclude(ctx, a.next.Load() != nil); err != nil {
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
	options := Options{Dir: labdir.Dir(folder), Pace: loop.Manual, Seat: Seat{Name: "trial run"}, Throwaway: true}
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
