package class

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/isrsim/isrsim/internal/scenario"
)

// Result is an attempt at a seat.
type Result struct {
	Seat string `json:"seat"`
	scenario.Attempt
}

// Results reads the attempts of all seats from their folders. err names those that could not be read.
func (p *Plan) Results() (all []Result, err error) {
	all = []Result{}
	for _, place := range p.Places {
		results, problem := scenario.OpenResults(p.folderOf(place))
		if problem != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", place.Name, problem))
		}
		for _, attempt := range results.Attempts() {
			all = append(all, Result{place.Name, attempt})
		}
	}
	return all, err
}

// WriteCSV writes results for a spreadsheet.
func WriteCSV(to io.Writer, results []Result) error {
	rows := [][]string{{
		"seat", "exercise", "seed", "solved", "score", "hints_used", "solution_shown", "earned", "goals_met", "goals_total", "rewinds", "seconds", "started", "bad_practice",
	}}
	for _, r := range results {
		var practices []string
		for _, deduction := range r.Deductions {
			practices = append(practices, string(deduction.Practice))
		}
		rows = append(rows, []string{
			asText(r.Seat), asText(r.Exercise), strconv.FormatUint(r.Seed, 10), strconv.FormatBool(r.Solved), strconv.Itoa(r.Score), strconv.Itoa(r.HintsUsed),
			strconv.FormatBool(r.SolutionShown), strconv.FormatBool(r.Earned), strconv.Itoa(r.GoalsMet), strconv.Itoa(r.GoalsTotal), strconv.Itoa(r.Rewinds),
			strconv.Itoa(int(time.Duration(r.Time).Seconds())), r.Started.Format(time.RFC3339), strings.Join(practices, " "),
		})
	}
	return csv.NewWriter(to).WriteAll(rows)
}

// asText keeps a spreadsheet from taking a cell for a formula.
func asText(cell string) string {
	if strings.IndexAny(cell, "=+-@") == 0 {
		return "'" + cell
	}
	return cell
}
