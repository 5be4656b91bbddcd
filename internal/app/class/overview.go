package class

import (
	"context"
	"errors"
	"time"

	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/verdict/scenario"
)

// seatState says whether a seat's lab answers.
type seatState string

const (
	seatStarting seatState = "starting"
	seatUp       seatState = "up"
	seatBusy     seatState = "busy"
)

// SeatView is a line of the instructor's page.
type SeatView struct {
	Entry
	Path     string    `json:"path"`
	State    seatState `json:"state"`
	Restarts int64     `json:"restarts"`
	// Attempt is the running one, or nil.
	Attempt *scenario.Attempt `json:"attempt,omitempty"`
}

// overviewTimeout is how long the instructor's page waits for a seat.
const overviewTimeout = 2 * time.Second

func (c *Class) overview(ctx context.Context, _ api.None) ([]SeatView, error) {
	ctx, cancel := context.WithTimeout(ctx, overviewTimeout)
	defer cancel()
	return atEach(c.seats, func(_ int, s *seat) SeatView {
		view := SeatView{Entry: c.plan.entry(s.Place), Path: s.path(), State: seatStarting, Restarts: s.restarts.Load()}
		if !s.up.Load() {
			return view
		}
		attempt, err := scenario.ReadProgress.Call(ctx, s.client(), api.None{})
		view.State = seatUp
		if err == nil {
			view.Attempt = &attempt
		} else if _, noExercise := errors.AsType[*api.Error](err); !noExercise {
			view.State = seatBusy
		}
		return view
	}), nil
}
