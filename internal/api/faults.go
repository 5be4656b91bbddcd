package api

import (
	"context"
	"errors"

	labfault "github.com/isrsim/isrsim/internal/lab/fault"
	"github.com/isrsim/isrsim/internal/lab/param"

	"github.com/isrsim/isrsim/internal/lab"
)

// FaultRequest asks for one fault.
type FaultRequest struct {
	Kind string `json:"kind" maxLength:"64" example:"bad-cable"`
	TargetRequest
	Params map[string]string `json:"params,omitempty" maxProperties:"32" doc:"Settings, as /v1/faults/kinds lists them. Each value is a string, as on the command line"`
}

// AddFault puts a fault into a part or a cable.
var AddFault = action("/v1/faults", "Add a fault", inWorld(func(s *Server, in FaultRequest) (lab.FaultStatus, error) {
	fault, err := s.Lab.AddFault(lab.FaultSpec{Kind: in.Kind, Target: in.Target, Params: in.Params})
	if err != nil {
		return lab.FaultStatus{}, settingRefusal(err)
	}
	return fault.Status(), nil
}))

func settingRefusal(err error) error {
	if _, never := errors.AsType[*param.SettingError](err); never {
		return invalid(err)
	}
	return err
}

// Faults lists the faults that have not ended.
var Faults = view("/v1/faults", "List the faults", inWorld(func(s *Server, _ None) ([]lab.FaultStatus, error) {
	return s.Lab.Faults(), nil
}))

var _ = view("/v1/faults/kinds", "List the kinds of fault", func(context.Context, *Server, None) ([]labfault.Kind, error) {
	return labfault.Kinds(), nil
})

// Selection picks one fault or flow by its number, or all.
type Selection struct {
	ID  int  `json:"id,omitempty" minimum:"1"`
	All bool `json:"all,omitempty"`
}

// endSelected ends what a request selects, and returns what that was.
func endSelected[T any](in Selection, one func(int) (T, error), all func() []T) ([]T, error) {
	switch {
	case in.All == (in.ID != 0):
		return nil, invalid(errors.New("give either an id or all"))
	case in.All:
		return all(), nil
	}
	ended, err := one(in.ID)
	return []T{ended}, err
}

// ClearFaults ends faults without a repair.
var ClearFaults = action("/v1/faults/clear", "End faults without a repair", inWorld(func(s *Server, in Selection) ([]lab.FaultStatus, error) {
	return endSelected(in, s.Lab.ClearFault, s.Lab.ClearFaults)
}))
