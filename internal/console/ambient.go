package console

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/isrsim/isrsim/internal/lab/room"

	"github.com/spf13/cobra"

	"github.com/isrsim/isrsim/internal/api"
)

func (e *env) ambientCommand() *cobra.Command {
	return &cobra.Command{
		Use: "ambient CELSIUS", Short: "Set the room's temperature",
		Long: fmt.Sprintf("Set the room's temperature, from %d to %d °C. Boards take minutes of virtual time to follow.",
			room.ColdestCelsius, room.HottestCelsius),
		Example:           "  isrsim ambient 45\n  isrsim ambient -5",
		Annotations:       map[string]string{takesNegative: ""},
		ValidArgsFunction: arguments(),
		RunE: func(cmd *cobra.Command, args []string) error {
			celsius, err := strconv.ParseFloat(strings.TrimRight(args[0], " °Cc"), 64)
			if err != nil || math.IsNaN(celsius) || math.IsInf(celsius, 0) {
				return usagef("ambient %.40q: give degrees Celsius, such as 45 or 22.5", args[0])
			}
			return act(cmd, e, api.Ambient, api.AmbientRequest{Celsius: celsius})
		},
	}
}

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
