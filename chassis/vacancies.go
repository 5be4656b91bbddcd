package chassis

import (
	"fmt"
	"slices"

	"github.com/isrsim/isrsim/boards"
	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/sim/event"
)

// loss says what the chassis goes without while the slot's part is missing or out of service, or returns "".
// Fans and PSUs have alarms of their own, and a server is no part of the switch.
func (s *Slot) loss() string {
	switch s.spec.Kind {
	case hwprofiles.Management:
		return "management is not redundant"
	case hwprofiles.Fabric:
		return "fabric capacity is reduced"
	case hwprofiles.Control:
		return "the management ports are lost"
	case hwprofiles.Line, hwprofiles.Router, hwprofiles.Interconnect:
		// These are bought as they are needed, so a slot that has never been filled has lost nothing.
		if s.used {
			return "its ports are lost"
		}
	}
	return ""
}

// findLoss raises the alarm for a part that is sound, for all that is known, and yet does no work.
func (s *Slot) findLoss() {
	loss := s.loss()
	if loss == "" {
		return
	}
	switch s.Condition() {
	case Empty:
		if !s.Acknowledged() {
			s.chassis.raise(event.Warning, s.Name(), "missing: "+loss)
		}
	case Disabled:
		s.chassis.raise(event.Warning, s.Name(), "switched off: "+loss)
	case Condition(boards.Released):
		s.chassis.raise(event.Warning, s.Name(), "released: "+loss)
	}
}

// Acknowledged reports that an operator has said that the slot is meant to stay empty.
func (s *Slot) Acknowledged() bool { return slices.Contains(s.chassis.config.EmptySlots, s.spec.Name) }

// Acknowledge says that an empty slot is meant to stay so, which ends its alarm, or takes that back.
// It is a setting, and lasts until a part is put in.
func (s *Slot) Acknowledge(meant bool) error {
	switch {
	case meant && s.part != nil:
		return fmt.Errorf("%s is not empty; pull its part first", s.Name())
	case meant && (s.spec.Kind == hwprofiles.FanUnit || s.spec.Kind == hwprofiles.PSU):
		return fmt.Errorf("%s cannot be acknowledged: the alarms for cooling and power stand until they are mended", s.Name())
	case meant == s.Acknowledged():
		return nil
	}
	return s.chassis.Configure(func(config *Config) error {
		config.EmptySlots = slices.DeleteFunc(config.EmptySlots, func(name string) bool { return name == s.spec.Name })
		if meant {
			config.EmptySlots = append(config.EmptySlots, s.spec.Name)
		}
		return nil
	})
}

// endAcknowledgement is for a slot that turns out to be in use, so that the loss of its part is not passed over.
func (s *Slot) endAcknowledgement() {
	if err := s.Acknowledge(false); err != nil {
		s.chassis.Record(event.Warning, event.Config, s.Name(), "still acknowledged as empty: "+err.Error())
	}
}
