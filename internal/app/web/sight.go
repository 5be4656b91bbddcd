package web

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/isrsim/isrsim/boards"
	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/sim/event"
)

// seenPort is a port from outside, and what its chip says of it.
type seenPort struct {
	Name   string `json:"name"`
	Socket bool   `json:"socket" doc:"False for a port that faces a midplane"`
	api.Cabling
	LEDs   map[string]boards.LED `json:"leds"`
	Inside *api.PortView         `json:"inside,omitempty" doc:"Not during an exercise"`
}

func (p *panel) port(ctx context.Context, in api.PortRequest) (seenPort, error) {
	own := api.Client{Local: p.Server}
	view, err := api.Port.Call(ctx, own, in)
	if err != nil {
		return seenPort{}, err
	}
	seen := seenPort{Name: view.Name, Socket: view.Socket, Cabling: view.Cabling, LEDs: map[string]boards.LED{}}
	if !p.Conceals(ctx) {
		seen.Inside = &view.PortView
	}
	if view.Socket {
		seen.LEDs, err = api.LEDs.Call(ctx, own, api.LookRequest{Target: view.Name})
	}
	return seen, err
}

// maxEvents is how many of the matching events the page gets.
const maxEvents = 1000

// eventPage is the end of what a filter leaves of the whole journal.
type eventPage struct {
	Events  []event.Event `json:"events"`
	Matched int           `json:"matched"`
	Kept    int           `json:"kept" doc:"How many events the journal holds"`
}

type eventFilter struct {
	Filter string `query:"filter"`
}

func (p *panel) events(in eventFilter, outside bool) (eventPage, error) {
	all, wanted := p.visibleEvents(outside), strings.ToLower(in.Filter)
	kept := len(all)
	if wanted != "" {
		all = slices.DeleteFunc(all, func(e event.Event) bool {
			line := e.Time.Format(time.TimeOnly) + " " + string(e.Severity) + " " + e.Source + ": " + e.Text
			return !strings.Contains(strings.ToLower(line), wanted)
		})
	}
	return eventPage{all[max(len(all)-maxEvents, 0):], len(all), kept}, nil
}

// visibleEvents is the journal, or during an exercise only what was done by hand.
func (p *panel) visibleEvents(outside bool) []event.Event {
	all := p.Lab.Journal.After(0)
	if outside {
		return slices.DeleteFunc(all, func(e event.Event) bool { return e.Kind != event.Action })
	}
	return all
}
