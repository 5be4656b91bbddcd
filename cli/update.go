package cli

import (
	"cmp"
	"fmt"
	"time"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/firmware"
	"github.com/isrsim/isrsim/internal/mad"
	"github.com/isrsim/isrsim/internal/sim"
)

const managementRestarts = "Management then restarts, and all logins end. Traffic goes on."

func updateCommands() []command {
	lid := number("lid", "The other switch's LID", mad.LID(1), mad.LastUnicastLID)
	return []command{
		{mode: topMode, syntax: "firmware-version show", help: "Show the chips' firmware, board by board", basis: known, do: showFirmwareVersions},
		{mode: topMode, syntax: "software-bank show", help: "Show what the two software banks hold", do: showBanks},
		{
			mode: privilegedMode, syntax: "software-bank rollback", help: "Restart the management from the other bank",
			run: func(c *call) error {
				return c.carryOut("The other bank is chosen. "+managementRestarts, (*chassis.Chassis).PlanRollback)
			},
		},
		{
			mode: privilegedMode, syntax: "update software <file>", params: params{fileParam}, help: "Write a software image to the spare bank, and restart from it", basis: assumed,
			run: func(c *call) error { return c.update(managementRestarts, (*chassis.Chassis).PlanSoftwareUpdate) },
		},
		{
			mode: privilegedMode, syntax: "update firmware chassis <file>", params: params{fileParam}, help: "Write a firmware image to every running switch chip, and restart the switch", basis: assumed,
			run: func(c *call) error {
				return c.update("The whole switch then restarts, and all its links drop.", (*chassis.Chassis).PlanChipUpdate)
			},
		},
		{
			mode: privilegedMode, syntax: "update firmware lid <lid> <file>", params: params{lid, fileParam}, help: "Update an externally managed switch over the fabric",
			run: func(c *call) error {
				return c.update("The other switch then restarts, and all its links drop.", func(sw *chassis.Chassis, image firmware.Image) (*chassis.Update, error) {
					return sw.PlanInBandUpdate(lid.of(c), image)
				})
			},
		},
	}
}

func (c *call) update(warning string, plan func(*chassis.Chassis, firmware.Image) (*chassis.Update, error)) error {
	data, err := c.fetch()
	if err != nil {
		return err
	}
	image, err := firmware.Parse(data)
	if err != nil {
		return fmt.Errorf("%s is refused: %w", fileParam.of(c), err)
	}
	warning = fmt.Sprintf("%s is %s. %s", fileParam.of(c), image, warning)
	return c.carryOut(warning, func(sw *chassis.Chassis) (*chassis.Update, error) { return plan(sw, image) })
}

// carryOut confirms an update that is possible, and shows its progress. Ctrl-C ends only that: the update goes on.
func (c *call) carryOut(warning string, plan func(*chassis.Chassis) (*chassis.Update, error)) error {
	if err := c.world(func(sw *chassis.Chassis) error {
		_, err := plan(sw)
		return err
	}); err != nil {
		return err
	}
	if err := c.confirm(warning); err != nil {
		return err
	}
	return c.task(func(task *sim.Task, sw *chassis.Chassis) error {
		update, err := plan(sw) // much may have changed while the question stood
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
	})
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
