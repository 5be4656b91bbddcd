package trial

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/isrsim/isrsim/internal/control/script"
	"github.com/isrsim/isrsim/internal/lab/hostport"
	"github.com/isrsim/isrsim/internal/verdict/observe"
)

// Result is what a tool made of a fault.
type Result string

// The results. A tool that is stopped at any of its limits has hung.
const (
	Noticed Result = "noticed"
	Missed  Result = "missed"
	Hung    Result = "hung"
	Crashed Result = "crashed"
	// Invisible is for a quiet run under a case that showed nowhere.
	Invisible Result = "invisible"
	// Undecided is for an alarm that comes without the fault too, but in other words.
	Undecided Result = "undecided"
)

// Health is what a tool made of the healthy lab.
type Health string

// A tool that hangs or crashes there has raised a false alarm too.
const (
	Quiet      Health = "quiet"
	FalseAlarm Health = "false-alarm"
)

type Report struct {
	Name   string `json:"name"`
	Lab    string `json:"lab"`
	Host   string `json:"host"`
	Seed   uint64 `json:"seed"`
	Passed bool   `json:"passed"`

	// Read is all that the tool has read of the lab.
	Read []observe.Source `json:"read"`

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
	// Shows and InReach are given for a miss. InReach says that it showed in something that the tool has read.
	Shows   []Sign `json:"shows,omitempty"`
	InReach *bool  `json:"in_reach,omitempty"`
	// Unrepaired is what the repair has left wrong in the lab. An alarm that stays is then not false.
	Unrepaired []Sign `json:"unrepaired,omitempty"`
	// Command brings the case up, and Waited is the virtual time before the run.
	Command     string    `json:"command"`
	Waited      string    `json:"waited"`
	Run         RunReport `json:"run"`
	AfterRepair RunReport `json:"after_repair"`
	// WithoutFault is the run after the restart of the subnet manager alone, if that raised an alarm.
	WithoutFault *RunReport `json:"without_fault,omitempty"`
	Seconds      float64    `json:"seconds"`

	// signs are all of a miss. They are weighed at the end, when all that the tool reads is known.
	signs []observe.Sign
}

type RunReport struct {
	Status int `json:"status"`
	// Reason is given for a hang or a crash.
	Reason string `json:"reason,omitempty"`
	// Output is the end of what it printed.
	Output string         `json:"output"`
	MADs   hostport.Tally `json:"mads"`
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
	case c.Result == Missed && !c.Accepted && len(c.Shows) == 0:
		return string(Missed)
	case c.Result == Missed && !c.Accepted && *c.InReach:
		return "missed, although it shows in " + c.Shows[0].Source.String()
	case c.Result == Missed && !c.Accepted:
		return "missed; it shows only where the tool does not read, such as in " + c.Shows[0].Source.String()
	case c.Stays():
		return "an alarm stays after the repair"
	default:
		return ""
	}
}

// Untouched reports a tool that has read nothing of the lab. One that has noticed something has found a way that the lab does not see.
func (r Report) Untouched() bool {
	return len(r.Read) == 0 && (r.Count(Noticed) == 0 || r.Healthy == FalseAlarm)
}

func (r *Report) conclude(plan Plan, uses observe.Uses, took time.Duration) {
	r.Read, r.Seconds = uses.List(), took.Seconds()
	for index := range r.Faults {
		c := &r.Faults[index]
		if c.Result != Missed {
			continue
		}
		// A case of the plan's own may be about something that is not compared, such as traffic. Its author has said that it can be noticed.
		isOwn := slices.ContainsFunc(plan.Cases, func(own OwnCase) bool { return own.Name == c.Fault })
		if len(c.signs) == 0 && !isOwn {
			c.Result = Invisible
			continue
		}
		c.Shows = digest(c.signs, c.Target, uses)
		c.InReach = new(len(c.Shows) > 0 && c.Shows[0].InReach)
		// Everything is out of the reach of a tool that does not get to the lab, and that must not pass.
		c.Accepted = named(plan.Accept, c.Fault) || named(plan.Accept, OutOfReach) && !*c.InReach && !isOwn && !r.Untouched()
	}
	r.Passed = !slices.ContainsFunc(r.cases(), func(c script.Result) bool { return c.Verdict == script.Failed })
}

func (r Report) Count(result Result) (count int) {
	for _, c := range r.Faults {
		if c.Result == result {
			count++
		}
	}
	return count
}

// UntouchedAdvice is for the author of a tool that has read nothing.
const UntouchedAdvice = "The tool never touched the lab: it sent no MAD, read nothing under /sys/class/infiniband, and asked no switch. " +
	"A script has to start a Go or static program with `isrsim exec --devices --`. A switch's addresses are in $ISRSIM_SNMP, $ISRSIM_SSH and $ISRSIM_HTTPS."

// RestartAdvice is for a case that has WithoutFault.
const RestartAdvice = "The tool raises an alarm when the subnet manager merely restarts. Only another exit status, or a --match that the restart does not meet, counts as noticing the fault."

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
	if r.Untouched() && slices.ContainsFunc(r.Faults, func(c CaseReport) bool { return c.Result == Missed && !c.Accepted }) {
		add("reads the lab", UntouchedAdvice, "", 0)
	}
	add("healthy", falseAlarm, r.HealthyRun.Output, 0)
	for _, c := range r.Faults {
		var notes strings.Builder
		fmt.Fprintf(&notes, "target: %s\nbring it up: %s\n", c.Target, c.Command)
		for _, sign := range c.Shows {
			fmt.Fprintf(&notes, "shows in %s: %s\n", sign.Source, sign)
		}
		add(c.Fault, c.complaint(), notes.String()+c.Run.Output, c.Seconds)
		switch last := &cases[len(cases)-1]; {
		case last.Verdict == script.Failed:
		case c.Accepted:
			last.Verdict, last.Reason = script.Skipped, "an accepted miss"
		case c.Result == Invisible:
			last.Verdict, last.Reason = script.Skipped, "nothing that a tool can read showed it"
		case c.Result == Undecided:
			last.Verdict, last.Reason = script.Skipped, RestartAdvice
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
