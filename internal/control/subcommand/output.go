package subcommand

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/control/api"
)

// Present prints a result: as JSON if that was asked for, or else by show.
func Present[T any](e *Env, result T, show func(T)) error {
	if !e.JSON {
		show(result)
		return nil
	}
	encoder := json.NewEncoder(e.Out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(result)
}

// Judge presents a result, and then fails the command unless it is good.
func Judge[T any](e *Env, result T, show func(T), good bool) error {
	if err := Present(e, result, show); err != nil || good {
		return err
	}
	return ExitStatus(ExitRefused)
}

// presentPartial presents what came before a failure, and then fails the command unless failure is "".
func presentPartial[T any](e *Env, result T, failure string, show func(T)) error {
	if err := Present(e, result, show); err != nil || failure == "" {
		return err
	}
	return errors.New(failure)
}

// Say presents what a command did.
func (e *Env) Say(message string) error { return Present(e, api.Done{Message: message}, e.showDone) }

func (e *Env) showDone(done api.Done) { e.Paragraph("", done.Message) }

// Paragraph prints text, each line after a margin.
func (e *Env) Paragraph(margin, content string) {
	for line := range strings.Lines(strings.TrimRight(content, "\n")) {
		fmt.Fprintln(e.Out, strings.TrimRight(margin+text.Printable(strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    ")), " "))
	}
}

// Table prints aligned columns, in which users' text stays text.
type Table struct {
	out  io.Writer
	rows [][]string
	// width is that of the terminal, which the rows are made to fit, or 0.
	width int
}

// Table starts one. Nothing is printed before its Flush.
func (e *Env) Table(headings ...string) *Table {
	t := &Table{out: e.Out, width: e.width()}
	if len(headings) > 0 {
		t.Row(headings...)
	}
	return t
}

func (t *Table) Row(cells ...string) {
	safe := make([]string, len(cells))
	for i, cell := range cells {
		safe[i] = text.Printable(cell)
	}
	t.rows = append(t.rows, safe)
}

func (t *Table) Flush() {
	var lines strings.Builder
	columns := text.NewColumns(t.rows, max(t.width-1, 0))
	for _, row := range t.rows {
		columns.Write(&lines, row)
	}
	fmt.Fprint(t.out, lines.String())
	t.rows = nil
}

// width returns how many columns the output has, or 0 if it is no terminal.
func (e *Env) width() int {
	file, isFile := e.Out.(*os.File)
	if !isFile {
		return 0
	}
	columns, _, _ := term.GetSize(int(file.Fd())) // which fails for all else
	return max(columns, 0)
}

// sortedNames returns a map's keys with their numbers in order: line2 before line10.
func sortedNames[V any](named map[string]V) []string {
	return slices.SortedFunc(maps.Keys(named), text.CompareNames)
}

func isTerminal(out io.Writer) bool {
	file, isFile := out.(*os.File)
	return isFile && term.IsTerminal(int(file.Fd()))
}

// ForegroundTerminal reports whether in is a terminal that this process may read without being stopped.
func ForegroundTerminal(in io.Reader) bool {
	file, isFile := in.(*os.File)
	if !isFile || !term.IsTerminal(int(file.Fd())) {
		return false
	}
	group, err := unix.IoctlGetInt(int(file.Fd()), unix.TIOCGPGRP)
	return err != nil || group == unix.Getpgrp()
}

// showEach shows what was found for each name of a range, with an empty line between two.
func showEach[T any](e *Env, show func(T), first T, others []T) {
	show(first)
	for _, other := range others {
		fmt.Fprintln(e.Out)
		show(other)
	}
}
