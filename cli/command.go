// Package cli is the switch's command line: one table of commands that serves
// parsing, help, completion and the reference, and the sessions that run them.
// It sees one chassis and never the lab.
package cli

import (
	"slices"
	"sync"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/sim"
)

// groups lists the commands, one function a file, in the order of the reference.
func groups() []func() []command {
	return []func() []command{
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
		draftCommands,
		updateCommands,
	}
}

// basis says how much is known of a command on real switches.
type basis int

const (
	designed basis = iota // made up here, in the switch's grammar
	assumed               // recalled from real switches, not verified
	known                 // seen in a transcript, or in a program that drove real switches
)

// command is one row of the table. It has do or task, each perhaps after run; or only run; or it only enters a mode.
type command struct {
	mode *mode
	// also lists further modes that offer the command.
	also []*mode
	// syntax is keywords and <params>. It may end in [<optional>] params, in one
	// <repeated>... param, or in [flags] and [keyword <param>] options in any order.
	syntax string
	params params
	// flags says what each of the [flags] does.
	flags map[string]string
	// help is one short sentence without its full stop.
	help  string
	basis basis
	// level is the least that an account needs, where that is more than its mode asks.
	level chassis.Level
	// fits hides the command from models that lack what it acts on.
	fits func(*chassis.Chassis) bool

	// run comes first, outside the world. It asks questions and looks, through call.world, and changes nothing.
	run func(*call) error
	// do runs inside the world and must not block. It knows only the line and call.answers, since a replay has no more.
	do func(*call, *chassis.Chassis) error
	// task is do for a command that takes virtual time. Its output is shown as it comes. Ctrl-C
	// or the end of the session stops it at its pause, and runs its deferred calls.
	task taskBody
	// acts marks a task that changes more than counters, and so is an action that can be undone.
	acts bool
	// enters is the mode that follows, if run has no objection. It does not go with do.
	enters *mode
	// added marks a command that the first release lacked. An abbreviation that
	// meant one of the others then still does.
	added bool
	// drafting overrules the usual answer to whether the command may go into a draft of the settings.
	drafting permission

	pattern pattern
}

type taskBody func(*call, *sim.Task, *chassis.Chassis) error

// waits reports whether the command needs more than one visit to the world.
func (c *command) waits() bool { return c.run != nil || c.task != nil }

// permission is a yes or a no, or leaves the answer to a rule.
type permission int

const (
	asUsual permission = iota
	allowed
	forbidden
)

// shows reports whether the command only shows something, and so takes filters.
func (c *command) shows() bool {
	return slices.ContainsFunc(c.pattern, func(e element) bool { return e.keyword == "show" })
}

// fitsDraft reports whether the command does nothing but change or show settings, or move between their modes.
func (c *command) fitsDraft() bool {
	if c.drafting != asUsual {
		return c.drafting == allowed
	}
	return !c.waits() && (c.enters.configures() || c.mode.configures() || c.mode == everyMode || c.shows())
}

// table is built once and never changed.
var table func() []*command

// The help command reads the table, so a plain initialiser would be a cycle.
func init() {
	table = sync.OnceValue(func() []*command {
		var all []*command
		for _, group := range groups() {
			for _, row := range group() {
				row.pattern = compile(row.syntax, row.params)
				all = append(all, &row)
			}
		}
		return all
	})
}

func (c *command) offeredIn(m *mode) bool {
	offers := func(own *mode) bool { return own == m || own == everyMode || own == topMode && m == privilegedMode }
	return offers(c.mode) || slices.ContainsFunc(c.also, offers)
}

func (c *command) suits(sw *chassis.Chassis) bool { return c.fits == nil || c.fits(sw) }

// has is a fits for models with a slot of some kind.
func has(kinds ...hwprofiles.Kind) func(*chassis.Chassis) bool {
	return func(sw *chassis.Chassis) bool {
		return slices.ContainsFunc(sw.Model().SlotGroups, func(g hwprofiles.SlotGroup) bool { return slices.Contains(kinds, g.Kind) })
	}
}

// isDirector is a fits for models whose chips are on boards in slots.
func isDirector(sw *chassis.Chassis) bool { return has(hwprofiles.Line)(sw) }
