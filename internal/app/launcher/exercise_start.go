package launcher

import (
	"errors"
	"fmt"
	"slices"
	"strings"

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
		if e.ownsLab() {
			return e.switchToExercise(cmd, exerciseRequest{args: args, seed: flags.options.Lab.Seed}, prepare)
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

func (e *env) switchToExercise(cmd *cobra.Command, asked exerciseRequest, prepare func(exerciseRequest) (*scenario.Exercise, error)) (err error) {
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		if flag.Changed && !slices.Contains([]string{"seed", "level", "replace"}, flag.Name) {
			err = subcommand.Usagef("at the lab console an exercise keeps this lab's clock and addresses; leave out --%s", flag.Name)
		}
	})
	if err != nil {
		return err
	}
	running, err := e.owner.Present()
	if err != nil {
		return err
	}
	asked.library = running.Library()
	exercise, err := prepare(asked)
	if err != nil {
		return err
	}
	if err := e.owner.Replace(exercise, asked.seed); err != nil {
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
