package cli

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/isrsim/isrsim/internal/base/suggest"
)

var (
	filterWords = []string{"count", "exclude", "grep", "include"}
	filterHelp  = []helpEntry{
		{"count", "Only count the lines"},
		{"exclude PATTERN", "Leave out the lines that match a regular expression"},
		{"grep PATTERN", "The same as include"},
		{"include PATTERN", "Keep only the lines that match a regular expression"},
	}
)

// filter stands between a show command and the terminal.
type filter struct {
	patterns []linePattern
	counts   bool
	passed   int
}

type linePattern struct {
	*regexp.Regexp
	keeps bool
}

// passes reports whether a line is to be shown, and counts it if only the number is.
func (f *filter) passes(line string) bool {
	if slices.ContainsFunc(f.patterns, func(p linePattern) bool { return p.MatchString(line) != p.keeps }) {
		return false
	}
	f.passed++
	return !f.counts
}

// bars returns the place of each | that is outside double quotes.
func bars(line string) (places []int) {
	scanQuotes(line, func(at int) {
		if line[at] == '|' {
			places = append(places, at)
		}
	})
	return places
}

// splitBetween is split for a part of a line. The tokens keep their places in the whole.
func splitBetween(line string, from, to int) ([]token, error) {
	return split(strings.Repeat(" ", from) + line[from:to])
}

// parseLine finds a line's command, and the filter that follows it if it is a show command. Elsewhere a | is only text.
func (g grammar) parseLine(line string, tokens []token) (cursor, *filter, error) {
	places := bars(line)
	if len(places) == 0 || places[0] == tokens[0].start {
		found, err := g.parse(tokens)
		return found, nil, err
	}
	head, _ := splitBetween(line, 0, places[0]) // its quotes are closed
	shown, headErr := g.parse(head)
	if headErr == nil && shown.command.shows() {
		f, err := parseFilter(line, places)
		if whole, wholeErr := g.parse(tokens); err != nil && wholeErr == nil {
			return whole, nil, nil
		}
		return shown, f, err
	}
	found, err := g.parse(tokens)
	mistake, isMistake := errors.AsType[*syntaxError](err)
	switch {
	case err != nil && headErr == nil:
		err = wrong(token{start: places[0], end: places[0] + 1}, "only a show command takes a filter")
	case isMistake && mistake.at.end >= places[0]:
		err = headErr
	}
	return found, nil, err
}

func parseFilter(line string, places []int) (*filter, error) {
	// Within a pattern, | means "or". It starts another filter only after a space and before a filter's word.
	starts := []int{places[0]}
	for _, place := range places[1:] {
		if next := strings.Fields(line[place+1:]); line[place-1] == ' ' && len(next) > 0 && len(abbreviated(next[0], filterWords)) == 1 {
			starts = append(starts, place)
		}
	}
	f, ends := &filter{}, slices.Concat(starts[1:], []int{len(line)})
	for index, start := range starts {
		end := ends[index]
		tokens, _ := splitBetween(line, start+1, end) // its quotes are closed
		if f.counts {
			return nil, wrong(token{start: start, end: start + 1}, "count comes last")
		}
		if err := f.add(tokens, token{start: end, end: end}); err != nil {
			return nil, err
		}
	}
	return f, nil
}

// add reads one filter. missing is where a word that it lacks belongs.
func (f *filter) add(tokens []token, missing token) error {
	if len(tokens) == 0 {
		return wrong(missing, "incomplete filter; expected %s", suggest.Or(filterWords))
	}
	matches := abbreviated(tokens[0].word, filterWords)
	switch {
	case len(matches) != 1:
		return wrong(tokens[0], "unknown filter; expected %s", suggest.Or(filterWords))
	case matches[0] == "count" && len(tokens) > 1:
		return wrong(tokens[1], "one word too many; to count some lines, write | include PATTERN | count")
	case matches[0] == "count":
		f.counts = true
		return nil
	case len(tokens) == 1:
		return wrong(missing, "incomplete filter; expected PATTERN")
	case matches[0] == "grep" && len(tokens) > 2 && strings.HasPrefix(tokens[1].word, "-"):
		return wrong(tokens[1], "grep takes no options here; use exclude, count, or (?i) in front of the pattern for any letter case")
	}
	// Columns are padded, so a space stands for any number of them.
	pattern, err := regexp.Compile(strings.Join(textOf(tokens[1:]), " +"))
	if err != nil {
		return wrong(token{start: tokens[1].start, end: tokens[len(tokens)-1].end}, "wrong PATTERN: %s", strings.TrimPrefix(err.Error(), "error parsing regexp: "))
	}
	f.patterns = append(f.patterns, linePattern{pattern, matches[0] != "exclude"})
	return nil
}

// afterBar reports whether a line ends in the filters of a show command, and returns what has been typed of the last filter.
func (g grammar) afterBar(line string) (partial string, is bool) {
	places := bars(line)
	if len(places) == 0 {
		return "", false
	}
	head, err := splitBetween(line, 0, places[0])
	if err != nil || len(head) == 0 {
		return "", false
	}
	found, err := g.parse(head)
	return strings.TrimLeft(line[places[len(places)-1]+1:], " "), err == nil && found.command.shows()
}
