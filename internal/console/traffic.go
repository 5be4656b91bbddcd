package console

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	labparam "github.com/isrsim/isrsim/internal/lab/param"
	"github.com/isrsim/isrsim/internal/lab/traffic"

	"github.com/spf13/cobra"

	"github.com/isrsim/isrsim/internal/api"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/suggest"
	"github.com/isrsim/isrsim/internal/text"
)

const (
	// Beyond these, text is cut short; JSON never is.
	mostHostsShown  = 4
	mostBreaksShown = 40
)

func (e *env) trafficCommand() *cobra.Command {
	return parent("traffic", "Start, list and stop flows between hosts",
		e.trafficStartCommand(), e.trafficListCommand(), e.trafficStopCommand())
}

func (e *env) trafficStartCommand() *cobra.Command {
	long := `Start steady traffic among the named hosts, or among all. A range such as h[1-16] names many.

Patterns:
  pair         from the first host to the second, the third to the fourth, and so on
  all-to-all   from each host to every other
  random       from each host to one other
  many-to-one  from all to the last

Settings:`
	for _, param := range traffic.FlowParams() {
		long += fmt.Sprintf("\n  %-11s  %s", param.Name+"="+param.Default, param.Help)
	}
	return &cobra.Command{
		Use: "start PATTERN [HOST...] [key=value...]", Short: "Start a flow", Long: long,
		Example: "  isrsim traffic start pair h1 h200 rate=4\n  isrsim traffic start all-to-all rate=max for=10m",
		ValidArgsFunction: func(cmd *cobra.Command, args []string, prefix string) ([]string, cobra.ShellCompDirective) {
			if len(args) == 0 {
				return words(traffic.FlowPatterns()...)(cmd, args, prefix)
			}
			return e.names(lab.HostItem)(cmd, args, prefix)
		},
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			request := api.FlowRequest{Pattern: strings.ToLower(args[0])}
			if !slices.Contains(traffic.FlowPatterns(), request.Pattern) {
				return usagef("%.40q is not a pattern; start with %s", args[0], suggest.Or(traffic.FlowPatterns()))
			}
			if request.Hosts, request.Params, err = splitSettings(args[1:]); err != nil {
				return err
			}
			return report(cmd, e, api.StartFlow, request, func(flow lab.FlowStatus) { e.showFlows([]lab.FlowStatus{flow}) })
		},
	}
}

func (e *env) trafficListCommand() *cobra.Command {
	return &cobra.Command{
		Use: "list", Short: "List the flows, with what they send and deliver",
		RunE: func(cmd *cobra.Command, _ []string) error { return report(cmd, e, api.Flows, api.None{}, e.showFlows) },
	}
}

func (e *env) showFlows(flows []lab.FlowStatus) {
	if len(flows) == 0 {
		fmt.Fprintln(e.Out, "no traffic")
		return
	}
	rows := e.table("ID", "PATTERN", "HOSTS", "SETTINGS", "PAIRS", "BLOCKED", "SENT", "DELIVERED")
	for _, flow := range flows {
		hosts := "all"
		if len(flow.Hosts) > 0 {
			hosts = someHosts(flow.Hosts)
		}
		rows.row(strconv.Itoa(flow.ID), flow.Pattern, hosts, labparam.Format(flow.Params), strconv.Itoa(flow.Pairs),
			strconv.Itoa(flow.BlockedPairs), fmt.Sprintf("%.3f Gb/s", flow.SentGbps), fmt.Sprintf("%.3f Gb/s", flow.DeliveredGbps))
	}
	rows.flush()
}

func someHosts(names []string) string {
	if more := len(names) - mostHostsShown; more > 1 {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:mostHostsShown], " "), more)
	}
	return strings.Join(names, " ")
}

func (e *env) trafficStopCommand() *cobra.Command {
	return selectingCommand("stop", "Stop a flow", func(cmd *cobra.Command, which api.Selection) error {
		return report(cmd, e, api.StopFlows, which, func(stopped []lab.FlowStatus) {
			if len(stopped) == 0 {
				fmt.Fprintln(e.Out, "no traffic")
			}
			for _, flow := range stopped {
				fmt.Fprintf(e.Out, "flow %d: %s, stopped\n", flow.ID, flow.Pattern)
			}
		})
	})
}

func (e *env) reachCommand() *cobra.Command {
	var request api.ReachRequest
	command := &cobra.Command{
		Use: "reach [FROM [TO]]", Short: "Say which hosts cannot reach which, and where the path stops",
		Long: "Follow a data packet from each host to each other one through the chips' real tables. FROM and TO are hosts or\n" +
			"ranges such as h[1-16], separated by commas. For one pair the path is shown. The exit status is 1 if any pair is unreachable.",
		Example:           "  isrsim reach\n  isrsim reach h1 h200",
		ValidArgsFunction: arguments(e.names(lab.HostItem), e.names(lab.HostItem)),
		RunE: func(cmd *cobra.Command, args []string) error {
			request.From, request.To = optional(args, 0), optional(args, 1)
			result, err := call(cmd, e, api.Reach, request)
			if err != nil {
				return err
			}
			return judge(e, result, e.showReach, result.Unreachable == 0)
		},
	}
	command.Flags().StringVar(&request.PKey, "pkey", "", "check within this `partition`, not the default one")
	return command
}

func (e *env) showReach(result lab.Reachability) {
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
		rows := e.table("HOST", "IS DOWN BECAUSE")
		for _, reason := range sortedNames(downFor) {
			rows.row(someHosts(downFor[reason]), reason)
		}
		rows.flush()
	}
	if len(result.Breaks) > 0 {
		fmt.Fprintln(e.Out)
		rows := e.table("FROM", "TO", "STOPS AT", "BECAUSE")
		for _, found := range result.Breaks[:min(len(result.Breaks), mostBreaksShown)] {
			rows.row(someHosts(found.From), someHosts(found.To), found.At, found.Reason)
		}
		rows.flush()
		if more := len(result.Breaks) - mostBreaksShown; more > 0 {
			fmt.Fprintf(e.Out, "and %d more; --json lists all\n", more)
		}
	}
}
