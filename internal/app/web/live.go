package web

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/isrsim/isrsim/boards"
	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/base/wake"
	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/sim/event"
	"github.com/isrsim/isrsim/internal/sim/loop"
)

const (
	// frameTime is the least time between two looks, and restTime the most. An LED
	// can change without an event, as when an SM activates a port, but seldom in a settled lab.
	frameTime = 30 * time.Millisecond
	restTime  = 500 * time.Millisecond
	// stalledPage is how long a page may refuse a message before it is dropped.
	stalledPage = 30 * time.Second
)

// news is one message to the page: something has happened.
type news struct {
	LEDs map[string]boards.LED `json:"leds,omitempty" doc:"All of the chassis's, if one has changed"`
}

// liveState is what live compares from one look to the next.
type liveState struct {
	leds   []boards.LED
	event  uint64
	moving bool
}

// live pushes a chassis's LEDs, and word of each event, over a WebSocket. It never queues: a slow page gets the newest state.
func (p *Panel) live(_ *api.Server, w http.ResponseWriter, r *http.Request) {
	newEvent := make(chan struct{}, 1)
	var c *chassis.Chassis
	unwatch, err := loop.Get(p.Loop, func() (_ func(), err error) {
		c, err = p.Lab.Chassis(r.URL.Query().Get("chassis"))
		if err != nil {
			return nil, err
		}
		return p.Lab.Journal.Added.Watch(func(event.Event) { wake.Notify(newEvent) }), nil
	})
	if err != nil {
		api.Refuse(w, err)
		return
	}
	defer func() { _ = p.Loop.Do(unwatch) }()
	socket, err := websocket.Accept(w, r, nil)
	if err != nil {
		return // Accept has answered
	}
	defer func() { _ = socket.CloseNow() }()
	ctx := socket.CloseRead(r.Context())
	for sent := (liveState{}); ctx.Err() == nil; time.Sleep(frameTime) {
		now, err := loop.Get(p.Loop, func() (liveState, error) {
			return liveState{c.LEDs(), p.Lab.Journal.Last(), !p.Lab.Clock.Settled() && p.Loop.Pace() != loop.Manual}, nil
		})
		if err != nil || tell(ctx, socket, sent, now) != nil {
			return
		}
		sent = now
		if !now.moving {
			select {
			case <-newEvent:
			case <-time.After(restTime):
			case <-ctx.Done():
			}
		}
	}
}

func tell(ctx context.Context, socket *websocket.Conn, before, now liveState) error {
	var message news
	if !slices.Equal(before.leds, now.leds) {
		message.LEDs = map[string]boards.LED{}
		for _, led := range now.leds {
			message.LEDs[led.Name] = led
		}
	} else if before.event == now.event {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, stalledPage)
	defer cancel()
	return wsjson.Write(ctx, socket, message)
}
