package console

import (
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/isrsim/isrsim/internal/app"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/labdir"
)

// StartLab starts a lab inside this process, from the arguments that `up`
// takes. The clock is manual unless they say otherwise. Warnings go to notes.
func StartLab(ctx context.Context, dir labdir.Dir, notes io.Writer, args []string) (*app.App, error) {
	e := &env{Invocation: Invocation{Out: notes, Err: notes, Dir: string(dir)}}
	var flags upFlags
	command := &cobra.Command{}
	flags.register(e, command)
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
	if err := e.loadLab(cmp.Or(optional(args, 0), lab.DefaultPreset), &options); err != nil {
		return nil, err
	}
	return app.Start(ctx, options)
}
