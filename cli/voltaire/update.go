package voltaire

import (
	"cmp"
	"fmt"
	"time"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/cli"
	"github.com/isrsim/isrsim/internal/flash/fwimage"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/sim"
)

const managementRestarts = "Management then restarts, and all logins end. Traffic goes on."

func updateCommands() []cli.Command {
	lid := cli.Number("lid", "The other switch's LID", mad.LID(1), mad.LastUnicastLID)
	return []cli.Command{
		{Mode: topMode, Syntax: "firmware-version show", Help: "Show the chips' firmware, board by board", Basis: cli.Known, Show: showFirmwareVersions},
		{Mode: topMode, Syntax: "software-bank show", Help: "Show what the two software banks hold", Show: showBanks},
		updating(cli.Command{Syntax: "software-bank rollback", Help: "Restart the management from the other bank"},
			"The other bank is chosen. "+managementRestarts,
			func(_ *cli.Call, sw *chassis.Chassis, _ fwimage.Image) (*chassis.Update, error) {
				return sw.PlanRollback()
			}),
		updating(cli.Command{Syntax: "update software <file>", Params: cli.Params{fileParam}, Help: "Write a software image to the spare bank, and restart from it", Basis: cli.Assumed},
			managementRestarts,
			func(_ *cli.Call, sw *chassis.Chassis, image fwimage.Image) (*chassis.Update, error) {
				return sw.PlanSoftwareUpdate(image)
			}),
		updating(cli.Command{Syntax: "update firmware chassis <file>", Params: cli.Params{fileParam}, Help: "Write a firmware image to every running switch chip, and restart the switch", Basis: cli.Assumed},
			"The whole switch then restarts, and all its links drop.",
			func(_ *cli.Call, sw *chassis.Chassis, image fwimage.Image) (*chassis.Update, error) {
				return sw.PlanChipUpdate(image)
			}),
		updating(cli.Command{Syntax: "update firmware lid <lid> <file>", Params: cli.Params{lid, fileParam}, Help: "Update an externally managed switch over the fabric"},
			"The other switch then restarts, and all its links drop.",
			func(c *cli.Call, sw *chassis.Chassis, image fwimage.Image) (*chassis.Update, error) {
				return sw.PlanInBandUpdate(lid.Of(c), image)
			}),
	}
}

// updating completes the row of an update, which takes its image from the command's file if it has one.
// The update is confirmed if it is possible, and its progress is shown. Ctrl-C ends only that: the update goes on.
func updating(row cli.Command, warning string, plan func(*cli.Call, *chassis.Chassis, fwimage.Image) (*chassis.Update, error)) cli.Command {
	prepare := func(c *cli.Call, sw *chassis.Chassis) (_ *chassis.Update, about string, err error) {
		var image fwimage.Image
		if len(row.Params) > 0 {
			data, err := sw.Fetch(fileParam.Of(c))
			if err != nil {
				return nil, "", err
			}
			image, err = fwimage.Parse(data)
			if err != nil {
				return nil, "", fmt.Errorf("%s is refused: %w", fileParam.Of(c), err)
			}
			about = fmt.Sprintf("%s is %s. ", fileParam.Of(c), image)
		}
		update, err := plan(c, sw, image)
		return update, about, err
	}
	row.Mode, row.Acts = privilegedMode, true
	row.Run = cli.Asking(func(c *cli.Call, sw *chassis.Chassis) (cli.Question, error) {
		_, about, err := prepare(c, sw)
		return cli.Question{Warning: about + warning}, err
	})
	row.Task = func(c *cli.Call, task *sim.Task, sw *chassis.Chassis) error {
		update, _, err := prepare(c, sw) // much may have changed while the question stood
		if err != nil {
			return err
		}
		update.Start()
		c.Record()
		defer update.Changed.Watch(func(struct{}) { task.Wake() })()
		for shown := 0; ; task.Wait(sim.Background, time.Minute) {
			for ; shown < len(update.Lines); shown++ {
				c.Linef("%s", update.Lines[shown])
			}
			if update.Done {
				return update.Err
			}
		}
	}
	return row
}

func showFirmwareVersions(c *cli.Call, sw *chassis.Chassis) {
	rows := c.Table("Board", "Chip", "Device", "Firmware", "After restart")
	for _, slot := range sw.Slots() {
		if !slot.Working() {
			continue
		}
		part := slot.Part()
		for index, chip := range part.Chips {
			rows.Row(cmp.Or(slot.Spec().Name, "base"), decimal(index+1), fmt.Sprintf("%#04x", chip.Identity.DeviceID), chip.Identity.Firmware, sw.NextFirmware(part, index))
		}
	}
	rows.OrElse("No board with a chip is running.")
}

func showBanks(c *cli.Call, sw *chassis.Chassis) {
	banks, running := sw.SoftwareBanks()
	rows := c.Table("Bank", "Version", "Build", "State")
	for index, bank := range banks.Banks {
		state := either(bank.Complete, "spare", "incomplete")
		switch {
		case bank.Version == "":
			rows.Row(decimal(index+1), "-", "-", "empty")
			continue
		case index == running:
			state = "running"
		case index == banks.Boot:
			state = "next to boot"
		}
		rows.Row(decimal(index+1), bank.Version, decimal(bank.Build), state)
	}
}
