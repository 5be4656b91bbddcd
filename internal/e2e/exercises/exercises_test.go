// Package exercises does every exercise as a trainee would: wrongly, rightly and carelessly.
package exercises

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/isrsim/isrsim/internal/e2e/harness"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/scenario"
	"github.com/kballard/go-shellquote"
)

var seeds = flag.Uint64("seeds", 3, "how many seeds to try each exercise with")

func TestMain(m *testing.M) { harness.Main(m) }

func start(t *testing.T, name string, seed uint64, flags ...string) *harness.Lab {
	t.Helper()
	room := harness.New(t)
	harness.Contains(t, room.Run(append([]string{"scenario", "start", name, "--detach", "--seed", fmt.Sprint(seed)}, flags...)...), "scenario check")
	return room
}

// check also wants the exit status to agree with the grade.
func check(t *testing.T, room *harness.Lab) (grade scenario.Grade) {
	t.Helper()
	result := room.Try("scenario", "check", "--json")
	if err := json.Unmarshal([]byte(result.Stdout), &grade); err != nil || grade.Solved != (result.Status == 0) || grade.Solved == (len(grade.Problems) > 0) {
		t.Fatalf("%+v: %v", result, err)
	}
	return grade
}

func do(room *harness.Lab, lines ...string) {
	for _, line := range lines {
		words, _ := shellquote.Split(line)
		room.Run(words...)
	}
}

func TestEveryExercise(t *testing.T) {
	all := harness.JSON[[]scenario.Summary](harness.New(t), "scenario", "list")
	kinds := harness.JSON[[]lab.FaultKind](harness.Up(t, "isr9024", "--clock", "manual"), "fault", "kinds")
	if len(all) < 16 {
		t.Errorf("only %d exercises", len(all))
	}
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

func tryWrongRepair(t *testing.T, name string, seed uint64, kinds []lab.FaultKind) {
	exercise, err := scenario.Builtin(name, seed)
	if err != nil || len(exercise.Wrong()) == 0 {
		t.Fatalf("no wrong repair to try: %v", err)
	}
	room := start(t, name, seed, "--clock", "manual")
	if grade := check(t, room); grade.Solved || grade.Score != 0 || grade.Debrief != "" {
		t.Fatalf("at the start: %+v", grade)
	}
	saved := filepath.Join(room.Dir, "saved.yaml")
	room.Try("save", saved)
	content, _ := os.ReadFile(saved)
	visible := room.Run("fault", "list", "--json") + room.Run("events") + string(content)
	for _, kind := range kinds {
		if strings.Contains(strings.ReplaceAll(visible, "exercise-"+name, ""), kind.Name) {
			t.Errorf("the trainee can read %q", kind.Name)
		}
	}
	room.Try("fault", "clear", "--all")
	for _, step := range exercise.Wrong() {
		words, _ := shellquote.Split(step.Command())
		if result := room.Try(words...); result.Status != step.Expect.Status {
			t.Fatalf("%s: %+v", step.Command(), result)
		}
	}
	room.Run("advance", "5m")
	if grade := check(t, room); grade.Solved {
		t.Errorf("the wrong repair passed: %+v", grade)
	}
}

func trySolution(t *testing.T, name string, seed uint64) {
	room := start(t, name, seed)
	played := harness.JSON[scenario.Walkthrough](room, "scenario", "solve")
	for _, step := range played.Steps {
		if strings.HasPrefix(step.Command, "fault") || strings.HasPrefix(step.Command, "exec") {
			t.Errorf("the solution uses %s", step.Command)
		}
	}
	if status := room.Status(); len(played.Steps) == 0 || !status.Settled || status.Clock != "real" {
		t.Errorf("after %d steps: %+v", len(played.Steps), status)
	}
	room.Run("advance", "10m")
	if grade := check(t, room); grade.Score != 100 || !grade.SolutionShown || grade.Debrief == "" || strings.Contains(grade.Debrief, "$") {
		t.Errorf("ten minutes after the solution: %+v", grade)
	}
}

func TestTheSeedMovesTheFault(t *testing.T) {
	for _, summary := range scenario.List() {
		var solutions []string
		for seed := range uint64(6) {
			exercise, err := scenario.Builtin(summary.Name, seed)
			if err != nil {
				t.Fatal(err)
			}
			solutions = append(solutions, fmt.Sprint(exercise.Solution()))
		}
		if len(slices.Compact(solutions)) == 1 {
			t.Errorf("%s is the same with every seed", summary.Name)
		}
	}
}

func faultyBoard(room *harness.Lab) string {
	return "sw1/" + regexp.MustCompile(`line\d+`).FindString(room.Run("cli", "sw1", "alarms show"))
}

func TestBadPracticeCostsPoints(t *testing.T) {
	room := start(t, "swap-line-board", 1, "--clock", "manual")
	board := faultyBoard(room)
	other, _ := strconv.Atoi(strings.TrimPrefix(board, "sw1/line"))
	host := fmt.Sprintf("h%d", other%12*24+1) // on the next board
	do(room, "pull "+board, "insert "+board+" sLB-24", "pull sw1/sfu4", "pull sw1/sfu8", "insert sw1/sfu4", "insert sw1/sfu8",
		"replace sw1/psu1", "power cycle "+host)
	grade := check(t, room)
	var practices []scenario.Practice
	for _, deduction := range grade.Deductions {
		practices = append(practices, deduction.Practice)
	}
	want := []scenario.Practice{scenario.SurpriseRemoval, scenario.NoFans, scenario.HostsDisturbed, scenario.GoodPart}
	if !grade.Solved || grade.Score != 100-15-25-2-10 || !slices.Equal(practices, want) {
		t.Errorf("%+v", grade)
	}
}

func TestOtherValidRepairsPass(t *testing.T) {
	room := start(t, "wrong-master", 2, "--clock", "manual")
	do(room, "cli sw1 config sm 'sm-info priority set 15'")
	for _, leaf := range []string{"leaf1", "leaf2", "leaf3", "leaf4"} {
		do(room, "cli "+leaf+" config sm 'sm-info mode set disable'")
	}
	do(room, "advance 2m")
	if grade := check(t, room); grade.Score != 100 {
		t.Errorf("%+v", grade)
	}
}

func TestHintsComeOneAtATime(t *testing.T) {
	room := start(t, "narrow-link", 1)
	if first := room.Run("scenario", "hint"); !strings.Contains(first, "Hint 1 of 3") || strings.Contains(first, "Hint 2") {
		t.Error(first)
	}
	do(room, "scenario hint", "scenario hint")
	harness.Contains(t, room.Run("scenario", "hint"), "Hint 3 of 3", "no more hints")
	if used := check(t, room).HintsUsed; used != 3 {
		t.Errorf("%d hints used", used)
	}
	if result := harness.Up(t, "isr9024").Try("scenario", "check"); result.Status != 1 || !strings.Contains(result.Stderr, "no exercise") {
		t.Errorf("in an ordinary lab: %+v", result)
	}
}

// The manual's example is the test's.
func TestAnInstructorsOwnExercise(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/training.md")
	if err != nil {
		t.Fatal(err)
	}
	text, file := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindStringSubmatch(string(manual))[1], filepath.Join(t.TempDir(), "mine.yaml")
	write := func(text string) string {
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return file
	}
	room := start(t, write("\ufeff"+strings.ReplaceAll(text, "\n", "\r\n")), 4)
	if check(t, room).Solved {
		t.Error("it starts solved")
	}
	harness.Contains(t, room.Run("scenario", "solve"), "$ isrsim replace sw1/line", "Solved: 100")

	for change, want := range map[[2]string]string{
		{"format: 1", "format: 2"}:             "mine.yaml:1: this release reads",
		{"level: beginner", "level: easy"}:     "mine.yaml:4: the level is",
		{"do: wait", "do: scenario check"}:     `cannot run "scenario"`,
		{"hints:", "hint:"}:                    `no key "hint"`,
		{"bad-cable $host", "bad-cable $hots"}: `no variable "hots"`,
		{"bad-cable $host", "bad-cabel $host"}: "did you mean bad-cable",
		{"lab: isr9096", "lab: isr9097"}:       "did you mean isr9096",
	} {
		result := harness.New(t).Try("scenario", "start", "--detach", write(strings.Replace(text, change[0], change[1], 1)))
		if result.Status != 1 || !strings.Contains(result.Stderr, want) {
			t.Errorf("%s: %+v, want %q", change[1], result, want)
		}
	}
}
