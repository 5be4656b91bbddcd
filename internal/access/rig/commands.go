package rig

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/access/i2c"
	"github.com/isrsim/isrsim/internal/base/suggest"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/param"
	"github.com/isrsim/isrsim/internal/lab/room"
	"github.com/isrsim/isrsim/internal/sim/input"
)

// maxTransferBytes is how much one transfer may read, so that its answer is a line of bounded length.
const maxTransferBytes = 256

// power is a level, and without one reads the outlet.
func (s *session) power(args []string) (string, error) {
	if len(args) == 1 {
		outlet, err := s.lab.Outlet(args[0])
		return map[bool]string{false: "0", true: "1"}[outlet.On], err
	}
	return "", s.eachLevel(args, lab.OutletItems, func(target lab.Target, on bool) error {
		outlet, err := s.lab.Outlet(target.Name)
		if err != nil || outlet.On == on {
			return err
		}
		return s.do(lab.Power{Target: outlet.Name, Action: map[bool]lab.PowerAction{false: lab.PowerOff, true: lab.PowerOn}[on]})
	})
}

func (s *session) ambient(args []string) (string, error) {
	celsius, err := parseNumber(args[0], room.ColdestCelsius, room.HottestCelsius)
	if err != nil || celsius == s.lab.Ambient() {
		return "", err
	}
	return "", s.do(lab.Ambient{Celsius: lab.Celsius(celsius)})
}

// fault answers with the number of each fault that it has added.
func (s *session) fault(args []string) (string, error) {
	settings := param.Values{}
	for _, word := range args[2:] {
		name, value, isSetting := strings.Cut(word, "=")
		if _, twice := settings[name]; !isSetting || twice {
			return "", fmt.Errorf("%.40q is not a setting such as for=30s, or is given twice", word)
		}
		settings[name] = value
	}
	result, err := s.lab.Do(input.Rig, lab.AddFault{Kind: args[0], Target: args[1], Params: settings})
	var numbers []string
	for _, added := range result.Faults {
		numbers = append(numbers, strconv.Itoa(added.ID))
	}
	return strings.Join(numbers, " "), err
}

func (s *session) clear(args []string) (string, error) {
	if strings.EqualFold(args[0], "all") {
		return "", s.do(lab.ClearFaults{All: true})
	}
	id, err := strconv.Atoi(args[0])
	if err != nil || id < 1 {
		return "", fmt.Errorf("%.20q is not a fault's number, or all", args[0])
	}
	return "", s.do(lab.ClearFaults{ID: id})
}

func (s *session) read(args []string) (string, error) {
	owner, _, _ := strings.Cut(args[0], "/")
	c, err := s.lab.Chassis(owner)
	if err != nil {
		return "", err
	}
	var names []string
	for _, sensor := range c.Sensors() {
		names = append(names, sensor.Name)
		if strings.EqualFold(sensor.Name, args[0]) {
			return describe(sensor), nil
		}
	}
	return "", suggest.Unknown("sensor", args[0], slices.Values(names))
}

func describe(sensor chassis.Sensor) string {
	return strconv.FormatFloat(sensor.Value, 'f', -1, 64) + " " + string(sensor.Unit) + " " + string(sensor.State)
}

// Bus returns a chassis's service bus, which belongs to the model's goroutine.
func (l *Link) Bus(c *chassis.Chassis) *i2c.Bus { return l.buses[c] }

func (s *session) transfer(args []string) (string, error) {
	c, err := s.lab.Chassis(args[0])
	if err != nil {
		return "", err
	}
	messages, err := i2c.Parse(args[1:])
	if err != nil {
		return "", err
	}
	asked := 0
	for _, message := range messages {
		if message.Read {
			asked += message.Length
		}
	}
	if asked > maxTransferBytes {
		return "", fmt.Errorf("a transfer on the rig link reads at most %d bytes", maxTransferBytes)
	}
	read, failed := s.Bus(c).Transfer(input.Rig, messages)
	if failed != nil {
		return "", errors.New(string(failed.Failure) + ": " + failed.Text)
	}
	return fmt.Sprintf("% x", read), nil
}
