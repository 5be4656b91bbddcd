package voltaire

import (
	"errors"
	"time"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/cli"
	"github.com/isrsim/isrsim/hwprofiles"
)

func restartCommands() []cli.Command {
	return []cli.Command{
		{Mode: privilegedMode, Syntax: "slot reset <slot>", Params: cli.Params{slotParam}, Fits: isDirector, Help: "Restart a board", Run: confirmReset, Do: resetSlot},
		{Mode: topMode, Syntax: "smb-state show", Help: "Show which management card is master", Basis: cli.Known, Do: showCards},
		{
			Mode: privilegedMode, Syntax: "smb-state switchover", Fits: isDirector, Help: "Make the standby card master, and restart this one",
			Run: confirmSwitchover, Do: cli.Recorded((*chassis.Chassis).Switchover),
		},
		{
			Mode: privilegedMode, Syntax: "reload", Help: "Restart the management cards; traffic goes on", Basis: cli.Assumed,
			Run: confirmReload("Management restarts, and all logins end. Traffic goes on."), Do: reload(hwprofiles.ResetManagement),
		},
		{
			Mode: privilegedMode, Syntax: "reload chassis", Help: "Restart the whole switch",
			Run: confirmReload("The whole switch restarts, and all its links drop."), Do: reload(hwprofiles.ResetChassis),
		},
	}
}

func showCards(c *cli.Call, sw *chassis.Chassis) error {
	list := c.Table("Card", "State", "Role", "Master for")
	for _, slot := range sw.Slots(hwprofiles.Management) {
		list.Row(slotName(slot), string(slot.Condition()), string(slot.Role()), either(slot == sw.Master(), sw.Uptime().Truncate(time.Second).String(), "-"))
	}
	return nil
}

func confirmReset(c *cli.Call) error {
	slot, warning := slotParam.Of(c), "The board restarts, and all its links drop."
	if err := c.OnModel(func(sw *chassis.Chassis) error {
		if slot.Spec().Kind == hwprofiles.Management {
			warning = either(slot == sw.Master(), "The master card restarts, and all logins end.", "The card restarts.")
		}
		return inLocalTerms(sw, slot.CheckReset())
	}); err != nil {
		return err
	}
	return c.Confirm(warning)
}

func resetSlot(c *cli.Call, sw *chassis.Chassis) error {
	return c.RecordUnless(inLocalTerms(sw, slotParam.Of(c).Reset()))
}

func confirmSwitchover(c *cli.Call) error {
	ready := func(sw *chassis.Chassis) error {
		if sw.Standby() == nil {
			return errors.New("no standby card is ready to take over; see smb-state show")
		}
		return nil
	}
	if err := c.OnModel(ready); err != nil {
		return err
	}
	return c.LastWords("The standby card takes over, and all logins end.", "Switching over.")
}

func confirmReload(warning string) func(*cli.Call) error {
	return func(c *cli.Call) error { return c.LastWords(warning, "Reloading.") }
}

func reload(reach hwprofiles.Reset) func(*cli.Call, *chassis.Chassis) error {
	return cli.Recorded(func(sw *chassis.Chassis) error {
		sw.Reset(reach)
		return nil
	})
}
