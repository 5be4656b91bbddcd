package launcher

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"slices"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/isrsim/isrsim/internal/access/umad/launch"
	"github.com/isrsim/isrsim/internal/app"
	"github.com/isrsim/isrsim/internal/base/labdir"
	"github.com/isrsim/isrsim/internal/control/script/process"
	"github.com/isrsim/isrsim/internal/control/subcommand"
	"github.com/isrsim/isrsim/internal/lab/room"
	"github.com/isrsim/isrsim/internal/verdict/trial"
)

// progressInterval is how often a trial or the test of an exercise says what it is doing. A quick one says nothing.
const progressInterval = 3 * time.Second

type trialFlags struct {
	plan             trial.Plan
	seed             uint64
	modernPMA, shell bool
	junit, stories   string
}

func (e *env) trialCommand() *cobra.Command {
	var f trialFlags
	cmd := &cobra.Command{
		Use: "trial [LAB|FILE] [-- COMMAND...]", Short: "Find the faults that a monitoring tool misses, and the stories that break it",
		Long: "Run a tool on a healthy lab of its own, under every kind of fault and everyday event, and after each repair. An exit status " +
			"other than 0 is an alarm, unless --match says what is. Without a command, the argument is a trial file, which can also start daemons. " +
			"The trial passes if every fault is noticed and no alarm is false.",
		Example: "  isrsim trial isr9096 -- ./my-check\n  isrsim trial isr9096 --faults bad-cable,dead-lanes --match '{target}' -- ibqueryerrors\n" +
			"  isrsim trial isr9096 --random 20 -- ./my-check\n  isrsim trial exporter.yaml --junit report.xml",
		Args: func(cmd *cobra.Command, args []string) error {
			switch dash := cmd.ArgsLenAtDash(); {
			case dash < 0 && len(args) != 1, dash == len(args):
				return errors.New("trial needs a trial file, or -- and then the tool's command")
			case dash > 1:
				return fmt.Errorf("%.40q is an argument too many", args[1])
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			plan, err := f.read(cmd, args)
			if err != nil {
				return err
			}
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGHUP)
			defer stop()
			if f.shell {
				return e.withBench(ctx, plan, func(bench trial.Bench, quiet func()) error { return e.openShell(ctx, plan, bench, quiet) })
			}
			var report trial.Report
			err = e.withBench(ctx, plan, func(bench trial.Bench, _ func()) (err error) {
				bench.CommandFor = func(name string) string { return shellCommand(cmd, args, name) }
				report, err = trial.Run(ctx, plan, bench)
				return err
			})
			if ctx.Err() != nil {
				return fmt.Errorf("the trial was interrupted after %d cases", len(report.Faults))
			}
			if err != nil {
				return err
			}
			// A file that cannot be written must not cost the result.
			unwritten := f.write(&report)
			return cmp.Or(unwritten, subcommand.Judge(e.Env, report, func(r trial.Report) { e.showTrial(plan, r) }, report.Passed))
		},
	}
	flags := cmd.Flags()
	flags.StringSliceVar((*[]string)(&f.plan.Faults), "faults", nil, "try only these `kinds` of fault and event")
	flags.StringSliceVar((*[]string)(&f.plan.Accept), "accept", nil, "let the tool miss these `kinds`; "+trial.OutOfReach+" is all that show only where it does not read")
	flags.StringVar(&f.plan.Match, "match", "", "an alarm is output that matches this `regex`; {name}, {guid}, {lid} and {target} stand for the fault's target")
	flags.StringVar(&f.plan.Host, "host", "", "the `host` that the tool and its daemons run on (default: the first)")
	flags.StringVar(&f.plan.Target, "target", "", "the `host` whose cable, adapter and board get the faults (default: the last)")
	flags.DurationVar(&f.plan.Timeout, "timeout", trial.DefaultTimeout, "stop a run of the tool after this wall `time`")
	flags.DurationVar(&f.plan.Wait, "wait", trial.DefaultWait, "let at least this virtual `time` pass after each fault")
	flags.BoolVar(&f.plan.KeepCounters, "keep-counters", false, "do not clear the error counters after a repair")
	flags.IntVar(&f.plan.Random, "random", 0, "also play this `number` of random stories, and shrink those that fail")
	flags.IntVar(&f.plan.Steps, "steps", trial.DefaultSteps, "the `number` of steps in a story")
	flags.Uint64Var(&f.seed, "seed", room.DefaultSeed, "the `number` that the lab's chance and the stories derive from")
	flags.BoolVar(&f.modernPMA, "modern-pma", false, "give old chips the 64-bit counters that today's exporters read")
	flags.BoolVar(&f.shell, "shell", false, "stop at the one case of --faults, and open a shell in which the tool runs as the trial would run it")
	flags.StringVar(&f.junit, "junit", "", "also write JUnit XML to this `file`")
	flags.StringVar(&f.stories, "stories", ".", "the `folder` for the scripts of failing stories")
	e.CompleteFlag(cmd, "faults", subcommand.Words(trial.CaseNames()...))
	e.CompleteFlag(cmd, "accept", subcommand.Words(append(trial.CaseNames(), trial.OutOfReach)...))
	return cmd
}

// withBench starts a lab of the trial's own, and ends it when hold returns. quiet ends the reports of progress before that.
func (e *env) withBench(ctx context.Context, plan trial.Plan, hold func(bench trial.Bench, quiet func()) error) error {
	// A setup may be what makes the program.
	if _, err := launch.FindProgram(plan.Command[0]); err != nil && len(plan.Setup) == 0 {
		return err
	}
	// Each case throws a whole lab away, so at the usual rate the collector would run twice for each.
	defer debug.SetGCPercent(debug.SetGCPercent(200))
	scratch, remove, err := labdir.Scratch("trial")
	if err != nil {
		return err
	}
	defer remove()
	dir := labdir.Dir(filepath.Join(scratch, "lab"))
	progress := showStages(e.Err, progressInterval, "trial", "starting the lab")
	defer progress.stop()
	running, err := startLab(ctx, app.Options{Dir: dir, Throwaway: true}, e.Err, append(slices.Clone(plan.Flags), "--", plan.Lab))
	if err != nil {
		return err
	}
	defer running.Close()
	player, err := newPlayer(ctx, dir, scratch, running.Server)
	if err != nil {
		return err
	}
	defer player.Close()
	player.Orphans, player.MaxProcesses = process.Kill, plan.MaxProcesses
	return hold(trial.Bench{Lab: running, Mark: running.Mark, Player: player, Scratch: scratch, Progress: progress.tell}, progress.stop)
}
