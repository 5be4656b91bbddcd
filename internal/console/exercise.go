package console

import (
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/isrsim/isrsim/internal/api"
	"github.com/isrsim/isrsim/internal/app"
	"github.com/isrsim/isrsim/internal/command"
	"github.com/isrsim/isrsim/internal/labfile"
	"github.com/isrsim/isrsim/internal/scenario"
)

func (e *env) scenarioCommand() *cobra.Command {
	simple := func(use, short string, run func(*cobra.Command) error) *cobra.Command {
		return &cobra.Command{Use: use, Short: short, RunE: func(cmd *cobra.Command, _ []string) error { return run(cmd) }}
	}
	return command.Parent("scenario", "Do graded exercises",
		simple("list", "List the exercises", func(*cobra.Command) error { return command.Present(e.Env, scenario.List(), e.showExercises) }),
		e.scenarioStartCommand(),
		simple("ticket", "Show the ticket again", func(cmd *cobra.Command) error {
			return command.Report(cmd, e.Env, scenario.ReadTicket, api.None{}, e.showTicket)
		}),
		simple("hint", "Show the next hint", func(cmd *cobra.Command) error {
			return command.Report(cmd, e.Env, scenario.NextHint, api.None{}, e.showHints)
		}),
		simple("check", "Grade the lab as it stands; exits 0 only when solved", func(cmd *cobra.Command) error {
			return graded(cmd, e, scenario.CheckLab, e.showGrade, func(grade scenario.Grade) bool { return grade.Solved })
		}),
		simple("solve", "Play a worked solution", func(cmd *cobra.Command) error {
			return graded(cmd, e, scenario.PlaySolution, e.showWalkthrough, func(played scenario.Walkthrough) bool { return played.Grade.Solved })
		}),
	)
}

func graded[Out any](cmd *cobra.Command, e *env, operation api.Operation[api.None, Out], show func(Out), solved func(Out) bool) error {
	out, err := command.Call(cmd, e.Env, operation, api.None{})
	if err != nil {
		return err
	}
	return command.Judge(e.Env, out, show, solved(out))
}

func (e *env) scenarioStartCommand() *cobra.Command {
	var flags upFlags
	cmd := &cobra.Command{
		Use: "start NAME|FILE", Short: "Bring up an exercise's own lab",
		Long: "Bring up an exercise's own lab, fresh, and show its ticket. It takes the flags of up; --seed picks where the fault sits. " +
			"At the lab console it takes the place of the running lab, and --seed is its only flag.",
		Example: "  isrsim scenario start hung-host --seed 7",
		ValidArgsFunction: command.Arguments(func(cmd *cobra.Command, args []string, prefix string) ([]string, cobra.ShellCompDirective) {
			var names []string
			for _, summary := range scenario.List() {
				names = append(names, summary.Name)
			}
			return command.Words(names...)(cmd, args, prefix)
		}),
		RunE: func(cmd *cobra.Command, args []string) error {
			if dir, _ := e.Folder(); e.owner.keeps(dir) {
				return e.switchToExercise(cmd, args[0], flags.options.Lab.Seed)
			}
			if flags.options.Cold || flags.sm == "none" {
				return command.Usagef("an exercise decides how its lab starts; leave out --cold and --sm")
			}
			if flags.options.Resume {
				return command.Usagef("an exercise starts fresh; `isrsim up --resume` goes on with the last one")
			}
			load := func(options *app.Options) error {
				if _, _, err := labfile.LoadProfiles(nil, options.Profiles); err != nil {
					return err
				}
				exercise, err := scenario.Open(args[0], options.Lab.Seed)
				if err == nil {
					options.UseExercise(exercise)
				}
				return err
			}
			return e.runLab(cmd, &flags, load, e.introduceExercise)
		},
	}
	e.addUpFlags(cmd, &flags)
	return cmd
}

// switchToExercise ends the console's lab only once the exercise has been read.
func (e *env) switchToExercise(cmd *cobra.Command, name string, seed uint64) (err error) {
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		if flag.Changed && flag.Name != "seed" {
			err = command.Usagef("at the lab console an exercise keeps this lab's clock and addresses; leave out --%s", flag.Name)
		}
	})
	if err != nil {
		return err
	}
	exercise, err := scenario.Open(name, seed)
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
	return command.Report(cmd, e.Env, scenario.ReadTicket, api.None{}, e.showTicket)
}

func (e *env) showExercises(all []scenario.Summary) {
	rows := e.Table("EXERCISE", "LEVEL", "TITLE")
	for _, summary := range all {
		rows.Row(summary.Name, string(summary.Level), summary.Title)
	}
	rows.Flush()
}

func (e *env) showTicket(ticket scenario.Ticket) {
	e.Paragraph("", fmt.Sprintf("%s (%s, seed %d)\n", ticket.Title, ticket.Level, ticket.Seed))
	e.Paragraph("  | ", ticket.Text)
	fmt.Fprintln(e.Out, "When you are done: `scenario check`. If you are stuck: `scenario hint`, or `scenario solve`.")
}

func (e *env) showHints(ticket scenario.Ticket) {
	for index, hint := range ticket.Hints {
		e.Paragraph("", fmt.Sprintf("Hint %d of %d: %s", index+1, len(ticket.Hints)+ticket.HintsLeft, hint))
	}
	if ticket.HintsLeft == 0 {
		fmt.Fprintln(e.Out, "There are no more hints; `scenario solve` plays a worked solution.")
	}
}

func (e *env) showGrade(grade scenario.Grade) {
	if grade.Solved {
		fmt.Fprintf(e.Out, "Solved: %d of 100 points.\n", grade.Score)
	} else {
		fmt.Fprintln(e.Out, "Not solved yet.")
	}
	for _, problem := range grade.Problems {
		e.Paragraph("  ", problem)
	}
	for _, deduction := range grade.Deductions {
		e.Paragraph("  ", fmt.Sprintf("-%d: %s", deduction.Points, deduction.Reason))
	}
	if grade.Debrief != "" {
		e.Paragraph("", "\n"+grade.Debrief)
	}
}

func (e *env) showWalkthrough(played scenario.Walkthrough) {
	for _, step := range played.Steps {
		e.Paragraph("# ", step.Why)
		e.Paragraph("$ isrsim ", step.Command)
		e.Paragraph("    ", step.Output)
		fmt.Fprintln(e.Out)
	}
	e.showGrade(played.Grade)
}
