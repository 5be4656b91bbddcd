package trial

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/isrsim/isrsim/internal/control/script"
	"github.com/isrsim/isrsim/internal/lab/hostport"
)

// Result is what a tool made of a fault.
type Result string

// The results. A tool that is stopped at any of its limits has hung.
const (
	Noticed Result = "noticed"
	Missed  Result = "missed"
	Hung    Result = "hung"
	Crashed Result = "crashed"
)

// Health is what a tool made of the healthy lab.
type Health string

// A tool that hangs or crashes there has raised a false alarm too.
const (
	Quiet      Health = "quiet"
	FalseAlarm Health = "false-alarm"
)

// Report is the outcome of a trial.
type Report struct {
	Name   string `json:"name"`
	Lab    string `json:"lab"`
	Host   string `json:"host"`
	Seed   uint64 `json:"seed"`
	Passed bool   `json:"passed"`

	Healthy    Health       `json:"healthy"`
	HealthyRun RunReport    `json:"healthy_run"`
	Faults     []CaseReport `json:"faults"`
	Skipped    []Skip       `json:"skipped"`
	// Stories are those that failed, of StoriesPlayed.
	Stories       []Story `json:"stories"`
	StoriesPlayed int     `json:"stories_played"`

	// MADs is the sum over all Runs of the tool, and Breaches is how the first that broke the plan's bounds did so.
	Runs     int            `json:"runs"`
	MADs     hostport.Tally `json:"mads"`
	Breaches []string       `json:"breaches,omitempty"`
	// Seconds includes ToolSeconds.
	Seconds     float64 `json:"seconds"`
	ToolSeconds float64 `json:"tool_seconds"`
}

// CaseReport is one row of the matrix.
type CaseReport struct {
	Fault  string `json:"fault"`
	Target string `json:"target"`
	Result Result `json:"result"`
	// Reason is given for a hang or a crash.
	Reason string `json:"reason,omitempty"`
	// Accepted marks a miss that the plan allows.
	Accepted  bool `json:"accepted"`
	Recovered bool `json:"recovered"`
	// Shows is given for a miss.
	Shows []Sign `json:"shows,omitempty"`
	// Unrepaired is what the repair has left wrong in the lab. An alarm that stays is then not false.
	Unrepaired []Sign `json:"unrepaired,omitempty"`
	// Command brings the case up, and Waited is the virtual time before the run.
	Command     string    `json:"command"`
	Waited      string    `json:"waited"`
	Run         RunReport `json:"run"`
	AfterRepair RunReport `json:"after_repair"`
	Seconds     float64   `json:"seconds"`
}

// RunReport is one run of the tool.
type RunReport struct {
	Status int `json:"status"`
	// Reason is given for a hang or a crash.
	Reason string `json:"reason,omitempty"`
	// Output is the end of what it printed.
	Output string         `json:"output"`
	MADs   hostport.Tally `json:"mads"`
}

func (r run) describe() RunReport {
	return RunReport{r.Status, r.reason, tail(r.Stdout) + tail(r.Stderr), *r.MADs}
}

// keptOutput is how much of the end of each stream a report has.
const keptOutput = 4096

func tail(output string) string {
	if len(output) <= keptOutput {
		return output
	}
	return "…" + strings.ToValidUTF8(output[len(output)-keptOutput:], "")
}

func (r *Report) count(sent hostport.Tally, took time.Duration, bounds script.MADBounds) {
	r.Runs++
	r.MADs, r.ToolSeconds = r.MADs.Plus(sent), r.ToolSeconds+took.Seconds()
	if r.Breaches == nil {
		r.Breaches = bounds.Unmet(sent)
	}
}

// Stays reports an alarm that outlasts a whole repair.
func (c CaseReport) Stays() bool { return !c.Recovered && len(c.Unrepaired) == 0 }

// complaint says why a case fails the trial, or returns "".
func (c CaseReport) complaint() string {
	switch {
	case c.Reason != "":
		return fmt.Sprintf("%s: %s", c.Result, c.Reason)
	case c.Result == Missed && !c.Accepted:
		return string(Missed)
	case c.Stays():
		return "an alarm stays after the repair"
	default:
		return ""
	}
}

func (r *Report) conclude(took time.Duration) {
	r.Seconds = took.Seconds()
	r.Passed = !slices.ContainsFunc(r.cases(), func(c script.Result) bool { return c.Verdict == script.Failed })
}

// Count returns how many cases had a result.
func (r Report) Count(result Result) (count int) {
	for _, c := range r.Faults {
		if c.Result == result {
			count++
		}
	}
	return count
}

// JUnit returns the report as JUnit XML. An accepted miss is a skipped case.
func (r Report) JUnit() ([]byte, error) { return script.JUnit(r.Name, r.cases()) }

func (r Report) cases() (cases []script.Result) {
	add := func(name, complaint, output string, seconds float64) {
		result := script.Result{Step: name, Verdict: script.Passed, Reason: complaint, Output: output, Seconds: seconds}
		if complaint != "" {
			result.Verdict = script.Failed
		}
		cases = append(cases, result)
	}
	var falseAlarm string
	if r.Healthy == FalseAlarm {
		falseAlarm = cmp.Or(r.HealthyRun.Reason, "a false alarm")
	}
	add("healthy", falseAlarm, r.HealthyRun.Output, 0)
	for _, c := range r.Faults {
		var notes strings.Builder
		fmt.Fprintf(&notes, "target: %s\nbring it up: %s\n", c.Target, c.Command)
		for _, sign := range c.Shows {
			fmt.Fprintf(&notes, "shows in %s %s\n", sign.Surface, sign)
		}
		add(c.Fault, c.complaint(), notes.String()+c.Run.Output, c.Seconds)
		if last := &cases[len(cases)-1]; c.Accepted && last.Verdict == script.Passed {
			last.Verdict, last.Reason = script.Skipped, "an accepted miss"
		}
	}
	for _, skip := range r.Skipped {
		cases = append(cases, script.Result{Step: skip.Fault, Verdict: script.Skipped, Reason: skip.Reason})
	}
	if r.StoriesPlayed > 0 && len(r.Stories) == 0 {
		add("stories", "", "", 0)
	}
	for _, story := range r.Stories {
		add(fmt.Sprintf("story %d %s", story.Number, story.Result), story.Summary(), story.Script, 0)
	}
	if r.Breaches != nil {
		add("mads", strings.Join(r.Breaches, "; "), "", 0)
	}
	return cases
}
