package termserver

import (
	"strings"

	"github.com/isrsim/isrsim/cli"
)

func insideQuotes(line string) bool { return cli.ScanQuotes(line, func(int) {}) }

// SplitCommands cuts text at line ends, and at semicolons outside double quotes.
func SplitCommands(text string) (commands []string) {
	for line := range strings.Lines(text) {
		start := 0
		cli.ScanQuotes(line, func(at int) {
			if line[at] == ';' {
				commands, start = append(commands, strings.TrimSpace(line[start:at])), at+1
			}
		})
		commands = append(commands, strings.TrimSpace(line[start:]))
	}
	return commands
}
