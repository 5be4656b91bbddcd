package console

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/api"
	"github.com/isrsim/isrsim/internal/lab"
)

func (e *env) pullCommand() *cobra.Command {
	return &cobra.Command{
		Use: "pull PART", Short: "Take a part out of its slot",
		Long:              "Take a part out of its slot. A board with a latch should be released first: press the latch, and wait for the hot-swap LED.",
		Example:           "  isrsim press sw1/line3/latch; isrsim wait; isrsim pull sw1/line3",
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
		ValidArgsFunction: arguments(e.names(chassis.SocketItem, chassis.PartItem, chassis.JackItem), e.names(chassis.SocketItem)),
		RunE: func(cmd *cobra.Command, args []string) error {
			return act(cmd, e, api.Plug, api.PlugRequest{TargetRequest: api.TargetRequest{Target: args[0]}, To: optional(args, 1)})
		},
	}
}

func (e *env) replaceCommand() *cobra.Command {
	return &cobra.Command{
		Use: "replace PART|PORT|HOST", Short: "Swap in a new part, cable or host adapter",
		Long: "Swap a part, a port's cable or a host's adapter for a new one of the same model. It has a new serial number, " +
			"new GUIDs and none of the old one's defects. A board with a latch is released first. A range names several.",
		Example:           "  isrsim replace sw1/line3\n  isrsim replace sw1/line3/7\n  isrsim replace h17\n  isrsim replace 'sw1/blade[1-16]'",
		ValidArgsFunction: arguments(e.names(chassis.PartItem, chassis.SocketItem, lab.HostItem)),
		RunE: func(cmd *cobra.Command, args []string) error {
			return act(cmd, e, api.Replace, api.TargetRequest{Target: args[0]})
		},
	}
}

func (e *env) cleanCommand() *cobra.Command {
	return &cobra.Command{
		Use: "clean CHASSIS", Short: "Take away whatever covers the air intake",
		ValidArgsFunction: arguments(e.names(lab.ChassisItem)),
		RunE: func(cmd *cobra.Command, args []string) error {
			return act(cmd, e, api.Clean, api.TargetRequest{Target: args[0]})
		},
	}
}

func (e *env) powerCommand() *cobra.Command {
	actions := []string{string(lab.PowerOn), string(lab.PowerOff), string(lab.PowerCycle)}
	return &cobra.Command{
		Use: "power on|off|cycle HOST|CHASSIS", Short: "Switch a host or a chassis",
		Long:              "Switch a host, or the rack's feed to a chassis. A chassis that loses power loses its tables and counters, and keeps its flash.",
		Example:           "  isrsim power cycle h17\n  isrsim power off sw1",
		ValidArgsFunction: arguments(words(actions...), e.names(lab.ChassisItem, lab.HostItem)),
		RunE: func(cmd *cobra.Command, args []string) error {
			action := strings.ToLower(args[0])
			if !slices.Contains(actions, action) {
				return usagef("power %.40q: say on, off or cycle, and then the host or chassis", args[0])
			}
			return act(cmd, e, api.Power, api.PowerRequest{TargetRequest: api.TargetRequest{Target: args[1]}, Action: lab.PowerAction(action)})
		},
	}
}
