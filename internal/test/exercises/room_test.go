package exercises

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"

	"github.com/isrsim/isrsim/internal/app"
	"github.com/isrsim/isrsim/internal/app/launcher"
	"github.com/isrsim/isrsim/internal/base/labdir"
	"github.com/isrsim/isrsim/internal/control/script"
	"github.com/isrsim/isrsim/internal/sim/loop"
	"github.com/isrsim/isrsim/internal/test/testenv"
	"github.com/isrsim/isrsim/internal/verdict/scenario"
)

// room is an exercise that runs inside the test's process, since a process for each command costs more than the labs do.
type room struct {
	t        *testing.T
	exercise *scenario.Exercise
	run      script.Runner
}

func start(t *testing.T, name string, seed uint64, pace loop.Pace) room {
	t.Helper()
	exercise, err := scenario.Open(name, seed)
	if err != nil {
		t.Fatal(err)
	}
	return enter(t, exercise, seed, pace)
}

func enter(t *testing.T, exercise *scenario.Exercise, seed uint64, pace loop.Pace) room {
	t.Helper()
	dir := labdir.Dir(testenv.ShortDir(t))
	options := app.Options{Dir: dir, Pace: pace, Throwaway: true}
	options.Lab.Seed = seed
	options.UseExercise(exercise)
	running, err := app.Start(context.Background(), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(running.Close)
	return room{t, exercise, func(ctx context.Context, args []string) script.Output { return launcher.Capture(ctx, dir, args) }}
}

// try runs a command line, however it ends.
func (r room) try(line string) script.Output {
	r.t.Helper()
	words, err := shellquote.Split(line)
	if err != nil {
		r.t.Fatal(err)
	}
	return r.run(r.t.Context(), words)
}

// do runs command lines that have to succeed, and returns their output.
func (r room) do(lines ...string) string {
	r.t.Helper()
	var all strings.Builder
	for _, line := range lines {
		output := r.try(line)
		if output.Status != 0 {
			r.t.Fatalf("%s: %+v", line, output)
		}
		all.WriteString(output.Stdout)
	}
	return all.String()
}

func report[T any](r room, line string) (decoded T) {
	r.t.Helper()
	if err := json.Unmarshal([]byte(r.do("--json "+line)), &decoded); err != nil {
		r.t.Fatalf("%s: %v", line, err)
	}
	return decoded
}

// check also wants the exit status to agree with the grade.
func (r room) check() (grade scenario.Grade) {
	r.t.Helper()
	output := r.try("scenario check --json")
	if err := json.Unmarshal([]byte(output.Stdout), &grade); err != nil || grade.Solved != (output.Status == 0) || grade.Solved == (len(grade.Problems) > 0) {
		r.t.Fatalf("%+v: %v", output, err)
	}
	return grade
}

// causes returns what the worked solution says of its steps.
func (r room) causes() (text string) {
	for _, step := range r.exercise.Solution() {
		text += step.Name
	}
	return text
}
