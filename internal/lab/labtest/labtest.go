// Package labtest builds labs for the project's own tests, and checks them
// against the chips' real tables, not against any manager's topology.
package labtest

import (
	"cmp"
	"fmt"
	"testing"
	"time"

	labspec "github.com/isrsim/isrsim/internal/lab/spec"

	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab"
)

// Room is a lab that fails its test when something goes wrong.
type Room struct {
	*lab.Lab
	t testing.TB
}

// Preset starts a preset and lets it settle.
func Preset(t testing.TB, name string, options lab.Options) Room {
	t.Helper()
	spec, err := labspec.OfPreset(cmp.Or(options.Catalog, hwprofiles.Builtin()), name)
	if err != nil {
		t.Fatal(err)
	}
	return New(t, spec, options)
}

// New starts a lab and lets it settle.
func New(t testing.TB, spec lab.Spec, options lab.Options) Room {
	t.Helper()
	l, err := lab.New(spec, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(l.Clock.Close)
	room := Room{l, t}
	room.Settle()
	return room
}

// Settle runs the clock until no work is under way.
func (r Room) Settle() {
	r.t.Helper()
	if !r.Clock.Settle(time.Hour) {
		r.t.Fatal("the lab did not settle in an hour")
	}
}

// Must takes the result of an action that has to succeed.
func (r Room) Must(_ string, err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

// Target resolves a name that has to exist.
func (r Room) Target(name string) lab.Target {
	r.t.Helper()
	target, err := r.Resolve(name)
	if err != nil {
		r.t.Fatal(err)
	}
	return target
}

// Unreachable describes the first pair of Active host ports between which a data packet is lost, or returns nil.
func Unreachable(l *lab.Lab) error {
	var ports []*fabric.Port
	for _, host := range l.Hosts() {
		if !host.Active() {
			continue
		}
		for port := range host.Chip().Node().Ports {
			if port.State() == mad.PortActive {
				ports = append(ports, port)
			}
		}
	}
	for _, from := range ports {
		for _, to := range ports {
			outcome := from.Walk(fabric.Header{DLID: to.LID(), PKey: mad.DefaultPKey}, func(*fabric.Port) {})
			if outcome.Stop != fabric.Arrived || outcome.Port != to {
				return fmt.Errorf("%s does not reach %s: stopped at %s port %d: %s",
					from.Node().Name, to.Node().Name, outcome.Port.Node().Name, outcome.Port.Number(), outcome.Stop)
			}
		}
	}
	return nil
}
