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
	blocks []*grid
}

// grid is rows whose cells line up in columns. A plain line is a grid of one cell.
type grid struct {
	rows    [][]string
	heading int
}

// linef prints one line.
func (o *output) linef(format string, args ...any) { o.table().row(fmt.Sprintf(format, args...)) }

// lines prints text that has line ends of its own.
func (o *output) lines(block string) {
	for line := range strings.Lines(block) {
		o.table().row(strings.TrimSuffix(line, "\n"))
	}
}

// table starts a table, with a ruled heading if any is given. Fill it before the next pause of a task.
func (o *output) table(heading ...string) *grid {
	g := &grid{}
	if len(heading) > 0 {
		g.rows, g.heading = [][]string{heading}, 1
	}
	o.blocks = append(o.blocks, g)
	return g
}

func (g *grid) row(cells ...string) { g.rows = append(g.rows, cells) }

// field adds a row of the form "label = value".
func (g *grid) field(label, value string) { g.row(label, "= "+value) }

func (g *grid) empty() bool { return len(g.rows) == g.heading }

// orElse prints a sentence in place of a table that has no rows.
func (g *grid) orElse(sentence string) {
	if g.empty() {
		g.rows, g.heading = [][]string{{sentence}}, 0
	}
}

func (g *grid) render(into *strings.Builder) {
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

func decimal[T integer](n T) string { return fmt.Sprintf("%d", n) }

// either chooses between two words.
func either(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}
