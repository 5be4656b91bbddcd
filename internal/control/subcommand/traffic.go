package subcommand

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/isrsim/isrsim/internal/base/suggest"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/param"
	"github.com/isrsim/isrsim/internal/lab/traffic"
)

const (
	// Beyond these, text is cut short; JSON never is.
	maxHostsShown  = 4
	maxBreaksShown = 40
)

func (e *Env) trafficCommand() *cobra.Command {
	return Parent("traffic", "Start, list and stop flows between hosts",
		e.trafficStartCommand(), e.trafficListCommand(), e.trafficStopCommand())
}

func (e *Env) trafficStartCommand() *cobra.Command {
	long := `Start steady traffic among the named hosts, or among all. A range such as h[1-16] names many.

Patterns:
  pair         from the first host to the second, the third to the fourth, and so on
  all-to-all   from each host to every other
  random       from each host to one other
  many-to-one  from all to the last

Settings:`
	for _, setting := range traffic.FlowParams() {
		long += fmt.Sprintf("\n  %-11s  %s", setting.Name+"="+setting.Default, setting.Help)
	}
	return &cobra.Command{
		Use: "start PATTERN [HOST...] [key=value...]", Short: "Start a flow", Long: long,
		Example: "  isrsim traffic start pair h1 h200 rate=4\n  isrsim traffic start all-to-all rate=max for=10m",
		ValidArgsFunction: func(cmd *cobra.Command, args []string, prefix string) ([]string, cobra.ShellCompDirective) {
			if len(args) == 0 {
				return Words(traffic.FlowPatterns()...)(cmd, args, prefix)
			}
			return e.completeNames(lab.HostItem)(cmd, args, prefix)
		},
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			request := lab.StartFlow{Pattern: strings.ToLower(args[0])}
			if !slices.Contains(traffic.FlowPatterns(), request.Pattern) {
				return Usagef("%.40q is not a pattern; start with %s", args[0], suggest.Or(traffic.FlowPatterns()))
			}
			request.Hosts, request.Params, err = splitSettings(args[1:])
			if err != nil {
				return err
			}
			return Report(cmd, e, api.StartFlow, request, func(flow lab.FlowStatus) { e.showFlows([]lab.FlowStatus{flow}) })
		},
	}
}

func (e *Env) trafficListCommand() *cobra.Command {
	return &cobra.Command{
		Use: "list", Short: "List the flows, with what they send and deliver",
		RunE: func(cmd *cobra.Command, _ []string) error { return Report(cmd, e, api.Flows, api.None{}, e.showFlows) },
	}
}

func (e *Env) showFlows(flows []lab.FlowStatus) {
	if len(flows) == 0 {
		fmt.Fprintln(e.Out, "no traffic")
		return
	}
	rows := e.Table("ID", "PATTERN", "HOSTS", "SETTINGS", "PAIRS", "BLOCKED", "SENT", "DELIVERED")
	for _, flow := range flows {
		hosts := "all"
		if len(flow.Hosts) > 0 {
			hosts = someHosts(flow.Hosts)
		}
		rows.Row(strconv.Itoa(flow.ID), flow.Pattern, hosts, param.Format(flow.Params), strconv.Itoa(flow.Pairs),
			strconv.Itoa(flow.BlockedPairs), fmt.Sprintf("%.3f Gb/s", flow.SentGbps), fmt.Sprintf("%.3f Gb/s", flow.DeliveredGbps))
	}
	rows.Flush()
}

func someHosts(names []string) string {
	if more := len(names) - maxHostsShown; more > 1 {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:maxHostsShown], " "), more)
	}
	return strings.Join(names, " ")
}

func (e *Env) trafficStopCommand() *cobra.Command {
	return selectingCommand(e, "stop", "Stop a flow", func(cmd *cobra.Command, which lab.StopFlows) error {
		return Report(cmd, e, api.StopFlows, lab.Selection(which), func(stopped []lab.FlowStatus) {
			if len(stopped) == 0 {
				fmt.Fprintln(e.Out, "no traffic")
			}
			for _, flow := range stopped {
				fmt.Fprintf(e.Out, "flow %d: %s, stopped\n", flow.ID, flow.Pattern)
			}
		})
	})
}

func (e *Env) reachCommand() *cobra.Command {
	var request api.ReachRequest
	command := &cobra.Command{
		Use: "reach [FROM [TO]]", Short: "Say which hosts cannot reach which, and where the path stops",
		Long: "Follow a data packet from each host to each other one through the chips' real tables. FROM and TO are hosts or\n" +
			"ranges such as h[1-16], separated by commas. For one pair the path is shown. The exit status is 1 if any pair is unreachable.",
		Example:           "  isrsim reach\n  isrsim reach h1 h200",
		ValidArgsFunction: Arguments(e.completeNames(lab.HostItem), e.completeNames(lab.HostItem)),
		RunE: func(cmd *cobra.Command, args []string) error {
			request.From, request.To = Optional(args, 0), Optional(args, 1)
			result, err := await(cmd, e, api.Reach, request)
			if err != nil {
				return err
			}
			return Judge(e, result, e.showReach, result.Unreachable == 0)
		},
	}
	command.Flags().StringVar(&request.PKey, "pkey", "", "check within this `partition`, not the default one")
	return command
}

func (e *Env) showReach(result lab.Reachability) {
	fmt.Fprintf(e.Out, "%d of %d pairs of hosts are reachable\n", result.Pairs-result.Unreachable, result.Pairs)
	if len(result.Path) > 0 {
		fmt.Fprintln(e.Out, "path:", text.Printable(strings.Join(result.Path, " -> ")))
	}
	if len(result.Down) > 0 {
		downFor := map[string][]string{}
		for _, host := range result.Down {
			downFor[host.Reason] = append(downFor[host.Reason], host.Host)
		}
		fmt.Fprintln(e.Out)
		rows := e.Table("HOST", "IS DOWN BECAUSE")
		for _, reason := range sortedNames(downFor) {
			rows.Row(someHosts(downFor[reason]), reason)
		}
		rows.Flush()
	}
	if len(result.Breaks) > 0 {
		fmt.Fprintln(e.Out)
		rows := e.Table("FROM", "TO", "STOPS AT", "BECAUSE")
		for _, found := range result.Breaks[:min(len(result.Breaks), maxBreaksShown)] {
			rows.Row(someHosts(found.From), someHosts(found.To), found.At, found.Reason)
		}
		rows.Flush()
		if more := len(result.Breaks) - maxBreaksShown; more > 0 {
			fmt.Fprintf(e.Out, "and %d more; --json lists all\n", more)
		}
	}
	if result.Unlisted > 0 {
		fmt.Fprintf(e.Out, "%d more pairs fail, which are too many to list; name some senders to see them\n", result.Unlisted)
	}
}
