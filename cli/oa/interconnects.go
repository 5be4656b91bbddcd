package oa

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/cli"
	"github.com/isrsim/isrsim/hwprofiles"
)

var mediumTitles = map[hwprofiles.Medium]string{hwprofiles.InfiniBand: "InfiniBand", hwprofiles.Ethernet: "Ethernet", hwprofiles.FibreChannel: "Fibre Channel"}

func interconnectCommands() []cli.Command {
	action := func(syntax, help string, act func(*cli.Call, bay) error) cli.Command {
		return cli.Command{Mode: top, Syntax: syntax, Params: cli.Params{modules, lit}, Help: help, Basis: cli.Assumed, Level: operator, Do: modules.act(act)}
	}
	return []cli.Command{
		view("interconnect list [<modules>]", "the modules' type, power and health", cli.Known, listModules, modules),
		view("interconnect info [<modules>]", "a module's numbers", cli.Known, showModuleInfo, modules),
		view("interconnect status [<modules>]", "a module's health and diagnostics", cli.Assumed, modules.show(modules.ifPresent(describeModuleStatus)), modules),
		action("poweron interconnect <modules>", "Switch a module on", func(c *cli.Call, b bay) error {
			return report(c, switchOn(b), "Powering on interconnect module %d.", b.number)
		}),
		action("poweroff interconnect <modules>", "Switch a module off; all its links drop", func(c *cli.Call, b bay) error {
			return report(c, b.slot.Switch(chassis.ForceOff), "Powering off interconnect module %d.", b.number)
		}),
		action("restart interconnect <modules>", "Restart a module; all its links drop and train again", func(c *cli.Call, b bay) error {
			return report(c, b.slot.Switch(chassis.ForceReboot), "Restarting interconnect module %d.", b.number)
		}),
		action("set interconnect uid <modules> <light>", "Switch a module's UID LED", setUID),
		{
			Mode: top, Syntax: "connect interconnect <modules>", Params: cli.Params{modules}, Basis: cli.Assumed, Level: operator,
			Help: "Always refused: the modules have no console",
			Do: func(*cli.Call, *chassis.Chassis) error {
				return errors.New("no module has a serial interface to the Onboard Administrator; an InfiniBand module is managed in band, from a host")
			},
		},
		acknowledging("interconnect <modules>", modules),
	}
}

func moduleType(b bay) string { return mediumTitles[b.slot.Part().Model.Network()] }

func listModules(c *cli.Call, _ *chassis.Chassis) error {
	row := table(c, column{"Bay", 3}, column{"Interconnect Type", 17}, column{"Manufacturer", 18}, column{"Power", 9},
		column{"Health", 9}, column{"UID", 3}, column{"Management IP", 15})
	for _, b := range modules.chosen(c) {
		if !b.present() {
			row(strconv.Itoa(b.number), either(b.subsumed(), "[Subsumed]", "[Absent]"))
			continue
		}
		slot := b.slot
		row(strconv.Itoa(b.number), moduleType(b), slot.Part().Model.Label.Maker, onOff(slot.PoweredOn()), slot.Health().String(), onOff(slot.UID()), noAddress)
	}
	printTotals(c, "interconnect modules", modules.chosen(c))
	return nil
}

func showModuleInfo(c *cli.Call, _ *chassis.Chassis) error {
	for _, b := range modules.chosen(c) {
		// Clients know no other word than absent for a bay that has no module of its own.
		if !b.present() {
			c.Linef("%d. <absent>", b.number)
			continue
		}
		part := b.slot.Part()
		c.Linef("%d. %s ", b.number, moduleType(b))
		field(c, "Product Name", part.Model.Label.Product)
		field(c, "Width", either(len(b.slot.Spec().InterconnectBays()) > 1, "Double", "Single"))
		field(c, "URL to Management interface", "")
		field(c, "In-Band IPv4 Address", noAddress)
		field(c, "User Assigned Name", "")
		field(c, "Part Number", part.Model.Label.Part)
		field(c, "Spare Part Number", part.Model.Label.Spare)
		field(c, "Serial Number", part.Serial)
		field(c, "Temperature Sensor", either(part.Model.Heat != nil, "Present", "Absent"))
		field(c, "JS2 Connector", "Absent")
		for _, link := range []string{"Ethernet", "Serial"} {
			field(c, fmt.Sprintf("Internal %s Interface to OA", link), "Absent")
			field(c, fmt.Sprintf("Internal %s Route to OA", link), "Enabled")
		}
		field(c, "External Serial Port Interface", "Absent")
		field(c, "External Ethernet Interface", "Absent")
		field(c, "Manufacturer", part.Model.Label.Maker)
		c.Linef("")
	}
	return nil
}

func describeModuleStatus(c *cli.Call, b bay) {
	d := b.slot.Diagnostics()
	c.Linef("Interconnect Module #%d Status:", b.number)
	field(c, "Status", b.slot.Health().String())
	field(c, "Thermal", temperatureCells(b.slot.Temperature())[0])
	field(c, "Power", onOff(b.slot.PoweredOn()))
	field(c, "UID", onOff(b.slot.UID()))
	printDiagnostics(c, d, check{"Internal Data", d.FRU}, check{"I/O Configuration", d.Keying}, check{"Power", d.Power},
		check{"Device Failure", d.Failure}, check{"Device Degraded", d.Degraded})
}
