package script

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/isrsim/isrsim/internal/control/script/process"
)

// job is the program of a background step.
type job struct {
	step    Step
	process *process.Process
}

// startJob returns when the program is ready, or else says why it is not.
func (p *Player) startJob(ctx context.Context, step Step) (output Output, complaints []string) {
	started, err := p.start(step, process.Await)
	if err != nil {
		return output, []string{err.Error()}
	}
	for ; ; time.Sleep(retryPause) {
		ended := started.Ended()
		state := started.State()
		output = Output{Stdout: state.Stdout, Stderr: state.Stderr}
		if ended {
			return output, []string{"it " + describeEnd(state) + " before it was ready"}
		}
		unmet := step.Expect.unmet(output)
		if step.Ready != nil && len(unmet) == 0 {
			if check := p.Step(ctx, *step.Ready); check.Verdict == Failed {
				unmet = []string{step.Ready.Title() + ": " + check.Reason}
			}
		}
		switch {
		case len(unmet) == 0:
			p.jobs = append(p.jobs, job{step, started})
			return output, nil
		case ctx.Err() != nil:
			started.Stop("")
			// The last check was cut short, so the one before it says more.
			return output, append([]string{context.Cause(ctx).Error()}, complaints...)
		}
		complaints = unmet
	}
}

func describeEnd(state process.State) string {
	if state.Stopped != "" {
		return state.Stopped + " and was stopped"
	}
	if crash := (Output{state.Stdout, state.Stderr, state.Status}).Crash(); crash != "" {
		return "crashed (" + crash + ")"
	}
	return fmt.Sprintf("ended with status %d", state.Status)
}

func (j job) describeEnd() string {
	state := j.process.State()
	lines := strings.Split(strings.TrimSpace(state.Stdout+state.Stderr), "\n")
	return strings.TrimSuffix(fmt.Sprintf("the background program %s %s: %.200s", j.step.Exec[0], describeEnd(state), lines[len(lines)-1]), ": ")
}

// failedJobs forgets the background programs that have ended, and describes those that ended badly.
func (p *Player) failedJobs() (complaints []string) {
	p.jobs = slices.DeleteFunc(p.jobs, func(j job) bool {
		ended := j.process.Ended()
		if ended && j.process.State().Status != 0 {
			complaints = append(complaints, j.describeEnd())
		}
		return ended
	})
	return complaints
}

// LostJob describes a background program that has ended, however it did, or returns "". It waits for that for a grace time.
func (p *Player) LostJob(grace time.Duration) string {
	if len(p.jobs) > 0 {
		time.Sleep(grace)
	}
	for _, j := range p.jobs {
		if j.process.Ended() {
			return j.describeEnd()
		}
	}
	return ""
}

// RestartJobs stops the background programs, and plays their steps again.
func (p *Player) RestartJobs(ctx context.Context) error {
	jobs := p.jobs
	p.Close()
	for _, j := range jobs {
		if result := p.Step(ctx, j.step); result.Verdict == Failed {
			return fmt.Errorf("%s does not start again: %s", j.step.Title(), result.Reason)
		}
	}
	return nil
}

// StopJobs ends the background programs with their children, the last first. They then count as lost.
func (p *Player) StopJobs() {
	for _, j := range slices.Backward(p.jobs) {
		j.process.Stop("")
	}
}

// Close ends the background programs for good.
func (p *Player) Close() {
	p.StopJobs()
	p.jobs = nil
}
