package launcher

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/isrsim/isrsim/internal/control/script"
	"github.com/isrsim/isrsim/internal/lab/hostport"
	"github.com/isrsim/isrsim/internal/verdict/trial"
)

// shownToolLines is how much of the tool's output is printed for a failure; the JSON has more.
const shownToolLines = 5

func (e *env) showTrial(plan trial.Plan, r trial.Report) {
	e.showTrialDetails(r)
	table := e.Table("FAULT", "TARGET", "RESULT", "AFTER REPAIR", "MADS", "TIME-OUTS")
	count := func(n uint64) string { return strconv.FormatUint(n, 10) }
	table.Row("none", "", strings.ReplaceAll(string(r.Healthy), "-", " "), "", count(r.HealthyRun.MADs.Total), count(r.HealthyRun.MADs.Timeouts))
	var accepted, staying int
	var outgrown []string
	for _, c := range r.Faults {
		result, after := string(c.Result), "quiet"
		if c.Accepted {
			result, accepted = result+" (ok)", accepted+1
		}
		switch {
		case c.AfterRepair.Reason != "":
			after = "broke"
		case c.Stays():
			after, staying = "alarm stays", staying+1
		case !c.Recovered:
			after = "not repaired"
		}
		if c.Result == trial.Noticed && slices.Contains(plan.Accept, c.Fault) {
			outgrown = append(outgrown, c.Fault)
		}
		table.Row(c.Fault, c.Target, result, after, count(c.Run.MADs.Total), count(c.Run.MADs.Timeouts))
	}
	table.Flush()
	fmt.Fprintln(e.Out)
	for _, skip := range r.Skipped {
		e.Paragraph("", fmt.Sprintf("Skipped %s: %s.", skip.Fault, skip.Reason))
	}
	if outgrown != nil {
		e.Paragraph("", "Accepted as misses, but noticed now: "+strings.Join(outgrown, ", ")+".")
	}
	e.Paragraph("", "A healthy run sent "+describeMADs(r.HealthyRun.MADs))
	e.Paragraph("", fmt.Sprintf("All %d runs sent %s", r.Runs, describeMADs(r.MADs)))
	if r.Breaches != nil {
		e.Paragraph("", "A run broke the bounds: "+strings.Join(r.Breaches, "; ")+".")
	}
	e.showStories(r)
	verdict := "failed"
	if r.Passed {
		verdict = "passed"
	}
	fmt.Fprintf(e.Out, "%s: %d noticed, %d missed (%d accepted), %d hung, %d crashed, %d alarms stay\n",
		verdict, r.Count(trial.Noticed), r.Count(trial.Missed), accepted, r.Count(trial.Hung), r.Count(trial.Crashed), staying)
}

// showTrialDetails comes before the table, so that the table is what stays on the screen.
func (e *env) showTrialDetails(r trial.Report) {
	if r.Healthy == trial.FalseAlarm {
		e.Paragraph("", "The healthy lab: "+cmp.Or(r.HealthyRun.Reason, fmt.Sprintf("a false alarm, with exit status %d", r.HealthyRun.Status)))
		e.showToolOutput(r.HealthyRun)
		fmt.Fprintln(e.Out)
	}
	for _, c := range r.Faults {
		switch heading := c.Fault + " at " + c.Target + ": "; {
		case c.Reason != "":
			e.Paragraph("", fmt.Sprintf("%s%s (%s)", heading, c.Result, c.Reason))
			if c.Run.Reason != "" {
				e.showToolOutput(c.Run)
			} else {
				e.showToolOutput(c.AfterRepair)
			}
		case c.Result == trial.Missed && !c.Accepted && len(c.Shows) == 0:
			e.Paragraph("", heading+"missed, and it showed nowhere in "+c.Waited)
		case c.Result == trial.Missed && !c.Accepted:
			e.Paragraph("", heading+"missed. It shows in")
			e.showSigns(c.Shows)
		case c.Stays() && r.Healthy == trial.Quiet:
			e.Paragraph("", heading+"the alarm stays after the repair")
			e.showToolOutput(c.AfterRepair)
		case len(c.Unrepaired) > 0:
			e.Paragraph("", heading+"the repair did not bring the lab back")
			e.showSigns(c.Unrepaired)
		default:
			continue
		}
		e.Paragraph("  $ ", c.Command)
		fmt.Fprintln(e.Out)
	}
}

// showSigns prints the first sign of each surface.
func (e *env) showSigns(signs []trial.Sign) {
	for index, sign := range signs {
		if index > 0 && signs[index-1].Surface == sign.Surface {
			continue
		}
		line, others := fmt.Sprintf("%-8s%s", sign.Surface, sign), -1
		for _, other := range signs {
			if other.Surface == sign.Surface {
				others += 1 + other.More
			}
		}
		if others > 0 {
			line += fmt.Sprintf(" (+%d)", others)
		}
		e.Paragraph("  ", line)
	}
}

func (e *env) showToolOutput(run trial.RunReport) {
	lines := slices.Collect(strings.Lines(run.Output))
	for _, line := range lines[max(len(lines)-shownToolLines, 0):] {
		e.Paragraph("  | ", fmt.Sprintf("%.200s", line))
	}
}

func (e *env) showStories(r trial.Report) {
	if r.StoriesPlayed > 0 && len(r.Stories) == 0 {
		fmt.Fprintf(e.Out, "Stories: %d played with seed %d, and none failed.\n", r.StoriesPlayed, r.Seed)
	}
	for _, story := range r.Stories {
		fmt.Fprintln(e.Out)
		e.Paragraph("", fmt.Sprintf("Story %d %s:", story.Number, story.Summary()))
		for index, step := range story.Steps {
			e.Paragraph("  ", fmt.Sprintf("%d. %s", index+1, step))
		}
		e.showToolOutput(story.Run)
		if story.File != "" {
			e.Paragraph("  $ ", "isrsim "+script.Words{"run", story.File}.String())
		}
		fmt.Fprintln(e.Out)
	}
}

func describeMADs(t hostport.Tally) string {
	if t.Total == 0 {
		return "no MAD."
	}
	var kinds []string
	for _, class := range slices.Sorted(maps.Keys(t.ByClass)) {
		for _, method := range slices.Sorted(maps.Keys(t.ByClass[class])) {
			kinds = append(kinds, fmt.Sprintf("%d %s %s", t.ByClass[class][method], class, method))
		}
	}
	description := fmt.Sprintf("%d MADs, with %d Sets and %d time-outs:\n  %s.", t.Total, t.Sets, t.Timeouts, strings.Join(kinds, ", "))
	if t.Resets > 0 {
		description += fmt.Sprintf("\n  %d Sets cleared %s.", t.Resets, strings.Join(slices.Sorted(maps.Keys(t.Cleared)), ", "))
	}
	return description
}
