package oa

import (
	"slices"
	"strings"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/chassis/bays"
	"github.com/isrsim/isrsim/cli"
	"github.com/isrsim/isrsim/hwprofiles"
)

func enclosureCommands() []cli.Command {
	name := cli.Phrase("name", "Up to 32 characters, in double quotes if it has spaces", 32)
	setTag := func(c *cli.Call, config *chassis.Config) string {
		config.Enclosure.AssetTag = name.Of(c)
		return "Enclosure asset tag changed."
	}
	return []cli.Command{
		view("enclosure info", "the enclosure's name, type and numbers", cli.Known, showEnclosureInfo),
		view("enclosure status", "the health of the enclosure, its managers, its power and its cooling", cli.Known, showEnclosureStatus),
		view("enclosure fan [<fans>]", "the fans", cli.Known, fans.show(describeFan), fans),
		view("enclosure temp", "the temperatures and their limits", cli.Known, showTemperatures),
		view("health", "the health of every part", cli.Assumed, showHealth),
		view("fru", "the model and numbers of every part", cli.Assumed, showFRUs),
		view("rack name", "the rack's name", cli.Known, showRackName),
		view("topology", "the enclosures that are linked, which is this one alone", cli.Assumed, showTopology),
		setting("set enclosure name <name>", "Set the enclosure's name", operator, func(c *cli.Call, config *chassis.Config) string {
			config.Enclosure.Name = name.Of(c)
			return "Enclosure name changed to " + name.Of(c) + "."
		}, name),
		setting("set enclosure asset tag <name>", "Set the enclosure's asset tag", operator, setTag, name),
		setting("set enclosure asset <name>", "Set the enclosure's asset tag", operator, setTag, name),
		setting("set rack name <name>", "Set the rack's name", operator, func(c *cli.Call, config *chassis.Config) string {
			config.Enclosure.Rack = name.Of(c)
			return "Rack name changed to " + name.Of(c) + "."
		}, name),
		action("set enclosure uid <light>", "Switch the enclosure's UID LED", operator, func(c *cli.Call, sw *chassis.Chassis) error {
			c.Record()
			return report(c, sw.SetUID(lit.Of(c)), "Enclosure UID is %s.", strings.ToLower(onOff(lit.Of(c))))
		}, lit),
	}
}

func enclosureUUID(sw *chassis.Chassis) string { return bays.Whole(sw, bays.Enclosure).Read().UUID() }

func showEnclosureInfo(c *cli.Call, sw *chassis.Chassis) {
	label, names := sw.Label(), sw.Config().Enclosure
	c.Linef("Enclosure Information:")
	field(c, "Enclosure Name", names.Name)
	field(c, "Enclosure Type", label.Product)
	field(c, "Part Number", label.Part)
	field(c, "Serial Number", sw.Serial())
	field(c, "UUID", enclosureUUID(sw))
	field(c, "Asset Tag", names.AssetTag)
	field(c, "Midplane Spare Part Number", label.Spare)
	field(c, "Solutions ID", "0000000000000000")
	c.Linef("")
}

func showEnclosureStatus(c *cli.Call, sw *chassis.Chassis) {
	section := func(heading string, health chassis.Health) {
		c.Linef("%s:", heading)
		field(c, "Status", health.String())
	}
	section("Enclosure", sw.Health())
	field(c, "Unit Identification LED", onOff(sw.UID()))
	d := sw.Diagnostics()
	printDiagnostics(c, d, check{"Redundancy", d.Redundancy})
	c.Linef("")
	section("Onboard Administrator", sw.Master().Health())
	c.Linef("")
	for _, b := range bays.Fitted(sw, bays.Manager) {
		if !b.Active {
			section("Standby Onboard Administrator", b.Health)
			c.Linef("")
		}
	}
	power := sw.Power()
	section("Power Subsystem", sw.PowerHealth())
	field(c, "Power Mode", powerModeTitles[sw.Config().Enclosure.PowerMode])
	field(c, "Power Capacity", watts(power.UsableWatts)+" Watts DC")
	field(c, "Power Available", watts(power.AvailableWatts())+" Watts DC")
	field(c, "Present Power", watts(power.LoadWatts)+" Watts AC")
	c.Linef("")
	cooling := sw.Cooling()
	section("Cooling Subsystem", cooling.Health)
	c.Indentf(1, "Fans Good/Wanted/Needed: %d/%d/%d", cooling.Working, cooling.Wanted, cooling.Needed)
	for _, b := range bays.Fitted(sw, bays.Fan) {
		c.Indentf(1, "Fan %d: %.0f RPM (%.0f%%)", b.Number, b.Slot.FanRPM(), fanPercent(b))
	}
	c.Linef("")
}

func fanPercent(b bay) float64 { return 100 * b.Slot.FanRPM() / b.Model().Fans.MaxRPM }

func describeFan(c *cli.Call, b bay) {
	c.Linef("Fan #%d information:", b.Number)
	if !b.Present {
		field(c, "Status", "Fan Bay Empty")
		return
	}
	model, d := b.Model(), b.Diagnostics
	field(c, "Status", b.Health.String())
	c.Indentf(1, "Speed: %.0f percent of Maximum speed", fanPercent(b))
	c.Indentf(1, "Maximum speed: %.0f", model.Fans.MaxRPM)
	c.Indentf(1, "Minimum speed: %d", bays.MinFanRPM)
	field(c, "Power consumed", watts(b.Slot.Watts()))
	field(c, "Product Name", model.Label.Product)
	field(c, "Part Number", model.Label.Part)
	field(c, "Spare Part Number", model.Label.Spare)
	field(c, "Version", bays.Unknown)
	printDiagnostics(c, d, check{"Internal Data", d.FRU}, check{"Device Failure", d.Failure}, check{"Device Degraded", d.Degraded})
}

func showTemperatures(c *cli.Call, sw *chassis.Chassis) {
	row := table(c, slices.Concat([]column{{"Locale", 22}, {"Bay #", 5}}, temperatureColumns)...)
	row(slices.Concat([]string{"Enclosure", ""}, temperatureCells(sw.InletTemperature()))...)
	locales := map[bays.Kind]string{bays.Manager: "Onboard Administrator", bays.Blade: "Blade Bay", bays.Interconnect: "Interconnect Module"}
	for _, b := range bays.Fitted(sw, bays.Manager, bays.Blade, bays.Interconnect) {
		row(slices.Concat([]string{locales[b.Kind], numberOf(b)}, temperatureCells(b.Temperature))...)
	}
}

var everyKind = []bays.Kind{bays.Manager, bays.Blade, bays.Interconnect, bays.Supply, bays.Fan}

func showHealth(c *cli.Call, sw *chassis.Chassis) {
	row := table(c, column{"Component", 26}, column{"Status", 8})
	row("Enclosure", sw.Health().String())
	row("Power Subsystem", sw.PowerHealth().String())
	row("Cooling Subsystem", sw.Cooling().Health.String())
	for _, b := range bays.Fitted(sw, everyKind...) {
		row(b.Slot.Title(), b.Health.String())
	}
}

func showFRUs(c *cli.Call, sw *chassis.Chassis) {
	describe := func(heading string, label hwprofiles.Label, serial string) {
		c.Linef("%s", heading)
		field(c, "Model", label.Product)
		field(c, "Manufacturer", label.Maker)
		field(c, "Serial Number", serial)
		field(c, "Part Number", label.Part)
		field(c, "Spare Part Number", label.Spare)
	}
	describe("Enclosure", sw.Label(), sw.Serial())
	for _, b := range bays.Fitted(sw, everyKind...) {
		c.Linef("")
		describe(b.Slot.Title(), b.Label, b.Serial)
		if b.Kind == bays.Manager {
			field(c, "Firmware Version", sw.Software().Version)
		}
	}
}

func showRackName(c *cli.Call, sw *chassis.Chassis) {
	c.Linef("Rack Name: %s", sw.Config().Enclosure.Rack)
}

func showTopology(c *cli.Call, sw *chassis.Chassis) {
	row := table(c, column{"Enclosure Name", 32}, column{"Status", 8}, column{"Local", 5}, column{"IP Address", 15}, column{"UUID", 16})
	row(sw.Config().Enclosure.Name, sw.Health().String(), "Yes", dotted(sw.Master().CardAddress()), enclosureUUID(sw))
}
