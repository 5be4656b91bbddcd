package voltaire

import (
	"errors"
	"fmt"
	"slices"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/cli"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/ib/sm/sa"
)

func multicastCommands() []cli.Command {
	mlid := cli.Number("mlid", "The group's multicast LID, such as 0xc000", mad.FirstMulticastLID, mad.PermissiveLID-1)
	alsoSM := []*cli.Mode{smMode}
	return []cli.Command{
		{Mode: topMode, Also: alsoSM, Syntax: "multicast show", Help: "Show the multicast groups", Do: with(runningSA, showGroups)},
		{
			Mode: topMode, Also: alsoSM, Syntax: "multicast members show <mlid>", Params: cli.Params{mlid}, Help: "List the members of a multicast group",
			Do: func(c *cli.Call, sw *chassis.Chassis) error { return showGroupMembers(c, sw, mlid.Of(c)) },
		},
		{Mode: topMode, Also: alsoSM, Syntax: "multicast refused show", Help: "List the ports whose joins were refused, and why", Do: with(runningSA, showRefusals)},
	}
}

// runningSA returns the switch's SA, once it has something to tell.
func runningSA(sw *chassis.Chassis) (*sa.Server, error) {
	switch manager := sw.SM(); {
	case manager == nil:
		return nil, errors.New("the subnet manager is not running on this switch; ask the master SM")
	case manager.SA() == nil:
		return nil, fmt.Errorf("the subnet manager on this switch is %v; ask the master SM", manager.Status().State)
	case manager.SA().Topology() == nil:
		return nil, errors.New("the subnet manager's first sweep is still under way; try again")
	default:
		return manager.SA(), nil
	}
}

func showGroups(c *cli.Call, administrator *sa.Server) {
	list := c.Table("MLID", "MGID", "P_Key", "Rate", "MTU", "SL", "Members", "Made by")
	for _, g := range administrator.Groups() {
		list.Row(fmt.Sprintf("0x%04x", g.LID), g.GID.String(), fmt.Sprintf("0x%04x", g.PKey), g.Rate.String(),
			decimal(g.MTU.Bytes()), decimal(g.SL), decimal(g.Members), either(g.Permanent, "partition", "join"))
	}
	list.OrElse("There are no multicast groups.")
	if refused := len(administrator.Refusals()); refused > 0 {
		c.Linef("Ports whose joins were refused: %d. See multicast refused show.", refused)
	}
}

func showGroupMembers(c *cli.Call, sw *chassis.Chassis, lid mad.LID) error {
	administrator, err := runningSA(sw)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(administrator.Groups(), func(g sa.Group) bool { return g.LID == lid }) {
		return fmt.Errorf("no group has MLID 0x%04x; multicast show lists them", lid)
	}
	list := c.Table("LID", "Port GUID", "Join state", "Port")
	for _, member := range administrator.Members(lid) {
		list.Row(decimal(member.LID), member.GUID.String(), member.State.String(), member.Name)
	}
	list.OrElse("The group has no members.")
	return nil
}

func showRefusals(c *cli.Call, administrator *sa.Server) {
	list := c.Table("LID", "Port", "MGID", "Tries", "Reason")
	for _, refusal := range administrator.Refusals() {
		list.Row(decimal(refusal.LID), refusal.Name, refusal.Group.String(), decimal(refusal.Tries), refusal.Reason)
	}
	list.OrElse("No port has been refused.")
}
