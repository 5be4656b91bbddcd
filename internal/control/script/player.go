package script

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/isrsim/isrsim/internal/control/script/process"
	"github.com/isrsim/isrsim/internal/lab/hostport"
)

const (
	defaultTimeout = 5 * time.Minute
	readyTimeout   = 30 * time.Second
	retryPause     = 100 * time.Millisecond
)

// Runner runs one isrsim command line in the script's lab.
type Runner func(ctx context.Context, args []string) Output

// Hosts is what a player needs of a lab to run programs there itself. A host of "" is the first.
type Hosts interface {
	// Folder is the lab's.
	Folder() string
	MADs(ctx context.Context, host string) (hostport.Tally, error)
	// SetCues replaces a host's cues, and returns what became of the old ones.
	SetCues(ctx context.Context, host string, cues []Cue) ([]hostport.CueOutcome, error)
}

// Player plays steps in one lab. It has to be closed.
type Player struct {
	Run Runner
	// Hosts may be nil. Programs then go through Run, and steps can use only what Step.Check accepts.
	Hosts     Hosts
	Variables Variables
	// Orphans is for programs in the foreground; process.Leave if empty.
	Orphans      process.Orphans
	MaxProcesses int

	jobs []job
}

// Attempt is one run of a step's command.
type Attempt struct {
	Output
	// Stopped is the limit at which it was stopped, if any.
	Stopped string
	// MADs is what a program's host sent meanwhile.
	MADs *hostport.Tally
	Cues []hostport.CueOutcome
}

// Play runs the steps in order, and tells progress of each as it ends.
func (p *Player) Play(ctx context.Context, s Script, progress func(Result)) Report {
	report := Report{Name: s.Name, Passed: true}
	for _, step := range s.Steps {
		result := Result{Step: step.Title(), Verdict: Skipped}
		if report.Passed {
			result = p.Step(ctx, step)
			if failed := p.failedJobs(); failed != nil {
				result.Verdict, result.Reason = Failed, strings.TrimSuffix(strings.Join(append(failed, result.Reason), "; "), "; ")
			}
			report.Passed = result.Verdict == Passed
		}
		report.Steps = append(report.Steps, result)
		progress(result)
	}
	return report
}

func (p *Player) Step(ctx context.Context, step Step) Result {
	began, result := time.Now(), Result{Step: step.Title(), Verdict: Passed}
	var attempt Attempt
	var complaints []string
	filled, err := p.Variables.fill(step, false)
	switch {
	case err != nil:
		complaints = []string{err.Error()}
	case step.Background:
		timeout := cmp.Or(step.Timeout, readyTimeout)
		ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("not ready after %v", timeout))
		defer cancel()
		attempt.Output, complaints = p.startJob(ctx, filled)
	default:
		attempt, complaints = p.repeat(ctx, filled)
	}
	if len(complaints) == 0 {
		complaints = p.save(step, attempt.Output)
	}
	if len(complaints) > 0 {
		result.Verdict, result.Reason = Failed, strings.Join(complaints, "; ")
	}
	result.Output, result.MADs, result.Seconds = attempt.Stdout+attempt.Stderr, attempt.MADs, time.Since(began).Seconds()
	return result
}

func limited(ctx context.Context, step Step) (context.Context, context.CancelFunc) {
	timeout := cmp.Or(step.Timeout, defaultTimeout+step.Expect.Within)
	return context.WithTimeoutCause(ctx, timeout, fmt.Errorf("still running after %v", timeout))
}

// repeat attempts a step until it meets its expectations, or its time is up.
func (p *Player) repeat(ctx context.Context, step Step) (Attempt, []string) {
	began := time.Now()
	ctx, cancel := limited(ctx, step)
	defer cancel()
	for ; ; time.Sleep(retryPause) {
		attempt, err := p.attempt(ctx, step)
		switch {
		case attempt.Stopped != "":
			return attempt, []string{attempt.Stopped}
		case err != nil:
			return attempt, []string{err.Error()}
		}
		complaints := slices.Concat(step.Expect.unmet(attempt.Output), unmetOnTheFabric(step, attempt))
		if len(complaints) == 0 || time.Since(began) >= step.Expect.Within {
			return attempt, complaints
		}
	}
}

// unmetOnTheFabric lists the bounds on MADs that an attempt has broken, and the cues that it has missed.
func unmetOnTheFabric(step Step, attempt Attempt) (complaints []string) {
	if attempt.MADs != nil {
		complaints = step.Expect.MADs.Unmet(*attempt.MADs)
	} else if step.Expect.MADs != (MADBounds{}) {
		complaints = []string{"the program's MADs could not be counted"}
	}
	for index, outcome := range attempt.Cues[:min(len(attempt.Cues), len(step.During))] {
		if cue := step.During[index]; !outcome.Reached {
			complaints = append(complaints, fmt.Sprintf("%s waited for MAD %d, and the program sent only %d", cue.Do, cue.After, attempt.MADs.Total))
		} else if outcome.Refusal != "" {
			complaints = append(complaints, fmt.Sprintf("%s was refused: %s", cue.Do, outcome.Refusal))
		}
	}
	return complaints
}

// Fill returns a program's command line as Attempt would run it.
func (p *Player) Fill(program Words) Words {
	step, _ := p.Variables.fill(Step{Exec: program}, false) // only a pattern can be wrong
	return step.Exec
}

// Attempt runs a step's command once, and judges nothing.
func (p *Player) Attempt(ctx context.Context, step Step) (Attempt, error) {
	step, err := p.Variables.fill(step, false)
	if err != nil {
		return Attempt{}, err
	}
	ctx, cancel := limited(ctx, step)
	defer cancel()
	return p.attempt(ctx, step)
}

func (p *Player) attempt(ctx context.Context, step Step) (attempt Attempt, err error) {
	if len(step.Exec) == 0 || p.Hosts == nil {
		attempt.Output = p.Run(ctx, step.arguments())
		if ctx.Err() != nil {
			attempt.Stopped = context.Cause(ctx).Error()
		}
		return attempt, nil
	}
	// The lab is still asked when the program has run out of time.
	asking := context.WithoutCancel(ctx)
	before, unknownHost := p.Hosts.MADs(asking, step.Host)
	if len(step.During) > 0 {
		if _, err := p.Hosts.SetCues(asking, step.Host, step.During); err != nil {
			return attempt, err
		}
		defer func() {
			var lost error
			attempt.Cues, lost = p.Hosts.SetCues(asking, step.Host, nil)
			err = cmp.Or(err, lost)
		}()
	}
	started, err := p.start(step, cmp.Or(p.Orphans, process.Leave))
	if err != nil {
		return attempt, err
	}
	state := started.Wait(ctx)
	attempt.Output, attempt.Stopped = Output{state.Stdout, state.Stderr, state.Status}, state.Stopped
	// exec has explained a wrong host in its output, which the step may expect.
	if unknownHost == nil {
		var after hostport.Tally
		after, err = p.Hosts.MADs(asking, step.Host)
		attempt.MADs = new(after.Since(before))
	}
	return attempt, err
}

func (p *Player) start(step Step, orphans process.Orphans) (*process.Process, error) {
	if p.Hosts == nil {
		return nil, errNeedsScript
	}
	return process.Start(process.Spec{
		Folder: p.Hosts.Folder(), Host: step.Host, Program: step.Exec, Env: p.Variables.environment(),
		Orphans: orphans, MaxProcesses: p.MaxProcesses,
	})
}

func (p *Player) save(step Step, output Output) (complaints []string) {
	for _, name := range slices.Sorted(maps.Keys(step.Save)) {
		value, err := step.Save[name].find(output)
		if err != nil {
			complaints = append(complaints, fmt.Sprintf("cannot save %s: %v", name, err))
			continue
		}
		if p.Variables == nil {
			p.Variables = Variables{}
		}
		p.Variables[name] = value
	}
	return complaints
}
