package class

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/isrsim/isrsim/internal/base/text"
)

// The headings that stand over names, in lower case and without accents.
var (
	fullName   = text.Pattern(`^((full|display|student|trainee|participant) ?names?|nom complet|nombre completo|nome completo|vollstandiger name)$`)
	bareName   = text.Pattern(`^(names?|namen|noms?|nombres?|nom[ei]|naam|namn|navn|nimi)$`)
	givenName  = text.Pattern(`^((first|given|fore) ?names?|vorname|prenoms?|voornaam|fornamn|fornavn|etunimi|imie)$`)
	familyName = text.Pattern(`^((last|family|sur) ?names?|nachname|familienname|nom de famille|apellidos?|cognome|sobrenome|achternaam|efternamn|et?[tf]ernavn|sukunimi|nazwisko)$`)
	person     = text.Pattern(`^(students?|trainees?|participante?s?|attendees?|learners?|teilnehmer(in)?|etudiants?|stagiaires?|alumnos?|deelnemers?)$`) //nolint:misspell // headings in other languages
	// otherRole stands among cells such as "Student" in a column of roles.
	otherRole = text.Pattern(`^(teachers?|instructors?|trainers?|tutors?|assistants?|ta|staff|observers?|guests?)$`)
	seatLabel = text.Pattern(`^seats?$`)
	// notAPerson is a heading whose column can look like one of names.
	notAPerson = text.Pattern(`team|group|class|course|compan|depart|city|site|country|role|room|user|login`)
	oneName    = text.Pattern(`^\p{Lu}[\pL'-]+$`)
)

const nameTheColumns = "name the columns with --name-columns"

// heading is a row that may stand over a table.
type heading struct {
	row
	below []row
}

func (h heading) text(column int) string {
	return folded(strings.NewReplacer("_", " ", "-", " ", ":", " ").Replace(h.cells[column]))
}

// all reports whether each cell below a heading is of some form.
func (h heading) all(column int, form *regexp.Regexp) bool {
	return !slices.ContainsFunc(h.below, func(r row) bool { return column < len(r.cells) && !form.MatchString(tidy(r.cells[column])) })
}

// over returns the columns with some heading. Among several columns, one of numbers or addresses has no names, whatever it is called.
func (h heading) over(pattern *regexp.Regexp) (columns []int) {
	for column := range h.cells {
		if pattern.MatchString(h.text(column)) && (len(h.cells) == 1 || !h.all(column, notAName()) || h.all(column, noText())) {
			columns = append(columns, column)
		}
	}
	return columns
}

// overPeople returns the columns with a heading such as "Student". In a table without headings, that word is somebody's role.
func (h heading) overPeople() []int {
	return slices.DeleteFunc(h.over(person()), func(column int) bool {
		isRole := func(r row) bool {
			return column < len(r.cells) && (person().MatchString(folded(r.cells[column])) || otherRole().MatchString(folded(r.cells[column])))
		}
		return len(h.cells) > 1 && (len(h.below) == 0 || slices.ContainsFunc(h.below, isRole))
	})
}

// includes reports whether each cell of a column has that of another in it, and more.
func (h heading) includes(whole, half int) bool {
	return !slices.ContainsFunc(h.below, func(r row) bool {
		if max(whole, half) >= len(r.cells) {
			return false
		}
		name, part := strings.ReplaceAll(folded(r.cells[whole]), ",", ""), folded(r.cells[half])
		return part != "" && !strings.HasPrefix(name, part+" ") && !strings.HasSuffix(name, " "+part)
	})
}

var noText = text.Pattern(`^$`)

// nameColumns returns where the names stand, or nil if the row is no heading.
func (h heading) nameColumns() ([]int, error) {
	given, family, bare := h.over(givenName()), h.over(familyName()), h.over(bareName())
	// "Name" is whichever half has no column of its own, and otherwise the whole.
	var halves []int
	switch {
	case len(given) == 1 && len(family) == 1:
		halves = []int{given[0], family[0]}
	case len(bare) == 1 && len(given) == 1 && !h.includes(bare[0], given[0]):
		halves = []int{given[0], bare[0]}
	case len(bare) == 1 && len(family) == 1 && !h.includes(bare[0], family[0]):
		halves = []int{bare[0], family[0]}
	}
	if halves != nil && len(h.over(fullName())) == 0 {
		return halves, nil
	}
	for _, candidates := range [][]int{h.over(fullName()), bare, h.overPeople(), slices.Concat(given, family), h.over(seatLabel())} {
		if len(candidates) == 1 {
			candidates = append(candidates, h.otherHalves(candidates[0])...)
		}
		if len(candidates) > 1 {
			return nil, fmt.Errorf("line %d: the names could be under %q or %q, or in both; %s", h.line, tidy(h.cells[candidates[0]]), tidy(h.cells[candidates[1]]), nameTheColumns)
		}
		if len(candidates) == 1 {
			return candidates, nil
		}
	}
	return nil, nil
}

// otherHalves returns the columns beside one of single names that look like the rest of those names.
func (h heading) otherHalves(column int) (others []int) {
	for _, other := range []int{column - 1, column + 1} {
		if other >= 0 && other < len(h.cells) && len(h.below) > 0 && h.all(column, oneName()) && h.all(other, oneName()) && !notAPerson().MatchString(h.text(other)) {
			others = append(others, other)
		}
	}
	return others
}

// askedColumns returns the columns with the headings that the user has named, or nil unless the row has them all.
func (h heading) askedColumns(asked []string) (columns []int) {
	for _, wanted := range asked {
		column := slices.IndexFunc(h.cells, func(cell string) bool { return folded(cell) == folded(wanted) })
		if column < 0 {
			return nil
		}
		columns = append(columns, column)
	}
	return columns
}

// numberedColumns reads columns that are named by their numbers, from 1. It returns nil for headings.
func numberedColumns(asked []string) (columns []int) {
	for _, wanted := range asked {
		number, err := strconv.Atoi(strings.TrimSpace(wanted))
		if err != nil || number < 1 {
			return nil
		}
		columns = append(columns, number-1)
	}
	return columns
}
