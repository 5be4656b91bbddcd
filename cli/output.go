package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/isrsim/isrsim/internal/base/text"
)

const maxRule = 32

// output gathers what a command prints, so that the world never waits for a
// terminal. Control characters in it are made harmless.
type output struct {
	blocks []*Table
}

// Table is rows whose cells line up in columns. A plain line is a grid of one cell.
type Table struct {
	rows    [][]string
	heading int
	// tabs go in front of each row.
	tabs int
}

// Linef prints one line.
func (o *output) Linef(format string, args ...any) { o.Table().Row(fmt.Sprintf(format, args...)) }

// Indentf prints one line behind some tabs.
func (o *output) Indentf(tabs int, format string, args ...any) {
	line := o.Table()
	line.tabs = tabs
	line.Row(fmt.Sprintf(format, args...))
}

// Lines prints text that has line ends of its own.
func (o *output) Lines(block string) {
	for line := range strings.Lines(block) {
		o.Table().Row(strings.TrimSuffix(line, "\n"))
	}
}

// Table starts a table, with a ruled heading if any is given. Fill it before the next pause of a task.
func (o *output) Table(heading ...string) *Table {
	g := &Table{}
	if len(heading) > 0 {
		g.rows, g.heading = [][]string{heading}, 1
	}
	o.blocks = append(o.blocks, g)
	return g
}

func (g *Table) Row(cells ...string) { g.rows = append(g.rows, cells) }

// Field adds a row of the form "label = value".
func (g *Table) Field(label, value string) { g.Row(label, "= "+value) }

func (g *Table) empty() bool { return len(g.rows) == g.heading }

// OrElse prints a sentence in place of a table that has no rows.
func (g *Table) OrElse(sentence string) {
	if g.empty() {
		g.rows, g.heading = [][]string{{sentence}}, 0
	}
}

func (g *Table) render(into *strings.Builder) {
	var widths []int
	for _, row := range g.rows {
		for column, cell := range row {
			if column == len(widths) {
				widths = append(widths, 0)
			}
			row[column] = text.Printable(cell)
			widths[column] = max(widths[column], utf8.RuneCountInString(row[column]))
		}
	}
	rows := g.rows
	if g.heading > 0 {
		rule := make([]string, len(widths))
		for column, width := range widths {
			rule[column] = strings.Repeat("-", width)
		}
		// The last column may be one long sentence, whose rule would wrap.
		rule[len(rule)-1] = strings.Repeat("-", min(widths[len(rule)-1], maxRule))
		rows = slices.Insert(rows, 1, rule)
	}
	for _, row := range rows {
		gap := 0
		into.WriteString(strings.Repeat("\t", g.tabs))
		for column, cell := range row {
			if cell != "" {
				into.WriteString(strings.Repeat(" ", gap))
				into.WriteString(cell)
				gap = 0
			}
			gap += widths[column] - utf8.RuneCountInString(cell) + 2
		}
		into.WriteByte('\n')
	}
}

func (o *output) writeTo(w io.Writer) error {
	var all strings.Builder
	for _, block := range o.blocks {
		block.render(&all)
	}
	o.blocks = nil
	if all.Len() == 0 {
		return nil
	}
	_, err := io.WriteString(w, all.String())
	return err
}

// either chooses between two words.
func either(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}
