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
	"github.com/isrsim/isrsim/internal/base/text"
)

// withCapture gives exec its --capture.
func (e *Env) withCapture(command *cobra.Command) *cobra.Command {
	var path string
	command.Flags().StringVar(&path, "capture", "", "write the program's management packets to this pcap `file`")
	plain := command.RunE
	command.RunE = func(cmd *cobra.Command, args []string) error {
		switch {
		case !cmd.Flags().Changed("capture"):
			return plain(cmd, args)
		case path == "" || path == "-":
			return Usagef("--capture needs a file or a named pipe, since standard output is the program's")
		case e.Nested:
			return e.captureProgram(cmd, path, args[0], func() error { return plain(cmd, args) })
		default:
			return e.captureProgram(cmd, path, args[0], func() error { return e.execInChild(cmd, args) })
		}
	}
	return command
}

// captureProgram captures while run runs. The program's failure comes before the file's.
func (e *Env) captureProgram(cmd *cobra.Command, path, program string, run func() error) error {
	if _, err := launch.FindProgram(program); err != nil {
		return err
	}
	host, _ := cmd.Flags().GetString("host") // exec has that flag
	file, err := e.openCapture(cmd.Context(), path, capture.Scope{Host: host, NewPrograms: true})
	if err != nil {
		return err
	}
	running, ended := context.WithCancel(context.WithoutCancel(cmd.Context()))
	filled := make(chan error, 1)
	go func() { filled <- file.fill(running) }()
	outcome := run()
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
