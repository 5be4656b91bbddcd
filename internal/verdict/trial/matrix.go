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
	t := newTrial(ctx, plan, bench)
	t.prepare()
	t.must(t.tryCases)
	if t.daemonsAlarmAtRewind() {
		t.freshDaemons, t.report.Faults = true, nil
		t.must(t.tryCases)
	}
	if t.report.HealthyRun.Reason == "" {
		t.must(t.tellStories)
	}
	t.report.conclude(plan, t.uses, time.Since(began))
	return t.report, t.err
}

func (t *trial) tryCases() error {
	for index, c := range t.cases {
		t.Progress(fmt.Sprintf("case %d of %d, %s", index+1, len(t.cases), c.name))
		result := t.try(c)
		if t.err != nil {
			return fmt.Errorf("the case %s: %w", c.name, t.err)
		}
		t.report.Faults = append(t.report.Faults, result)
	}
	return nil
}

// daemonsAlarmAtRewind tries a case in which nothing is wrong. A daemon may rightly take an uptime that goes backwards for a restart,
// and would then be credited with every fault.
func (t *trial) daemonsAlarmAtRewind() bool {
	hasDaemons := slices.ContainsFunc(t.plan.Setup, func(step script.Step) bool { return step.Background })
	if !hasDaemons || t.report.Count(Noticed) == 0 || t.report.Healthy == FalseAlarm {
		return false
	}
	t.bringUp(&testCase{})
	r := t.runWithin(min(t.plan.Within, 2*t.slowestAlarm), true, t.anyTarget)
	return r.broke == "" && t.alarms(r, t.anyTarget)
}

// BringUp takes a plan with one case as far as the moment at which Run would start the tool. It returns the case's target.
func BringUp(ctx context.Context, plan Plan, bench Bench) (target string, err error) {
	t := newTrial(ctx, plan, bench)
	t.prepare()
	if t.err != nil {
		return "", t.err
	}
	t.bringUp(t.cases[0])
	return t.cases[0].target, t.err
}

func newTrial(ctx context.Context, plan Plan, bench Bench) *trial {
	t := &trial{Bench: bench, ctx: ctx, plan: plan, controls: map[controlKey]observe.View{}, rehearsals: map[*testCase]rehearsal{}}
	t.report = Report{Name: cmp.Or(plan.Name, plan.Command.String()), Faults: []CaseReport{}, Skipped: []Skip{}, Stories: []Story{}}
	return t
}

// prepare plays the setup, finds the cases, and runs the tool on the healthy lab. Every case starts from what that leaves.
func (t *trial) prepare() {
	t.Progress("setting up")
	for _, step := range t.plan.Setup {
		if result := t.Player.Step(t.ctx, step); result.Verdict == script.Failed {
			t.err = fmt.Errorf("setup: %s: %s\n%s", result.Step, result.Reason, tail(result.Output))
			return
		}
	}
	t.Lab.TakeReaders() // what the setup has read is not the tool's doing
	t.onModel(func(l *lab.Lab) { t.err = t.survey(l) })
	t.Progress("the healthy lab")
	for _, c := range t.cases {
		t.anyTarget.add(c.identity)
	}
	r := t.runUntil(false, t.anyTarget)
	t.report.Healthy, t.report.HealthyRun = Quiet, r.report
	if r.broke != "" || t.alarms(r, t.anyTarget) {
		t.report.Healthy = FalseAlarm
	}
	t.healthy = t.condition()
	t.must(t.keep)
}

// survey finds the cases, and for stories the same at other targets.
func (t *trial) survey(l *lab.Lab) error {
	observer, err := l.Host(t.plan.Host)
	if err != nil {
		return err
	}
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
	site := newSite(l, observer, victim)
	var skipped []Skip
	t.cases, skipped, err = site.ordered(nil).cases(t.plan)
	if err != nil {
		return err
	}
	if len(t.cases) == 0 && len(skipped) > 0 {
		return fmt.Errorf("this lab cannot have %s: %s", skipped[0].Fault, skipped[0].Reason)
	}
	t.report.Skipped = append(t.report.Skipped, skipped...)
	for variant := range uint64(min(t.plan.Random, 1) * storyVariants) {
		more, _, _ := site.ordered(rand.New(rand.NewPCG(variant, t.report.Seed))).cases(t.plan) // as above
		t.variants = append(t.variants, more...)
	}
	return nil
}

// lagOf returns how long a symptom can take to reach the last place that shows it. That is what a switch has read in its poll of counters.
func lagOf(l *lab.Lab) time.Duration {
	var longest time.Duration
	for _, c := range l.AllChassis() {
		if polling := c.Config().SM.Performance; c.SM() != nil && polling.Enabled {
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
func (t *trial) bringUp(c *testCase) (id int) {
	t.restore()
	t.do(c.beginning()...)
	_, id = t.faults()
	t.advance(t.waitFor(c))
	return id
}

// try runs the tool under one case, and again after the repair.
func (t *trial) try(c *testCase) CaseReport {
	began := time.Now()
	result := CaseReport{Fault: c.name, Target: c.target, Result: Missed, Command: t.CommandFor(c.name), Waited: t.waitFor(c).String()}
	result.WithoutFault = t.alarmAtTrigger(c)
	id := t.bringUp(c)
	// Before the run, in which the tool may clear the very counters that it fails to report.
	seen := t.read(t.around(c))
	runsBegan := time.Now()
	under := t.runUntil(true, c.identity)
	result.Run = under.report
	switch control := result.WithoutFault; {
	case under.broke != "":
		result.Result, result.Reason = under.broke, under.report.Reason
	case !t.alarms(under, c.identity):
	case control == nil || t.plan.Match == "" && control.Status != under.Status:
		result.Result, t.slowestAlarm = Noticed, max(t.slowestAlarm, time.Since(runsBegan))
	case control.Output != under.report.Output:
		result.Result = Undecided
	}
	t.tryRepaired(c, id, &result)
	if result.Result == Missed {
		result.signs = seen.Since(t.controlOf(c, seen))
	}
	result.Seconds = time.Since(began).Seconds()
	return result
}

// alarmAtTrigger returns the alarm that a case's trigger raises without its cause, or nil. Such an alarm says nothing of the fault.
func (t *trial) alarmAtTrigger(c *testCase) *RunReport {
	if c.trigger == nil || t.report.Healthy == FalseAlarm {
		return nil
	}
	t.bringUp(&testCase{kind: c.kind, trigger: c.trigger})
	if r := t.runUntil(true, c.identity); r.broke == "" && t.alarms(r, c.identity) {
		return &r.report
	}
	return nil
}

func (t *trial) tryRepaired(c *testCase, id int, result *CaseReport) {
	t.do(t.repairOf(c, id)...)
	result.Unrepaired = digest(t.awaitHealth(), c.target, nil)
	if !t.plan.KeepCounters {
		t.onModel(t.clearErrors)
	}
	// A switch shows the old counts until it has polled again.
	if t.uses.AsksCard() {
		t.advance(t.lag)
	}
	t.must(t.reviveDaemons)
	after := t.runUntil(false, c.identity)
	// That alarm may be right: the repair is a change since the tool's last run, and the fault is among the recent lines of the log.
	if after.broke == "" && t.alarms(after, c.identity) && t.report.Healthy != FalseAlarm {
		t.advance(calmTime)
		after = t.runUntil(false, c.identity)
	}
	result.AfterRepair, result.Recovered = after.report, after.broke == "" && !t.alarms(after, c.identity)
	if after.broke != "" && result.Reason == "" {
		result.Result, result.Reason = after.broke, "after the repair: "+after.report.Reason
	}
}

// awaitHealth returns what is still wrong when the lab has had its time to recover.
func (t *trial) awaitHealth() (left []observe.Sign) {
	for range healLimit / healStep {
		t.advance(healStep)
		t.must(func() error {
			if err := t.Lab.Server().Loop.Settle(t.ctx, healStep); !errors.Is(err, loop.ErrUnsettled) {
				return err
			}
			return nil
		})
		left = t.condition().since(t.healthy)
		if len(left) == 0 {
			break
		}
	}
	return left
}
