package subcommand

import (
	"encoding/hex"
	"errors"
	"fmt"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/isrsim/isrsim/internal/access/i2c/preload"
	"github.com/isrsim/isrsim/internal/access/umad/launch"
	"github.com/isrsim/isrsim/internal/base/labdir"
	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/lab"
)

func (e *Env) showI2CMap(bus api.I2CBusMap) {
	rows := e.Table("SELECT", "ADDRESS", "CHIP", "OF", "SHOWS")
	for _, device := range bus.Devices {
		via := "-"
		if device.Via != nil {
			via = fmt.Sprintf("%#02x %#02x", device.Via.Multiplexer, 1<<device.Via.Channel)
		}
		if !device.Answers {
			device.Shows += " (does not answer)"
		}
		rows.Row(via, fmt.Sprintf("%#02x", device.Address), string(device.Chip), device.Of, device.Shows)
	}
	rows.Flush()
}

func (e *Env) transferI2C(cmd *cobra.Command, request api.I2CRequest) error {
	result, err := Call(cmd, e, api.I2CTransfer, request)
	if err != nil {
		return err
	}
	if err := Present(e, result, func(result api.I2CResult) {
		if read, _ := hex.DecodeString(result.Data); len(read) > 0 {
			fmt.Fprintf(e.Out, "% #x\n", read)
		}
	}); err != nil || result.Failure == "" {
		return err
	}
	return errors.New(result.Error)
}

// withI2C gives exec its --i2c, with which the program runs on a computer at a chassis's service port, and not on a host.
func (e *Env) withI2C(command *cobra.Command) *cobra.Command {
	var chassis string
	onHost := command.RunE
	command.RunE = func(cmd *cobra.Command, args []string) error {
		if !cmd.Flags().Changed("i2c") {
			return onHost(cmd, args)
		}
		for _, flag := range []string{"host", "devices", "capture"} {
			if cmd.Flags().Changed(flag) {
				return Usagef("--i2c runs a program on the service cable, and --%s one on a host; for both, put one exec inside the other", flag)
			}
		}
		return e.execOnBus(cmd, chassis, args)
	}
	command.Example += "\n  isrsim exec --i2c sw1 -- i2cdetect -y 0"
	command.Flags().StringVar(&chassis, "i2c", "", "make the service bus of this `chassis` the program's /dev/i2c-0")
	e.CompleteFlag(command, "i2c", e.completeNames(lab.ChassisItem))
	return command
}

func (e *Env) execOnBus(cmd *cobra.Command, chassis string, args []string) error {
	bus, err := Call(cmd, e, api.I2CMap, api.ChassisRequest{Chassis: chassis})
	if err != nil {
		return err
	}
	dir, err := e.Folder()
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
	child := launch.Child(cmd.Context(), path, args[1:], append(environment, labdir.Variable+"="+string(dir)))
	if !e.Nested {
		return fmt.Errorf("cannot run %s: %w", path, syscall.Exec(path, args, child.Environ()))
	}
	child.Stdin, child.Stdout, child.Stderr = e.In, e.Out, e.Err
	return passOnStatus(child.Run())
}
