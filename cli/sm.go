package cli

import (
	"fmt"

	"github.com/isrsim/isrsim/chassis"
)

var smMode = &mode{label: "config-sm", parent: configMode}

func smCommands() []command {
	enabled := toggle("mode", "Whether the subnet manager runs", "enable", "disable")
	return []command{
		{mode: configMode, syntax: "sm", help: "Configure the subnet manager", basis: known, enters: smMode},
		{mode: topMode, also: []*mode{smMode}, syntax: "sm-info show", help: "Show the subnet manager's settings and state", basis: known, do: showSMInfo},
		{
			mode: smMode, syntax: "sm-info mode set <mode>", params: params{enabled}, help: "Start or stop the subnet manager", basis: known,
			do: setting(func(c *call, config *chassis.Config) { config.SM.Enabled = enabled.of(c) }),
		},
	}
}

func showSMInfo(c *call, sw *chassis.Chassis) error {
	config := sw.Config()
	c.linef("subnet manager info is:")
	list := c.table()
	list.field("  name", config.Name)
	state := "not running"
	if manager := sw.SM(); manager != nil {
		status := manager.Status()
		state = fmt.Sprint(status.State)
		list.field("  port guid", status.PortGUID)
	}
	list.field("  sm key", fmt.Sprintf("0x%016x", config.SM.Key))
	list.field("  priority", config.SM.Priority)
	list.field("  sweep interval", config.SM.SweepSeconds)
	list.field("  state", state)
	list.field("  mode", either(config.SM.Enabled, "enable", "disable"))
	list.field("  subnet prefix", fmt.Sprintf("0x%016x", config.SM.SubnetPrefix))
	return nil
}
