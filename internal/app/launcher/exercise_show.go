package launcher

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/verdict/scenario"
)

func (e *env) showExercises(all []scenario.Entry) {
	rows := e.Table("EXERCISE", "LEVEL", "TITLE")
	for _, entry := range all {
		if entry.Passed {
			entry.Title += " (passed)"
		}
		rows.Row(entry.Name, string(entry.Level), entry.Title)
	}
	rows.Flush()
}

var attemptHeadings = []string{"EXERCISE", "SEED", "RESULT", "SCORE", "HINTS", "REWINDS", "TIME", "ASSIGNED"}

func attemptCells(a scenario.Attempt) []string {
	return []string{a.Exercise, strconv.FormatUint(a.Seed, 10), a.Outcome(), strconv.Itoa(a.Score), strconv.Itoa(a.HintsUsed), strconv.Itoa(a.Rewinds), a.Time.String(), a.AssignedText()}
}

func (e *env) showAttempts(attempts []scenario.Attempt) {
	if len(attempts) == 0 {
		fmt.Fprintln(e.Out, "No exercise has been started in this folder.")
		return
	}
	rows := e.Table(attemptHeadings...)
	for _, attempt := range attempts {
		rows.Row(attemptCells(attempt)...)
	}
	rows.Flush()
}

func (e *env) showTicket(ticket scenario.Ticket) {
	e.Paragraph("", fmt.Sprintf("%s (%s, seed %d)\n", ticket.Title, ticket.Level, ticket.Seed))
	e.Paragraph("  | ", ticket.Text)
	fmt.Fprintln(e.Out, "When you are done: `scenario check`. If you are stuck: `scenario hint`, or `scenario solve`.")
}

func (e *env) showHints(ticket scenario.Ticket) {
	for index, hint := range ticket.Hints {
		e.Paragraph("", fmt.Sprintf("Hint %d of %d: %s", index+1, len(ticket.Hints)+ticket.HintsLeft, hint))
	}
	if ticket.HintsLeft == 0 {
		fmt.Fprintln(e.Out, "There are no more hints; `scenario solve` plays a worked solution.")
	}
}

func (e *env) showGrade(grade scenario.Grade) {
	if grade.Solved {
		fmt.Fprintf(e.Out, "Solved: %d of 100 points.\n", grade.Score)
	} else {
		fmt.Fprintf(e.Out, "Not solved yet. %d of %d goals are met.\n", scenario.CountMet(grade.Goals), len(grade.Goals))
		for _, goal := range grade.Goals {
			e.Paragraph(map[bool]string{true: "  [x] ", false: "  [ ] "}[goal.Met], goal.Text)
		}
	}
	if grade.Marked && !grade.Solved {
		fmt.Fprintf(e.Out, "It was solved before, and its mark of %d points stands.\n", grade.Score)
	}
	if grade.Marked && !grade.Earned {
		fmt.Fprintln(e.Out, "The solution has been shown for this seed, so this does not count as passed.")
	}
	if grade.Rewinds > 0 {
		fmt.Fprintf(e.Out, "Undone or rewound %s. Harm that was taken back is not counted.\n", text.Count(grade.Rewinds, "time"))
	}
	if grade.Unsaved != "" {
		e.say("warning: " + grade.Unsaved)
	}
	for _, problem := range grade.Problems {
		e.Paragraph("  ", problem)
	}
	for _, deduction := range grade.Deductions {
		e.Paragraph("  ", fmt.Sprintf("-%d: %s", deduction.Points, deduction.Reason))
	}
	if grade.Debrief != "" {
		e.Paragraph("", "\n"+grade.Debrief)
	}
	if grade.Solved && grade.Earned {
		e.showOutage(grade.Outage)
		e.Paragraph("", "\nWhat you did:")
		e.Paragraph("  ", strings.Join(grade.Did, "\n"))
		e.Paragraph("", "\nThe worked solution:")
		for _, step := range grade.Solution {
			e.Paragraph("  # ", step.Why)
			e.Paragraph("  ", step.Command)
		}
	}
}

func (e *env) showOutage(moments []scenario.Moment) {
	if !slices.ContainsFunc(moments, func(m scenario.Moment) bool { return m.CutOff > 0 }) {
		e.Paragraph("", "\nNo host was cut off.")
		return
	}
	fmt.Fprintln(e.Out)
	rows := e.Table("TIME", "HOSTS CUT OFF", "BY YOU", "AFTER")
	for _, moment := range moments {
		rows.Row((time.Duration(moment.Seconds) * time.Second).String(), strconv.Itoa(moment.CutOff), strconv.Itoa(moment.ByTrainee), moment.After)
	}
	rows.Flush()
}

func (e *env) showWalkthrough(played scenario.Walkthrough) {
	for _, step := range played.Steps {
		e.Paragraph("# ", step.Why)
		e.Paragraph("$ isrsim ", step.Command)
		e.Paragraph("    ", step.Output)
		fmt.Fprintln(e.Out)
	}
	e.showGrade(played.Grade)
}
