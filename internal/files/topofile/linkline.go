package topofile

import (
	"cmp"
	"strings"
)

// linkFields are the parts of a link's line, as text:
//
//	[nearPort][ext 3](label)(nearGUID) "peer"[farPort][ext 4](farGUID) options # comment
type linkFields struct {
	nearPort, nearGUID, peer, farPort, farGUID, options, comment string
}

// splitLink uses no regular expression, which would be too slow for a large dump. FuzzLinkLine has the grammar as one.
func splitLink(line string) (f linkFields, ok bool) {
	rest := cursor(line)
	f.nearPort = rest.take("[", isDigit, "]")
	rest.skipSpaces()
	rest.take("[ext ", isDigit, "]")
	rest.skipSpaces()
	first := rest.take("(", func(b byte) bool { return b == '/' || isWordByte(b) }, ")")
	f.nearGUID = cmp.Or(rest.take("(", isWordByte, ")"), first)
	rest.skipSpaces()
	f.peer = rest.take(`"`, func(b byte) bool { return b != '"' }, `"`)
	rest.skipSpaces()
	f.farPort = rest.take("[", isDigit, "]")
	rest.skipSpaces()
	rest.take("[ext ", isDigit, "]")
	f.farGUID = rest.take("(", isWordByte, ")")
	f.options, f.comment, _ = strings.Cut(string(rest), "#")
	f.comment = strings.TrimLeft(f.comment, spaces)
	return f, f.nearPort != "" && f.peer != "" && f.farPort != ""
}

const spaces = " \t\n\f\r"

// cursor is what is left of a line.
type cursor string

func (c *cursor) skipSpaces() { *c = cursor(strings.TrimLeft(string(*c), spaces)) }

// take returns one or more allowed bytes between two marks, and moves past them. Otherwise it returns "", and stays.
func (c *cursor) take(opening string, allowed func(byte) bool, closing string) string {
	inside, opened := strings.CutPrefix(string(*c), opening)
	length := 0
	for opened && length < len(inside) && allowed(inside[length]) {
		length++
	}
	after, closed := strings.CutPrefix(inside[length:], closing)
	if length == 0 || !closed {
		return ""
	}
	*c = cursor(after)
	return inside[:length]
}

func isDigit(b byte) bool { return b >= '0' && b <= '9' }

func isWordByte(b byte) bool {
	return isDigit(b) || b == '_' || b >= 'a' && b <= 'z' || b >= 'A' && b <= 'Z'
}
