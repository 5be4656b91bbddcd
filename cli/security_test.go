package cli

import (
	"context"
	"errors"
	"runtime"
	"strings"
	"testing"
	"time"

	"golang.org/x/crypto/bcrypt"

	"github.com/isrsim/isrsim/chassis"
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
		if out, err := o.try(c.user, c.lines...); err == nil || !strings.Contains(err.Error(), c.problem) {
			t.Errorf("%s: %q: want %q, got:\n%s", c.user, c.lines, c.problem, out)
		}
	}
	o.shows("96 Active", "port show")
	o.shows("wrong password for enable from test", "event-log show kind login")
}

func TestAccounts(t *testing.T) {
	defer func(usual int) { passwordCost = usual }(passwordCost)
	passwordCost = bcrypt.MinCost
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
	if err := o.sw.Authenticate(t.Context(), "ops", "correct horse", "test"); err != nil {
		t.Error(err)
	}
	exported, _ := loop.Get(o.world, o.sw.chassis.ExportConfig)
	if log := o.run("event-log show"); strings.Contains(string(exported)+log, "horse") || !strings.Contains(log, "enable: user add ops admin") {
		t.Errorf("the password is stored, or the change is not logged:\n%s\n%s", exported, log)
	}

	session, _ := o.login("ops")
	o.shows("ops test", "sessions show")
	o.run(secure("user delete ops")...)
	if session.Context().Err() == nil {
		t.Error("a deleted account is still logged in")
	}

	if out, err := o.try("admin", "password update", "123456", "new secret", "new secret"); err != nil {
		t.Fatal(out)
	}
	if o.sw.Authenticate(t.Context(), "admin", "123456", "test") == nil {
		t.Error("the factory password still works")
	}
}

func TestWrongPasswordsSlowTheNextAttempt(t *testing.T) {
	o := newOperator(t, "isr9024d-m")
	for range 2 {
		if err := o.sw.Authenticate(t.Context(), "secret-typed-as-user", "x", "here"); !errors.Is(err, errWrongPassword) {
			t.Fatal(err)
		}
	}
	turn := o.sw.attempts.join(" here")
	if turn.penalty != 2*firstPenalty {
		t.Errorf("the second penalty is %v", turn.penalty)
	}
	if log := o.run("event-log show"); strings.Contains(log, "secret") {
		t.Errorf("the log has what was typed:\n%s", log)
	}

	// While a penalty is being served, even the right password waits; from elsewhere it does not.
	o.sw.attempts.join("admin here").held <- struct{}{}
	brief, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if err := o.sw.Authenticate(brief, "admin", "123456", "here"); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("an attempt jumped the queue: %v", err)
	}
	if err := o.sw.Authenticate(t.Context(), "admin", "123456", "there"); err != nil {
		t.Error(err)
	}
	if o.sw.firmware.Accepts(chassis.Account{}, "") {
		t.Error("an account that does not exist takes the empty password")
	}
}

func TestAnAttemptMeetsTheAccountAsItIsAtItsTurn(t *testing.T) {
	o := newOperator(t, "isr9024d-m")
	ahead := o.sw.attempts.join("admin test")
	ahead.held <- struct{}{}
	verdict := make(chan error)
	go func() { verdict <- o.sw.Authenticate(t.Context(), "admin", "123456", "test") }()
	for queued := false; !queued; runtime.Gosched() {
		o.sw.attempts.mutex.Lock()
		queued = ahead.waiting == 2
		o.sw.attempts.mutex.Unlock()
	}
	o.run("password update admin", "another", "another")
	<-ahead.held
	if err := <-verdict; err == nil {
		t.Error("the old password was accepted")
	}
}
