package web

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/isrsim/isrsim/boards"
	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/sim/event"
	"github.com/isrsim/isrsim/internal/sim/loop"
	"github.com/isrsim/isrsim/sensors"
)

// fitted stands, during an exercise, for every condition that cannot be told from outside a part.
const fitted chassis.Condition = "fitted"

// scene is all that the page knows of the chassis on show.
type scene struct {
	Name    string                     `json:"name"`
	Title   string                     `json:"title"`
	Managed bool                       `json:"managed"`
	Slots   []seenSlot                 `json:"slots"`
	LEDs    map[string]boards.LED      `json:"leds"`
	Turning []string                   `json:"turning" doc:"The fans that turn"`
	Alarms  []chassis.Alarm            `json:"alarms,omitempty" doc:"Not during an exercise"`
	Sensors map[string]sensors.Reading `json:"sensors,omitempty" doc:"Not during an exercise"`
}

type seenSlot struct {
	Name      string            `json:"name"`
	Model     string            `json:"model,omitempty"`
	Serial    string            `json:"serial,omitempty"`
	Condition chassis.Condition `json:"condition"`
	Accepts   []string          `json:"accepts"`
	Fixed     bool              `json:"fixed"`
	Corded    *bool             `json:"corded,omitempty"`
	Buttons   []string          `json:"buttons,omitempty"`
	Jacks     []api.JackView    `json:"jacks,omitempty"`
	Ports     []seenSocket      `json:"ports,omitempty"`
	Host      string            `json:"host,omitempty" doc:"The server blade in this bay"`
}

type seenSocket struct {
	Name string `json:"name"`
	api.Cabling
}

func (p *panel) scene(r *http.Request) (scene, error) {
	view, err := api.Chassis.Call(r.Context(), api.Client{Local: p.Server}, api.ChassisRequest{Chassis: r.URL.Query().Get("chassis")})
	if err != nil {
		return scene{}, err
	}
	return loop.Get(p.Loop, func() (scene, error) {
		c, err := p.Lab.Chassis(view.Name)
		if err != nil {
			return scene{}, err
		}
		return p.sceneOf(c, view.ChassisView), nil
	})
}

func (p *panel) sceneOf(c *chassis.Chassis, view api.ChassisView) scene {
	exercise := p.IsExercise.Load()
	seen := scene{Name: view.Name, Title: view.Title, Managed: c.Managed(), Slots: []seenSlot{}, LEDs: byName(c.LEDs()), Turning: []string{}}
	blades := map[string]string{}
	for _, host := range p.Lab.Hosts() {
		if bay := host.Bay(); bay != nil {
			blades[bay.Name()] = host.Name
		}
	}
	for _, slot := range view.Slots {
		shown := seenSlot{
			Name: slot.Name, Model: slot.Model, Serial: slot.Serial, Condition: slot.Condition, Accepts: append([]string{}, slot.Accepts...),
			Fixed: slot.Fixed, Corded: slot.Corded, Buttons: slot.Buttons, Jacks: slot.Jacks, Host: blades[slot.Name],
		}
		if exercise && slot.Condition != chassis.Empty && slot.Condition != chassis.Unseated {
			shown.Condition = fitted
		}
		for _, port := range slot.Ports {
			shown.Ports = append(shown.Ports, seenSocket{port.Name, port.Cabling})
		}
		seen.Slots = append(seen.Slots, shown)
	}
	readings := map[string]sensors.Reading{}
	for _, sensor := range c.Sensors() {
		readings[sensor.Name] = sensor.Reading
		if sensor.Unit == sensors.RPM && sensor.Value > 0 {
			seen.Turning = append(seen.Turning, sensor.Name)
		}
	}
	if !exercise {
		seen.Alarms, seen.Sensors = view.Alarms, readings
	}
	return seen
}

func byName(leds []boards.LED) map[string]boards.LED {
	named := make(map[string]boards.LED, len(leds))
	for _, led := range leds {
		named[led.Name] = led
	}
	return named
}

// seenPort is a port from outside, and what its chip says of it.
type seenPort struct {
	Name   string `json:"name"`
	Socket bool   `json:"socket" doc:"False for a port that faces a midplane"`
	api.Cabling
	LEDs   map[string]boards.LED `json:"leds"`
	Inside *api.PortView         `json:"inside,omitempty" doc:"Not during an exercise"`
}

func (p *panel) port(r *http.Request) (seenPort, error) {
	own := api.Client{Local: p.Server}
	view, err := api.Port.Call(r.Context(), own, api.PortRequest{Target: r.URL.Query().Get("target")})
	if err != nil {
		return seenPort{}, err
	}
	seen := seenPort{Name: view.Name, Socket: view.Socket, Cabling: view.Cabling, LEDs: map[string]boards.LED{}}
	if !p.IsExercise.Load() {
		seen.Inside = &view.PortView
	}
	if view.Socket {
		seen.LEDs, err = api.LEDs.Call(r.Context(), own, api.LookRequest{Target: view.Name})
	}
	return seen, err
}

// finding is what a name, a GUID or a LID stands for.
type finding struct {
	Name string `json:"name"`
}

func (p *panel) find(query url.Values) (finding, error) {
	target, err := p.Lab.Resolve(query.Get("name"))
	return finding{target.Name}, err
}

// maxEvents is how many of the matching events the page gets.
const maxEvents = 1000

// eventPage is the end of what a filter leaves of the whole journal.
type eventPage struct {
	Events  []event.Event `json:"events"`
	Matched int           `json:"matched"`
	Kept    int           `json:"kept" doc:"How many events the journal holds"`
}

func (p *panel) events(query url.Values) (eventPage, error) {
	all, wanted := p.visibleEvents(), strings.ToLower(query.Get("filter"))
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
func (p *panel) visibleEvents() []event.Event {
	all := p.Lab.Journal.After(0)
	if p.IsExercise.Load() {
		return slices.DeleteFunc(all, func(e event.Event) bool { return e.Kind != event.Action })
	}
	return all
}
