package trial

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/isrsim/isrsim/internal/control/script"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/sim/loop"
)

const (
	// waitStep is the virtual time between two looks at the lab, and the least that a fault is given.
	waitStep = time.Minute
	// showLimit is how long a fault gets to show, and healLimit how long the lab gets to recover.
	showLimit = 10 * time.Minute
	healLimit = 30 * time.Minute
	// storyVariants is how many times stories draw further targets for each case.
	storyVariants = 3
)

// Run holds a trial of a checked plan. An error means that it could not be held, not that the tool has failed.
func Run(ctx context.Context, plan Plan, bench Bench) (Report, error) {
	began := time.Now()
	t := &trial{Bench: bench, plan: plan, waits: map[string]time.Duration{}}
	t.report = Report{Name: cmp.Or(plan.Name, plan.Command.String()), Faults: []CaseReport{}, Skipped: []Skip{}, Stories: []Story{}}
	t.Progress("setting up")
	for _, step := range plan.Setup {
		if result := t.Player.Step(ctx, step); result.Verdict == script.Failed {
			return t.report, fmt.Errorf("setup: %s: %s\n%s", result.Step, result.Reason, tail(result.Output))
		}
	}
	cases, variants, err := t.survey(ctx)
	if err != nil {
		return t.report, err
	}
	healthy, err := t.tryHealthy(ctx, cases)
	if err != nil {
		return t.report, err
	}
	for index, c := range cases {
		t.Progress(fmt.Sprintf("case %d of %d, %s", index+1, len(cases), c.name))
		result, err := t.try(ctx, c)
		if err != nil {
			return t.report, fmt.Errorf("the case %s: %w", c.name, err)
		}
		t.report.Faults = append(t.report.Faults, result)
	}
	if healthy.broke == "" {
		err = t.tellStories(ctx, slices.Concat(cases, variants), healthy.MADs.Total)
	}
	t.report.conclude(time.Since(began))
	return t.report, err
}

// survey finds the cases, and for stories the same at other targets. It also notes what the healthy lab shows.
func (t *trial) survey(ctx context.Context) (cases, variants []*testCase, err error) {
	const untouched = "trial-start"
	if err := t.do(ctx, step{line: script.Words{"snapshot", untouched}}); err != nil {
		return nil, nil, err
	}
	var wrongTarget error
	err = t.inWorld(func(l *lab.Lab, observer *lab.Host) {
		t.report.Lab, t.report.Host, t.report.Seed, t.lastEvent = l.Name, observer.Name, l.Clock.Seed(), l.Journal.Last()
		t.healthy = look(l, t.lastEvent)
		var victim *lab.Host
		if t.plan.Target != "" {
			victim, wrongTarget = l.Host(t.plan.Target)
			if wrongTarget != nil {
				return
			}
			if linkedPort(victim) == nil {
				wrongTarget = fmt.Errorf("the target %s has no link; choose a host that is cabled and switched on", victim.Name)
				return
			}
		}
		var skipped []Skip
		cases, skipped, wrongTarget = newSite(l, observer, victim, nil).cases(t.plan)
		t.report.Skipped = append(t.report.Skipped, skipped...)
		for variant := range uint64(min(t.plan.Random, 1) * storyVariants) {
			more, _, _ := newSite(l, observer, victim, rand.New(rand.NewPCG(variant, t.report.Seed))).cases(t.plan) // as above
			variants = append(variants, more...)
		}
	})
	err = cmp.Or(err, wrongTarget)
	if err != nil {
		return nil, nil, err
	}
	for _, skip := range t.report.Skipped {
		if len(t.plan.Faults) > 0 && len(cases) == 0 {
			return nil, nil, fmt.Errorf("this lab cannot have %s: %s", skip.Fault, skip.Reason)
		}
	}
	t.asked, err = t.ask(ctx)
	if err != nil {
		return nil, nil, err
	}
	return cases, variants, t.do(ctx, step{line: script.Words{"rewind", untouched}})
}

func (t *trial) tryHealthy(ctx context.Context, cases []*testCase) (run, error) {
	t.Progress("the healthy lab")
	var anyTarget identity
	for _, c := range cases {
		anyTarget.add(c.identity)
	}
	r, err := t.runUntil(ctx, false, anyTarget)
	if err != nil {
		return r, err
	}
	t.report.Healthy, t.report.HealthyRun = Quiet, r.describe()
	if r.broke != "" || t.alarms(r, anyTarget) {
		t.report.Healthy = FalseAlarm
	}
	return r, cmp.Or(t.keep(ctx), t.inWorld(func(l *lab.Lab, _ *lab.Host) { t.lastEvent = l.Journal.Last() }))
}

// try runs the tool under one case, and again after the repair.
func (t *trial) try(ctx context.Context, c *testCase) (CaseReport, error) {
	result, began := CaseReport{Fault: c.name, Target: c.target, Result: Missed}, time.Now()
	if err := t.restore(ctx); err != nil {
		return result, err
	}
	if err := t.do(ctx, c.beginning()...); err != nil {
		return result, err
	}
	_, id, err := t.faults()
	if err != nil {
		return result, err
	}
	signs, err := t.awaitSigns(ctx, c)
	if err != nil {
		return result, err
	}
	under, err := t.runUntil(ctx, true, c.identity)
	if err != nil {
		return result, err
	}
	result.Run, result.Waited, result.Command = under.describe(), t.waits[c.name].String(), t.bringUp(c)
	switch {
	case under.broke != "":
		result.Result, result.Reason = under.broke, under.reason
	case t.alarms(under, c.identity):
		result.Result = Noticed
	default:
		asked, err := t.ask(ctx)
		if err != nil {
			return result, err
		}
		result.Shows, result.Accepted = digest(append(signs, asked.since(t.asked)...), c.target), named(t.plan.Accept, c.name)
	}
	err = t.tryRepaired(ctx, c, id, &result)
	result.Seconds = time.Since(began).Seconds()
	return result, err
}

// awaitSigns lets virtual time pass until the case shows somewhere, or has had its chance.
func (t *trial) awaitSigns(ctx context.Context, c *testCase) ([]Sign, error) {
	step := cmp.Or(t.plan.Wait, waitStep)
	if c.mendsItself() {
		step = 0
	}
	for waited := step; ; waited += step {
		if err := t.advance(ctx, step); err != nil {
			return nil, err
		}
		seen, err := t.look()
		if signs := seen.since(t.healthy); err != nil || len(signs) > 0 || step == 0 || waited >= showLimit || c.kind != nil && waited >= c.kind.ShowsWithin {
			t.waits[c.name] = waited
			return signs, err
		}
		step = waitStep
	}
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
	result.Unrepaired = digest(left, c.target)
	if !t.plan.KeepCounters {
		err = t.inWorld(clearErrors)
	}
	if err == nil && t.Player.LostJob(0) != "" {
		err = t.Player.RestartJobs(ctx)
	}
	if err != nil {
		return err
	}
	after, err := t.runUntil(ctx, false, c.identity)
	if err != nil {
		return err
	}
	result.AfterRepair, result.Recovered = after.describe(), after.broke == "" && !t.alarms(after, c.identity)
	if after.broke != "" && result.Reason == "" {
		result.Result, result.Reason, result.Accepted = after.broke, "after the repair: "+after.reason, false
	}
	return nil
}

// awaitHealth returns what is still wrong when the lab has had its time to recover.
func (t *trial) awaitHealth(ctx context.Context) (left []Sign, err error) {
	for waited := time.Duration(0); waited < healLimit; waited += waitStep {
		if err := t.advance(ctx, waitStep); err != nil {
			return nil, err
		}
		if err := t.Server().Loop.Settle(ctx, waitStep); err != nil && !errors.Is(err, loop.ErrUnsettled) {
			return nil, err
		}
		left, err = t.unhealthy()
		if err != nil || len(left) == 0 {
			break
		}
	}
	return left, err
}

// bringUp returns a shell's line that starts a lab in a folder of its own, and leaves it as the tool found it.
func (t *trial) bringUp(c *testCase) string {
	up := script.Words{"up", "--detach", "--clock", "manual"}
	if t.plan.Lab != "" {
		up = slices.Insert(up, 1, t.plan.Lab)
	}
	commands := []string{append(up, t.plan.Flags...).String()}
	for _, step := range t.plan.Setup {
		if len(step.Exec) == 0 {
			commands = append(commands, step.Command())
		}
	}
	for _, s := range c.beginning() {
		commands = append(commands, s.line.String())
	}
	if wait := t.waits[c.name]; wait > 0 {
		commands = append(commands, advanceBy(wait).String())
	}
	return `export ISRSIM_DIR="$(mktemp -d)"; isrsim ` + strings.Join(commands, " && isrsim ")
}

func advanceBy(span time.Duration) script.Words {
	written := span.String()
	if strings.HasSuffix(written, "m0s") {
		written = strings.TrimSuffix(written, "0s")
	}
	return script.Words{"advance", written}
}
