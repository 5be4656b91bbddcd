package cli

import (
	"cmp"

	"github.com/isrsim/isrsim/chassis"
)

var namesMode = &mode{label: "config-names", parent: configMode}

func nameCommands() []command {
	name, words := phrase("name", "Letters, digits, dots, dashes and underscores", 63), phrase("text", "Any text, in double quotes if it has spaces", 255)
	source := toggle("source", "The system name with each chip's place, or the factory's text", "name", "factory")
	return []command{
		{mode: configMode, syntax: "names", help: "Configure the switch's name, contact and location", basis: assumed, enters: namesMode},
		{mode: namesMode, syntax: "system-name show", help: "Show the name, contact and location", do: func(c *call, sw *chassis.Chassis) error {
			config, list := sw.Config(), c.table()
			list.field("system name", config.Name)
			list.field("contact", cmp.Or(config.Contact, "none"))
			list.field("location", cmp.Or(config.Location, "none"))
			if config.NameInFabric {
				list.field("node description", "the system name")
			}
			return nil
		}},
		{
			mode: namesMode, syntax: "system-name set <name>", params: params{name}, help: "Set the name in the prompt, SNMP and syslog", basis: assumed,
			do: setting(func(c *call, config *chassis.Config) { config.Name = name.of(c) }),
		},
		{
			mode: namesMode, syntax: "node-description set <source>", params: params{source}, added: true, help: "Choose what the switch's chips are called in the fabric",
			do: setting(func(c *call, config *chassis.Config) { config.NameInFabric = source.of(c) }),
		},
		{
			mode: namesMode, syntax: "contact set <text>", params: params{words}, help: "Set SNMP's sysContact",
			do: setting(func(c *call, config *chassis.Config) { config.Contact = words.of(c) }),
		},
		{
			mode: namesMode, syntax: "location set <text>", params: params{words}, help: "Set SNMP's sysLocation",
			do: setting(func(c *call, config *chassis.Config) { config.Location = words.of(c) }),
		},
	}
}
