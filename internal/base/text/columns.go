package text

import (
	"strings"
	"unicode/utf8"
)

const (
	columnGap = 2
	// foldIndent sets the further lines of a row off from the next row.
	foldIndent = 4
	// minWrapWidth is the narrowest column in which a sentence can still be read.
	minWrapWidth  = 24
	minTableWidth = 2 * minWrapWidth
)

// Columns lays the rows of a table out, so that their cells line up.
type Columns struct {
	// Widths has that of each column's widest cell.
	Widths []int
	limit  int
	// starts is where each column begins. One that begins no further right than the one before starts a new line.
	starts []int
}

// NewColumns measures rows for lines of at most limit characters, or with 0 of any length. Columns that do not
// fit go to a further line, and the last is wrapped between its words. No word is ever broken.
func NewColumns(rows [][]string, limit int) Columns {
	c := Columns{}
	for _, row := range rows {
		if len(row) > len(c.Widths) {
			c.Widths = make([]int, len(row))
		}
	}
	for _, row := range rows {
		for column, cell := range row {
			// The end of a short row, such as a remark among the others, has nothing behind it to push.
			if column < len(row)-1 || len(row) == len(c.Widths) {
				c.Widths[column] = max(c.Widths[column], utf8.RuneCountInString(cell))
			}
		}
	}
	// Rows of one cell are plain lines, which may have to be pasted somewhere.
	if limit > 0 && len(c.Widths) > 1 {
		c.limit = max(limit, minTableWidth)
	}
	next := 0
	for column, width := range c.Widths {
		// The last column is placed row by row.
		if c.limit > 0 && next > foldIndent && column < len(c.Widths)-1 && next+width > c.limit {
			next = foldIndent
		}
		c.starts = append(c.starts, next)
		next += width + columnGap
	}
	return c
}

// Room returns how much of the last column's width its line has left.
func (c Columns) Room() int {
	last := len(c.Widths) - 1
	if c.limit == 0 {
		return c.Widths[last]
	}
	return max(min(c.Widths[last], c.limit-c.starts[last]), 1)
}

// Write adds a row, with its line ends.
func (c Columns) Write(into *strings.Builder, row []string) {
	at := 0
	place := func(start int, words string) {
		if start < at {
			into.WriteByte('\n')
			at = 0
		}
		into.WriteString(strings.Repeat(" ", start-at))
		into.WriteString(words)
		at = start + utf8.RuneCountInString(words)
	}
	for column, cell := range row {
		start := c.starts[column]
		switch {
		case cell == "":
		case c.limit == 0 || column < len(row)-1 || start+utf8.RuneCountInString(cell) <= c.limit:
			place(start, cell)
		default:
			lines := Wrap(cell, c.limit-start)
			if c.limit-start < minWrapWidth || widest(lines) > c.limit-start {
				start = min(start, foldIndent)
				lines = Wrap(cell, c.limit-start)
			}
			for _, line := range lines {
				place(start, line)
			}
		}
	}
	into.WriteByte('\n')
}

func widest(lines []string) (width int) {
	for _, line := range lines {
		width = max(width, utf8.RuneCountInString(line))
	}
	return width
}

// Wrap cuts a sentence between its words, into lines of at most a width unless one word is wider.
func Wrap(sentence string, width int) (lines []string) {
	for word := range strings.FieldsSeq(sentence) {
		last := len(lines) - 1
		if last >= 0 && utf8.RuneCountInString(lines[last]+word) < width {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}
