package terminal

import "strings"

// scanQuotes visits each byte of a line that is outside double quotes, by the CLI's
// rules, and reports whether the line ends inside them.
func scanQuotes(line string, outside func(at int)) (open bool) {
	for at := 0; at < len(line); at++ {
		switch {
		case line[at] == '"':
			open = !open
		case !open:
			outside(at)
		case line[at] == '\\':
			at++
		}
	}
	return open
}

func insideQuotes(line string) bool { return scanQuotes(line, func(int) {}) }

// SplitCommands cuts text at line ends, and at semicolons outside double quotes.
func SplitCommands(text string) (commands []string) {
	for line := range strings.Lines(text) {
		start := 0
		scanQuotes(line, func(at int) {
			if line[at] == ';' {
				commands, start = append(commands, strings.TrimSpace(line[start:at])), at+1
			}
		})
		commands = append(commands, strings.TrimSpace(line[start:]))
	}
	return commands
}
