package cli_test

import (
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/cli"
	"github.com/isrsim/isrsim/cli/oa"
	"github.com/isrsim/isrsim/cli/voltaire"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/labtest"
)

var update = flag.Bool("update", false, "rewrite the references in docs")

// referenceMark parts a page's written introduction from what is generated.
const referenceMark = "<!-- Generated from the command table by `go test ./cli -run Reference -update`. -->\n"

var dialects = []struct {
	*cli.Dialect
	page, preset string
	levels       map[chassis.Level]string
}{
	{voltaire.CLI, "../docs/reference/cli.md", "isr9096", map[chassis.Level]string{chassis.Admin: ". Not for guests"}},
	{oa.CLI, "../docs/reference/oa-cli.md", "c7000-ddr", map[chassis.Level]string{chassis.Admin: ". Operators", chassis.Privileged: ". Administrators"}},
}

func TestReferenceIsCurrent(t *testing.T) {
	for _, d := range dialects {
		page, err := os.ReadFile(d.page)
		if err != nil {
			t.Fatal(err)
		}
		introduction, generated, found := strings.Cut(string(page), referenceMark)
		want := d.Reference(d.levels)
		switch {
		case !found:
			t.Fatalf("%s lacks the line %s", d.page, referenceMark)
		case *update:
			if err := os.WriteFile(d.page, []byte(introduction+referenceMark+want), 0o644); err != nil {
				t.Fatal(err)
			}
		case generated != want:
			t.Errorf("%s is out of date; run go test ./cli -run Reference -update", d.page)
		}
	}
}

func TestTablesAreSound(t *testing.T) {
	for _, d := range dialects {
		d.CheckTable(t)
	}
}

func FuzzParser(f *testing.F) {
	for _, seed := range []string{
		"port show line1/1-3,line2 st down", `event-log show match "a \" b" last 0x10`, "madstat P 1 ?", "\x1b[2J\xff \"", "ssh-key add admin a b",
		"POWEROFF SERVER 1-3,9 force", `add user "a" b`,
	} {
		f.Add(seed)
	}
	var switches []*chassis.Chassis
	for _, d := range dialects {
		switches = append(switches, labtest.Preset(f, d.preset, lab.Options{}).AllChassis()[0])
	}
	f.Fuzz(func(t *testing.T, line string) {
		for index, d := range dialects {
			printed := strings.ReplaceAll(d.TryLine(t, switches[index], line), "\n", "")
			if text.Printable(printed) != printed {
				t.Errorf("%q printed a control character: %q", line, printed)
			}
		}
	})
}
