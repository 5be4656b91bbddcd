package class

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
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
func ReadRoster(path string) ([]string, error) {
	content, err := text.ReadFile(path, maxRosterBytes, "give a list of names")
	if err != nil {
		return nil, err
	}
	source, err := text.OfFile(content)
	var names []string
	if err == nil {
		names, err = parseRoster(source)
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
	wholeName  = regexp.MustCompile(`^(((full|display|student|trainee|participant) ?)?names?|students?|trainees?|participants?|seats?)$`)
	givenName  = regexp.MustCompile(`^(first|given|fore) ?name$`)
	familyName = regexp.MustCompile(`^(last|family|sur) ?name$`)
	totalRow   = regexp.MustCompile(`^(?i:(grand )?totals?|sum|count):?( \d+)?$`)
	// notAName is an e-mail address or a number.
	notAName = regexp.MustCompile(`^(\S+@\S+\.\S+|[\d.]*)$`)
)

func parseRoster(source string) ([]string, error) {
	if !utf8.ValidString(source) || strings.ContainsRune(source, utf8.RuneError) {
		return nil, errors.New(`it is not UTF-8; save it as "CSV UTF-8"`)
	}
	// The table is the reading with the widest heading; without a heading, that with the most cells.
	var table []row
	var columns []int
	widest := 0
	for _, separator := range ",;\t" {
		rows, err := split(source, separator)
		if err != nil {
			return nil, err
		}
		if at := slices.IndexFunc(rows, func(r row) bool { return r.nameColumns() != nil }); at >= 0 && (columns == nil || len(rows[at].cells) > widest) {
			table, columns, widest = rows[at+1:], rows[at].nameColumns(), len(rows[at].cells)
		} else if columns == nil && (table == nil || narrowest(rows) > narrowest(table)) {
			table = rows
		}
	}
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
	return names, nil
}

// startsWithTitle reports a gap after the first row, in a list that has no other.
func startsWithTitle(rows []row, lines []string) bool {
	last := len(rows) - 1
	return last >= 2 && strings.Trim(lines[rows[0].line], " ,;\t") == "" && rows[last].line-rows[1].line == last-1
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

// nameColumns returns where the names stand if this is the heading, or nil.
func (r row) nameColumns() []int {
	find := func(heading *regexp.Regexp) int {
		return slices.IndexFunc(r.cells, func(cell string) bool {
			return heading.MatchString(strings.ToLower(tidy(strings.NewReplacer("_", " ", "-", " ", ":", " ").Replace(cell))))
		})
	}
	// "Seat" or "Student" may stand over numbers, so a heading that says "name" comes first.
	named := slices.IndexFunc(r.cells, func(cell string) bool { return strings.EqualFold(tidy(cell), "name") })
	switch given, family, whole := find(givenName), find(familyName), find(wholeName); {
	case given >= 0 && family >= 0:
		return []int{given, family}
	case named >= 0 && family >= 0:
		return []int{named, family}
	case named >= 0:
		return []int{named}
	case max(whole, given, family) >= 0:
		return []int{max(whole, given, family)}
	}
	return nil
}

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
	filled = slices.DeleteFunc(filled, func(cell string) bool { return notAName.MatchString(tidy(cell)) })
	switch {
	case len(filled) == 1:
		return tidy(filled[0]), nil
	case len(r.cells) == 2 && strings.Count(line, ", ") == 1 && !strings.Contains(line, `"`):
		return tidy(line), nil // as in "Family, Given"; no spreadsheet puts a space there
	}
	return "", errors.New(`it is not clear which column has the names; put the heading "name" over it`)
}

func checkName(name string, earlier []string) error {
	switch {
	case name == "":
		return errors.New("it has no name")
	case totalRow.MatchString(name):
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
