package class

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/isrsim/isrsim/internal/verdict/scenario"
)

// Result is an attempt at a seat.
type Result struct {
	Seat string `json:"seat"`
	scenario.Attempt
}

// Results reads the attempts of all seats from their folders. Its error names the seats whose results cannot be read.
func (p *Plan) Results() (all []Result, unread error) {
	all = []Result{}
	for _, place := range p.Places {
		results, err := scenario.OpenResults(p.folderOf(place))
		if err != nil {
			unread = errors.Join(unread, fmt.Errorf("%s: %w", place.Name, err))
		}
		for _, attempt := range results.Attempts() {
			all = append(all, Result{place.Name, attempt})
		}
	}
	return all, unread
}

// WriteCSV writes all results for a spreadsheet. Every trainee has a row, also one who did nothing or whose results cannot be read.
// Its error names those too.
func (p *Plan) WriteCSV(to io.Writer) (unread error) {
	rows := [][]string{{
		"seat", "exercise", "seed", "solved", "score", "hints_used", "solution_shown", "earned", "goals_met", "goals_total", "rewinds", "seconds", "started", "bad_practice", "assigned",
	}}
	for _, place := range p.Places {
		results, err := scenario.OpenResults(p.folderOf(place))
		for _, attempt := range results.Attempts() {
			rows = append(rows, Result{place.Name, attempt}.cells())
		}
		blank := make([]string, len(rows[0]))
		blank[0] = asText(place.Name)
		if err != nil {
			unread = errors.Join(unread, fmt.Errorf("%s: %w", place.Name, err))
			blank[1] = fmt.Sprintf("(the results cannot be read: %v)", err)
		}
		if len(results.Attempts()) == 0 && (!place.Left || err != nil) {
			rows = append(rows, blank)
		}
	}
	var table strings.Builder
	_ = csv.NewWriter(&table).WriteAll(rows) // memory takes everything
	written := table.String()
	if utf8.RuneCountInString(written) != len(written) {
		written = "\ufeff" + written // without it, spreadsheets guess another encoding
	}
	_, err := io.WriteString(to, written)
	return errors.Join(err, unread)
}

func (r Result) cells() []string {
	var practices []string
	for _, deduction := range r.Deductions {
		practices = append(practices, string(deduction.Practice))
	}
	return []string{
		asText(r.Seat), asText(r.Exercise), strconv.FormatUint(r.Seed, 10), strconv.FormatBool(r.Solved), strconv.Itoa(r.Score), strconv.Itoa(r.HintsUsed),
		strconv.FormatBool(r.SolutionShown), strconv.FormatBool(r.Earned), strconv.Itoa(r.GoalsMet), strconv.Itoa(r.GoalsTotal), strconv.Itoa(r.Rewinds),
		strconv.Itoa(int(time.Duration(r.Time).Seconds())), r.Started.Format(time.RFC3339), strings.Join(practices, " "), r.AssignedText(),
	}
}

// asText keeps a spreadsheet from taking a cell for a formula.
func asText(cell string) string {
	if strings.IndexAny(cell, "=+-@") == 0 {
		return "'" + cell
	}
	return cell
}
