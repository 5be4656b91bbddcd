package oa

import (
	"cmp"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/chassis/bays"
	"github.com/isrsim/isrsim/cli"
)

var (
	powerModeWords  = map[chassis.PowerMode]string{chassis.NotRedundant: "notredundant", chassis.ACRedundant: "redundant", chassis.SupplyRedundant: "powersupply"}
	powerModeTitles = map[chassis.PowerMode]string{chassis.NotRedundant: "Not Redundant", chassis.ACRedundant: "Redundant", chassis.SupplyRedundant: "Power Supply Redundant"}
)

func powerCommands() []cli.Command {
	mode := cli.Choice("mode", "What power is held back for: nothing, a lost feed or a lost supply", "notredundant", "redundant", "powersupply")
	limit, savings := cli.Number("watts", "The most that is allotted", 1, 100_000), cli.Toggle("savings", "Dynamic power savings", "on", "off")
	return []cli.Command{
		view("power", "the power mode and the budget", cli.Assumed, showPower),
		view("enclosure power_summary", "what each part draws and is allotted", cli.Known, showPowerSummary),
		view("enclosure powersupply [<supplies>]", "the power supplies", cli.Known, supplies.show(describeSupply), supplies),
		powerSetting("mode <mode>", "Set the redundancy mode", cli.Assumed, func(c *cli.Call, e *chassis.EnclosureConfig) {
			e.PowerMode = keyOf(powerModeWords, mode.Of(c))
		}, mode),
		powerSetting("limit <watts>", "Deny power to blades that would pass a limit; running blades keep theirs", cli.Assumed,
			func(c *cli.Call, e *chassis.EnclosureConfig) { e.PowerLimitWatts = limit.Of(c) }, limit),
		powerSetting("limit off", "Do without a limit", cli.Assumed, func(_ *cli.Call, e *chassis.EnclosureConfig) { e.PowerLimitWatts = 0 }),
		powerSetting("savings <savings>", "Let the supplies that the mode does not want stand by", cli.Known,
			func(c *cli.Call, e *chassis.EnclosureConfig) { e.PowerSavings = savings.Of(c) }, savings),
	}
}

func powerSetting(syntax, help string, basis cli.Basis, change func(*cli.Call, *chassis.EnclosureConfig), params ...cli.AnyParam) cli.Command {
	command := setting("set power "+syntax, help, operator, func(c *cli.Call, config *chassis.Config) string {
		change(c, &config.Enclosure)
		return "Power Settings were updated to:"
	}, params...)
	update := command.Do
	command.Basis = basis
	command.Do = func(c *cli.Call, sw *chassis.Chassis) error {
		err := update(c, sw)
		if err == nil {
			c.Linef("")
			showPower(c, sw)
		}
		return err
	}
	return command
}

// showPower gives the load as the power at the feeds too: the supplies lose nothing here.
func showPower(c *cli.Call, sw *chassis.Chassis) {
	settings, power := sw.Config().Enclosure, sw.Power()
	limit := float64(settings.PowerLimitWatts)
	c.Linef("Power Mode: %s", powerModeTitles[settings.PowerMode])
	c.Linef("Dynamic Power: %s", enabled(settings.PowerSavings))
	c.Linef("Set Power Limit: %s", either(limit == 0, "Not Set", watts(limit)+" Watts AC"))
	c.Linef("")
	figure := func(label string, value float64, current string) {
		c.Linef("%-27s%6.0f Watts %s", label+":", value, current)
	}
	figure("Power Capacity", power.UsableWatts, "DC")
	figure("Power Available", power.AvailableWatts(), "DC")
	figure("Power Allocated", power.BudgetWatts, "DC")
	figure("Present Power", power.LoadWatts, "AC")
	figure("Power Limit", cmp.Or(limit, power.UsableWatts), "AC")
}

// showPowerSummary has the headings and the totals' equals signs that a collector looks for. The rest is assumed.
func showPowerSummary(c *cli.Call, sw *chassis.Chassis) {
	for _, section := range []struct {
		heading string
		kinds   []bays.Kind
	}{
		{"Enclosure Bay Output Allocation:", []bays.Kind{bays.Manager, bays.Blade, bays.Interconnect, bays.Fan}},
		{"Device Bay Power Summary:", []bays.Kind{bays.Blade}},
	} {
		c.Linef("%s", section.heading)
		row := table(c, column{"Component", 26}, column{"Power", 5}, column{"Allocated Watts", 15}, column{"Present Watts", 13})
		var total float64
		for _, b := range bays.Fitted(sw, section.kinds...) {
			allotted := cli.Either(b.On, b.Model().Watts, 0)
			total += allotted
			row(b.Slot.Title(), onOff(b.On), watts(allotted), watts(b.Slot.Watts()))
		}
		c.Linef("%31s  %s", "=", watts(total))
		c.Linef("")
	}
	showPower(c, sw)
}

func describeSupply(c *cli.Call, b bay) {
	c.Linef("Power Supply #%d Information:", b.Number)
	if !b.Present {
		field(c, "Status", "Power Supply Bay Empty")
		return
	}
	d := b.Diagnostics
	field(c, "Status", b.Health.String())
	field(c, "AC Input Status", either(d.AC, "Failed", "OK"))
	field(c, "Capacity", watts(b.Model().SupplyWatts)+" Watts")
	field(c, "Current Power Output", watts(b.Slot.Watts())+" Watts")
	field(c, "Serial Number", b.Serial)
	field(c, "Product Name", b.Label.Product)
	field(c, "Part Number", b.Label.Part)
	field(c, "Spare Part Number", b.Label.Spare)
	field(c, "Product Ver", bays.Unknown)
	printDiagnostics(c, d, check{"Internal Data", d.FRU}, check{"Device Failure", d.Failure}, check{"Power Cord", d.AC})
}
