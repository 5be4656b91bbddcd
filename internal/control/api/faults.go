package api

import (
	"context"

	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/fault"
)

// AddedFaults is the fault that was added, or the first of a range's.
type AddedFaults struct {
	lab.FaultStatus
	Others []lab.FaultStatus `json:"others,omitempty" doc:"Those of a range's other targets"`
}

var AddFault = action("/v1/faults", "Add a fault", func(ctx context.Context, s *Server, in lab.AddFault) (AddedFaults, error) {
	result, err := s.Do(ctx, in)
	if err != nil {
		return AddedFaults{}, err
	}
	return AddedFaults{result.Faults[0], result.Faults[1:]}, nil
})

var Faults = view("/v1/faults", "List the faults", onModel(func(s *Server, _ None) ([]lab.FaultStatus, error) {
	return s.Lab.Faults(), nil
}))

var _ = view("/v1/faults/kinds", "List the kinds of fault", func(context.Context, *Server, None) ([]fault.Kind, error) {
	return fault.Kinds(), nil
})

var ClearFaults = action("/v1/faults/clear", "End faults without a repair", func(ctx context.Context, s *Server, in lab.Selection) ([]lab.FaultStatus, error) {
	result, err := s.Do(ctx, lab.ClearFaults(in))
	return append([]lab.FaultStatus{}, result.Faults...), err
})
