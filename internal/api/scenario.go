package api

import (
	"cmp"
	"context"
	"errors"

	"github.com/isrsim/isrsim/internal/scenario"
)

var _ = view("/v1/scenario/list", "List the built-in exercises", func(context.Context, *Server, None) ([]scenario.Summary, error) {
	return scenario.List(), nil
})

// StartRequest names a built-in exercise.
type StartRequest struct {
	Name string  `json:"name" maxLength:"64"`
	Seed *uint64 `json:"seed,omitempty" doc:"1 if left out"`
}

// This one answers before the lab is replaced.
var _ = action("/v1/scenario/start", "End this lab, and start an exercise's at the same address", func(_ context.Context, s *Server, in StartRequest) (Done, error) {
	seed := *cmp.Or(in.Seed, new(uint64(1)))
	exercise, err := scenario.Builtin(in.Name, seed)
	if err != nil {
		return Done{}, err
	}
	return Done{"starting " + exercise.Name}, s.Replace(exercise, seed)
})

// Ticket returns what the trainee has been told.
var Ticket = view("/v1/scenario", "Read the running exercise's ticket", inExercise(func(session *scenario.Session, _ context.Context) (scenario.Ticket, error) {
	return session.Ticket(), nil
}))

// Hint shows one more hint.
var Hint = action("/v1/scenario/hint", "Show the next hint", inExercise(func(session *scenario.Session, _ context.Context) (scenario.Ticket, error) {
	return session.Hint(), nil
}))

// Check grades the lab.
var Check = action("/v1/scenario/check", "Let the lab settle, and grade it", inExercise((*scenario.Session).Check))

// Solve plays the worked solution.
var Solve = action("/v1/scenario/solve", "Play the worked solution", inExercise((*scenario.Session).Solve))

func inExercise[Out any](f func(*scenario.Session, context.Context) (Out, error)) handler[None, Out] {
	return func(ctx context.Context, s *Server, _ None) (out Out, err error) {
		session := s.Exercise.Load()
		if session == nil {
			return out, errors.New("this lab is no exercise; start one with `scenario start NAME`, at the lab console or after `isrsim down`")
		}
		return f(session, ctx)
	}
}
