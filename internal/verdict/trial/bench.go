package trial

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/control/script"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/fault"
	"github.com/isrsim/isrsim/internal/sim/input"
	"github.com/isrsim/isrsim/internal/sim/loop"
	"github.com/isrsim/isrsim/internal/verdict/observe"
)

const (
	// retryPause is between two runs under Plan.Within.
	retryPause = 100 * time.Millisecond
	// daemonGrace lets a daemon that a probe has crashed be seen to end.
	daemonGrace = 50 * time.Millisecond
)

// Lab is a running one.
type Lab interface {
	// Server returns the lab as it now is. A rewind makes another.
	Server() *api.Server
	// TakeReaders returns the hosts on which programs have looked at the adapter since the last call, and whether through files.
	TakeReaders() map[string]bool
}

// Bench is the lab of a trial, and the means to work on it.
type Bench struct {
	Lab Lab
	// Mark notes the present, and returns the way back to it.
	Mark   func() (rewind func() error, err error)
	Player *script.Player
	// Scratch is an empty folder.
	Scratch string
	// Progress is told what the trial is doing.
	Progress func(string)
	// CommandFor returns the command line that brings a case up.
	CommandFor func(name string) string
}

// trial is one that is under way.
type trial struct {
	Bench
	plan   Plan
	report Report
	// variants are the cases at other targets, for stories.
	cases, variants []*testCase
	// lag is how long the lab's last place takes to catch up with a symptom.
	lag time.Duration

	// healthy is the lab after the healthy run, to which rewind goes back.
	healthy condition
	rewind  func() error
	// reader belongs to the model's goroutine. uses is what it had seen the tool read by the end of the latest run.
	reader *observe.Reader
	uses   observe.Uses
	// controls are what the healthy lab shows at later times.
	controls   map[controlKey]observe.View
	rehearsals map[*testCase]rehearsal
}

// inWorld runs f with the lab and the tool's host.
func (t *trial) inWorld(f func(l *lab.Lab, observer *lab.Host)) error {
	server := t.Lab.Server()
	_, err := loop.Get(server.Loop, func() (api.None, error) {
		observer, err := server.Lab.Host(t.plan.Host)
		if err == nil {
			f(server.Lab, observer)
		}
		return api.None{}, err
	})
	return err
}

// refusal is a command that the lab would not do.
type refusal struct{ error }

func (t *trial) do(ctx context.Context, steps ...step) error {
	for _, s := range steps {
		err := t.take(ctx, s)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			return refusal{fmt.Errorf("%s: %w", s.line, err)}
		}
	}
	return nil
}

func (t *trial) take(ctx context.Context, s step) error {
	if s.action != nil {
		_, err := t.Lab.Server().Do(input.WithSource(ctx, input.Script), s.action)
		return err
	}
	if output := t.Player.Run(ctx, s.line); output.Status != 0 {
		return errors.New(strings.TrimPrefix(strings.TrimSpace(cmp.Or(output.Stderr, output.Stdout)), "isrsim: "))
	}
	return nil
}

func (t *trial) advance(ctx context.Context, span time.Duration) error {
	return t.Lab.Server().Loop.Advance(ctx, span)
}

// faults returns the state of each fault in the lab, by its number.
func (t *trial) faults() (active map[int]bool, newest int, err error) {
	active = map[int]bool{}
	err = t.inWorld(func(l *lab.Lab, _ *lab.Host) {
		for _, f := range l.Faults() {
			active[f.ID], newest = f.State == fault.Active, f.ID
		}
	})
	return active, newest, err
}

// repairOf returns the commands that undo a case, whose fault has a number. A fault that has ended needs none.
func (t *trial) repairOf(c *testCase, id int) ([]step, error) {
	listed, _, err := t.faults()
	if _, stands := listed[id]; c.kind != nil && !stands {
		return nil, err
	}
	if c.repair == nil {
		return taking(lab.ClearFaults{ID: id}), err
	}
	return c.repair, err
}

func (t *trial) stateFolders() (live, kept string) {
	return t.Player.Variables[script.StateVariable], filepath.Join(t.Scratch, "state")
}

// keep makes the present the state that every case starts from.
func (t *trial) keep() (err error) {
	live, kept := t.stateFolders()
	t.rewind, err = t.Mark()
	return cmp.Or(err, copyFiles(live, kept))
}

// restore goes back to that state. Daemons carry on, unless one has ended or is logged in to a switch.
// A rewind ends every login, and it is no fault of a daemon's if it does not outlive that.
func (t *trial) restore(ctx context.Context) error {
	server, loggedIn := t.Lab.Server(), false
	err := server.Loop.Do(func() {
		for _, terminals := range server.Terminals {
			loggedIn = loggedIn || terminals.CLI().HasLogins()
		}
	})
	if err != nil {
		return err
	}
	if loggedIn {
		t.Player.StopJobs()
	}
	live, kept := t.stateFolders()
	if err := cmp.Or(t.rewind(), copyFiles(kept, live)); err != nil {
		return err
	}
	if err := t.inWorld(func(l *lab.Lab, _ *lab.Host) { t.reader.Follow(l) }); err != nil {
		return err
	}
	if t.Player.LostJob(0) != "" {
		return t.Player.RestartJobs(ctx)
	}
	return nil
}

// run is one run of the tool.
type run struct {
	script.Attempt
	// broke is Hung or Crashed, with the reason, or else empty.
	broke  Result
	reason string
}

func (t *trial) runOnce(ctx context.Context, during ...script.Cue) (r run, err error) {
	step, began := t.plan.tool(), time.Now()
	step.During = during
	r.Attempt, err = t.Player.Attempt(ctx, step)
	err = cmp.Or(ctx.Err(), err)
	if err != nil {
		return r, err
	}
	t.report.count(*r.MADs, time.Since(began), t.plan.MADs)
	readers := t.Lab.TakeReaders()
	if err := t.inWorld(func(l *lab.Lab, _ *lab.Host) { t.uses = t.reader.Collect(l, readers) }); err != nil {
		return r, err
	}
	grace := time.Duration(0)
	if r.Status != 0 {
		grace = daemonGrace
	}
	switch lost := t.Player.LostJob(grace); {
	case lost != "":
		r.broke, r.reason = Crashed, lost
	case r.Stopped != "":
		r.broke, r.reason = Hung, r.Stopped
	case r.Crash() != "":
		r.broke, r.reason = Crashed, r.Crash()
	}
	return r, nil
}

// runUntil repeats the tool, as far as the plan allows, until it does or does not raise an alarm about a target.
func (t *trial) runUntil(ctx context.Context, alarm bool, about identity) (run, error) {
	for began := time.Now(); ; time.Sleep(retryPause) {
		r, err := t.runOnce(ctx)
		if err != nil || r.broke != "" || t.alarms(r, about) == alarm || time.Since(began) >= t.plan.Within {
			return r, err
		}
	}
}

func (t *trial) alarms(r run, about identity) bool {
	if t.plan.Match == "" {
		return r.Status != 0
	}
	pattern, _ := about.expand(t.plan.Match) // the plan has been checked
	return regexp.MustCompile("(?m)" + pattern).MatchString(r.Stdout + r.Stderr)
}
