package class

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/isrsim/isrsim/internal/api"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/fault"
	"github.com/isrsim/isrsim/internal/labdir"
	"github.com/isrsim/isrsim/internal/labdir/labsocket"
	"github.com/isrsim/isrsim/internal/scenario"
	"github.com/isrsim/isrsim/internal/suggest"
)

// The instructor's operations, for the page and the commands.
var (
	Assign = api.Post[Assignment, []Assigned]("/class/assign", "Start an exercise at some seats or all")
	Stop   = api.Post[api.None, api.Done]("/class/stop", "Stop the class")
)

// NewClient returns a client of the class that runs in a folder.
func NewClient(dir labdir.Dir) (api.Client, error) {
	connection, err := labsocket.Dial(dir, controlSocket)
	if err != nil {
		return api.Client{}, fmt.Errorf("no class is running in %s; `isrsim class start` starts it", dir)
	}
	connection.Close()
	client := api.NewClient(dir)
	client.HTTP = &http.Client{Transport: &http.Transport{
		DialContext:       func(context.Context, string, string) (net.Conn, error) { return labsocket.Dial(dir, controlSocket) },
		DisableKeepAlives: true,
	}}
	return client, nil
}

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
	mux.HandleFunc("GET /class/results.csv", func(w http.ResponseWriter, _ *http.Request) {
		results, unread := c.plan.Results()
		w.Header().Set("Content-Type", "text/csv; charset=utf-8")
		w.Header().Set("Content-Disposition", `attachment; filename="results.csv"`)
		_, _ = io.WriteString(w, "\ufeff") // without it, spreadsheets guess another encoding
		_ = WriteCSV(w, results, unread)   // fails only if the page has gone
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

// asOwner is a seat's transport for the class's own requests.
type asOwner struct{ *http.Transport }

func (t asOwner) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set(roleHeader, string(lab.Owner))
	return t.Transport.RoundTrip(r)
}

func (s *seat) client() api.Client {
	client := api.NewClient(s.orders.Dir)
	client.HTTP = &http.Client{Transport: asOwner{s.transport}}
	return client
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

// seatView is a line of the instructor's page.
type seatView struct {
	Entry
	Path     string `json:"path"`
	State    string `json:"state"`
	Restarts int64  `json:"restarts"`
	// Attempt is the running one, or nil.
	Attempt *scenario.Attempt `json:"attempt,omitempty"`
}

// glanceTimeout is how long the instructor's page waits for a seat.
const glanceTimeout = 2 * time.Second

func (c *Class) overview(ctx context.Context, _ api.None) ([]seatView, error) {
	ctx, cancel := context.WithTimeout(ctx, glanceTimeout)
	defer cancel()
	return atEach(c.seats, func(_ int, s *seat) seatView {
		view := seatView{Entry: c.plan.entry(s.Place), Path: s.path(), State: "starting", Restarts: s.restarts.Load()}
		if !s.up.Load() {
			return view
		}
		attempt, err := scenario.ReadProgress.Call(ctx, s.client(), api.None{})
		if view.State = "up"; err == nil {
			view.Attempt = &attempt
		} else if _, noExercise := errors.AsType[*api.Error](err); !noExercise {
			view.State = "busy"
		}
		return view
	}), nil
}

type choices struct {
	Exercises []scenario.Entry `json:"exercises"`
	Levels    []string         `json:"levels"`
	Faults    []fault.Kind     `json:"faults"`
}

func (c *Class) choices(context.Context, api.None) (choices, error) {
	exercises, _ := c.library.List(nil) // `scenario list` names the files that are left out
	return choices{exercises, scenario.Level("").Choices(), fault.Kinds()}, nil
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

// Assignment asks for an exercise, or with a name such as drill-expert for a drill.
type Assignment struct {
	Exercise string `json:"exercise"`
	// Seats are all if there are none.
	Seats []string `json:"seats,omitempty"`
	// Seed is that of seat 1, and the others count on. It is drawn if it is left out.
	Seed *uint64 `json:"seed,omitempty"`
}

// Assigned is how that went at one seat.
type Assigned struct {
	Seat     string `json:"seat"`
	Exercise string `json:"exercise"`
	Seed     uint64 `json:"seed"`
	Error    string `json:"error,omitempty"`
}

// drawnSeeds keeps a seed short enough to be read out.
const drawnSeeds = 900_000

func (c *Class) assign(ctx context.Context, in Assignment) ([]Assigned, error) {
	seats, err := c.named(in.Seats)
	if err != nil {
		return nil, err
	}
	first := *cmp.Or(in.Seed, new(1+rand.Uint64N(drawnSeeds)))
	name := strings.ToLower(in.Exercise)
	level, isDrill := scenario.DrillLevel(name)
	if !isDrill {
		if _, err := c.library.Named(name, first); err != nil {
			return nil, err
		}
	}
	return atEach(seats, func(_ int, s *seat) Assigned {
		done := Assigned{Seat: s.Name, Exercise: name, Seed: first + uint64(s.Number-1)}
		var err error
		if isDrill {
			_, err = scenario.StartDrill.Call(ctx, s.client(), scenario.DrillRequest{Level: level, Seed: &done.Seed})
		} else {
			_, err = scenario.StartExercise.Call(ctx, s.client(), scenario.StartRequest{Name: name, Seed: &done.Seed})
		}
		if err == nil {
			// The seat answers this once the new lab is up, or has come back with the old one.
			if ticket, _ := scenario.ReadTicket.Call(ctx, s.client(), api.None{}); ticket.Name != name || ticket.Seed != done.Seed {
				err = fmt.Errorf("it did not start: %s", s.lastWords())
			}
		}
		if err != nil {
			done.Error = err.Error()
		}
		return done
	}), nil
}
