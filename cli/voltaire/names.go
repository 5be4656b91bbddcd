package voltaire

import (
	"cmp"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/cli"
)

var namesMode = submode("config-names", configMode)

func nameCommands() []cli.Command {
	name, words := cli.Phrase("name", "Letters, digits, dots, dashes and underscores", 63), cli.Phrase("text", "Any text, in double quotes if it has spaces", 255)
	source := cli.Toggle("source", "The system name with each chip's place, or the factory's text", "name", "factory")
	return []cli.Command{
		{Mode: configMode, Syntax: "names", Help: "Configure the switch's name, contact and location", Basis: cli.Assumed, Enters: namesMode},
		{Mode: namesMode, Syntax: "system-name show", Help: "Show the name, contact and location", Do: func(c *cli.Call, sw *chassis.Chassis) error {
			config, list := sw.Config(), c.Table()
			list.Field("system name", config.Name)
			list.Field("contact", cmp.Or(config.Contact, "none"))
			list.Field("location", cmp.Or(config.Location, "none"))
			if config.NameInFabric {
				list.Field("node description", "the system name")
			}
			return nil
		}},
		{
			Mode: namesMode, Syntax: "system-name set <name>", Params: cli.Params{name}, Help: "Set the name in the prompt, SNMP and syslog", Basis: cli.Assumed,
			Do: cli.Setting(func(c *cli.Call, config *chassis.Config) { config.Name = name.Of(c) }),
		},
		{
			Mode: namesMode, Syntax: "node-description set <source>", Params: cli.Params{source}, Help: "Choose what the switch's chips are called in the fabric",
			Do: cli.Setting(func(c *cli.Call, config *chassis.Config) { config.NameInFabric = source.Of(c) }),
		},
		{
			Mode: namesMode, Syntax: "contact set <text>", Params: cli.Params{words}, Help: "Set SNMP's sysContact",
			Do: cli.Setting(func(c *cli.Call, config *chassis.Config) { config.Contact = words.Of(c) }),
		},
		{
			Mode: namesMode, Syntax: "location set <text>", Params: cli.Params{words}, Help: "Set SNMP's sysLocation",
			Do: cli.Setting(func(c *cli.Call, config *chassis.Config) { config.Location = words.Of(c) }),
		},
	}
}
