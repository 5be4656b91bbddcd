// Package oa has the commands of HP's BladeSystem Onboard Administrator.
//
// A command's Basis is Known where its output follows a real transcript or a program that parses real output,
// Assumed where only the command is known, and Designed where HP's firmware has no such command.
package oa

import (
	"errors"
	"fmt"
	"strings"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/cli"
)

var (
	top    = &cli.Mode{Prompt: "> "}
	script = &cli.Mode{Prompt: " [SCRIPT MODE]> ", Parent: top, Inherits: true}
)

// The levels, by HP's names. Every account is at least a user.
const (
	user          = chassis.Guest
	operator      = chassis.Admin
	administrator = chassis.Privileged
)

// CLI is the Onboard Administrator's command line.
var CLI = &cli.Dialect{
	Groups: []func() []cli.Command{
		sessionCommands,
		enclosureCommands,
		powerCommands,
		managerCommands,
		serverCommands,
		interconnectCommands,
		portMapCommands,
		logCommands,
		networkCommands,
		snmpCommands,
		userCommands,
		configCommands,
	},
	Top:        top,
	Privileged: top,
	Script:     script,
	Greeting:   greeting,
	Welcome:    welcome,
	// DO Echo, Window Size and Flow Control, and WILL Echo and Suppress Go Ahead (observed).
	TelnetOpening: []byte("\xff\xfd\x01\xff\xfd\x1f\xff\xfd\x21\xff\xfb\x01\xff\xfb\x03"),
	Baud:          serialBaud,
	Padded:        true,
	Complain:      complain,
	Comment:       "#",
	LevelTooLow:   "this account's access level does not allow the command",
}

const title = "HP BladeSystem Onboard Administrator"

// greeting has a carriage return after each line end, as a real one has; scanners expect it.
func greeting(sw *chassis.Chassis) string {
	lines := []string{
		"", title, "",
		"Firmware Version: " + sw.Software().Version,
		"Built: " + sw.Software().Date.Format("01/02/2006 @ 15:04"),
		fmt.Sprintf("OA Bay Number:  %d ", sw.Master().Bay()),
		"OA Role: Active",
	}
	return strings.Join(lines, "\n\r") + "\n\r"
}

func welcome(sw *chassis.Chassis) string {
	return fmt.Sprintf("\n%s\n(C) Copyright 2006-%d Hewlett-Packard Development Company, L.P.\n\n", title, sw.Software().Date.Year())
}

// complain has the two headings from memory, and so assumed.
func complain(problem string, at cli.Mistake) string {
	heading := map[cli.Mistake]string{cli.InFirstWord: "Invalid Command\n", cli.InLaterWord: "Invalid Arguments\n"}[at]
	return heading + sentence(problem)
}

func sentence(words string) string {
	if words != "" && words[0] >= 'a' && words[0] <= 'z' {
		words = strings.ToUpper(words[:1]) + words[1:]
	}
	return strings.TrimSuffix(words, ".") + "."
}

func sessionCommands() []cli.Command {
	words := cli.Phrase("word", "The first words of a command", 32)
	return []cli.Command{
		{Syntax: "exit", Help: "Log out", Basis: cli.Known, Do: cli.LogOut("exit")},
		{Syntax: "logout", Help: "Log out", Basis: cli.Assumed, Do: cli.LogOut("logout")},
		{Syntax: "quit", Help: "Log out", Basis: cli.Assumed, Do: cli.LogOut("quit")},
		{
			Syntax: "help", Help: "List the words that a command can begin with", Basis: cli.Assumed,
			Show: func(c *cli.Call, _ *chassis.Chassis) {
				c.Linef("%s", strings.ToUpper(strings.Join(c.FirstWords(), " ")))
				c.Linef("")
				c.Linef("For the commands that begin with some words, type HELP and those, as in HELP SHOW SERVER.")
			},
		},
		{
			Syntax: "help <word>...", Params: cli.Params{words}, Help: "List the commands that begin with the words", Basis: cli.Assumed,
			Do: func(c *cli.Call, _ *chassis.Chassis) error {
				if !c.ListCommands(words.All(c)...) {
					return errors.New("no command for this account begins with those words")
				}
				return nil
			},
		},
		{Mode: top, Syntax: "set script mode on", Help: "Ask for no confirmation", Basis: cli.Known, Enters: script},
		{Mode: top, Syntax: "set script mode off", Help: "Ask for confirmation again", Basis: cli.Assumed, Enters: top},
	}
}

// view is a command that shows something. Any account may give it.
func view(syntax, help string, basis cli.Basis, show cli.View, params ...cli.AnyParam) cli.Command {
	return cli.Command{Mode: top, Syntax: "show " + syntax, Params: params, Help: "Show " + help, Basis: basis, Show: show}
}

// action is a command that does more than show something. Its output is not known.
func action(syntax, help string, level chassis.Level, do cli.Action, params ...cli.AnyParam) cli.Command {
	return cli.Command{Mode: top, Syntax: syntax, Params: params, Help: help, Level: level, Basis: cli.Assumed, Do: do}
}

// edit changes the settings, and returns the sentence that says what it has done.
type edit func(*cli.Call, *chassis.Config) (done string)

func changing(change edit) cli.Action {
	return func(c *cli.Call, _ *chassis.Chassis) error {
		var done string
		err := c.Set(func(config *chassis.Config) { done = change(c, config) })
		return report(c, err, "%s", done)
	}
}

// setting is a command that only changes the settings.
func setting(syntax, help string, level chassis.Level, change edit, params ...cli.AnyParam) cli.Command {
	return action(syntax, help, level, changing(change), params...)
}

// service returns the two commands that enable and disable something.
func service(name, title string, level chassis.Level, field func(*chassis.Config) *bool) []cli.Command {
	set := func(on bool) func(*cli.Call, *chassis.Config) string {
		return func(_ *cli.Call, config *chassis.Config) string {
			*field(config) = on
			return title + " is " + either(on, "enabled.", "disabled.")
		}
	}
	return []cli.Command{
		setting("enable "+name, "Turn "+title+" on", level, set(true)),
		setting("disable "+name, "Turn "+title+" off", level, set(false)),
	}
}

// report prints a line unless the command was refused.
func report(c *cli.Call, refusal error, format string, args ...any) error {
	if refusal == nil {
		c.Linef(format, args...)
	}
	return refusal
}
