package launcher

import (
	"errors"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/control/subcommand"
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
	if e.ownsLab() {
		if err := e.owner.Replace(nil, 0); err != nil {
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
