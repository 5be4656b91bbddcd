package cli

import (
	"slices"
	"strings"

	"github.com/isrsim/isrsim/internal/flash/redact"
)

// Conceal returns lines that a file has for the CLI, without their passwords. The file names neither mode
// nor chassis, so each line is tried as every command. A line with a typo still loses what looks like a password.
func (d *Dialect) Conceal(lines []string) []string {
	public, answers := slices.Clone(lines), 0
	for index, line := range lines {
		commands := SplitCommands(line)
		for place, command := range commands {
			commands[place], answers = d.concealOne(command, answers)
		}
		if !slices.Equal(commands, SplitCommands(line)) {
			public[index] = strings.Join(commands, "; ")
		}
	}
	return public
}

// concealOne takes how many passwords the commands before may still ask for, and returns that too.
func (d *Dialect) concealOne(line string, answers int) (string, int) {
	tokens, err := split(line)
	if err != nil {
		tokens, _ = split(line + `"`)
	}
	readings := d.readings(tokens)
	whole := slices.DeleteFunc(slices.Clone(readings), func(c cursor) bool { return !c.complete() || len(c.values) < len(tokens) })
	if answers > 0 && len(whole) == 0 {
		return redact.Password(line), answers - 1
	}
	answers = 0
	for _, reading := range whole {
		answers = max(answers, reading.command.AsksPasswords)
	}
	for place, t := range slices.Backward(tokens) {
		isPassword := func(c cursor) bool { return place < len(c.values) && c.values[place].secrecy() == Password }
		if standIn := redact.Password(t.word); standIn != t.word && slices.ContainsFunc(readings, isPassword) {
			line = line[:t.start] + standIn + line[min(t.end, len(line)):]
		}
	}
	return line, answers
}

// readings returns the commands that the words go furthest in. Any word does for a parameter, unless it is a whole keyword.
func (d *Dialect) readings(tokens []token) []cursor {
	cursors := d.cursorsOf(func(*Command) bool { return true })
	for _, t := range tokens {
		steps := stepsOf(cursors)
		isKeyword := slices.Contains(keywordsOf(steps), strings.ToLower(t.word))
		var next []cursor
		for _, s := range steps {
			switch {
			case s.param != nil && !isKeyword:
				next = append(next, s.take(value{t.word, s.param}))
			case s.param == nil && abbreviates(t.word, s.keyword):
				next = append(next, s.take(value{word: s.keyword}))
			}
		}
		if next == nil {
			break
		}
		cursors = next
	}
	return cursors
}
