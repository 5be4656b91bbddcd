package trials

import (
	"flag"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/isrsim/isrsim/internal/control/script"
	"github.com/isrsim/isrsim/internal/test/harness"
	"github.com/isrsim/isrsim/internal/test/testenv"
	"github.com/isrsim/isrsim/internal/verdict/trial"
)

// The judges here share no code with a trial: they are testdata's programs, with snmpbulkwalk, ssh and curl.

var (
	stories    = flag.Int("stories", 1, "how many stories the reference tool goes through on each lab")
	everySign  = flag.Bool("every-sign", false, "confirm every sign of every case with a real client")
	storySteps = flag.Int("steps", 3, "how many steps each of those has")
)

// ground is a lab, with the cases that it is tried under by default.
type ground struct{ name, lab, sample string }

func grounds(t *testing.T) []ground {
	return []ground{
		{"director", "isr9096", "flapping-link,hung-agent,missed-first-sweep"},
		{"fat tree", write(t, "format: 1\nfat_tree: {spine_model: isr9096, leaves: 4, uplinks: 2, hosts: 16}\n"), "unplugged-uplink,lost-table"},
		{"enclosure", "c7000-ddr", "unstable-speed,fan-stall"},
	}
}

func (g ground) arguments(all bool, more ...string) []string {
	if all {
		return append([]string{g.lab}, more...)
	}
	return append([]string{g.lab, "--faults", g.sample}, more...)
}

func inTestdata(t *testing.T, name string) string {
	t.Helper()
	path, err := filepath.Abs(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// withReaders returns a place in which reading.sh works.
func withReaders(t *testing.T) *harness.Lab {
	t.Helper()
	for _, program := range []string{"snmpbulkwalk", "ssh", "curl"} {
		testenv.Program(t, program)
	}
	probe := filepath.Join(t.TempDir(), "probe")
	if output, err := exec.Command(testenv.Program(t, "cc"), "-o", probe, "testdata/probe.c", "-libumad").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	room := harness.New(t)
	room.Env = []string{"PROBE=" + probe, "CARDS=sw1", "SHELL=sh", "READING=" + inTestdata(t, "reading.sh")}
	return room
}

func TestAToolThatReadsEverythingPasses(t *testing.T) {
	t.Parallel()
	for _, g := range grounds(t) {
		t.Run(g.name, func(t *testing.T) {
			t.Parallel()
			report := holdIn(t, withReaders(t), g.arguments(*whole, "--random", strconv.Itoa(*stories), "--steps", strconv.Itoa(*storySteps), "--", inTestdata(t, "reference.sh"))...)
			if !report.Passed || report.StoriesPlayed != *stories {
				t.Errorf("missed %q, with the stories %+v", with(report, trial.Missed), report.Stories)
			}
			// Only a subnet manager's log would have these two, and the enclosure's is a host's.
			if invisible := with(report, trial.Invisible); invisible != "" && (g.name != "enclosure" || invisible != "babbling-port refused-joins") {
				t.Errorf("invisible: %s", invisible)
			}
			t.Logf("%d noticed, %d stories, %d runs", report.Count(trial.Noticed), report.StoriesPlayed, report.Runs)
		})
	}
}

// remember is a tool that only notes what the healthy lab shows, in the interfaces whose signs are judged by comparison.
const remember = `. $READING; for class in subnet performance; do as_before $class mad $class; done; as_before sys sys
	[ -z "$ISRSIM_SW1_HTTPS" ] || as_before page https sw1 '/xmldata?item=All'; true`

// confirm returns a line for a shell that succeeds if a real client finds a sign.
func confirm(sign trial.Sign) string {
	source := sign.Source
	switch source.Interface {
	case "mad":
		return fmt.Sprintf("! as_before %s mad %[1]s", source.What)
	case "sys":
		return "! as_before sys sys"
	case "https":
		return "! as_before page https sw1 " + script.Words{source.What}.String()
	case "snmp":
		instance := source.OID + strings.TrimPrefix(sign.Name, source.At+" "+source.What)
		value := `"?` + strings.ToUpper(strings.TrimPrefix(sign.Is, "0x")) + ` ?"?`
		if sign.Is == "" {
			return fmt.Sprintf("! snmp %s %s | grep -q '^%s '", source.At, source.OID, instance)
		}
		return fmt.Sprintf("snmp %s %s | grep -Eq '^%s %s$'", source.At, source.OID, instance, value)
	}
	// A row has the sign's cells in their order. Times and measurements stand between them.
	row := strings.TrimPrefix(strings.TrimPrefix(sign.Name, source.At), "/") + "  " + sign.Is
	negation := ""
	if sign.Is == "" {
		row, negation = sign.Was, "! "
	}
	var cells []string
	for cell := range strings.SplitSeq(strings.TrimSpace(row), "  ") {
		cells = append(cells, regexp.QuoteMeta(cell))
	}
	pattern := `(^|\s)` + strings.Join(cells, `(\s|\s.*\s)`) + `(\s|$)`
	return negation + script.Words{"cli", source.At, source.What}.String() + " | with_sections | " + script.Words{"grep", "-Eq", "--", pattern}.String()
}

func TestEachSignIsThereForARealClientInTheShellOfItsCase(t *testing.T) {
	t.Parallel()
	for _, g := range grounds(t) {
		t.Run(g.name, func(t *testing.T) {
			t.Parallel()
			room := withReaders(t)
			report := holdIn(t, room, g.arguments(*everySign, "--", "sh", "-c", remember)...)
			if report.Count(trial.Missed) < 2 {
				t.Fatalf("%+v", report.Faults)
			}
			for _, c := range report.Faults {
				var checks []string
				for index, sign := range c.Shows {
					if *everySign || index == 0 || sign.Source.Interface != "cli" {
						checks = append(checks, confirm(sign))
					}
				}
				// And where the report names no sign, a client finds none.
				for _, class := range []string{"subnet", "performance"} {
					if !slices.ContainsFunc(c.Shows, func(s trial.Sign) bool { return s.Source.What == class }) {
						checks = append(checks, fmt.Sprintf("as_before %s mad %[1]s", class))
					}
				}
				lines := ". $READING\n"
				for _, check := range slices.Compact(checks) {
					lines += check + " || " + script.Words{"printf", `wrong: %s\n`, check}.String() + "\n"
				}
				if output := room.For(t).Shell(c.Command + " <<'END'\n" + lines + "echo checked\nEND"); strings.Contains(output, "wrong:") || !strings.Contains(output, "checked") {
					t.Errorf("%s:\n%s", c.Fault, output[strings.Index(output, "Leave the shell")+1:])
				}
			}
		})
	}
}
