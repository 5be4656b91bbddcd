package cli

import (
	"regexp"
	"slices"
	"strings"
)

// element is one place in a command: a keyword, a parameter, or an option that has both.
type element struct {
	keyword  string
	param    AnyParam
	optional bool
	repeats  bool
}

// pattern is a command's syntax, compiled.
type pattern []element

var syntaxPart = regexp.MustCompile(`\[[^\]]*\]|\S+`)

// compile panics on a syntax that names no parameter of the command, which any test of the package shows.
func compile(syntax string, available Params) pattern {
	var compiled pattern
	for _, part := range syntaxPart.FindAllString(syntax, -1) {
		e := element{optional: part[0] == '['}
		for field := range strings.FieldsSeq(strings.Trim(part, "[]")) {
			if field[0] != '<' {
				e.keyword = field
				continue
			}
			field, e.repeats = strings.CutSuffix(field, "...")
			index := slices.IndexFunc(available, func(p AnyParam) bool { return "<"+p.about().name+">" == field })
			if index < 0 {
				panic("the command " + syntax + " lacks the parameter " + field)
			}
			e.param = available[index]
		}
		compiled = append(compiled, e)
	}
	return compiled
}

// String writes parameters in capitals: scripts take "> " for the prompt.
func (p pattern) String() string {
	parts := make([]string, len(p))
	for index, e := range p {
		part := e.keyword
		if e.param != nil {
			part = strings.TrimSpace(part + " " + e.param.about().placeholder())
		}
		if e.repeats {
			part += "..."
		}
		if e.optional {
			part = "[" + part + "]"
		}
		parts[index] = part
	}
	return strings.Join(parts, " ")
}

// beginsWith takes abbreviations too.
func (p pattern) beginsWith(words []string) bool {
	matches := func(e element, word string) bool { return abbreviates(word, e.keyword) }
	return len(words) <= len(p) && slices.EqualFunc(p[:len(words)], words, matches)
}

// cursor is a command that the words so far could be the start of.
type cursor struct {
	command *Command
	// next is the first required element that is still to come.
	next int
	// used has a bit for each element that has been given.
	used uint64
	// owed is the parameter of an option whose keyword was the last word.
	owed   AnyParam
	values []value
}

// value is a word that was taken as a keyword, or for a parameter.
type value struct {
	word string
	// argument is nil for a keyword.
	argument argument
}

func (v value) secrecy() Secrecy {
	if v.argument == nil {
		return Public
	}
	return v.argument.about().secret
}

// isFor reports whether two words are for the same parameter.
func (v value) isFor(other value) bool {
	return v.argument != nil && other.argument != nil && v.argument.about().name == other.argument.about().name
}

func wordsOf(values []value) []string { return Each(values, func(v value) string { return v.word }) }

// step is one way in which a cursor can go on: by a keyword or by a parameter.
type step struct {
	keyword string
	param   AnyParam
	after   cursor
}

func (c cursor) complete() bool {
	p := c.command.pattern
	return c.owed == nil && (c.next == len(p) || p[c.next].optional)
}

func (c cursor) steps() []step {
	if owed := c.owed; owed != nil {
		c.owed = nil
		return []step{{param: owed, after: c}}
	}
	p := c.command.pattern
	if !c.complete() {
		e := p[c.next]
		c.used |= 1 << c.next
		c.next++
		return []step{{e.keyword, e.param, c}}
	}
	var steps []step
	positional := true // optional parameters without a keyword are filled in order
	for index, e := range p {
		after := c
		after.used |= 1 << index
		switch given := after.used == c.used; {
		case given && !e.repeats:
		case e.keyword != "":
			after.owed = e.param
			steps = append(steps, step{keyword: e.keyword, after: after})
		case positional:
			positional = false
			steps = append(steps, step{param: e.param, after: after})
		}
	}
	return steps
}

func (s step) take(v value) cursor {
	s.after.values = append(slices.Clip(s.after.values), v)
	return s.after
}
