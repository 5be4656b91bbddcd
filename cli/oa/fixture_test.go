package oa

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

// bench is a settled enclosure whose clock is manual.
type bench struct {
	t         testing.TB
	room      labtest.Room
	world     *loop.Loop
	enclosure *chassis.Chassis
	cli       *cli.Switch
}

func newBench(t testing.TB) *bench {
	t.Helper()
	b := &bench{t: t, room: labtest.Preset(t, "c7000-ddr", lab.Options{})}
	b.enclosure, b.world = b.room.AllChassis()[0], loop.Start(b.room.Clock, loop.Manual)
	t.Cleanup(b.world.Stop)
	var err error
	b.cli, err = cli.Attach(b.world, b.enclosure, CLI)
	b.check(err)
	return b
}

func (b *bench) check(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

func (b *bench) try(account string, lines ...string) (string, error) {
	var out strings.Builder
	err := b.cli.Run(b.t.Context(), account, "test", lines, &out)
	return out.String(), err
}

// run runs lines that must succeed, in script mode.
func (b *bench) run(lines ...string) string {
	b.t.Helper()
	out, err := b.try("", lines...)
	if err != nil {
		b.t.Fatalf("%q failed:\n%s", lines, out)
	}
	return out
}

// prints checks that a line's output has each text, to the column.
func (b *bench) prints(line string, wanted ...string) {
	b.t.Helper()
	out := b.run(line)
	for _, want := range wanted {
		if !strings.Contains(out, want) {
			b.t.Errorf("%s: want %q in:\n%s", line, want, out)
		}
	}
}

func (b *bench) refuses(line, want string) {
	b.t.Helper()
	if out, err := b.try("", line); err == nil || !strings.Contains(out, want) {
		b.t.Errorf("%s: want a failure with %q, got %v:\n%s", line, want, err, out)
	}
}

// inRoom acts on the model's goroutine, and lets the lab settle.
func (b *bench) inRoom(action func() (string, error)) {
	b.t.Helper()
	_, err := loop.Get(b.world, action)
	b.check(err)
	b.settle()
}

func (b *bench) pull(slots ...string) {
	b.t.Helper()
	for _, slot := range slots {
		b.inRoom(func() (string, error) { return b.room.Pull("sw1/" + slot) })
	}
}

func (b *bench) settle() {
	b.t.Helper()
	b.check(b.world.Settle(b.t.Context(), time.Hour))
}

func (b *bench) config() chassis.Config {
	config, _ := loop.Get(b.world, func() (chassis.Config, error) { return b.enclosure.Config(), nil })
	return config
}

// typist is a terminal that has its answers ready.
type typist struct {
	strings.Builder
	answers []string
}

func (*typist) Echoes() bool { return true }

func (t *typist) Ask(context.Context, string, bool) (answer string, _ error) {
	if len(t.answers) == 0 {
		return "", io.EOF
	}
	answer, t.answers = t.answers[0], t.answers[1:]
	return answer, nil
}
