// Package rig joins the lab to real equipment: a line protocol by which a
// microcontroller or test stand drives inputs and is told of outputs, and
// sensors that follow files. docs/reference/rig.md specifies the protocol.
package rig

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/isrsim/isrsim/internal/base/suggest"
)

// greeting ends with the version of the protocol. A later one only adds to it.
const greeting = "isrsim-rig 1"

const (
	maxLineBytes = 256
	maxHold      = time.Hour
)

// command is one thing that a rig can ask. run is called on the model's goroutine, and may return more to say after "ok".
type command struct {
	name, usage string
	run         func(s *session, args []string) (string, error)
}

var commands = []command{
	{"hello", "", func(*session, []string) (string, error) { return greeting, nil }},
	{"press", "BUTTON [MILLISECONDS]", (*session).press},
	{"button", "BUTTON 1|0", (*session).button},
	{"present", "PART 1|0", (*session).present},
	{"plugged", "PORT|PSU 1|0", (*session).plugged},
	{"sensor", "SENSOR VALUE|model", (*session).sensor},
	{"watch", "NAME", (*session).watch},
	{"unwatch", "", (*session).unwatch},
	{"power", "OUTLET [1|0]", (*session).power},
	{"ambient", "CELSIUS", (*session).ambient},
	{"fault", "KIND TARGET [SETTING=VALUE...]", (*session).fault},
	{"clear", "ID|all", (*session).clear},
	{"read", "SENSOR", (*session).read},
	{"readings", "NAME", (*session).watchReadings},
	{"i2c", "CHASSIS MESSAGE...", (*session).transfer},
	{"pace", "BYTES MILLISECONDS", (*session).pace},
}

// execute runs one line on the model's goroutine, and returns its answer.
func (s *session) execute(line string) string {
	more, err := s.dispatch(strings.Fields(line))
	if err != nil {
		return "error " + err.Error()
	}
	return strings.TrimSpace("ok " + more)
}

func (s *session) dispatch(words []string) (string, error) {
	var names []string
	for _, c := range commands {
		names = append(names, c.name)
		if !strings.EqualFold(c.name, words[0]) {
			continue
		}
		most := len(strings.Fields(c.usage))
		if given := len(words) - 1; given > most && !strings.Contains(c.usage, "...") || given < most-strings.Count(c.usage, "[") {
			return "", errors.New(strings.TrimSpace("usage: " + c.name + " " + c.usage))
		}
		return c.run(s, words[1:])
	}
	return "", suggest.Unknown("command", words[0], slices.Values(names))
}

func parseLevel(word string) (bool, error) {
	if word != "1" && word != "0" {
		return false, fmt.Errorf("%.20q is not 1 or 0", word)
	}
	return word == "1", nil
}

func parseNumber(word string, least, most float64) (float64, error) {
	value, err := strconv.ParseFloat(word, 64)
	if err != nil || math.IsNaN(value) || value < least || value > most {
		return 0, fmt.Errorf("%.20q is not a number from %g to %g", word, least, most)
	}
	return value, nil
}
