package cli

import (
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

var errNoDraft = errors.New("there is no draft; running-config begin starts one")

func draftCommands() []command {
	inConfig := []*mode{configMode}
	return []command{
		{
			mode: privilegedMode, also: inConfig, syntax: "running-config begin", added: true, drafting: allowed,
			help: "Start a draft from the factory settings; the settings that follow go into it",
			do: func(c *call, sw *chassis.Chassis) error {
				c.session.draft = &draft{config: sw.FactoryConfig()}
				return nil
			},
		},
		{
			mode: privilegedMode, also: inConfig, syntax: "running-config commit", added: true, drafting: allowed,
			help: "Replace every setting by those of the draft",
			run:  func(c *call) error { return c.world(func(*chassis.Chassis) error { return takeDraft(c) }) },
			do:   applySettings,
		},
		{
			mode: privilegedMode, also: inConfig, syntax: "running-config abort", added: true, drafting: allowed, help: "Drop the draft",
			do: func(c *call, _ *chassis.Chassis) error {
				if !c.session.drafting {
					return errNoDraft
				}
				c.session.draft = nil
				return nil
			},
		},
	}
}

func takeDraft(c *call) error {
	d := c.session.draft
	c.session.draft = nil
	switch {
	case d == nil:
		return errNoDraft
	case d.refused > 0:
		return fmt.Errorf("%s of the draft failed, so it is dropped; nothing was changed", text.Count(d.refused, "line"))
	}
	return c.chooseSettings(d.config)
}

// readCommands returns the settings that a file of commands gives, without putting them into effect. It is called inside the world.
func (s *Session) readCommands(file string) (chassis.Config, error) {
	reader := &Session{sw: s.sw, level: chassis.Privileged, home: topMode, mode: privilegedMode, draft: &draft{config: s.sw.chassis.FactoryConfig()}}
	begun, committed, number := false, false, 0
	for line := range strings.Lines(file) {
		number++
		line = strings.TrimSpace(line)
		tokens, err := split(line)
		switch words := strings.Join(strings.Fields(line), " "); {
		case line == "" || line[0] == '!':
			continue
		case number > maxCommandLines || len(line) > MaxLine:
			err = fmt.Errorf("a file can have %d lines of %d bytes at most", maxCommandLines, MaxLine)
		case words == beginLine && !begun:
			begun = true
			continue
		case !begun || committed:
			err = fmt.Errorf("it is neither an export nor the commands from %s to %s", beginLine, commitLine)
		case words == commitLine:
			committed = true
		case err == nil:
			d := reader.draft
			reader.onDraft(func() { _, err = reader.begin(&call{session: reader}, line, tokens) })
			if reader.draft != d || reader.leaving != "" {
				err = errors.New("this command would end the draft")
			}
		}
		if err != nil {
			return chassis.Config{}, fmt.Errorf("line %d: %w", number, err)
		}
	}
	if !committed {
		return chassis.Config{}, fmt.Errorf("it is cut short: it does not end with %s", commitLine)
	}
	return reader.draft.config, nil
}

// maxCommandLines bounds the time that an import holds the switch up.
const maxCommandLines = 5000
