package script

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Expectation is what a step has to show. The zero value asks only that it succeeds.
type Expectation struct {
	Status int `yaml:"status"`
	// The texts and patterns are looked for in standard output and error together.
	Contains List `yaml:"contains"`
	Lacks    List `yaml:"lacks"`
	Matches  List `yaml:"matches"`
	// Count gives the number of lines that contain each text.
	Count map[string]int `yaml:"count"`
	// JSON gives the value at each dotted path of the output, such as chassis.0.name.
	JSON map[string]string `yaml:"json"`
	// Within repeats the step until it shows all that, for at most this much wall time.
	Within time.Duration `yaml:"within"`
}

// Output is how a command ended.
type Output struct {
	Stdout, Stderr string
	Status         int
}

// unmet lists the ways in which an output falls short.
func (e Expectation) unmet(output Output) (complaints []string) {
	complain := func(format string, args ...any) { complaints = append(complaints, fmt.Sprintf(format, args...)) }
	all := output.Stdout + output.Stderr
	if output.Status != e.Status {
		complain("exit status is %d, expected %d", output.Status, e.Status)
	}
	for _, text := range e.Contains {
		if !strings.Contains(all, text) {
			complain("output lacks %q", text)
		}
	}
	for _, text := range e.Lacks {
		if strings.Contains(all, text) {
			complain("output contains %q", text)
		}
	}
	for _, pattern := range e.Matches {
		if !regexp.MustCompile("(?m)" + pattern).MatchString(all) {
			complain("output does not match %q", pattern)
		}
	}
	for _, text := range slices.Sorted(maps.Keys(e.Count)) {
		lines := slices.DeleteFunc(slices.Collect(strings.Lines(all)), func(line string) bool { return !strings.Contains(line, text) })
		if len(lines) != e.Count[text] {
			complain("%d lines contain %q, expected %d", len(lines), text, e.Count[text])
		}
	}
	for _, path := range slices.Sorted(maps.Keys(e.JSON)) {
		if value, found := valueAt(json.RawMessage(output.Stdout), path); !found {
			complain("the output has no JSON value at %s", path)
		} else if !sameValue(value, e.JSON[path]) {
			complain("%s is %.200s, expected %s", path, bytes.Trim(value, `"`), e.JSON[path])
		}
	}
	return complaints
}

// sameValue compares a string by its text, a number by its value, and anything else as JSON.
func sameValue(value json.RawMessage, expected string) bool {
	var text string
	if value[0] == '"' && json.Unmarshal(value, &text) == nil {
		return text == expected
	}
	// Whole numbers are compared as text, since a 64-bit counter does not fit a float.
	got, notNumber := strconv.ParseFloat(string(value), 64)
	if want, err := strconv.ParseFloat(expected, 64); err == nil && notNumber == nil && strings.Contains(expected, ".") {
		return got == want
	}
	return string(value) == expected
}

func valueAt(document json.RawMessage, path string) (json.RawMessage, bool) {
	for key := range strings.SplitSeq(path, ".") {
		var object map[string]json.RawMessage
		var array []json.RawMessage
		if index, err := strconv.Atoi(key); err == nil && json.Unmarshal(document, &array) == nil && index >= 0 && index < len(array) {
			document = array[index]
		} else if json.Unmarshal(document, &object) == nil && object[key] != nil {
			document = object[key]
		} else {
			return nil, false
		}
	}
	return document, true
}
