package subcommand

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/isrsim/isrsim/internal/control/api"
)

// ClockNames completes to the usual clocks.
var ClockNames = Words("real", "manual", "60x")

func (e *Env) waitCommand() *cobra.Command {
	request := api.WaitRequest{Timeout: new(api.DefaultWait)}
	command := &cobra.Command{
		Use: "wait", Short: "Return when the lab has settled",
		Long: "Return when no boot, link training or sweep is under way. On a manual clock it advances time to get there. It does not wait for an SM outside the lab.",
		RunE: func(cmd *cobra.Command, _ []string) error { return passTime(cmd, e, api.Wait, request) },
	}
	command.Flags().Var(request.Timeout, "timeout", "give up after this much virtual time")
	return command
}

func (e *Env) advanceCommand() *cobra.Command {
	var request api.AdvanceRequest
	command := &cobra.Command{
		Use: "advance DURATION", Short: "Move virtual time on, under any clock",
		Example:           "  isrsim advance 5m\n  isrsim advance 2d12h",
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := request.By.Set(args[0]); err != nil {
				return UsageError{err}
			}
			return passTime(cmd, e, api.Advance, request)
		},
	}
	command.Flags().BoolVar(&request.Total, "total", false, "count from the start of the lab, as history does")
	return command
}

// passTime shows how far the clock has come, since a day of a large lab takes seconds.
func passTime[In any](cmd *cobra.Command, e *Env, operation api.Operation[In, api.LabStatus], in In) error {
	stop := e.showWhileWorking(func() string {
		now, err := Call(cmd, e, api.Status, api.None{})
		if err != nil {
			return "" // the operation fails too, and says why
		}
		return fmt.Sprintf("now at %s, with %d of %d hosts Active", now.Time.Format(time.DateTime), now.ActiveHosts, now.Hosts)
	})
	status, err := Call(cmd, e, operation, in)
	stop()
	if err != nil {
		return err
	}
	return Present(e, status, e.showProgress)
}

func (e *Env) clockCommand() *cobra.Command {
	return &cobra.Command{
		Use: "clock real|pause|manual|60x", Short: "Pause the clock or change its speed",
		ValidArgsFunction: Arguments(Words("real", "pause", "manual", "60x")),
		RunE: func(cmd *cobra.Command, args []string) error {
			return Report(cmd, e, api.SetClock, api.ClockRequest{Clock: args[0]}, e.showProgress)
		},
	}
}

func (e *Env) showProgress(status api.LabStatus) {
	activity := "busy"
	if status.Settled {
		activity = "settled"
		if outside := status.ActiveHosts - status.JoinedHosts; outside > 0 {
			activity = fmt.Sprintf("%d without IPoIB, settled", outside)
		}
	}
	fmt.Fprintf(e.Out, "%d of %d hosts Active, %s, %s on the %s clock\n",
		status.ActiveHosts, status.Hosts, activity, status.Time.Format(time.DateTime), status.Clock)
}
