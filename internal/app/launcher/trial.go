package launcher

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/isrsim/isrsim/internal/access/umad/launch"
	"github.com/isrsim/isrsim/internal/app"
	"github.com/isrsim/isrsim/internal/base/labdir"
	"github.com/isrsim/isrsim/internal/base/wholefile"
	"github.com/isrsim/isrsim/internal/control/script/process"
	"github.com/isrsim/isrsim/internal/control/subcommand"
	"github.com/isrsim/isrsim/internal/lab/room"
	"github.com/isrsim/isrsim/internal/verdict/trial"
)

// progressInterval is how often a trial says what it is doing. A quick one says nothing.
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

// read returns the plan of a command line. A flag that is given overrules the file.
func (f *trialFlags) read(cmd *cobra.Command, args []string) (plan trial.Plan, err error) {
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		plan.Lab, plan.Command = subcommand.Optional(args[:dash], 0), args[dash:]
	} else {
		plan, err = readTrialFile(args[0])
		if err != nil {
			return plan, err
		}
	}
	for name, overrule := range map[string]func(){
		"faults": func() { plan.Faults = trimmed(f.plan.Faults) }, "accept": func() { plan.Accept = trimmed(f.plan.Accept) },
		"match":   func() { plan.Match = f.plan.Match },
		"timeout": func() { plan.Timeout = f.plan.Timeout }, "wait": func() { plan.Wait = f.plan.Wait },
		"random": func() { plan.Random = f.plan.Random }, "steps": func() { plan.Steps = f.plan.Steps },
		"keep-counters": func() { plan.KeepCounters = f.plan.KeepCounters }, "target": func() { plan.Target = f.plan.Target },
	} {
		if cmd.Flags().Changed(name) {
			overrule()
		}
	}
	if host := cmp.Or(f.plan.Host, plan.Host); host != "" {
		plan.PlaceOn(host)
	}
	if f.shell && len(plan.Faults) != 1 {
		return plan, subcommand.Usagef("--shell brings up one case; name it with --faults")
	}
	if cmd.Flags().Changed("seed") {
		plan.Flags = append(plan.Flags, "--seed", strconv.FormatUint(f.seed, 10))
	}
	if f.modernPMA {
		plan.Flags = append(plan.Flags, "--modern-pma")
	}
	if err := plan.Check(); err != nil {
		return plan, subcommand.Usagef("--%w", err)
	}
	if _, err := os.Stat(plan.Lab); err == nil && strings.ContainsAny(plan.Lab, "./") {
		// A story's script is used from other folders.
		plan.Lab, err = filepath.Abs(plan.Lab)
		return plan, err
	}
	return plan, nil
}

func trimmed(names []string) (words []string) {
	for _, name := range names {
		words = append(words, strings.TrimSpace(name))
	}
	return words
}

func readTrialFile(path string) (trial.Plan, error) {
	if isPreset(path) {
		return trial.Plan{}, subcommand.Usagef("give the tool's command too: isrsim trial %s -- COMMAND", path)
	}
	plan, err := trial.Read(path)
	if err != nil {
		return plan, err
	}
	if err := checkCommands(plan.Setup); err != nil {
		return plan, fmt.Errorf("%s: setup: %w", path, err)
	}
	for _, own := range plan.Cases {
		for _, line := range slices.Concat(own.Do, own.Repair) {
			if err := checkUsage(line); err != nil {
				return plan, fmt.Errorf("%s: the case %s: %w", path, own.Name, err)
			}
		}
	}
	plan.Name = cmp.Or(plan.Name, filepath.Base(path))
	if plan.Lab != "" {
		plan.Lab = besideScript(path, plan.Lab)
	}
	return plan, nil
}

// withBench starts a lab of the trial's own, and ends it when hold returns. quiet ends the reports of progress before that.
func (e *env) withBench(ctx context.Context, plan trial.Plan, hold func(bench trial.Bench, quiet func()) error) error {
	// A setup may be what makes the program.
	if _, err := launch.FindProgram(plan.Command[0]); err != nil && len(plan.Setup) == 0 {
		return err
	}
	// Each case throws a whole lab away, so at the usual rate the collector would run twice for each.
	defer debug.SetGCPercent(debug.SetGCPercent(200))
	scratch, state, remove, err := makeScratch("trial")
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
	player, err := newPlayer(ctx, dir, state, running.Server)
	if err != nil {
		return err
	}
	defer player.Close()
	player.Orphans, player.MaxProcesses = process.Kill, plan.MaxProcesses
	return hold(trial.Bench{Lab: running, Mark: running.Mark, Player: player, Scratch: scratch, Progress: progress.tell}, progress.stop)
}

// write saves the stories' scripts, notes their files in the report, and saves that as JUnit.
func (f *trialFlags) write(report *trial.Report) (err error) {
	for index := range report.Stories {
		story := &report.Stories[index]
		var unwritten error
		story.File, unwritten = writeStory(f.stories, *story)
		err = cmp.Or(err, unwritten)
	}
	if f.junit != "" {
		err = cmp.Or(err, writeJUnit(f.junit, report.JUnit))
	}
	if err != nil {
		return fmt.Errorf("cannot write the report: %w", err)
	}
	return nil
}

// writeStory never writes over another story.
func writeStory(folder string, story trial.Story) (string, error) {
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return "", err
	}
	for number := 1; ; number++ {
		path := filepath.Join(folder, fmt.Sprintf("story-%d.yaml", number))
		present, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) {
			present, err = []byte(story.Script), wholefile.Write(path, []byte(story.Script), 0o644)
		}
		if err != nil {
			return "", err
		}
		if string(present) == story.Script {
			return path, nil
		}
	}
}
