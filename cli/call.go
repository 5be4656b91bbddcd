package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/sim"
	"github.com/isrsim/isrsim/internal/sim/event"
	"github.com/isrsim/isrsim/internal/sim/loop"
)

// progressInterval is how often, in wall time, a task's output is passed on.
const progressInterval = 50 * time.Millisecond

var errNotConfirmed = errors.New("not confirmed; nothing was changed")

// Call is one run of a command: its arguments and its output.
type Call struct {
	output
	// ctx ends at Ctrl-C, and with the session.
	ctx     context.Context
	session *Session
	values  []value
	answers
	confirmed, recorded bool
	// owesPadding says that an empty line has yet to go before the output.
	owesPadding bool
	// finished is closed when the call's task has ended, and result then says how.
	finished chan struct{}
	result   error
	// filter, if set, chooses the lines that reach the terminal.
	filter *filter
}

// Flag reports whether a keyword, such as that of a [flag], was given.
func (c *Call) Flag(keyword string) bool {
	return slices.ContainsFunc(c.values, func(v value) bool { return v.argument == nil && v.word == keyword })
}

// Record notes in the event log who gave the command. Commands that act call it
// on the model's goroutine, once they know that they will.
func (c *Call) Record() {
	if c.recorded || c.session.drafting {
		return
	}
	c.recorded = true
	c.session.sw.log(event.Info, event.Config, c.session.user+": "+c.shown())
}

// shown returns the command without its secrets.
func (c *Call) shown() string {
	var words []string
	previous := ""
	for _, v := range c.values {
		name := ""
		if v.argument != nil {
			name = v.argument.about().name
		}
		switch secret := v.secrecy() != Public; {
		case secret && name == previous: // one mark stands for all the words of a repeated parameter
		case secret:
			words = append(words, "(hidden)")
		case v.word == "" || strings.Contains(v.word, " "):
			words = append(words, strconv.Quote(v.word))
		default:
			words = append(words, v.word)
		}
		previous = name
	}
	return strings.Join(words, " ")
}

// RecordUnless records a command whose action was not refused.
func (c *Call) RecordUnless(refusal error) error {
	if refusal == nil {
		c.Record()
	}
	return refusal
}

// Configure changes the settings, on the model's goroutine, and records that.
func (c *Call) Configure(change func(*chassis.Config) error) error {
	inForce := c.session.inForce()
	return c.RecordUnless(c.session.sw.chassis.Configure(func(config *chassis.Config) error {
		if err := change(config); err != nil {
			return err
		}
		return keepHidden(config, inForce)
	}))
}

// Set is Configure for a change that has no objection of its own.
func (c *Call) Set(change func(*chassis.Config)) error {
	return c.Configure(func(config *chassis.Config) error {
		change(config)
		return nil
	})
}

// Setting returns the Do of a command that only changes the configuration.
func Setting(change func(*Call, *chassis.Config)) Action {
	return func(c *Call, _ *chassis.Chassis) error {
		return c.Set(func(config *chassis.Config) { change(c, config) })
	}
}

// OnModel runs f on the model's goroutine, and then shows what has been printed.
func (c *Call) OnModel(f func(*chassis.Chassis) error) error {
	err := c.session.onModel(f)
	return cmp.Or(err, c.flush())
}

// flush shows what has been printed. Call it outside the model's goroutine.
func (c *Call) flush() error {
	if c.owesPadding {
		c.owesPadding = false
		if _, err := io.WriteString(c.session.terminal, "\n"); err != nil {
			return err
		}
	}
	return c.writeTo(c.session.terminal, c.filter)
}

// finish lets the last of the output through the filter, and waits for flash to hold what the command has changed.
func (c *Call) finish(failure error) error {
	if f := c.filter; f != nil {
		failure, c.filter = cmp.Or(failure, c.flush()), nil
		if f.counts && failure == nil {
			c.Linef("%d", f.passed)
		}
	}
	if c.recorded {
		failure = cmp.Or(failure, c.session.sw.chassis.Flash().Sync())
	}
	return failure
}

// Context ends at Ctrl-C, and with the session.
func (c *Call) Context() context.Context { return c.ctx }

// Chassis returns the one that the command is given to. Outside the model's goroutine, only its files may be used.
func (c *Call) Chassis() *chassis.Chassis { return c.session.sw.chassis }

// User returns the name of the account that gave the command.
func (c *Call) User() string { return c.session.user }

// Level returns what that account may do.
func (c *Call) Level() chassis.Level { return c.session.level }

// Mode returns the session's mode.
func (c *Call) Mode() *Mode { return c.session.mode }

// Enter changes the session's mode, on the model's goroutine.
func (c *Call) Enter(m *Mode) { c.session.mode = m }

// LogOut ends the session after the command, for a reason that the event log gives.
func (c *Call) LogOut(reason string) { c.session.leaving = reason }

// LogOut returns the Do of a command that only ends the session.
func LogOut(reason string) func(*Call, *chassis.Chassis) error {
	return func(c *Call, _ *chassis.Chassis) error {
		c.LogOut(reason)
		return nil
	}
}

// OnTerminal reports whether somebody is there to press Ctrl-C.
func (c *Call) OnTerminal() bool {
	_, scripted := c.session.terminal.(*script)
	return !scripted
}

// ask reads one line from the user. Call it outside the model's goroutine, like everything that asks.
func (c *Call) ask(prompt string, secret bool) (string, error) {
	if err := c.flush(); err != nil {
		return "", err
	}
	return c.session.terminal.Ask(c.ctx, prompt, secret)
}

// Confirm returns an error unless the user agrees. Whatever can be refused is refused before it.
func (c *Call) Confirm(warning string) error {
	if c.Mode() == c.session.sw.dialect.Script {
		return nil
	}
	answer, err := c.ask(warning+" Continue? [y/N] ", false)
	if err == nil && len(abbreviated(strings.TrimSpace(answer), []string{"yes"})) == 0 {
		return errNotConfirmed
	}
	c.confirmed = err == nil
	return err
}

// start begins the call's task, on the model's goroutine. From then on the output belongs to the model's goroutine.
func (c *Call) start(body TaskBody) {
	s := c.session
	c.finished = make(chan struct{})
	task := s.sw.chassis.Clock().Go(func(t *sim.Task) {
		defer close(c.finished)
		defer func() { s.task = nil }()
		c.result = errInterrupted // unless body returns
		c.result = body(c, t, s.sw.chassis)
	})
	if !closed(c.finished) {
		s.task = task
	}
}

// awaitTask shows the task's output until it ends. On a manual clock it moves time on as far as the task needs.
func (c *Call) awaitTask() error {
	s, err := c.session, c.follow(c.finished)
	if stopped := s.sw.loop.Do(func() { s.sw.doors.interrupt(s.source, interrupt{s.id}) }); stopped != nil {
		return stopped
	}
	return cmp.Or(c.flush(), err, c.result)
}

func (c *Call) follow(finished <-chan struct{}) error {
	model, clock := c.session.sw.loop, c.session.sw.chassis.Clock()
	ticker := time.NewTicker(progressInterval)
	defer ticker.Stop()
	for {
		var printed output
		var manual, over bool
		var untilNext time.Duration
		if err := model.Do(func() {
			printed, c.output = c.output, output{}
			next, _ := clock.Next()
			manual, untilNext, over = model.Pace() == loop.Manual, next.Sub(clock.Now()), closed(finished)
		}); err != nil {
			return err
		}
		if err := printed.writeTo(c.session.terminal, c.filter); err != nil || over {
			return err
		}
		if manual {
			if err := cmp.Or(c.ctx.Err(), model.Advance(c.ctx, untilNext)); err != nil {
				return err
			}
			continue
		}
		select {
		case <-finished:
		case <-ticker.C:
		case <-c.ctx.Done():
			return c.ctx.Err()
		}
	}
}

func closed(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}

// Recorded logs the command before its action, after which the card that keeps the log is gone.
func Recorded(action func(*chassis.Chassis) error) func(*Call, *chassis.Chassis) error {
	return func(c *Call, sw *chassis.Chassis) error {
		c.Record()
		return action(sw)
	}
}

// LastWords confirms and announces an action that ends the session, after which nothing can be printed.
func (c *Call) LastWords(warning, announcement string) error {
	if err := c.Confirm(warning); err != nil {
		return err
	}
	c.Linef("%s", announcement)
	return c.flush()
}
