package class

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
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

// WriteCSV writes all results for a spreadsheet. Every trainee has a row, also one who did nothing or whose results cannot be read.
func (p *Plan) WriteCSV(to io.Writer) (UnreadSeats, error) {
	results, unread := p.Results()
	rows := [][]string{{
		"seat", "exercise", "seed", "solved", "score", "hints_used", "solution_shown", "earned", "goals_met", "goals_total", "rewinds", "seconds", "started", "bad_practice", "assigned",
	}}
	for _, place := range p.Places {
		before := len(rows)
		for _, r := range results {
			if r.Seat == place.Name {
				rows = append(rows, r.cells())
			}
		}
		blank := make([]string, len(rows[0]))
		blank[0] = asText(place.Name)
		if at := slices.IndexFunc(unread, func(seat UnreadSeat) bool { return seat.Seat == place.Name }); at >= 0 {
			blank[1] = fmt.Sprintf("(the results cannot be read: %v)", unread[at].Cause)
		}
		if len(rows) == before && (!place.Left || blank[1] != "") {
			rows = append(rows, blank)
		}
	}
	var table strings.Builder
	if err := csv.NewWriter(&table).WriteAll(rows); err != nil {
		return unread, err
	}
	written := table.String()
	if utf8.RuneCountInString(written) != len(written) {
		written = "\ufeff" + written // without it, spreadsheets guess another encoding
	}
	_, err := io.WriteString(to, written)
	return unread, err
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
