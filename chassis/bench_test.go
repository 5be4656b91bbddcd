package chassis_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/labtest"
	"github.com/isrsim/isrsim/internal/sim/event"
)

// bench is a settled preset under test. Its methods take names within sw1.
type bench struct {
	labtest.Room
	t  *testing.T
	sw *chassis.Chassis
}

func newBench(t *testing.T, preset string) bench {
	t.Helper()
	room := labtest.Preset(t, preset, lab.Options{})
	return bench{room, t, room.AllChassis()[0]}
}

func (b bench) pass(d time.Duration) {
	b.Clock.RunFor(d)
	b.Settle()
}

func (b bench) ok(err error) {
	b.t.Helper()
	b.Must("", err)
}

func (b bench) pull(slots ...string) {
	b.t.Helper()
	for _, slot := range slots {
		b.Must(b.Pull("sw1/" + slot))
	}
}

func (b bench) insert(slot string, how lab.Insertion) {
	b.t.Helper()
	b.Must(b.Insert("sw1/"+slot, how))
}

func (b bench) fail(slot string) { b.sw.Change(func() { b.sw.Slot(slot).Part().Failed = true }) }

func (b bench) stall(slot string) {
	b.sw.Change(func() { b.sw.Slot(slot).Part().Fans[0].Stalled = true })
}

// wantLEDs takes words such as "line3/power=on".
func (b bench) wantLEDs(wanted string) {
	b.t.Helper()
	states := map[string]string{}
	for _, led := range b.sw.LEDs() {
		states[strings.TrimPrefix(led.Name, "sw1/")] = string(led.State)
	}
	for want := range strings.FieldsSeq(wanted) {
		if name, state, _ := strings.Cut(want, "="); states[name] != state {
			b.t.Errorf("the LED %s is %q, want %s", name, states[name], state)
		}
	}
}

func (b bench) wantCondition(slot string, want chassis.Condition) {
	b.t.Helper()
	if got := b.sw.Slot(slot).Condition(); got != want {
		b.t.Errorf("the slot %q is %s, want %s", slot, got, want)
	}
}

func (b bench) wantActive(hosts int) {
	b.t.Helper()
	if active := b.ActiveHosts(); active != hosts {
		b.t.Fatalf("%d hosts are Active, want %d", active, hosts)
	}
	b.ok(labtest.Unreachable(b.Lab))
}

// wantAlarm looks for a standing alarm by a piece of its text; "" wants none at all.
func (b bench) wantAlarm(fragment string) {
	b.t.Helper()
	alarms := b.sw.Alarms()
	found := slices.ContainsFunc(alarms, func(a chassis.Alarm) bool { return strings.Contains(a.Source+": "+a.Text, fragment) })
	if found != (fragment != "") {
		b.t.Errorf("want the alarm %q, have %v", fragment, alarms)
	}
}

func (b bench) logged(kind event.Kind, fragment string) (count int) {
	for _, e := range b.sw.Log().After(0) {
		if e.Kind == kind && strings.Contains(e.Source+": "+e.Text, fragment) {
			count++
		}
	}
	return count
}

func (b bench) sensor(name string) chassis.Sensor {
	b.t.Helper()
	for _, sensor := range b.sw.Sensors() {
		if sensor.Name == "sw1/"+name {
			return sensor
		}
	}
	b.t.Fatalf("no sensor %s", name)
	return chassis.Sensor{}
}

func (b bench) refused(err error, fragment string) {
	b.t.Helper()
	if err == nil || !strings.Contains(err.Error(), fragment) {
		b.t.Errorf("got %v, want an error with %q", err, fragment)
	}
}

func errorOf(_ string, err error) error { return err }
