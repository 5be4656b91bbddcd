package cli

import (
	"errors"
	"strings"

	"github.com/isrsim/isrsim/chassis"
)

// ask reads one line from the user. Call it outside the model's goroutine, like everything that asks.
func (c *Call) ask(prompt string, secret bool) (string, error) {
	if err := c.flush(); err != nil {
		return "", err
	}
	return c.session.terminal.Ask(c.ctx, prompt, secret)
}

// Question is what a command has to have confirmed.
type Question struct {
	Warning string
	// LastWords announce an action that ends the session, after which nothing can be printed.
	LastWords string
}

// Ask returns an error unless the user agrees. It can be a command's Run.
func (q Question) Ask(c *Call) error {
	if c.Mode() != c.session.sw.dialect.Script {
		answer, err := c.ask(q.Warning+" Continue? [y/N] ", false)
		if err != nil {
			return err
		}
		if !abbreviates(strings.TrimSpace(answer), "yes") {
			return errors.New("not confirmed; nothing was changed")
		}
		c.confirmed = true
	}
	c.Lines(q.LastWords)
	return c.flush()
}

// Asking returns the Run of a command whose question depends on the chassis.
// prepare runs on the model's goroutine, and refuses whatever can be refused before the user is asked.
func Asking(prepare func(*Call, *chassis.Chassis) (Question, error)) func(*Call) error {
	return func(c *Call) error {
		var question Question
		err := c.OnModel(func(sw *chassis.Chassis) (err error) {
			question, err = prepare(c, sw)
			return err
		})
		if err != nil {
			return err
		}
		return question.Ask(c)
	}
}

// AskingForSwitchover is Asking for a command that needs a standby card.
func AskingForSwitchover(question Question, noStandby string) func(*Call) error {
	return Asking(func(_ *Call, sw *chassis.Chassis) (Question, error) {
		if sw.Standby() == nil {
			return question, errors.New(noStandby)
		}
		return question, nil
	})
}
