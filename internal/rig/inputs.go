package rig

import (
	"cmp"
	"path"
	"strings"
	"time"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/lab"
)

// Inputs are levels, not edges: a rig may repeat one, as it will after a restart or a bounce.

func (s *session) press(args []string) (_ string, err error) {
	var milliseconds float64
	if len(args) > 1 {
		if milliseconds, err = parseNumber(args[1], 0, float64(longestHold.Milliseconds())); err != nil {
			return "", err
		}
	}
	_, err = s.lab.Press(args[0], time.Duration(milliseconds*float64(time.Millisecond)))
	return "", err
}

// button times a real finger. A latch acts when it goes down, a reset button when it is let go.
func (s *session) button(args []string) (string, error) {
	target, down, err := s.level(args, chassis.ButtonItem)
	name := strings.ToLower(cmp.Or(target.Name, args[0]))
	since, wasDown := s.held[name]
	if err != nil {
		// The button may have left with its part while it was down.
		if wasDown && args[1] == "0" {
			delete(s.held, name)
			return "", nil
		}
		return "", err
	}
	switch {
	case down == wasDown:
	case down:
		s.held[name] = s.lab.Clock.Now()
		if target.Button == chassis.LatchButton {
			_, err = s.lab.Press(target.Name, 0)
		}
	default:
		delete(s.held, name)
		if target.Button != chassis.LatchButton {
			_, err = s.lab.LetGo(target.Name, s.lab.Clock.Now().Sub(since))
		}
	}
	return "", err
}

func (s *session) present(args []string) (string, error) {
	target, present, err := s.level(args, chassis.PartItem)
	switch {
	case err != nil:
	case present && target.Slot.Connected() == nil:
		_, err = s.lab.Insert(target.Name, lab.Insertion{})
	case !present && target.Slot.Part() != nil:
		_, err = s.lab.Pull(target.Name)
	}
	return "", err
}

func (s *session) plugged(args []string) (string, error) {
	target, plugged, err := s.level(args, chassis.SocketItem, chassis.PartItem, chassis.JackItem)
	switch {
	case err != nil, plugged == s.isPlugged(target):
	case plugged:
		_, err = s.lab.Plug(target.Name, "")
	default:
		_, err = s.lab.Unplug(target.Name)
	}
	return "", err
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

func (s *session) level(args []string, kinds ...chassis.ItemKind) (lab.Target, bool, error) {
	level, err := parseLevel(args[1])
	if err != nil {
		return lab.Target{}, false, err
	}
	target, err := s.lab.Resolve(args[0], kinds...)
	return target, level, err
}

func (s *session) sensor(args []string) (string, error) {
	input, err := s.sensors.find(args[0])
	if err != nil {
		return "", err
	}
	if args[1] == "model" {
		input.release()
		return "", nil
	}
	return "", input.feed(args[1], 1)
}
