package oa

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/cli"
	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/sim/event"
)

func serverCommands() []cli.Command {
	action := func(syntax, help string, basis cli.Basis, act func(*cli.Call, bay) error) cli.Command {
		return cli.Command{
			Mode: top, Syntax: syntax, Params: cli.Params{blades, onceDevice, firstDevice, lit}, Help: help, Basis: basis, Level: operator, Do: blades.act(act),
			Flags: map[string]string{"force": "At once, without letting its operating system stop"},
		}
	}
	reset := action("reset server <blades>", "Cut a bay's power and restore it, as if the blade were reseated", cli.Known, resetFuse)
	reset.Run = func(c *cli.Call) error { return c.Confirm("The blade loses its power at once.") }
	return []cli.Command{
		view("server list [<blades>]", "the blades by their iLOs", cli.Known, listServers([]column{{"iLO Name", 29}, {"iLO IP Address", 15}}, iLOCells), blades),
		view("server names [<blades>]", "the blades by their host names", cli.Known, showServerNames, blades),
		view("server status [<blades>]", "a blade's power, health and diagnostics", cli.Known, blades.show(blades.ifPresent(describeServerStatus)), blades),
		view("server info [<blades>]", "a blade's numbers and its InfiniBand ports' GUIDs", cli.Known, blades.show(describeServer), blades),
		view("server temp [<blades>]", "a blade's temperatures", cli.Assumed, blades.show(blades.ifPresent(describeServerHeat)), blades),
		view("server boot [<blades>]", "what a blade boots from", cli.Known, blades.show(blades.ifPresent(describeBoot)), blades),
		action("poweron server <blades> [<device>]", "Switch a blade on", cli.Known, powerOn),
		action("poweroff server <blades> [force]", "Shut a blade down", cli.Known, powerOff),
		action("reboot server <blades> [force] [<device>]", "Restart a blade that is on", cli.Known, reboot),
		reset,
		action("set server uid <blades> <light>", "Switch a blade's UID LED", cli.Assumed, setUID),
		action("set server boot once <device> <blades>", "Choose a device for the next boot", cli.Known, setBootOnce),
		action("set server boot first <first-device> <blades>", "Move a device to the front of the boot order", cli.Assumed, setBootFirst),
		action("reset ilo <blades>", "Log a reset of the blade's iLO; the blade runs on, as a real one does", cli.Known, resetILO),
	}
}

// iLOName is the one that HP's factory gives.
func iLOName(b bay) string { return "ILO" + b.slot.Part().Serial }

func iLOCells(b bay) (string, string) { return iLOName(b), noAddress }

var showServerNames = listServers([]column{{"Server Name", 49}, {"Serial Number", 15}}, func(b bay) (string, string) {
	return b.slot.ServerName(), b.slot.Part().Serial
})

// listServers returns the Do of a table of blades, given the two columns in which the tables differ.
func listServers(own []column, cells func(bay) (string, string)) func(*cli.Call, *chassis.Chassis) error {
	return func(c *cli.Call, _ *chassis.Chassis) error {
		row := table(c, slices.Concat([]column{{"Bay", 3}}, own, []column{{"Status", 8}, {"Power", 7}, {"UID", 3}, {"Partner", 7}})...)
		for _, b := range blades.chosen(c) {
			if !b.present() {
				row(strconv.Itoa(b.number), "[Absent]")
				continue
			}
			name, detail := cells(b)
			row(strconv.Itoa(b.number), name, detail, b.slot.Health().String(), onOff(b.slot.PoweredOn()), onOff(b.slot.UID()))
		}
		printTotals(c, "server blades", blades.chosen(c))
		return nil
	}
}

func printTotals(c *cli.Call, what string, bays []bay) {
	installed, on := 0, 0
	for _, b := range bays {
		if b.present() {
			installed++
		}
		if b.present() && b.slot.PoweredOn() {
			on++
		}
	}
	c.Linef("Totals: %d %s installed, %d powered on.", installed, what, on)
}

func describeServerStatus(c *cli.Call, b bay) {
	slot, d := b.slot, b.slot.Diagnostics()
	c.Linef("Blade #%d Status:", b.number)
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
	c.Linef("Server Blade #%d Information:", b.number)
	if !b.present() {
		field(c, "Server Blade Type", "No Server Blade Installed")
		return
	}
	label, serial := b.slot.Part().Model.Label, b.slot.Part().Serial
	field(c, "Type", "Server Blade")
	field(c, "Manufacturer", label.Maker)
	field(c, "Product Name", label.Product)
	field(c, "Part Number", label.Part)
	field(c, "System Board Spare Part Number", label.Spare)
	field(c, "Serial Number", serial)
	field(c, "UUID", fmt.Sprintf("%.6s%s", label.Part, serial))
	field(c, "Server Name", b.slot.ServerName())
	field(c, "Asset Tag", unknown)
	field(c, "ROM Version", unknown)
	c.Linef("")
	for _, port := range b.slot.PortMap() {
		if port.Medium != hwprofiles.InfiniBand {
			continue
		}
		if port.Port == 1 {
			c.Indentf(1, "Mezzanine %d: 4X %s InfiniBand HCA", port.Mezzanine, b.slot.Part().Model.Chips.Speed)
		}
		c.Indentf(2, "Port %d: %s", port.Port, deviceID(port))
	}
	c.Linef("")
	c.Indentf(1, "Management Processor Information:")
	c.Indentf(2, "Name: %s", iLOName(b))
	c.Indentf(2, "Firmware Version: %s", unknown)
	c.Indentf(2, "IP Address: %s", noAddress)
	c.Indentf(2, "Power Management Controller Version: %s", unknown)
}

// describeServerHeat has the air that the blade draws in, which is all that the enclosure's own table shows, and the heat within it.
func describeServerHeat(c *cli.Call, b bay) {
	c.Linef("Device Bay #%d Temperature Information:", b.number)
	row := table(c, slices.Concat([]column{{"Locale", 22}}, temperatureColumns)...)
	ambient, part := b.slot.Temperature(), b.slot.Part()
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
	if b.slot.PoweredOn() {
		return report(c, nil, "Blade %d is already powered on.", b.number)
	}
	chooseNextBoot(c, b) // also for a blade that has to wait for its power
	return report(c, switchOn(b), "Powering on blade %d.", b.number)
}

// switchOn fails for a part that stays off, so that no client takes it to be starting.
func switchOn(b bay) error {
	if err := b.slot.Switch(chassis.SwitchOn); err != nil || b.slot.PoweredOn() {
		return err
	}
	if denial := b.slot.Denial(); denial != "" {
		return fmt.Errorf("%s is denied power, and starts once that has changed: %s", b.slot.Title(), denial)
	}
	return fmt.Errorf("%s does not start: it is %s", b.slot.Title(), b.slot.Condition())
}

func powerOff(c *cli.Call, b bay) error {
	request, wasOn := chassis.ShutDown, b.slot.PoweredOn()
	if c.Flag("force") {
		request = chassis.ForceOff
	}
	// Also for a blade that is off, which may be waiting for power.
	return report(c, b.slot.Switch(request), "Blade %d is %s.", b.number, either(wasOn, "powering down", "already powered off"))
}

// reboot does not fail for a blade that is off: bmclib looks for the words only after a success, and then switches it on.
func reboot(c *cli.Call, b bay) error {
	if !b.slot.PoweredOn() {
		return report(c, nil, "Blade %d is currently powered off.", b.number)
	}
	chooseNextBoot(c, b)
	if c.Flag("force") {
		return report(c, b.slot.Switch(chassis.ForceReboot), "Forcing reboot of Blade %d", b.number)
	}
	return report(c, b.slot.Switch(chassis.Reboot), "Rebooting Blade %d", b.number)
}

// resetILO fails for a broken blade, whose iLO does not come back.
func resetILO(c *cli.Call, b bay) error {
	if b.slot.Part().Failed {
		return fmt.Errorf("bay %d: The iLO does not respond", b.number)
	}
	b.slot.Chassis().Record(event.Info, event.Boot, b.slot.Name(), "iLO reset")
	return report(c, nil, "Bay %d: Successfully reset iLO through Hardware reset", b.number)
}

func resetFuse(c *cli.Call, b bay) error {
	err := cmp.Or(b.slot.Switch(chassis.ForceOff), switchOn(b))
	return report(c, err, "Successfully reset the E-Fuse for device bay %d.", b.number)
}
