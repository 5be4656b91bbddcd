package console

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"golang.org/x/term"

	"github.com/isrsim/isrsim/internal/api"
	"github.com/isrsim/isrsim/internal/text"
)

// present prints a result: as JSON if that was asked for, or else by show.
func present[T any](e *env, result T, show func(T)) error {
	if !e.json {
		show(result)
		return nil
	}
	encoder := json.NewEncoder(e.Out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(result)
}

// judge presents a result, and then fails the command unless it is good.
func judge[T any](e *env, result T, show func(T), good bool) error {
	if err := present(e, result, show); err != nil || good {
		return err
	}
	return exitStatus(exitRefused)
}

// say presents what a command did.
func (e *env) say(message string) error {
	return present(e, api.Done{Message: message}, func(done api.Done) { e.paragraph("", done.Message) })
}

// paragraph prints text, each line after a margin.
func (e *env) paragraph(margin, content string) {
	for line := range strings.Lines(strings.TrimRight(content, "\n")) {
		fmt.Fprintln(e.Out, strings.TrimRight(margin+text.Printable(strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    ")), " "))
	}
}

// table prints aligned columns, in which users' text stays text.
type table struct{ writer *tabwriter.Writer }

func (e *env) table(headings ...string) table {
	t := table{tabwriter.NewWriter(e.Out, 0, 0, 2, ' ', 0)}
	if len(headings) > 0 {
		t.row(headings...)
	}
	return t
}

func (t table) row(cells ...string) {
	safe := make([]string, len(cells))
	for i, cell := range cells {
		safe[i] = text.Printable(cell)
	}
	fmt.Fprintln(t.writer, strings.Join(safe, "\t"))
}

func (t table) flush() { t.writer.Flush() }

// sortedNames returns a map's keys with their numbers in order: line2 before line10.
func sortedNames[V any](named map[string]V) []string {
	return slices.SortedFunc(maps.Keys(named), text.CompareNames)
}

// colourful reports whether out is a terminal whose user has not turned colour off.
func colourful(out io.Writer) bool {
	file, isFile := out.(*os.File)
	return isFile && term.IsTerminal(int(file.Fd())) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}
