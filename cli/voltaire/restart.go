package voltaire

import (
	"time"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/cli"
	"github.com/isrsim/isrsim/hwprofiles"
)

func restartCommands() []cli.Command {
	return []cli.Command{
		{
			Mode: privilegedMode, Syntax: "slot reset <slot>", Params: cli.Params{slotParam}, Fits: isDirector,
			Help: "Restart a board", Run: cli.Asking(confirmReset), Do: resetSlot,
		},
		{Mode: topMode, Syntax: "smb-state show", Help: "Show which management card is master", Basis: cli.Known, Show: showCards},
		{
			Mode: privilegedMode, Syntax: "smb-state switchover", Fits: isDirector, Help: "Make the standby card master, and restart this one",
			Run: cli.AskingForSwitchover(cli.Question{Warning: "The standby card takes over, and all logins end.", LastWords: "Switching over."},
				"no standby card is ready to take over; see smb-state show"),
			Do: cli.Recorded((*chassis.Chassis).Switchover),
		},
		{
			Mode: privilegedMode, Syntax: "reload", Help: "Restart the management cards; traffic goes on", Basis: cli.Assumed,
			Run: cli.Question{Warning: "Management restarts, and all logins end. Traffic goes on.", LastWords: "Reloading."}.Ask,
			Do:  reload(hwprofiles.ResetManagement),
		},
		{
			Mode: privilegedMode, Syntax: "reload chassis", Help: "Restart the whole switch",
			Run: cli.Question{Warning: "The whole switch restarts, and all its links drop.", LastWords: "Reloading."}.Ask,
			Do:  reload(hwprofiles.ResetChassis),
		},
	}
}

func showCards(c *cli.Call, sw *chassis.Chassis) {
	list := c.Table("Card", "State", "Role", "Master for")
	for _, slot := range sw.Slots(hwprofiles.Management) {
		list.Row(slotName(slot), string(slot.Condition()), string(slot.Role()), either(slot == sw.Master(), sw.Uptime().Truncate(time.Second).String(), "-"))
	}
}

func confirmReset(c *cli.Call, sw *chassis.Chassis) (cli.Question, error) {
	slot, warning := slotParam.Of(c), "The board restarts, and all its links drop."
	if slot.Spec().Kind == hwprofiles.Management {
		warning = either(slot == sw.Master(), "The master card restarts, and all logins end.", "The card restarts.")
	}
	return cli.Question{Warning: warning}, inLocalTerms(sw, slot.CheckReset())
}

func resetSlot(c *cli.Call, sw *chassis.Chassis) error {
	return c.RecordUnless(inLocalTerms(sw, slotParam.Of(c).Reset()))
}

func reload(reach hwprofiles.Reset) cli.Action {
	return cli.Recorded(func(sw *chassis.Chassis) error {
		sw.Reset(reach)
		return nil
	})
}
