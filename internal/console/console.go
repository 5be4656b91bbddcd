// Package console is the isrsim program: its commands, and the lab console
// that offers the same ones at a prompt. All but `up` work through the control API.
package console

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/isrsim/isrsim/internal/api"
	"github.com/isrsim/isrsim/internal/labdir"
	"github.com/isrsim/isrsim/internal/text"
)

// Exit statuses.
const (
	exitDone    = 0
	exitRefused = 1
	exitUsage   = 2
)

// Invocation is where a command line runs.
type Invocation struct {
	In       io.Reader
	Out, Err io.Writer
	// Dir is the lab's folder unless --dir names another.
	Dir string

	// nested is set within the lab's own process, which a command must not replace or end.
	nested bool
	// owner is set at the lab console.
	owner *owner
}

// env is what the commands of one command line share.
type env struct {
	Invocation
	json bool
	// flagValues says how the values of flags complete.
	flagValues map[*pflag.Flag]cobra.CompletionFunc
}

// usageError is a command line that could never work.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// exitStatus ends a command that has said all there is to say.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// Main runs the program and returns its exit status.
func Main() int {
	// Ctrl-C is left to the commands that have something to end.
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	return run(ctx, Invocation{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}, os.Args[1:])
}

// run runs one command line and returns its exit status.
func run(ctx context.Context, invocation Invocation, args []string) int {
	root := (&env{Invocation: invocation}).program()
	root.SetArgs(append([]string{}, shieldNegative(root, args)...)) // never nil, which cobra takes to mean os.Args
	started := false
	root.PersistentPreRun = func(*cobra.Command, []string) { started = true }
	command, err := root.ExecuteContextC(ctx)
	if err == nil {
		return exitDone
	}
	if status, silent := errors.AsType[exitStatus](err); silent {
		return int(status)
	}
	_, misused := errors.AsType[usageError](err)
	if refusal, refused := errors.AsType[*api.Error](err); refused {
		misused = refusal.Invalid()
	}
	for line := range strings.Lines("isrsim: " + strings.TrimSpace(err.Error())) {
		fmt.Fprintln(invocation.Err, text.Printable(strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\t", "    ")))
	}
	switch {
	case !started && command != root:
		fmt.Fprintf(invocation.Err, "usage: %s\n", command.UseLine())
		return exitUsage
	case !started, misused:
		return exitUsage
	default:
		return exitRefused
	}
}

// lab returns the lab's folder.
func (e *env) lab() (labdir.Dir, error) { return labdir.Find(e.Dir) }

// client returns a client of the lab's control API.
func (e *env) client() (api.Client, error) {
	dir, err := e.lab()
	return api.NewClient(dir), err
}

// call runs an operation in the lab.
func call[In, Out any](cmd *cobra.Command, e *env, operation api.Operation[In, Out], in In) (out Out, err error) {
	client, err := e.client()
	if err != nil {
		return out, err
	}
	return operation.Call(cmd.Context(), client, in)
}

// report runs an operation and prints its result: as JSON if that was asked for, or else by show.
func report[In, Out any](cmd *cobra.Command, e *env, operation api.Operation[In, Out], in In, show func(Out)) error {
	out, err := call(cmd, e, operation, in)
	if err != nil {
		return err
	}
	return present(e, out, show)
}

// act runs an operation and prints what it did.
func act[In any](cmd *cobra.Command, e *env, operation api.Operation[In, api.Done], in In) error {
	done, err := call(cmd, e, operation, in)
	if err != nil {
		return err
	}
	return e.say(done.Message)
}

// optional returns an argument that may have been left out.
func optional(args []string, index int) string {
	if index < len(args) {
		return args[index]
	}
	return ""
}
