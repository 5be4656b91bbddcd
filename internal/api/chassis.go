package api

import (
	"strings"

	"github.com/isrsim/isrsim/boards"
	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/lab"
)

// ChassisRequest names a chassis.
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
	LEDs      []NamedLED        `json:"leds,omitempty" doc:"Those of the part itself, without its ports'"`
	Ports     []SocketView      `json:"ports,omitempty"`
}

// NamedLED is an indicator and its name on the part or port.
type NamedLED struct {
	Label string `json:"name"`
	boards.LED
}

// SocketView is one port on a panel.
type SocketView struct {
	Name    string     `json:"name"`
	Label   int        `json:"label"`
	State   string     `json:"state" enum:"Down,Init,Armed,Active"`
	Plugged bool       `json:"plugged"`
	CableTo string     `json:"cable_to,omitempty" doc:"Where the cable that belongs here leads"`
	LEDs    []NamedLED `json:"leds"`
}

// Chassis shows a chassis slot by slot.
var Chassis = view("/v1/chassis", "Look at a chassis: its slots, parts, ports and alarms", inWorld(func(s *Server, in ChassisRequest) (ChassisView, error) {
	c, err := s.Lab.Chassis(in.Chassis)
	if err != nil {
		return ChassisView{}, err
	}
	shown := ChassisView{Name: c.Name(), Model: c.Model().Model, Title: c.Model().Title, Alarms: append([]chassis.Alarm{}, c.Alarms()...)}
	for _, slot := range c.Slots() {
		shown.Slots = append(shown.Slots, s.slotView(slot))
	}
	return shown, nil
}))

func (s *Server) slotView(slot *chassis.Slot) SlotView {
	shown := SlotView{Name: slot.Name(), Kind: slot.Spec().Kind, Condition: slot.Condition()}
	part := slot.Part()
	if part == nil {
		return shown
	}
	ledsOf := map[string][]NamedLED{}
	for _, led := range slot.LEDs() {
		cut := strings.LastIndexByte(led.Name, '/')
		ledsOf[led.Name[:cut]] = append(ledsOf[led.Name[:cut]], NamedLED{led.Name[cut+1:], led})
	}
	shown.Model, shown.Serial, shown.LEDs = part.Model.Model, part.Serial, ledsOf[slot.Name()]
	for label := 1; label <= part.Sockets(); label++ {
		socket := lab.Socket{Slot: slot, Label: label}
		port := SocketView{Name: socket.Name(), Label: label, State: socket.Port().State().String(), LEDs: ledsOf[socket.Name()]}
		if cable := s.Lab.CableAt(socket); cable != nil {
			port.Plugged, port.CableTo = cable.PluggedInto(socket), cable.Far(socket).Name()
		}
		shown.Ports = append(shown.Ports, port)
	}
	return shown
}
