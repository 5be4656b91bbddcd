package cli

import (
	"slices"
	"strings"

	"github.com/isrsim/isrsim/chassis"
)

// mode is a level of the command tree. A command with enters leads into it.
type mode struct {
	// label is what the prompt shows in brackets.
	label  string
	parent *mode
}

var (
	// topMode has the prompt ">". Its commands are offered in privilegedMode too.
	topMode        = &mode{}
	privilegedMode = &mode{parent: topMode}
	configMode     = &mode{label: "config", parent: privilegedMode}
	utilitiesMode  = &mode{label: "utilities", parent: privilegedMode}
	securityMode   = &mode{label: "config-security", parent: configMode}
	// everyMode stands for all the others in a command's row.
	everyMode = &mode{}
)

// configures reports whether this is the configuration mode, or one below it.
func (m *mode) configures() bool { return m != nil && (m == configMode || m.parent.configures()) }

func (m *mode) prompt(name string) string {
	switch {
	case m == topMode:
		return name + "> "
	case m.label == "":
		return name + "# "
	default:
		return name + "(" + m.label + ")# "
	}
}

// name is what a recording calls the mode.
func (m *mode) name() string { return strings.TrimSpace(m.prompt("")) }

func modeNamed(name string) *mode {
	for _, row := range table() {
		if row.enters != nil && row.enters.name() == name {
			return row.enters
		}
	}
	if name == topMode.name() {
		return topMode
	}
	return nil
}

// path returns the commands that lead from one mode to another.
func (m *mode) path(from *mode) []string {
	if m == from {
		return nil
	}
	for above := m.parent; above != nil; above = above.parent {
		if above == from {
			entry := slices.IndexFunc(table(), func(c *command) bool { return c.enters == m })
			return append(m.parent.path(from), table()[entry].pattern.String())
		}
	}
	return append([]string{"exit"}, m.path(from.parent)...)
}

func modeCommands() []command {
	return []command{
		{
			mode: topMode, syntax: "enable", help: "Enter privileged mode, with the enable password", basis: known,
			level: chassis.Admin, run: askEnablePassword, enters: privilegedMode,
		},
		{mode: privilegedMode, syntax: "config", help: "Enter configuration mode", basis: known, enters: configMode},
		{mode: privilegedMode, syntax: "utilities", help: "Enter the mode of the fabric utilities", basis: known, enters: utilitiesMode},
		{mode: configMode, syntax: "security", help: "Configure accounts and logins", basis: known, enters: securityMode},
		{
			mode: everyMode, syntax: "exit", help: "Go up one mode, or log out from the first", basis: known,
			do: func(c *call, _ *chassis.Chassis) error {
				if s := c.session; s.mode == s.home || s.mode == topMode {
					s.leaving = "exit"
				} else {
					s.mode = s.mode.parent
				}
				return nil
			},
		},
		{
			mode: everyMode, syntax: "end", help: "Go back to the top, or log out from there", basis: known,
			do: func(c *call, _ *chassis.Chassis) error {
				if s := c.session; s.mode.label == "" {
					s.leaving = "end"
				} else {
					s.mode = privilegedMode
				}
				return nil
			},
		},
		{mode: everyMode, syntax: "logout", help: "Log out, from any mode", added: true, do: logOut("logout")},
		{mode: everyMode, syntax: "quit", help: "Log out, from any mode", added: true, do: logOut("quit")},
		{
			mode: privilegedMode, syntax: "disable", help: "Leave privileged mode", added: true,
			do: func(c *call, _ *chassis.Chassis) error {
				c.session.mode = topMode
				return nil
			},
		},
		{
			mode: everyMode, syntax: "help", help: "List the commands of this mode in full",
			do: listCommands,
		},
	}
}

func logOut(reason string) func(*call, *chassis.Chassis) error {
	return func(c *call, _ *chassis.Chassis) error {
		c.session.leaving = reason
		return nil
	}
}

func askEnablePassword(c *call) error {
	s := c.session
	if s.mode == privilegedMode {
		return nil
	}
	password, err := c.password("Password: ")
	if err != nil {
		return err
	}
	return s.sw.Authenticate(c.ctx, s.sw.firmware.Superuser, password, s.origin)
}
