package subcommand

import (
	"regexp"
	"slices"

	"github.com/spf13/cobra"
)

// takesNegative marks a command whose one argument may start with a minus.
const takesNegative = "takes-negative"

var negativeNumber = regexp.MustCompile(`^-[\d.]`)

// shieldNegative moves such an argument behind --, so that it is not taken for a flag.
func shieldNegative(root *cobra.Command, args []string) []string {
	index := slices.IndexFunc(args, negativeNumber.MatchString)
	if index < 0 || slices.Contains(args, "--") {
		return args
	}
	command, _, _ := root.Find(args[:index]) // running the line reports a wrong command
	if _, takes := command.Annotations[takesNegative]; !takes {
		return args
	}
	return slices.Concat(args[:index], args[index+1:], []string{"--", args[index]})
}
