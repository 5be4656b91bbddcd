package script

import (
	"context"

	"github.com/isrsim/isrsim/internal/lab/hostport"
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
	// MADs is what the host of a program sent while that ran.
	MADs *hostport.Tally `json:"mads,omitempty"`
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

// Play runs the steps through a Runner alone, and tells progress of each as it ends.
func (s Script) Play(ctx context.Context, run Runner, progress func(Result)) Report {
	return (&Player{Run: run}).Play(ctx, s, progress)
}
