package oa

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/chassis/bays"
	"github.com/isrsim/isrsim/cli"
	"github.com/isrsim/isrsim/hwprofiles"
)

var mediumTitles = map[hwprofiles.Medium]string{hwprofiles.InfiniBand: "InfiniBand", hwprofiles.Ethernet: "Ethernet", hwprofiles.FibreChannel: "Fibre Channel"}

func interconnectCommands() []cli.Command {
	onModules := func(syntax, help string, act func(*cli.Call, bay) error) cli.Command {
		return action(syntax, help, operator, modules.act(act), modules, lit)
	}
	return []cli.Command{
		view("interconnect list [<modules>]", "the modules' type, power and health", cli.Known, listModules, modules),
		view("interconnect info [<modules>]", "a module's numbers", cli.Known, showModuleInfo, modules),
		view("interconnect status [<modules>]", "a module's health and diagnostics", cli.Assumed, modules.showParts(describeModuleStatus), modules),
		onModules("poweron interconnect <modules>", "Switch a module on", func(c *cli.Call, b bay) error {
			return report(c, switchOn(b), "Powering on interconnect module %d.", b.Number)
		}),
		onModules("poweroff interconnect <modules>", "Switch a module off; all its links drop", func(c *cli.Call, b bay) error {
			return report(c, b.Slot.Switch(chassis.ForceOff), "Powering off interconnect module %d.", b.Number)
		}),
		onModules("restart interconnect <modules>", "Restart a module; all its links drop and train again", func(c *cli.Call, b bay) error {
			return report(c, b.Slot.Switch(chassis.ForceReboot), "Restarting interconnect module %d.", b.Number)
		}),
		onModules("set interconnect uid <modules> <light>", "Switch a module's UID LED", setUID),
		action("connect interconnect <modules>", "Always refused: the modules have no console", operator, func(*cli.Call, *chassis.Chassis) error {
			return errors.New("no module has a serial interface to the Onboard Administrator; an InfiniBand module is managed in band, from a host")
		}, modules),
		acknowledging("interconnect <modules>", modules),
	}
}

func moduleType(b bay) string { return mediumTitles[b.Model().Network()] }

func listModules(c *cli.Call, _ *chassis.Chassis) {
	row := table(c, column{"Bay", 3}, column{"Interconnect Type", 17}, column{"Manufacturer", 18}, column{"Power", 9},
		column{"Health", 9}, column{"UID", 3}, column{"Management IP", 15})
	for _, b := range modules.chosen(c) {
		if !b.Present {
			row(numberOf(b), either(b.Subsumed, "[Subsumed]", "[Absent]"))
			continue
		}
		row(numberOf(b), moduleType(b), b.Label.Maker, onOff(b.On), b.Health.String(), onOff(b.UID), bays.NoAddress)
	}
	printTotals(c, "interconnect modules", modules.chosen(c))
}

func showModuleInfo(c *cli.Call, _ *chassis.Chassis) {
	for _, b := range modules.chosen(c) {
		// Clients know no other word than absent for a bay that has no module of its own.
		if !b.Present {
			c.Linef("%d. <absent>", b.Number)
			continue
		}
		c.Linef("%d. %s ", b.Number, moduleType(b))
		field(c, "Product Name", b.Label.Product)
		field(c, "Width", either(len(b.Slot.Spec().InterconnectBays()) > 1, "Double", "Single"))
		field(c, "URL to Management interface", "")
		field(c, "In-Band IPv4 Address", bays.NoAddress)
		field(c, "User Assigned Name", "")
		field(c, "Part Number", b.Label.Part)
		field(c, "Spare Part Number", b.Label.Spare)
		field(c, "Serial Number", b.Serial)
		field(c, "Temperature Sensor", either(b.Model().Heat != nil, "Present", "Absent"))
		field(c, "JS2 Connector", "Absent")
		for _, link := range []string{"Ethernet", "Serial"} {
			field(c, fmt.Sprintf("Internal %s Interface to OA", link), "Absent")
			field(c, fmt.Sprintf("Internal %s Route to OA", link), "Enabled")
		}
		field(c, "External Serial Port Interface", "Absent")
		field(c, "External Ethernet Interface", "Absent")
		field(c, "Manufacturer", b.Label.Maker)
		c.Linef("")
	}
}

func describeModuleStatus(c *cli.Call, b bay) {
	d := b.Diagnostics
	c.Linef("Interconnect Module #%d Status:", b.Number)
	field(c, "Status", b.Health.String())
	field(c, "Thermal", temperatureCells(b.Temperature)[0])
	field(c, "Power", onOff(b.On))
	field(c, "UID", onOff(b.UID))
	printDiagnostics(c, d, check{"Internal Data", d.FRU}, check{"I/O Configuration", d.Keying}, check{"Power", d.Power},
		check{"Device Failure", d.Failure}, check{"Device Degraded", d.Degraded})
}

var portStatusTitles = map[chassis.PortStatus]string{chassis.PortOK: "OK", chassis.PortMismatch: "Mismatch", chassis.PortNoConnect: "No Connect"}

func portMapCommands() []cli.Command {
	return []cli.Command{
		view("server port map [<blades>]", "the interconnect bay and port that each port of a blade leads to", cli.Assumed, blades.showParts(mapServer), blades),
		view("interconnect port map [<modules>]", "the blade behind each of a module's internal ports", cli.Assumed, modules.showParts(mapModule), modules),
	}
}

func mapServer(c *cli.Call, b bay) {
	c.Linef("Blade #%d Port Map:", b.Number)
	row := table(c, column{"Mezz", 4}, column{"Device", 13}, column{"Port", 4}, column{"Status", 10}, column{"Interconnect", 15}, column{"Device ID", 23})
	for _, port := range b.Slot.PortMap() {
		leadsTo := either(port.Bay == 0, "None", fmt.Sprintf("Bay %d Port %d", port.Bay, port.ModulePort))
		row(strconv.Itoa(port.Mezzanine), mediumTitles[port.Medium], strconv.Itoa(port.Port), portStatusTitles[port.Status], leadsTo, bays.DeviceID(port))
	}
}

func mapModule(c *cli.Call, b bay) {
	c.Linef("Interconnect Module #%d Port Map:", b.Number)
	field(c, "Type", moduleType(b))
	row := table(c, column{"Port", 4}, column{"Status", 10}, column{"Blade", 5}, column{"Mezz", 4}, column{"Mezz Port", 9}, column{"Device ID", 23})
	for _, port := range b.Slot.Downlinks() {
		row(strconv.Itoa(port.ModulePort), portStatusTitles[port.Status], strconv.Itoa(port.Blade.Bay()), strconv.Itoa(port.Mezzanine), strconv.Itoa(port.Port), bays.DeviceID(port))
	}
}
