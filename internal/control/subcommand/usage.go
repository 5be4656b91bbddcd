package subcommand

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/isrsim/isrsim/internal/lab"
)

// lineReader returns an Env for lines that are read and not run.
func lineReader(invocation Invocation) *Env {
	return &Env{Invocation: Invocation{Out: io.Discard, Err: io.Discard, Nested: true, More: invocation.More}}
}

// parseLine finds a line's command and reads its flags.
func (e *Env) parseLine(args []string) (*cobra.Command, error) {
	root := e.program()
	command, rest, err := root.Find(shieldNegative(root, args))
	if err != nil {
		return nil, err
	}
	return command, command.ParseFlags(rest)
}

// CheckUsage finds a wrong command, flag or number of arguments.
func CheckUsage(invocation Invocation, args []string) error {
	_, err := lineReader(invocation).checkUsage(args)
	if errors.Is(err, pflag.ErrHelp) {
		return nil
	}
	return err
}

func (e *Env) checkUsage(args []string) (*cobra.Command, error) {
	command, err := e.parseLine(args)
	if err != nil {
		return nil, err
	}
	if command.HasSubCommands() && command.Flags().NArg() > 0 {
		return nil, unknownSubcommand(command, command.Flags().Arg(0))
	}
	return command, command.ValidateArgs(command.Flags().Args())
}

// nameOf returns a command's words without the program's.
func nameOf(command *cobra.Command) string {
	return strings.TrimPrefix(command.CommandPath(), command.Root().Name()+" ")
}

// countArguments makes a command, or those that it holds, take the arguments that its usage line shows.
func countArguments(command *cobra.Command) {
	for _, held := range command.Commands() {
		countArguments(held)
	}
	if command.Args == nil {
		command.Args = asShown
	}
}

// flagInUsage is what a usage line shows that is no argument.
var flagInUsage = regexp.MustCompile(`\[--[^]]*]| -- `)

// asShown names the arguments that are missing, or the first that is too many.
func asShown(command *cobra.Command, args []string) error {
	words := strings.Fields(flagInUsage.ReplaceAllString(command.Use, " "))[1:]
	if len(args) > len(words) && !strings.Contains(command.Use, "...") {
		return fmt.Errorf("%.40q is an argument too many", args[len(words)])
	}
	var missing []string
	for _, word := range words[min(len(args), len(words)):] {
		if !strings.ContainsAny(word, "[]") && !strings.Contains(word, "|--") {
			missing = append(missing, strings.TrimSuffix(word, "..."))
		}
	}
	if missing != nil {
		return fmt.Errorf("%s needs %s", nameOf(command), strings.Join(missing, " and "))
	}
	return nil
}

// several reports whether more than one of some flags is given.
func several(given ...bool) bool { return slices.Contains(given[slices.Index(given, true)+1:], true) }

// StaysInLab reports whether a command line runs no program, uses no file and reaches no other lab.
func StaysInLab(args []string) bool {
	command, err := lineReader(Invocation{}).parseLine(args)
	if err != nil || command.Flags().Changed("dir") || command.Flags().Changed("update") {
		return false
	}
	for command.HasParent() && command.Parent().HasParent() {
		command = command.Parent()
	}
	harmless := []string{"status", "wait", "advance", "clock", "fault", "traffic", "reach", "cli", "show", "port", "leds", "sensors", "i2c", "events"}
	return slices.Contains(harmless, command.Name()) ||
		slices.ContainsFunc(lab.Verbs(), func(verb *lab.Verb) bool { return verb.HandsOn && verb.Name == command.Name() })
}
