package launcher

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/control/subcommand"
	"github.com/isrsim/isrsim/internal/lab/spec"

	"github.com/spf13/cobra"

	"github.com/isrsim/isrsim/internal/app"
	"github.com/isrsim/isrsim/internal/control/api"
)

func (e *env) upCommand() *cobra.Command {
	var flags upFlags
	cmd := &cobra.Command{
		Use: "up [LAB]", Short: "Start a lab from a preset, a lab file, a fabric dump, a folder of tool output or a recording",
		Long: "Start a lab from a preset (default " + spec.DefaultPreset + "), a lab file, a fabric dump, a folder or archive of tool output, or a recording. It boots in virtual time, so it is " +
			"usable at once. In a terminal it then offers the lab console; Ctrl-D or SIGTERM ends it. Commands that are piped in " +
			"are run up to the first that fails; the lab then ends, with that command's exit status.",
		Example: "  isrsim up\n  isrsim up isr9096 --detach --clock manual\n  isrsim up --resume\n  isrsim up mylab.yaml --resume",
		ValidArgsFunction: subcommand.Arguments(func(cmd *cobra.Command, args []string, prefix string) ([]string, cobra.ShellCompDirective) {
			var names []string
			for _, preset := range subcommand.BuiltinPresets() {
				names = append(names, preset.Name)
			}
			names, _ = subcommand.Words(names...)(cmd, args, prefix)
			return names, cobra.ShellCompDirectiveDefault
		}),
		RunE: func(cmd *cobra.Command, args []string) error {
			return e.runLab(cmd, &flags, e.labNamed(subcommand.Optional(args, 0)), e.introduceLab)
		},
	}
	e.addUpFlags(cmd, &flags)
	return cmd
}

// runLab starts the lab that load describes and, unless it is detached, stays until it ends.
func (e *env) runLab(cmd *cobra.Command, flags *upFlags, load loader, introduce func(*cobra.Command) error) (err error) {
	if e.Nested {
		return errors.New("this lab is already running; end it first with `down`, or start another from a shell with --dir")
	}
	options, err := flags.parse()
	if err != nil {
		return err
	}
	options.Dir, err = e.Folder()
	if err != nil {
		return err
	}
	parent := waitingParent()
	if flags.detach && parent == nil {
		if err := e.detach(); err != nil {
			return err
		}
		return introduce(cmd)
	}

	progress := showStages(e.Err, time.Second, "starting", "reading the lab")
	defer progress.stop()
	if err := flags.load(load, &options); err != nil {
		return err
	}
	options.Stage, options.Say = progress.enter, e.say
	ctx, stop := signal.NotifyContext(cmd.Context(), syscall.SIGHUP)
	defer stop()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	ended := make(chan error, 1)
	running, err := app.Own(ctx, options, func(err error) {
		cancel()
		ended <- err
	})
	progress.stop()
	if err != nil {
		return err
	}
	defer func() {
		cancel()
		err = cmp.Or(<-ended, err)
	}()
	kept := &owner{running, options.Dir, cancel}

	if parent != nil {
		err = leaveParent(parent, options.Dir)
	} else {
		err = introduce(cmd)
	}
	if err != nil {
		return err
	}
	if parent == nil && subcommand.ForegroundTerminal(e.In) {
		return e.prompt(ctx, kept)
	}
	interrupted, stopWatching := signal.NotifyContext(ctx, os.Interrupt)
	defer stopWatching()
	return e.runPiped(interrupted, kept)
}

func (e *env) introduceLab(cmd *cobra.Command) error {
	return subcommand.Report(cmd, e.Env, api.Status, api.None{}, e.ShowStatus)
}

// stages prints how far a slow job has come. A quick one prints nothing.
type stages struct {
	describe atomic.Pointer[func() string]
	// stop returns when nothing more will be printed. It may be called again.
	stop func()
}

func showStages(w io.Writer, interval time.Duration, job, first string) *stages {
	s := &stages{}
	s.tell(first)
	s.stop = subcommand.RepeatEvery(interval, func() { fmt.Fprintln(w, job+":", text.Printable((*s.describe.Load())())) })
	return s
}

func (s *stages) enter(describe func() string) { s.describe.Store(&describe) }

func (s *stages) tell(stage string) { s.enter(func() string { return stage }) }
