package voltaire

import (
	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/cli"
)

var (
	topMode        = &cli.Mode{Prompt: "> "}
	privilegedMode = &cli.Mode{Prompt: "# ", Parent: topMode, Inherits: true}
	configMode     = &cli.Mode{Prompt: "(config)# ", Parent: privilegedMode, Configures: true}
	utilitiesMode  = submode("utilities", privilegedMode)
	securityMode   = submode("config-security", configMode)
)

// enableAccount's password also opens privileged mode.
const enableAccount = "enable"

func submode(label string, parent *cli.Mode) *cli.Mode {
	return &cli.Mode{Prompt: "(" + label + ")# ", Parent: parent}
}

func modeCommands() []cli.Command {
	return []cli.Command{
		{
			Mode: topMode, Syntax: "enable", Help: "Enter privileged mode, with the enable password", Basis: cli.Known,
			Level: chassis.Admin, Run: askEnablePassword, AsksPasswords: 1, Enters: privilegedMode,
		},
		{Mode: privilegedMode, Syntax: "config", Help: "Enter configuration mode", Basis: cli.Known, Enters: configMode},
		{Mode: privilegedMode, Syntax: "utilities", Help: "Enter the mode of the fabric utilities", Basis: cli.Known, Enters: utilitiesMode},
		{Mode: configMode, Syntax: "security", Help: "Configure accounts and logins", Basis: cli.Known, Enters: securityMode},
		{
			Syntax: "exit", Help: "Go up one mode, or log out from the first", Basis: cli.Known,
			Do: func(c *cli.Call, _ *chassis.Chassis) error {
				if c.Mode() == topMode || c.Mode() == privilegedMode && c.Level() == chassis.Privileged {
					c.LogOut("exit")
				} else {
					c.Enter(c.Mode().Parent)
				}
				return nil
			},
		},
		{
			Syntax: "end", Help: "Go back to the top, or log out from there", Basis: cli.Known,
			Do: func(c *cli.Call, _ *chassis.Chassis) error {
				if c.Mode() == topMode || c.Mode() == privilegedMode {
					c.LogOut("end")
				} else {
					c.Enter(privilegedMode)
				}
				return nil
			},
		},
		{Syntax: "logout", Help: "Log out, from any mode", Do: cli.LogOut("logout")},
		{Syntax: "quit", Help: "Log out, from any mode", Do: cli.LogOut("quit")},
		{Mode: privilegedMode, Syntax: "disable", Help: "Leave privileged mode", Enters: topMode},
		{Syntax: "help", Help: "List the commands of this mode in full", Show: func(c *cli.Call, _ *chassis.Chassis) { c.ListCommands() }},
	}
}

func askEnablePassword(c *cli.Call) error {
	if c.Mode() == privilegedMode {
		return nil
	}
	return c.Authenticate("Password: ", enableAccount)
}

// isPrivileged reports whether the user may see secrets. Every mode but the first lies behind the enable password.
func isPrivileged(c *cli.Call) bool { return c.Level() == chassis.Privileged || c.Mode() != topMode }
