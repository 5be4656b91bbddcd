package oa

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/chassis/bays"
	"github.com/isrsim/isrsim/cli"
	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/sim/event"
)

func serverCommands() []cli.Command {
	onBlades := func(syntax, help string, basis cli.Basis, act func(*cli.Call, bay) error) cli.Command {
		return cli.Command{
			Mode: top, Syntax: syntax, Params: cli.Params{blades, onceDevice, firstDevice, lit}, Help: help, Basis: basis, Level: operator, Do: blades.act(act),
			Flags: map[string]string{"force": "At once, without letting its operating system stop"},
		}
	}
	reset := onBlades("reset server <blades>", "Cut a bay's power and restore it, as if the blade were reseated", cli.Known, resetFuse)
	reset.Run = cli.Question{Warning: "The blade loses its power at once."}.Ask
	return []cli.Command{
		view("server list [<blades>]", "the blades by their iLOs", cli.Known, listServers([]column{{"iLO Name", 29}, {"iLO IP Address", 15}}, iLOCells), blades),
		view("server names [<blades>]", "the blades by their host names", cli.Known, showServerNames, blades),
		view("server status [<blades>]", "a blade's power, health and diagnostics", cli.Known, blades.showParts(describeServerStatus), blades),
		view("server info [<blades>]", "a blade's numbers and its InfiniBand ports' GUIDs", cli.Known, blades.show(describeServer), blades),
		view("server temp [<blades>]", "a blade's temperatures", cli.Assumed, blades.showParts(describeServerHeat), blades),
		view("server boot [<blades>]", "what a blade boots from", cli.Known, blades.showParts(describeBoot), blades),
		onBlades("poweron server <blades> [<device>]", "Switch a blade on", cli.Known, powerOn),
		onBlades("poweroff server <blades> [force]", "Shut a blade down", cli.Known, powerOff),
		onBlades("reboot server <blades> [force] [<device>]", "Restart a blade that is on", cli.Known, reboot),
		reset,
		onBlades("set server uid <blades> <light>", "Switch a blade's UID LED", cli.Assumed, setUID),
		onBlades("set server boot once <device> <blades>", "Choose a device for the next boot", cli.Known, setBootOnce),
		onBlades("set server boot first <first-device> <blades>", "Move a device to the front of the boot order", cli.Assumed, setBootFirst),
		onBlades("reset ilo <blades>", "Log a reset of the blade's iLO; the blade runs on, as a real one does", cli.Known, resetILO),
	}
}

// iLOName is the one that HP's factory gives.
func iLOName(b bay) string { return "ILO" + b.Serial }

func iLOCells(b bay) (string, string) { return iLOName(b), bays.NoAddress }

var showServerNames = listServers([]column{{"Server Name", 49}, {"Serial Number", 15}}, func(b bay) (string, string) {
	return b.Name, b.Serial
})

// listServers returns a table of blades, given the two columns in which the tables differ.
func listServers(own []column, cells func(bay) (string, string)) cli.View {
	return func(c *cli.Call, _ *chassis.Chassis) {
		row := table(c, slices.Concat([]column{{"Bay", 3}}, own, []column{{"Status", 8}, {"Power", 7}, {"UID", 3}, {"Partner", 7}})...)
		for _, b := range blades.chosen(c) {
			if !b.Present {
				row(numberOf(b), "[Absent]")
				continue
			}
			name, detail := cells(b)
			row(numberOf(b), name, detail, b.Health.String(), onOff(b.On), onOff(b.UID))
		}
		printTotals(c, "server blades", blades.chosen(c))
	}
}

func printTotals(c *cli.Call, what string, listed []bay) {
	installed, on := 0, 0
	for _, b := range listed {
		if b.Present {
			installed++
		}
		if b.On {
			on++
		}
	}
	c.Linef("Totals: %d %s installed, %d powered on.", installed, what, on)
}

func describeServerStatus(c *cli.Call, b bay) {
	slot, d := b.Slot, b.Diagnostics
	c.Linef("Blade #%d Status:", b.Number)
	field(c, "Power", onOff(slot.PoweredOn()))
	field(c, "Current Wattage used", watts(slot.Watts()))
	field(c, "Health", slot.Health().String())
	field(c, "Unit Identification LED", onOff(slot.UID()))
	field(c, "Virtual Fan", either(slot.PoweredOn(), fmt.Sprintf("%.0f%%", 100*slot.Chassis().FanDuty()), "0%"))
	printDiagnostics(c, d, check{"Internal Data", d.FRU}, check{"Management Processor", d.Processor}, check{"I/O Configuration", d.Keying},
		check{"Power", d.Power}, check{"Cooling", d.Cooling}, check{"Device Failure", d.Failure}, check{"Device Degraded", d.Degraded},
		check{"iLO Network", false}, check{"Mezzanine Card", false})
	if denial := slot.Denial(); denial != "" {
		field(c, "Power request denied", sentence(denial))
	}
}

func describeServer(c *cli.Call, b bay) {
	c.Linef("Server Blade #%d Information:", b.Number)
	if !b.Present {
		field(c, "Server Blade Type", "No Server Blade Installed")
		return
	}
	field(c, "Type", "Server Blade")
	field(c, "Manufacturer", b.Label.Maker)
	field(c, "Product Name", b.Label.Product)
	field(c, "Part Number", b.Label.Part)
	field(c, "System Board Spare Part Number", b.Label.Spare)
	field(c, "Serial Number", b.Serial)
	field(c, "UUID", b.UUID())
	field(c, "Server Name", b.Name)
	field(c, "Asset Tag", bays.Unknown)
	field(c, "ROM Version", bays.Unknown)
	c.Linef("")
	for _, port := range b.Slot.PortMap() {
		if port.Medium != hwprofiles.InfiniBand {
			continue
		}
		if port.Port == 1 {
			c.Indentf(1, "Mezzanine %d: 4X %s InfiniBand HCA", port.Mezzanine, b.Model().Chips.Speed)
		}
		c.Indentf(2, "Port %d: %s", port.Port, bays.DeviceID(port))
	}
	c.Linef("")
	c.Indentf(1, "Management Processor Information:")
	c.Indentf(2, "Name: %s", iLOName(b))
	c.Indentf(2, "Firmware Version: %s", bays.Unknown)
	c.Indentf(2, "IP Address: %s", bays.NoAddress)
	c.Indentf(2, "Power Management Controller Version: %s", bays.Unknown)
}

// describeServerHeat has the air that the blade draws in, which is all that the enclosure's own table shows, and the heat within it.
func describeServerHeat(c *cli.Call, b bay) {
	c.Linef("Device Bay #%d Temperature Information:", b.Number)
	row := table(c, slices.Concat([]column{{"Locale", 22}}, temperatureColumns)...)
	ambient, part := b.Temperature, b.Slot.Part()
	row(slices.Concat([]string{"Ambient Zone"}, temperatureCells(ambient))...)
	if celsius, measured := part.Celsius(); measured {
		within := chassis.Temperature{Celsius: celsius, Caution: part.Model.Heat.WarningCelsius, Critical: part.Model.Heat.AlarmCelsius}
		if ambient.Health != chassis.HealthUnknown {
			within.Health = chassis.HeatHealth(part.HeatState())
		}
		row(slices.Concat([]string{"System Zone"}, temperatureCells(within))...)
	}
}

func powerOn(c *cli.Call, b bay) error {
	if b.Slot.PoweredOn() {
		return report(c, nil, "Blade %d is already powered on.", b.Number)
	}
	chooseNextBoot(c, b) // also for a blade that has to wait for its power
	return report(c, switchOn(b), "Powering on blade %d.", b.Number)
}

// switchOn fails for a part that stays off, so that no client takes it to be starting.
func switchOn(b bay) error {
	if err := b.Slot.Switch(chassis.SwitchOn); err != nil || b.Slot.PoweredOn() {
		return err
	}
	if denial := b.Slot.Denial(); denial != "" {
		return fmt.Errorf("%s is denied power, and starts once that has changed: %s", b.Slot.Title(), denial)
	}
	return fmt.Errorf("%s does not start: it is %s", b.Slot.Title(), b.Slot.Condition())
}

func powerOff(c *cli.Call, b bay) error {
	request, wasOn := chassis.ShutDown, b.Slot.PoweredOn()
	if c.Flag("force") {
		request = chassis.ForceOff
	}
	// Also for a blade that is off, which may be waiting for power.
	return report(c, b.Slot.Switch(request), "Blade %d is %s.", b.Number, either(wasOn, "powering down", "already powered off"))
}

// reboot does not fail for a blade that is off: bmclib looks for the words only after a success, and then switches it on.
func reboot(c *cli.Call, b bay) error {
	if !b.Slot.PoweredOn() {
		return report(c, nil, "Blade %d is currently powered off.", b.Number)
	}
	chooseNextBoot(c, b)
	if c.Flag("force") {
		return report(c, b.Slot.Switch(chassis.ForceReboot), "Forcing reboot of Blade %d", b.Number)
	}
	return report(c, b.Slot.Switch(chassis.Reboot), "Rebooting Blade %d", b.Number)
}

// resetILO fails for a broken blade, whose iLO does not come back.
func resetILO(c *cli.Call, b bay) error {
	if b.Slot.Part().Failed {
		return fmt.Errorf("bay %d: The iLO does not respond", b.Number)
	}
	b.Chassis.Record(event.Info, event.Boot, b.Slot.Name(), "iLO reset")
	return report(c, nil, "Bay %d: Successfully reset iLO through Hardware reset", b.Number)
}

func resetFuse(c *cli.Call, b bay) error {
	err := cmp.Or(b.Slot.Switch(chassis.ForceOff), switchOn(b))
	return report(c, err, "Successfully reset the E-Fuse for device bay %d.", b.Number)
}
