package voltaire

import (
	"strings"
	"testing"

	"github.com/isrsim/isrsim/internal/sim/loop"
)

func TestLevels(t *testing.T) {
	o := newOperator(t, "isr9096")
	for _, c := range []struct {
		user    string
		lines   []string
		problem string
	}{
		{"guest", []string{"enable", "voltaire"}, "a guest may only look"},
		{"guest", []string{"info-led set on"}, "a guest may only look"},
		{"guest", []string{"port disable all"}, "a guest may only look"},
		{"admin", []string{"info-led set on", "port disable all"}, "first type enable"},
		{"admin", []string{"enable", "123456"}, "wrong password"},
		{"nobody", []string{"version show"}, "no account"},
	} {
		if out, err := o.Try(c.user, c.lines...); err == nil || !strings.Contains(err.Error(), c.problem) {
			t.Errorf("%s: %q: want %q, got:\n%s", c.user, c.lines, c.problem, out)
		}
	}
	o.shows("96 Active", "port show")
	o.shows("wrong password for enable from test", "event-log show kind login")
}

func TestAccounts(t *testing.T) {
	o := newOperator(t, "isr9024d-m")
	secure := func(lines ...string) []string { return append([]string{"config", "security"}, lines...) }
	o.refused("differ", secure("user add ops admin", "first one", "second one")...)
	o.refused("from 6 to 72", secure("user add ops admin", "abc", "abc")...)
	o.refused("factory password", secure("password update admin", "voltaire", "voltaire")...)
	o.refused("not a user name", secure("user add \"a\x1b[2J\" admin")...)
	o.refused("exists already", secure("user add guest admin")...)
	o.refused("must stay", secure("user delete enable")...)
	o.refused("not one line of a .pub file", secure("ssh-key add admin ssh-ed25519 AAAA")...)
	o.shows("ops admin own 0", secure("user add ops admin", "correct horse", "correct horse", "user show")...)
	if err := o.CLI.Authenticate(t.Context(), "ops", "correct horse", "test"); err != nil {
		t.Error(err)
	}
	exported, _ := loop.Get(o.World, o.Chassis.ExportConfig)
	if log := o.Run("event-log show"); strings.Contains(string(exported)+log, "horse") || !strings.Contains(log, "enable: user add ops admin") {
		t.Errorf("the password is stored, or the change is not logged:\n%s\n%s", exported, log)
	}

	session, _ := o.login("ops")
	o.shows("ops test", "sessions show")
	o.Run(secure("user delete ops")...)
	if session.Context().Err() == nil {
		t.Error("a deleted account is still logged in")
	}

	if out, err := o.Try("admin", "password update", "123456", "new secret", "new secret"); err != nil {
		t.Fatal(out)
	}
	if o.CLI.Authenticate(t.Context(), "admin", "123456", "test") == nil {
		t.Error("the factory password still works")
	}
}
