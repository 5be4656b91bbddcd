package class

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/isrsim/isrsim/internal/verdict/scenario"
)

// Result is an attempt at a seat.
type Result struct {
	Seat string `json:"seat"`
	scenario.Attempt
}

// UnreadSeat is a seat whose results cannot be read.
type UnreadSeat struct {
	Seat  string
	Cause error
}

// UnreadSeats are in the order of the roster.
type UnreadSeats []UnreadSeat

// Err names them all, and is nil for none.
func (all UnreadSeats) Err() (err error) {
	for _, unread := range all {
		err = errors.Join(err, fmt.Errorf("%s: %w", unread.Seat, unread.Cause))
	}
	return err
}

// Results reads the attempts of all seats from their folders.
func (p *Plan) Results() (all []Result, unread UnreadSeats) {
	all = []Result{}
	for _, place := range p.Places {
		results, err := scenario.OpenResults(p.folderOf(place))
		if err != nil {
			unread = append(unread, UnreadSeat{place.Name, err})
		}
		for _, attempt := range results.Attempts() {
			all = append(all, Result{place.Name, attempt})
		}
	}
	return all, unread
}

// WriteCSV writes results for a spreadsheet. An unread seat gets a row that says so, or it would seem to have done nothing.
func WriteCSV(to io.Writer, results []Result, unread UnreadSeats) error {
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
	for _, seat := range unread {
		row := make([]string, len(rows[0]))
		row[0], row[1] = asText(seat.Seat), fmt.Sprintf("(the results cannot be read: %v)", seat.Cause)
		rows = append(rows, row)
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
