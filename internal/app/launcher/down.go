package launcher

import (
	"time"

	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/control/subcommand"
	"github.com/spf13/cobra"
)

const stopTimeout = 30 * time.Second

func (e *env) downCommand() *cobra.Command {
	return &cobra.Command{
		Use: "down", Short: "Stop the lab",
		RunE: func(cmd *cobra.Command, _ []string) error {
			dir, err := e.Folder()
			if err != nil {
				return err
			}
			if e.ownsLab() {
				e.owner.end()
				return nil
			}
			defer e.SayIfKeptWaiting().Stop()
			if reach, _ := subcommand.Call(cmd, e.Env, api.HistoryReach, api.None{}); reach.Unsaved != "" {
				e.say("warning: the disk has no room for the newest part of the recording (" + reach.Unsaved + "), so a resume will lack it")
			}
			// Elsewhere in the lab's own process the lab may be waiting for this command.
			if _, err := subcommand.Call(cmd, e.Env, api.Down, api.None{}); err != nil || e.Nested {
				return err
			}
			if err := dir.AwaitFree(stopTimeout); err != nil {
				return err
			}
			return e.Say("the lab has stopped")
		},
	}
}
