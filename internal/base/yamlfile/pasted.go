package yamlfile

import (
	"regexp"
	"strings"

	"github.com/isrsim/isrsim/internal/base/text"
)

var (
	// A file copied from a terminal has the command that showed it above, and the next prompt below.
	promptAbove = regexp.MustCompile(`\A(\s*)` + text.Prompt + `[^\n]*`)
	promptBelow = regexp.MustCompile(`\A` + text.Prompt + `\z`)

	// verbatim is a quoted value or a comment. A quote within a word, as in "it's", opens nothing.
	verbatim = regexp.MustCompile(`\B"(?:\\.|[^"\\])*"|\B'[^']*'|(?:^| )#.*`)
	// misplaced is a no-break space next to a line's end, a space or one of YAML's marks, where it can only be meant as a separator.
	misplaced  = regexp.MustCompile(`(?:^|[ :,\[{]|^ *-)\x{a0}|\x{a0}(?:$|[ :,\]}#])`)
	blockStart = regexp.MustCompile(`(?:^| )[|>][-+\d]* *$`)
)

// Unpaste returns a decoded file without what copying has added around its values. Lines keep their numbers.
//
// No-break spaces within values stay. But if one stands where YAML needs a space, copying has put them all there, and they become spaces.
func Unpaste(source string) string {
	source = text.WithoutFences(text.WithoutColours(source))
	if hasMisplacedSpace(source) {
		source = text.WithPlainSpaces(source)
	}
	return withoutPrompts(source)
}

func hasMisplacedSpace(source string) bool {
	if !strings.ContainsRune(source, '\u00a0') {
		return false
	}
	// blockIndent is that of the line which has opened a block of text, or -1.
	blockIndent := -1
	for line := range strings.SplitSeq(source, "\n") {
		indent := len(line) - len(strings.TrimLeft(line, " "))
		if line == "" || blockIndent >= 0 && indent > blockIndent {
			continue
		}
		line = verbatim.ReplaceAllString(line, `""`)
		if misplaced.MatchString(line) || text.IsPrompt(text.WithPlainSpaces(line)) && strings.ContainsRune(line, '\u00a0') {
			return true
		}
		blockIndent = -1
		if blockStart.MatchString(line) {
			blockIndent = indent
		}
	}
	return false
}

func withoutPrompts(source string) string {
	trimmed := strings.TrimRight(source, " \t\r\n")
	last := strings.LastIndexByte(trimmed, '\n') + 1
	if promptBelow.MatchString(trimmed[last:]) {
		source = source[:last]
	}
	if found := promptAbove.FindStringSubmatchIndex(source); found != nil {
		source = source[:found[3]] + source[found[1]:]
	}
	return source
}
