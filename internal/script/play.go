package script

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"
)

const (
	defaultTimeout = 5 * time.Minute
	retryPause     = 100 * time.Millisecond
)

// Runner runs one isrsim command line in the script's lab.
type Runner func(ctx context.Context, args []string) Output

// Verdict is how a step went.
type Verdict string

// The verdicts. Steps after a failed one are skipped, since they build on it.
const (
	Passed  Verdict = "passed"
	Failed  Verdict = "failed"
	Skipped Verdict = "skipped"
)

// Result is the outcome of one step.
type Result struct {
	Step    string  `json:"step"`
	Verdict Verdict `json:"verdict"`
	Reason  string  `json:"reason,omitempty"`
	Output  string  `json:"output,omitempty"`
	Seconds float64 `json:"seconds"`
}

// Report is the outcome of a script.
type Report struct {
	Name   string   `json:"name"`
	Passed bool     `json:"passed"`
	Steps  []Result `json:"steps"`
}

// Count returns how many steps got a verdict.
func (r Report) Count(verdict Verdict) (count int) {
	for _, step := range r.Steps {
		if step.Verdict == verdict {
			count++
		}
	}
	return count
}

// Play runs the steps in order, and tells progress of each as it ends.
func (s Script) Play(ctx context.Context, run Runner, progress func(Result)) Report {
	report := Report{Name: s.Name, Passed: true}
	for _, step := range s.Steps {
		result := Result{Step: step.Title(), Verdict: Skipped}
		if report.Passed {
			result = step.play(ctx, run)
			report.Passed = result.Verdict == Passed
		}
		report.Steps = append(report.Steps, result)
		progress(result)
	}
	return report
}

func (s Step) play(ctx context.Context, run Runner) Result {
	began, timeout := time.Now(), cmp.Or(s.Timeout, defaultTimeout+s.Expect.Within)
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("still running after %v", timeout))
	defer cancel()
	for ; ; time.Sleep(retryPause) {
		output := run(ctx, s.arguments())
		complaints := s.Expect.unmet(output)
		if ctx.Err() != nil {
			complaints = []string{context.Cause(ctx).Error()}
		}
		result := Result{s.Title(), Passed, strings.Join(complaints, "; "), output.Stdout + output.Stderr, time.Since(began).Seconds()}
		if len(complaints) == 0 {
			return result
		}
		if ctx.Err() != nil || time.Since(began) >= s.Expect.Within {
			result.Verdict = Failed
			return result
		}
	}
}
