package cli

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the reference in docs/cli.md")

const (
	referencePath = "../docs/cli.md"
	// referenceMark parts the written introduction from what is generated.
	referenceMark = "<!-- Generated from the command table by `go test ./cli -run Reference -update`. -->\n"
)

func TestReferenceIsCurrent(t *testing.T) {
	page, err := os.ReadFile(referencePath)
	if err != nil {
		t.Fatal(err)
	}
	introduction, generated, found := strings.Cut(string(page), referenceMark)
	switch want := reference(); {
	case !found:
		t.Fatalf("%s lacks the line %s", referencePath, referenceMark)
	case *update:
		if err := os.WriteFile(referencePath, []byte(introduction+referenceMark+want), 0o644); err != nil {
			t.Fatal(err)
		}
	case generated != want:
		t.Errorf("%s is out of date; run go test ./cli -run Reference -update", referencePath)
	}
}

func reference() string {
	modes := []*mode{everyMode, topMode}
	var descend func(*mode)
	descend = func(parent *mode) {
		for _, c := range table() {
			if c.enters != nil && c.enters.parent == parent && !slices.Contains(modes, c.enters) {
				modes = append(modes, c.enters)
				descend(c.enters)
			}
		}
	}
	descend(topMode)
	var page strings.Builder
	for _, m := range modes {
		switch m {
		case everyMode:
			page.WriteString("\n## In every mode\n")
		case topMode:
			fmt.Fprintf(&page, "\n## `%s`\n\nThese also work at `%s`.\n", strings.TrimSpace(m.prompt("name")), strings.TrimSpace(privilegedMode.prompt("name")))
		default:
			fmt.Fprintf(&page, "\n## `%s`\n\nReached by `%s`.\n", strings.TrimSpace(m.prompt("name")), strings.Join(m.path(topMode), "`, `"))
		}
		describeMode(&page, m)
	}
	return page.String()
}

func describeMode(page *strings.Builder, m *mode) {
	cell := strings.NewReplacer("|", `\|`).Replace
	var arguments []string
	page.WriteString("\n| Command | Does | Basis |\n|---|---|---|\n")
	for _, c := range table() {
		if c.mode != m && !slices.Contains(c.also, m) {
			continue
		}
		does := c.help
		if c.level != "" && m == topMode {
			does += ". Not for guests"
		}
		if c.fits != nil {
			does += ". Only where the model has the hardware"
		}
		fmt.Fprintf(page, "| `%s` | %s | %s |\n", c.pattern, cell(does), []string{designed: "designed", assumed: "assumed", known: "known"}[c.basis])
		for _, e := range c.pattern {
			if e.param == nil {
				continue
			}
			if row := fmt.Sprintf("| `%s` | %s |\n", e.param.about().placeholder(), cell(e.param.about().help)); !slices.Contains(arguments, row) {
				arguments = append(arguments, row)
			}
		}
	}
	slices.Sort(arguments)
	if len(arguments) > 0 {
		page.WriteString("\n| Argument | Is |\n|---|---|\n" + strings.Join(arguments, ""))
	}
}
