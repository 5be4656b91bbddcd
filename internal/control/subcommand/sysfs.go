package subcommand

import (
	"cmp"
	"fmt"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/isrsim/isrsim/internal/access/umad/launch"
	"github.com/isrsim/isrsim/internal/access/umad/wire"
	"github.com/isrsim/isrsim/internal/base/wake"
	"github.com/isrsim/isrsim/internal/lab"
)

type sysfsFolder struct {
	Host string `json:"host"`
	Path string `json:"path"`
}

func (e *Env) sysfsCommand() *cobra.Command {
	const minInterval = 10 * time.Millisecond
	var host string
	var once bool
	var interval time.Duration
	command := &cobra.Command{
		Use: "sysfs [DIR]", Short: "Keep a host's /sys current in a folder",
		Long: "Keep a host's adapter in DIR as /sys would have it, until interrupted or the lab ends. Without DIR it uses a folder of the lab's. It prints the path. " +
			"It is for containers, and for programs that cannot run under exec.",
		Example: "  isrsim sysfs --host h2 &\n  node_exporter --path.sysfs \"$(isrsim sysfs --host h2 --once)\"",
		RunE: func(cmd *cobra.Command, args []string) error {
			if interval < minInterval {
				return Usagef("--interval must be at least %v", minInterval)
			}
			dir, err := e.Folder()
			if err != nil {
				return err
			}
			name, files, err := launch.Locate(dir, host)
			if err != nil {
				return err
			}
			own := filepath.Join(files, "sys")
			copied := treeCopy{from: own, to: Optional(args, 0)}
			refresh := func() error {
				_, err := wire.Host{Dir: dir, Name: name}.Ask(wire.RefreshSysfs, wire.Greeting{})
				if err == nil && copied.to != "" {
					err = copied.update()
				}
				return err
			}
			if err := refresh(); err != nil {
				return err
			}
			err = Present(e, sysfsFolder{name, cmp.Or(copied.to, own)}, func(folder sysfsFolder) { fmt.Fprintln(e.Out, folder.Path) })
			for err == nil && !once && wake.After(cmd.Context(), interval) {
				err = refresh()
			}
			return err
		},
	}
	command.Flags().StringVar(&host, "host", "", "the `host` whose adapter to show (default: the first)")
	command.Flags().BoolVar(&once, "once", false, "write the folder once, and return")
	command.Flags().DurationVar(&interval, "interval", 250*time.Millisecond, "how often to refresh it, in wall time")
	e.CompleteFlag(command, "host", e.completeNames(lab.HostItem))
	return command
}
