// Package voltaire has the commands of a Voltaire ISR switch.
package voltaire

import (
	"fmt"
	"slices"
	"strings"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/cli"
	"github.com/isrsim/isrsim/hwprofiles"
)

// CLI is the switch's command line.
var CLI = &cli.Dialect{
	Groups: []func() []cli.Command{
		modeCommands,
		versionCommands,
		hardwareCommands,
		restartCommands,
		environmentCommands,
		eventLogCommands,
		portCommands,
		portSettingCommands,
		securityCommands,
		utilityCommands,
		madstatCommands,
		smCommands,
		performanceCommands,
		partitionCommands,
		multicastCommands,
		nameCommands,
		networkCommands,
		pingCommands,
		clockCommands,
		ftpCommands,
		snmpCommands,
		syslogCommands,
		fileCommands,
		runningConfigCommands,
		updateCommands,
	},
	Top:        topMode,
	Privileged: privilegedMode,
	Welcome:    func(sw *chassis.Chassis) string { return "Welcome to Voltaire Switch " + sw.Config().Name + "\n" },
	// WILL Echo, WILL and DO Suppress Go Ahead, and DO Window Size. Those and the rate are assumed.
	TelnetOpening: []byte("\xff\xfb\x01\xff\xfb\x03\xff\xfd\x03\xff\xfd\x1f"),
	Baud:          38400,
	Comment:       "!",
	Draft:         draft,
	BackToTop:     "end",
	LevelTooLow:   "a guest may only look; log in as admin",
	Advise:        nounFirst,
}

// nounFirst explains a line such as "show version", which other makers' switches take.
func nounFirst(words []string, inFull func([]string) []string) string {
	if len(words[0]) < len("sh") || !strings.HasPrefix("show", strings.ToLower(words[0])) {
		return ""
	}
	for place := 1; place < len(words); place++ {
		turned := slices.Insert(slices.Clone(words[1:]), place, "show")
		if meant := inFull(turned); meant != nil {
			return "on this switch the noun comes first; type " + strings.Join(meant, " ")
		}
	}
	return "on this switch the noun comes first, as in version show; ? lists the nouns"
}

// has is a Fits for models with a slot of some kind.
func has(kinds ...hwprofiles.Kind) func(*chassis.Chassis) bool {
	return func(sw *chassis.Chassis) bool {
		return slices.ContainsFunc(sw.Model().SlotGroups, func(g hwprofiles.SlotGroup) bool { return slices.Contains(kinds, g.Kind) })
	}
}

// isDirector is a Fits for models whose chips are on boards in slots.
func isDirector(sw *chassis.Chassis) bool { return has(hwprofiles.Line)(sw) }

func decimal[T cli.Integer](n T) string { return fmt.Sprintf("%d", n) }

// either chooses between two words.
var either = cli.Either[string]

func enabledWord(on bool) string  { return either(on, "enable", "disable") }
func enabledState(on bool) string { return either(on, "enabled", "disabled") }

// settings is short for the type whose fields the commands set.
type settings = chassis.Config

// setting is the command that sets one field.
func setting[T any](mode *cli.Mode, keywords, help string, value *cli.Param[T], field func(*settings) *T) cli.Command {
	return cli.Command{
		Mode: mode, Syntax: keywords + " <" + value.Name + ">", Params: cli.Params{value}, Help: help,
		Do: cli.Setting(func(c *cli.Call, s *settings) { *field(s) = value.Of(c) }),
	}
}

func assumed(command cli.Command) cli.Command {
	command.Basis = cli.Assumed
	return command
}

// with returns the Do of a command that needs something which may not be running, such as the subnet manager.
func with[T any](find func(*chassis.Chassis) (T, error), do func(*cli.Call, T)) cli.Action {
	return func(c *cli.Call, sw *chassis.Chassis) error {
		found, err := find(sw)
		if err == nil {
			do(c, found)
		}
		return err
	}
}
