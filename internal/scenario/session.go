package scenario

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/loop"
	"github.com/isrsim/isrsim/internal/script"
)

// settling is how much virtual time a check gives the lab to finish what is under way.
const settling = 10 * time.Minute

// Session is an exercise that is being done.
type Session struct {
	exercise *Exercise
	lab      *lab.Lab
	loop     *loop.Loop
	run      script.Runner
	// conduct belongs to the world.
	conduct *conduct

	// turn lets one hint, check or solution go on at a time, and guards the rest.
	turn       sync.Mutex
	hintsShown int
	shown      bool
}

// Ticket is all that the trainee may know so far.
type Ticket struct {
	Summary
	Seed      uint64   `json:"seed"`
	Text      string   `json:"ticket"`
	Hints     []string `json:"hints" doc:"Those that have been asked for"`
	HintsLeft int      `json:"hints_left"`
}

// Begin plays the exercise's setup in its booted lab, wipes the traces from the journal, and starts to watch the trainee.
func Begin(ctx context.Context, exercise *Exercise, l *lab.Lab, world *loop.Loop, run script.Runner) (*Session, error) {
	s := &Session{exercise: exercise, lab: l, loop: world, run: run}
	var report script.Report
	err := s.hurry(ctx, func() { report = s.play(ctx, exercise.file.Setup...) })
	if err = cmp.Or(err, firstFailure(report.Steps)); err != nil {
		return nil, fmt.Errorf("the exercise's setup: %w", err)
	}
	s.conduct, err = loop.Get(world, func() (*conduct, error) {
		l.Journal.Clear()
		return watch(l, exercise.file.MayDisturb, exercise.file.MayReplace)
	})
	return s, err
}

// hurry does work with the clock stopped, so that waiting takes no wall time, and leaves the lab settled.
func (s *Session) hurry(ctx context.Context, work func()) error {
	var pace loop.Pace
	if err := s.loop.Do(func() { pace = s.loop.Pace(); s.loop.SetPace(loop.Manual) }); err != nil {
		return err
	}
	defer func() { _ = s.loop.Do(func() { s.loop.SetPace(pace) }) }()
	work()
	return s.settle(ctx)
}

// play runs steps until one fails.
func (s *Session) play(ctx context.Context, steps ...script.Step) script.Report {
	return script.Script{Steps: steps}.Play(ctx, s.run, func(script.Result) {})
}

func firstFailure(results []script.Result) error {
	for _, result := range results {
		if result.Verdict == script.Failed {
			return fmt.Errorf("%s: %s: %.300s", result.Step, result.Reason, strings.TrimSpace(result.Output))
		}
	}
	return nil
}

// settle lets a lab be that never does: the grade then says so.
func (s *Session) settle(ctx context.Context) error {
	if err := s.loop.Settle(ctx, settling); !errors.Is(err, loop.ErrUnsettled) {
		return err
	}
	return nil
}

// Ticket returns the ticket, and the hints shown so far.
func (s *Session) Ticket() Ticket {
	s.turn.Lock()
	defer s.turn.Unlock()
	return s.ticket()
}

func (s *Session) ticket() Ticket {
	hints := s.exercise.file.Hints
	return Ticket{s.exercise.Summary, s.lab.Clock.Seed(), s.exercise.file.Ticket, append([]string{}, hints[:s.hintsShown]...), len(hints) - s.hintsShown}
}

// Hint shows one more hint, if there is one.
func (s *Session) Hint() Ticket {
	s.turn.Lock()
	defer s.turn.Unlock()
	s.hintsShown = min(s.hintsShown+1, len(s.exercise.file.Hints))
	return s.ticket()
}

// Walkthrough is a worked solution as it was played.
type Walkthrough struct {
	Steps []Played `json:"steps"`
	Grade Grade    `json:"grade"`
}

// Played is one step of it.
type Played struct {
	Why     string `json:"why,omitempty"`
	Command string `json:"command"`
	Output  string `json:"output"`
}

// Solve plays the worked solution, with the commands that a trainee would use.
// It goes on after a step that fails, since the trainee may have done that one already.
func (s *Session) Solve(ctx context.Context) (Walkthrough, error) {
	s.turn.Lock()
	defer s.turn.Unlock()
	grade, err := s.grade(ctx)
	if err != nil || grade.Solved {
		return Walkthrough{Steps: []Played{}, Grade: grade}, err
	}
	s.shown = true
	var played Walkthrough
	var results []script.Result
	err = s.hurry(ctx, func() {
		for _, step := range s.exercise.file.Solution {
			result := s.play(ctx, step).Steps[0]
			if results = append(results, result); result.Verdict == script.Failed {
				result.Output += "(This step does not fit the lab as it now stands, and is passed over: " + result.Reason + ".)\n"
			}
			played.Steps = append(played.Steps, Played{step.Name, step.Command(), result.Output})
		}
	})
	if err != nil {
		return Walkthrough{}, err
	}
	played.Grade, err = s.grade(ctx)
	if failure := firstFailure(results); err == nil && failure != nil && !played.Grade.Solved {
		return Walkthrough{}, fmt.Errorf("the worked solution does not fit the lab as it now stands; start the exercise again to see it (%w)", failure)
	}
	if err == nil && !played.Grade.Solved {
		played.Steps = append(played.Steps, s.unmetGoals(ctx)...)
	}
	return played, err
}

// unmetGoals shows what a check keeps from the trainee, since only that tells an instructor of a mistake in a goal.
func (s *Session) unmetGoals(ctx context.Context) (unmet []Played) {
	for _, g := range s.exercise.file.Goals {
		if result := s.play(ctx, g.Step).Steps[0]; result.Verdict == script.Failed {
			unmet = append(unmet, Played{"This goal is still not met.", g.Command(), fmt.Sprintf("(%s.)\n", result.Reason)})
		}
	}
	return unmet
}
