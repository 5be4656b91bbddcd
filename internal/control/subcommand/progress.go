package subcommand

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/isrsim/isrsim/internal/base/wake"
	"github.com/isrsim/isrsim/internal/control/api"
)

// RepeatEvery calls do after each interval, on a goroutine of its own. stop waits for that, and may be called again.
func RepeatEvery(interval time.Duration, do func()) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var repeating sync.WaitGroup
	repeating.Go(func() { wake.Every(ctx, interval, do) })
	return func() {
		cancel()
		repeating.Wait()
	}
}

// showWhileWorking keeps a line about slow work up to date each second, and stop wipes it.
// It writes only to a terminal, so that what scripts capture does not depend on the machine's speed.
func (e *Env) showWhileWorking(describe func() string) (stop func()) {
	if !isTerminal(e.Err) {
		return func() {}
	}
	width := 0
	stopShowing := RepeatEvery(time.Second, func() {
		line := describe()
		width = max(width, len(line))
		fmt.Fprintf(e.Err, "\r%-*s", width, line)
	})
	return func() {
		stopShowing()
		if width > 0 {
			fmt.Fprintf(e.Err, "\r%*s\r", width, "")
		}
	}
}

// showTimeSpent is showWhileWorking for work of which only its name is known.
func (e *Env) showTimeSpent(work string) (stop func()) {
	began := time.Now()
	return e.showWhileWorking(func() string { return fmt.Sprintf("%s, %.0f s", work, time.Since(began).Seconds()) })
}

// await is Call for an operation that may take a large lab seconds.
func await[In, Out any](cmd *cobra.Command, e *Env, operation api.Operation[In, Out], in In) (Out, error) {
	defer e.showTimeSpent(waitingForTheLab)()
	return Call(cmd, e, operation, in)
}

const waitingForTheLab = "waiting for the lab"
