package trial

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/isrsim/isrsim/internal/control/script"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/sim/loop"
	"github.com/isrsim/isrsim/internal/verdict/observe"
)

const (
	// onset is the least time that a case is given to develop: links drop and train, a standby card takes over, and the SM sweeps.
	onset = 10 * time.Second
	// pollTime covers a poll of counters that meets time-outs, and maxLag bounds the wait for a switch that polls seldom.
	pollTime = 10 * time.Second
	maxLag   = 10 * time.Minute
	// The lab is looked at after each healStep, and gets healLimit to recover.
	healStep  = time.Minute
	healLimit = 30 * time.Minute
	// calmTime is what an alarm after a repair gets to end.
	calmTime = time.Hour
	// storyVariants is how many times stories draw further targets for each case.
	storyVariants = 3
)

// Run holds a trial of a checked plan. An error means that it could not be held, not that the tool has failed.
func Run(ctx context.Context, plan Plan, bench Bench) (Report, error) {
	began := time.Now()
	t := newTrial(plan, bench)
	if err := t.prepare(ctx); err != nil {
		return t.report, err
	}
	for index, c := range t.cases {
		t.Progress(fmt.Sprintf("case %d of %d, %s", index+1, len(t.cases), c.name))
		result, err := t.try(ctx, c)
		if err != nil {
			return t.report, fmt.Errorf("the case %s: %w", c.name, err)
		}
		t.report.Faults = append(t.report.Faults, result)
	}
	var err error
	if t.report.HealthyRun.Reason == "" {
		err = t.tellStories(ctx, slices.Concat(t.cases, t.variants), t.report.HealthyRun.MADs.Total)
	}
	t.report.conclude(plan, t.uses, time.Since(began))
	return t.report, err
}

// BringUp takes a plan with one case as far as the moment at which Run would start the tool. It returns the case's target.
func BringUp(ctx context.Context, plan Plan, bench Bench) (target string, err error) {
	t := newTrial(plan, bench)
	if err := t.prepare(ctx); err != nil {
		return "", err
	}
	_, err = t.bringUp(ctx, t.cases[0])
	return t.cases[0].target, err
}

func newTrial(plan Plan, bench Bench) *trial {
	t := &trial{Bench: bench, plan: plan, controls: map[controlKey]observe.View{}, rehearsals: map[*testCase]rehearsal{}}
	t.report = Report{Name: cmp.Or(plan.Name, plan.Command.String()), Faults: []CaseReport{}, Skipped: []Skip{}, Stories: []Story{}}
	return t
}

// prepare plays the setup, finds the cases, and runs the tool on the healthy lab. Every case starts from what that leaves.
func (t *trial) prepare(ctx context.Context) error {
	t.Progress("setting up")
	for _, step := range t.plan.Setup {
		if result := t.Player.Step(ctx, step); result.Verdict == script.Failed {
			return fmt.Errorf("setup: %s: %s\n%s", result.Step, result.Reason, tail(result.Output))
		}
	}
	t.Lab.TakeReaders() // what the setup has read is not the tool's doing
	var wrong error
	err := t.inWorld(func(l *lab.Lab, observer *lab.Host) { wrong = t.survey(l, observer) })
	if err != nil || wrong != nil {
		return cmp.Or(err, wrong)
	}
	t.Progress("the healthy lab")
	var anyTarget identity
	for _, c := range t.cases {
		anyTarget.add(c.identity)
	}
	r, err := t.runUntil(ctx, false, anyTarget)
	if err != nil {
		return err
	}
	t.report.Healthy, t.report.HealthyRun = Quiet, r.describe()
	if r.broke != "" || t.alarms(r, anyTarget) {
		t.report.Healthy = FalseAlarm
	}
	t.healthy, err = t.condition()
	return cmp.Or(err, t.keep())
}

// survey finds the cases, and for stories the same at other targets. It runs on the model's goroutine.
func (t *trial) survey(l *lab.Lab, observer *lab.Host) (err error) {
	t.report.Lab, t.report.Host, t.report.Seed = l.Name, observer.Name, l.Clock.Seed()
	t.reader, t.lag = observe.NewReader(l, observer), lagOf(l)
	t.reader.Follow(l)
	var victim *lab.Host
	if t.plan.Target != "" {
		victim, err = l.Host(t.plan.Target)
		if err != nil {
			return err
		}
		if observe.LinkedPort(victim) == nil {
			return fmt.Errorf("the target %s has no link; choose a host that is cabled and switched on", victim.Name)
		}
	}
	var skipped []Skip
	t.cases, skipped, err = newSite(l, observer, victim, nil).cases(t.plan)
	if err != nil {
		return err
	}
	if len(t.cases) == 0 && len(skipped) > 0 {
		return fmt.Errorf("this lab cannot have %s: %s", skipped[0].Fault, skipped[0].Reason)
	}
	t.report.Skipped = append(t.report.Skipped, skipped...)
	for variant := range uint64(min(t.plan.Random, 1) * storyVariants) {
		more, _, _ := newSite(l, observer, victim, rand.New(rand.NewPCG(variant, t.report.Seed))).cases(t.plan) // as above
		t.variants = append(t.variants, more...)
	}
	return nil
}

// lagOf returns how long a symptom can take to reach the last place that shows it. That is what a switch has read in its poll of counters.
func lagOf(l *lab.Lab) time.Duration {
	var longest time.Duration
	for _, c := range l.AllChassis() {
		if c.SM() == nil {
			continue
		}
		if polling := c.Config().SM.Performance; polling.Enabled {
			longest = max(longest, time.Duration(polling.PollSeconds)*time.Second)
		}
	}
	return min(longest, maxLag) + pollTime
}

// waitFor returns the virtual time from the beginning of a case to the run.
func (t *trial) waitFor(c *testCase) time.Duration {
	least := cmp.Or(t.plan.Wait, DefaultWait)
	switch {
	case c.kind == nil:
		return max(least, onset+t.lag)
	case !c.kind.Passes:
		return max(least, max(c.kind.ShowsWithin, onset)+t.lag)
	case c.kind.ShowsWithin == 0:
		return 0
	default:
		// The symptom does not wait for a switch that polls seldom.
		return max(least, c.kind.ShowsWithin+min(t.lag, time.Minute+pollTime))
	}
}

// bringUp leaves the lab as the tool is to find it, and returns the number of the case's fault.
func (t *trial) bringUp(ctx context.Context, c *testCase) (id int, err error) {
	if err := t.restore(ctx); err != nil {
		return 0, err
	}
	if err := t.do(ctx, c.beginning()...); err != nil {
		return 0, err
	}
	_, id, err = t.faults()
	return id, cmp.Or(err, t.advance(ctx, t.waitFor(c)))
}

// try runs the tool under one case, and again after the repair.
func (t *trial) try(ctx context.Context, c *testCase) (CaseReport, error) {
	began := time.Now()
	result := CaseReport{Fault: c.name, Target: c.target, Result: Missed, Command: t.CommandFor(c.name), Waited: t.waitFor(c).String()}
	id, err := t.bringUp(ctx, c)
	if err != nil {
		return result, err
	}
	// Before the run, in which the tool may clear the very counters that it fails to report.
	seen, err := t.read(t.around(c))
	if err != nil {
		return result, err
	}
	under, err := t.runUntil(ctx, true, c.identity)
	if err != nil {
		return result, err
	}
	result.Run = under.describe()
	switch {
	case under.broke != "":
		result.Result, result.Reason = under.broke, under.reason
	case t.alarms(under, c.identity):
		result.Result = Noticed
	}
	err = t.tryRepaired(ctx, c, id, &result)
	if err == nil && result.Result == Missed {
		result.signs, err = t.signsOf(ctx, c, seen)
	}
	result.Seconds = time.Since(began).Seconds()
	return result, err
}

func (t *trial) tryRepaired(ctx context.Context, c *testCase, id int, result *CaseReport) error {
	repair, err := t.repairOf(c, id)
	err = cmp.Or(err, t.do(ctx, repair...))
	if err != nil {
		return err
	}
	left, err := t.awaitHealth(ctx)
	if err != nil {
		return err
	}
	result.Unrepaired = digest(left, c.target, nil)
	if !t.plan.KeepCounters {
		err = t.inWorld(clearErrors)
	}
	// A switch shows the old counts until it has polled again.
	if err == nil && t.uses.Asks("") {
		err = t.advance(ctx, t.lag)
	}
	if err == nil && t.Player.LostJob(0) != "" {
		err = t.Player.RestartJobs(ctx)
	}
	if err != nil {
		return err
	}
	after, err := t.runUntilCalm(ctx, c.identity)
	if err != nil {
		return err
	}
	result.AfterRepair, result.Recovered = after.describe(), after.broke == "" && !t.alarms(after, c.identity)
	if after.broke != "" && result.Reason == "" {
		result.Result, result.Reason = after.broke, "after the repair: "+after.reason
	}
	return nil
}

// runUntilCalm gives an alarm after a repair a second run. The first may be right: the repair is a change since the tool's last run,
// and the fault is among the recent lines of the log.
func (t *trial) runUntilCalm(ctx context.Context, about identity) (run, error) {
	first, err := t.runUntil(ctx, false, about)
	if err != nil || first.broke != "" || !t.alarms(first, about) || t.report.Healthy == FalseAlarm {
		return first, err
	}
	if err := t.advance(ctx, calmTime); err != nil {
		return first, err
	}
	return t.runUntil(ctx, false, about)
}

// awaitHealth returns what is still wrong when the lab has had its time to recover.
func (t *trial) awaitHealth(ctx context.Context) (left []observe.Sign, err error) {
	for waited := time.Duration(0); waited < healLimit; waited += healStep {
		if err := t.advance(ctx, healStep); err != nil {
			return nil, err
		}
		if err := t.Lab.Server().Loop.Settle(ctx, healStep); err != nil && !errors.Is(err, loop.ErrUnsettled) {
			return nil, err
		}
		now, err := t.condition()
		left = now.since(t.healthy)
		if err != nil || len(left) == 0 {
			return left, err
		}
	}
	return left, nil
}
