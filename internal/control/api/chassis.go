package api

import (
	"path"

	"github.com/isrsim/isrsim/boards"
	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/sensors"
)

type ChassisRequest struct {
	Chassis string `query:"chassis" maxLength:"256" doc:"The first if left out"`
}

// ChassisView is a chassis as someone in front of it sees it.
type ChassisView struct {
	Name   string          `json:"name"`
	Model  string          `json:"model"`
	Title  string          `json:"title"`
	Slots  []SlotView      `json:"slots"`
	Alarms []chassis.Alarm `json:"alarms"`
}

// SlotView is one slot and what is in it.
type SlotView struct {
	Name      string            `json:"name"`
	Kind      hwprofiles.Kind   `json:"kind"`
	Model     string            `json:"model,omitempty"`
	Serial    string            `json:"serial,omitempty"`
	Condition chassis.Condition `json:"condition"`
	Accepts   []string          `json:"accepts" doc:"The models that fit"`
	Fixed     bool              `json:"fixed" doc:"The part is built in"`
	Corded    *bool             `json:"corded,omitempty" doc:"For a PSU: its power cord is in"`
	Host      string            `json:"host,omitempty" doc:"The server blade that belongs in this bay"`
	Turning   []string          `json:"turning,omitempty" doc:"The fans that turn"`
	Buttons   []string          `json:"buttons,omitempty"`
	Jacks     []JackView        `json:"jacks,omitempty"`
	LEDs      []NamedLED        `json:"leds,omitempty" doc:"Those of the part itself, without its ports'"`
	Ports     []SocketView      `json:"ports,omitempty"`
}

// NamedLED is an indicator and its name on the part or port.
type NamedLED struct {
	Label string `json:"name"`
	boards.LED
	OfLink bool `json:"of_link,omitempty" doc:"It shows the state of a link, and not of the part"`
}

// JackView is an Ethernet or Fibre Channel socket.
type JackView struct {
	Name    string `json:"name"`
	Plugged bool   `json:"plugged"`
}

// SocketView is one port on a panel.
type SocketView struct {
	Name  string `json:"name"`
	Label int    `json:"label"`
	State string `json:"state,omitempty" enum:"Down,Init,Armed,Active" doc:"Left out only where an exercise hides it"`
	Cabling
	LEDs []NamedLED `json:"leds"`
}

// ChassisViews is a chassis, or the first of a range.
type ChassisViews struct {
	ChassisView
	Others []ChassisView `json:"others,omitempty" doc:"The other chassis of a range"`
}

var Chassis = view("/v1/chassis", "Look at a chassis: its slots, parts, ports and alarms", onModel(func(s *Server, in ChassisRequest) (ChassisViews, error) {
	first, others, err := eachOf(in.Chassis, s.chassisView)
	return ChassisViews{first, others}, err
}))

func (s *Server) chassisView(name string) (ChassisView, error) {
	c, err := s.Lab.Chassis(name)
	if err != nil {
		return ChassisView{}, err
	}
	shown := ChassisView{Name: c.Name(), Model: c.Model().Model, Title: c.Model().Title, Alarms: append([]chassis.Alarm{}, c.Alarms()...)}
	for _, slot := range c.Slots() {
		shown.Slots = append(shown.Slots, s.slotView(slot))
	}
	return shown, nil
}

func (s *Server) slotView(slot *chassis.Slot) SlotView {
	spec := slot.Spec()
	shown := SlotView{Name: slot.Name(), Kind: spec.Kind, Condition: slot.Condition(), Accepts: spec.Accepts, Fixed: spec.Fixed}
	if spec.Kind == hwprofiles.PSU {
		shown.Corded = new(slot.Corded())
	}
	if spec.Kind == hwprofiles.Server {
		if host := s.Lab.HostIn(slot); host != nil {
			shown.Host = host.Name
		}
	}
	part := slot.Part()
	if part == nil {
		return shown
	}
	shown.Model, shown.Serial = part.Model.Model, part.Serial
	for _, item := range slot.Items() {
		switch item.Kind {
		case chassis.ButtonItem:
			shown.Buttons = append(shown.Buttons, item.Button)
		case chassis.JackItem:
			shown.Jacks = append(shown.Jacks, JackView{item.Name, slot.Patched(path.Base(item.Name))})
		case chassis.SocketItem:
			port := SocketView{Name: item.Name, Label: item.Number, State: item.Port.State().String()}
			port.Cabling = s.cabling(lab.Socket{Slot: slot, Label: item.Number})
			if port.Plugged || !item.IsInner() {
				shown.Ports = append(shown.Ports, port)
			}
		}
	}
	for _, sensor := range slot.Sensors() {
		if sensor.Unit == sensors.RPM && sensor.Value > 0 {
			shown.Turning = append(shown.Turning, sensor.Name)
		}
	}
	for _, led := range slot.LEDs() {
		leds := &shown.LEDs
		if led.Socket >= 1 && led.Socket <= len(shown.Ports) {
			leds = &shown.Ports[led.Socket-1].LEDs
		}
		*leds = append(*leds, NamedLED{led.Legend, led, led.OfLink})
	}
	return shown
}
