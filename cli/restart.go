package cli

import (
	"errors"
	"time"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/hwprofiles"
)

func restartCommands() []command {
	return []command{
		{mode: privilegedMode, syntax: "slot reset <slot>", params: params{slotParam}, fits: isDirector, help: "Restart a board", run: confirmReset, do: resetSlot},
		{mode: topMode, syntax: "smb-state show", help: "Show which management card is master", basis: known, do: showCards},
		{
			mode: privilegedMode, syntax: "smb-state switchover", fits: isDirector, help: "Make the standby card master, and restart this one",
			run: confirmSwitchover, do: recorded((*chassis.Chassis).Switchover),
		},
		{
			mode: privilegedMode, syntax: "reload", help: "Restart the management cards; traffic goes on", basis: assumed,
			run: confirmReload("Management restarts, and all logins end. Traffic goes on."), do: reload(hwprofiles.ResetManagement),
		},
		{
			mode: privilegedMode, syntax: "reload chassis", help: "Restart the whole switch",
			run: confirmReload("The whole switch restarts, and all its links drop."), do: reload(hwprofiles.ResetChassis),
		},
	}
}

func showCards(c *call, sw *chassis.Chassis) error {
	list := c.table("Card", "State", "Role", "Master for")
	for _, slot := range sw.Slots(hwprofiles.Management) {
		list.row(slotName(slot), string(slot.Condition()), string(slot.Role()), either(slot == sw.Master(), sw.Uptime().Truncate(time.Second).String(), "-"))
	}
	return nil
}

func confirmReset(c *call) error {
	slot, warning := slotParam.of(c), "The board restarts, and all its links drop."
	if err := c.world(func(sw *chassis.Chassis) error {
		if slot.Spec().Kind == hwprofiles.Management {
			warning = either(slot == sw.Master(), "The master card restarts, and all logins end.", "The card restarts.")
		}
		return inLocalTerms(sw, slot.CheckReset())
	}); err != nil {
		return err
	}
	return c.confirm(warning)
}

func resetSlot(c *call, sw *chassis.Chassis) error {
	return c.recordUnless(inLocalTerms(sw, slotParam.of(c).Reset()))
}

func confirmSwitchover(c *call) error {
	ready := func(sw *chassis.Chassis) error {
		if sw.Standby() == nil {
			return errors.New("no standby card is ready to take over; see smb-state show")
		}
		return nil
	}
	if err := c.world(ready); err != nil {
		return err
	}
	return c.lastWords("The standby card takes over, and all logins end.", "Switching over.")
}

func confirmReload(warning string) func(*call) error {
	return func(c *call) error { return c.lastWords(warning, "Reloading.") }
}

func reload(reach hwprofiles.Reset) func(*call, *chassis.Chassis) error {
	return recorded(func(sw *chassis.Chassis) error {
		sw.Reset(reach)
		return nil
	})
}

// recorded logs the command before its action, after which the card that keeps the log is gone.
func recorded(action func(*chassis.Chassis) error) func(*call, *chassis.Chassis) error {
	return func(c *call, sw *chassis.Chassis) error {
		c.record()
		return action(sw)
	}
}

// lastWords confirms and announces an action that ends the session, after which nothing can be printed.
func (c *call) lastWords(warning, announcement string) error {
	if err := c.confirm(warning); err != nil {
		return err
	}
	c.linef("%s", announcement)
	return c.flush()
}
