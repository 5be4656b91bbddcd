package subcommand

import (
	"fmt"
	"os"
	"os/signal"
	"time"

	"github.com/spf13/cobra"

	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/files/collect"
)

func (e *Env) collectCommand() *cobra.Command {
	options := collect.Options{Progress: func(step string) { fmt.Fprintln(e.Err, step) }}
	var script bool
	command := &cobra.Command{
		Use: "collect [OUT]", Short: "On a real host, gather a fabric's state for a twin; it only reads",
		Long: "Run the read-only tools of infiniband-diags on this host, and write their output to a new folder or .tar.gz, from which `isrsim up` " +
			"builds a twin. No Set is sent and no counter is cleared. A tool that is missing or hangs costs only its own part.",
		Example: "  sudo isrsim collect bad-day.tar.gz\n  sudo isrsim collect report --anonymize --switch enable@10.0.0.5\n  isrsim collect --script > collect.sh",
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case options.Interval < time.Second || options.Interval > text.Day || options.Timeout < time.Second:
				return Usagef("--interval takes 1s to 24h, and --timeout 1s or more")
			case script && (len(args) > 0 || options.Anonymize):
				return Usagef("--script only prints the script, which takes its folder when it is run and does not anonymize")
			case script:
				steps, err := collect.Script(options)
				if err != nil {
					return err
				}
				return Present(e, api.Document{Text: steps}, e.showDocument)
			case len(args) == 0:
				return Usagef("give a new folder or a .tar.gz to write, or --script")
			}
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt)
			defer stop()
			report, err := collect.Run(ctx, args[0], options)
			if err != nil {
				return err
			}
			return Judge(e, report, e.showCollection, report.Usable)
		},
	}
	command.Flags().DurationVar(&options.Interval, "interval", time.Minute, "the least `time` between the two samples of the counters")
	command.Flags().DurationVar(&options.Timeout, "timeout", 5*time.Minute, "the `time` after which a tool is given up")
	command.Flags().BoolVar(&options.Anonymize, "anonymize", false, "replace names and GUIDs, the same way in all files")
	command.Flags().StringArrayVar(&options.Switches, "switch", nil, "also read the switch or Onboard Administrator at `USER@ADDRESS`, with ssh; may be repeated")
	command.Flags().BoolVar(&script, "script", false, "print the same steps as a shell script, and run nothing")
	return command
}

func (e *Env) showCollection(report collect.Report) {
	gathered := 0
	for _, part := range report.Parts {
		if part.Problem == "" {
			gathered++
		} else {
			fmt.Fprintf(e.Err, "warning: %s: %s\n", part.Name, text.Printable(part.Problem))
		}
	}
	fmt.Fprintf(e.Out, "wrote %s with %d of %d parts\n", text.Printable(report.Path), gathered, len(report.Parts))
	if !report.Usable {
		fmt.Fprintln(e.Err, "there is no topology, so no twin can be built; the tools come with infiniband-diags, and need an InfiniBand port, and usually root")
	}
}
