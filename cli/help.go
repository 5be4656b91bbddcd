package cli

import (
	"slices"
	"strings"
)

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
	cursors, err = g.walk(cursorsOf(g.offers), tokens)
	return cursors, partial, err
}

// completions returns the words that could stand where the line ends.
func (g grammar) completions(line string) (start int, words []string) {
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
	cursors, partial, err := g.ahead(line)
	if err != nil {
		return err
	}
	steps, list := stepsOf(cursors), out.table()
	for _, keyword := range beginningWith(partial.word, keywordsOf(steps)) {
		list.row("  "+keyword, describe(keyword, steps))
	}
	var listed []string
	for _, s := range steps {
		if s.param != nil && !slices.Contains(listed, s.param.about().name) {
			listed = append(listed, s.param.about().name)
			list.row("  "+s.param.about().placeholder(), s.param.about().help)
		}
	}
	if index := slices.IndexFunc(cursors, cursor.complete); index >= 0 && partial.word == "" {
		list.row("  (Enter)", cursors[index].command.help)
	}
	if list.empty() {
		_, err = g.advance(steps, partial)
	}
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
		return behind[index].command.help
	}
	first, further := behind[0], keywordsOf(stepsOf(behind))
	switch {
	case first.owed != nil:
		return first.owed.about().help
	case len(further) == 0 || len(behind) == 1:
		return first.command.help
	}
	// What a noun's show command shows is what the noun is about.
	for _, c := range behind {
		about, shows := strings.CutPrefix(c.command.help, "Show ")
		if shows && c.command.pattern[c.next].keyword == "show" {
			return strings.ToUpper(about[:1]) + about[1:] + " (" + strings.Join(further, ", ") + ")"
		}
	}
	return "(" + strings.Join(further, ", ") + ")"
}
