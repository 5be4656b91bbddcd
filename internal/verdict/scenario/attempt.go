package scenario

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/sim/loop"
)

// timeKeepingInterval is how much of an attempt's time a killed lab can lose.
const timeKeepingInterval = 30 * time.Second

// stopwatch has the wall time that has not been added to the attempt yet.
type stopwatch struct {
	sync.Mutex
	since time.Time
}

// Open starts the exercise unless a replay has, and keeps its attempt until end is called.
func (s *Session) Open(ctx context.Context, rewound bool) (end func(), err error) {
	if !s.server.IsExercise.Load() {
		if err := s.begin(ctx); err != nil {
			return nil, err
		}
	}
	help, err := loop.Get(s.loop, func() (progress, error) { return s.help, nil })
	if err != nil {
		return nil, err
	}
	s.keep(func(a *Attempt) {
		a.noteHelp(help)
		if rewound && !a.Solved {
			a.Rewinds++
		}
	})
	ctx, stop := context.WithCancel(ctx)
	var keeping sync.WaitGroup
	keeping.Go(func() {
		for ctx.Err() == nil {
			select {
			case <-ctx.Done():
			case <-time.After(timeKeepingInterval):
			}
			if attempt := s.desk.Results.find(s.attempt); !attempt.Solved || attempt.Unsaved != "" {
				s.keep(func(*Attempt) {})
			}
		}
	})
	return func() { stop(); keeping.Wait() }, nil
}

func (a *Attempt) noteHelp(help progress) {
	if !a.Solved {
		a.HintsUsed, a.SolutionShown = max(a.HintsUsed, help.Hints), a.SolutionShown || help.Solution
	}
}

// keep changes the attempt, and adds the time that has passed.
func (s *Session) keep(change func(*Attempt)) {
	s.watch.Lock()
	defer s.watch.Unlock()
	if s.watch.since.IsZero() {
		s.watch.since = time.Now()
	}
	passed := time.Since(s.watch.since).Truncate(time.Second)
	s.watch.since = s.watch.since.Add(passed)
	name, seed := s.exercise.Name, s.lab.Clock.Seed()
	fresh := Attempt{
		ID: s.attempt, Exercise: name, Seed: seed, Deductions: []Deduction{}, Started: time.Now().UTC().Truncate(time.Second),
		SolutionShown: s.desk.Results.solutionShown(name, seed),
	}
	s.desk.Results.update(fresh, func(a *Attempt) {
		if !a.Solved {
			a.Time += text.Span(passed)
		}
		change(a)
	})
}

// Progress returns the attempt as the lab now stands, and changes nothing.
func (s *Session) Progress(context.Context) (Attempt, error) {
	s.watch.Lock()
	attempt := s.desk.Results.find(s.attempt)
	passed := time.Since(cmp.Or(s.watch.since, time.Now())).Truncate(time.Second)
	s.watch.Unlock()
	if attempt.Solved {
		return attempt, nil
	}
	attempt.Time += text.Span(passed)
	return loop.Get(s.loop, func() (Attempt, error) {
		// Following every pair of hosts is too much work to do again while nothing happens.
		if last := s.lab.Journal.Last(); s.cachedGrade == nil || s.cachedAt != last {
			grade, err := s.quickGrade()
			if err != nil {
				return attempt, err
			}
			s.cachedGrade, s.cachedAt = &grade, last
		}
		attempt.GoalsMet, attempt.GoalsTotal, attempt.Deductions = CountMet(s.cachedGrade.Goals), len(s.cachedGrade.Goals), s.cachedGrade.Deductions
		return attempt, nil
	})
}
