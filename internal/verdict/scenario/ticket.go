package scenario

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/sim/input"
	"github.com/isrsim/isrsim/internal/sim/loop"
	"github.com/isrsim/isrsim/internal/verdict/observe"
)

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

func (s *Session) Ticket(ctx context.Context) (Ticket, error) {
	ticket := Ticket{Summary: s.exercise.Summary, Seed: s.lab.Clock.Seed(), Assigned: s.Assigned, Text: s.Text, SolutionWithheld: api.IsTrainee(ctx)}
	hints := s.exercise.file.Hints
	err := s.loop.Do(func() { ticket.Hints, ticket.HintsLeft = append([]string{}, hints[:s.Hints]...), len(hints)-s.Hints })
	ticket.Grade = s.desk.Results.find(s.Attempt).grade
	return ticket, err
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
	return "Reported this morning:\n- " + strings.Join(complaints(usual, second), "\n- ") + "\nOther jobs are running. Please change only what is broken.\n", err
}

// complaints puts into a user's words what has become worse. Each sentence is one measurement.
func complaints(usual, now observe.Sight) (all []string) {
	say := func(more int, complaint string) {
		if more > 0 {
			all = append(all, complaint)
		}
	}
	lost := now.InactiveHosts - usual.InactiveHosts
	say(lost, "The scheduler has lost "+text.Count(lost, "node")+".")
	say(now.BrokenPairs-usual.BrokenPairs, "Some nodes cannot be reached, though their ports are Active.")
	withoutIP := now.ActiveHosts - now.JoinedHosts - (usual.ActiveHosts - usual.JoinedHosts)
	say(withoutIP, "IP over InfiniBand is gone on "+text.Count(withoutIP, "running node")+".")
	say(now.SlowLinks-usual.SlowLinks, "Some MPI jobs run much more slowly than last week.")
	say(now.NoisyLinks-usual.NoisyLinks, "Jobs fail now and then with retry errors.")
	say(now.FlappingLinks-usual.FlappingLinks, "Jobs stall for a moment, again and again.")
	say(now.SilentNodes-usual.SilentNodes, "ibnetdiscover has become slow, and warns of a time-out.")
	say(now.Alarms-usual.Alarms, "A switch has raised an alarm.")
	return all
}
