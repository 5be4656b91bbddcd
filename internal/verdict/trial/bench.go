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
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/fault"
	"github.com/isrsim/isrsim/internal/sim/input"
	"github.com/isrsim/isrsim/internal/verdict/observe"
)

const (
	// retryPause is between two runs under Plan.Within.
	retryPause = 100 * time.Millisecond
	// daemonGrace lets a daemon that a probe has crashed be seen to end.
	daemonGrace = 50 * time.Millisecond
)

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

type trial struct {
	Bench
	ctx context.Context
	// err is why it cannot be held. Once that is set, whatever works on the lab does nothing and returns zero values.
	err    error
	plan   Plan
	report Report
	// variants are the cases at other targets, for stories.
	cases, variants []*testCase
	// lag is how long the lab's last place takes to catch up with a symptom.
	lag time.Duration
	// anyTarget is all that the cases' targets are called.
	anyTarget identity
	// slowestAlarm is the most wall time that the tool has needed to notice a case.
	slowestAlarm time.Duration
	// freshDaemons says that they start again for each case.
	freshDaemons bool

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

// must does work unless the trial has failed, and fails it if the work does.
func (t *trial) must(work func() error) {
	if t.err == nil {
		err := work()
		t.err = cmp.Or(err, t.err, t.ctx.Err())
	}
}

func (t *trial) onModel(f func(*lab.Lab)) {
	server := t.Lab.Server()
	t.must(func() error { return server.Loop.Do(func() { f(server.Lab) }) })
}

// do takes steps that the lab has to accept.
func (t *trial) do(steps ...step) {
	for _, s := range steps {
		t.must(func() error {
			if refusal := t.take(s); refusal != nil {
				return fmt.Errorf("%s: %w", s.line, refusal)
			}
			return nil
		})
	}
}

func (t *trial) take(s step) (refusal error) {
	if s.action != nil {
		_, err := t.Lab.Server().Do(input.WithSource(t.ctx, input.Script), s.action)
		return err
	}
	if output := t.Player.Run(t.ctx, s.line); output.Status != 0 {
		return errors.New(strings.TrimPrefix(strings.TrimSpace(cmp.Or(output.Stderr, output.Stdout)), "isrsim: "))
	}
	return nil
}

func (t *trial) advance(span time.Duration) {
	t.must(func() error { return t.Lab.Server().Loop.Advance(t.ctx, span) })
}

// faults returns whether each fault in the lab is active, by its number.
func (t *trial) faults() (active map[int]bool, newest int) {
	active = map[int]bool{}
	t.onModel(func(l *lab.Lab) {
		for _, f := range l.Faults() {
			active[f.ID], newest = f.State == fault.Active, f.ID
		}
	})
	return active, newest
}

// repairOf returns the commands that undo a case, whose fault has a number. A fault that has ended needs none.
func (t *trial) repairOf(c *testCase, id int) []step {
	listed, _ := t.faults()
	if _, stands := listed[id]; c.kind != nil && !stands {
		return nil
	}
	if c.repair == nil {
		return taking(lab.ClearFaults{ID: id})
	}
	return c.repair
}

// clearErrors resets the error counters of every port that has some, with MADs from the tool's host, as `ibqueryerrors -k` does after a repair.
func (t *trial) clearErrors(l *lab.Lab) {
	observer := l.HostNamed(t.report.Host)
	own := observe.LinkedPort(observer)
	if own == nil {
		return
	}
	channel := l.Programs.Open(observer, int(own.Number()), func(*mad.Packet) {})
	defer channel.Close()
	request := make(mad.MAD, mad.Size)
	for _, port := range observe.PortsWithErrors(l, observer) {
		request.Init(mad.ClassPerformance, mad.MethodSet, mad.AttrPortCounters, 0)
		counters := mad.PortCounters(request.PerformanceData())
		counters.SetPortSelect(port.Number())
		counters.SetCounterSelect(1<<mad.XmitData - 1)
		channel.Send(&mad.Packet{SLID: own.LID(), DLID: port.EndPort().LID(), SrcQP: mad.GSIQueue, DstQP: mad.GSIQueue, MAD: request, Outside: true})
	}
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

// restore goes back to that state. Daemons usually carry on, unless one has ended or is logged in to a switch.
// A rewind ends every login, and it is no fault of a daemon's if it does not outlive that.
func (t *trial) restore() {
	terminals, stop := t.Lab.Server().Terminals, t.freshDaemons
	t.onModel(func(*lab.Lab) {
		for _, server := range terminals {
			stop = stop || server.CLI().HasLogins()
		}
	})
	if stop && t.err == nil {
		t.Player.StopJobs()
	}
	live, kept := t.stateFolders()
	t.must(func() error { return cmp.Or(t.rewind(), copyFiles(kept, live)) })
	t.onModel(t.reader.Follow)
	t.must(t.reviveDaemons)
}

func (t *trial) reviveDaemons() error {
	if t.Player.LostJob(0) == "" {
		return nil
	}
	return t.Player.RestartJobs(t.ctx)
}

type run struct {
	script.Attempt
	report RunReport
	// broke is Hung or Crashed, or else empty.
	broke Result
}

func (t *trial) runOnce(during ...script.Cue) (r run) {
	step, began := t.plan.tool(), time.Now()
	step.During = during
	t.must(func() (err error) {
		r.Attempt, err = t.Player.Attempt(t.ctx, step)
		return err
	})
	if t.err != nil {
		return run{}
	}
	t.report.count(*r.MADs, time.Since(began), t.plan.MADs)
	readers := t.Lab.TakeReaders()
	t.onModel(func(l *lab.Lab) { t.uses = t.reader.Collect(l, readers) })
	grace := time.Duration(0)
	if r.Status != 0 {
		grace = daemonGrace
	}
	r.report = RunReport{Status: r.Status, Output: tail(r.Stdout) + tail(r.Stderr), MADs: *r.MADs}
	switch lost := t.Player.LostJob(grace); {
	case lost != "":
		r.broke, r.report.Reason = Crashed, lost
	case r.Stopped != "":
		r.broke, r.report.Reason = Hung, r.Stopped
	case r.Crash() != "":
		r.broke, r.report.Reason = Crashed, r.Crash()
	}
	return r
}

// runUntil repeats the tool, as far as the plan allows, until it does or does not raise an alarm about a target.
func (t *trial) runUntil(alarm bool, about identity) run {
	return t.runWithin(t.plan.Within, alarm, about)
}

func (t *trial) runWithin(span time.Duration, alarm bool, about identity) run {
	for began := time.Now(); ; time.Sleep(retryPause) {
		r := t.runOnce()
		if t.err != nil || r.broke != "" || t.alarms(r, about) == alarm || time.Since(began) >= span {
			return r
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
