package console

import (
	"context"
	"errors"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/isrsim/isrsim/internal/app"
	"github.com/isrsim/isrsim/internal/labdir"
	"github.com/isrsim/isrsim/internal/script"
)

// StartLab starts a lab inside this process, from the arguments that `up`
// takes. The clock is manual unless they say otherwise. Warnings go to notes.
func StartLab(ctx context.Context, dir labdir.Dir, notes io.Writer, args []string) (*app.App, error) {
	e := &env{Invocation: Invocation{Out: notes, Err: notes, Dir: string(dir)}}
	var flags upFlags
	command := &cobra.Command{}
	flags.register(command)
	if err := command.ParseFlags(append([]string{"--clock", "manual"}, args...)); err != nil {
		return nil, err
	}
	if args = command.Flags().Args(); len(args) > 1 || flags.detach {
		return nil, errors.New("give at most one lab, and flags of `up` other than --detach")
	}
	options, err := flags.parse()
	if err != nil {
		return nil, err
	}
	options.Dir = dir
	if err := flags.load(e.labNamed(optional(args, 0)), &options); err != nil {
		return nil, err
	}
	return app.Start(ctx, options)
}

// Capture runs one command line against a lab without leaving this process, and keeps what it prints.
func Capture(ctx context.Context, dir labdir.Dir, args []string) script.Output {
	var stdout, stderr strings.Builder
	status := run(ctx, Invocation{In: io.MultiReader(), Out: &stdout, Err: &stderr, Dir: string(dir), nested: true}, args)
	return script.Output{Stdout: stdout.String(), Stderr: stderr.String(), Status: status}
}

func commandsIn(dir labdir.Dir) script.Runner {
	return func(ctx context.Context, args []string) script.Output { return Capture(ctx, dir, args) }
}
