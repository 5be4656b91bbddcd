package subcommand

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/isrsim/isrsim/internal/access/capture"
	"github.com/isrsim/isrsim/internal/access/umad/launch"
	"github.com/isrsim/isrsim/internal/base/labdir"
	"github.com/isrsim/isrsim/internal/base/text"
)

// execCaptured captures while the program runs. Its failure comes before the file's.
func (e *Env) execCaptured(cmd *cobra.Command, dir labdir.Dir, flags execFlags, args []string) error {
	if flags.capture == "" || flags.capture == "-" {
		return Usagef("--capture needs a file or a named pipe, since standard output is the program's")
	}
	if _, err := launch.FindProgram(args[0]); err != nil {
		return err
	}
	file, err := e.openCapture(cmd.Context(), flags.capture, capture.Scope{Host: flags.host, NewPrograms: true})
	if err != nil {
		return err
	}
	running, ended := context.WithCancel(context.WithoutCancel(cmd.Context()))
	filled := make(chan error, 1)
	go func() { filled <- file.fill(running) }()
	var outcome error
	if e.Nested {
		outcome = e.execOnHost(cmd, dir, flags, args)
	} else {
		outcome = e.execInChild(cmd, args)
	}
	ended()
	switch err := <-filled; {
	case err != nil && outcome == nil:
		return err
	case err != nil:
		fmt.Fprintln(e.Err, "isrsim:", text.Printable(err.Error()))
	case file.report.Lost > 0:
		fmt.Fprintln(e.Err, "isrsim:", file.report)
	}
	return outcome
}

// execInChild runs the same exec without --capture in a child, since exec replaces the process that it runs in.
func (e *Env) execInChild(cmd *cobra.Command, args []string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	line := []string{cmd.Name()}
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if flag.Name != "capture" {
			line = append(line, "--"+flag.Name+"="+flag.Value.String())
		}
	})
	child := exec.Command(self, append(append(line, "--"), args...)...)
	child.Stdin, child.Stdout, child.Stderr = e.In, e.Out, e.Err
	signals := make(chan os.Signal, 8)
	for _, each := range []os.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGUSR1, syscall.SIGUSR2} {
		if !signal.Ignored(each) { // as under nohup, which the program is to inherit
			signal.Notify(signals, each)
		}
	}
	defer close(signals)
	defer signal.Stop(signals)
	if err := child.Start(); err != nil {
		return err
	}
	go func() {
		for received := range signals {
			// A terminal sends its keys' signals to the program too.
			if byKey := received == syscall.SIGINT || received == syscall.SIGQUIT; !byKey || !ForegroundTerminal(e.In) {
				_ = child.Process.Signal(received) // it may have ended
			}
		}
	}()
	return passOnStatus(child.Wait())
}
