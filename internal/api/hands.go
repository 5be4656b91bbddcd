package api

import (
	"context"
	"time"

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
