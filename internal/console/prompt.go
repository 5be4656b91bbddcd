package console

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"
	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"github.com/isrsim/isrsim/internal/labdir"
)

// foregroundTerminal reports whether in is a terminal that this process may read without being stopped.
func foregroundTerminal(in io.Reader) bool {
	file, isFile := in.(*os.File)
	if !isFile || !term.IsTerminal(int(file.Fd())) {
		return false
	}
	group, err := unix.IoctlGetInt(int(file.Fd()), unix.TIOCGPGRP)
	return err != nil || group == unix.Getpgrp()
}

// prompt is the lab console. It returns at Ctrl-D, or when ctx ends.
func (e *env) prompt(ctx context.Context, dir labdir.Dir) error {
	// The editor may be holding the terminal raw when the lab is stopped from outside.
	cooked, err := term.GetState(unix.Stdin)
	if err != nil {
		return err
	}
	defer func() { _ = term.Restore(unix.Stdin, cooked) }()
	// Ctrl-C stops a command, never the lab.
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	defer signal.Stop(interrupts)

	fmt.Fprintln(e.Out, "\nThis is the lab console. Try `show` or `help`; Tab completes, Ctrl-D ends the lab.")
	editor := newEditor("lab> ", func(typed []string) []string { return completions(ctx, dir, typed) })
	ended := make(chan error, 1)
	go func() {
		for {
			line, err := editor.readLine()
			if err != nil {
				ended <- err
				return
			}
			commandCtx, stop := signal.NotifyContext(ctx, os.Interrupt)
			more := e.runLine(commandCtx, dir, e.In, line)
			stop()
			if !more || ctx.Err() != nil {
				ended <- nil
				return
			}
		}
	}()
	select {
	case err = <-ended:
	case <-ctx.Done():
		fmt.Fprint(e.Out, "\r\n")
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// readLines runs the commands that are piped in, and ends the lab after the
// last. With none, as under a service manager, the lab stays.
func (e *env) readLines(ctx context.Context, dir labdir.Dir, end func()) {
	if file, isFile := e.In.(*os.File); isFile && term.IsTerminal(int(file.Fd())) {
		return // a background job
	}
	lines := bufio.NewScanner(e.In)
	if !lines.Scan() {
		return
	}
	defer end()
	for more := true; more; {
		more = e.runLine(ctx, dir, strings.NewReader(""), lines.Text()) && lines.Scan()
	}
}

// runLine runs one line of the console, and reports whether to read another.
func (e *env) runLine(ctx context.Context, dir labdir.Dir, in io.Reader, line string) bool {
	if strings.HasPrefix(strings.TrimSpace(line), "#") {
		return true
	}
	args, err := shellquote.Split(line)
	if len(args) > 0 && args[0] == "isrsim" {
		args = args[1:] // pasted from the manual
	}
	switch {
	case err != nil:
		fmt.Fprintln(e.Err, "isrsim:", err)
	case len(args) == 0:
	case args[0] == "exit", args[0] == "quit":
		return false
	default:
		Run(ctx, Invocation{In: in, Out: e.Out, Err: e.Err, Dir: string(dir), Nested: true}, args)
	}
	return true
}

// completions asks the command tree what the last of the typed words could be, as a shell would.
func completions(ctx context.Context, dir labdir.Dir, typed []string) (choices []string) {
	var answer bytes.Buffer
	Run(ctx, Invocation{Out: &answer, Err: io.Discard, Dir: string(dir), Nested: true}, append([]string{cobra.ShellCompNoDescRequestCmd}, typed...))
	for line := range strings.Lines(answer.String()) {
		if !strings.HasPrefix(line, ":") {
			choices = append(choices, strings.TrimSpace(line))
		}
	}
	return choices
}
