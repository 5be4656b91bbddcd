package class

import (
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
	"golang.org/x/text/unicode/norm"

	"github.com/isrsim/isrsim/internal/base/labdir"
	"github.com/isrsim/isrsim/internal/base/suggest"
	"github.com/isrsim/isrsim/internal/flash"
)

// folded returns a text in lower case, without accents, and with single spaces.
func folded(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFD.String(tidy(text)))
}

// isCorrection reports whether a name looks like another one put right: a slip of the finger, or words added, dropped or turned round.
func isCorrection(before, after string) bool {
	before, after = folded(before), folded(after)
	pieces := func(name string, isPart func(rune) bool) []string {
		return strings.FieldsFunc(name, func(r rune) bool { return !isPart(r) })
	}
	if !slices.Equal(pieces(before, unicode.IsDigit), pieces(after, unicode.IsDigit)) {
		return false
	}
	few, many := pieces(before, unicode.IsLetter), pieces(after, unicode.IsLetter)
	if len(few) > len(many) {
		few, many = many, few
	}
	if len(few) > 0 && !slices.ContainsFunc(few, func(word string) bool { return !slices.Contains(many, word) }) {
		return true
	}
	return levenshtein.ComputeDistance(before, after) <= min(len([]rune(after))/4, 2)
}

func (p *Plan) placeOf(name string) int {
	return slices.IndexFunc(p.Places, func(place Place) bool { return strings.EqualFold(place.Name, name) })
}

// enrol makes names the class. Whoever has had a seat keeps it, also under a corrected name, of which notes tell.
func (p *Plan) enrol(names []string) (notes []string) {
	var dropped, added []string
	for index, place := range p.Places {
		stays := slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(place.Name, name) })
		if !stays && !place.Left {
			dropped = append(dropped, place.Name)
		}
		p.Places[index].Left = !stays
	}
	for _, name := range names {
		if index := p.placeOf(name); index < 0 {
			added = append(added, name)
		} else if name != strings.ToLower(name) { // which would be haste, and no correction
			p.Places[index].Name = name
		}
	}
	alike := func(name string, among []string) []string {
		return slices.DeleteFunc(slices.Clone(among), func(other string) bool { return !isCorrection(name, other) })
	}
	for _, name := range added {
		if before := alike(name, dropped); len(before) == 1 && slices.Equal(alike(before[0], added), []string{name}) {
			place := &p.Places[p.placeOf(before[0])]
			place.Name, place.Left = name, false
			notes = append(notes, fmt.Sprintf("%q is taken for a correction of %q, and keeps that seat and its results. "+
				"If they are two people, stop the class, run `isrsim class rename` to put the old name back, and drop it before you add the new one", name, before[0]))
			continue
		}
		p.Places = append(p.Places, Place{Number: len(p.Places) + 1, Name: name, Token: rand.Text(), SSHPrefix: strings.ToLower(rand.Text()[:sshPrefixLength])})
	}
	return notes
}

// Rename gives a seat of a class that has stopped another name. Its link and results stay.
func Rename(dir labdir.Dir, before, after string) error {
	if isRunning(dir) {
		return fmt.Errorf("the class in %s is running; stop it first with `isrsim class stop`", dir)
	}
	plan, err := ReadPlan(dir)
	if err != nil {
		return err
	}
	index, after := plan.placeOf(tidy(before)), tidy(after)
	var others []string
	for at, place := range plan.Places {
		if at != index {
			others = append(others, place.Name)
		}
	}
	if index < 0 {
		return suggest.Unknown("seat", before, slices.Values(others))
	}
	if err := checkName(after, others); err != nil {
		return fmt.Errorf("the new name: %w", err)
	}
	plan.Places[index].Name = after
	return flash.Save(planFile(dir), plan)
}
