// Package firmware has one entry for each firmware that a management card can run. The entry holds
// all that belongs to the vendor, so that SSH, telnet, serial, SNMP and the recording know none.
package firmware

import (
	"net/http"
	"slices"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/cli"
	"github.com/isrsim/isrsim/cli/oa"
	"github.com/isrsim/isrsim/cli/voltaire"
	"github.com/isrsim/isrsim/internal/access/snmp"
	"github.com/isrsim/isrsim/internal/access/syslog"
	"github.com/isrsim/isrsim/internal/firmware/card"
	oamib "github.com/isrsim/isrsim/internal/firmware/oa/mib"
	oaweb "github.com/isrsim/isrsim/internal/firmware/oa/web"
	voltairemib "github.com/isrsim/isrsim/internal/firmware/voltaire/mib"
	"github.com/isrsim/isrsim/internal/sim/event"
	"github.com/isrsim/isrsim/internal/sim/loop"
)

// Entry is one firmware. It holds no state: it reads the chassis, and acts through it.
type Entry struct {
	// Card has the accounts, factory settings and boot text, and says whether there is an SM.
	Card *chassis.Firmware
	// CLI has the banner, prompts and commands, and says which arguments are secret.
	CLI *cli.Dialect
	// MIB makes the objects and traps of a chassis's SNMP agent.
	MIB func(*snmp.Agent) snmp.MIB
	// Syslog words an event for remote receivers.
	Syslog syslog.Wording
	// Web makes the pages of a chassis's HTTPS listener, on the model's goroutine. A firmware without it has no such listener.
	Web func(*loop.Loop, *chassis.Chassis, *cli.Switch) http.Handler
	// Health says where a monitoring tool can read how the chassis is doing.
	Health Health
	// StopSM and StartSM are lines for the CLI, if there is an SM.
	StopSM, StartSM []string
}

var entries = []Entry{
	{
		Card: card.Voltaire, CLI: voltaire.CLI, MIB: voltairemib.New, Syslog: voltaireSyslog, Health: voltaireHealth,
		StopSM: []string{"config", "sm", "sm-info mode set disable"}, StartSM: []string{"config", "sm", "sm-info mode set enable"},
	},
	{Card: card.OnboardAdministrator, CLI: oa.CLI, MIB: oamib.New, Syslog: oaSyslog, Web: oaweb.New, Health: oaHealth},
}

// Neither vendor's lines are known, so both wordings are assumed.
func voltaireSyslog(_ *chassis.Chassis, e event.Event) (tag, text string) {
	return string(e.Kind), e.Source + ": " + e.Text
}

func oaSyslog(c *chassis.Chassis, e event.Event) (tag, text string) { return "OA", c.LogLine(e) }

// Of returns what a managed chassis runs.
func Of(c *chassis.Chassis) Entry {
	return entries[slices.IndexFunc(entries, func(e Entry) bool { return e.Card == c.Firmware() })]
}

// Conceal returns lines for a CLI without what any firmware would take for a password.
func Conceal(lines []string) []string {
	for _, e := range entries {
		lines = e.CLI.Conceal(lines)
	}
	return lines
}
