package cli

import (
	"fmt"
	"strings"
)

// token is a word, and the bytes of the line that it was made from.
type token struct {
	word       string
	start, end int
}

// syntaxError points at the word that is wrong, or at the place of one that is missing.
type syntaxError struct {
	at      token
	problem string
}

func (e *syntaxError) Error() string { return e.problem }

func wrong(at token, format string, args ...any) error {
	return &syntaxError{at, fmt.Sprintf(format, args...)}
}

// split cuts a line at white space. Double quotes hold a word together, and in them \ takes the next byte as it is.
func split(line string) ([]token, error) {
	var tokens []token
	for at := 0; at < len(line); at++ {
		if isSpace(line[at]) {
			continue
		}
		var word strings.Builder
		start, quoted := at, false
		for ; at < len(line) && (quoted || !isSpace(line[at])); at++ {
			switch {
			case line[at] == '"':
				quoted = !quoted
				continue
			case quoted && line[at] == '\\' && at+1 < len(line):
				at++
			}
			word.WriteByte(line[at])
		}
		tokens = append(tokens, token{word.String(), start, at})
		if quoted {
			return nil, wrong(tokens[len(tokens)-1], "the closing quote is missing")
		}
	}
	return tokens, nil
}

func isSpace(b byte) bool { return b == ' ' || b == '\t' || b == '\r' }

// tokensOf is for words that stand in no line.
func tokensOf(words []string) []token {
	return Each(words, func(word string) token { return token{word: word} })
}

func textOf(tokens []token) []string { return Each(tokens, func(t token) string { return t.word }) }

// Quote quotes text unless it would be read back as it is.
func Quote(text string) string {
	if text != "" && !strings.ContainsAny(text, " \t\"\\?|;") {
		return text
	}
	return Quoted(text)
}

// Quoted puts any text in double quotes, as one word.
func Quoted(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(text) + `"`
}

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

// InsideQuotes reports whether a line ends within double quotes.
func InsideQuotes(line string) bool { return scanQuotes(line, func(int) {}) }

// scanQuotes visits each byte of a line that is outside double quotes, and reports whether the line ends inside them.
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
