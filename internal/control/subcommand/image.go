package subcommand

import (
	"cmp"
	"fmt"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/files/labfile"
	"github.com/isrsim/isrsim/internal/flash"
	"github.com/isrsim/isrsim/internal/flash/fwimage"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/room"
)

// chipAlias is what the switch's CLI calls an image for chips.
const chipAlias = "firmware"

var payloadBytes = map[fwimage.Kind]int{fwimage.Software: 256 << 10, fwimage.Chip: 64 << 10}

func (e *Env) imageCommand() *cobra.Command {
	return Parent("image", "Make update images, and put them on a switch", e.makeImageCommand(), e.showImageCommand(), e.putImageCommand())
}

func (e *Env) makeImageCommand() *cobra.Command {
	// Not today: the same command has to make the same bytes.
	header := fwimage.Header{Release: fwimage.Release{Date: room.FixedEpoch}}
	var model, put string
	var profiles []string
	command := &cobra.Command{
		Use: "make software|firmware|chip VERSION [FILE]", Short: "Make an image of management software or of chip firmware",
		Example:           "  isrsim image make software 3.4.6 new.img --model isr9288\n  isrsim image make chip 1.0.6 chip.img --put sw1",
		ValidArgsFunction: Arguments(Words(string(fwimage.Software), chipAlias, string(fwimage.Chip))),
		RunE: func(cmd *cobra.Command, args []string) error {
			loaded, err := labfile.LoadProfiles(nil, profiles)
			if err != nil {
				return err
			}
			if put != "" && model == "" {
				shown, err := Call(cmd, e, api.Chassis, api.ChassisRequest{Chassis: put})
				if err != nil {
					return err
				}
				model = shown.Model
			}
			model = cmp.Or(model, "isr9288")
			header.Kind, header.Version = fwimage.Kind(args[0]), args[1]
			if args[0] == chipAlias {
				header.Kind = fwimage.Chip
			}
			if err := aimAt(&header, loaded.Catalog, model); err != nil {
				return fmt.Errorf("%w\nA model of your own needs its file here too: --profile FILE", err)
			}
			data, err := fwimage.Make(header, payloadBytes[header.Kind])
			if err != nil {
				return UsageError{err}
			}
			name := cmp.Or(Optional(args, 2), fmt.Sprintf("%s-%s-%s.img", model, header.Kind, header.Version))
			if put != "" {
				return act(cmd, e, api.PutFile, lab.PutFile{Chassis: put, Data: data, Name: name})
			}
			if err := e.writeFile(name, data, 0o644); err != nil {
				return err
			}
			return e.Say(name + " is " + header.String())
		},
	}
	flags := command.Flags()
	flags.StringVar(&model, "model", "", "the switch `model` that it is for (default: that of --put, or isr9288)")
	flags.IntVar(&header.Build, "build", 1, "the build `number`")
	flags.TimeVar(&header.Date, "date", header.Date, []string{time.DateOnly, time.DateTime}, "the build `date` in UTC, as 2008-03-01 or '2008-03-01 14:30:00'")
	flags.StringVar(&put, "put", "", "write it to the file area of this `chassis`, and not to a local file")
	flags.StringArrayVar(&profiles, "profile", nil, "a profile `file` with further models")
	return command
}

// aimAt makes a header name a model's product, and for firmware the switch chips of every board that fits it.
func aimAt(header *fwimage.Header, catalog *hwprofiles.Catalog, model string) error {
	profile, err := catalog.Chassis(model)
	if err != nil {
		return err
	}
	header.Product = profile.Product
	if header.Kind != fwimage.Chip {
		return nil
	}
	for _, group := range profile.SlotGroups {
		for _, accepted := range group.Accepts {
			if board, err := catalog.Board(accepted); err == nil && board.Chips != nil && board.Chips.Switch {
				header.DeviceIDs = append(header.DeviceIDs, board.Chips.DeviceID)
			}
		}
	}
	return nil
}

func (e *Env) showImageCommand() *cobra.Command {
	return &cobra.Command{
		Use: "show FILE", Short: "Check an image, and say what it holds",
		RunE: func(_ *cobra.Command, args []string) error {
			data, err := text.ReadFile(args[0], flash.MaxFileBytes, "no switch takes it")
			if err != nil {
				return err
			}
			image, err := fwimage.Parse(data)
			if err != nil {
				return fmt.Errorf("%s: %w", args[0], err)
			}
			return Present(e, image.Header, func(header fwimage.Header) { fmt.Fprintln(e.Out, header) })
		},
	}
}

func (e *Env) putImageCommand() *cobra.Command {
	var request lab.PutFile
	command := &cobra.Command{
		Use: "put FILE [CHASSIS]", Short: "Copy a file into a switch's file area",
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			request.Data, err = text.ReadFile(args[0], api.MaxFileBytes, "upload it by SFTP or scp")
			if err != nil {
				return err
			}
			request.Name, request.Chassis = filepath.Base(args[0]), Optional(args, 1)
			return act(cmd, e, api.PutFile, request)
		},
	}
	command.Flags().BoolVar(&request.FTP, "ftp", false, "put it on the lab's modelled FTP server instead")
	return command
}
