package twin

import (
	"strconv"
	"strings"

	"github.com/isrsim/isrsim/internal/ib/mad"
)

// number reads decimal digits, or hex after 0x. A pattern has matched them, and too many give the largest value.
func number(digits string) uint64 {
	base := 10
	if hex, isHex := strings.CutPrefix(digits, "0x"); isHex {
		digits, base = hex, 16
	}
	value, _ := strconv.ParseUint(digits, base, 64)
	return value
}

func isNumber(word string) bool {
	_, err := strconv.ParseUint(word, 0, 64)
	return err == nil
}

// countOf is number for what is counted, and gives at most a large value that is safe to add to.
func countOf(digits string) int { return int(min(number(digits), 1<<30)) }

// lidOf gives 0 for what is no unicast LID.
func lidOf(digits string) mad.LID {
	if value := number(digits); value <= uint64(mad.LastUnicastLID) {
		return mad.LID(value)
	}
	return 0
}

// portOf gives mad.AllPorts for what is no port's number.
func portOf(digits string) int { return int(min(number(digits), mad.AllPorts)) }

// hasAny reports whether a text has one of some others, which stand between bars.
func hasAny(content, wanted string) bool {
	for one := range strings.SplitSeq(wanted, "|") {
		if strings.Contains(content, one) {
			return true
		}
	}
	return false
}

// isRemark reports a line that any tool's output can have in between.
func isRemark(line string) bool {
	return line[0] == '#' || strings.HasPrefix(line, "Script ")
}

const wrappedAdvice = "if it was wrapped or cut short, get it as the tool wrote it"
