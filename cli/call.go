package cli

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/sim/event"
)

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
	for index, v := range c.values {
		switch secret := v.secrecy() != Public; {
		case secret && index > 0 && v.isFor(c.values[index-1]): // one mark stands for all the words of a repeated parameter
		case secret:
			words = append(words, Hidden)
		case v.word == "" || strings.Contains(v.word, " "):
			words = append(words, strconv.Quote(v.word))
		default:
			words = append(words, v.word)
		}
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

// RestoreFactory returns the Do of a command that goes back to the factory settings, says so, and restarts the management.
func RestoreFactory(done string) Action {
	return func(c *Call, sw *chassis.Chassis) error {
		err := c.Set(func(config *chassis.Config) { *config = sw.FactoryConfig() })
		if err == nil {
			c.Linef("%s", done)
			sw.ResetSoon(hwprofiles.ResetManagement)
		}
		return err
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

func (c *Call) Mode() *Mode { return c.session.mode }

// Enter changes the session's mode, on the model's goroutine.
func (c *Call) Enter(m *Mode) { c.session.mode = m }

// LogOut ends the session after the command, for a reason that the event log gives.
func (c *Call) LogOut(reason string) { c.session.leaving = reason }

// LogOut returns the Do of a command that only ends the session.
func LogOut(reason string) Action {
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

// Recorded logs the command before its action, after which the card that keeps the log is gone.
func Recorded(action func(*chassis.Chassis) error) Action {
	return func(c *Call, sw *chassis.Chassis) error {
		c.Record()
		return action(sw)
	}
}
