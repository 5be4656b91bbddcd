package console

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/isrsim/isrsim/internal/api"
	"github.com/isrsim/isrsim/internal/app"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/labfile"
	"github.com/isrsim/isrsim/internal/text"
)

func (e *env) upCommand() *cobra.Command {
	var flags upFlags
	command := &cobra.Command{
		Use: "up [LAB]", Short: "Start a lab from a preset, a lab file or a fabric dump",
		Long: "Start a lab from a preset (default " + lab.DefaultPreset + "), a lab file or a fabric dump. It boots in virtual time, so it is " +
			"usable at once. In a terminal it then offers the lab console; Ctrl-D or SIGTERM ends it.",
		Example: "  isrsim up\n  isrsim up isr9096 --detach --clock manual",
		Args:    cobra.MaximumNArgs(1),
		ValidArgsFunction: arguments(func(cmd *cobra.Command, args []string, prefix string) ([]string, cobra.ShellCompDirective) {
			var names []string
			for _, preset := range builtinPresets() {
				names = append(names, preset.Name)
			}
			names, _ = words(names...)(cmd, args, prefix)
			return names, cobra.ShellCompDirectiveDefault
		}),
		RunE: func(cmd *cobra.Command, args []string) error {
			return e.runLab(cmd, &flags, func(options *app.Options) error {
				return e.loadLab(cmp.Or(optional(args, 0), lab.DefaultPreset), options)
			}, nil)
		},
	}
	flags.register(e, command)
	return command
}

// loadLab fills in the lab that a command's argument names.
func (e *env) loadLab(name string, options *app.Options) (err error) {
	options.Spec, err = labfile.Open(options.Lab.Catalog, name)
	for _, warning := range options.Spec.Warnings {
		fmt.Fprintln(e.Err, "warning:", text.Printable(warning))
	}
	return err
}

// runLab starts the lab that load describes and, unless it is detached, stays
// until it ends. greet, if set, prints more after the lab's status.
func (e *env) runLab(cmd *cobra.Command, flags *upFlags, load func(*app.Options) error, greet func() error) (err error) {
	if e.Nested {
		return errors.New("this lab is already running; end it first with `down`, or start another from a shell with --dir")
	}
	options, err := flags.parse()
	if err != nil {
		return err
	}
	if options.Dir, err = e.lab(); err != nil {
		return err
	}
	introduce := func() error {
		if err := report(cmd, e, api.Status, api.None{}, e.showStatus); err != nil || greet == nil {
			return err
		}
		return greet()
	}
	parent := waitingParent()
	if flags.detach && parent == nil {
		if err := e.detach(); err != nil {
			return err
		}
		return introduce()
	}

	progress := showStages(e.Err, time.Second, "reading the lab")
	defer progress.stop()
	var profiles [][]byte
	if options.Lab.Catalog, profiles, err = loadProfiles(flags.profiles); err != nil {
		return err
	}
	if err := load(&options); err != nil {
		return err
	}
	options.Spec.Profiles = append(profiles, options.Spec.Profiles...)
	options.Stage = progress.enter
	ctx, stop := signal.NotifyContext(cmd.Context(), syscall.SIGHUP)
	defer stop()
	options.Commands, options.Replaceable = commandsIn(options.Dir), true
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	running, err := app.Start(ctx, options)
	progress.stop()
	if err != nil {
		return err
	}
	ended := make(chan error, 1)
	go func() {
		defer cancel()
		ended <- keep(ctx, running)
	}()
	defer func() {
		cancel()
		err = errors.Join(err, <-ended)
	}()

	if parent != nil {
		err = leaveParent(parent, options.Dir)
	} else {
		err = introduce()
	}
	if err != nil {
		return err
	}
	if parent == nil && foregroundTerminal(e.In) {
		return e.prompt(ctx, options.Dir)
	}
	interrupted, stopWatching := signal.NotifyContext(ctx, os.Interrupt)
	defer stopWatching()
	go e.readLines(interrupted, options.Dir, cancel)
	<-interrupted.Done()
	return nil
}

// keep stays until a lab has ended, and with it each that was started in its place.
func keep(ctx context.Context, running *app.App) (err error) {
	for err == nil {
		<-running.Stopping()
		running.Close()
		next := running.Successor()
		if next == nil || ctx.Err() != nil {
			break
		}
		running, err = app.Start(ctx, *next)
	}
	return err
}
