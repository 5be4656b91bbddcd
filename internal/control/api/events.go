package api

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/isrsim/isrsim/internal/base/wake"
	"github.com/isrsim/isrsim/internal/sim/event"
	"github.com/isrsim/isrsim/internal/sim/loop"
)

// stalledReader is how long a stream's reader may refuse data before it is dropped.
const stalledReader = 30 * time.Second

type EventsRequest struct {
	After uint64 `query:"after" doc:"Only events whose seq is higher"`
}

var Events = view("/v1/events", "Read the newest events", onModel(func(s *Server, in EventsRequest) ([]event.Event, error) {
	return s.Lab.Journal.After(in.After), nil
}))

var eventStream = raw(http.MethodGet, "/v1/events/stream", "Follow the journal as server-sent events", "text/event-stream", streamEvents, "after")

// streamEvents never queues for its reader: it is only told that there is
// news, and fetches it at its own pace. A gap in seq shows what was missed.
func streamEvents(s *Server, w http.ResponseWriter, r *http.Request) {
	after, err := strconv.ParseUint(cmp.Or(r.Header.Get("Last-Event-ID"), r.URL.Query().Get("after"), "0"), 10, 64)
	if err != nil {
		Refuse(w, Invalid(errors.New("after must be an event's seq")))
		return
	}
	stream := eventWriter{w, http.NewResponseController(w)}
	w.Header().Set("Content-Type", "text/event-stream")
	err = stream.follow(r.Context(), s, after)
	for errors.Is(err, loop.ErrStopped) && s.Successor != nil {
		s = s.Successor(r.Context())
		if s == nil {
			return
		}
		var notice event.Event
		notice, err = loop.Get(s.Loop, func() (event.Event, error) {
			return event.Event{
				Sequence: s.Lab.Journal.Last(), Time: s.Lab.Clock.Date(), Severity: event.Info, Kind: Rewound, Source: "lab",
				Text: "the lab was rewound to this moment, and what came later has not happened",
			}, nil
		})
		if err == nil {
			stream.write(notice)
			err = stream.follow(r.Context(), s, notice.Sequence)
		}
	}
}

// Rewound is the kind of an event that only a stream has. Its seq is that of the last event which is still in the journal.
const Rewound event.Kind = "rewound"

// OutlastsRewind reports whether a request is for a stream that goes on with the next server.
func OutlastsRewind(r *http.Request) bool {
	return r.URL.Path == eventStream || r.URL.Path == consoleSocket
}

type eventWriter struct {
	io.Writer
	control *http.ResponseController
}

func (w eventWriter) write(events ...event.Event) {
	_ = w.control.SetWriteDeadline(time.Now().Add(stalledReader))
	for _, e := range events {
		data, _ := json.Marshal(e)
		fmt.Fprintf(w, "id: %d\ndata: %s\n\n", e.Sequence, data)
	}
}

// follow writes the events of one server's lab, until that or the reader stops.
func (w eventWriter) follow(ctx context.Context, s *Server, after uint64) error {
	news := make(chan struct{}, 1)
	unwatch, err := loop.Get(s.Loop, func() (func(), error) {
		after = min(after, s.Lab.Journal.Last())
		return s.Lab.Journal.Added.Watch(func(event.Event) { wake.Notify(news) }), nil
	})
	if err != nil {
		return err
	}
	defer func() { _ = s.Loop.Do(unwatch) }()
	for {
		events, err := loop.Get(s.Loop, func() ([]event.Event, error) { return s.Lab.Journal.After(after), nil })
		if errors.Is(err, loop.ErrStopped) {
			events = s.Lab.Journal.After(after) // nobody changes it any more
		}
		w.write(events...)
		if len(events) > 0 {
			after = events[len(events)-1].Sequence
		}
		if err := cmp.Or(w.control.Flush(), err); err != nil {
			return err
		}
		select {
		case <-news:
		case <-s.Loop.Done():
		case <-ctx.Done():
			return ctx.Err()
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
