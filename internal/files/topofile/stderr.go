package topofile

import (
	"slices"
	"strings"

	"github.com/isrsim/isrsim/internal/base/text"
)

// Message is a line that a tool has written to its standard error.
type Message struct {
	Line int
	Text string
}

// messageStart matches where a warning of infiniband-diags or its libraries begins.
var messageStart = text.Pattern(`ib(?:warn|panic): \[\d+\] |(?:\.{0,2}/(?:[\w./-]*/)?)?(?:src|libibnetdisc)/\w+\.c:\d+; |^\w+\.c:\d+; |` +
	`(?:(?:/[\w.-]+)*/)?(?:(?:ib[a-z]+|dump_[a-z]+|perfquery|saquery|smpquery|sminfo): )?iberror: |SubnGet\(\w*\) failed|Query SA failed|^ERROR: `)

// mayHaveMessage is a quick test for a part that each such warning has. It looks for rare letters, since the texts are long.
func mayHaveMessage(output string) bool {
	for piece := range strings.SplitAfterSeq(output, ":") {
		if slices.ContainsFunc(beforeMessage, func(end string) bool { return strings.HasSuffix(piece, end) }) {
			return true
		}
	}
	return strings.Contains(output, "Get(") || strings.Contains(output, "y SA failed")
}

var beforeMessage = []string{"ibwarn:", "ibpanic:", ".c:", "iberror:", "ERROR:"}

// SeparateStreams takes apart what "> file 2>&1" has mixed. A tool's output is buffered and its warnings are not,
// so they land in the middle of lines. Lines keep their numbers; one that was interrupted has that of its end.
func SeparateStreams(mixed string) (output string, messages []Message) {
	if !mayHaveMessage(mixed) {
		return mixed, nil
	}
	var out strings.Builder
	out.Grow(len(mixed))
	number, interrupted := 0, ""
	for line := range strings.Lines(mixed) {
		number++
		var found []int
		if mayHaveMessage(line) {
			found = messageStart().FindStringIndex(line)
		}
		if found != nil {
			messages = append(messages, Message{number, strings.Clone(strings.TrimSpace(line[found[0]:]))})
			interrupted += line[:found[0]]
			out.WriteByte('\n')
			continue
		}
		out.WriteString(interrupted)
		out.WriteString(line)
		interrupted = ""
	}
	return out.String() + interrupted, messages
}
