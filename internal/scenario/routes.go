package scenario

import (
	"cmp"
	"context"
	"errors"

	"github.com/isrsim/isrsim/internal/api"
)

// StartRequest names a built-in exercise.
type StartRequest struct {
	Name string  `json:"name" maxLength:"64"`
	Seed *uint64 `json:"seed,omitempty" doc:"1 if left out"`
}

// The operations on the running exercise.
var (
	ReadTicket   = api.Get[api.None, Ticket]("/v1/scenario", "Read the running exercise's ticket")
	NextHint     = api.Post[api.None, Ticket]("/v1/scenario/hint", "Show the next hint")
	CheckLab     = api.Post[api.None, Grade]("/v1/scenario/check", "Let the lab settle, and grade it")
	PlaySolution = api.Post[api.None, Walkthrough]("/v1/scenario/solve", "Play the worked solution")
)

// Routes returns what the control API offers of exercises. session is nil in a lab that is
// none. replace asks for an exercise's lab in this one's place, and does not wait.
func Routes(session *Session, replace func(*Exercise, uint64) error) []api.Route {
	list := api.Get[api.None, []Summary]("/v1/scenario/list", "List the built-in exercises")
	start := api.Post[StartRequest, api.Done]("/v1/scenario/start", "End this lab, and start an exercise's at the same address")
	return []api.Route{
		list.ServedBy(func(context.Context, api.None) ([]Summary, error) { return List(), nil }),
		// This one answers before the lab is replaced.
		start.ServedBy(func(_ context.Context, in StartRequest) (api.Done, error) {
			seed := *cmp.Or(in.Seed, new(uint64(1)))
			exercise, err := Builtin(in.Name, seed)
			if err != nil {
				return api.Done{}, err
			}
			return api.Done{Message: "starting " + exercise.Name}, replace(exercise, seed)
		}),
		inExercise(session, ReadTicket, (*Session).Ticket),
		inExercise(session, NextHint, (*Session).Hint),
		inExercise(session, CheckLab, (*Session).Check),
		inExercise(session, PlaySolution, (*Session).Solve),
	}
}

func inExercise[Out any](session *Session, operation api.Operation[api.None, Out], serve func(*Session, context.Context) (Out, error)) api.Route {
	return operation.ServedBy(func(ctx context.Context, _ api.None) (out Out, err error) {
		if session == nil || !session.server.IsExercise.Load() {
			return out, errors.New("this lab is no exercise; start one with `scenario start NAME`, at the lab console or after `isrsim down`")
		}
		return serve(session, ctx)
	})
}
