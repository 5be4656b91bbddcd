// Package subcommand holds the commands that work on a running lab or on files, and what all commands are
// made with. They reach the lab through the control API's operations. Those that start a lab are the console's.
package subcommand

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/isrsim/isrsim/internal/base/labdir"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/control/script"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/sim/input"
)

const (
	ExitDone    = 0
	ExitRefused = 1
	ExitUsage   = 2
)

// Invocation is where a command line runs.
type Invocation struct {
	In       io.Reader
	Out, Err io.Writer
	// Dir is the lab's folder unless --dir names another.
	Dir string

	// Nested is set within the lab's own process, which a command must not replace or end.
	Nested bool
	// Source is what the history names as the source of the actions; input.Command if empty.
	Source input.Source
	// Server, if set, is the lab in Dir. Its operations are then called directly.
	Server *api.Server
	// ExerciseLab, if set, returns the lab of a file that is an exercise, with its faults.
	ExerciseLab func(path string) (_ lab.Spec, isExercise bool, _ error)
	// More returns further commands, each with its GroupID set.
	More func(*Env) []*cobra.Command
}

// Env is what the commands of one command line share.
type Env struct {
	Invocation
	// JSON is set by --json.
	JSON bool
	// ownDir is Dir as it was before --dir.
	ownDir string
	// flagValues says how the values of flags complete.
	flagValues map[*pflag.Flag]cobra.CompletionFunc
	// actionReaders has the commands that take one action.
	actionReaders map[*cobra.Command]func(args []string) (lab.Action, error)
}

// UsageError is a command line that could never work.
type UsageError struct{ Err error }

func (e UsageError) Error() string { return e.Err.Error() }

func Usagef(format string, args ...any) error { return UsageError{fmt.Errorf(format, args...)} }

// ExitStatus ends a command that has said all there is to say.
type ExitStatus int

func (s ExitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// Capture runs one command line without input, and keeps what it prints.
func Capture(ctx context.Context, invocation Invocation, args []string) script.Output {
	var stdout, stderr strings.Builder
	invocation.In, invocation.Out, invocation.Err, invocation.Nested = io.MultiReader(), &stdout, &stderr, true
	status := Run(ctx, invocation, args)
	return script.Output{Stdout: stdout.String(), Stderr: stderr.String(), Status: status}
}

// Run runs one command line and returns its exit status.
func Run(ctx context.Context, invocation Invocation, args []string) int {
	root := (&Env{Invocation: invocation}).program()
	root.SetArgs(append([]string{}, shieldNegative(root, args)...)) // never nil, which cobra takes to mean os.Args
	started := false
	root.PersistentPreRun = func(*cobra.Command, []string) { started = true }
	command, err := root.ExecuteContextC(ctx)
	if err == nil {
		return ExitDone
	}
	if status, silent := errors.AsType[ExitStatus](err); silent {
		return int(status)
	}
	_, misused := errors.AsType[UsageError](err)
	if refusal, refused := errors.AsType[*api.Error](err); refused {
		misused = refusal.Invalid()
	}
	for line := range strings.Lines("isrsim: " + strings.TrimSpace(err.Error())) {
		fmt.Fprintln(invocation.Err, text.Printable(strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\t", "    ")))
	}
	if !started && command != root {
		fmt.Fprintf(invocation.Err, "usage: %s\n", command.UseLine())
	}
	if !started || misused {
		return ExitUsage
	}
	return ExitRefused
}

func (e *Env) Folder() (labdir.Dir, error) { return labdir.Find(e.Dir) }

// client returns a client of the lab's control API.
func (e *Env) client() (api.Client, error) {
	dir, err := e.Folder()
	client := api.NewClient(dir)
	client.Source = cmp.Or(e.Source, input.Command)
	if e.Dir == e.ownDir {
		client.Local = e.Server
	}
	return client, err
}

func Call[In, Out any](cmd *cobra.Command, e *Env, operation api.Operation[In, Out], in In) (out Out, err error) {
	client, err := e.client()
	if err != nil {
		return out, err
	}
	return operation.Call(cmd.Context(), client, in)
}

// Report runs an operation and prints its result: as JSON if that was asked for, or else by show.
func Report[In, Out any](cmd *cobra.Command, e *Env, operation api.Operation[In, Out], in In, show func(Out)) error {
	out, err := await(cmd, e, operation, in)
	if err != nil {
		return err
	}
	return Present(e, out, show)
}

// act runs an operation and prints what it did.
func act[In any](cmd *cobra.Command, e *Env, operation api.Operation[In, api.Done], in In) error {
	return Report(cmd, e, operation, in, e.showDone)
}

// Optional returns an argument that may have been left out.
func Optional(args []string, index int) string {
	if index < len(args) {
		return args[index]
	}
	return ""
}
