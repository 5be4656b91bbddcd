package subcommand

import (
	"fmt"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/isrsim/isrsim/internal/access/umad/launch"
	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/lab"
)

func (e *Env) execCommand() *cobra.Command {
	var host string
	var devices bool
	command := &cobra.Command{
		Use: "exec [--host HOST] -- COMMAND...", Short: "Run an unmodified host tool as if on a host",
		Long:    "Run any program, or a shell full of them, as if on a host of the lab. Its streams, signals and exit status are passed on.",
		Example: "  isrsim exec -- ibnetdiscover -g\n  isrsim exec --host h17 -- ibstat\n  isrsim exec -- bash",
		RunE: func(cmd *cobra.Command, args []string) error {
			dir, err := e.Folder()
			if err != nil {
				return err
			}
			prepare := launch.Prepare
			if devices {
				prepare = launch.PrepareDevices
			}
			path, environment, err := prepare(dir, host, args[0])
			if err != nil {
				return err
			}
			_, _ = Call(cmd, e, api.NoteProgram, api.Program{Host: host, Name: filepath.Base(args[0])}) // no reason not to run it
			if !e.Nested {
				return fmt.Errorf("cannot run %s: %w", path, syscall.Exec(path, args, environment))
			}
			child := launch.Child(cmd.Context(), path, args[1:], environment)
			child.Stdin, child.Stdout, child.Stderr = e.In, e.Out, e.Err
			return passOnStatus(child.Run())
		},
	}
	command.Flags().SetInterspersed(false)
	command.Flags().StringVar(&host, "host", "", "the `host` to run on (default: the first)")
	command.Flags().BoolVar(&devices, "devices", false, "preload nothing, and answer the system calls for /sys and /dev/infiniband; within another exec, on its host")
	e.CompleteFlag(command, "host", e.completeNames(lab.HostItem))
	return command
}

// passOnStatus reports the end of a program as a shell would.
func passOnStatus(err error) error {
	status, err := launch.Status(err)
	if status == 0 {
		return err
	}
	return ExitStatus(status)
}
