package topofile

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/isrsim/isrsim/internal/ib/mad"
)

// The lines of a dump are taken apart without regular expressions, which would take most of a large lab's start. The fuzzers have each grammar as one.

// linkFields are the parts of a link's line, as text:
//
//	[nearPort][ext 3](label)(nearGUID) "peer"[farPort][ext 4](farGUID) options # comment
type linkFields struct {
	nearPort, nearGUID, peer, farPort, farGUID, options, comment string
}

func splitLink(line string) (f linkFields, ok bool) {
	rest := cursor(line)
	f.nearPort = rest.takeBetween('[', digitBytes, ']')
	rest.skipSpaces()
	rest.skipLabel()
	rest.skipSpaces()
	first := rest.takeBetween('(', labelBytes, ')')
	f.nearGUID = cmp.Or(rest.takeBetween('(', wordBytes, ')'), first)
	rest.skipSpaces()
	f.peer = rest.takeBetween('"', noQuotes, '"')
	rest.skipSpaces()
	f.farPort = rest.takeBetween('[', digitBytes, ']')
	rest.skipSpaces()
	rest.skipLabel()
	f.farGUID = rest.takeBetween('(', wordBytes, ')')
	options, comment, _ := strings.Cut(string(rest), "#")
	rest = cursor(comment)
	rest.skipSpaces()
	f.options, f.comment = options, string(rest)
	return f, f.nearPort != "" && f.peer != "" && f.farPort != ""
}

// startsLink reports a line that begins like a link, whatever has become of its rest.
func startsLink(line string) bool {
	rest := cursor(line)
	port := rest.takeBetween('[', digitBytes, ']')
	rest.skipSpaces()
	return port != "" && (rest == "" || rest[0] == '(' || rest[0] == '"' || rest.skip("[ext"))
}

// cutOwnAddress takes "lid 3 lmc 0" from the start of a link's comment. Without that, lid is "".
func cutOwnAddress(comment string) (lid, lmc, after string) {
	rest := cursor(comment)
	if rest.skip("lid") && rest.skipSpaces() {
		lid = rest.take(digitBytes)
	}
	if lid == "" || !rest.skipSpaces() || !rest.skip("lmc") || !rest.skipSpaces() || rest == "" || rest[0] < '0' || rest[0] > '7' {
		return "", "", comment
	}
	return lid, string(rest[:1]), string(rest[1:])
}

// recordFields are the parts of a node's line:
//
//	kind ports "name" # comment
type recordFields struct{ kind, ports, name, comment string }

// splitRecord reports whether a line starts like a record. If its rest is garbled, there is no name.
func splitRecord(line string) (f recordFields, starts bool) {
	rest := cursor(line)
	f.kind = rest.take(letters)
	rest.skipSpaces()
	f.ports = rest.take(digitBytes)
	if f.ports == "" || !rest.skipSpaces() || !strings.HasPrefix(string(rest), `"`) {
		return recordFields{}, false
	}
	f.name = rest.takeBetween('"', noQuotes, '"')
	rest.skipSpaces()
	if rest != "" && !rest.skip("#") {
		f.name = ""
	}
	rest.skipSpaces()
	f.comment = string(rest)
	return f, slices.ContainsFunc([]string{"Switch", "Ca", "Hca", "Rt"}, func(kind string) bool { return strings.EqualFold(kind, f.kind) })
}

// idFields are the parts of a line above a record:
//
//	key=value(bracketed)rest
type idFields struct{ key, value, bracketed, rest string }

var idKeys = []string{"vendid", "devid", "sysimgguid", "caguid", "switchguid", "hcaguid", "rtguid", "caguids", "switchguids", "hcaguids", "rtguids"}

func splitID(line string) (f idFields, ok bool) {
	rest := cursor(line)
	f.key = rest.take(letters)
	rest.skipSpaces()
	if !rest.skip("=") || !slices.Contains(idKeys, f.key) {
		return idFields{}, false
	}
	rest.skipSpaces()
	f.value = rest.take(wordBytes)
	f.bracketed = rest.takeBetween('(', wordBytes, ')')
	f.rest = string(rest)
	return f, true
}

// guidIn reads a name such as S-0008f10400400005.
func guidIn(name string) (guid mad.GUID, found bool) {
	if len(name) != len("S-0008f10400400005") || name[1] != '-' || !strings.Contains("SHR", name[:1]) {
		return 0, false
	}
	value, err := strconv.ParseUint(name[2:], 16, 64)
	return mad.GUID(value), err == nil
}

func isGUIDName(name string) bool {
	_, found := guidIn(name)
	return found
}

// cursor is what is left of a line.
type cursor string

// take returns the bytes of a class that come next, and moves past them.
func (c *cursor) take(allowed *class) string {
	length := 0
	for length < len(*c) && allowed[(*c)[length]] {
		length++
	}
	taken := (*c)[:length]
	*c = (*c)[length:]
	return string(taken)
}

// takeBetween returns one or more allowed bytes between two marks, and moves past them. Otherwise it returns "", and stays.
func (c *cursor) takeBetween(opening byte, allowed *class, closing byte) string {
	if *c == "" || (*c)[0] != opening {
		return ""
	}
	rest := (*c)[1:]
	inside := rest.take(allowed)
	if inside == "" || rest == "" || rest[0] != closing {
		return ""
	}
	*c = rest[1:]
	return inside
}

// skipSpaces reports whether there were any.
func (c *cursor) skipSpaces() bool { return c.take(spaces) != "" }

func (c *cursor) skip(word string) bool {
	after, found := strings.CutPrefix(string(*c), word)
	*c = cursor(after)
	return found
}

// skipLabel passes over a socket's number, such as [ext 3].
func (c *cursor) skipLabel() {
	if rest := *c; rest.skip("[ext ") && rest.take(digitBytes) != "" && rest.skip("]") {
		*c = rest
	}
}

// class is a set of bytes.
type class [256]bool

func classOf(has func(b byte) bool) *class {
	var set class
	for b := range set {
		set[b] = has(byte(b))
	}
	return &set
}

var (
	digitBytes = classOf(func(b byte) bool { return b >= '0' && b <= '9' })
	letters    = classOf(func(b byte) bool { return b >= 'a' && b <= 'z' || b >= 'A' && b <= 'Z' })
	wordBytes  = classOf(func(b byte) bool { return digitBytes[b] || letters[b] || b == '_' })
	labelBytes = classOf(func(b byte) bool { return wordBytes[b] || b == '/' })
	nameBytes  = classOf(func(b byte) bool { return wordBytes[b] || b == '.' || b == '-' })
	spaces     = classOf(func(b byte) bool { return strings.IndexByte(" \t\n\f\r", b) >= 0 })
	noQuotes   = classOf(func(b byte) bool { return b != '"' })
)
