package class

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/isrsim/isrsim/internal/base/text"
)

// The limits of a roster.
const (
	MaxSeats       = 500
	maxNameLength  = 100
	maxRosterBytes = 1 << 20
)

// ReadRoster returns the names in a file: one on each line, or a table with a heading for them.
// asked, unless empty, are the headings or the numbers of the columns that make up a name.
func ReadRoster(path string, asked []string) ([]string, error) {
	content, err := text.ReadFile(path, maxRosterBytes, "give a list of names")
	if err != nil {
		return nil, err
	}
	source, err := text.OfFile(content)
	var names []string
	if err == nil {
		names, err = parseRoster(source, asked)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return names, nil
}

// row is a line of a roster, in cells.
type row struct {
	line  int
	cells []string
}

var (
	totalRow = text.Pattern(`^(?i:(grand )?totals?|sum|count):?( \d+)?$`)
	// notAName is an e-mail address or a number.
	notAName = text.Pattern(`^(\S+@\S+\.\S+|[\d.]*)$`)
)

// table is one reading of a roster.
type table struct {
	rows []row
	// columns are those of the names, or nil. headings is how many cells the heading has.
	columns  []int
	headings int
}

// findTable returns the reading with the widest heading; without a heading, that with the most cells.
func findTable(source string, asked []string) (best table, err error) {
	for _, separator := range ",;\t" {
		rows, err := split(source, separator)
		if err != nil {
			return best, err
		}
		found, err := belowHeading(rows, asked)
		if err != nil {
			return best, err
		}
		if found.headings > best.headings || best.headings == 0 && (best.rows == nil || narrowest(rows) > narrowest(best.rows)) {
			best = found
		}
	}
	if numbers := numberedColumns(asked); numbers != nil {
		best.columns, best.headings = numbers, math.MaxInt
	} else if len(asked) > 0 && best.columns == nil {
		return best, fmt.Errorf("no row has the headings %q", asked)
	}
	return best, nil
}

func belowHeading(rows []row, asked []string) (_ table, err error) {
	for at := 0; at < len(rows) && numberedColumns(asked) == nil; at++ {
		h := heading{rows[at], rows[at+1:]}
		columns := h.askedColumns(asked)
		if len(asked) == 0 {
			columns, err = h.nameColumns()
		}
		if columns != nil || err != nil {
			return table{h.below, columns, len(h.cells)}, err
		}
	}
	return table{rows: rows}, nil
}

func parseRoster(source string, asked []string) ([]string, error) {
	if !utf8.ValidString(source) || strings.ContainsRune(source, utf8.RuneError) {
		return nil, errors.New(`it is not UTF-8; save it as "CSV UTF-8"`)
	}
	found, err := findTable(source, asked)
	if err != nil {
		return nil, err
	}
	table, columns, widest := found.rows, found.columns, found.headings
	lines, isList := strings.Split(source, "\n"), widest == 1 || columns == nil && narrowest(table) == 1
	if columns == nil && startsWithTitle(table, lines) {
		return nil, fmt.Errorf(`line %d stands apart like a title; put "# " in front of it, or remove the empty line if it is a name`, table[0].line)
	}
	var names []string
	for _, r := range table {
		name, err := r.name(columns, widest, isList, lines[r.line-1])
		if err == nil {
			err = checkName(name, names)
		}
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", r.line, err)
		}
		names = append(names, name)
	}
	if len(names) == 0 {
		return nil, errors.New("it has no names")
	}
	if columns == nil && startsWithHeading(names) {
		return nil, fmt.Errorf("line %d: %q could be a heading or a name; give --name-columns with that heading, or with the column's number", table[0].line, names[0])
	}
	return names, nil
}

// startsWithTitle reports a gap after the first row, in a list that has no other.
func startsWithTitle(rows []row, lines []string) bool {
	last := len(rows) - 1
	return last >= 2 && strings.Trim(lines[rows[0].line], " ,;\t") == "" && rows[last].line-rows[1].line == last-1
}

// startsWithHeading reports a line with a colon, or one word over names that all have several.
func startsWithHeading(names []string) bool {
	isOneWord := func(name string) bool { return !strings.Contains(name, " ") }
	return strings.Contains(names[0], ":") || len(names) > 2 && isOneWord(names[0]) && !slices.ContainsFunc(names[1:], isOneWord)
}

// split leaves out empty rows and comments.
func split(source string, separator rune) (rows []row, err error) {
	reader := csv.NewReader(strings.NewReader(source))
	reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes, reader.TrimLeadingSpace = separator, -1, true, separator != '\t'
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return rows, nil
		} else if err != nil {
			return nil, err
		}
		if all := strings.Trim(strings.Join(cells, ""), " ,;\t"); all != "" && !strings.HasPrefix(cells[0], "# ") {
			line, _ := reader.FieldPos(0)
			rows = append(rows, row{line, cells})
		}
	}
}

func narrowest(rows []row) (cells int) {
	for index, r := range rows {
		if index == 0 || len(r.cells) < cells {
			cells = len(r.cells)
		}
	}
	return cells
}

func tidy(cell string) string { return norm.NFC.String(strings.Join(strings.Fields(cell), " ")) }

func (r row) name(columns []int, headings int, isList bool, line string) (string, error) {
	filled := slices.DeleteFunc(slices.Clone(r.cells), func(cell string) bool { return tidy(cell) == "" })
	switch {
	case strings.Count(line, `"`)%2 == 1 && strings.Contains(strings.Join(r.cells, ""), "\n") && (isList || columns == nil):
		return "", errors.New("a quote is left open")
	case isList && len(filled) == 1:
		return tidy(filled[0]), nil
	case isList:
		return tidy(line), nil
	case columns != nil && len(filled) > headings:
		return "", errors.New("it has more cells than the heading; put a name with a comma in quotes")
	case columns != nil:
		var parts []string
		for _, column := range columns {
			if column < len(r.cells) {
				parts = append(parts, r.cells[column])
			}
		}
		return tidy(strings.Join(parts, " ")), nil
	}
	filled = slices.DeleteFunc(filled, func(cell string) bool { return notAName().MatchString(tidy(cell)) })
	switch {
	case len(filled) == 1:
		return tidy(filled[0]), nil
	case len(r.cells) == 2 && strings.Count(line, ", ") == 1 && !strings.Contains(line, `"`):
		return tidy(line), nil // as in "Family, Given"; no spreadsheet puts a space there
	}
	return "", errors.New(`it is not clear which column has the names; put the heading "name" over it, or ` + nameTheColumns)
}

func checkName(name string, earlier []string) error {
	switch {
	case name == "":
		return errors.New("it has no name")
	case totalRow().MatchString(name):
		return fmt.Errorf("%q looks like a row of totals; remove it", name)
	case utf8.RuneCountInString(name) > maxNameLength:
		return fmt.Errorf("a name has at most %d characters; is a quote left open?", maxNameLength)
	case strings.ContainsFunc(name, unicode.IsControl):
		return fmt.Errorf("%q has a control character", name)
	case slices.ContainsFunc(earlier, func(other string) bool { return strings.EqualFold(other, name) }):
		return fmt.Errorf("%q is there twice; tell the two apart", name)
	case len(earlier) == MaxSeats:
		return fmt.Errorf("a class has at most %d seats", MaxSeats)
	}
	return nil
}
