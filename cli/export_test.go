package cli

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/isrsim/isrsim/chassis"
)

// The tests that every dialect has to pass are in package cli_test, which may import the dialects.

// Reference returns the tables of commands for the docs. levels has what is said of the commands that need one.
func (d *Dialect) Reference(levels map[chassis.Level]string) string {
	page := reference{meanings: map[string][]string{}}
	if d.Script != nil {
		page.WriteString("\n## Commands\n")
		d.describe(&page, levels, func(*Command) bool { return true })
		return page.String()
	}
	modes := []*Mode{nil, d.Top}
	var descend func(*Mode)
	descend = func(parent *Mode) {
		for _, c := range d.table() {
			if c.Enters != nil && c.Enters.Parent == parent && !slices.Contains(modes, c.Enters) {
				modes = append(modes, c.Enters)
				descend(c.Enters)
			}
		}
	}
	descend(d.Top)
	for _, m := range modes {
		switch m {
		case nil:
			page.WriteString("\n## In every mode\n")
		case d.Top:
			fmt.Fprintf(&page, "\n## `%s`\n\nThese also work at `%s`.\n", "name"+strings.TrimRight(m.Prompt, " "), "name"+strings.TrimRight(d.Privileged.Prompt, " "))
		default:
			fmt.Fprintf(&page, "\n## `%s`\n\nReached by `%s`.\n", "name"+strings.TrimRight(m.Prompt, " "), strings.Join(d.path(d.Top, m), "`, `"))
		}
		remarks := map[*Mode]map[chassis.Level]string{d.Top: levels} // the other modes are closed to lower levels anyway
		d.describe(&page, remarks[m], func(c *Command) bool { return c.Mode == m || slices.Contains(c.Also, m) })
	}
	return page.String()
}

// reference is a page that says each thing once.
type reference struct {
	strings.Builder
	described []*Command
	// meanings has what was last said of each placeholder.
	meanings map[string][]string
}

var cell = strings.NewReplacer("|", `\|`).Replace

func (d *Dialect) describe(page *reference, levels map[chassis.Level]string, listed func(*Command) bool) {
	var repeated []string
	meanings := map[string][]string{}
	page.WriteString("\n| Command | Does | Basis |\n|---|---|---|\n")
	for _, c := range d.table() {
		if !listed(c) {
			continue
		}
		if slices.Contains(page.described, c) {
			repeated = append(repeated, "`"+c.pattern.String()+"`")
			continue
		}
		page.described = append(page.described, c)
		does := c.Help + levels[c.Level]
		if c.Fits != nil {
			does += "†"
		}
		fmt.Fprintf(page, "| `%s` | %s | %s |\n", c.pattern, cell(does), []string{Designed: "designed", Assumed: "assumed", Known: "known"}[c.Basis])
		for _, e := range c.pattern {
			if e.param == nil {
				continue
			}
			name, help := e.param.about().placeholder(), e.param.about().help
			if !slices.Contains(meanings[name], help) {
				meanings[name] = append(meanings[name], help)
			}
		}
	}
	if len(repeated) > 0 {
		fmt.Fprintf(page, "\nAs above: %s.\n", strings.Join(repeated, ", "))
	}
	page.explain(meanings)
}

// explain lists the placeholders that are new, or that now mean something else.
func (page *reference) explain(meanings map[string][]string) {
	var list string
	for _, name := range slices.Sorted(maps.Keys(meanings)) {
		if !slices.Equal(meanings[name], page.meanings[name]) {
			list += fmt.Sprintf("- `%s`: %s\n", name, strings.Join(meanings[name], ". Or: "))
			page.meanings[name] = meanings[name]
		}
	}
	if list != "" {
		page.WriteString("\n" + list)
	}
}

// CheckTable finds commands that are declared wrongly.
func (d *Dialect) CheckTable(t *testing.T) {
	var modes []*Mode
	for _, c := range d.table() {
		if c.Enters != nil {
			modes = append(modes, c.Enters)
		}
		if c.Help == "" || c.Do == nil && !c.waits() && c.Enters == nil || c.Do != nil && (c.Task != nil || c.Enters != nil) {
			t.Errorf("%q lacks its help, or has not one action", c.Syntax)
		}
		shown := c.pattern.String() + " " + c.Help + " "
		for _, p := range c.Params {
			shown += p.about().help + " "
		}
		if strings.ContainsAny(shown, "#>") {
			t.Errorf("scripts would take the help of %q for a prompt", c.Syntax)
		}
	}
	for _, m := range append(modes, d.Top) {
		seen := map[string]bool{}
		for _, c := range d.table() {
			if syntax := c.pattern.String(); c.offeredIn(m) && seen[syntax] {
				t.Errorf("%q is twice in %s", syntax, m.Prompt)
			} else if c.offeredIn(m) {
				seen[syntax] = true
			}
		}
	}
}

// TryLine parses, completes and explains a line in every mode, and returns what that prints.
func (d *Dialect) TryLine(t *testing.T, sw *chassis.Chassis, line string) string {
	var out output
	modes := []*Mode{d.Top}
	for _, c := range d.table() {
		if c.Enters != nil && !slices.Contains(modes, c.Enters) {
			modes = append(modes, c.Enters)
		}
	}
	for _, m := range modes {
		g := grammar{d, sw, m, chassis.Privileged}
		if start, _ := g.completions(line); start > len(line) {
			t.Errorf("a completion starts at %d of %d", start, len(line))
		}
		problems := []error{g.help(&out, line)}
		if tokens, err := split(line); err == nil && len(tokens) > 0 {
			_, _, err = g.parseLine(line, tokens)
			problems = append(problems, err)
		}
		for _, err := range problems {
			if mistake, is := errors.AsType[*syntaxError](err); is {
				out.Linef("%s %s", carets("", line, mistake.at), mistake)
			}
		}
	}
	d.Conceal([]string{line})
	var printed strings.Builder
	_ = out.writeTo(&printed, nil)
	return printed.String()
}
