package api

import (
	"context"
	"slices"

	"github.com/danielgtaylor/huma/v2"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/sim/input"
)

// Conceals reports whether a request gets only what someone in the machine room could see. That goes, during an
// exercise, for a trainee and for the front panel: they have to find the cause with the CLI and the host tools.
func (s *Server) Conceals(ctx context.Context) bool {
	return s.IsExercise.Load() && (IsTrainee(ctx) || input.SourceOf(ctx) == input.Panel)
}

// seeingInside are the routes of which nothing would be left.
var seeingInside = []string{"/v1/port", "/v1/sensors", "/v1/events", "/v1/events/stream", "/v1/i2c"}

func (s *Server) checkVisible(ctx context.Context, path string) error {
	if s.Conceals(ctx) && slices.Contains(seeingInside, path) {
		return huma.Error403Forbidden("during an exercise this is hidden; ask the switch's CLI or a host tool")
	}
	return nil
}

// concealing is an answer of which such a request gets a part.
type concealing interface{ conceal() }

func (s *LabStatus) conceal() {
	s.Lab = "exercise" // its own name may be that of the cause
	for index := range s.Chassis {
		s.Chassis[index].Alarms = 0
	}
}

func (v *ChassisViews) conceal() {
	v.hideCauses()
	for index := range v.Others {
		v.Others[index].hideCauses()
	}
}

// fitted stands for every condition that cannot be told from outside a part.
const fitted chassis.Condition = "fitted"

func (v *ChassisView) hideCauses() {
	v.Alarms = []chassis.Alarm{}
	for index, slot := range v.Slots {
		if slot.Condition != chassis.Empty && slot.Condition != chassis.Unseated {
			v.Slots[index].Condition = fitted
		}
		for port := range slot.Ports {
			slot.Ports[port].State = ""
		}
	}
}
