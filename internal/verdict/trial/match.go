package trial

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/isrsim/isrsim/internal/base/suggest"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/verdict/observe"
	"github.com/isrsim/isrsim/sma"
)

// identity is what a tool could call a target, as regular expressions.
type identity struct{ names, guids, lids []string }

// identify takes a port with both ends of its link, and a part or chassis with its chips.
func (s *site) identify(t lab.Target) (id identity) {
	id.addName(t.Name)
	if t.Chassis != nil && t.Slot != nil {
		// The switch itself leaves its own name out.
		if local := strings.TrimPrefix(t.Name, t.Chassis.Name()+"/"); strings.Trim(local, "0123456789") != "" {
			id.addName(local)
		}
	}
	switch {
	case t.Chip != nil:
		id.addChip(t.Chip)
	case t.Slot != nil && t.Slot.Part() != nil:
		for _, chip := range t.Slot.Part().Chips {
			id.addChip(chip)
		}
	case t.Slot == nil && t.Chassis != nil:
		id.guids = append(id.guids, guidPattern(uint64(t.Chassis.GUID())))
	}
	port := t.Port
	if t.Host != nil {
		id.addName(t.Host.Name)
		if port == nil {
			port = observe.LinkedPort(t.Host)
		}
	}
	if port != nil && port.Peer() != nil {
		if far, known := s.byPort[port.Peer()]; known {
			id.addName(far.Name)
			if far.Chassis != nil && strings.Count(far.Name, "/") > 1 {
				id.addName(strings.TrimPrefix(far.Name, far.Chassis.Name()+"/"))
			}
			id.addChip(far.Chip)
		}
	}
	return id
}

var wordAtStart, wordAtEnd = text.Pattern(`^\w`), text.Pattern(`\w$`)

// addName keeps h7 from being found in h70.
func (id *identity) addName(name string) {
	pattern := regexp.QuoteMeta(name)
	if wordAtStart().MatchString(name) {
		pattern = `\b` + pattern
	}
	if wordAtEnd().MatchString(name) {
		pattern += `\b`
	}
	if name != "" {
		id.names = append(id.names, pattern)
	}
}

func guidPattern(guid uint64) string { return fmt.Sprintf(`\b(?i:(?:0x)?0*%x)\b`, guid) }

func (id *identity) addChip(chip *sma.Agent) {
	if chip == nil {
		return
	}
	id.addName(chip.Description())
	id.guids = append(id.guids, guidPattern(uint64(chip.Identity.NodeGUID)))
	for port := range chip.Node().Ports {
		id.guids = append(id.guids, guidPattern(uint64(chip.PortGUID(port))))
		if lid := uint16(port.EndPort().LID()); lid != 0 {
			id.lids = append(id.lids, fmt.Sprintf(`\b(?:%d|(?i:0x0*%x))\b`, lid, lid))
		}
	}
}

func (id *identity) add(other identity) {
	id.names, id.guids, id.lids = append(id.names, other.names...), append(id.guids, other.guids...), append(id.lids, other.lids...)
}

// placeholder is a word in braces, which a regular expression has no other use for but in \p{Greek} and \x{ff}.
var placeholder = text.Pattern(`\\[pPx]\{\w+\}|\\.|\$?\{[A-Za-z]+\}`)

// nothing is a pattern that no text matches.
const nothing = `[^\s\S]`

// expand returns a --match pattern with the identity in its placeholders.
func (id identity) expand(match string) (pattern string, err error) {
	choices := map[string][]string{"name": id.names, "guid": id.guids, "lid": id.lids, "target": slices.Concat(id.names, id.guids)}
	pattern = placeholder().ReplaceAllStringFunc(match, func(written string) string {
		if written[0] == '\\' {
			return written
		}
		alternatives, known := choices[strings.Trim(written, "${}")]
		if !known {
			err = suggest.Unknown("placeholder", written, slices.Values([]string{"{name}", "{guid}", "{lid}", "{target}"}))
		}
		if len(alternatives) == 0 {
			return nothing
		}
		return "(?:" + strings.Join(slices.Compact(slices.Sorted(slices.Values(alternatives))), "|") + ")"
	})
	return pattern, err
}

func checkMatch(match string) error {
	pattern, err := identity{}.expand(match)
	if err != nil || match == "" {
		return err
	}
	if strings.Contains(match, "\b") {
		return errors.New(`it has a backspace, which is what YAML makes of \b between double quotes; use single quotes`)
	}
	if text.WithoutCurlyQuotes(match) != match {
		return errors.New("it stands between curly quotes, which would be looked for too; use straight ones")
	}
	if _, err := regexp.Compile(match); err != nil {
		return err
	}
	compiled, err := regexp.Compile(pattern)
	if err == nil && compiled.MatchString("") && compiled.MatchString("x") {
		return errors.New("it matches every output; give the words of an alarm")
	}
	return err
}
