package console

import (
	"github.com/spf13/cobra"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/api"
)

func (e *env) pullCommand() *cobra.Command {
	return &cobra.Command{
		Use: "pull PART", Short: "Take a part out of its slot",
		Long:              "Take a part out of its slot. A board with a latch should be released first: press the latch, and wait for the hot-swap LED.",
		Example:           "  isrsim press sw1/line3/latch; isrsim wait; isrsim pull sw1/line3",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: arguments(e.names(chassis.PartItem)),
		RunE: func(cmd *cobra.Command, args []string) error {
			return act(cmd, e, api.Pull, api.TargetRequest{Target: args[0]})
		},
	}
}

func (e *env) insertCommand() *cobra.Command {
	var request api.InsertRequest
	command := &cobra.Command{
		Use: "insert PART [MODEL]", Short: "Put a part back, or fit a new one",
		Long:              "Put back the part that was pulled from a slot, fit a new part of some model, or push a badly seated one home.",
		Args:              cobra.RangeArgs(1, 2),
		ValidArgsFunction: arguments(e.names(chassis.PartItem), partModels),
		RunE: func(cmd *cobra.Command, args []string) error {
			request.Target, request.Model = args[0], optional(args, 1)
			return act(cmd, e, api.Insert, request)
		},
	}
	command.Flags().BoolVar(&request.Partly, "partly", false, "leave the part badly seated")
	command.Flags().StringVar(&request.From, "from", "", "fit the part that was pulled from this `slot`")
	e.completeFlag(command, "from", e.names(chassis.PartItem))
	return command
}

func partModels(cmd *cobra.Command, args []string, prefix string) ([]string, cobra.ShellCompDirective) {
	var models []string
	for _, board := range hwprofiles.Builtin().AllBoards() {
		models = append(models, board.Model)
	}
	return words(models...)(cmd, args, prefix)
}

func (e *env) pressCommand() *cobra.Command {
	var request api.PressRequest
	command := &cobra.Command{
		Use: "press BUTTON", Short: "Press a latch or a reset button",
		Example:           "  isrsim press sw1/line3/latch\n  isrsim press sw1/reset --hold 3s",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: arguments(e.names(chassis.ButtonItem)),
		RunE: func(cmd *cobra.Command, args []string) error {
			request.Target = args[0]
			return act(cmd, e, api.Press, request)
		},
	}
	command.Flags().Var(&request.Hold, "hold", "how long to hold it, in virtual time")
	return command
}

func (e *env) unplugCommand() *cobra.Command {
	return &cobra.Command{
		Use: "unplug PORT|PSU", Short: "Take out a cable or a power cord",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: arguments(e.names(chassis.SocketItem, chassis.PartItem, chassis.JackItem)),
		RunE: func(cmd *cobra.Command, args []string) error {
			return act(cmd, e, api.Unplug, api.TargetRequest{Target: args[0]})
		},
	}
}

func (e *env) plugCommand() *cobra.Command {
	return &cobra.Command{
		Use: "plug PORT|PSU [PORT]", Short: "Put a cable or a power cord back, or cable two ports",
		Long:              "Put a cable or a power cord back. With two ports, lead a loose cable from one to the other, or lay a new one.",
		Args:              cobra.RangeArgs(1, 2),
		ValidArgsFunction: arguments(e.names(chassis.SocketItem, chassis.PartItem, chassis.JackItem), e.names(chassis.SocketItem)),
		RunE: func(cmd *cobra.Command, args []string) error {
			return act(cmd, e, api.Plug, api.PlugRequest{TargetRequest: api.TargetRequest{Target: args[0]}, To: optional(args, 1)})
		},
	}
}
