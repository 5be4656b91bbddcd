package subcommand

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/fault"
	"github.com/isrsim/isrsim/internal/lab/param"
)

func (e *Env) faultCommand() *cobra.Command {
	return Parent("fault", "Add, list and clear faults",
		e.faultAddCommand(), e.faultListCommand(), e.faultKindsCommand(), e.faultClearCommand())
}

func (e *Env) faultAddCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "add KIND TARGET [key=value...]", Short: "Put a fault into a part or a cable",
		Long: "Put a fault into a part or a cable. `fault kinds` lists the kinds, and `fault kinds KIND` the settings of one.",
		Example: "  isrsim fault add bad-cable sw1/line3/7\n  isrsim fault add hung-agent h17 attribute=PortCounters\n" +
			"  isrsim fault add fan-stall sw1/sfu8/fan3 start=5m for=1m every=10m",
		ValidArgsFunction: e.completeFault,
	}
	return takes(e, command, readFault, func(cmd *cobra.Command, action lab.AddFault) error {
		return Report(cmd, e, api.AddFault, action, func(added api.AddedFaults) {
			for _, each := range append([]lab.FaultStatus{added.FaultStatus}, added.Others...) {
				e.showFault(each, string(each.State))
			}
		})
	})
}

func readFault(args []string) (lab.AddFault, error) {
	stray, params, err := splitSettings(args[2:])
	if len(stray) > 0 {
		err = Usagef("%.40q is not a setting: write key=value, and a range such as h[1-3] for several targets", stray[0])
	}
	return lab.AddFault{Kind: args[0], Target: args[1], Params: params}, err
}

// splitSettings separates key=value words from the others.
func splitSettings(args []string) (others []string, params map[string]string, err error) {
	params = map[string]string{}
	for _, arg := range args {
		key, value, isSetting := strings.Cut(arg, "=")
		if !isSetting {
			others = append(others, arg)
			continue
		}
		if _, twice := params[key]; twice {
			return nil, nil, Usagef("%.40q is given twice", key)
		}
		params[key] = value
	}
	return others, params, nil
}

func (e *Env) completeFault(cmd *cobra.Command, args []string, prefix string) ([]string, cobra.ShellCompDirective) {
	if len(args) == 0 {
		return faultKindNames(cmd, args, prefix)
	}
	kind, err := fault.KindNamed(args[0])
	switch {
	case err != nil:
		return nil, cobra.ShellCompDirectiveNoFileComp
	case len(args) == 1:
		return e.completeNames(kind.Items...)(cmd, args, prefix)
	}
	var keys []string
	for _, setting := range kind.Params {
		keys = append(keys, setting.Name+"=")
	}
	matches, directive := Words(keys...)(cmd, args, prefix)
	return matches, directive | cobra.ShellCompDirectiveNoSpace
}

func faultKindNames(cmd *cobra.Command, args []string, prefix string) ([]string, cobra.ShellCompDirective) {
	var names []string
	for _, kind := range fault.Kinds() {
		names = append(names, kind.Name)
	}
	return Words(names...)(cmd, args, prefix)
}

func (e *Env) showFault(status lab.FaultStatus, state string) {
	fmt.Fprintf(e.Out, "fault %d: %s on %s, %s\n", status.ID, status.Kind, text.Printable(status.Target), state)
}

func (e *Env) faultListCommand() *cobra.Command {
	return &cobra.Command{
		Use: "list", Short: "List the faults that have not ended",
		RunE: func(cmd *cobra.Command, _ []string) error {
			return Report(cmd, e, api.Faults, api.None{}, func(faults []lab.FaultStatus) {
				if len(faults) == 0 {
					fmt.Fprintln(e.Out, "no faults")
					return
				}
				rows := e.Table("ID", "KIND", "TARGET", "STATE", "SETTINGS", "REPAIR")
				for _, each := range faults {
					rows.Row(strconv.Itoa(each.ID), each.Kind, each.Target, string(each.State), param.Format(each.Params), each.Repair)
				}
				rows.Flush()
			})
		},
	}
}

func (e *Env) faultKindsCommand() *cobra.Command {
	return &cobra.Command{
		Use: "kinds [KIND]", Short: "List the kinds of fault, or describe one",
		ValidArgsFunction: Arguments(faultKindNames),
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return Present(e, fault.Kinds(), e.showFaultKinds)
			}
			kind, err := fault.KindNamed(args[0])
			if err != nil {
				return err
			}
			return Present(e, kind, func(kind fault.Kind) {
				fmt.Fprintf(e.Out, "%s: %s\n\nTarget: %s\nRepair: %s\n\n", kind.Name, kind.Summary, kind.Target, kind.Repair)
				rows := e.Table("SETTING", "DEFAULT", "MEANING")
				for _, setting := range kind.Params {
					rows.Row(setting.Name, setting.Default, setting.Help)
				}
				rows.Flush()
			})
		},
	}
}

func (e *Env) showFaultKinds(kinds []fault.Kind) {
	rows := e.Table("KIND", "WHAT HAPPENS")
	for _, kind := range kinds {
		rows.Row(kind.Name, kind.Summary)
	}
	rows.Flush()
	fmt.Fprintln(e.Out, "\n`fault kinds KIND` gives the target, the settings and the repair.")
}

func (e *Env) faultClearCommand() *cobra.Command {
	return selectingCommand(e, "clear", "End a fault without a repair", func(cmd *cobra.Command, which lab.ClearFaults) error {
		return Report(cmd, e, api.ClearFaults, lab.Selection(which), func(cleared []lab.FaultStatus) {
			if len(cleared) == 0 {
				fmt.Fprintln(e.Out, "no faults")
			}
			for _, each := range cleared {
				e.showFault(each, "cleared")
			}
		})
	})
}

// selecting is an action on one fault or flow, or on all.
type selecting interface {
	lab.ClearFaults | lab.StopFlows
	lab.Action
}

// selectingCommand returns a command that takes either an ID or --all.
func selectingCommand[A selecting](e *Env, name, short string, run func(*cobra.Command, A) error) *cobra.Command {
	var which lab.Selection
	command := &cobra.Command{Use: name + " ID|--all", Short: short, ValidArgsFunction: cobra.NoFileCompletions}
	command.Flags().BoolVar(&which.All, "all", false, "every one")
	return takes(e, command, func(args []string) (action A, err error) {
		if which.All == (len(args) == 1) {
			return action, Usagef("give either an ID or --all")
		}
		if !which.All {
			which.ID, err = strconv.Atoi(args[0])
			if err != nil || which.ID < 1 {
				return action, Usagef("%.40q is not an ID; `%s list` shows them", args[0], command.Parent().Name())
			}
		}
		return A(which), nil
	}, run)
}
