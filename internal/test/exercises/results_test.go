package exercises

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/isrsim/isrsim/internal/test/harness"
	"github.com/isrsim/isrsim/internal/test/testenv"
	"github.com/isrsim/isrsim/internal/verdict/scenario"
)

const twoCables = `format: 1
name: two-cables
title: Two cables
level: beginner
lab: isr9096
faults:
  - dead-lanes h3/1
setup:
  - do: unplug h2/1
may_disturb: h3
ticket: One host is gone, and one is slow.
hints: [Look at h2., Look at h3.]
solution:
  - {name: It is out., do: plug h2/1}
  - do: replace h3/1
wrong:
  - do: plug h2/1
debrief: Two cables.
`

func writeExercise(t *testing.T, content string) string {
	path := filepath.Join(t.TempDir(), "mine.yaml")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAttemptsLast(t *testing.T) {
	t.Parallel()
	l, folder := harness.New(t), filepath.Dir(writeExercise(t, twoCables))
	start := func(seed string) {
		l.Run("scenario", "start", "two-cables", "--exercises", folder, "--seed", seed, "--detach", "--replace", "--clock", "manual")
	}
	passed := func() bool {
		return slices.ContainsFunc(harness.JSON[[]scenario.Entry](l, "scenario", "list"), func(e scenario.Entry) bool { return e.Passed })
	}
	repair := func() scenario.Grade {
		l.Try("plug", "h2/1")
		l.Run("replace", "h3/1")
		return harness.JSON[scenario.Grade](l, "scenario", "check")
	}

	start("7")
	l.Run("scenario", "solve")
	start("7")
	if grade := repair(); !grade.Solved || grade.Earned || !grade.SolutionShown || passed() {
		t.Errorf("with a seed whose solution was played: %+v", grade)
	}

	start("8")
	harness.Contains(t, l.Try("scenario", "check").Stdout, "9 of 13 goals")
	l.Run("unplug", "h9/1")
	l.Run("scenario", "hint")
	l.Run("power", "on", "h1") // it is on, which leaves nothing to undo
	l.Run("undo")
	l.Run("plug", "h2/1")
	l.Run("down")
	l.Run("up", "--resume", "--detach", "--exercises", folder)
	if ticket := harness.JSON[scenario.Ticket](l, "scenario", "ticket"); ticket.Grade == nil || scenario.CountMet(ticket.Grade.Goals) != 9 || len(ticket.Hints) != 1 {
		t.Errorf("after a restart: %+v", ticket)
	}
	grade := repair()
	if !grade.Earned || !passed() || !slices.Equal(grade.Did, []string{"plug h2/1", "replace h3/1"}) || grade.Solution[0] != (scenario.SolutionStep{Why: "It is out.", Command: "plug h2/1"}) {
		t.Errorf("%+v", grade)
	}
	l.Run("down")
	var attempts []string
	for _, a := range harness.JSON[[]scenario.Attempt](l, "scenario", "results") {
		attempts = append(attempts, fmt.Sprintf("%d %s %d %d %d", a.Seed, a.Outcome(), a.Score, a.HintsUsed, a.Rewinds))
	}
	if want := []string{"7 solution shown 100 0 0", "7 solution shown 100 0 0", "8 passed 100 1 1"}; !slices.Equal(attempts, want) {
		t.Errorf("%q, want %q", attempts, want)
	}
}

func TestScenarioTestAndValidateFindMistakes(t *testing.T) {
	t.Parallel()
	l := harness.New(t)
	good := writeExercise(t, twoCables)
	harness.Contains(t, l.Run("validate", good)+l.Run("scenario", "test", good, "--seeds", "1"), "1 fault", "1 of 1 seeds passed")
	for _, c := range []struct{ command, from, to, want string }{
		{"scenario test", "faults:\n  - dead-lanes h3/1\nsetup:\n  - do: unplug h2/1\n", "", "solved from the start"},
		{"scenario test", "  - do: replace h3/1\n", "", "does not solve it: Links below"},
		{"scenario test", "wrong:\n", "wrong:\n  - do: replace h3/1\n", "the wrong repair solves it"},
		{"scenario test", "solution:\n", "solution:\n  - do: pull sw1/fabric2\n  - do: insert sw1/fabric2\n", "loses points"},
		{"validate", "replace h3/1", "swop h3/1", "swop"},
		{"validate", "dead-lanes h3", "dead-lanes h99", "mine.yaml:7"},
	} {
		result := l.Try(append(strings.Fields(c.command), writeExercise(t, strings.Replace(twoCables, c.from, c.to, 1)))...)
		if result.Status != 1 || !strings.Contains(result.Stdout+result.Stderr, c.want) {
			t.Errorf("want %q: %+v", c.want, result)
		}
	}
}

func TestDrillsStartUnsolvedAndTheirSolutionsSolveThem(t *testing.T) {
	t.Parallel()
	for _, level := range scenario.Level("").Choices() {
		t.Run(level, func(t *testing.T) {
			t.Parallel()
			harness.New(t).Run("scenario", "test", "drill-"+level, "--seeds", fmt.Sprint(*seeds))
		})
	}
}

func TestADrillToleratesWhatADumpHadWrongAndResumesWithoutIt(t *testing.T) {
	t.Parallel()
	l, dump := harness.Up(t, "isr9096", "--clock", "manual"), filepath.Join(t.TempDir(), "my $fabric.topo")
	l.Run("fault", "add", "dead-lanes", "h5/1")
	l.Run("wait")
	l.Run("export", dump)
	l.Run("scenario", "drill", dump, "--level", "expert", "--seed", "4", "--replace", "--detach", "--clock", "manual")
	ticket := harness.JSON[scenario.Ticket](l, "scenario", "ticket")
	if err := os.Remove(dump); err != nil {
		t.Fatal(err)
	}
	l.Run("down")
	l.Run("up", "--resume", "--detach")
	if again := harness.JSON[scenario.Ticket](l, "scenario", "ticket"); again.Text != ticket.Text || !strings.Contains(ticket.Text, "\n- ") || l.Try("scenario", "check").Status != 1 {
		t.Errorf("%+v, and then %+v", ticket, again)
	}
	if played := harness.JSON[scenario.Walkthrough](l, "scenario", "solve"); played.Grade.Score != 100 {
		t.Errorf("%+v", played)
	}
	harness.Contains(t, l.Run("export"), "1xSDR")
}

func TestADrillUsesAProfileAndResumesWithoutItsFile(t *testing.T) {
	t.Parallel()
	l, profile := harness.New(t), writeExercise(t, `format: 1
chassis:
  - {model: edge24, like: isr9024d-m, title: Edge switch}
`)
	l.Run("scenario", "drill", "edge24", "--profile", profile, "--detach", "--clock", "manual")
	if err := os.Remove(profile); err != nil {
		t.Fatal(err)
	}
	l.Run("down")
	l.Run("up", "--resume", "--detach")
	if played := harness.JSON[scenario.Walkthrough](l, "scenario", "solve"); len(played.Steps) == 0 || !played.Grade.Solved {
		t.Errorf("%+v", played)
	}
	harness.Contains(t, l.Run("show"), "Edge switch")
}

func TestAResultThatCannotBeSavedSaysSoAndIsSavedLater(t *testing.T) {
	t.Parallel()
	l := harness.New(t)
	l.Run("scenario", "start", writeExercise(t, twoCables), "--detach", "--clock", "manual")
	obstacle := filepath.Join(l.Dir, "results.json")
	if err := errors.Join(os.Remove(obstacle), os.MkdirAll(filepath.Join(obstacle, "in-the-way"), 0o700)); err != nil {
		t.Fatal(err)
	}
	l.Run("plug", "h2/1")
	l.Run("replace", "h3/1")
	harness.Contains(t, l.Try("scenario", "check").Stderr, "the result is not saved yet")
	if err := os.RemoveAll(obstacle); err != nil {
		t.Fatal(err)
	}
	l.Run("down")
	if attempts := harness.JSON[[]scenario.Attempt](l, "scenario", "results"); len(attempts) != 1 || !attempts[0].Earned || attempts[0].Unsaved != "" {
		t.Errorf("%+v", attempts)
	}
}

func TestTheToolsWorkInADrillWithADuplicateGUID(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "cc")
	testenv.Program(t, "iblinkinfo")
	l := harness.New(t)
	l.Run("scenario", "drill", "--level", "advanced", "--seed", "419", "--detach", "--clock", "manual")
	harness.Contains(t, l.Run("exec", "--", "iblinkinfo"), "Active")
	harness.Contains(t, l.Run("scenario", "solve"), "had the GUID of")
}
