package subcommand

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/sensors"
)

func (e *Env) i2cCommand() *cobra.Command {
	var image, transfer string
	var listed bool
	command := &cobra.Command{
		Use: "i2c [CHASSIS]", Short: "Read identity, temperatures, fans and PSUs over the service cable",
		Long:              "Read a chassis as a cable on its I²C port would. It needs power, but no management card: this is the way into an externally managed switch.",
		Example:           "  isrsim i2c sw1\n  isrsim i2c sw1 --map\n  isrsim i2c sw1 --transfer 'w1@0x48 0 r2'",
		ValidArgsFunction: Arguments(e.completeNames(lab.ChassisItem)),
		RunE: func(cmd *cobra.Command, args []string) error {
			given, which := cmd.Flags().Changed, api.ChassisRequest{Chassis: Optional(args, 0)}
			switch {
			case several(listed, given("transfer"), given("update")):
				return Usagef("give only one of --map, --transfer and --update")
			case listed:
				return Report(cmd, e, api.I2CMap, which, e.showI2CMap)
			case given("transfer"):
				return e.transferI2C(cmd, api.I2CRequest{Chassis: which.Chassis, Messages: transfer})
			case !given("update"):
				return Report(cmd, e, api.I2C, which, func(read api.I2CReports) { showEach(e, e.showI2C, read.I2CReport, read.Others) })
			}
			data, err := text.ReadFile(image, api.MaxFileBytes, "make a chip image with: isrsim image make chip")
			if err != nil {
				return err
			}
			return act(cmd, e, api.UpdateByI2C, lab.UpdateByI2C{Chassis: which.Chassis, Data: data})
		},
	}
	command.Flags().StringVar(&image, "update", "", "write the chip firmware in this image `file`, and restart the switch")
	command.Flags().BoolVar(&listed, "map", false, "list the devices on the bus")
	command.Flags().StringVar(&transfer, "transfer", "", "send `messages`, written as for i2ctransfer, and print what is read")
	return command
}

func (e *Env) showI2C(read api.I2CReport) {
	rows := e.Table()
	rows.Row("product", read.Product)
	rows.Row("serial", read.Serial)
	rows.Row("GUID", read.GUID)
	section := func(headings ...string) {
		rows.Flush()
		fmt.Fprintln(e.Out)
		rows = e.Table(headings...)
	}
	section("PART", "MODEL", "SERIAL", "STATE", "FIRMWARE", "GUIDS")
	for _, board := range read.Boards {
		rows.Row(board.Name, cmp.Or(board.Model, "-"), cmp.Or(board.Serial, "-"), string(board.Condition),
			cmp.Or(board.Firmware, "-"), cmp.Or(strings.Join(board.GUIDs, " "), "-"))
	}
	section("SENSOR", "VALUE", "STATE")
	for _, readings := range []map[string]sensors.Reading{read.Temperatures, read.Fans} {
		for _, name := range sortedNames(readings) {
			rows.Row(name, fmt.Sprint(readings[name].Value, " ", readings[name].Unit), string(readings[name].State))
		}
	}
	if len(read.PSUs) > 0 {
		section("PSU", "MODEL", "SERIAL", "STATE", "OUTPUT")
		for _, psu := range read.PSUs {
			rows.Row(psu.Name, cmp.Or(psu.Model, "-"), cmp.Or(psu.Serial, "-"), string(psu.Condition), fmt.Sprint(psu.Watts, " W"))
		}
		if read.Redundant {
			section("power is redundant")
		} else {
			section("power is not redundant")
		}
	}
	rows.Flush()
}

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
	return presentPartial(e, result, result.Error, func(result api.I2CResult) {
		if read, _ := hex.DecodeString(result.Data); len(read) > 0 {
			fmt.Fprintf(e.Out, "% #x\n", read)
		}
	})
}
