package scenario

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"strings"
	"time"

	"github.com/isrsim/isrsim/internal/control/script"
	"github.com/isrsim/isrsim/internal/sim/loop"
)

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
	if err := s.note(progress{Solution: true}); err != nil {
		return Walkthrough{}, err
	}
	s.keep(func(a *Attempt) { a.noteHelp(0, true) })
	var played Walkthrough
	var failure error
	err = s.hurry(ctx, func() error {
		for _, step := range s.exercise.file.Solution {
			result := s.play(ctx, step)
			failure = cmp.Or(failure, failureOf(result))
			if result.Verdict == script.Failed {
				result.Output += "(This step does not fit the lab as it now stands, and is passed over: " + result.Reason + ".)\n"
			}
			played.Steps = append(played.Steps, Played{step.Name, step.Command(), result.Output})
		}
		return nil
	})
	if err != nil {
		return Walkthrough{}, err
	}
	played.Grade, err = s.grade(ctx)
	if err == nil && failure != nil && !played.Grade.Solved {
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
		if result := s.play(ctx, g.Step); result.Verdict == script.Failed {
			unmet = append(unmet, Played{"This goal is still not met.", g.Command(), fmt.Sprintf("(%s.)\n", result.Reason)})
		}
	}
	return unmet
}

// afterwards is how long a repair has to hold.
const afterwards = 10 * time.Minute

// TrySolution fails unless a fresh exercise is unsolved, and its solution earns full marks that last.
func (s *Session) TrySolution(ctx context.Context) error {
	grade, err := s.Check(ctx)
	if err != nil {
		return err
	}
	if grade.Solved {
		return errors.New("it is solved from the start")
	}
	grade, err = s.gradeAfter(ctx, "the solution", s.exercise.file.Solution)
	if err != nil {
		return err
	}
	if !grade.Solved {
		for _, unmet := range s.unmetGoals(ctx) {
			grade.Problems = append(grade.Problems, unmet.Command+" "+strings.TrimSpace(unmet.Output))
		}
		return fmt.Errorf("the solution does not solve it: %s", strings.Join(grade.Problems, " "))
	}
	if len(grade.Deductions) > 0 {
		return fmt.Errorf("the solution loses points: %s", grade.Deductions[0].Reason)
	}
	return nil
}

// TryWrongRepair fails if that solves a fresh exercise.
func (s *Session) TryWrongRepair(ctx context.Context) error {
	grade, err := s.gradeAfter(ctx, "the wrong repair", s.exercise.file.Wrong)
	if err == nil && grade.Solved {
		return errors.New("the wrong repair solves it")
	}
	return err
}

func (s *Session) gradeAfter(ctx context.Context, what string, steps []script.Step) (Grade, error) {
	if err := s.playAll(ctx, steps); err != nil {
		return Grade{}, fmt.Errorf("a step of %s fails: %w", what, err)
	}
	if err := s.loop.Advance(ctx, afterwards); err != nil {
		return Grade{}, err
	}
	return s.Check(ctx)
}

// neededHarm is what the worked solution does in a lab of its own. That is only played once there is harm that it might excuse.
// A drill needs none, since its repairs touch only suspects.
func (s *Session) neededHarm(ctx context.Context, harm Harm) Harm {
	e := s.exercise
	if !harm.mayBeNeeded() || e.Argument == drillPath || s.isRehearsal.Load() {
		return Harm{}
	}
	e.rehearsing.Lock()
	defer e.rehearsing.Unlock()
	if e.needed.Victims == nil {
		// A caller who gives up must not leave the next one to start again.
		needed, err := s.desk.Rehearse(context.WithoutCancel(ctx), e, s.lab.Clock.Seed())
		if err != nil {
			log.Printf("the worked solution cannot be played, so nothing that it does is free: %v", err)
			needed = newHarm()
		}
		e.needed = needed
	}
	return e.needed
}

// HarmOfSolution plays the worked solution in a fresh exercise. Every setting that it changes counts as lost.
func (s *Session) HarmOfSolution(ctx context.Context) (Harm, error) {
	s.isRehearsal.Store(true)
	before, err := loop.Get(s.loop, func() (map[string]settings, error) { return allSettings(s.lab), nil })
	if err != nil {
		return Harm{}, err
	}
	for _, each := range s.exercise.file.Solution {
		s.play(ctx, each) // `scenario test` reports a step that fails
	}
	if err := s.catchUp(ctx); err != nil {
		return Harm{}, err
	}
	return loop.Get(s.loop, func() (Harm, error) {
		harm := s.conduct.harm()
		harm.Victims[SettingsLost] = changedSettings(s.lab, before)
		return harm, nil
	})
}
