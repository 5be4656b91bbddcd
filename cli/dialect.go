// Package cli is the engine of a management card's command line: parsing, help, completion and
// filters over a table of commands, and the sessions that run them. Each firmware has its commands
// in a package below this one. They see one chassis and never the lab.
package cli

import (
	"slices"
	"strings"
	"sync"

	"github.com/isrsim/isrsim/chassis"
)

// Dialect is one firmware's command line. All chassis that run the firmware share it.
type Dialect struct {
	// Groups lists the commands, in the order of the reference.
	Groups []func() []Command
	// Top is the mode in which a login starts, and Privileged that for an account of the highest level.
	Top, Privileged *Mode
	// Script, if set, is the mode of a login without a terminal. No command asks for confirmation there.
	Script *Mode
	// Greeting, if set, returns what telnet and the serial port print before they ask for a login, and Welcome what follows one.
	Greeting, Welcome func(*chassis.Chassis) string
	// TelnetOpening is the options that the telnet server asks for, as bytes on the wire. Scanners know a firmware by them.
	TelnetOpening []byte
	// Baud is the rate of the serial port.
	Baud int
	// Padded puts an empty line before and after each command's output.
	Padded bool
	// Complain, if set, words the failure of a command for a terminal.
	Complain func(problem string, at Mistake) string
	// Comment starts a line that is not run.
	Comment string
	// BackToTop is the command that leads from any mode to the commands of Top.
	BackToTop string
	// Draft has the commands that start a draft of the settings, put it into effect and drop it, if there are such.
	Draft DraftLines
	// LevelTooLow is the refusal of a command that the account may not give.
	LevelTooLow string
	// Advise, if set, may explain a line that is wrong in every mode. inFull returns
	// the words of a show command without abbreviations, or nil if they are none.
	Advise func(words []string, inFull func([]string) []string) string

	once     sync.Once
	commands []*Command
}

// Mistake says where a line that has failed is wrong.
type Mistake int

// The places of a mistake. With NoMistake the line is right, and the command was refused.
const (
	NoMistake Mistake = iota
	InFirstWord
	InLaterWord
)

// table is built on first use, and never changed.
func (d *Dialect) table() []*Command {
	d.once.Do(func() {
		for _, group := range d.Groups {
			for _, row := range group() {
				row.pattern = compile(row.Syntax, row.Params)
				if row.Show != nil {
					row.Do = row.Show.do
				}
				d.commands = append(d.commands, &row)
			}
		}
	})
	return d.commands
}

// Mode is a level of the command tree. A command with Enters leads into it.
type Mode struct {
	// Prompt follows the chassis's name. Recordings know the mode by it, so it never changes.
	Prompt string
	Parent *Mode
	// Inherits says that the parent's commands are offered too.
	Inherits bool
	// Configures marks the mode below which the settings are.
	Configures bool
}

// configures reports whether this is the configuration mode, or one below it.
func (m *Mode) configures() bool { return m != nil && (m.Configures || m.Parent.configures()) }

func (m *Mode) name() string { return strings.TrimSpace(m.Prompt) }

func (d *Dialect) modeNamed(name string) *Mode {
	if name == d.Top.name() {
		return d.Top
	}
	for _, row := range d.table() {
		if row.Enters != nil && row.Enters.name() == name {
			return row.Enters
		}
	}
	return nil
}

// path returns the commands that lead from one mode to another.
func (d *Dialect) path(from, to *Mode) []string {
	if to == from {
		return nil
	}
	for above := to.Parent; above != nil; above = above.Parent {
		if above == from {
			entry := slices.IndexFunc(d.table(), func(c *Command) bool { return c.Enters == to })
			return append(d.path(from, to.Parent), d.table()[entry].pattern.String())
		}
	}
	return append([]string{"exit"}, d.path(from.Parent, to)...)
}
