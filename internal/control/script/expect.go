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
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/lab/hostport"
)

// Expectation is what a step has to show. The zero value asks only that it succeeds.
type Expectation struct {
	Status int `yaml:"status"`
	// Exit takes the place of Status.
	Exit Exit `yaml:"exit"`
	// The texts and patterns are looked for in standard output and error together.
	Contains List `yaml:"contains"`
	Lacks    List `yaml:"lacks"`
	Matches  List `yaml:"matches"`
	// Count gives the number of lines that contain each text.
	Count map[string]int `yaml:"count"`
	// JSON gives the value at each dotted path of the output, such as chassis.0.name, or a comparison.
	JSON map[string]string `yaml:"json"`
	MADs MADBounds         `yaml:"mads"`
	// Within repeats the step until it shows all that, for at most this much wall time.
	Within time.Duration `yaml:"within"`
}

// Exit is a set of exit statuses. None of them includes a crash.
type Exit string

const (
	AnyExit     Exit = "any"
	NonzeroExit Exit = "nonzero"
)

func (Exit) Choices() []string { return []string{string(AnyExit), string(NonzeroExit)} }

// MADBounds limit what a program does to the fabric. They are named like the fields of a hostport.Tally.
type MADBounds struct {
	Total    Bound `yaml:"total"`
	Sets     Bound `yaml:"sets"`
	Resets   Bound `yaml:"resets"`
	Timeouts Bound `yaml:"timeouts"`
}

// Unmet lists the bounds that a tally breaks.
func (b MADBounds) Unmet(tally hostport.Tally) (complaints []string) {
	check := func(name string, bound Bound, count uint64) {
		if bound != "" && !bound.holds(strconv.FormatUint(count, 10)) {
			complaints = append(complaints, fmt.Sprintf("mads.%s is %d, expected %s", name, count, bound))
		}
	}
	check("total", b.Total, tally.Total)
	check("sets", b.Sets, tally.Sets)
	check("resets", b.Resets, tally.Resets)
	check("timeouts", b.Timeouts, tally.Timeouts)
	return complaints
}

// Output is how a command ended.
type Output struct {
	Stdout, Stderr string
	Status         int
}

// crashSignals end a program that has gone wrong. SIGKILL is what the kernel sends one that runs out of memory.
var crashSignals = []syscall.Signal{syscall.SIGILL, syscall.SIGTRAP, syscall.SIGABRT, syscall.SIGBUS, syscall.SIGFPE, syscall.SIGKILL, syscall.SIGSEGV, syscall.SIGSYS}

// lastWords are what the runtimes of Python, Go, Rust and Java, and AddressSanitizer, print for an error that nothing handled.
var lastWords = regexp.MustCompile(`(?m)^(Traceback \(most recent call last\):|panic: .*|fatal error: .*|thread '.*' .*panicked at.*|Exception in thread .*|==\d+==ERROR: AddressSanitizer.*)$`)

// Crash says what shows that the program crashed, or returns "".
func (o Output) Crash() string {
	if signal := syscall.Signal(o.Status - 128); slices.Contains(crashSignals, signal) {
		return "ended by " + unix.SignalName(signal)
	}
	if o.Status == 0 {
		return ""
	}
	words := lastWords.FindString(o.Stderr)
	if strings.HasPrefix(words, "Traceback") {
		// Python names the error last.
		all := strings.TrimSpace(o.Stderr)
		words = all[strings.LastIndexByte(all, '\n')+1:]
	}
	return fmt.Sprintf("%.200s", words)
}

func (e Expectation) checkPatterns() error {
	for _, pattern := range e.Matches {
		if _, err := regexp.Compile(pattern); err != nil {
			return err
		}
	}
	return nil
}

// unmet lists the ways in which an output falls short.
func (e Expectation) unmet(output Output) (complaints []string) {
	complain := func(format string, args ...any) { complaints = append(complaints, fmt.Sprintf(format, args...)) }
	all := output.Stdout + output.Stderr
	switch {
	case e.Exit == "" && output.Status != e.Status:
		complain("exit status is %d, expected %d", output.Status, e.Status)
	case e.Exit != "" && output.Crash() != "":
		complain("it crashed: %s", output.Crash())
	case e.Exit == NonzeroExit && output.Status == 0:
		complain("exit status is 0, expected another")
	}
	for _, sought := range e.Contains {
		if !strings.Contains(all, sought) {
			complain("output lacks %q", sought)
		}
	}
	for _, written := range e.Lacks {
		// With a word processor's quotes around it, the text would never be found, and the step would always pass.
		if sought := text.WithoutCurlyQuotes(written); strings.Contains(all, sought) {
			complain("output contains %q", sought)
		}
	}
	for _, pattern := range e.Matches {
		if !regexp.MustCompile("(?m)" + pattern).MatchString(all) {
			complain("output does not match %q", pattern)
		}
	}
	for _, sought := range slices.Sorted(maps.Keys(e.Count)) {
		wanted := e.Count[sought]
		if wanted == 0 {
			sought = text.WithoutCurlyQuotes(sought) // as for Lacks
		}
		lines := slices.DeleteFunc(slices.Collect(strings.Lines(all)), func(line string) bool { return !strings.Contains(line, sought) })
		if len(lines) != wanted {
			complain("%d lines contain %q, expected %d", len(lines), sought, wanted)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(e.JSON)) {
		if value, found := valueAt(json.RawMessage(output.Stdout), path); !found {
			complain("the output has no JSON value at %s", path)
		} else if !satisfies(value, e.JSON[path]) {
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
