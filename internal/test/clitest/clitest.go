// Package clitest lets a test type into a firmware's command line, in one process with the model.
package clitest

import (
	"context"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/cli"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/labtest"
	"github.com/isrsim/isrsim/internal/sim/loop"
)

// Operator works on the first chassis of a settled lab whose clock is manual.
type Operator struct {
	T       testing.TB
	Room    labtest.Room
	World   *loop.Loop
	CLI     *cli.Switch
	Chassis *chassis.Chassis
}

func New(t testing.TB, room labtest.Room, dialect *cli.Dialect) *Operator {
	t.Helper()
	o := &Operator{T: t, Room: room, World: loop.Start(room.Clock, loop.Manual), Chassis: room.AllChassis()[0]}
	t.Cleanup(o.World.Stop)
	var err error
	o.CLI, err = cli.Attach(o.World, o.Chassis, dialect)
	o.Check(err)
	return o
}

func (o *Operator) Check(err error) {
	o.T.Helper()
	if err != nil {
		o.T.Fatal(err)
	}
}

// Try runs lines in a new session of a user, up to the first that fails. "" is the superuser.
func (o *Operator) Try(user string, lines ...string) (string, error) {
	var out strings.Builder
	err := o.CLI.Run(o.T.Context(), user, "test", lines, &out)
	return out.String(), err
}

// Run runs lines that must succeed, as the superuser.
func (o *Operator) Run(lines ...string) string {
	o.T.Helper()
	out, err := o.Try("", lines...)
	if err != nil {
		o.T.Fatalf("%q failed:\n%s", lines, out)
	}
	return out
}

// InRoom acts on the model's goroutine, and lets the lab settle. act must not call T.Fatal.
func (o *Operator) InRoom(act func(*lab.Lab) error) {
	o.T.Helper()
	_, err := loop.Get(o.World, func() (bool, error) { return true, act(o.Room.Lab) })
	o.Check(err)
	o.Settle()
}

func (o *Operator) Settle() {
	o.T.Helper()
	o.Check(o.World.Settle(o.T.Context(), time.Hour))
}

func (o *Operator) Config() chassis.Config {
	config, _ := loop.Get(o.World, func() (chassis.Config, error) { return o.Chassis.Config(), nil })
	return config
}

// Typist is a terminal that has its answers ready.
type Typist struct {
	strings.Builder
	Answers []string
	Echo    bool
}

func (t *Typist) Echoes() bool { return t.Echo }

func (t *Typist) Ask(context.Context, string, bool) (answer string, _ error) {
	if len(t.Answers) == 0 {
		return "", io.EOF
	}
	answer, t.Answers = t.Answers[0], t.Answers[1:]
	return answer, nil
}
