package scenario

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/control/script"
	"github.com/isrsim/isrsim/internal/control/subcommand"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/sim/input"
	"github.com/isrsim/isrsim/internal/sim/loop"
	"github.com/isrsim/isrsim/internal/sim/state"
	"github.com/isrsim/isrsim/internal/verdict/observe"
)

// settling is how much virtual time a check gives the lab to finish what is under way.
const settling = 10 * time.Minute

type Session struct {
	exercise *Exercise
	lab      *lab.Lab
	loop     *loop.Loop
	server   *api.Server
	desk     Desk
	planter  *planter
	// countedUntil is the wall time up to which the attempt's time has been added. counting guards it.
	countedUntil time.Time
	counting     sync.Mutex
	// turn lets one check or solution go on at a time.
	turn sync.Mutex
	// isRehearsal marks the lab in which the worked solution is played for its harm, and whose own grade does not matter.
	isRehearsal atomic.Bool

	// The rest belongs to the model's goroutine.
	course
	submit  func(input.Source, progress) error
	conduct *conduct
	// measured is the lab as it was at the event measuredAt.
	measured   condition
	measuredAt uint64
}

// course is how far an exercise has come. Attempt, Assigned and Text do not change once it has begun.
type course struct {
	// Attempt is the attempt's ID, and Text that of the ticket.
	Attempt  string `json:"attempt"`
	Assigned bool   `json:"assigned"`
	Text     string `json:"ticket"`
	Hints    int    `json:"hints"`
	Solution bool   `json:"solution"`
}

// progress is an input: the exercise begins, or the trainee has had more help.
type progress struct {
	Begin    bool   `json:"begin,omitempty"`
	Attempt  string `json:"attempt,omitempty"`
	Hints    int    `json:"hints,omitempty"`
	Solution bool   `json:"solution,omitempty"`
	// Ticket is that of a drill, which is written as it begins.
	Ticket   string `json:"ticket,omitempty"`
	Assigned bool   `json:"assigned,omitempty"`
	// Commission gives the chassis a site's settings.
	Commission bool `json:"commission,omitempty"`
}

// Attach makes a lab an exercise's. It is called on the model's goroutine, before any replay, and is followed by Open.
func Attach(exercise *Exercise, server *api.Server, desk Desk) *Session {
	s := &Session{exercise: exercise, lab: server.Lab, loop: server.Loop, server: server, desk: desk, conduct: &conduct{lab: server.Lab}}
	s.conduct.timer = s.lab.Clock.NewTimer(s.conduct.lookAtHosts)
	s.submit = input.Handle(s.lab.Clock.Door, "exercise", "", s.apply)
	return s
}

// Persist holds all that the session has gathered. Whoever loads it calls Attach first, and Open afterwards.
func (s *Session) Persist(a *state.Archive) {
	if !a.Loading() && !s.server.IsExercise.Load() {
		a.Busy("an exercise's setup")
	}
	c := s.conduct
	state.JSON(a, "course", &s.course)
	state.JSON(a, "conduct", &c.ledger)
	c.timer.Persist(a, "look")
	if a.Loading() {
		a.Require(s.Attempt != "" && s.Hints >= 0 && c.Spells != nil && c.Harm.Victims != nil && c.Harm.CutOffFor != nil, "the exercise has not begun")
		s.Hints = min(s.Hints, len(s.exercise.file.Hints))
		c.Harm = c.Harm.clone()
		a.Finally(c.watch)
		s.server.IsExercise.Store(true)
	}
}

func (s *Session) apply(p progress, note *input.Note) error {
	if p.Begin {
		return s.startWatching(p)
	}
	before := s.course
	s.Hints = max(before.Hints, min(p.Hints, len(s.exercise.file.Hints)))
	s.Solution = before.Solution || p.Solution
	// What has been read cannot be unread.
	note.Lasting, note.Unchanged = true, s.course == before
	return nil
}

func (s *Session) startWatching(p progress) error {
	f := &s.exercise.file
	for _, name := range slices.Concat(f.MayDisturb, f.MayReplace) {
		if _, err := s.lab.Resolve(name); err != nil {
			return fmt.Errorf("the exercise's may_disturb or may_replace: %w", err)
		}
	}
	if p.Commission {
		if err := commission(s.lab); err != nil {
			return err
		}
	}
	s.lab.Journal.Clear()
	s.course = course{Attempt: p.Attempt, Assigned: p.Assigned, Text: cmp.Or(p.Ticket, f.Ticket)}
	if !s.exercise.isOwn() {
		s.Text += logins(s.lab)
	}
	s.conduct.begin()
	s.conduct.mayDisturb(f.MayDisturb)
	s.conduct.mayReplace(f.MayReplace)
	s.conduct.spareSuspects()
	s.conduct.watch()
	s.server.IsExercise.Store(true)
	return nil
}

// begin plays the exercise's setup in its booted lab, wipes the traces from the journal, and starts to watch the trainee.
func (s *Session) begin(ctx context.Context) error {
	usual, err := s.look()
	if err != nil {
		return err
	}
	if err := s.hurry(ctx, func() error { return s.playAll(ctx, s.exercise.file.Setup) }); err != nil {
		return fmt.Errorf("the exercise's setup: %w", err)
	}
	first := progress{Begin: true, Attempt: rand.Text(), Assigned: s.exercise.Assigned, Commission: !s.exercise.isOwn()}
	if s.exercise.Argument == drillPath {
		first.Ticket, err = s.writeTicket(ctx, usual)
		if err != nil {
			return err
		}
	}
	err = s.note(first)
	if err != nil || first.Assigned {
		return err
	}
	// To start again is no way out of what the instructor has added.
	for _, f := range s.desk.Results.lastPlanted(s.exercise.Name, s.lab.Clock.Seed()) {
		_, _ = s.planter.add(ctx, f.AddFault) // it may have been in a part that the trainee had added
	}
	return nil
}

func (s *Session) look() (observe.Sight, error) {
	return loop.Get(s.loop, func() (observe.Sight, error) { return observe.Look(s.lab), nil })
}

func (s *Session) note(p progress) error {
	_, err := loop.Get(s.loop, func() (struct{}, error) { return struct{}{}, s.submit(input.Exercise, p) })
	return err
}

// hurry does work with the clock stopped, so that waiting takes no wall time, and leaves the lab settled.
func (s *Session) hurry(ctx context.Context, work func() error) error {
	var pace loop.Pace
	if err := s.loop.Do(func() { pace = s.loop.Pace(); s.loop.SetPace(loop.Manual) }); err != nil {
		return err
	}
	defer func() { _ = s.loop.Do(func() { s.loop.SetPace(pace) }) }()
	if err := work(); err != nil {
		return err
	}
	return s.settle(ctx)
}

// settle lets a lab be that never does: the grade then says so.
func (s *Session) settle(ctx context.Context) error {
	if err := s.loop.Settle(ctx, settling); !errors.Is(err, loop.ErrUnsettled) {
		return err
	}
	return nil
}

func (s *Session) play(ctx context.Context, step script.Step) script.Result {
	return (&script.Player{Run: s.run}).Step(ctx, step)
}

// playAll does steps until one fails, and says why it did.
func (s *Session) playAll(ctx context.Context, steps []script.Step) error {
	for _, step := range steps {
		if err := failureOf(s.play(ctx, step)); err != nil {
			return err
		}
	}
	return nil
}

func failureOf(result script.Result) error {
	if result.Verdict != script.Failed {
		return nil
	}
	return fmt.Errorf("%s: %s: %.300s", result.Step, result.Reason, strings.TrimSpace(result.Output))
}

// run runs a step's command. It calls the lab's operations directly.
func (s *Session) run(ctx context.Context, args []string) script.Output {
	if s.exercise.Untrusted && !subcommand.StaysInLab(args) {
		return script.Output{Status: subcommand.ExitRefused, Stderr: "an exercise that came in a recording may not run programs or use files\n"}
	}
	return subcommand.Capture(ctx, subcommand.Invocation{Dir: string(s.desk.Dir), Source: input.Exercise, Server: s.server}, args)
}
