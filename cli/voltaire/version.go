package voltaire

import (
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
		{Mode: topMode, Syntax: "version show", Help: "Show the software release", Basis: cli.Known, Do: showVersion},
		{Mode: topMode, Syntax: "module-firmware show", Help: "Show the GUID and firmware of each switch chip", Basis: cli.Known, Do: showModuleFirmware},
	}
}

func showVersion(c *cli.Call, sw *chassis.Chassis) error {
	software := sw.Software()
	c.Linef("%s version: %s", family.FindString(sw.Model().Product), software.Version)
	c.Linef("        date:    %s", software.Date.Format("Jan 02 2006 03:04:05 PM"))
	c.Linef("        build Id:%d", software.Build)
	c.Linef("")
	return nil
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
		part := slot.Connected()
		if part == nil || !part.Working() {
			continue
		}
		c.Linef("%s %d", either(slot.Spec().Kind == hwprofiles.Line, "Line", "Spine"), slot.Spec().Number)
		for index, chip := range part.Chips {
			if node := chip.Node(); node.IsSwitch() {
				c.Linef("%-3d %016x lid %-5d firmware %s", index+1, uint64(chip.Identity.NodeGUID), node.Port(0).LID(), chip.Identity.Firmware)
			}
		}
	}
	return nil
}
