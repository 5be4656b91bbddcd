package topofile

import (
	"strings"

	"github.com/isrsim/isrsim/internal/base/text"
)

// garbledError is about a line that cannot be read, whatever the others say.
type garbledError struct {
	error
	line int
}

func (g *Graph) garbledAt(line int, format string, args ...any) error {
	return garbledError{g.errorAt(line, format, args...), line}
}

// mostGarbled is how many lines a dump may lose: a tenth, and since each costs a further reading, no more than 20.
// Only the tools put a GUID above each record. Without it, the links of a record that is lost would go to the one before.
func mostGarbled(dump string) int {
	if !strings.Contains(dump, "guid=0x") && !strings.Contains(dump, " ( '") {
		return 0
	}
	return min(1+strings.Count(dump, "\n")/10, 20)
}

// withoutLine empties a line. If it has been taken for the rest of the one above, that is the one which is garbled, or both are.
func withoutLine(dump string, number int) string {
	lines := append([]string{""}, strings.Split(dump, "\n")...)
	lineAt := func(number int) *dumpLine {
		return &dumpLine{kind: classify(strings.TrimSpace(lines[number])), pieces: []string{lines[number]}}
	}
	above, own := lineAt(number-1), lineAt(number)
	isRest := above.kind.isData() && !above.isWhole("") && (own.kind == unknownLine || above.continuesWith(own.kind, own.join("")))
	if isRest {
		lines[number-1] = ""
	}
	if !isRest || !own.isWhole("") {
		lines[number] = ""
	}
	return strings.Join(lines[1:], "\n")
}

var nearlyGUID = text.Pattern(`[0-9a-f]{8}`)

// isGarbled reports a record or link from a tool whose node has nearly the name of a GUID, or whose description has lost a quote.
func (p *parser) isGarbled(name, comment string) bool {
	if !p.next.hasVendorID && (p.current == nil || !p.current.hasVendorID) {
		return false
	}
	if strings.Count(comment, `"`) == 1 {
		return true
	}
	return len(name) >= 17 && len(name) <= 19 && !isGUIDName(name) && p.byID[name] == nil && nearlyGUID().MatchString(name)
}
