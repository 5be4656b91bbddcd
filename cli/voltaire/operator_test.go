package voltaire

import (
	"strings"
	"testing"

	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/labtest"
	"github.com/isrsim/isrsim/internal/test/clitest"
)

// operator works on the first switch of a settled lab whose clock is manual.
type operator struct{ *clitest.Operator }

func newOperator(t testing.TB, preset string) *operator {
	t.Helper()
	return operatorIn(t, labtest.Preset(t, preset, lab.Options{}))
}

func operatorIn(t testing.TB, room labtest.Room) *operator {
	t.Helper()
	return &operator{clitest.New(t, room, CLI)}
}

// refused runs lines that must end in an error with the given words in it.
func (o *operator) refused(want string, lines ...string) {
	o.T.Helper()
	if out, err := o.Try("enable", lines...); err == nil || !strings.Contains(err.Error(), want) {
		o.T.Errorf("%q: want an error with %q, got:\n%s", lines, want, out)
	}
}

// shows checks that the output of lines holds want, however much white space lies between its words.
func (o *operator) shows(want string, lines ...string) {
	o.T.Helper()
	squeeze := func(s string) string { return strings.Join(strings.Fields(s), " ") }
	if out := o.Run(lines...); !strings.Contains(squeeze(out), squeeze(want)) {
		o.T.Errorf("%q: want %q in:\n%s", lines, want, out)
	}
}
