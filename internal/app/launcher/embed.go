package launcher

import (
	"context"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/isrsim/isrsim/internal/app"
	"github.com/isrsim/isrsim/internal/base/labdir"
	"github.com/isrsim/isrsim/internal/control/script"
	"github.com/isrsim/isrsim/internal/control/subcommand"
)

// StartLab starts a lab inside this process, from the arguments that `up`
// takes. The clock is manual unless they say otherwise. Warnings go to notes.
func StartLab(ctx context.Context, dir labdir.Dir, notes io.Writer, args []string) (*app.App, error) {
	return startLab(ctx, app.Options{Dir: dir}, notes, args)
}

// startLab adds to options what the arguments say.
func startLab(ctx context.Context, options app.Options, notes io.Writer, args []string) (*app.App, error) {
	e := &env{Env: &subcommand.Env{Invocation: Invocation{Out: notes, Err: notes, Dir: string(options.Dir)}}}
	flags := upFlags{options: options}
	cmd := &cobra.Command{}
	flags.register(cmd)
	if err := cmd.ParseFlags(append([]string{"--clock", "manual"}, args...)); err != nil {
		return nil, err
	}
	args = cmd.Flags().Args()
	if len(args) > 1 || flags.detach {
		return nil, errors.New("give at most one lab, and flags of `up` other than --detach")
	}
	options, err := flags.parse()
	if err != nil {
		return nil, err
	}
	options.Say = e.say
	if err := flags.load(e.labNamed(subcommand.Optional(args, 0)), &options); err != nil {
		return nil, err
	}
	return app.Start(ctx, options)
}

// Capture runs one command line against a lab without leaving this process, and keeps what it prints.
func Capture(ctx context.Context, dir labdir.Dir, args []string) script.Output {
	return subcommand.Capture(ctx, whole(Invocation{Dir: string(dir)}, nil), args)
}
