package cli

import (
	"errors"
	"slices"
	"strings"

	"github.com/isrsim/isrsim/chassis"
)

var errNoView = errors.New("that is no show command of this model")

// Include prints what a show command does, as a part of this call's output.
func (c *Call) Include(line string) error {
	tokens, err := split(line)
	if err != nil {
		return errNoView
	}
	found, err := c.session.grammar().parse(tokens)
	if err != nil || !found.command.shows() || found.command.waits() {
		return errNoView
	}
	part := &Call{session: c.session, values: found.values}
	err = found.command.Do(part, c.Chassis())
	c.blocks = append(c.blocks, part.blocks...)
	return err
}

// Peek returns the rows that a show command would print, without headings, and with two spaces between their cells.
// An indented row begins with the line that it stands under, without which "Status: Failed" would say nothing.
// It logs nobody in and changes nothing. It returns false for a line that is no such command on this model. Call it on the model's goroutine.
func (s *Switch) Peek(line string) (rows []string, shown bool) {
	c := &Call{session: &Session{sw: s, user: s.firmware.Superuser, level: chassis.Privileged, mode: s.dialect.Privileged}}
	switch err := c.Include(line); {
	case errors.Is(err, errNoView):
		return nil, false
	case err != nil:
		return []string{"Error: " + err.Error()}, true
	}
	var section string
	for _, table := range c.blocks {
		for _, cells := range table.rows[table.heading:] {
			row := strings.Join(cells, "  ")
			if table.tabs == 0 {
				section = row
			} else {
				row = section + " " + strings.Replace(row, ": ", ":  ", 1)
			}
			rows = append(rows, row)
		}
	}
	return rows, true
}

// announce tells the chassis's watchers of a command that shows something, or that asks the fabric.
func (s *Switch) announce(row *Command) {
	leading := slices.IndexFunc(row.pattern, func(e element) bool { return e.param != nil || e.optional })
	if leading < 0 {
		leading = len(row.pattern)
	}
	command := row.pattern[:leading].String()
	// To follow a log is to read what its show command prints.
	log, follows := strings.CutSuffix(command, " follow")
	if follows {
		command = log + " show"
	}
	if follows || row.shows() || row.Task != nil {
		s.chassis.Queried.Emit(chassis.Query{Interface: chassis.CLI, What: command})
	}
}
