package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/isrsim/isrsim/internal/base/text"
)

const maxRule = 32

// output gathers what a command prints, so that the model never waits for a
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

// OrElse prints a sentence in place of a table that has no rows.
func (g *Table) OrElse(sentence string) {
	if len(g.rows) == g.heading {
		g.rows, g.heading = [][]string{{sentence}}, 0
	}
}

// render leaves out the rows that the filter, if there is one, refuses. That sees each on one line, however narrow the terminal is.
func (g *Table) render(into *strings.Builder, width int, f *filter) {
	for _, row := range g.rows {
		for column, cell := range row {
			row[column] = text.Printable(cell)
		}
	}
	// Some terminals wrap as soon as their last column is written.
	rows, fitted := g.rows, text.NewColumns(g.rows, max(width-1, 0))
	if g.heading > 0 {
		rule := make([]string, len(fitted.Widths))
		for column, width := range fitted.Widths {
			rule[column] = strings.Repeat("-", width)
		}
		// The last column may be one long sentence, whose rule would wrap.
		last := len(rule) - 1
		rule[last] = strings.Repeat("-", max(min(fitted.Room(), maxRule), len(rows[0][last])))
		rows = slices.Insert(rows, 1, rule)
	}
	var unfolded text.Columns
	if f != nil {
		unfolded = text.NewColumns(g.rows, 0)
	}
	for _, row := range rows {
		if f != nil {
			var line strings.Builder
			unfolded.Write(&line, row)
			if !f.passes(strings.TrimSuffix(line.String(), "\n")) {
				continue
			}
		}
		into.WriteString(strings.Repeat("\t", g.tabs))
		fitted.Write(into, row)
	}
}

// Sized is a terminal, or an output of Run, that may know how many columns it has. 0 is not known.
type Sized interface{ Width() int }

func widthOf(w io.Writer) int {
	if sized, is := w.(Sized); is {
		return sized.Width()
	}
	return 0
}

// writeTo passes the output through a filter, unless that is nil.
func (o *output) writeTo(w io.Writer, f *filter) error {
	var all strings.Builder
	width := widthOf(w)
	for _, block := range o.blocks {
		block.render(&all, width, f)
	}
	o.blocks = nil
	if all.Len() == 0 {
		return nil
	}
	_, err := io.WriteString(w, all.String())
	return err
}

// Either chooses between two values.
func Either[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

// Each returns what a function makes of each item.
func Each[T, U any](items []T, convert func(T) U) (all []U) {
	for _, item := range items {
		all = append(all, convert(item))
	}
	return all
}
