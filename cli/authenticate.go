package cli

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/sim/loop"
)

const (
	// A wrong password is refused after a wall-time delay, which doubles with each further one (assumed).
	firstPenalty = 250 * time.Millisecond
	maxPenalty   = 8 * time.Second
	// forgiveAfter is how long wrong passwords are remembered.
	forgiveAfter = 5 * time.Minute
)

var errWrongPassword = errors.New("wrong password")

// Authenticate checks a password. A wrong one is logged, and answered ever more slowly.
func (s *Switch) Authenticate(ctx context.Context, user, password, origin string) error {
	account, err := s.account(user)
	if err != nil {
		return err
	}
	// Attempts on one account from one place take turns, so that more connections do not guess faster.
	turn := s.attempts.join(account.Name + " " + origin)
	defer s.attempts.leave(turn)
	select {
	case turn.held <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	// The password may have been changed during the wait.
	account, err = s.account(user)
	if err != nil {
		<-turn.held
		return err
	}
	if s.firmware.Accepts(account, password) {
		turn.penalty = 0
		<-turn.held
		return nil
	}
	turn.penalty = min(max(2*turn.penalty, firstPenalty), maxPenalty)
	served := make(chan struct{})
	// The penalty is served even if the client hangs up.
	time.AfterFunc(turn.penalty, func() { <-turn.held; close(served) })
	// What was typed for an unknown user is often a password, so it stays out of the log.
	who := Either(account.Name == "", "an unknown user", account.Name)
	if err := s.loop.Do(func() { s.doors.wrongPassword(sourceAt(origin), wrongPassword{User: who, Origin: origin}) }); err != nil {
		return err
	}
	select {
	case <-served:
		return errWrongPassword
	case <-ctx.Done():
		return ctx.Err()
	}
}

// account returns the zero value for a user who has none.
func (s *Switch) account(user string) (chassis.Account, error) {
	return loop.Get(s.loop, func() (chassis.Account, error) {
		account, _ := s.chassis.Config().Access.Account(user)
		return account, nil
	})
}

// throttle remembers recent attempts to log in.
type throttle struct {
	mutex sync.Mutex
	turns map[string]*turn
}

type turn struct {
	// held is full during an attempt and its penalty, and guards penalty.
	held    chan struct{}
	penalty time.Duration
	// The throttle's mutex guards the rest.
	waiting int
	lastUse time.Time
}

func (t *throttle) join(key string) *turn {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	for other, old := range t.turns {
		if old.waiting == 0 && time.Since(old.lastUse) > forgiveAfter {
			delete(t.turns, other)
		}
	}
	if t.turns == nil {
		t.turns = map[string]*turn{}
	}
	if t.turns[key] == nil {
		t.turns[key] = &turn{held: make(chan struct{}, 1)}
	}
	t.turns[key].waiting++
	return t.turns[key]
}

func (t *throttle) leave(used *turn) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	used.waiting--
	used.lastUse = time.Now()
}
