package cli

import (
	"slices"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/sim"
)

// Basis says how much is known of a command on real switches.
type Basis int

const (
	Designed Basis = iota // made up here, in the switch's grammar
	Assumed               // recalled from real switches, not verified
	Known                 // seen in a transcript, or in a program that drove real switches
)

// Command is one row of the table. It has Show, Do or Task, each perhaps after Run; or only Run; or it only enters a mode.
type Command struct {
	// Mode is nil for a command of every mode, which may change nothing but its session.
	Mode *Mode
	// Also lists further modes that offer the command.
	Also []*Mode
	// Syntax is keywords and <params>. It may end in [<optional>] params, in one
	// <repeated>... param, or in [flags] and [keyword <param>] options in any order.
	Syntax string
	Params Params
	// Flags says what each of the [flags] does.
	Flags map[string]string
	// Help is one short sentence without its full stop.
	Help  string
	Basis Basis
	// Level is the least that an account needs, where that is more than its mode asks.
	Level chassis.Level
	// Fits hides the command from models that lack what it acts on.
	Fits func(*chassis.Chassis) bool

	// Run comes first, outside the model's goroutine. It asks questions and looks, through Call.OnModel, and changes nothing.
	Run func(*Call) error
	// Do runs on the model's goroutine and must not block. It knows only the line and call.answers, since a replay has no more.
	Do Action
	// Show is Do for a command that only prints, and cannot fail.
	Show View
	// Task is Do for a command that takes virtual time. Its output is shown as it comes. Ctrl-C
	// or the end of the session stops it at its pause, and runs its deferred calls.
	Task TaskBody
	// Acts marks a task that changes more than counters, and so is an action that can be undone.
	Acts bool
	// Enters is the mode that follows, if Run has no objection. It does not go with Do.
	Enters *Mode
	// Repeat returns lines that have the command's effect from the Privileged mode, without its questions.
	// The history needs them where the answers are not in the line.
	Repeat func(*Call, *chassis.Chassis) []string
	// AsksPasswords is how many of the lines that follow the command in a script are passwords.
	AsksPasswords int
	// Drafting overrules the usual answer to whether the command may go into a draft of the settings.
	Drafting Permission

	pattern pattern
}

// Action is what a command does on the model's goroutine.
type Action = func(*Call, *chassis.Chassis) error

// View prints something of a chassis.
type View func(*Call, *chassis.Chassis)

func (v View) do(c *Call, sw *chassis.Chassis) error {
	v(c, sw)
	return nil
}

type TaskBody func(*Call, *sim.Task, *chassis.Chassis) error

// waits reports whether the command needs more than one visit to the model.
func (c *Command) waits() bool { return c.Run != nil || c.Task != nil }

// Permission is a yes or a no, or leaves the answer to a rule.
type Permission int

const (
	AsUsual Permission = iota
	Allowed
	Forbidden
)

// shows reports whether the command only shows something, and so takes filters.
func (c *Command) shows() bool {
	return slices.ContainsFunc(c.pattern, func(e element) bool { return e.keyword == "show" })
}

// fitsDraft reports whether the command does nothing but change or show settings, or move between their modes.
func (c *Command) fitsDraft() bool {
	if c.Drafting != AsUsual {
		return c.Drafting == Allowed
	}
	return !c.waits() && (c.Enters.configures() || c.Mode.configures() || c.Mode == nil || c.shows())
}

func (c *Command) offeredIn(m *Mode) bool {
	offers := func(own *Mode) bool { return own == m || own == nil || m.Inherits && own == m.Parent }
	return offers(c.Mode) || slices.ContainsFunc(c.Also, offers)
}

func (c *Command) suits(sw *chassis.Chassis) bool { return c.Fits == nil || c.Fits(sw) }
