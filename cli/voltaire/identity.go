package voltaire

import (
	"cmp"
	"errors"
	"regexp"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/cli"
	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/ib/mad"
)

var errNoManagementChip = errors.New("the management card has no way into the fabric: no fabric board is running")

// family is a product's name up to the end of its number: a 9024D calls itself "ISR 9024" in its version.
var family = regexp.MustCompile(`^\D*\d*`)

func versionCommands() []cli.Command {
	return []cli.Command{
		{Mode: topMode, Syntax: "version show", Help: "Show the software release", Basis: cli.Known, Show: showVersion},
		{Mode: topMode, Syntax: "module-firmware show", Help: "Show the GUID and firmware of each switch chip", Basis: cli.Known, Do: showModuleFirmware},
	}
}

func showVersion(c *cli.Call, sw *chassis.Chassis) {
	software := sw.Software()
	c.Linef("%s version: %s", family.FindString(sw.Model().Product), software.Version)
	c.Linef("        date:    %s", software.Date.Format("Jan 02 2006 03:04:05 PM"))
	c.Linef("        build Id:%d", software.Build)
	c.Linef("")
}

func showModuleFirmware(c *cli.Call, sw *chassis.Chassis) error {
	if !isDirector(sw) {
		chip := sw.ManagementChip()
		if chip == nil {
			return errNoManagementChip
		}
		own := make(mad.PortInfo, mad.SMPDataSize)
		chip.ReadPortInfo(chip.Node().Port(0), own)
		c.Linef("Anafa self address: lid %d firmware %s gid 0x%016x%016x",
			chip.Node().Port(0).LID(), chip.Identity.Firmware, own.SubnetPrefix(), uint64(chip.Identity.NodeGUID))
		return nil
	}
	for _, slot := range sw.Slots(hwprofiles.Line, hwprofiles.Fabric) {
		if !slot.Working() {
			continue
		}
		c.Linef("%s %d", either(slot.Spec().Kind == hwprofiles.Line, "Line", "Spine"), slot.Spec().Number)
		for index, chip := range slot.Part().Chips {
			if node := chip.Node(); node.IsSwitch() {
				c.Linef("%-3d %016x lid %-5d firmware %s", index+1, uint64(chip.Identity.NodeGUID), node.Port(0).LID(), chip.Identity.Firmware)
			}
		}
	}
	return nil
}

var namesMode = submode("config-names", configMode)

func nameCommands() []cli.Command {
	name, words := cli.Phrase("name", "Letters, digits, dots, dashes and underscores", 63), cli.Phrase("text", "Any text, in double quotes if it has spaces", 255)
	source := cli.Toggle("source", "The system name with each chip's place, or the factory's text", "name", "factory")
	return []cli.Command{
		{Mode: configMode, Syntax: "names", Help: "Configure the switch's name, contact and location", Basis: cli.Assumed, Enters: namesMode},
		{Mode: namesMode, Syntax: "system-name show", Help: "Show the name, contact and location", Show: func(c *cli.Call, sw *chassis.Chassis) {
			config, list := sw.Config(), c.Table()
			list.Field("system name", config.Name)
			list.Field("contact", cmp.Or(config.Contact, "none"))
			list.Field("location", cmp.Or(config.Location, "none"))
			if config.NameInFabric {
				list.Field("node description", "the system name")
			}
		}},
		assumed(setting(namesMode, "system-name set", "Set the name in the prompt, SNMP and syslog", name, func(s *settings) *string { return &s.Name })),
		setting(namesMode, "node-description set", "Choose what the switch's chips are called in the fabric",
			source, func(s *settings) *bool { return &s.NameInFabric }),
		setting(namesMode, "contact set", "Set SNMP's sysContact", words, func(s *settings) *string { return &s.Contact }),
		setting(namesMode, "location set", "Set SNMP's sysLocation", words, func(s *settings) *string { return &s.Location }),
	}
}
