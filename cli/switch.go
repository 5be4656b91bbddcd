package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"slices"
	"sync/atomic"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/sim/event"
	"github.com/isrsim/isrsim/internal/sim/input"
	"github.com/isrsim/isrsim/internal/sim/loop"
)

// Switch is the command line of one chassis, which all its logins share.
type Switch struct {
	loop     *loop.Loop
	chassis  *chassis.Chassis
	firmware *chassis.Firmware
	dialect  *Dialect
	// Withholds, if set before the first login, says why the lab sends nothing to a real address, or returns nil.
	Withholds   func(to netip.AddrPort) error
	attempts    throttle
	credentials [Certificate + 1]atomic.Pointer[func() (string, error)]
	// The rest belongs to the model's goroutine. logins counts all sessions so far.
	doors    doors
	logins   int
	sessions []*Session
}

// Attach starts the command line of a managed chassis. Call it outside the model's goroutine.
func Attach(model *loop.Loop, sw *chassis.Chassis, dialect *Dialect) (*Switch, error) {
	s := &Switch{loop: model, chassis: sw, dialect: dialect}
	return s, model.Do(func() {
		s.firmware = sw.Firmware()
		s.openDoors()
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
	return s.open(sourceAt(origin), user, origin, terminal)
}

func (s *Switch) open(source input.Source, user, origin string, terminal Terminal) (*Session, error) {
	return loop.Get(s.loop, func() (*Session, error) {
		result := s.doors.login(source, login{user, origin, s.logins + 1})
		if result.err == nil {
			result.session.terminal, result.session.source = terminal, source
		}
		return result.session, result.err
	})
}

// HasLogins reports whether anybody is logged in. Call it on the model's goroutine.
func (s *Switch) HasLogins() bool { return len(s.sessions) > 0 }

// LogOutAll ends every session, for a reason that the event log gives. A replay leaves some whose users are gone.
func (s *Switch) LogOutAll(reason string) error {
	return s.loop.Do(func() {
		for _, session := range slices.Clone(s.sessions) {
			s.doors.logout(input.Lab, logout{session.id, reason})
		}
	})
}

// Run logs a user in as Open does (the superuser, if none is named), and runs lines without a terminal until one
// fails. A command that asks a question takes the next line as the answer.
func (s *Switch) Run(ctx context.Context, user, origin string, lines []string, out io.Writer) error {
	typed := &script{out, lines}
	session, err := s.open(cmp.Or(input.SourceOf(ctx), sourceAt(origin)), cmp.Or(user, s.firmware.Superuser), origin, typed)
	if err != nil {
		fmt.Fprintln(out, "Error:", err)
		return err
	}
	defer session.Close("done")
	session.EnterScriptMode()
	for len(typed.lines) > 0 && err == nil {
		err = session.Execute(ctx, typed.next())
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

func (s *script) Width() int { return widthOf(s.Writer) }

func (s *script) Echoes() bool { return false }

func (s *script) Ask(_ context.Context, prompt string, _ bool) (string, error) {
	if len(s.lines) == 0 {
		return "", errors.New("the command asks \"" + prompt + "\"; give the answer as the next line")
	}
	return s.next(), nil
}

// Credential is something by which a listener proves to its clients who it is. It belongs to the lab's folder, not to the model.
type Credential int

const (
	HostKeys Credential = iota
	Certificate
)

// Describe tells the command line how to print a credential. describe runs outside the model's goroutine.
func (s *Switch) Describe(credential Credential, describe func() (string, error)) {
	s.credentials[credential].Store(&describe)
}

// Show is the Run of a command that prints the credential.
func (credential Credential) Show(c *Call) error {
	describe := c.session.sw.credentials[credential].Load()
	if describe == nil {
		return errors.New("this chassis has no listener that uses one")
	}
	lines, err := (*describe)()
	c.Lines(lines)
	return err
}
