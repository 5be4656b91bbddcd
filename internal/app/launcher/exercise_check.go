package launcher

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/isrsim/isrsim/internal/app"
	"github.com/isrsim/isrsim/internal/control/subcommand"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/verdict/scenario"
)

// ExerciseTest is what `scenario test` reports.
type ExerciseTest struct {
	Exercise string     `json:"exercise"`
	Passed   bool       `json:"passed"`
	Seeds    []SeedTest `json:"seeds"`
}

// SeedTest is the outcome with one seed.
type SeedTest struct {
	Seed    uint64 `json:"seed"`
	Passed  bool   `json:"passed"`
	Problem string `json:"problem,omitempty"`
}

func (e *env) scenarioTestCommand() *cobra.Command {
	var seeds uint16
	var folder, ground string
	cmd := &cobra.Command{
		Use: "test NAME|FILE", Short: "Check an exercise: unsolved at the start, solved by its solution, not by its wrong repair",
		Long:              "Check an exercise with the seeds from 1 on, each in labs of its own. The names drill-beginner to drill-expert check drills.",
		Example:           "  isrsim scenario test ./mine.yaml --seeds 10\n  isrsim scenario test drill-expert --lab fabric.topo",
		ValidArgsFunction: e.exerciseNames(&folder),
		RunE: func(cmd *cobra.Command, args []string) error {
			library, err := e.library(folder)
			if err != nil {
				return err
			}
			prepare := func(seed uint64) (*scenario.Exercise, error) { return library.Open(args[0], seed) }
			if level, isDrill := scenario.DrillLevel(args[0]); isDrill {
				prepare = func(seed uint64) (*scenario.Exercise, error) { return scenario.Ground{Lab: ground}.Drill(level, seed) }
			} else if ground != "" {
				return subcommand.Usagef("--lab goes with a drill; an exercise has its own")
			}
			if seeds == 0 {
				return subcommand.Usagef("--seeds: give 1 or more")
			}
			progress := showStages(e.Err, progressInterval, "scenario test", "starting")
			defer progress.stop()
			report := ExerciseTest{Passed: true}
			for seed := uint64(1); seed <= uint64(seeds); seed++ {
				progress.tell(fmt.Sprintf("seed %d of %d", seed, seeds))
				exercise, err := prepare(seed)
				if err != nil && seed == 1 || cmd.Context().Err() != nil {
					return cmp.Or(err, cmd.Context().Err())
				}
				if err == nil {
					report.Exercise, err = exercise.Name, testExercise(cmd.Context(), exercise, seed)
				}
				outcome := SeedTest{Seed: seed, Passed: err == nil}
				if err != nil {
					report.Passed, outcome.Problem = false, err.Error()
				}
				report.Seeds = append(report.Seeds, outcome)
			}
			progress.stop()
			return subcommand.Judge(e.Env, report, e.showExerciseTest, report.Passed)
		},
	}
	cmd.Flags().Uint16Var(&seeds, "seeds", 3, "the `number` of seeds to try")
	cmd.Flags().StringVar(&ground, "lab", "", "the preset or `file` that drills are set on")
	addLibraryFlag(cmd, &folder)
	return cmd
}

func (e *env) showExerciseTest(report ExerciseTest) {
	passed := 0
	for _, outcome := range report.Seeds {
		if outcome.Passed {
			passed++
		} else {
			e.Paragraph("", fmt.Sprintf("seed %d: %s", outcome.Seed, outcome.Problem))
		}
	}
	fmt.Fprintf(e.Out, "%s: %d of %d seeds passed\n", report.Exercise, passed, len(report.Seeds))
}

func testExercise(ctx context.Context, exercise *scenario.Exercise, seed uint64) error {
	err := app.TryExercise(ctx, exercise, seed, (*scenario.Session).TrySolution)
	if err == nil && len(exercise.Wrong()) > 0 {
		err = app.TryExercise(ctx, exercise, seed, (*scenario.Session).TryWrongRepair)
	}
	return err
}

// exerciseLab is how `validate` reads an exercise. It also checks the usage of its commands.
func exerciseLab(path string) (_ lab.Spec, isExercise bool, _ error) {
	if !scenario.IsExercise(path) {
		return lab.Spec{}, false, nil
	}
	if !strings.ContainsAny(path, "./") {
		path = "./" + path
	}
	exercise, err := scenario.Open(path, 1)
	if err != nil {
		return lab.Spec{}, true, err
	}
	for _, step := range exercise.Steps() {
		if len(step.Do) == 0 {
			continue
		}
		if err := subcommand.CheckUsage(Invocation{}, step.Do); err != nil {
			return lab.Spec{}, true, fmt.Errorf("%s: %s: %w", path, step.Command(), err)
		}
	}
	return exercise.Spec, true, nil
}
