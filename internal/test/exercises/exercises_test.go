// Package exercises does every exercise as a trainee would: wrongly, rightly and carelessly.
package exercises

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/isrsim/isrsim/internal/lab/fault"

	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/sim/loop"
	"github.com/isrsim/isrsim/internal/test/harness"
	"github.com/isrsim/isrsim/internal/verdict/scenario"
)

var seeds = flag.Uint64("seeds", 3, "how many seeds to try each exercise with")

func TestMain(m *testing.M) {
	// The tools spend much of their time waiting for nodes that do not answer.
	_ = flag.Set("test.parallel", strconv.Itoa(2*runtime.GOMAXPROCS(0)))
	harness.Main(m)
}

func TestEveryExercise(t *testing.T) {
	t.Parallel()
	all := scenario.List()
	if len(all) < 16 {
		t.Errorf("only %d exercises", len(all))
	}
	kinds := report[[]fault.Kind](start(t, "first-login", 1, loop.Manual), "fault kinds")
	for _, summary := range all {
		for seed := uint64(1); seed <= *seeds; seed++ {
			t.Run(fmt.Sprintf("%s/seed %d", summary.Name, seed), func(t *testing.T) {
				t.Parallel()
				t.Run("wrong", func(t *testing.T) { tryWrongRepair(t, summary.Name, seed, kinds) })
				t.Run("solution", func(t *testing.T) { trySolution(t, summary.Name, seed) })
			})
		}
	}
}

func tryWrongRepair(t *testing.T, name string, seed uint64, kinds []fault.Kind) {
	room := start(t, name, seed, loop.Manual)
	if len(room.exercise.Wrong()) == 0 {
		t.Fatal("no wrong repair to try")
	}
	if grade := room.check(); grade.Solved || grade.Score != 0 || grade.Debrief != "" {
		t.Fatalf("at the start: %+v", grade)
	}
	visible := room.do("fault list --json", "events")
	if seed == 1 { // saving is slow, and hides faults the same way with any seed
		visible += room.do("save -")
	}
	visible = strings.ReplaceAll(visible, "exercise-"+name, "")
	for _, kind := range kinds {
		if strings.Contains(visible, kind.Name) {
			t.Errorf("the trainee can read %q", kind.Name)
		}
	}
	room.try("fault clear --all")
	for _, step := range room.exercise.Wrong() {
		if output := room.try(step.Command()); output.Status != step.Expect.Status {
			t.Fatalf("%s: %+v", step.Command(), output)
		}
	}
	room.do("advance 5m")
	if grade := room.check(); grade.Solved {
		t.Errorf("the wrong repair passed: %+v", grade)
	}
}

func trySolution(t *testing.T, name string, seed uint64) {
	room := start(t, name, seed, loop.Real)
	played := report[scenario.Walkthrough](room, "scenario solve")
	for _, step := range played.Steps {
		if strings.HasPrefix(step.Command, "fault") || strings.HasPrefix(step.Command, "exec") || strings.Contains(step.Output, misfit) {
			t.Errorf("the solution has %+v", step)
		}
	}
	if status := report[api.LabStatus](room, "status"); len(played.Steps) == 0 || !status.Settled || status.Clock != "real" {
		t.Errorf("after %d steps: %+v", len(played.Steps), status)
	}
	room.do("advance 10m")
	if grade := room.check(); grade.Score != 100 || !grade.SolutionShown || grade.Debrief == "" || strings.Contains(grade.Debrief, "$") {
		t.Errorf("ten minutes after the solution: %+v", grade)
	}
}

// misfit is in the output of a solution's step that failed.
const misfit = "does not fit the lab"

func TestTheSolutionFinishesWhatATraineeBegan(t *testing.T) {
	t.Parallel()
	room := start(t, "reading-leds", 1, loop.Manual)
	room.do(room.exercise.Solution()[1].Command())
	played := report[scenario.Walkthrough](room, "scenario solve")
	if played.Grade.Score != 100 || !strings.Contains(played.Steps[1].Output, misfit) {
		t.Errorf("%+v", played)
	}
}

func TestASolutionThatCannotFinishSaysSo(t *testing.T) {
	t.Parallel()
	room := start(t, "first-login", 1, loop.Manual)
	room.do("power off sw1")
	if output := room.try("scenario solve"); output.Status != 1 || !strings.Contains(output.Stderr, "start the exercise again") {
		t.Errorf("%+v", output)
	}
}

func TestASolutionShowsWhyAGoalIsNotMet(t *testing.T) {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "mine.yaml")
	if err := os.WriteFile(file, []byte(`format: 1
name: mistyped
title: A mistyped goal
level: beginner
lab: isr9024
ticket: Mend it.
goals:
  - {do: port h1/1, expect: {json: {counters.SymbolError: 0}}, otherwise: There are errors.}
solution:
  - do: wait
debrief: Done.
`), 0o600); err != nil {
		t.Fatal(err)
	}
	room := start(t, file, 1, loop.Manual)
	harness.Contains(t, room.try("scenario solve").Stdout, "This goal is still not met", "port h1/1", "counters.SymbolError")
	if checked := room.try("scenario check").Stdout; strings.Contains(checked, "SymbolError") {
		t.Errorf("a check gives the goal away: %s", checked)
	}
}

func TestTheSeedMovesTheFault(t *testing.T) {
	t.Parallel()
	for _, summary := range scenario.List() {
		var solutions []string
		for seed := range uint64(6) {
			exercise, err := scenario.Open(summary.Name, seed)
			if err != nil {
				t.Fatal(err)
			}
			solutions = append(solutions, fmt.Sprint(exercise.Solution()))
		}
		// Lost passwords have no place to move to. There the seed picks the passwords, which the solution does not need.
		if len(slices.Compact(solutions)) == 1 && summary.Name != "lost-password" {
			t.Errorf("%s is the same with every seed", summary.Name)
		}
	}
}

func TestBadPracticeCostsPoints(t *testing.T) {
	t.Parallel()
	room := start(t, "swap-line-board", 1, loop.Manual)
	number, _ := strconv.Atoi(regexp.MustCompile(`line(\d+)`).FindStringSubmatch(room.do("cli sw1 'alarms show'"))[1])
	board, host := fmt.Sprint("sw1/line", number), fmt.Sprint("h", number%12*24+1) // the host is on the next board
	room.do("pull "+board, "insert "+board+" sLB-24", "pull sw1/sfu4", "pull sw1/sfu8", "insert sw1/sfu4", "insert sw1/sfu8",
		"replace sw1/psu1", "power cycle "+host)
	grade := room.check()
	var practices []scenario.Practice
	for _, deduction := range grade.Deductions {
		practices = append(practices, deduction.Practice)
	}
	want := []scenario.Practice{scenario.SurpriseRemoval, scenario.NoFans, scenario.HostsDisturbed, scenario.GoodRestarted, scenario.GoodPart}
	if !grade.Solved || grade.Score != 100-15-25-2-10-10 || !slices.Equal(practices, want) {
		t.Errorf("%+v", grade)
	}
}

func TestOtherValidRepairsPass(t *testing.T) {
	t.Parallel()
	room := start(t, "wrong-master", 2, loop.Manual)
	room.do("cli sw1 config sm 'sm-info priority set 15'")
	for _, leaf := range []string{"leaf1", "leaf2", "leaf3", "leaf4"} {
		room.do("cli " + leaf + " config sm 'sm-info mode set disable'")
	}
	room.do("advance 2m")
	if grade := room.check(); grade.Score != 100 {
		t.Errorf("%+v", grade)
	}
}

func TestATwinGUIDIsAlsoMendedByReplacingTheOriginal(t *testing.T) {
	t.Parallel()
	room := start(t, "duplicate-guid", 11, loop.Manual)
	room.do("replace h47", "wait", "advance 1m", "cli sw1 'bad-ports clear'")
	if grade := room.check(); grade.Score != 100 {
		t.Errorf("nothing tells which of the two is the copy: %+v", grade)
	}
}

func TestWhatWorkedAtTheStartMustStillWork(t *testing.T) {
	t.Parallel()
	room := start(t, "swap-psu", 1, loop.Manual)
	room.do("scenario solve", "cli sw1 config sm 'partition ipoib set default disable'", "unplug sw1/sctrl/eth1", "unplug sw1/sctrl/eth2", "advance 1m")
	harness.Contains(t, fmt.Sprint(room.check().Problems), "have lost IPoIB", "management network: 1.")
}

func TestASubnetThatIsLeftWithoutItsSMIsNotSolved(t *testing.T) {
	t.Parallel()
	room := start(t, "no-sm", 1, loop.Manual)
	const symptom = "would not become Active again"
	if problems := room.check().Problems; strings.Contains(fmt.Sprint(problems), symptom) {
		t.Errorf("the first check points at the cause: %q", problems)
	}
	managed := regexp.MustCompile(`(leaf\d) +isr9024d-m`).FindStringSubmatch(room.do("status"))[1]
	room.do("cli "+managed+" config sm 'sm-info mode set enable'", "wait", "cli "+managed+" config sm 'sm-info mode set disable'")
	if problems := room.check().Problems; !strings.Contains(fmt.Sprint(problems), symptom) {
		t.Errorf("%q", problems)
	}
}

func TestAMidplaneLinkThatIsLeftDownIsNotSolved(t *testing.T) {
	t.Parallel()
	room := start(t, "narrow-link", 1, loop.Manual)
	room.do("scenario solve", "cli sw1 'port disable fabric2'")
	if problems := room.check().Problems; !slices.Equal(problems, []string{"Links between switch chips in a chassis that are not Active: 24."}) {
		t.Errorf("%q", problems)
	}
}

// Never change that file: every release has to read it, and to pick the same with the same seed.
func TestAnExerciseOfFormat1(t *testing.T) {
	t.Parallel()
	room := start(t, "testdata/format-1.yaml", 5, loop.Manual)
	room.do("scenario hint")
	want := scenario.Ticket{
		Summary: scenario.Summary{Name: "every-key", Title: "Every key", Level: "advanced"}, Seed: 5,
		Text: "h2 on sw1/2 (sw1, 2, 2) is slower than h4 at 31 °C, which costs $5.", Hints: []string{"Look at sw2."}, HintsLeft: 1,
	}
	if got := report[scenario.Ticket](room, "scenario ticket"); !reflect.DeepEqual(got, want) {
		t.Errorf("%#v", got)
	}
	if problems := room.check().Problems; len(problems) != 3 || problems[1] != "The room is too warm." {
		t.Errorf("at the start: %q", problems)
	}
	if wrong := room.exercise.Wrong(); len(wrong) != 1 || wrong[0].Command() != "exec --host h2 -- ibstat -l" {
		t.Errorf("the wrong repair is %+v", wrong)
	}
	room.do("power cycle h5", "replace sw1/psu1")
	played := report[scenario.Walkthrough](room, "scenario solve")
	if played.Grade.Score != 100 || played.Grade.Debrief != "It had dead lanes." || strings.Contains(fmt.Sprint(played), misfit) {
		t.Errorf("%+v", played)
	}
}
