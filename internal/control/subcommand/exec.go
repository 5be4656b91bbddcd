package subcommand

import (
	"fmt"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/isrsim/isrsim/internal/access/i2c/preload"
	"github.com/isrsim/isrsim/internal/access/umad/launch"
	"github.com/isrsim/isrsim/internal/base/labdir"
	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/lab"
)

// execFlags say where a program runs, and what watches it.
type execFlags struct {
	host, capture, bus string
	devices            bool
}

func (e *Env) execCommand() *cobra.Command {
	var flags execFlags
	command := &cobra.Command{
		Use: "exec [--host HOST] -- COMMAND...", Short: "Run an unmodified host tool as if on a host",
		Long:    "Run any program, or a shell full of them, as if on a host of the lab. Its streams, signals and exit status are passed on.",
		Example: "  isrsim exec -- ibnetdiscover -g\n  isrsim exec --host h17 -- ibstat\n  isrsim exec -- bash\n  isrsim exec --i2c sw1 -- i2cdetect -y 0",
		RunE: func(cmd *cobra.Command, args []string) error {
			dir, err := e.Folder()
			switch {
			case err != nil:
				return err
			case cmd.Flags().Changed("i2c"):
				return e.execOnBus(cmd, dir, flags.bus, args)
			case cmd.Flags().Changed("capture"):
				return e.execCaptured(cmd, dir, flags, args)
			default:
				return e.execOnHost(cmd, dir, flags, args)
			}
		},
	}
	command.Flags().SetInterspersed(false)
	command.Flags().StringVar(&flags.host, "host", "", "the `host` to run on (default: the first)")
	command.Flags().BoolVar(&flags.devices, "devices", false, "preload nothing, and answer the system calls for /sys and /dev/infiniband; within another exec, on its host")
	command.Flags().StringVar(&flags.capture, "capture", "", "write the program's management packets to this pcap `file`")
	command.Flags().StringVar(&flags.bus, "i2c", "", "make the service bus of this `chassis` the program's /dev/i2c-0")
	e.CompleteFlag(command, "host", e.completeNames(lab.HostItem))
	e.CompleteFlag(command, "i2c", e.completeNames(lab.ChassisItem))
	return command
}

func (e *Env) execOnHost(cmd *cobra.Command, dir labdir.Dir, flags execFlags, args []string) error {
	prepare := launch.Prepare
	if flags.devices {
		prepare = launch.PrepareDevices
	}
	path, environment, err := prepare(dir, flags.host, args[0])
	if err != nil {
		return err
	}
	_, _ = Call(cmd, e, api.NoteProgram, api.Program{Host: flags.host, Name: filepath.Base(args[0])}) // no reason not to run it
	return e.become(cmd, path, args, environment)
}

// execOnBus runs the program on a computer at a chassis's service port, and not on a host.
func (e *Env) execOnBus(cmd *cobra.Command, dir labdir.Dir, chassis string, args []string) error {
	for _, flag := range []string{"host", "devices", "capture"} {
		if cmd.Flags().Changed(flag) {
			return Usagef("--i2c runs a program on the service cable, and --%s one on a host; for both, put one exec inside the other", flag)
		}
	}
	bus, err := Call(cmd, e, api.I2CMap, api.ChassisRequest{Chassis: chassis})
	if err != nil {
		return err
	}
	path, err := launch.FindProgram(args[0])
	if err != nil {
		return err
	}
	environment, err := preload.Environment(dir.Socket(api.SocketName), bus.Chassis)
	if err != nil {
		return err
	}
	return e.become(cmd, path, args, append(environment, labdir.Variable+"="+string(dir)))
}

// become replaces this process with a program, or within the lab's own process runs it as a child.
func (e *Env) become(cmd *cobra.Command, path string, args, environment []string) error {
	child := launch.Child(cmd.Context(), path, args[1:], environment)
	if !e.Nested {
		return fmt.Errorf("cannot run %s: %w", path, syscall.Exec(path, args, child.Environ()))
	}
	child.Stdin, child.Stdout, child.Stderr = e.In, e.Out, e.Err
	return passOnStatus(child.Run())
}

// passOnStatus reports the end of a program as a shell would.
func passOnStatus(err error) error {
	status, err := launch.Status(err)
	if status == 0 {
		return err
	}
	return ExitStatus(status)
}
