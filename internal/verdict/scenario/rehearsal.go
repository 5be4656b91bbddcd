package scenario

import (
	"context"
	"log"

	"github.com/isrsim/isrsim/internal/sim/loop"
)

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
	for _, each := range s.exercise.solution {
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
