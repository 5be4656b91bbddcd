package cli

import (
	"context"
	"errors"
	"io"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/isrsim/isrsim/chassis"
)

func TestWrongPasswordsSlowTheNextAttempt(t *testing.T) {
	o := newBench(t)
	for range 2 {
		if err := o.sw.Authenticate(t.Context(), "secret-typed-as-user", "x", "here"); !errors.Is(err, errWrongPassword) {
			t.Fatal(err)
		}
	}
	turn := o.sw.attempts.join(" here")
	if turn.penalty != 2*firstPenalty {
		t.Errorf("the second penalty is %v", turn.penalty)
	}
	if log := o.log(); strings.Contains(log, "secret") {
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
	o := newBench(t)
	ahead := o.sw.attempts.join("admin test")
	ahead.held <- struct{}{}
	verdict := make(chan error)
	go func() { verdict <- o.sw.Authenticate(t.Context(), "admin", "123456", "test") }()
	for queued := false; !queued; runtime.Gosched() {
		o.sw.attempts.mutex.Lock()
		queued = ahead.waiting == 2
		o.sw.attempts.mutex.Unlock()
	}
	if err := o.sw.Run(t.Context(), "admin", "test", []string{"password", "another", "another"}, io.Discard); err != nil {
		t.Fatal(err)
	}
	<-ahead.held
	if err := <-verdict; err == nil {
		t.Error("the old password was accepted")
	}
}
