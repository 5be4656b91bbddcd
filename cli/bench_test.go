package cli

import (
	"fmt"
	"strings"
	"testing"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/labtest"
	"github.com/isrsim/isrsim/internal/sim/loop"
)

// bench is the engine on a settled switch, with the least of a dialect.
type bench struct {
	t     *testing.T
	world *loop.Loop
	sw    *Switch
}

func newBench(t *testing.T) bench {
	t.Helper()
	room := labtest.Preset(t, "isr9024d-m", lab.Options{})
	world := loop.Start(room.Clock, loop.Manual)
	t.Cleanup(world.Stop)
	top := &Mode{Prompt: "> "}
	commands := func() []Command {
		setPassword := func(c *Call, _ *chassis.Chassis) error { return c.SetPassword(c.User()) }
		return []Command{{Mode: top, Syntax: "password", Run: AskNewPassword, Do: setPassword}}
	}
	dialect := &Dialect{
		Groups: []func() []Command{commands}, Top: top, Privileged: top, Comment: "!",
		Welcome: (*chassis.Chassis).Name,
	}
	sw, err := Attach(world, room.AllChassis()[0], dialect)
	if err != nil {
		t.Fatal(err)
	}
	return bench{t, world, sw}
}

func (b bench) login() (*Session, *strings.Builder) {
	b.t.Helper()
	out := &strings.Builder{}
	session, err := b.sw.Open("enable", "test", &script{Writer: out})
	if err != nil {
		b.t.Fatal(err)
	}
	return session, out
}

func (b bench) log() string {
	log, _ := loop.Get(b.world, func() (string, error) { return fmt.Sprint(b.sw.chassis.Log().After(0)), nil })
	return log
}
