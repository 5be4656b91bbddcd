package cli

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/base/suggest"
)

// MaxLine is the most bytes that a command line may have.
const MaxLine = 4096

// maxListed is how many possible words an error lists.
const maxListed = 8

// tellingLetters is how long an abbreviation must be to say what was meant, where it is no command.
const tellingLetters = 3

// grammar is the table as one account sees it in one mode of one switch. It is used on the model's goroutine.
type grammar struct {
	*Dialect
	sw    *chassis.Chassis
	mode  *Mode
	level chassis.Level
}

func (g grammar) allows(c *Command) bool { return g.level.AtLeast(c.Level) && c.suits(g.sw) }

func (g grammar) offers(c *Command) bool { return c.offeredIn(g.mode) && g.allows(c) }

// accepts adds the show commands of other modes, which a configuration mode borrows.
func (g grammar) accepts(c *Command) bool {
	return g.offers(c) || g.mode.configures() && c.shows() && g.allows(c)
}

func (d *Dialect) cursorsOf(wanted func(*Command) bool) []cursor {
	var cursors []cursor
	for _, c := range d.table() {
		if wanted(c) {
			cursors = append(cursors, cursor{command: c})
		}
	}
	return cursors
}

func stepsOf(cursors []cursor) []step {
	steps := make([]step, 0, len(cursors))
	for _, c := range cursors {
		steps = append(steps, c.steps()...)
	}
	return steps
}

func keywordsOf(steps []step) []string {
	var keywords []string
	for _, s := range steps {
		if s.keyword != "" {
			keywords = append(keywords, s.keyword)
		}
	}
	slices.Sort(keywords)
	return slices.Compact(keywords)
}

// parse finds the one command that the words stand for.
func (g grammar) parse(tokens []token) (cursor, error) {
	// The mode's own commands go first, so that no abbreviation loses its meaning to a borrowed one.
	var failure *syntaxError
	for _, among := range []func(*Command) bool{g.offers, g.accepts} {
		found, err := g.parseAmong(g.cursorsOf(among), tokens)
		mistake, failed := errors.AsType[*syntaxError](err)
		if !failed {
			return found, err
		}
		if failure == nil || mistake.at.start > failure.at.start {
			failure = mistake
		}
	}
	return cursor{}, cmp.Or(g.elsewhere(tokens), g.advice(tokens), error(failure))
}

// advice is what the dialect has to say of a line that is wrong in every mode, or nil.
func (g grammar) advice(tokens []token) error {
	if g.Advise == nil {
		return nil
	}
	inFull := func(words []string) []string {
		found, err := g.parseAmong(g.cursorsOf(func(c *Command) bool { return c.shows() && c.suits(g.sw) }), tokensOf(words))
		if err != nil {
			return nil
		}
		return wordsOf(found.values)
	}
	if advice := g.Advise(textOf(tokens), inFull); advice != "" {
		return wrong(tokens[0], "%s", advice)
	}
	return nil
}

func (g grammar) parseAmong(cursors []cursor, tokens []token) (cursor, error) {
	cursors, err := g.walk(cursors, tokens)
	if err != nil {
		return cursor{}, err
	}
	if index := slices.IndexFunc(cursors, cursor.complete); index >= 0 {
		return cursors[index], nil
	}
	after := tokens[len(tokens)-1].end + 1
	return cursor{}, wrong(token{start: after, end: after}, "incomplete command; %s", expected(stepsOf(cursors)))
}

func (g grammar) walk(cursors []cursor, tokens []token) ([]cursor, error) {
	for _, t := range tokens {
		var err error
		cursors, err = g.advance(stepsOf(cursors), t)
		if err != nil {
			return nil, err
		}
	}
	return cursors, nil
}

// advance takes a word as a whole keyword, else as a parameter, else as an abbreviation.
func (g grammar) advance(steps []step, t token) ([]cursor, error) {
	keywords := keywordsOf(steps)
	matches := abbreviated(t.word, keywords)
	var next []cursor
	var refusal error
	if len(matches) != 1 || !strings.EqualFold(matches[0], t.word) {
		for _, s := range steps {
			if s.param == nil {
				continue
			}
			if given, err := s.param.read(g.sw, t.word); err == nil {
				next = append(next, s.take(value{t.word, given}))
			} else if refusal == nil {
				refusal = wrong(t, "wrong %s: %v", s.param.about().placeholder(), err)
			}
		}
	}
	switch {
	case next != nil:
		return next, nil
	case len(matches) == 1:
		for _, s := range steps {
			if s.keyword == matches[0] {
				next = append(next, s.take(value{word: s.keyword}))
			}
		}
		return next, nil
	case len(matches) > 1:
		return nil, wrong(t, "ambiguous word; it could be %s", suggest.Or(matches))
	case refusal != nil:
		return nil, refusal
	case len(steps) == 0:
		return nil, wrong(t, "one word too many; the command ends before it")
	case len(keywords) <= maxListed:
		return nil, wrong(t, "unknown word; %s", expected(steps))
	default:
		return nil, wrong(t, "unknown word; the nearest is %s, and ? lists them all", suggest.Or(suggest.Nearest(t.word, slices.Values(keywords))))
	}
}

func expected(steps []step) string {
	words := keywordsOf(steps)
	for _, s := range steps {
		if s.param != nil && !slices.Contains(words, s.param.about().placeholder()) {
			words = append(words, s.param.about().placeholder())
		}
	}
	return "expected " + suggest.Or(words)
}

// elsewhere explains a line that would be right in another mode, for another account or on another model.
func (g grammar) elsewhere(tokens []token) error {
	found, err := g.parseAmong(g.cursorsOf(func(c *Command) bool { return !g.offers(c) }), tokens)
	if err != nil || len(tokens[0].word) < min(tellingLetters, len(found.values[0].word)) {
		return nil //nolint:nilerr // the line is wrong everywhere, so the first error stands
	}
	c, whole := found.command, token{start: tokens[0].start, end: tokens[len(tokens)-1].end}
	switch {
	case !c.suits(g.sw):
		return wrong(whole, "the %s has no hardware for this command", g.sw.Model().Product)
	case !g.level.AtLeast(c.Level), g.level == chassis.Guest:
		return wrong(whole, "%s", g.LevelTooLow)
	case c.Mode == g.Top:
		return wrong(whole, "this command is in another mode; first type %s", g.BackToTop)
	default:
		return wrong(whole, "this command is in another mode; first type %s", strings.Join(g.path(g.mode, c.Mode), ", then "))
	}
}
