package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/event"
	"github.com/isrsim/isrsim/internal/loop"
	"github.com/isrsim/isrsim/internal/text"
)

// Switch is the command line of one chassis, which all its logins share.
type Switch struct {
	loop     *loop.Loop
	chassis  *chassis.Chassis
	attempts throttle
	// sessions belongs to the world.
	sessions []*Session
}

// Attach starts the command line of a chassis. Call it outside the world.
func Attach(world *loop.Loop, sw *chassis.Chassis) (*Switch, error) {
	s := &Switch{loop: world, chassis: sw}
	return s, world.Do(func() {
		sw.MasterChanged.Watch(func(bool) { s.endSessions("the management card stopped", func(*Session) bool { return true }) })
		sw.Configured.Watch(func(config chassis.Config) {
			s.endSessions("the account changed", func(session *Session) bool {
				account, exists := config.Access.Account(session.user)
				return !exists || account.Level != session.level
			})
		})
	})
}

func (s *Switch) endSessions(reason string, affected func(*Session) bool) {
	for _, session := range slices.Clone(s.sessions) {
		if affected(session) {
			session.end(reason)
		}
	}
}

func (s *Switch) log(severity event.Severity, kind event.Kind, message string) {
	s.chassis.Record(severity, kind, s.chassis.Name(), text.Printable(message))
}

// Open logs in a user whom the caller has authenticated. origin says for the
// event log where from, such as "ssh 192.0.2.1".
func (s *Switch) Open(user, origin string, terminal Terminal) (*Session, error) {
	return loop.Get(s.loop, func() (*Session, error) {
		account, exists := s.chassis.Config().Access.Account(user)
		switch {
		case !s.chassis.Managed():
			return nil, fmt.Errorf("%s is externally managed and has no CLI", s.chassis.Name())
		case s.chassis.Master() == nil:
			return nil, fmt.Errorf("no management card is running %s; give it power and let it boot", s.chassis.Name())
		case !exists:
			return nil, fmt.Errorf("%s has no account %.40q", s.chassis.Name(), user)
		}
		session := &Session{sw: s, terminal: terminal, user: user, origin: origin, since: s.chassis.Date(), level: account.Level, home: topMode}
		if account.Level == chassis.Privileged {
			session.home = privilegedMode
		}
		session.mode = session.home
		session.ctx, session.cancel = context.WithCancel(context.Background())
		session.refresh()
		s.sessions = append(s.sessions, session)
		s.log(event.Info, event.Login, user+" logged in from "+origin)
		return session, nil
	})
}

// Run logs a user in as Open does, and runs lines without a terminal until one
// fails. A command that asks a question takes the next line as the answer.
func (s *Switch) Run(ctx context.Context, user, origin string, lines []string, out io.Writer) error {
	input := &script{out, lines}
	session, err := s.Open(user, origin, input)
	if err != nil {
		input.report(err)
		return err
	}
	defer session.Close("done")
	for len(input.lines) > 0 && err == nil {
		err = session.Execute(ctx, input.next())
	}
	return err
}

// script is a terminal whose input is known beforehand.
type script struct {
	io.Writer
	lines []string
}

func (s *script) next() (line string) {
	line, s.lines = s.lines[0], s.lines[1:]
	return line
}

func (s *script) report(err error) { fmt.Fprintln(s, "Error:", err) }

func (s *script) Echoes() bool { return false }

func (s *script) Ask(_ context.Context, prompt string, _ bool) (string, error) {
	if len(s.lines) == 0 {
		return "", errors.New("the command asks \"" + prompt + "\"; give the answer as the next line")
	}
	return s.next(), nil
}
