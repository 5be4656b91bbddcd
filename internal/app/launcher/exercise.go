package launcher

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/isrsim/isrsim/internal/app"
	"github.com/isrsim/isrsim/internal/base/labdir"
	"github.com/isrsim/isrsim/internal/base/suggest"
	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/control/subcommand"
	"github.com/isrsim/isrsim/internal/files/labfile"
	"github.com/isrsim/isrsim/internal/verdict/scenario"
)

func (e *env) scenarioCommand() *cobra.Command {
	simple := func(use, short string, run func(*cobra.Command) error) *cobra.Command {
		return &cobra.Command{Use: use, Short: short, RunE: func(cmd *cobra.Command, _ []string) error { return run(cmd) }}
	}
	return subcommand.Parent("scenario", "Do graded exercises",
		e.scenarioListCommand(),
		e.scenarioStartCommand(),
		e.scenarioDrillCommand(),
		e.scenarioTestCommand(),
		simple("results", "List the attempts made in this folder", func(*cobra.Command) error {
			attempts, err := e.attempts()
			if err != nil {
				return err
			}
			return subcommand.Present(e.Env, attempts, e.showAttempts)
		}),
		simple("ticket", "Show the ticket again", func(cmd *cobra.Command) error {
			return subcommand.Report(cmd, e.Env, scenario.ReadTicket, api.None{}, e.showTicket)
		}),
		simple("hint", "Show the next hint", func(cmd *cobra.Command) error {
			return subcommand.Report(cmd, e.Env, scenario.NextHint, api.None{}, e.showHints)
		}),
		simple("check", "Grade the lab as it stands; exits 0 only when solved", func(cmd *cobra.Command) error {
			return graded(cmd, e, scenario.CheckLab, e.showGrade, func(grade scenario.Grade) bool { return grade.Solved })
		}),
		simple("leave", "End the exercise, and go back to a plain lab", e.leaveExercise),
		simple("solve", "Play a worked solution", func(cmd *cobra.Command) error {
			return graded(cmd, e, scenario.PlaySolution, e.showWalkthrough, func(played scenario.Walkthrough) bool { return played.Grade.Solved })
		}),
	)
}

func (e *env) leaveExercise(cmd *cobra.Command) error {
	if _, err := subcommand.Call(cmd, e.Env, scenario.ReadTicket, api.None{}); err != nil {
		return err
	}
	if dir, _ := e.Folder(); e.owner.keeps(dir) {
		if err := e.owner.replace(nil, 0); err != nil {
			return err
		}
		return e.introduceLab(cmd)
	}
	if _, err := subcommand.Call(cmd, e.Env, scenario.LeaveExercise, api.None{}); err != nil {
		return err
	}
	// The exercise's lab may still answer, and then for a moment none does.
	for deadline := time.Now().Add(2 * stopTimeout); time.Now().Before(deadline) && cmd.Context().Err() == nil; time.Sleep(20 * time.Millisecond) {
		if status, err := subcommand.Call(cmd, e.Env, api.Status, api.None{}); err == nil && !status.Exercise {
			return e.Say("the lab is now " + status.Lab)
		}
	}
	return errors.New("the plain lab has not come up; isrsim.log in the lab's folder may say why")
}

func graded[Out any](cmd *cobra.Command, e *env, operation api.Operation[api.None, Out], show func(Out), solved func(Out) bool) error {
	out, err := subcommand.Call(cmd, e.Env, operation, api.None{})
	if err != nil {
		return err
	}
	return subcommand.Judge(e.Env, out, show, solved(out))
}

// attempts reads the folder, so that it needs no running lab.
func (e *env) attempts() ([]scenario.Attempt, error) {
	dir, err := e.Folder()
	if err != nil {
		return nil, err
	}
	results, err := scenario.OpenResults(dir)
	return results.Attempts(), err
}

// library returns the folder that --exercises names, or else the default.
func (e *env) library(asked string) (scenario.Library, error) {
	dir, err := e.Folder()
	if err != nil {
		return "", err
	}
	return scenario.LibraryOf(asked, dir)
}

func addLibraryFlag(cmd *cobra.Command, folder *string) {
	cmd.Flags().StringVar(folder, "exercises", "", "the `folder` of your own exercises (default: exercises in the lab's folder)")
}

func (e *env) exerciseNames(folder *string) cobra.CompletionFunc {
	return subcommand.Arguments(func(cmd *cobra.Command, args []string, prefix string) ([]string, cobra.ShellCompDirective) {
		library, _ := e.library(*folder) // the built-in ones are left
		all, _ := library.List()
		var names []string
		for _, entry := range all {
			names = append(names, entry.Name)
		}
		return subcommand.Words(names...)(cmd, args, prefix)
	})
}

func (e *env) scenarioListCommand() *cobra.Command {
	var folder string
	cmd := &cobra.Command{
		Use: "list", Short: "List the exercises, and mark those that are passed",
		RunE: func(cmd *cobra.Command, _ []string) error {
			library, err := e.library(folder)
			if err != nil {
				return err
			}
			attempts, unread := e.attempts()
			all := library.Offered(attempts, false)
			// A running lab knows the folder that it was started with.
			if dir, _ := e.Folder(); folder == "" && dir.CheckAwake() == nil {
				if offered, err := subcommand.Call(cmd, e.Env, scenario.ListExercises, api.None{}); err == nil {
					all = offered
				}
			}
			all, leftOut := scenario.Usable(all)
			if problems := errors.Join(unread, leftOut); problems != nil {
				for line := range strings.SplitSeq(problems.Error(), "\n") {
					e.say("warning: " + line)
				}
			}
			return subcommand.Present(e.Env, all, e.showExercises)
		},
	}
	addLibraryFlag(cmd, &folder)
	return cmd
}

func (e *env) scenarioStartCommand() *cobra.Command {
	return e.exerciseStarter(&cobra.Command{
		Use: "start NAME|FILE", Short: "Bring up an exercise's own lab",
		Long: "Bring up an exercise's own lab, fresh, and show its ticket. It takes the flags of up; --seed picks where the fault sits. " +
			"At the lab console it takes the place of the running lab, and --seed is its only flag.",
		Example:           "  isrsim scenario start hung-host --seed 7",
		ValidArgsFunction: e.exerciseNames(new(string)),
	}, func(asked exerciseRequest) (*scenario.Exercise, error) {
		if len(asked.profiles) > 0 {
			e.say("warning: --profile is not used, since an exercise names its own under `profiles`")
		}
		return asked.library.Open(asked.args[0], asked.seed)
	})
}

func (e *env) scenarioDrillCommand() *cobra.Command {
	var level string
	levels := scenario.Level("").Choices()
	cmd := e.exerciseStarter(&cobra.Command{
		Use: "drill [LAB]", Short: "Bring up a lab with a generated incident",
		Long: "Bring up a preset (default " + scenario.DefaultGround + "), a lab file or a fabric dump with one to three faults that --seed picks, " +
			"and a ticket written from their symptoms. It takes the flags of scenario start.",
		Example: "  isrsim scenario drill --level advanced --seed 41\n  isrsim scenario drill fabric.topo",
		PreRunE: func(*cobra.Command, []string) error {
			level = strings.ToLower(level)
			if !slices.Contains(levels, level) {
				return subcommand.Usagef("--level %.40q: use %s", level, suggest.Or(levels))
			}
			return nil
		},
	}, func(asked exerciseRequest) (*scenario.Exercise, error) {
		return scenario.Ground{Lab: subcommand.Optional(asked.args, 0), Profiles: asked.profiles}.Drill(scenario.Level(level), asked.seed)
	})
	cmd.Flags().StringVar(&level, "level", levels[0], "the `level`: "+suggest.Or(levels))
	e.CompleteFlag(cmd, "level", subcommand.Words(levels...))
	return cmd
}

// exerciseRequest is what a command line says of the exercise to start.
type exerciseRequest struct {
	args, profiles []string
	library        scenario.Library
	seed           uint64
}

// exerciseStarter makes a command bring up the exercise that prepare returns. A running lab ends only once that has been read.
func (e *env) exerciseStarter(cmd *cobra.Command, prepare func(exerciseRequest) (*scenario.Exercise, error)) *cobra.Command {
	var flags upFlags
	var replace bool
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if dir, _ := e.Folder(); e.owner.keeps(dir) {
			seed := flags.options.Lab.Seed
			return e.switchToExercise(cmd, seed, func() (*scenario.Exercise, error) {
				return prepare(exerciseRequest{args: args, library: e.owner.library, seed: seed})
			})
		}
		if flags.options.Cold || flags.sm == "none" {
			return subcommand.Usagef("an exercise decides how its lab starts; leave out --cold and --sm")
		}
		if flags.options.Resume {
			return subcommand.Usagef("an exercise starts fresh; `isrsim up --resume` goes on with the last one")
		}
		load := func(options *app.Options) error {
			if _, err := labfile.LoadProfiles(nil, options.Profiles); err != nil {
				return err
			}
			library, err := scenario.LibraryOf(string(options.Exercises), options.Dir)
			if err != nil {
				return err
			}
			exercise, err := prepare(exerciseRequest{args, options.Profiles, library, options.Lab.Seed})
			if err != nil {
				return err
			}
			options.UseExercise(exercise)
			if replace {
				return stopIfRunning(cmd, e, options.Dir)
			}
			return nil
		}
		return e.runLab(cmd, &flags, load, e.introduceExercise)
	}
	e.addUpFlags(cmd, &flags)
	cmd.Flags().BoolVar(&replace, "replace", false, "end the lab that runs in the folder, if there is one")
	return cmd
}

func stopIfRunning(cmd *cobra.Command, e *env, dir labdir.Dir) error {
	_, _ = subcommand.Call(cmd, e.Env, scenario.CheckLab, api.None{}) // an attempt that ends is graded; any other lab refuses
	_, err := subcommand.Call(cmd, e.Env, api.Down, api.None{})
	if _, absent := errors.AsType[labdir.NotRunningError](err); absent {
		return nil
	}
	if err != nil {
		return err
	}
	return dir.AwaitFree(stopTimeout)
}

func (e *env) switchToExercise(cmd *cobra.Command, seed uint64, prepare func() (*scenario.Exercise, error)) (err error) {
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		if flag.Changed && !slices.Contains([]string{"seed", "level", "replace"}, flag.Name) {
			err = subcommand.Usagef("at the lab console an exercise keeps this lab's clock and addresses; leave out --%s", flag.Name)
		}
	})
	if err != nil {
		return err
	}
	exercise, err := prepare()
	if err != nil {
		return err
	}
	if err := e.owner.replace(exercise, seed); err != nil {
		return err
	}
	return e.introduceExercise(cmd)
}

func (e *env) introduceExercise(cmd *cobra.Command) error {
	// In JSON the status is the one document.
	if err := e.introduceLab(cmd); err != nil || e.JSON {
		return err
	}
	fmt.Fprintln(e.Out)
	return subcommand.Report(cmd, e.Env, scenario.ReadTicket, api.None{}, e.showTicket)
}
