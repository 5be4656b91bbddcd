package console

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/api"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/labfile"
	"github.com/isrsim/isrsim/internal/yamlfile"
	"github.com/isrsim/isrsim/sensors"
)

func (e *env) replaceCommand() *cobra.Command {
	return &cobra.Command{
		Use: "replace PART|PORT|HOST", Short: "Swap in a new part, cable or host adapter",
		Long: "Swap a part, a port's cable or a host's adapter for a new one of the same model. It has a new serial number, " +
			"new GUIDs and none of the old one's defects. A board with a latch is released first.",
		Example:           "  isrsim replace sw1/line3\n  isrsim replace sw1/line3/7\n  isrsim replace h17\n  isrsim replace 'sw1/blade[1-16]'",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: arguments(e.names(chassis.PartItem, chassis.SocketItem, lab.HostItem)),
		RunE: func(cmd *cobra.Command, args []string) error {
			targets, err := labfile.Expand(args[0])
			if err != nil {
				return usageError{err}
			}
			for _, target := range targets {
				if err := act(cmd, e, api.Replace, api.TargetRequest{Target: target}); err != nil {
					return err
				}
			}
			return nil
		},
	}
}

func (e *env) cleanCommand() *cobra.Command {
	return &cobra.Command{
		Use: "clean CHASSIS", Short: "Take away whatever covers the air intake",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: arguments(e.names(lab.ChassisItem)),
		RunE: func(cmd *cobra.Command, args []string) error {
			return act(cmd, e, api.Clean, api.TargetRequest{Target: args[0]})
		},
	}
}

func (e *env) powerCommand() *cobra.Command {
	actions := []string{string(lab.PowerOn), string(lab.PowerOff), string(lab.PowerCycle)}
	return &cobra.Command{
		Use: "power on|off|cycle HOST|CHASSIS", Short: "Switch a host or a chassis",
		Long:              "Switch a host, or the rack's feed to a chassis. A chassis that loses power loses its tables and counters, and keeps its flash.",
		Example:           "  isrsim power cycle h17\n  isrsim power off sw1",
		Args:              cobra.ExactArgs(2),
		ValidArgsFunction: arguments(words(actions...), e.names(lab.ChassisItem, lab.HostItem)),
		RunE: func(cmd *cobra.Command, args []string) error {
			action := strings.ToLower(args[0])
			if !slices.Contains(actions, action) {
				return usagef("power %.40q: say on, off or cycle, and then the host or chassis", args[0])
			}
			return act(cmd, e, api.Power, api.PowerRequest{TargetRequest: api.TargetRequest{Target: args[1]}, Action: lab.PowerAction(action)})
		},
	}
}

func (e *env) ambientCommand() *cobra.Command {
	return &cobra.Command{
		Use: "ambient CELSIUS", Short: "Set the room's temperature",
		Long: fmt.Sprintf("Set the room's temperature, from %d to %d °C. Boards take minutes of virtual time to follow.",
			lab.ColdestCelsius, lab.HottestCelsius),
		Example:           "  isrsim ambient 45\n  isrsim ambient -5",
		Annotations:       map[string]string{takesNegative: ""},
		Args:              cobra.ExactArgs(1),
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

func (e *env) i2cCommand() *cobra.Command {
	return &cobra.Command{
		Use: "i2c [CHASSIS]", Short: "Read identity, temperatures, fans and PSUs over the service cable",
		Long:              "Read a chassis as a cable on its I²C port would. It needs power, but no management card: this is the way into an externally managed switch.",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: arguments(e.names(lab.ChassisItem)),
		RunE: func(cmd *cobra.Command, args []string) error {
			return report(cmd, e, api.I2C, api.ChassisRequest{Chassis: optional(args, 0)}, e.showI2C)
		},
	}
}

func (e *env) showI2C(read api.I2CReport) {
	rows := e.table()
	rows.row("product", read.Product)
	rows.row("serial", read.Serial)
	rows.row("GUID", read.GUID)
	section := func(headings ...string) {
		rows.flush()
		fmt.Fprintln(e.Out)
		rows = e.table(headings...)
	}
	section("PART", "MODEL", "SERIAL", "STATE", "FIRMWARE", "GUIDS")
	for _, board := range read.Boards {
		rows.row(board.Name, cmp.Or(board.Model, "-"), cmp.Or(board.Serial, "-"), string(board.Condition),
			cmp.Or(board.Firmware, "-"), cmp.Or(strings.Join(board.GUIDs, " "), "-"))
	}
	section("SENSOR", "VALUE", "STATE")
	for _, readings := range []map[string]sensors.Reading{read.Temperatures, read.Fans} {
		for _, name := range sortedNames(readings) {
			rows.row(name, fmt.Sprint(readings[name].Value, " ", readings[name].Unit), string(readings[name].State))
		}
	}
	if len(read.PSUs) > 0 {
		section("PSU", "MODEL", "SERIAL", "STATE", "OUTPUT")
		for _, psu := range read.PSUs {
			rows.row(psu.Name, cmp.Or(psu.Model, "-"), cmp.Or(psu.Serial, "-"), string(psu.Condition), fmt.Sprint(psu.Watts, " W"))
		}
		if read.Redundant {
			section("power is redundant")
		} else {
			section("power is not redundant")
		}
	}
	rows.flush()
}

// loadProfiles returns the built-in models and those of the user's files, and the files' text.
func loadProfiles(paths []string) (catalog *hwprofiles.Catalog, texts [][]byte, err error) {
	catalog = hwprofiles.Builtin()
	for _, path := range paths {
		content, err := yamlfile.Read(path)
		if err != nil {
			return nil, nil, fmt.Errorf("--profile: %w", err)
		}
		if catalog, err = catalog.Load(path, content); err != nil {
			return nil, nil, err
		}
		texts = append(texts, content)
	}
	return catalog, texts, nil
}
