// Package scripts tests `isrsim run`, and the examples that users are given to start from.
package scripts

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/isrsim/isrsim/internal/test/harness"
	"github.com/isrsim/isrsim/internal/test/testenv"
)

func TestMain(m *testing.M) { harness.Main(m) }

const examples = "../../../examples/"

func write(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "test.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// junit reads a report with a parser that we did not write.
func junit(t *testing.T, path string) string {
	t.Helper()
	const program = `
import sys, xml.etree.ElementTree as tree
suite = tree.parse(sys.argv[1]).find("testsuite")
print(suite.get("tests"), suite.get("failures"), suite.get("skipped"), [f.get("message") for f in suite.iter("failure")])`
	output, err := exec.Command(testenv.Program(t, "python3"), "-c", program, path).CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return string(output)
}

func TestTheExampleScriptPasses(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "ibswitches")
	lab := harness.New(t)
	report := filepath.Join(lab.Dir, "report.xml")
	harness.Contains(t, lab.Run("run", examples+"scripts/hot-swap.yaml", "--junit", report), "9 passed, 0 failed")
	harness.Contains(t, junit(t, report), "9 0 0 []")
}

func TestAScriptOfFormat1StillPlays(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "ibhosts")
	harness.Contains(t, harness.New(t).Run("run", "testdata/format-1.yaml"), "6 passed, 0 failed")
}

func TestEveryKindOfExpectationCanFail(t *testing.T) {
	t.Parallel()
	lab := harness.Up(t, "isr9024-m", "--clock", "manual")
	for step, reason := range map[string]string{
		`{do: pull sw1/psu9}`: "exit status is 1, expected 0",
		`{do: status, expect: {contains: [Active, "<&\e>"]}}`: "output lacks",
		`{cli: version show, expect: {lacks: ISR}}`:           "output contains",
		`{cli: bogus}`: "exit status is 1",
		`{do: status, expect: {matches: ^Active}}`:            "does not match",
		`{do: status, expect: {count: {Active: 2}}}`:          "1 lines contain",
		`{do: status, expect: {json: {chassis.0.name: sw2}}}`: "chassis.0.name is sw1, expected sw2",
		`{do: status, expect: {json: {chassis.1.name: sw2}}}`: "no JSON value",
		`{do: status, expect: {lacks: Active, within: 0.3s}}`: "output contains",
		`{do: events --follow, timeout: 0.3s}`:                "still running",
	} {
		report := filepath.Join(t.TempDir(), "report.xml")
		result := lab.Try("run", "--junit", report, write(t, "format: 1\nsteps:\n  - do: wait\n  - "+step+"\n  - do: pull sw1/psu1\n"))
		if result.Status != 1 {
			t.Errorf("%s: %+v", step, result)
		}
		harness.Contains(t, result.Stdout, reason, "1 passed, 1 failed, 1 skipped")
		harness.Contains(t, junit(t, report), "3 1 1 [", reason)
	}
}

func TestABadScriptIsRefusedBeforeItsFirstStep(t *testing.T) {
	t.Parallel()
	lab := harness.Up(t, "isr9024-m", "--clock", "manual")
	const head = "format: 1\nsteps:\n  - do: pull sw1/psu1\n"
	for text, want := range map[string]string{
		head + "  - {do: wait, expcet: {}}\n":                            `test.yaml:4: there is no key "expcet"`,
		head + "  - {do: wait, cli: end}\n":                              "test.yaml:4: give exactly one",
		head + "  - do: pul sw1/fan\n":                                   `step 2: unknown command "pul"`,
		head + "  - do: fault ad x y\n":                                  "did you mean add",
		head + "  - do: wait --timeot 1s\n":                              "step 2: unknown flag",
		head + "  - do: pull\n":                                          "step 2: pull needs PART",
		head + "  - exec: ibnetdiscover | grep Ca\n":                     "test.yaml:4: no shell runs this line",
		head + "  - do: wait\n    expect:\n      contains: # of hosts\n": "test.yaml:6: expect.contains is empty",
		head + "  - {do: wait, expect: {contains: ''}}\n":                "test.yaml:4: every output contains",
		head + "  - {do: wait, timeout: -1s}\n":                          "test.yaml:4: timeout and within cannot",
		head + "  - do: --json down\n":                                   "test.yaml:4: a script cannot",
		head + "  - do: down\n":                                          "test.yaml:4: a script cannot",
		head + "  - {do: wait, expect: {matches: (}}\n":                  "test.yaml:4: error parsing regexp",
		strings.Replace(head, "format: 1", "format: 2", 1):               "test.yaml:1: this release reads",
		"lab: isr9999\n" + head:                                          "did you mean",
		"":                                                               "empty",
	} {
		if result := lab.Try("run", write(t, text)); result.Status != 1 || !strings.Contains(result.Stderr, want) {
			t.Errorf("%q: %+v, want %q", text, result, want)
		}
	}
	if strings.Contains(lab.Run("events"), "pulled") {
		t.Error("a step of a bad script was played")
	}
}

func TestTheShellExample(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "iblinkinfo")
	harness.Contains(t, harness.New(t).Shell(examples+"shell/find-narrow-link.sh"), " 1X ", "full width")
}

func TestThePythonExample(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "python3")
	output := harness.Up(t, "--clock", "manual").Shell(examples + "python/watch_fan_failure.py")
	harness.Contains(t, output, "critical sw1/sfu8/fan3", "sw1/sfu8/fan3 0 RPM failed", "sw1/sfu8/fan4 6000 RPM ok")
}
