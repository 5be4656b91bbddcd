package isrsimtest

import (
	"testing"

	"github.com/isrsim/isrsim/boards"
	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/sim/event"
	"github.com/isrsim/isrsim/sensors"
)

// What the queries return. Each has the fields of its command's JSON, and may gain more.
type (
	// Port is a port as its own chip has it, as `port` shows it.
	Port = api.PortView
	// Fault is a line of `fault list`.
	Fault = lab.FaultStatus
	// Flow is a line of `traffic list`.
	Flow = lab.FlowStatus
	// Reachability is the answer of `reach`.
	Reachability = lab.Reachability
	// Input is a line of `history`.
	Input = api.Input
	// Event is a line of `events`.
	Event = event.Event
)

// Port describes one port. No packet is sent, so no counter moves.
func (l *Lab) Port(t testing.TB, target string) Port {
	t.Helper()
	ports := call(t, l, api.Port, api.PortRequest{Target: target})
	if len(ports.Others) > 0 {
		t.Fatalf("isrsimtest: %s is a range; Ports takes that", target)
	}
	return ports.PortView
}

// Ports describes each port of a range.
func (l *Lab) Ports(t testing.TB, targets string) []Port {
	t.Helper()
	ports := call(t, l, api.Port, api.PortRequest{Target: targets})
	return append([]Port{ports.PortView}, ports.Others...)
}

// LEDs returns those of a chassis, part, port or host, by their full names.
func (l *Lab) LEDs(t testing.TB, target string) map[string]boards.LED {
	t.Helper()
	return call(t, l, api.LEDs, api.LookRequest{Target: target})
}

// Sensors returns the readings of a chassis or part, by their sensors' full names.
func (l *Lab) Sensors(t testing.TB, target string) map[string]sensors.Reading {
	t.Helper()
	return call(t, l, api.Sensors, api.LookRequest{Target: target})
}

// Events returns the journal's events whose Sequence is above a number.
func (l *Lab) Events(t testing.TB, after uint64) []Event {
	t.Helper()
	return call(t, l, api.Events, api.EventsRequest{After: after})
}

// Faults lists the faults that have not ended.
func (l *Lab) Faults(t testing.TB) []Fault {
	t.Helper()
	return call(t, l, api.Faults, api.None{})
}

// Flows lists the running traffic.
func (l *Lab) Flows(t testing.TB) []Flow {
	t.Helper()
	return call(t, l, api.Flows, api.None{})
}

// Reach follows data packets from some hosts to others, each a range or "" for all.
func (l *Lab) Reach(t testing.TB, from, to string) Reachability {
	t.Helper()
	return call(t, l, api.Reach, api.ReachRequest{From: from, To: to})
}

// History lists what has been done to the lab.
func (l *Lab) History(t testing.TB) []Input {
	t.Helper()
	return call(t, l, api.History, api.None{})
}

// WithChassis calls use with the named chassis, or the first for "". The whole lab stands still meanwhile, so
// use may call any of the chassis's methods, and may fail the test. It must not keep the chassis or call the Lab.
//
// Prefer Act for changes. One that is made here is in the history, but cannot be undone. If the lab is booting
// or sweeping then, no checkpoint can hold it, and a rewind that lacks it says so.
func (l *Lab) WithChassis(t testing.TB, name string, use func(*chassis.Chassis)) {
	t.Helper()
	borrowed, release, err := l.app.Borrow()
	if err != nil {
		t.Fatalf("isrsimtest: %v", err)
	}
	defer release()
	found, err := borrowed.Chassis(name)
	if err != nil {
		t.Fatalf("isrsimtest: %v", err)
	}
	use(found)
}
