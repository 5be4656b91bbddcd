package api

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	ranges "github.com/isrsim/isrsim/internal/names"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/loop"
)

// TargetRequest names what to act on.
type TargetRequest struct {
	Target string `json:"target" maxLength:"256" example:"sw1/line3"`
}

// Pull takes a part out.
var Pull = action("/v1/pull", "Take a part out of its slot", inWorld(func(s *Server, in TargetRequest) (Done, error) {
	return done(s.Lab.Pull(in.Target))
}))

// InsertRequest says what to put into a slot. With only the target, the part that was pulled goes back.
type InsertRequest struct {
	TargetRequest
	Model  string `json:"model,omitempty" doc:"Fit a new part of this model"`
	From   string `json:"from,omitempty" doc:"Fit the part that was pulled from this slot"`
	Partly bool   `json:"partly,omitempty" doc:"Leave the part badly seated"`
}

// Insert fits a part.
var Insert = action("/v1/insert", "Put a part into a slot", inWorld(func(s *Server, in InsertRequest) (Done, error) {
	return done(s.Lab.Insert(in.Target, lab.Insertion{Model: in.Model, From: in.From, Partly: in.Partly}))
}))

// PressRequest names a button, and how long to hold it.
type PressRequest struct {
	TargetRequest
	Hold Duration `json:"hold,omitempty" doc:"Passes in virtual time"`
}

// Press pushes a button and lets it go.
var Press = action("/v1/press", "Press a latch or a reset button", func(ctx context.Context, s *Server, in PressRequest) (Done, error) {
	message, err := loop.Get(s.Loop, func() (string, error) { return s.Lab.Press(in.Target, time.Duration(in.Hold)) })
	if err == nil {
		err = s.Loop.Advance(ctx, time.Duration(in.Hold))
	}
	return done(message, err)
})

// Unplug takes out a cable or a power cord.
var Unplug = action("/v1/unplug", "Take out a cable or a power cord", inWorld(func(s *Server, in TargetRequest) (Done, error) {
	return done(s.Lab.Unplug(in.Target))
}))

// PlugRequest names a port or PSU.
type PlugRequest struct {
	TargetRequest
	To string `json:"to,omitempty" doc:"Lead the cable to this port"`
}

// Plug puts in a cable or a power cord.
var Plug = action("/v1/plug", "Put in a cable or a power cord", inWorld(func(s *Server, in PlugRequest) (Done, error) {
	return done(s.Lab.Plug(in.Target, in.To))
}))

// Replace swaps in new parts, host adapters or cables. The message has a line for each.
var Replace = action("/v1/replace", "Swap in a new part, host adapter or cable, or one for each name of a range such as sw1/blade[1-16]", replace)

func replace(ctx context.Context, s *Server, in TargetRequest) (Done, error) {
	names, err := ranges.Expand(in.Target)
	if err != nil {
		return Done{}, invalid(err)
	}
	// A wrong name anywhere in the range changes nothing.
	for _, name := range names {
		if _, err := loop.Get(s.Loop, func() (lab.Target, error) {
			return s.Lab.Resolve(name, chassis.PartItem, chassis.SocketItem, lab.HostItem)
		}); err != nil {
			return Done{}, err
		}
	}
	var messages []string
	for _, name := range names {
		message, err := loop.Get(s.Loop, func() (string, error) { return s.Lab.Replace(name) })
		if err != nil && len(messages) > 0 {
			err = fmt.Errorf("%w (the %d before %s were replaced)", err, len(messages), name)
		}
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return Done{}, err
		}
		messages = append(messages, message)
	}
	return Done{strings.Join(messages, "\n")}, nil
}

// Clean clears a chassis's air intake.
var Clean = action("/v1/clean", "Clear a chassis's air intake", inWorld(func(s *Server, in TargetRequest) (Done, error) {
	return done(s.Lab.Clean(in.Target))
}))

// PowerRequest names a host or a chassis, and what to do with its power.
type PowerRequest struct {
	TargetRequest
	Action lab.PowerAction `json:"action" enum:"on,off,cycle"`
}

// Power switches a host or a chassis.
var Power = action("/v1/power", "Switch a host or a chassis on, off, or off and on", inWorld(func(s *Server, in PowerRequest) (Done, error) {
	return done(s.Lab.Power(in.Target, in.Action))
}))

// AmbientRequest is a room temperature.
type AmbientRequest struct {
	Celsius float64 `json:"celsius" example:"45" doc:"From -40 to 125"`
}

// Ambient sets the room's temperature.
var Ambient = action("/v1/ambient", "Set the room's temperature", inWorld(func(s *Server, in AmbientRequest) (Done, error) {
	message, err := s.Lab.SetAmbient(in.Celsius)
	if err != nil {
		return Done{}, invalid(err)
	}
	return Done{message}, nil
}))
