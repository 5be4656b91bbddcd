// Citest runs `go test` with its own arguments, from the module's root. It fails if
// a test skips without an entry in .ci/skips, or if no test runs at all.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
)

const (
	listFile = ".ci/skips"
	module   = "github.com/isrsim/isrsim/"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "citest:", err)
		os.Exit(1)
	}
}

func run(arguments []string) error {
	list, err := os.ReadFile(listFile)
	if err != nil {
		return err
	}
	allowed, err := parseList(string(list))
	if err != nil {
		return err
	}
	command := exec.Command("go", append([]string{"test", "-json"}, arguments...)...)
	command.Stderr = os.Stderr
	events, err := command.StdoutPipe()
	if err != nil {
		return err
	}
	if err := command.Start(); err != nil {
		return err
	}
	verdict := judge(events, allowed, os.Stdout)
	_, _ = io.Copy(os.Stdout, events) // what follows a line that is no event
	return errors.Join(verdict, command.Wait())
}

// test is named by its package's folder.
type test struct{ folder, name string }

// covers reports whether other is the test itself or one of its subtests.
func (t test) covers(other test) bool {
	return t.folder == other.folder && strings.HasPrefix(other.name+"/", t.name+"/")
}

func parseList(list string) (allowed []test, err error) {
	for index, line := range strings.Split(list, "\n") {
		fields := strings.Fields(line)
		if len(fields) == 0 || strings.HasPrefix(fields[0], "#") {
			continue
		}
		if len(fields) < 3 {
			return nil, fmt.Errorf("%s:%d: write a package's folder, a test, and the reason why it may skip", listFile, index+1)
		}
		allowed = append(allowed, test{fields[0], fields[1]})
	}
	return allowed, nil
}

// event is a line of `go test -json`.
type event struct{ Action, Package, Test, Output string }

// judge prints what plain `go test` would, and the output of each test that should not have skipped.
func judge(events io.Reader, allowed []test, out io.Writer) error {
	var problems []error
	unfinished, ran := map[test][]string{}, false
	for decoder := json.NewDecoder(events); decoder.More(); {
		var e event
		if err := decoder.Decode(&e); err != nil {
			return err
		}
		t := test{strings.TrimPrefix(e.Package, module), e.Test}
		if e.Test == "" {
			fmt.Fprint(out, e.Output)
			continue
		}
		ran = true
		unfinished[t] = append(unfinished[t], e.Output)
		unlisted := e.Action == "skip" && !slices.ContainsFunc(allowed, func(entry test) bool { return entry.covers(t) })
		if unlisted {
			problems = append(problems, fmt.Errorf("%s %s was skipped; make it run, or give the reason in %s", t.folder, t.name, listFile))
		}
		if unlisted || e.Action == "fail" {
			fmt.Fprint(out, strings.Join(unfinished[t], ""))
		}
		if e.Action == "pass" || e.Action == "skip" || e.Action == "fail" {
			delete(unfinished, t)
		}
	}
	// A crash or a time-out is told in the output of a test that never ends.
	for _, output := range unfinished {
		fmt.Fprint(out, strings.Join(output, ""))
	}
	if !ran {
		problems = append(problems, errors.New("no test ran"))
	}
	return errors.Join(problems...)
}
