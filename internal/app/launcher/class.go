package launcher

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/isrsim/isrsim/internal/app/class"
	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/control/subcommand"
)

func (e *env) classCommand() *cobra.Command {
	return subcommand.Parent("class", "Give each trainee a lab, and follow them all",
		e.classStartCommand(),
		&cobra.Command{Use: "roster", Short: "Show the instructor's link, and each seat's", RunE: func(*cobra.Command, []string) error { return e.reportRoster() }},
		e.classAssignCommand(),
		e.classResultsCommand(),
		&cobra.Command{Use: "rename OLD NEW", Short: "Give a seat of a stopped class another name; its link and results stay", RunE: func(_ *cobra.Command, args []string) error {
			dir, err := e.Folder()
			if err != nil {
				return err
			}
			if err := class.Rename(dir, args[0], args[1]); err != nil {
				return err
			}
			return e.Say("the seat is renamed; change the roster's file too, if you start the class with it")
		}},
		&cobra.Command{Use: "stop", Short: "Stop the class; its seats and results are kept", RunE: func(cmd *cobra.Command, _ []string) error {
			if _, err := callClass(cmd, e, class.Stop, api.None{}); err != nil {
				return err
			}
			dir, _ := e.Folder()
			if err := dir.AwaitFree(2 * stopTimeout); err != nil {
				return err
			}
			return e.Say("the class has stopped")
		}},
		&cobra.Command{Use: "seat", Short: "Be one seat of a class; class start runs this", Hidden: true, RunE: func(cmd *cobra.Command, _ []string) error {
			if e.Nested {
				return errors.New("a seat is a process of its own")
			}
			return class.RunSeat(cmd.Context(), e.In, e.Out)
		}},
	)
}

func callClass[In, Out any](cmd *cobra.Command, e *env, operation api.Operation[In, Out], in In) (out Out, err error) {
	dir, err := e.Folder()
	if err != nil {
		return out, err
	}
	client, err := class.NewClient(dir)
	if err != nil {
		return out, err
	}
	return operation.Call(cmd.Context(), client, in)
}

func (e *env) plan() (*class.Plan, error) {
	dir, err := e.Folder()
	if err != nil {
		return nil, err
	}
	return class.ReadPlan(dir)
}

func (e *env) reportRoster() error {
	plan, err := e.plan()
	if err != nil {
		return err
	}
	return subcommand.Present(e.Env, plan.Roster(), func(roster class.Roster) {
		fmt.Fprintf(e.Out, "Instructor (keep this link to yourself)\n  %s\n", roster.Instructor)
		for _, seat := range roster.Seats {
			e.Paragraph("", fmt.Sprintf("%s\n  %s\n  SSH at %s, with %s before the switch's password", seat.Name, seat.Web, seat.SSH, seat.SSHPrefix))
		}
	})
}

func (e *env) classAssignCommand() *cobra.Command {
	var seed uint64
	cmd := &cobra.Command{
		Use: "assign EXERCISE [SEAT...]", Short: "Start an exercise at some seats or all, with a different seed at each",
		Long:              "Start an exercise in place of what the seats are doing. The names drill-beginner to drill-expert give drills, and plain-lab ends the exercise.",
		Example:           "  isrsim class assign narrow-link\n  isrsim class assign drill-advanced seat3 seat4",
		ValidArgsFunction: e.exerciseNames(new(string)),
		RunE: func(cmd *cobra.Command, args []string) error {
			assignment := class.Assignment{Exercise: args[0], Seats: args[1:]}
			if cmd.Flags().Changed("seed") {
				assignment.Seed = &seed
			}
			all, err := callClass(cmd, e, class.Assign, assignment)
			if err != nil {
				return err
			}
			return subcommand.Judge(e.Env, all, func(all []class.Assigned) {
				rows := e.Table("SEAT", "EXERCISE", "SEED", "OUTCOME")
				for _, done := range all {
					rows.Row(done.Seat, done.Exercise, strconv.FormatUint(done.Seed, 10), cmp.Or(done.Error, "started"))
				}
				rows.Flush()
			}, !slices.ContainsFunc(all, func(done class.Assigned) bool { return done.Error != "" }))
		},
	}
	cmd.Flags().Uint64Var(&seed, "seed", 0, "the first named seat's `number`, from which the others count on (default: drawn)")
	return cmd
}

func (e *env) classResultsCommand() *cobra.Command {
	var asCSV bool
	cmd := &cobra.Command{
		Use: "results", Short: "List the attempts of all seats, also of a class that has stopped",
		RunE: func(cmd *cobra.Command, _ []string) error {
			if asCSV && e.JSON {
				return subcommand.Usagef("give either --csv or --json")
			}
			plan, err := e.plan()
			if err != nil {
				return err
			}
			_, _ = callClass(cmd, e, class.Seats, api.None{}) // a class that has stopped has written all down
			if asCSV {
				return plan.WriteCSV(e.Out)
			}
			results, unread := plan.Results()
			return errors.Join(subcommand.Present(e.Env, results, func(results []class.Result) {
				rows := e.Table(append([]string{"SEAT"}, attemptHeadings...)...)
				for _, result := range results {
					rows.Row(append([]string{result.Seat}, attemptCells(result.Attempt)...)...)
				}
				rows.Flush()
			}), unread)
		},
	}
	cmd.Flags().BoolVar(&asCSV, "csv", false, "write CSV for a spreadsheet")
	return cmd
}
