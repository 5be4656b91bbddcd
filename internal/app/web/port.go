package web

import (
	"context"

	"github.com/isrsim/isrsim/boards"
	"github.com/isrsim/isrsim/internal/control/api"
)

// seenPort is a port from outside, and what its chip says of it.
type seenPort struct {
	Name   string `json:"name"`
	Socket bool   `json:"socket" doc:"False for a port that faces a midplane"`
	api.Cabling
	LEDs   map[string]boards.LED `json:"leds"`
	Inside *api.PortView         `json:"inside,omitempty" doc:"Not during an exercise"`
}

func (p *Panel) port(ctx context.Context, in api.PortRequest) (seenPort, error) {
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
