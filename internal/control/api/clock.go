package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/isrsim/isrsim/internal/sim/input"
	"github.com/isrsim/isrsim/internal/sim/loop"
)

// DefaultWait is how much virtual time a wait lets pass before it gives up.
const DefaultWait = Duration(30 * time.Minute)

type WaitRequest struct {
	Timeout *Duration `json:"timeout,omitempty" doc:"In virtual time; 30m if left out"`
	Skip    bool      `json:"skip,omitempty" doc:"Skip ahead under any clock, and do not wait for a running one"`
}

var Wait = action("/v1/wait", "Wait until no boot, link training or sweep is under way", func(ctx context.Context, s *Server, in WaitRequest) (LabStatus, error) {
	limit := *cmp.Or(in.Timeout, new(DefaultWait))
	wait := s.Loop.Wait
	if in.Skip {
		wait = s.Loop.Settle
	}
	err := wait(ctx, time.Duration(limit))
	if errors.Is(err, loop.ErrUnsettled) {
		err = fmt.Errorf("the lab has not settled in %v of virtual time; `isrsim events` shows what keeps it busy", limit)
	}
	return s.statusAfter(ctx, err)
})

type AdvanceRequest struct {
	By    Duration `json:"by"`
	Total bool     `json:"total,omitempty" doc:"Count from the start of the lab. If more has passed already, nothing happens"`
}

var Advance = action("/v1/advance", "Move virtual time on, under any clock", func(ctx context.Context, s *Server, in AdvanceRequest) (LabStatus, error) {
	span, err := loop.Get(s.Loop, func() (time.Duration, error) {
		if in.Total {
			return max(time.Duration(in.By)-s.Lab.Clock.Elapsed(), 0), nil
		}
		return time.Duration(in.By), nil
	})
	return s.statusAfter(ctx, cmp.Or(err, s.Loop.Advance(ctx, span)))
})

type ClockRequest struct {
	Clock string `json:"clock" doc:"real, manual or a factor such as 60x"`
}

var SetClock = action("/v1/clock", "Pause the clock or change its speed", onModel(func(s *Server, in ClockRequest) (LabStatus, error) {
	pace, err := loop.ParsePace(in.Clock)
	if err != nil {
		return LabStatus{}, Invalid(err)
	}
	s.Loop.SetPace(pace)
	input.Remark(s.Lab.Clock.Door, input.API, input.Pace, "", pace.String())
	return s.status(input.API), nil
}))

func (s *Server) statusAfter(ctx context.Context, err error) (LabStatus, error) {
	if err != nil {
		return LabStatus{}, err
	}
	return loop.Get(s.Loop, func() (LabStatus, error) { return s.status(input.SourceOf(ctx)), nil })
}
