package oa

import (
	"strings"
	"testing"

	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/labtest"
	"github.com/isrsim/isrsim/internal/test/clitest"
)

// bench is a settled enclosure whose clock is manual.
type bench struct{ *clitest.Operator }

func newBench(t testing.TB) *bench {
	t.Helper()
	return &bench{clitest.New(t, labtest.Preset(t, "c7000-ddr", lab.Options{}), CLI)}
}

// prints checks that a line's output has each text, to the column.
func (b *bench) prints(line string, wanted ...string) {
	b.T.Helper()
	out := b.Run(line)
	for _, want := range wanted {
		if !strings.Contains(out, want) {
			b.T.Errorf("%s: want %q in:\n%s", line, want, out)
		}
	}
}

func (b *bench) refuses(line, want string) {
	b.T.Helper()
	if out, err := b.Try("", line); err == nil || !strings.Contains(out, want) {
		b.T.Errorf("%s: want a failure with %q, got %v:\n%s", line, want, err, out)
	}
}

func (b *bench) byHand(action func() (string, error)) {
	b.T.Helper()
	b.InRoom(func(*lab.Lab) error { _, err := action(); return err })
}

func (b *bench) pull(slots ...string) {
	b.T.Helper()
	for _, slot := range slots {
		b.byHand(func() (string, error) { return b.Room.Pull("sw1/" + slot) })
	}
}
