package console

import (
	"errors"
	"io"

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
