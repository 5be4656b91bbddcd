package console

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// parseLine finds a line's command and reads its flags, without running it.
func parseLine(args []string) (*cobra.Command, error) {
	root := (&env{Invocation: Invocation{Out: io.Discard, Err: io.Discard, nested: true}}).program()
	command, rest, err := root.Find(shieldNegative(root, args))
	if err != nil {
		return nil, err
	}
	return command, command.ParseFlags(rest)
}

// checkUsage finds a wrong command, flag or number of arguments.
func checkUsage(args []string) error {
	command, err := parseLine(args)
	switch {
	case errors.Is(err, pflag.ErrHelp):
		return nil
	case err != nil:
		return err
	case command.HasSubCommands() && command.Flags().NArg() > 0:
		return unknownSubcommand(command, command.Flags().Arg(0))
	}
	return command.ValidateArgs(command.Flags().Args())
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
		return fmt.Errorf("%s needs %s", strings.TrimPrefix(command.CommandPath(), command.Root().Name()+" "), strings.Join(missing, " and "))
	}
	return nil
}
