package cli

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/flash/redact"
	"github.com/isrsim/isrsim/internal/sim/event"
	"github.com/isrsim/isrsim/internal/sim/input"
)

// The inputs of a command line. Questions are asked, and passwords checked, before an input is made.
type (
	login struct {
		User   string `json:"user"`
		Origin string `json:"origin"`
		// Session is the number that it gets, so that a login which a replay refuses does not shift those of later ones.
		Session int `json:"session,omitempty"`
	}
	logout struct {
		Session int    `json:"session"`
		Reason  string `json:"reason"`
	}
	wrongPassword login
	// commandLine is a command that may change something, with all that it has been told.
	commandLine struct {
		Session int    `json:"session"`
		Mode    string `json:"mode"`
		// Words has its keywords in full, so that no later command can make it ambiguous.
		Words []string `json:"words"`
		answers
	}
	// interrupt stops a session's task.
	interrupt struct {
		Session int `json:"session"`
	}
)

// answers is what a command's questions have come to.
type answers struct {
	// Hash is that of a new password.
	Hash string `json:"hash,omitempty"`
	// Settings are to replace those in force.
	Settings json.RawMessage `json:"settings,omitempty"`
}

type opened struct {
	session *Session
	err     error
}

func (o opened) Failure() error { return o.err }

// doors submit a switch's inputs, on the model's goroutine.
type doors struct {
	login         func(input.Source, login) opened
	logout        func(input.Source, logout) struct{}
	wrongPassword func(input.Source, wrongPassword) struct{}
	commandLine   func(input.Source, commandLine) error
	interrupt     func(input.Source, interrupt) struct{}
}

func (s *Switch) openDoors() {
	door, scope := s.chassis.Clock().Door, s.chassis.Name()
	s.doors = doors{
		login:       input.Handle(door, "login", scope, s.logIn),
		commandLine: input.Handle(door, "cli", scope, s.apply),
		logout: input.Handle(door, "logout", scope, func(in logout, note *input.Note) (_ struct{}) {
			session := s.session(in.Session)
			note.Unchanged = session == nil
			if session != nil {
				session.end(in.Reason)
			}
			return struct{}{}
		}),
		wrongPassword: input.Handle(door, "wrong password", scope, func(in wrongPassword, _ *input.Note) struct{} {
			s.log(event.Warning, event.Login, "wrong password for "+in.User+" from "+in.Origin)
			return struct{}{}
		}),
		interrupt: input.Handle(door, "interrupt", scope, func(in interrupt, note *input.Note) struct{} {
			session := s.session(in.Session)
			note.Unchanged = session == nil || session.task == nil
			if !note.Unchanged {
				session.task.Stop()
			}
			return struct{}{}
		}),
	}
}

// sourceAt returns the way in that an origin such as "ssh 192.0.2.1" begins with.
func sourceAt(origin string) input.Source {
	way, _, _ := strings.Cut(origin, " ")
	return input.Source(way)
}

func (s *Switch) session(id int) *Session {
	if index := slices.IndexFunc(s.sessions, func(session *Session) bool { return session.id == id }); index >= 0 {
		return s.sessions[index]
	}
	return nil
}

// logIn makes a session without a terminal. In a replay it never gets one.
func (s *Switch) logIn(in login, note *input.Note) opened {
	account, exists := s.chassis.Config().Access.Account(in.User)
	note.Unchanged = true
	switch {
	case s.chassis.Master() == nil:
		return opened{err: fmt.Errorf("no management card is running %s; give it power and let it boot", s.chassis.Name())}
	case !exists:
		return opened{err: fmt.Errorf("%s has no account %.40q", s.chassis.Name(), in.User)}
	}
	note.Unchanged = false
	s.logins = max(s.logins+1, in.Session)
	session := &Session{sw: s, id: s.logins, user: in.User, origin: in.Origin, since: s.chassis.Date(), level: account.Level}
	session.mode = Either(account.Level == chassis.Privileged, s.dialect.Privileged, s.dialect.Top)
	session.welcome = s.dialect.Welcome(s.chassis)
	session.ctx, session.cancel = context.WithCancel(context.Background())
	session.refresh()
	s.sessions = append(s.sessions, session)
	s.log(event.Info, event.Login, in.User+" logged in from "+in.Origin)
	return opened{session: session}
}

// submit makes an input of a call that has been parsed. It is called on the model's goroutine.
func (c *Call) submit() error {
	s := c.session
	line := commandLine{Session: s.id, Mode: s.mode.name(), Words: wordsOf(c.values), answers: c.answers}
	if c.Hash != "" {
		line.Words = c.publicWords() // an account's password is kept only as its hash
	}
	s.submitted = c
	defer func() { s.submitted = nil }()
	return s.sw.doors.commandLine(s.source, line)
}

// noteRead tells the door of a command that has changed nothing. It is called on the model's goroutine.
func (c *Call) noteRead() {
	sw := c.session.sw.chassis
	if door := sw.Clock().Door; door.KeepsReads {
		door.Read(c.session.source, sw.Name()+": "+c.shown())
	}
}

// apply parses the line again, since much may have changed while a question stood, and then does its work.
func (s *Switch) apply(line commandLine, note *input.Note) error {
	note.Unchanged = true
	session, mode := s.session(line.Session), s.dialect.modeNamed(line.Mode)
	if session == nil || mode == nil || len(line.Words) == 0 {
		return errLoggedOut
	}
	session.mode = mode
	found, err := session.grammar().parse(tokensOf(line.Words))
	if err != nil {
		return errors.New(err.Error()) // its place in the line is not known
	}
	c, row, logged := cmp.Or(session.submitted, &Call{session: session}), found.command, s.chassis.Log().Last()
	c.values, c.answers = found.values, line.answers
	// Before the work, which may rename what the description looks up.
	command := c.repeatingCommand(row)
	switch {
	case row.Task != nil:
		c.start(row.Task)
	case row.Do != nil:
		err = row.Do(c, s.chassis)
	}
	note.Action = c.recorded || row.Acts || row.Task == nil && s.chassis.Log().Last() != logged
	note.Unchanged = !note.Action && row.Task == nil
	if note.Unchanged {
		if err == nil {
			c.noteRead()
		}
		return err
	}
	note.Text, note.Command = s.chassis.Name()+": "+c.shown(), command
	note.TakesTime, note.Fails = row.Task != nil, err != nil
	public := line
	public.Words = c.publicWords()
	public.Settings, _ = redact.File(line.Settings)
	if !slices.Equal(public.Words, line.Words) || !bytes.Equal(public.Settings, line.Settings) {
		input.Conceal(note, public)
	}
	return err
}

// publicWords returns the words without the passwords that the switch keeps in the clear.
func (c *Call) publicWords() []string {
	return Each(c.values, func(v value) string { return Either(v.secrecy() == Password, redact.Password(v.word), v.word) })
}

// repeatingCommand returns the isrsim command that does what this call does.
func (c *Call) repeatingCommand(row *Command) []string {
	sw, dialect := c.session.sw.chassis, c.session.sw.dialect
	start := []string{"cli", sw.Name()}
	if row.Repeat != nil {
		return append(start, row.Repeat(c, sw)...)
	}
	// isrsim cli runs in the Script mode, if there is one, where neither a way to the mode nor an answer is needed.
	if c.Mode() != dialect.Top && dialect.Script == nil {
		start = append(start, dialect.path(dialect.Privileged, c.Mode())...)
	}
	start = append(start, strings.Join(Each(c.publicWords(), Quote), " "))
	if c.confirmed && dialect.Script == nil {
		start = append(start, "y")
	}
	return start
}
