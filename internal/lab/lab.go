// Package lab is one emulated lab: its room, faults and traffic, and the actions by which anyone changes them.
package lab

import (
	"github.com/isrsim/isrsim/internal/lab/fault"
	"github.com/isrsim/isrsim/internal/lab/hostport"
	"github.com/isrsim/isrsim/internal/lab/room"
	"github.com/isrsim/isrsim/internal/lab/traffic"
	"github.com/isrsim/isrsim/internal/sim/input"
)

// Lab is not safe for concurrent use: a loop owns it. The methods that it has from its
// parts change it without a record, so all but tests of the model change it through Do.
type Lab struct {
	*room.Room
	*fault.Set
	*traffic.Traffic
	// Programs is how programs outside the lab use its hosts' ports.
	Programs *hostport.Ports

	doors map[*Verb]func(input.Source, Action) outcome
	// checkpointBytes is about how long the next checkpoint will be.
	checkpointBytes int
}

// New builds a lab and switches it on. Nothing has booted until the clock runs.
func New(wanted Spec, options Options) (_ *Lab, err error) {
	l := &Lab{}
	l.Room, err = room.New(wanted, options)
	if err == nil {
		l.Set, err = fault.NewSet(l.Room)
	}
	if err == nil {
		err = l.SwitchOn()
	}
	if err == nil {
		l.Traffic, err = traffic.New(l.Room)
	}
	if err != nil {
		l.Clock.Close()
		return nil, err
	}
	l.Programs = hostport.New(l.Room)
	l.openDoors()
	return l, nil
}
