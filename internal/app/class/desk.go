package class

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/isrsim/isrsim/internal/base/suggest"
	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/lab/fault"
	"github.com/isrsim/isrsim/internal/verdict/scenario"
)

// The instructor's operations, for the page and the commands.
var (
	Assign = api.Post[Assignment, []Assigned]("/class/assign", "Start an exercise at some seats or all")
	// Seats also brings each seat's results on disk up to date.
	Seats = api.Get[api.None, []SeatView]("/class/seats", "See how far each seat has come")
	Stop  = api.Post[api.None, api.Done]("/class/stop", "Stop the class")
)

// desk serves the instructor, and asks for no token.
func (c *Class) desk() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /class/seats", answer(c.overview))
	mux.Handle("GET /class/choices", answer(c.choices))
	mux.Handle("POST /class/assign", answer(c.assign))
	mux.Handle("POST /class/watch", answer(c.watch))
	mux.Handle("POST /class/stop", answer(func(context.Context, api.None) (api.Done, error) {
		time.AfterFunc(100*time.Millisecond, c.stop) // so that this answer leaves first
		return api.Done{Message: "the class is stopping"}, nil
	}))
	mux.HandleFunc("GET /class/results.csv", func(w http.ResponseWriter, r *http.Request) {
		_, _ = c.overview(r.Context(), api.None{}) // which cannot fail
		w.Header().Set("Content-Type", "text/csv; charset=utf-8")
		w.Header().Set("Content-Disposition", `attachment; filename="results.csv"`)
		_ = c.plan.WriteCSV(w) // it fails only if the page has gone, and an unread seat has a row that says so
	})
	return mux
}

func answer[In, Out any](handle func(context.Context, In) (Out, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var in In
		decoder := json.NewDecoder(http.MaxBytesReader(w, r.Body, api.MaxRequestBytes))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&in); err != nil && !errors.Is(err, io.EOF) {
			api.Refuse(w, api.Invalid(err))
			return
		}
		out, err := handle(r.Context(), in)
		if err != nil {
			api.Refuse(w, err)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(out) // fails only if the caller has gone
	}
}

// atEach works on all seats at once, so that a slow one holds up no other.
func atEach[T any](seats []*seat, work func(int, *seat) T) []T {
	outcomes := make([]T, len(seats))
	var working sync.WaitGroup
	for index, s := range seats {
		working.Go(func() { outcomes[index] = work(index, s) })
	}
	working.Wait()
	return outcomes
}

// named returns seats by their names, or all for none.
func (c *Class) named(names []string) (seats []*seat, err error) {
	if len(names) == 0 {
		return c.seats, nil
	}
	var known []string
	for _, s := range c.seats {
		known = append(known, s.Name)
	}
	for _, name := range names {
		index := slices.IndexFunc(known, func(other string) bool { return strings.EqualFold(other, tidy(name)) })
		if index < 0 {
			return nil, suggest.Unknown("seat", name, slices.Values(known))
		}
		if !slices.Contains(seats, c.seats[index]) {
			seats = append(seats, c.seats[index])
		}
	}
	return seats, nil
}

type choices struct {
	Exercises []scenario.Entry `json:"exercises"`
	Levels    []string         `json:"levels"`
	Faults    []fault.Kind     `json:"faults"`
}

func (c *Class) choices(context.Context, api.None) (choices, error) {
	return choices{c.library.Offered(nil, false), scenario.Level("").Choices(), fault.Kinds()}, nil
}

type watchRequest struct {
	Seat string `json:"seat"`
}

type watched struct {
	Console string `json:"console"`
}

func (c *Class) watch(_ context.Context, in watchRequest) (watched, error) {
	seats, err := c.named([]string{in.Seat})
	if err != nil {
		return watched{}, err
	}
	return watched{seats[0].screen.String()}, nil
}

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
