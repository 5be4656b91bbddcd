// Package console is the isrsim program: the commands that start and end a lab, and the
// lab console that offers all commands at a prompt. The others are in package command.
package console

import (
	"context"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/isrsim/isrsim/internal/command"
	"github.com/isrsim/isrsim/internal/labdir"
	"github.com/spf13/cobra"
)

// Invocation is where a command line runs.
type Invocation = command.Invocation

// env is what this package's commands share within one command line.
type env struct {
	*command.Env
	// owner is set at the lab console.
	owner *owner
}

// Main runs the program and returns its exit status.
func Main() int {
	// Ctrl-C is left to the commands that have something to end.
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	return command.Run(ctx, whole(Invocation{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}, nil), os.Args[1:])
}

// NewRoot returns the tree of commands.
func NewRoot(invocation Invocation) *cobra.Command { return command.NewRoot(whole(invocation, nil)) }

// whole gives an invocation this package's commands too.
func whole(invocation Invocation, lab *owner) Invocation {
	invocation.ExerciseLab = exerciseLab
	invocation.More = func(shared *command.Env) []*cobra.Command {
		e := &env{shared, lab}
		return slices.Concat(
			inGroup(command.RunningGroup,
				e.upCommand(),
				e.downCommand(),
				e.labsCommand(),
				e.runCommand(),
				e.trialCommand(),
				e.scenarioCommand(),
				e.classCommand(),
			),
			inGroup(command.FilesGroup,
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
	return command.Completions(ctx, whole(Invocation{Dir: string(dir)}, nil), typed)
}

func checkUsage(args []string) error { return command.CheckUsage(whole(Invocation{}, nil), args) }
