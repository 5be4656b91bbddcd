package cli

import (
	"cmp"
	"slices"
	"strings"

	"github.com/isrsim/isrsim/internal/base/text"
)

const (
	// helpWidth leaves the last column of an 80-column terminal free, where some wrap early.
	helpWidth = 79
	// A longer term than widestTerm gets a line of its own.
	widestTerm = 28
)

// helpEntry is something that can be typed, and what it means.
type helpEntry struct{ term, meaning string }

func printHelp(out *output, entries []helpEntry) {
	column := 0
	for _, entry := range entries {
		column = max(column, min(len(entry.term), widestTerm))
	}
	for _, entry := range entries {
		term := entry.term
		if len(term) > column {
			for index, line := range text.Wrap(term, helpWidth-len("    ")) {
				out.Linef("%s%s", Either(index == 0, "  ", "    "), line)
			}
			term = ""
		}
		for _, line := range text.Wrap(entry.meaning, helpWidth-column-len("    ")) {
			out.Linef("  %-*s  %s", column, term, line)
			term = ""
		}
	}
}

// ListCommands prints the commands of the mode that begin with some words, and reports whether there are any.
func (c *Call) ListCommands(words ...string) bool {
	var entries []helpEntry
	for _, offered := range c.session.sw.dialect.cursorsOf(c.session.grammar().offers) {
		if p := offered.command.pattern; p.beginsWith(words) {
			entries = append(entries, helpEntry{p.String(), offered.command.Help})
		}
	}
	slices.SortFunc(entries, func(a, b helpEntry) int { return strings.Compare(a.term, b.term) })
	printHelp(&c.output, entries)
	return len(entries) > 0
}

// FirstWords returns what the commands of the mode begin with.
func (c *Call) FirstWords() []string {
	g := c.session.grammar()
	return keywordsOf(stepsOf(g.cursorsOf(g.offers)))
}

// ahead returns the ways in which a line can go on, and the word that it ends in the middle of.
func (g grammar) ahead(line string) (cursors []cursor, partial token, err error) {
	tokens, err := split(line)
	if err != nil {
		return nil, partial, err
	}
	partial = token{start: len(line), end: len(line)}
	if last := len(tokens) - 1; last >= 0 && tokens[last].end == len(line) {
		tokens, partial = tokens[:last], tokens[last]
	}
	// In the order of parse.
	for _, among := range []func(*Command) bool{g.offers, g.accepts} {
		found, failure := g.walk(g.cursorsOf(among), tokens)
		if failure != nil {
			err = cmp.Or(err, failure)
			continue
		}
		steps := stepsOf(found)
		if partial.word == "" || len(beginningWith(partial.word, keywordsOf(steps))) > 0 || slices.ContainsFunc(steps, func(s step) bool { return s.param != nil }) {
			return found, partial, nil
		}
		if cursors == nil {
			cursors = found
		}
	}
	if cursors != nil {
		err = nil
	}
	return cursors, partial, err
}

// completions returns the words that could stand where the line ends.
func (g grammar) completions(line string) (start int, words []string) {
	if partial, asked := g.afterBar(line); asked {
		return len(line) - len(partial), beginningWith(partial, filterWords)
	}
	cursors, partial, err := g.ahead(line)
	if err != nil {
		return 0, nil
	}
	steps := stepsOf(cursors)
	words = keywordsOf(steps)
	for _, s := range steps {
		if s.param != nil && s.param.about().choices != nil {
			words = append(words, s.param.about().choices(g.sw)...)
		}
	}
	words = beginningWith(partial.word, words)
	// A name is completed a step at a time, as a path is: line3/ before its 48 ports.
	for index, word := range words {
		if slash := strings.IndexByte(word[len(partial.word):], '/'); slash >= 0 {
			words[index] = word[:len(partial.word)+slash+1]
		}
	}
	return partial.start, slices.Compact(words)
}

// help answers a question mark at the end of a line.
func (g grammar) help(out *output, line string) error {
	if _, asked := g.afterBar(line); asked {
		printHelp(out, filterHelp)
		return nil
	}
	cursors, partial, err := g.ahead(line)
	if err != nil {
		return err
	}
	steps := stepsOf(cursors)
	var entries []helpEntry
	for _, keyword := range beginningWith(partial.word, keywordsOf(steps)) {
		entries = append(entries, helpEntry{keyword, describe(keyword, steps)})
	}
	var listed []string
	for _, s := range steps {
		if s.param != nil && !slices.Contains(listed, s.param.about().name) {
			listed = append(listed, s.param.about().name)
			entries = append(entries, helpEntry{s.param.about().placeholder(), s.param.about().help})
		}
	}
	if index := slices.IndexFunc(cursors, cursor.complete); index >= 0 && partial.word == "" {
		entries = append(entries, helpEntry{"(Enter)", cursors[index].command.Help})
		if cursors[index].command.shows() {
			entries = append(entries, helpEntry{"|", "Filter the output"})
		}
	}
	if len(entries) == 0 {
		_, err = g.advance(steps, partial)
	}
	printHelp(out, entries)
	return err
}

// describe says what lies behind a keyword: one command, an option, or more words.
func describe(keyword string, steps []step) string {
	var behind []cursor
	for _, s := range steps {
		if s.keyword == keyword {
			behind = append(behind, s.after)
		}
	}
	if index := slices.IndexFunc(behind, cursor.complete); index >= 0 {
		return cmp.Or(behind[index].command.Flags[keyword], behind[index].command.Help)
	}
	first, further := behind[0], keywordsOf(stepsOf(behind))
	switch {
	case first.owed != nil:
		return first.owed.about().help
	case len(further) == 0 || len(behind) == 1:
		return first.command.Help
	}
	// What a noun's show command shows is what the noun is about.
	for _, c := range behind {
		about, shows := strings.CutPrefix(c.command.Help, "Show ")
		if shows && c.command.pattern[c.next].keyword == "show" {
			return strings.ToUpper(about[:1]) + about[1:] + " (" + strings.Join(further, ", ") + ")"
		}
	}
	return "(" + strings.Join(further, ", ") + ")"
}
