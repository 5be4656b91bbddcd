package rig

import (
	"cmp"
	"path"
	"strings"
	"time"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/sim/input"
)

// Inputs are levels, not edges: a rig may repeat one, as it will after a restart or a bounce.

func (s *session) press(args []string) (_ string, err error) {
	var milliseconds float64
	if len(args) > 1 {
		milliseconds, err = parseNumber(args[1], 0, float64(maxHold.Milliseconds()))
		if err != nil {
			return "", err
		}
	}
	return "", s.do(lab.Press{Target: args[0], Hold: text.Span(milliseconds * float64(time.Millisecond))})
}

func (s *session) do(action lab.Action) error {
	_, err := s.lab.Do(input.Rig, action)
	return err
}

// button times a real finger. A latch acts when it goes down, a reset button when it is let go.
func (s *session) button(args []string) (string, error) {
	down, err := parseLevel(args[1])
	if err != nil {
		return "", err
	}
	target, err := s.lab.Resolve(args[0], chassis.ButtonItem)
	name := strings.ToLower(cmp.Or(target.Name, args[0]))
	since, wasDown := s.held[name]
	switch {
	case err != nil && wasDown && !down: // the button has left with its part while it was down
		delete(s.held, name)
		return "", nil
	case err != nil, down == wasDown:
	case down:
		s.held[name] = s.lab.Clock.Now()
		if target.Button == chassis.LatchButton {
			err = s.do(lab.Press{Target: target.Name})
		}
	default:
		delete(s.held, name)
		if target.Button != chassis.LatchButton {
			err = s.do(lab.LetGo{Target: target.Name, Held: text.Span(min(s.lab.Clock.Now().Sub(since), maxHold))})
		}
	}
	return "", err
}

func (s *session) present(args []string) (string, error) {
	return "", s.eachLevel(args, []chassis.ItemKind{chassis.PartItem}, func(target lab.Target, present bool) error {
		switch {
		case present && target.Slot.Connected() == nil:
			return s.do(lab.Insert{Target: target.Name})
		case !present && target.Slot.Part() != nil:
			return s.do(lab.Pull{Target: target.Name})
		}
		return nil
	})
}

func (s *session) plugged(args []string) (string, error) {
	return "", s.eachLevel(args, []chassis.ItemKind{chassis.SocketItem, chassis.PartItem, chassis.JackItem}, func(target lab.Target, plugged bool) error {
		switch {
		case plugged == s.isPlugged(target):
			return nil
		case plugged:
			return s.do(lab.Plug{Target: target.Name})
		default:
			return s.do(lab.Unplug{Target: target.Name})
		}
	})
}

// eachLevel brings each target of a range to a level, up to the first that refuses.
func (s *session) eachLevel(args []string, kinds []chassis.ItemKind, set func(lab.Target, bool) error) error {
	level, err := parseLevel(args[1])
	if err != nil {
		return err
	}
	targets, err := s.lab.ResolveAll(args[0], kinds...)
	for index := 0; err == nil && index < len(targets); index++ {
		err = set(targets[index], level)
	}
	return err
}

func (s *session) isPlugged(target lab.Target) bool {
	switch target.Kind {
	case chassis.PartItem:
		return target.Slot.Corded()
	case chassis.JackItem:
		return target.Slot.Patched(path.Base(target.Name))
	default:
		return s.lab.CableAt(target.Socket()).PluggedInto(target.Socket())
	}
}

func (s *session) sensor(args []string) (string, error) {
	sensor, err := s.sensors.find(args[0])
	if err != nil {
		return "", err
	}
	if args[1] == "model" {
		return "", s.sensors.submit(input.Rig, reading{Sensor: sensor.name})
	}
	return "", s.sensors.feed(sensor, args[1], 1)
}
