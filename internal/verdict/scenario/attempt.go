package scenario

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/base/wake"
	"github.com/isrsim/isrsim/internal/sim/loop"
)

// timeKeepingInterval is how much of an attempt's time a killed lab can lose.
const timeKeepingInterval = 30 * time.Second

// Open starts the exercise unless a replay has, and keeps its attempt until end is called.
func (s *Session) Open(ctx context.Context, rewound bool) (end func(), err error) {
	if !s.server.IsExercise.Load() {
		if err := s.begin(ctx); err != nil {
			return nil, err
		}
	}
	help, err := loop.Get(s.loop, func() (course, error) { return s.course, nil })
	if err != nil {
		return nil, err
	}
	s.keep(func(a *Attempt) {
		a.noteHelp(help.Hints, help.Solution)
		if rewound && !a.Solved {
			a.Rewinds++
		}
	})
	ctx, stop := context.WithCancel(ctx)
	var keeping sync.WaitGroup
	keeping.Go(func() {
		for ctx.Err() == nil {
			_, _ = s.Progress(ctx) // a lab that is stopping has only its time to add
			wake.After(ctx, timeKeepingInterval)
			if attempt := s.desk.Results.find(s.Attempt); !attempt.Solved || attempt.Unsaved != "" {
				s.keep(func(*Attempt) {})
			}
		}
	})
	return func() { stop(); keeping.Wait() }, nil
}

// noteHelp leaves a mark as it is. A solution that is played after it still counts for the next attempt.
func (a *Attempt) noteHelp(hints int, solution bool) {
	a.SolutionShown = a.SolutionShown || solution
	if !a.Solved {
		a.HintsUsed = max(a.HintsUsed, hints)
	}
}

// keep changes the attempt, and adds the time that has passed.
func (s *Session) keep(change func(*Attempt)) {
	s.counting.Lock()
	defer s.counting.Unlock()
	s.countedUntil = cmp.Or(s.countedUntil, time.Now())
	passed := time.Since(s.countedUntil).Truncate(time.Second)
	s.countedUntil = s.countedUntil.Add(passed)
	name, seed := s.exercise.Name, s.lab.Clock.Seed()
	fresh := Attempt{
		ID: s.Attempt, Exercise: name, Seed: seed, Assigned: new(s.Assigned), Deductions: []Deduction{}, Started: time.Now().UTC().Truncate(time.Second),
		SolutionShown: s.desk.Results.solutionShown(name, seed),
	}
	s.desk.Results.update(fresh, func(a *Attempt) {
		if !a.Solved {
			a.Time += text.Span(passed)
		}
		change(a)
	})
}

// Progress returns the attempt as the lab now stands, and changes nothing in the lab. The folder's results follow it.
func (s *Session) Progress(ctx context.Context) (Attempt, error) {
	attempt := s.desk.Results.find(s.Attempt)
	if attempt.Solved {
		return attempt, nil
	}
	var lastCheck []Goal
	if attempt.grade != nil {
		lastCheck = attempt.grade.Goals
	}
	now, err := s.standing(ctx, lastCheck, false)
	if err != nil {
		return attempt, err
	}
	if attempt.GoalsMet != CountMet(now.Goals) || attempt.GoalsTotal != len(now.Goals) || !slices.Equal(attempt.Deductions, now.Deductions) {
		s.keep(func(a *Attempt) { a.follow(now) })
	}
	s.counting.Lock()
	defer s.counting.Unlock()
	attempt = s.desk.Results.find(s.Attempt)
	if !attempt.Solved {
		attempt.Time += text.Span(time.Since(s.countedUntil).Truncate(time.Second))
	}
	return attempt, nil
}

// Conclude grades an attempt whose lab is about to end, so that a repair counts without a last check.
// A lab that may be resumed is left as it is, unless a check could find it solved without waiting.
func (s *Session) Conclude(ctx context.Context, forGood bool) error {
	if s.desk.Results.find(s.Attempt).Solved {
		return nil
	}
	var allMet []Goal
	for _, g := range s.exercise.file.Goals {
		allMet = append(allMet, Goal{g.text(), true})
	}
	hoped, err := s.standing(ctx, allMet, true)
	if err != nil {
		return err
	}
	if forGood || len(hoped.Problems) == 0 {
		_, err = s.Check(ctx)
	} else {
		_, err = s.Progress(ctx)
	}
	return err
}
