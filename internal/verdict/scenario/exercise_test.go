package scenario

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/lab"
)

const small = `format: 1
name: small
title: Small
level: Beginner
pick:
  host: h1
  host2: H2
lab: |
  format: 1
  base: isr9024
faults:
  - bad-cable $host
may_disturb: h[1-2]
ticket: $host and $host2.peer
solution:
  - do: wait
debrief: Done.
`

func TestVariablesMayHaveDigitsAndListsRanges(t *testing.T) {
	e, err := prepare(&text.Files{}, "f.yaml", "f.yaml", []byte(small), 1)
	if err != nil {
		t.Fatal(err)
	}
	if e.file.Ticket != "h1 and sw1/2" || e.Level != "beginner" || !slices.Equal(e.file.MayDisturb, []string{"h1", "h2"}) {
		t.Errorf("%+v", e.file)
	}
}

func TestMistakesNameTheirLine(t *testing.T) {
	for _, c := range []struct{ from, to, want string }{
		{"format: 1", "format: 2", "f.yaml:1: this release reads"},
		{"Beginner", "easy", `f.yaml:4: "easy" is not beginner, intermediate`},
		{"title: Small", "title:", "f.yaml:3: give the exercise a title"},
		{"host2:", "Host-2:", `f.yaml:7: "Host-2" cannot be a variable`},
		{"H2", "[1-4]", `f.yaml:7: write a range of numbers in brackets and quotes: "[1-4]"`},
		{"lab: |", "lab:", `f.yaml:9: a lab that is written in place is text`},
		{"base:", "bass:", `f.yaml:10: there is no key "bass"`},
		{"|\n  format: 1\n  base: isr9024", "isr9097", `f.yaml:8: there is no preset or file "isr9097"`},
		{"bad-cable $host", "bad-cable $hots", `f.yaml:12: there is no variable "hots"`},
		{"bad-cable $host", "bad-cable h99", `f.yaml:12: there is no`},
		{"ticket:", "tickets:", `f.yaml:14: there is no key "tickets"`},
		{"do: wait", "do: scenario check", `f.yaml:16: an exercise cannot run "scenario"`},
	} {
		e, err := prepare(&text.Files{}, "f.yaml", "f.yaml", []byte(strings.Replace(small, c.from, c.to, 1)), 1)
		if err == nil {
			_, err = lab.New(e.Spec, lab.Options{})
		}
		if err == nil || !strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("with %q: %v, want %s", c.to, err, c.want)
		}
	}
}

func TestProfilesTakeVariablesAndAMissingOneNamesItsLine(t *testing.T) {
	const profile = "format: 1\nchassis:\n  - {model: edge24, like: isr9024d-m, title: Edge switch}\n"
	files := &text.Files{Content: map[string][]byte{"h1": []byte(profile), "$5.yaml": []byte(profile)}, Closed: true}
	with := func(path string) []byte {
		return []byte(strings.Replace(small, "base: isr9024", "base: edge24\nprofiles: "+path, 1))
	}
	if _, err := prepare(files, "f.yaml", "f.yaml", with("$host"), 1); err != nil {
		t.Error(err)
	}
	if _, err := (Ground{Lab: "edge24", Profiles: []string{"$5.yaml"}, Files: files.Content}).Drill("", 1); err != nil {
		t.Error(err)
	}
	if _, err := prepare(files, "f.yaml", "f.yaml", with("gone.yaml"), 1); err == nil || !strings.HasPrefix(err.Error(), "f.yaml:11: open gone.yaml") {
		t.Errorf("a missing profile: %v", err)
	}
}

func TestABuiltInExerciseCarriesTheModelsOfThisRelease(t *testing.T) {
	e, err := Open("swap-module", 1)
	if err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(e.Files.Content[text.Builtin+"profiles"], hwprofiles.BuiltinText()) {
		t.Error("its recording would have those of the first release")
	}
}

func TestASolutionNamesTheChassisThatItsLinesGoTo(t *testing.T) {
	path := filepath.Join(t.TempDir(), "named.yaml")
	const exercise = `format: 1
name: named
title: Named
level: beginner
ticket: Look.
hints: [Look.]
debrief: Seen.
lab: |
  format: 1
  chassis:
    edge: {model: isr9024}
    enc7: {model: c7000-ddr}
faults: [psu-failure enc7/psu1]
solution:
  - {name: Look, cli: show health}
`
	if err := os.WriteFile(path, []byte(exercise), 0o600); err != nil {
		t.Fatal(err)
	}
	opened, err := Open(path, 1)
	if err != nil {
		t.Fatal(err)
	}
	if got := opened.Solution()[0].Command(); got != "cli enc7 'show health'" {
		t.Errorf("the command is %s", got)
	}
}
