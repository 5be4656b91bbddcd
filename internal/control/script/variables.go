package script

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/isrsim/isrsim/internal/base/suggest"
)

// labPrefix begins the names of the variables that the lab gives.
const labPrefix = "ISRSIM_"

// StateVariable names an empty folder for the programs' own files.
const StateVariable = labPrefix + "STATE"

const maxSaved = 4096

var (
	savedName = regexp.MustCompile(`^[a-z][a-z0-9_]*$`)
	reference = regexp.MustCompile(`\$\{(\w+)\}|\$(` + labPrefix + `\w+)`)
	shells    = []string{"sh", "bash", "dash", "ksh", "zsh"}
	// commandFlag is -c, also among other letters.
	commandFlag = regexp.MustCompile(`^-[a-z]*c[a-z]*$`)
)

// Source is where in a step's output a value is. A plain text is a JSON path.
type Source struct {
	JSON string `yaml:"json" short:""`
	// Matches gives its first group, or without one all that it matches.
	Matches string `yaml:"matches"`
}

func (s Source) check(name string) error {
	switch {
	case !savedName.MatchString(name):
		return fmt.Errorf("%.40q cannot name a value: use small letters, digits and _, the first a letter", name)
	case (s.JSON == "") == (s.Matches == ""):
		return fmt.Errorf("to save %s, give exactly one of json and matches", name)
	}
	_, err := regexp.Compile(s.Matches)
	return err
}

func (s Source) find(output Output) (value string, err error) {
	if s.JSON != "" {
		raw, found := valueAt(json.RawMessage(output.Stdout), s.JSON)
		if !found {
			return "", fmt.Errorf("the output has no JSON value at %s", s.JSON)
		}
		if raw[0] != '"' || json.Unmarshal(raw, &value) != nil {
			value = string(raw)
		}
	} else {
		found := regexp.MustCompile("(?m)" + s.Matches).FindStringSubmatch(output.Stdout + output.Stderr)
		if found == nil {
			return "", fmt.Errorf("output does not match %q", s.Matches)
		}
		value = found[min(len(found)-1, 1)]
	}
	if value == "" || len(value) > maxSaved || strings.ContainsAny(value, "\r\n\x00") {
		return "", fmt.Errorf("a value is one line of 1 to %d bytes, and this is %.40q", maxSaved, value)
	}
	return value, nil
}

// Variables are the lab's addresses and the values that steps have saved, by name.
type Variables map[string]string

func (v Variables) environment() (entries []string) {
	for _, name := range slices.Sorted(maps.Keys(v)) {
		entries = append(entries, name+"="+v[name])
	}
	return entries
}

func HasReference(text string) bool { return reference.MatchString(text) }

// fill puts values in place of their names. Unless it is strict, it leaves other names as they are.
func (v Variables) fill(s Step, strict bool) (Step, error) {
	if s.Literal {
		v, strict = nil, false
	}
	var unknown error
	replace := func(text string, quote func(string) string) string {
		return reference.ReplaceAllStringFunc(text, func(written string) string {
			name := strings.Trim(written, "${}")
			if value, known := v[name]; known {
				return quote(value)
			}
			if strict && unknown == nil && savedName.MatchString(name) {
				unknown = suggest.Unknown("saved value", name, slices.Values(slices.Sorted(maps.Keys(v))))
			}
			return written
		})
	}
	one := func(text string) string { return replace(text, func(value string) string { return value }) }
	each := func(texts []string, fill func(string) string) (filled []string) {
		for _, text := range texts {
			filled = append(filled, fill(text))
		}
		return filled
	}
	// A shell finds the values in its environment, where they cannot become commands.
	s.Exec = slices.Clone(s.Exec)
	for index, word := range s.Exec {
		isShell := func(word string) bool { return slices.Contains(shells, filepath.Base(word)) }
		if index < 2 || !commandFlag.MatchString(s.Exec[index-1]) || !slices.ContainsFunc(s.Exec[:index-1], isShell) {
			s.Exec[index] = one(word)
		}
	}
	s.Do, s.CLI, s.Chassis, s.Host = each(s.Do, one), each(s.CLI, one), one(s.Chassis), one(s.Host)
	s.During = slices.Clone(s.During)
	for index := range s.During {
		s.During[index].Do = each(s.During[index].Do, one)
	}
	e := &s.Expect
	e.Contains, e.Lacks = each(e.Contains, one), each(e.Lacks, one)
	e.Matches = each(e.Matches, func(pattern string) string { return replace(pattern, regexp.QuoteMeta) })
	counts, values := map[string]int{}, map[string]string{}
	for text, count := range e.Count {
		counts[one(text)] = count
	}
	for path, value := range e.JSON {
		values[one(path)] = one(value)
	}
	e.Count, e.JSON = counts, values
	return s, cmp.Or(unknown, e.checkPatterns())
}
