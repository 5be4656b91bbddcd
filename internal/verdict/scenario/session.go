package scenario

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/control/script"
	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/sim/input"
	"github.com/isrsim/isrsim/internal/sim/loop"
	"github.com/isrsim/isrsim/internal/sim/state"
	"github.com/isrsim/isrsim/internal/verdict/observe"
)

// settling is how much virtual time a check gives the lab to finish what is under way.
const settling = 10 * time.Minute

// Session is an exercise that is being done.
type Session struct {
	exercise *Exercise
	lab      *lab.Lab
	loop     *loop.Loop
	server   *api.Server
	desk     Desk
	planter  *planter
	watch    stopwatch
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

// Ticket is all that the trainee may know so far.
type Ticket struct {
	Summary
	Seed             uint64   `json:"seed"`
	Assigned         bool     `json:"assigned,omitempty" doc:"The instructor started it"`
	Text             string   `json:"ticket"`
	Hints            []string `json:"hints" doc:"Those that have been asked for"`
	HintsLeft        int      `json:"hints_left"`
	Grade            *Grade   `json:"grade,omitempty" doc:"That of the last check"`
	SolutionWithheld bool     `json:"solution_withheld,omitempty" doc:"The caller is a trainee in a class, and may not have the solution played"`
}

// Attach makes a lab an exercise's. It is called on the model's goroutine, before any replay, and is followed by Open.
func Attach(exercise *Exercise, server *api.Server, desk Desk) *Session {
	s := &Session{exercise: exercise, lab: server.Lab, loop: server.Loop, server: server, desk: desk, conduct: newConduct(server.Lab)}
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
	if err := s.hurry(ctx, func() error { return s.playAll(ctx, s.exercise.setup) }); err != nil {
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

// writeTicket measures a drill's own lab. It looks twice and takes the better sight, since a link that flaps may happen to be down.
func (s *Session) writeTicket(ctx context.Context, usual observe.Sight) (string, error) {
	first, err := s.look()
	if err != nil {
		return "", err
	}
	if err := s.hurry(ctx, func() error { return s.loop.Advance(ctx, fabric.Beat/2) }); err != nil {
		return "", err
	}
	second, err := s.look()
	if second.UnreachablePairs() > first.UnreachablePairs() || second.JoinedHosts < first.JoinedHosts {
		second = first
	}
	return drillTicket(usual, second), err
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

// Ticket returns the ticket, and the hints shown so far.
func (s *Session) Ticket(ctx context.Context) (Ticket, error) {
	ticket, err := loop.Get(s.loop, func() (Ticket, error) { return s.ticket(), nil })
	ticket.Grade, ticket.SolutionWithheld = s.desk.Results.find(s.Attempt).grade, api.IsTrainee(ctx)
	return ticket, err
}

func (s *Session) ticket() Ticket {
	hints, shown := s.exercise.file.Hints, s.Hints
	return Ticket{
		Summary: s.exercise.Summary, Seed: s.lab.Clock.Seed(), Assigned: s.Assigned, Text: s.Text,
		Hints: append([]string{}, hints[:shown]...), HintsLeft: len(hints) - shown,
	}
}

// logins tells the factory's passwords of each firmware in the lab that still has them.
func logins(l *lab.Lab) (told string) {
	var known []*chassis.Firmware
	for _, sw := range l.AllChassis() {
		firmware := sw.Firmware()
		isChanged := func(a chassis.Account) bool { return !a.HasFactoryPassword() }
		if firmware == nil || slices.Contains(known, firmware) || slices.ContainsFunc(sw.Config().Access.Accounts, isChanged) {
			continue
		}
		where := "Login"
		if len(known) > 0 {
			where = "Login at " + sw.Name() + " and its like"
		}
		told += fmt.Sprintf("\n%s: `%s`, password `%s`.", where, firmware.Operator, firmware.FactoryPassword(firmware.Operator))
		if firmware.Superuser != firmware.Operator {
			told += fmt.Sprintf(" The password of `%s` is `%s`.", firmware.Superuser, firmware.FactoryPassword(firmware.Superuser))
		}
		told, known = told+"\n", append(known, firmware)
	}
	return told
}

// Hint shows one more hint, if there is one.
func (s *Session) Hint(ctx context.Context) (Ticket, error) {
	hints, err := loop.Get(s.loop, func() (int, error) {
		err := s.submit(input.Exercise, progress{Hints: s.Hints + 1})
		return s.Hints, err
	})
	if err != nil {
		return Ticket{}, err
	}
	s.keep(func(a *Attempt) { a.noteHelp(hints, false) })
	return s.Ticket(ctx)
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
	if err := s.note(progress{Solution: true}); err != nil {
		return Walkthrough{}, err
	}
	s.keep(func(a *Attempt) { a.noteHelp(0, true) })
	var played Walkthrough
	var failure error
	err = s.hurry(ctx, func() error {
		for _, step := range s.exercise.solution {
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
		if result := s.play(ctx, step{Step: g.Step}); result.Verdict == script.Failed {
			unmet = append(unmet, Played{"This goal is still not met.", g.Command(), fmt.Sprintf("(%s.)\n", result.Reason)})
		}
	}
	return unmet
}
