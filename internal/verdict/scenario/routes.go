package scenario

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/isrsim/isrsim/internal/base/labdir"
	"github.com/isrsim/isrsim/internal/control/api"
)

type StartRequest struct {
	Name string  `json:"name" maxLength:"64"`
	Seed *uint64 `json:"seed,omitempty" doc:"1 if left out"`
}

type DrillRequest struct {
	Level Level   `json:"level,omitempty" enum:"beginner,intermediate,advanced,expert" doc:"beginner if left out"`
	Seed  *uint64 `json:"seed,omitempty" doc:"1 if left out"`
}

var (
	ListExercises = api.Get[api.None, []Entry]("/v1/scenario/list", "List the exercises")
	readResults   = api.Get[api.None, []Attempt]("/v1/scenario/results", "List the attempts made in this folder")
	StartExercise = api.Post[StartRequest, api.Done]("/v1/scenario/start", "End this lab, and start an exercise's at the same address")
	StartDrill    = api.Post[DrillRequest, api.Done]("/v1/scenario/drill", "End this lab, and start it again with a generated incident")
	LeaveExercise = api.Post[api.None, api.Done]("/v1/scenario/leave", "End the exercise, and start a plain lab at the same address")
	ReadTicket    = api.Get[api.None, Ticket]("/v1/scenario", "Read the running exercise's ticket")
	ReadProgress  = api.Get[api.None, Attempt]("/v1/scenario/progress", "See how far the running attempt has come, without a check")
	NextHint      = api.Post[api.None, Ticket]("/v1/scenario/hint", "Show the next hint")
	CheckLab      = api.Post[api.None, Grade]("/v1/scenario/check", "Let the lab settle, and grade it")
	PlaySolution  = api.Post[api.None, Walkthrough]("/v1/scenario/solve", "Play the worked solution")
)

// Desk is what exercises need of whoever keeps the lab.
type Desk struct {
	Dir     labdir.Dir
	Library Library
	Results *Results
	// Ground is the lab on which a drill is set.
	Ground Ground
	// InClass says that the lab's owner is an instructor.
	InClass bool
	// Replace asks for an exercise's lab in this one's place, or for nil a plain one, and does not wait.
	Replace func(*Exercise, uint64) error
	// History returns what has been done.
	History func() []Done
	// Rehearse returns HarmOfSolution for a lab of its own.
	Rehearse func(context.Context, *Exercise, uint64) (Harm, error)
}

// Done is a line of the history.
type Done struct {
	At       time.Duration
	Text     string
	IsAction bool
}

// Routes returns what the control API offers of exercises. session is nil in a lab that is none.
func Routes(session *Session, desk Desk) []api.Route {
	// This answers before the lab is replaced.
	start := func(ctx context.Context, asked *uint64, prepare func(uint64) (*Exercise, error)) (api.Done, error) {
		seed := *cmp.Or(asked, new(uint64(1)))
		exercise, err := prepare(seed)
		if err != nil {
			return api.Done{}, err
		}
		exercise.Assigned = desk.InClass && !api.IsTrainee(ctx)
		return api.Done{Message: "starting " + exercise.Name}, desk.Replace(exercise, seed)
	}
	return []api.Route{
		ListExercises.ServedBy(func(ctx context.Context, _ api.None) ([]Entry, error) {
			return desk.Library.Offered(desk.Results.Attempts(), api.IsTrainee(ctx)), nil
		}),
		readResults.ServedBy(func(context.Context, api.None) ([]Attempt, error) { return desk.Results.Attempts(), nil }),
		StartExercise.ServedBy(func(ctx context.Context, in StartRequest) (api.Done, error) {
			return start(ctx, in.Seed, func(seed uint64) (*Exercise, error) { return desk.Library.named(in.Name, seed, api.IsTrainee(ctx)) })
		}),
		StartDrill.ServedBy(func(ctx context.Context, in DrillRequest) (api.Done, error) {
			return start(ctx, in.Seed, func(seed uint64) (*Exercise, error) { return desk.Ground.Drill(in.Level, seed) })
		}),
		inExercise(session, LeaveExercise, func(*Session, context.Context) (api.Done, error) {
			return api.Done{Message: "starting a plain lab"}, desk.Replace(nil, 0)
		}),
		inExercise(session, ReadTicket, (*Session).Ticket),
		inExercise(session, ReadProgress, (*Session).Progress),
		inExercise(session, NextHint, (*Session).Hint),
		inExercise(session, CheckLab, (*Session).Check),
		inExercise(session, PlaySolution, (*Session).Solve),
	}
}

func inExercise[Out any](session *Session, operation api.Operation[api.None, Out], serve func(*Session, context.Context) (Out, error)) api.Route {
	return operation.ServedBy(func(ctx context.Context, _ api.None) (out Out, err error) {
		if session == nil || !session.server.IsExercise.Load() {
			return out, errors.New("this lab is no exercise; start one with `scenario start NAME`, at the lab console or with --replace")
		}
		return serve(session, ctx)
	})
}
