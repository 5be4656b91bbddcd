package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/sim"
	"github.com/isrsim/isrsim/internal/sim/event"
	"github.com/isrsim/isrsim/internal/sim/input"
)

var (
	errInterrupted = errors.New("interrupted")
	errLoggedOut   = errors.New("the session has ended")
)

// Terminal is the user's side of a session. Lines end in a bare LF.
type Terminal interface {
	io.Writer
	// Ask shows a prompt and reads the answer, without echo if it is secret.
	Ask(ctx context.Context, prompt string, secret bool) (string, error)
	// Echoes reports whether each command stands on the screen, behind its prompt, when it runs.
	Echoes() bool
}

// Session is one login. One goroutine at a time may use it.
type Session struct {
	sw       *Switch
	terminal Terminal
	id       int
	source   input.Source
	user     string
	origin   string
	since    time.Time
	ctx      context.Context
	cancel   context.CancelFunc

	// The rest is written on the model's goroutine, during the session's own calls.
	level     chassis.Level
	mode      *Mode
	welcome   string
	prompt    string
	idleLimit time.Duration
	task      *sim.Task
	// submitted is the call whose input is being applied. leaving is why a command has asked for the session's end.
	submitted *Call
	leaving   string
	// draft is set from its start to its end. drafting is true while a command works on it.
	draft    *draft
	drafting bool
}

// Welcome returns what is printed before the first prompt.
func (s *Session) Welcome() string { return s.welcome }

// EnterScriptMode is for a login without a terminal. It reports whether the dialect has a mode for those.
func (s *Session) EnterScriptMode() bool {
	script := s.sw.dialect.Script
	if script != nil {
		_ = s.onModel(func(*chassis.Chassis) error { // a session that has ended needs no mode
			s.mode = script
			return nil
		})
	}
	return script != nil
}

func (s *Session) Prompt() string { return s.prompt }

// IdleLimit returns how long the user may type nothing, or 0 for no limit.
func (s *Session) IdleLimit() time.Duration { return s.idleLimit }

// Context ends with the session: at a logout, or when its card or account is gone.
func (s *Session) Context() context.Context { return s.ctx }

// Close logs the user out, for a reason that the event log gives, if the session has not ended yet.
func (s *Session) Close(reason string) {
	_ = s.sw.loop.Do(func() { s.sw.doors.logout(s.source, logout{s.id, reason}) }) // a lab that has stopped has no sessions
	s.cancel()
}

func (s *Session) end(reason string) {
	index := slices.Index(s.sw.sessions, s)
	if index < 0 {
		return
	}
	s.sw.sessions = slices.Delete(s.sw.sessions, index, index+1)
	s.cancel()
	if task := s.task; task != nil {
		// Not from within the signal that brought the news, which its deferred calls might raise again.
		s.sw.chassis.Clock().After(sim.Work, 0, task.Stop)
	}
	s.sw.log(event.Info, event.Login, fmt.Sprintf("%s logged out from %s: %s", s.user, s.origin, reason))
}

func (s *Session) grammar() grammar { return grammar{s.sw.dialect, s.sw.chassis, s.mode, s.level} }

func (s *Session) refresh() {
	config := s.sw.chassis.Config()
	s.prompt = text.Printable(s.sw.chassis.SystemName()) + Either(s.draft != nil, "(draft)", "") + s.mode.Prompt
	s.idleLimit = time.Duration(config.Access.IdleSeconds) * time.Second
}

// onModel runs f on the model's goroutine, unless the session has ended.
func (s *Session) onModel(f func(*chassis.Chassis) error) error {
	err := errLoggedOut
	stopped := s.sw.loop.Do(func() {
		if s.ctx.Err() == nil {
			err = f(s.sw.chassis)
			if s.leaving != "" {
				s.sw.doors.logout(s.source, logout{s.id, s.leaving})
			}
			s.refresh()
		}
	})
	if stopped != nil {
		s.cancel()
		return stopped
	}
	return err
}

// Execute runs one line. It shows an error on the terminal, and returns it too.
// A line that ends in ? asks for help.
func (s *Session) Execute(ctx context.Context, line string) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.ctx, cancel)()
	c, prompt := &Call{ctx: ctx, session: s}, s.prompt
	padded := s.sw.dialect.Padded && c.OnTerminal() && !s.isBlank(line)
	c.owesPadding = padded
	err := c.finish(s.execute(c, line))
	if errors.Is(err, context.Canceled) {
		err = errInterrupted
	}
	if err != nil {
		c.complain(prompt, line, err)
	}
	if s.ctx.Err() != nil {
		c.owesPadding = false // the line may have gone with the session
	} else if padded {
		c.Linef("")
	}
	return cmp.Or(err, c.flush())
}

func (s *Session) isBlank(line string) bool {
	line = strings.TrimSpace(line)
	return line == "" || strings.HasPrefix(line, s.sw.dialect.Comment)
}

func (c *Call) complain(prompt, line string, err error) {
	place := NoMistake
	if mistake, is := errors.AsType[*syntaxError](err); is {
		c.owesPadding = false // the carets go right below the line
		if !c.session.terminal.Echoes() {
			c.Linef("%s%s", prompt, line)
		}
		c.Linef("%s", carets(prompt, line, mistake.at))
		place = InLaterWord
		if strings.TrimSpace(line[:min(mistake.at.start, len(line))]) == "" {
			place = InFirstWord
		}
	}
	if complain := c.session.sw.dialect.Complain; complain != nil && c.OnTerminal() {
		c.Lines(complain(err.Error(), place))
	} else {
		c.Lines("Error: " + err.Error())
	}
}

func carets(prompt, line string, at token) string {
	width := func(s string) int { return utf8.RuneCountInString(text.Printable(s)) }
	line += " " // where a missing word belongs
	return strings.Repeat(" ", width(prompt+line[:at.start])) + strings.Repeat("^", max(1, width(line[at.start:at.end])))
}

func (s *Session) execute(c *Call, line string) error {
	if len(line) > MaxLine {
		return fmt.Errorf("the line is longer than %d bytes, and was not run", MaxLine)
	}
	if strings.HasPrefix(strings.TrimSpace(line), s.sw.dialect.Comment) {
		return nil
	}
	if question, asks := strings.CutSuffix(strings.TrimRight(line, " \t\r"), "?"); asks {
		return s.onModel(func(*chassis.Chassis) error { return s.grammar().help(&c.output, question) })
	}
	tokens, err := split(line)
	if err != nil {
		return cmp.Or(s.onModel(func(*chassis.Chassis) error { return s.draft.note(err) }), err)
	}
	if len(tokens) == 0 {
		_ = s.onModel(func(*chassis.Chassis) error { return nil }) // only for a fresh prompt
		return nil
	}
	return s.dispatch(c, line, tokens)
}

// begin parses a line and, where it can, runs its command at once. It is called on the model's goroutine.
func (s *Session) begin(c *Call, line string, tokens []token) (*Command, error) {
	found, f, err := s.grammar().parseLine(line, tokens)
	if err != nil {
		return nil, err
	}
	row := found.command
	c.values, c.filter = found.values, f
	s.sw.announce(row)
	switch {
	case s.drafting && !row.fitsDraft():
		return nil, fmt.Errorf("a draft takes only settings; end it with %s or %s", s.sw.dialect.Draft.Commit, s.sw.dialect.Draft.Abort)
	case row.waits():
	case row.Do == nil:
		s.mode = row.Enters
	case s.drafting || row.shows() || row.Mode == nil:
		if row.shows() {
			c.noteRead()
		}
		return row, row.Do(c, s.sw.chassis)
	default:
		return row, c.submit()
	}
	return row, nil
}

func (s *Session) dispatch(c *Call, line string, tokens []token) error {
	var row *Command
	err := s.onModel(func(*chassis.Chassis) (err error) {
		s.onDraft(func() { row, err = s.begin(c, line, tokens) })
		return s.draft.note(err)
	})
	if err != nil || !row.waits() {
		return err
	}
	if row.Run != nil {
		if err := row.Run(c); err != nil {
			return err
		}
	}
	err = s.onModel(func(*chassis.Chassis) error {
		if row.Do != nil || row.Task != nil {
			return c.submit()
		}
		s.mode = cmp.Or(row.Enters, s.mode)
		return nil
	})
	if err != nil || row.Task == nil {
		return err
	}
	return c.awaitTask()
}

// Complete returns the words that could replace the line's bytes from start on.
func (s *Session) Complete(line string) (start int, words []string) {
	_ = s.onModel(func(*chassis.Chassis) error { // a session that has ended completes nothing
		s.onDraft(func() { start, words = s.grammar().completions(line) })
		return nil
	})
	return start, words
}
