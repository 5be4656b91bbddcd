package cli

import (
	"cmp"
	"fmt"
	"time"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/flash/fwimage"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/sim"
)

const managementRestarts = "Management then restarts, and all logins end. Traffic goes on."

func updateCommands() []command {
	lid := number("lid", "The other switch's LID", mad.LID(1), mad.LastUnicastLID)
	return []command{
		{mode: topMode, syntax: "firmware-version show", help: "Show the chips' firmware, board by board", basis: known, do: showFirmwareVersions},
		{mode: topMode, syntax: "software-bank show", help: "Show what the two software banks hold", do: showBanks},
		updating(command{syntax: "software-bank rollback", help: "Restart the management from the other bank"},
			"The other bank is chosen. "+managementRestarts,
			func(_ *call, sw *chassis.Chassis, _ fwimage.Image) (*chassis.Update, error) {
				return sw.PlanRollback()
			}),
		updating(command{syntax: "update software <file>", params: params{fileParam}, help: "Write a software image to the spare bank, and restart from it", basis: assumed},
			managementRestarts,
			func(_ *call, sw *chassis.Chassis, image fwimage.Image) (*chassis.Update, error) {
				return sw.PlanSoftwareUpdate(image)
			}),
		updating(command{syntax: "update firmware chassis <file>", params: params{fileParam}, help: "Write a firmware image to every running switch chip, and restart the switch", basis: assumed},
			"The whole switch then restarts, and all its links drop.",
			func(_ *call, sw *chassis.Chassis, image fwimage.Image) (*chassis.Update, error) {
				return sw.PlanChipUpdate(image)
			}),
		updating(command{syntax: "update firmware lid <lid> <file>", params: params{lid, fileParam}, help: "Update an externally managed switch over the fabric"},
			"The other switch then restarts, and all its links drop.",
			func(c *call, sw *chassis.Chassis, image fwimage.Image) (*chassis.Update, error) {
				return sw.PlanInBandUpdate(lid.of(c), image)
			}),
	}
}

// updating completes the row of an update, which takes its image from the command's file if it has one.
// The update is confirmed if it is possible, and its progress is shown. Ctrl-C ends only that: the update goes on.
func updating(row command, warning string, plan func(*call, *chassis.Chassis, fwimage.Image) (*chassis.Update, error)) command {
	prepare := func(c *call, sw *chassis.Chassis) (_ *chassis.Update, about string, err error) {
		var image fwimage.Image
		if len(row.params) > 0 {
			data, err := sw.Fetcher()(fileParam.of(c))
			if err != nil {
				return nil, "", err
			}
			image, err = fwimage.Parse(data)
			if err != nil {
				return nil, "", fmt.Errorf("%s is refused: %w", fileParam.of(c), err)
			}
			about = fmt.Sprintf("%s is %s. ", fileParam.of(c), image)
		}
		update, err := plan(c, sw, image)
		return update, about, err
	}
	row.mode, row.acts = privilegedMode, true
	row.run = func(c *call) error {
		var about string
		if err := c.world(func(sw *chassis.Chassis) (err error) {
			_, about, err = prepare(c, sw)
			return err
		}); err != nil {
			return err
		}
		return c.confirm(about + warning)
	}
	row.task = func(c *call, task *sim.Task, sw *chassis.Chassis) error {
		update, _, err := prepare(c, sw) // much may have changed while the question stood
		if err != nil {
			return err
		}
		update.Start()
		c.record()
		defer update.Changed.Watch(func(struct{}) { task.Wake() })()
		for shown := 0; ; task.Wait(sim.Background, time.Minute) {
			for ; shown < len(update.Lines); shown++ {
				c.linef("%s", update.Lines[shown])
			}
			if update.Done {
				return update.Err
			}
		}
	}
	return row
}

func showFirmwareVersions(c *call, sw *chassis.Chassis) error {
	rows := c.table("Board", "Chip", "Device", "Firmware", "After restart")
	for _, slot := range sw.Slots() {
		part := slot.Connected()
		if part == nil || !part.Working() {
			continue
		}
		for index, chip := range part.Chips {
			rows.row(cmp.Or(slot.Spec().Name, "base"), decimal(index+1), fmt.Sprintf("%#04x", chip.Identity.DeviceID), chip.Identity.Firmware, sw.NextFirmware(part, index))
		}
	}
	rows.orElse("No board with a chip is running.")
	return nil
}

func showBanks(c *call, sw *chassis.Chassis) error {
	banks, running := sw.SoftwareBanks()
	rows := c.table("Bank", "Version", "Build", "State")
	for index, bank := range banks.Banks {
		state := either(bank.Complete, "spare", "incomplete")
		switch {
		case bank.Version == "":
			rows.row(decimal(index+1), "-", "-", "empty")
			continue
		case index == running:
			state = "running"
		case index == banks.Boot:
			state = "next to boot"
		}
		rows.row(decimal(index+1), bank.Version, decimal(bank.Build), state)
	}
	return nil
}
