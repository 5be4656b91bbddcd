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
	"github.com/isrsim/isrsim/internal/verdict/observe"
	"github.com/isrsim/isrsim/internal/verdict/trial"
)

const (
	// shownToolLines is how much of the tool's output is printed for a failure, and shownSigns how many signs. The JSON has more.
	shownToolLines = 5
	shownSigns     = 3
)

func (e *env) showTrial(plan trial.Plan, r trial.Report) {
	if r.Untouched() {
		e.Paragraph("", trial.UntouchedAdvice)
		e.showToolOutput(r.HealthyRun)
		fmt.Fprintln(e.Out)
	}
	e.showMatrix(r)
	e.showTrialNotes(plan, r)
	e.showFailures(r)
	if !r.Untouched() {
		e.showMissesInReach(r)
		e.showMissesOutOfReach(r)
	}
	e.showStories(r)
	verdict, accepted, staying := "failed", 0, 0
	if r.Passed {
		verdict = "passed"
	}
	for _, c := range r.Faults {
		if c.Accepted {
			accepted++
		}
		if c.Stays() {
			staying++
		}
	}
	fmt.Fprintf(e.Out, "\n%s: %d noticed, %d missed (%d accepted), %d hung, %d crashed, %d alarms stay\n",
		verdict, r.Count(trial.Noticed), r.Count(trial.Missed), accepted, r.Count(trial.Hung), r.Count(trial.Crashed), staying)
}

func (e *env) showMatrix(r trial.Report) {
	heading := []string{"FAULT", "TARGET", "RESULT", "AFTER REPAIR"}
	if r.MADs.Total > 0 {
		heading = append(heading, "MADS", "TIME-OUTS")
	}
	table := e.Table(heading...)
	row := func(run trial.RunReport, cells ...string) {
		cells = append(cells, strconv.FormatUint(run.MADs.Total, 10), strconv.FormatUint(run.MADs.Timeouts, 10))
		table.Row(cells[:len(heading)]...)
	}
	row(r.HealthyRun, "none", "", strings.ReplaceAll(string(r.Healthy), "-", " "), "")
	for _, c := range r.Faults {
		result, after := string(c.Result), "quiet"
		if len(c.Shows) > 0 && !*c.InReach {
			result += ", out of reach"
		}
		if c.Accepted {
			result += " (ok)"
		}
		switch {
		case c.AfterRepair.Reason != "":
			after = "broke"
		case c.Stays():
			after = "alarm stays"
		case !c.Recovered:
			after = "not repaired"
		}
		row(c.Run, c.Fault, c.Target, result, after)
	}
	table.Flush()
}

func (e *env) showTrialNotes(plan trial.Plan, r trial.Report) {
	var notes, outgrown []string
	for _, skip := range r.Skipped {
		notes = append(notes, fmt.Sprintf("Skipped %s: %s.", skip.Fault, skip.Reason))
	}
	for _, c := range r.Faults {
		if c.Result == trial.Noticed && slices.Contains(plan.Accept, c.Fault) {
			outgrown = append(outgrown, c.Fault)
		}
		if c.WithoutFault != nil && c.Result != trial.Noticed {
			notes = append(notes, c.Fault+": "+trial.RestartAdvice)
		}
	}
	if outgrown != nil {
		notes = append(notes, "Accepted as misses, but noticed now: "+strings.Join(outgrown, ", ")+".")
	}
	if r.Count(trial.Invisible) > 0 {
		notes = append(notes, "An invisible case showed in nothing that a tool can read, and does not count.")
	}
	if len(r.Read) > 0 {
		notes = append(notes, "The tool read "+describeSources(r.Read)+".")
	}
	if r.MADs.Total > 0 {
		notes = append(notes, "A healthy run sent "+describeMADs(r.HealthyRun.MADs), fmt.Sprintf("All %d runs sent %s", r.Runs, describeMADs(r.MADs)))
	}
	if r.Breaches != nil {
		notes = append(notes, "A run broke the bounds: "+strings.Join(r.Breaches, "; ")+".")
	}
	if notes != nil {
		e.Paragraph("", "\n"+strings.Join(notes, "\n"))
	}
}

// describeSources names the first few.
func describeSources(sources []observe.Source) string {
	const most = 8
	var names []string
	for _, source := range sources[:min(len(sources), most)] {
		names = append(names, source.String())
	}
	if len(sources) > most {
		names = append(names, fmt.Sprintf("and %d more", len(sources)-most))
	}
	return strings.Join(names, ", ")
}

// showFailures tells of all that is no miss.
func (e *env) showFailures(r trial.Report) {
	if r.Healthy == trial.FalseAlarm {
		e.Paragraph("", "\nThe healthy lab: "+cmp.Or(r.HealthyRun.Reason, fmt.Sprintf("a false alarm, with exit status %d", r.HealthyRun.Status)))
		e.showToolOutput(r.HealthyRun)
	}
	for _, c := range r.Faults {
		switch heading := "\n" + c.Fault + " at " + c.Target + ": "; {
		case c.Run.Reason != "":
			e.Paragraph("", fmt.Sprintf("%s%s (%s)", heading, c.Result, c.Reason))
			e.showToolOutput(c.Run)
		case c.Reason != "":
			e.Paragraph("", fmt.Sprintf("%s%s (%s)", heading, c.Result, c.Reason))
			e.showToolOutput(c.AfterRepair)
		case c.Result == trial.Missed && !c.Accepted && len(c.Shows) == 0:
			e.Paragraph("", heading+"missed. It shows in nothing that a trial compares")
		case c.Stays() && r.Healthy == trial.Quiet:
			e.Paragraph("", heading+"the alarm stays after the repair")
			e.showToolOutput(c.AfterRepair)
		case len(c.Unrepaired) > 0:
			e.Paragraph("", heading+"the repair did not bring the lab back")
			e.Paragraph("  ", c.Unrepaired[0].String())
		default:
			continue
		}
		e.Paragraph("  $ ", c.Command)
	}
}

func unaccepted(r trial.Report, inReach bool) []trial.CaseReport {
	return slices.DeleteFunc(slices.Clone(r.Faults), func(c trial.CaseReport) bool { return len(c.Shows) == 0 || c.Accepted || *c.InReach != inReach })
}

func (e *env) showMissesInReach(r trial.Report) {
	for _, c := range unaccepted(r, true) {
		e.Paragraph("", "\n"+c.Fault+" at "+c.Target+": missed, although it shows in what the tool reads")
		var told []observe.Source
		for _, sign := range c.Shows {
			if sign.InReach && len(told) < shownSigns && !slices.Contains(told, sign.Source) {
				told = append(told, sign.Source)
				e.Paragraph("  ", fmt.Sprintf("%s: %.160s", sign.Source, sign))
			}
		}
		e.Paragraph("  $ ", c.Command)
	}
}

func (e *env) showMissesOutOfReach(r trial.Report) {
	misses := unaccepted(r, false)
	if len(misses) == 0 {
		return
	}
	e.Paragraph("", "\nThese misses show only where the tool does not read. Give it another source, or accept the built-in ones as "+trial.OutOfReach+".")
	table := e.Table("FAULT", "SHOWS IN", "AS")
	for _, c := range misses {
		table.Row(c.Fault, c.Shows[0].Source.String(), fmt.Sprintf("%.80s", c.Shows[0]))
	}
	table.Flush()
	e.Paragraph("  $ ", misses[0].Command)
}

func (e *env) showToolOutput(run trial.RunReport) {
	lines := slices.Collect(strings.Lines(run.Output))
	for _, line := range lines[max(len(lines)-shownToolLines, 0):] {
		e.Paragraph("  | ", fmt.Sprintf("%.200s", line))
	}
}

func (e *env) showStories(r trial.Report) {
	if r.StoriesPlayed > 0 && len(r.Stories) == 0 {
		fmt.Fprintf(e.Out, "\nStories: %d played with seed %d, and none failed.\n", r.StoriesPlayed, r.Seed)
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
