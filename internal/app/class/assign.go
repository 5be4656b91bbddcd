package class

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/verdict/scenario"
)

// Assignment asks for an exercise, or with a name such as drill-expert for a drill. PlainLab ends the exercise.
type Assignment struct {
	Exercise string `json:"exercise"`
	// Seats are all if there are none.
	Seats []string `json:"seats,omitempty"`
	// Seed is that of the first of these seats, and the others count on. It is drawn if it is left out.
	Seed *uint64 `json:"seed,omitempty"`
}

// Assigned is how that went at one seat.
type Assigned struct {
	Seat     string `json:"seat"`
	Exercise string `json:"exercise"`
	Seed     uint64 `json:"seed"`
	Error    string `json:"error,omitempty"`
}

// PlainLab is assigned to give a seat the class's own lab again.
const PlainLab = "plain-lab"

// drawnSeeds keeps a seed short enough to be read out.
const drawnSeeds = 900_000

func (c *Class) assign(ctx context.Context, in Assignment) ([]Assigned, error) {
	seats, err := c.named(in.Seats)
	if err != nil {
		return nil, err
	}
	first := *cmp.Or(in.Seed, new(1+rand.Uint64N(drawnSeeds)))
	name := strings.ToLower(in.Exercise)
	if name == PlainLab {
		return atEach(seats, func(_ int, s *seat) Assigned { return s.leaveExercise(ctx) }), nil
	}
	level, isDrill := scenario.DrillLevel(name)
	if !isDrill {
		if _, err := c.library.Named(name, first); err != nil {
			return nil, err
		}
	}
	return atEach(seats, func(index int, s *seat) Assigned {
		done := Assigned{Seat: s.Name, Exercise: name, Seed: first + uint64(index)}
		var err error
		if isDrill {
			_, err = scenario.StartDrill.Call(ctx, s.client(), scenario.DrillRequest{Level: level, Seed: &done.Seed})
		} else {
			_, err = scenario.StartExercise.Call(ctx, s.client(), scenario.StartRequest{Name: name, Seed: &done.Seed})
		}
		if err == nil {
			// The seat answers this once the new lab is up, or has come back with the old one.
			if ticket, _ := scenario.ReadTicket.Call(ctx, s.client(), api.None{}); ticket.Name != name || ticket.Seed != done.Seed {
				err = fmt.Errorf("it did not start: %s", s.lastLogLine())
			}
		}
		if err != nil {
			done.Error = err.Error()
		}
		return done
	}), nil
}

func (s *seat) leaveExercise(ctx context.Context) Assigned {
	status, err := api.Status.Call(ctx, s.client(), api.None{})
	if err == nil && status.Exercise {
		_, err = scenario.LeaveExercise.Call(ctx, s.client(), api.None{})
	}
	if err == nil {
		_, err = api.Status.Call(ctx, s.client(), api.None{}) // which waits for the new lab
	}
	done := Assigned{Seat: s.Name, Exercise: PlainLab}
	if err != nil {
		done.Error = err.Error()
	}
	return done
}
