package launcher

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"

	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/control/subcommand"
	"github.com/kballard/go-shellquote"
	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// prompt is the lab console. It returns at Ctrl-D, or when ctx ends.
func (e *env) prompt(ctx context.Context, lab *owner) error {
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
	editor := newEditor("lab> ", func(typed []string) []string { return completions(ctx, lab.dir, typed) })
	ended := make(chan error, 1)
	go func() {
		for {
			line, err := editor.readLine()
			if err != nil {
				ended <- err
				return
			}
			commandCtx, stop := signal.NotifyContext(ctx, os.Interrupt)
			e.runLine(commandCtx, lab, e.In, line)
			stop()
			if ctx.Err() != nil {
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

// runPiped runs the commands that are piped in, up to the first that fails, and
// returns how that one ended. With none, as under a service manager, it waits for ctx.
func (e *env) runPiped(ctx context.Context, lab *owner) error {
	ended := make(chan error, 1)
	go func() { // a read cannot be interrupted
		if file, isFile := e.In.(*os.File); isFile && term.IsTerminal(int(file.Fd())) {
			return // a background job
		}
		lines, count := bufio.NewScanner(e.In), 0
		for ; ctx.Err() == nil && lines.Scan(); count++ {
			line := strings.TrimPrefix(lines.Text(), "\ufeff") // the byte-order mark of a file from Windows
			if status := e.runLine(ctx, lab, strings.NewReader(""), line); status != subcommand.ExitDone && ctx.Err() == nil {
				fmt.Fprintf(e.Err, "isrsim: stopped at line %d of the input\n", count+1)
				ended <- subcommand.ExitStatus(status)
				return
			}
		}
		if count > 0 || errors.Is(lines.Err(), bufio.ErrTooLong) {
			ended <- lines.Err()
		}
	}()
	select {
	case err := <-ended:
		return err
	case <-ctx.Done():
		return nil
	}
}

// runLine runs a line's commands up to the first that fails, and returns the exit status.
func (e *env) runLine(ctx context.Context, lab *owner, in io.Reader, line string) int {
	commands, err := splitLine(line)
	if err != nil {
		fmt.Fprintln(e.Err, "isrsim:", err)
		return subcommand.ExitUsage
	}
	for _, args := range commands {
		if args[0] == "exit" || args[0] == "quit" {
			args = []string{"down"}
		}
		status := subcommand.Run(ctx, whole(Invocation{In: in, Out: e.Out, Err: e.Err, Dir: string(lab.dir), Nested: true}, lab), args)
		if status != subcommand.ExitDone || ctx.Err() != nil {
			return status
		}
	}
	return subcommand.ExitDone
}

// linePiece is a comment, an operator, a word with its quotes, or the rest after a quote that is not closed.
var linePiece = text.Pattern(`#.*|[;|<>]|(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^\s;|<>'"\\])+|\S.*`)

// splitLine takes a line as the manual writes it for a shell: with a prompt, the program's name, semicolons and a comment.
func splitLine(line string) (commands [][]string, err error) {
	line = text.WithPlainSpacesBetweenWords(line)
	var args []string
	for _, piece := range append(linePiece().FindAllString(line, -1), ";") {
		switch {
		case piece == ";" && len(args) > 0:
			commands, args = append(commands, args), nil
		case piece == ";", piece[0] == '#', len(args) == 0 && (piece == "$" || piece == "isrsim"):
		case piece == "|", piece == "<", piece == ">":
			return nil, fmt.Errorf("the lab console is no shell, and takes no %s; run the line from another terminal, or as exec -- sh -c '…'", piece)
		default:
			words, err := shellquote.Split(piece)
			if err != nil {
				return nil, err
			}
			args = append(args, words...)
		}
	}
	return commands, nil
}
