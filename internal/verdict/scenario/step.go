package scenario

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/isrsim/isrsim/internal/control/script"
	"github.com/isrsim/isrsim/internal/control/subcommand"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/sim/input"
	"github.com/isrsim/isrsim/internal/sim/loop"
)

// step is a step of an exercise. Those of a drill are done directly, and their command is only for show.
type step struct {
	script.Step
	direct func(context.Context, *Session) (output string, err error)
}

func written(steps []script.Step) (all []step) {
	for _, each := range steps {
		all = append(all, step{Step: each})
	}
	return all
}

func acting(why string, action lab.Action) step {
	return step{script.Step{Name: why, Do: lab.Command(action)}, func(_ context.Context, s *Session) (string, error) {
		result, err := loop.Get(s.loop, func() (lab.Result, error) { return s.lab.Do(input.Exercise, action) })
		return result.Message() + "\n", err
	}}
}

// waiting lets some time pass, or for 0 the lab settle.
func waiting(why string, span time.Duration) step {
	if span == 0 {
		return step{script.Step{Name: why, Do: []string{"wait"}}, func(ctx context.Context, s *Session) (string, error) { return "", s.settle(ctx) }}
	}
	return step{script.Step{Name: why, Do: []string{"advance", span.String()}}, func(ctx context.Context, s *Session) (string, error) {
		return "", s.loop.Advance(ctx, span)
	}}
}

// play does one step.
func (s *Session) play(ctx context.Context, each step) script.Result {
	if each.direct == nil {
		return (&script.Player{Run: s.run}).Step(ctx, each.Step)
	}
	output, err := each.direct(ctx, s)
	if err != nil {
		return script.Result{Step: each.Title(), Verdict: script.Failed, Reason: err.Error()}
	}
	return script.Result{Step: each.Title(), Verdict: script.Passed, Output: output}
}

// playAll does steps until one fails, and says why it did.
func (s *Session) playAll(ctx context.Context, steps []step) error {
	for _, each := range steps {
		if err := failureOf(s.play(ctx, each)); err != nil {
			return err
		}
	}
	return nil
}

func failureOf(result script.Result) error {
	if result.Verdict != script.Failed {
		return nil
	}
	return fmt.Errorf("%s: %s: %.300s", result.Step, result.Reason, strings.TrimSpace(result.Output))
}

// run runs a step's command. It calls the lab's operations directly.
func (s *Session) run(ctx context.Context, args []string) script.Output {
	if s.exercise.Untrusted && !subcommand.StaysInLab(args) {
		return script.Output{Status: subcommand.ExitRefused, Stderr: "an exercise that came in a recording may not run programs or use files\n"}
	}
	return subcommand.Capture(ctx, subcommand.Invocation{Dir: string(s.desk.Dir), Source: input.Exercise, Server: s.server}, args)
}
