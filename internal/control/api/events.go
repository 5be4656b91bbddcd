package api

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/isrsim/isrsim/internal/sim/event"
	"github.com/isrsim/isrsim/internal/sim/loop"
)

// stalledReader is how long a stream's reader may refuse data before it is dropped.
const stalledReader = 30 * time.Second

// EventsRequest says where in the journal to start.
type EventsRequest struct {
	After uint64 `query:"after" doc:"Only events whose seq is higher"`
}

// Events returns the lab's journal.
var Events = view("/v1/events", "Read the newest events", inWorld(func(s *Server, in EventsRequest) ([]event.Event, error) {
	return s.Lab.Journal.After(in.After), nil
}))

var eventStream = raw(http.MethodGet, "/v1/events/stream", "Follow the journal as server-sent events", "text/event-stream", streamEvents, "after")

// streamEvents never queues for its reader: it is only told that there is
// news, and fetches it at its own pace. A gap in seq shows what was missed.
func streamEvents(s *Server, w http.ResponseWriter, r *http.Request) {
	position := r.Header.Get("Last-Event-ID")
	if position == "" {
		position = r.URL.Query().Get("after")
	}
	after, err := strconv.ParseUint(position, 10, 64)
	if err != nil && position != "" {
		Refuse(w, Invalid(errors.New("after must be an event's seq")))
		return
	}
	news := make(chan struct{}, 1)
	unwatch, err := loop.Get(s.Loop, func() (func(), error) {
		after = min(after, s.Lab.Journal.Last())
		return s.Lab.Journal.Added.Watch(func(event.Event) {
			select {
			case news <- struct{}{}:
			default:
			}
		}), nil
	})
	if err != nil {
		Refuse(w, err)
		return
	}
	defer func() { _ = s.Loop.Do(unwatch) }()

	w.Header().Set("Content-Type", "text/event-stream")
	control := http.NewResponseController(w)
	for {
		events, err := loop.Get(s.Loop, func() ([]event.Event, error) { return s.Lab.Journal.After(after), nil })
		_ = control.SetWriteDeadline(time.Now().Add(stalledReader))
		for _, e := range events {
			data, _ := json.Marshal(e)
			fmt.Fprintf(w, "id: %d\ndata: %s\n\n", e.Sequence, data)
			after = e.Sequence
		}
		if err != nil || control.Flush() != nil {
			return
		}
		select {
		case <-news:
		case <-r.Context().Done():
			return
		}
	}
}

// Follow calls each with every event after a number, until ctx or the lab ends or each fails.
func (c Client) Follow(ctx context.Context, after uint64, each func(event.Event) error) error {
	stream, err := c.Open(ctx, http.MethodGet, fmt.Sprintf("%s?after=%d", eventStream, after), nil)
	if err != nil {
		return err
	}
	defer stream.Close()
	for lines := bufio.NewScanner(stream); lines.Scan(); {
		if data, found := bytes.CutPrefix(lines.Bytes(), []byte("data: ")); found {
			var e event.Event
			if err := json.Unmarshal(data, &e); err != nil {
				return err
			}
			if err := each(e); err != nil {
				return err
			}
		}
	}
	return nil
}
