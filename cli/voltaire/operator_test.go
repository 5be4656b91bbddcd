package voltaire

import (
	"strings"
	"testing"
	"time"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/cli"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/labtest"
	"github.com/isrsim/isrsim/internal/sim/loop"
)

// operator works on the first switch of a settled lab whose clock is manual.
type operator struct {
	t       testing.TB
	room    labtest.Room
	world   *loop.Loop
	sw      *cli.Switch
	chassis *chassis.Chassis
}

func newOperator(t testing.TB, preset string) *operator {
	t.Helper()
	return operatorIn(t, labtest.Preset(t, preset, lab.Options{}))
}

func operatorIn(t testing.TB, room labtest.Room) *operator {
	t.Helper()
	world := loop.Start(room.Clock, loop.Manual)
	t.Cleanup(world.Stop)
	sw, err := cli.Attach(world, room.AllChassis()[0], CLI)
	if err != nil {
		t.Fatal(err)
	}
	return &operator{t, room, world, sw, room.AllChassis()[0]}
}

// try runs lines in a new session of a user, up to the first that fails.
func (o *operator) try(user string, lines ...string) (string, error) {
	var out strings.Builder
	err := o.sw.Run(o.t.Context(), user, "test", lines, &out)
	return out.String(), err
}

// run runs lines that must succeed, starting in privileged mode.
func (o *operator) run(lines ...string) string {
	o.t.Helper()
	out, err := o.try("enable", lines...)
	if err != nil {
		o.t.Fatalf("%q failed:\n%s", lines, out)
	}
	return out
}

// refused runs lines that must end in an error with the given words in it.
func (o *operator) refused(want string, lines ...string) {
	o.t.Helper()
	if out, err := o.try("enable", lines...); err == nil || !strings.Contains(err.Error(), want) {
		o.t.Errorf("%q: want an error with %q, got:\n%s", lines, want, out)
	}
}

// shows checks that the output of lines holds want, however much white space lies between its words.
func (o *operator) shows(want string, lines ...string) {
	o.t.Helper()
	squeeze := func(s string) string { return strings.Join(strings.Fields(s), " ") }
	if out := o.run(lines...); !strings.Contains(squeeze(out), squeeze(want)) {
		o.t.Errorf("%q: want %q in:\n%s", lines, want, out)
	}
}

// inRoom acts on the model's goroutine, and lets the lab settle. f must not call t.Fatal.
func (o *operator) inRoom(f func(*lab.Lab) error) {
	o.t.Helper()
	if _, err := loop.Get(o.world, func() (bool, error) { return true, f(o.room.Lab) }); err != nil {
		o.t.Fatal(err)
	}
	o.settle()
}

func (o *operator) settle() {
	o.t.Helper()
	if err := o.world.Settle(o.t.Context(), time.Hour); err != nil {
		o.t.Fatal(err)
	}
}
