// Package launcher is the isrsim program: the commands that start and end a lab, and the
// lab console that offers all commands at a prompt. The others are in package subcommand.
package launcher

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/isrsim/isrsim/internal/app"
	"github.com/isrsim/isrsim/internal/base/labdir"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/control/subcommand"
	"github.com/spf13/cobra"
)

// Invocation is where a command line runs.
type Invocation = subcommand.Invocation

// env is what this package's commands share within one command line.
type env struct {
	*subcommand.Env
	// owner is set at the lab console.
	owner *owner
}

// owner keeps the lab of this process.
type owner struct {
	*app.Owner
	dir labdir.Dir
	// end asks the lab to stop, and cancels the commands of its console.
	end context.CancelFunc
}

// ownsLab reports whether the command is typed at the console of the lab that it is for.
func (e *env) ownsLab() bool {
	dir, _ := e.Folder()
	return e.owner != nil && e.owner.dir == dir
}

// say prints what a lab has to say of its start.
func (e *env) say(line string) { fmt.Fprintln(e.Err, text.Printable(line)) }

// Main runs the program and returns its exit status.
func Main() int {
	// Ctrl-C is left to the commands that have something to end.
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	return subcommand.Run(ctx, whole(Invocation{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}, nil), os.Args[1:])
}

// NewRoot returns the tree of commands.
func NewRoot(invocation Invocation) *cobra.Command { return subcommand.NewRoot(whole(invocation, nil)) }

// whole gives an invocation this package's commands too.
func whole(invocation Invocation, lab *owner) Invocation {
	invocation.ExerciseLab = exerciseLab
	invocation.More = func(shared *subcommand.Env) []*cobra.Command {
		e := &env{shared, lab}
		return slices.Concat(
			inGroup(subcommand.RunningGroup,
				e.upCommand(),
				e.downCommand(),
				e.labsCommand(),
				e.runCommand(),
				e.trialCommand(),
				e.scenarioCommand(),
				e.classCommand(),
			),
			inGroup(subcommand.FilesGroup,
				e.doctorCommand(),
			),
		)
	}
	return invocation
}

func inGroup(group string, commands ...*cobra.Command) []*cobra.Command {
	for _, cmd := range commands {
		cmd.GroupID = group
	}
	return commands
}

func completions(ctx context.Context, dir labdir.Dir, typed []string) []string {
	return subcommand.Completions(ctx, whole(Invocation{Dir: string(dir)}, nil), typed)
}

func checkUsage(args []string) error { return subcommand.CheckUsage(whole(Invocation{}, nil), args) }
