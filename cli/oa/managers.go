package oa

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/cli"
)

const serialBaud = 9600

func managerCommands() []cli.Command {
	name := cli.Phrase("name", "Letters, digits, dots, dashes and underscores", 63)
	return []cli.Command{
		view("oa info [<oa>]", "a manager's numbers and firmware", cli.Known, managers.showParts(describeManager), managers),
		view("oa status [<oa>]", "a manager's name, role and health", cli.Known, managers.showParts(describeManagerStatus), managers),
		view("oa uptime", "for how long the active manager has been so", cli.Assumed, func(c *cli.Call, sw *chassis.Chassis) {
			c.Linef("Onboard Administrator #%d has been active for %s.", sw.Master().Bay(), sw.Uptime().Truncate(time.Second))
		}),
		{Mode: top, Syntax: "show oa certificate", Help: "Show the certificate of HTTPS", Basis: cli.Assumed, Run: cli.Certificate.Show},
		{Mode: top, Syntax: "show sshfingerprint", Help: "Show the fingerprints of the SSH host keys", Basis: cli.Assumed, Run: cli.HostKeys.Show},
		setting("set oa name <name>", "Name the active manager", operator, renaming(name), name),
		setting("set oa name <oa> <name>", "Name a manager; the active one's name is the prompt", operator, renaming(name), managers, name),
		action("set oa uid <light>", "Switch the active manager's UID LED", operator, managers.act(setUID), lit),
		action("set oa uid <oa> <light>", "Switch a manager's UID LED", operator, managers.act(setUID), managers, lit),
		{
			Mode: top, Syntax: "restart oa [<oa>]", Params: cli.Params{managers}, Help: "Restart a manager; blades and modules run on", Basis: cli.Known, Level: administrator,
			Run: cli.Asking(confirmRestart), Do: managers.act(func(_ *cli.Call, b bay) error { return b.Slot.Reset() }),
		},
		{
			Mode: top, Syntax: "force takeover", Help: "Make the standby manager active, and restart this one", Basis: cli.Assumed, Level: administrator,
			Run: cli.AskingForSwitchover(takeover, "no standby Onboard Administrator is ready to take over; see SHOW OA STATUS ALL"),
			Do:  cli.Recorded((*chassis.Chassis).Switchover),
		},
		acknowledging("oa <oa>", managers),
	}
}

func describeManager(c *cli.Call, b bay) {
	software := b.Chassis.Software()
	line := func(label, value string) { c.Indentf(1, "%-14s: %s", label, value) }
	c.Linef("Onboard Administrator #%d information:", b.Number)
	line("Product Name", b.Label.Product)
	line("Part Number", b.Label.Part)
	line("Spare Part No.", b.Label.Spare)
	line("Serial Number", fmt.Sprintf("%-14s", b.Serial))
	line("UUID", fmt.Sprintf("%-16s", b.UUID()))
	line("Manufacturer", b.Label.Maker)
	line("Firmware Ver.", software.Version+" "+software.Date.Format("Jan 02 2006"))
	// These three are those of a real manager of this model.
	line("Hw Board Type", "2")
	line("Hw Version", "B1")
	line("Loader Version", "U-Boot 1.2.0 (Aug 24 2011 - 14:22:07)")
	c.Indentf(1, "Serial Port:")
	for _, pair := range [][2]string{{"Baud Rate", fmt.Sprint(serialBaud)}, {"Parity", "None"}, {"Data bits", "8"}, {"Stop bits", "1"}, {"Flow control", "None"}} {
		c.Indentf(2, "%-12s: %s", pair[0], pair[1])
	}
}

func describeManagerStatus(c *cli.Call, b bay) {
	d := b.Diagnostics
	line := func(label, value string) { c.Indentf(1, "%-7s %s", label+":", value) }
	c.Linef("Onboard Administrator #%d Status:", b.Number)
	line("Name", b.Name)
	line("Role", cmp.Or(roleTitles[b.Slot.Role()], "Unknown"))
	line("UID", onOff(b.UID))
	line("Status", b.Health.String())
	// Both managers boot from one flash, so their firmware cannot differ.
	checks := []check{{"Internal Data", d.FRU}, {"Firmware Mismatch", false}}
	rare := []check{{"Management Processor", d.Processor}, {"Device Failure", d.Failure}, {"Device Degraded", d.Degraded}, {"Redundancy", d.Redundancy}}
	printDiagnostics(c, d, append(checks, slices.DeleteFunc(rare, func(one check) bool { return !one.failed })...)...)
}

var roleTitles = map[chassis.Role]string{chassis.CardMaster: "Active", chassis.CardStandby: "Standby"}

func renaming(name *cli.Param[string]) func(*cli.Call, *chassis.Config) string {
	return func(c *cli.Call, config *chassis.Config) string {
		for _, b := range managers.chosen(c) {
			if b.Number == 1 {
				config.Name = name.Of(c)
			} else {
				config.Enclosure.SecondName = name.Of(c)
			}
		}
		return "Onboard Administrator name changed to " + name.Of(c) + "."
	}
}

func confirmRestart(c *cli.Call, _ *chassis.Chassis) (cli.Question, error) {
	var announcements []string
	for _, b := range managers.chosen(c) {
		if !b.Present {
			return cli.Question{}, managers.absence(b)
		}
		if err := b.Slot.CheckReset(); err != nil {
			return cli.Question{}, inBayTerms(b, err)
		}
		announcements = append(announcements, fmt.Sprintf("Restarting Onboard Administrator in bay %d.", b.Number))
	}
	const warning = "The Onboard Administrator restarts. If it is the active one, all logins end."
	return cli.Question{Warning: warning, LastWords: strings.Join(announcements, " ")}, nil
}

var takeover = cli.Question{
	Warning:   "The standby Onboard Administrator takes over, and all logins end.",
	LastWords: "The standby Onboard Administrator is taking over.",
}

// acknowledging returns the command that ends the alarm of a bay which is meant to stay empty.
func acknowledging(syntax string, kind *bayKind) cli.Command {
	return cli.Command{
		Mode: top, Syntax: "acknowledge " + syntax + " [off]", Params: cli.Params{kind}, Level: operator,
		Help: "Say that a bay is meant to stay empty, which ends its alarm", Flags: map[string]string{"off": "Take that back"},
		Do: func(c *cli.Call, _ *chassis.Chassis) error {
			for _, b := range kind.chosen(c) {
				if b.Slot == nil {
					continue // it cannot be filled, and has no alarm
				}
				if err := c.RecordUnless(inBayTerms(b, b.Slot.Acknowledge(!c.Flag("off")))); err != nil {
					return err
				}
				c.Linef("Bay %d is %s as empty.", b.Number, either(c.Flag("off"), "not acknowledged", "acknowledged"))
			}
			return nil
		},
	}
}
