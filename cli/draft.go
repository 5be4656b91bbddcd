package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/base/text"
)

// draft is settings that are being put together, from the factory's, to take effect all at once.
type draft struct {
	config chassis.Config
	// inForce is the switch's own settings while a command works on the draft.
	inForce chassis.Config
	refused int
}

// note counts a line that has failed, if there is a draft, and returns its error.
func (d *draft) note(err error) error {
	if d != nil && err != nil {
		d.refused++
	}
	return err
}

// onDraft runs f with the session's draft, if it has one, in place of the switch's settings.
func (s *Session) onDraft(f func()) {
	d := s.draft
	if d == nil {
		f()
		return
	}
	d.inForce, s.drafting = s.sw.chassis.Config(), true
	s.sw.chassis.Draft(&d.config, f)
	s.drafting = false
}

func (s *Session) inForce() chassis.Config {
	if s.drafting {
		return s.draft.inForce
	}
	return s.sw.chassis.Config()
}

// DraftLines are a dialect's commands for a draft. A file has settings as commands between Begin and Commit.
type DraftLines struct{ Begin, Commit, Abort string }

func (c *Call) noDraft() error {
	return fmt.Errorf("there is no draft; %s starts one", c.session.sw.dialect.Draft.Begin)
}

// Drafting reports whether the command works on a draft, and not on the settings in force.
func (c *Call) Drafting() bool { return c.session.drafting }

// BeginDraft is the Do of the command that starts a draft from the factory settings.
func BeginDraft(c *Call, sw *chassis.Chassis) error {
	c.session.draft = &draft{config: sw.FactoryConfig()}
	return nil
}

// DropDraft is the Do of the command that gives the draft up.
func DropDraft(c *Call, _ *chassis.Chassis) error {
	if !c.session.drafting {
		return c.noDraft()
	}
	c.session.draft = nil
	return nil
}

// TakeDraft ends the draft, on the model's goroutine, and makes its settings the call's answer.
func (c *Call) TakeDraft() error {
	d := c.session.draft
	c.session.draft = nil
	switch {
	case d == nil:
		return c.noDraft()
	case d.refused > 0:
		return fmt.Errorf("%s of the draft failed, so it is dropped; nothing was changed", text.Count(d.refused, "line"))
	}
	return c.ChooseSettings(d.config)
}

// ReadCommands returns the settings that a file of commands gives, without putting them into effect. It is called on the model's goroutine.
func (c *Call) ReadCommands(file string) (chassis.Config, error) {
	s, lines := c.session, c.session.sw.dialect.Draft
	reader := &Session{sw: s.sw, level: chassis.Privileged, mode: s.sw.dialect.Privileged, draft: &draft{config: s.sw.chassis.FactoryConfig()}}
	begun, committed, number := false, false, 0
	for line := range strings.Lines(file) {
		number++
		indent := len(line) - len(strings.TrimLeft(line, " \t"))
		line = strings.TrimSpace(line)
		tokens, err := split(line)
		switch words := strings.Join(strings.Fields(line), " "); {
		case line == "" || strings.HasPrefix(line, s.sw.dialect.Comment):
			continue
		case number > maxCommandLines || len(line) > MaxLine:
			err = fmt.Errorf("a file can have %d lines of %d bytes at most", maxCommandLines, MaxLine)
		case words == lines.Begin && !begun:
			begun = true
			continue
		case !begun || committed:
			err = fmt.Errorf("it is neither an export nor the commands from %s to %s", lines.Begin, lines.Commit)
		case words == lines.Commit:
			committed = true
		case err == nil:
			d := reader.draft
			reader.onDraft(func() { _, err = reader.begin(&Call{session: reader}, line, tokens) })
			if reader.draft != d || reader.leaving != "" {
				err = errors.New("this command would end the draft")
			}
		}
		// A mistake is not wrapped: its place is in the file's line, and would be pointed out in the typed one.
		if mistake, is := errors.AsType[*syntaxError](err); is {
			return chassis.Config{}, fmt.Errorf("line %d, column %d: %s", number, indent+mistake.at.start+1, mistake.problem)
		}
		if err != nil {
			return chassis.Config{}, fmt.Errorf("line %d: %w", number, err)
		}
	}
	if !committed {
		return chassis.Config{}, fmt.Errorf("it is cut short: it does not end with %s", lines.Commit)
	}
	return reader.draft.config, nil
}

// maxCommandLines bounds the time that an import holds the switch up.
const maxCommandLines = 5000

// ChooseSettings keeps the settings that the command is to put into effect.
func (c *Call) ChooseSettings(config chassis.Config) (err error) {
	c.Settings, err = json.Marshal(config)
	return err
}
