//go:build linux

package sa_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/isrsim/isrsim/internal/test/harness"
)

// difference blanks out a field in which the embedded SA and opensm --qos differ with reason:
//
//   - ClassPortInfo: OpenSM also claims Get and Set of Notice, QoS and MulticastFDBTop, and derives the response time from its --timeout.
//   - SMInfo: they are different managers.
//   - PortInfo: the managers sit on different ports, and their MADs enter a switch by different ones.
//   - SwitchInfo: saquery prints MulticastFDBTop only if the SA claims that capability.
//   - P_KeyTable: OpenSM sends the block's number in host order and saquery reads it so. This SA sends it in network order.
//   - SLtoVL and VLArbitration: OpenSM reports only the tables that it wrote, and this SA reads the chips. So OpenSM
//     has zeros for a base port 0, and without --qos for every port.
//   - Forwarding tables: each manager makes its own routes and trees.
type difference struct{ pattern, replacement string }

var comparisons = []struct {
	query       string
	records     int
	differences []difference
}{
	{"-c", 1, []difference{{`(Capability mask|Response time).*`, ""}}},
	{"NR", 108, nil},
	{"LR", 384, nil},
	{"PR", 108 * 108, nil},
	{"MCMR", 96, nil},
	{"GIR", 396, nil},
	{"SR", 0, nil},
	{"IIR", 0, nil},
	{"PIR", 396, []difference{{`SMLid:.*`, ""}, {`CapMask:.*`, ""}, {`LocalPort:.*`, ""}, {"\t\t\t\tIsSM\n", ""}}},
	{"SMIR", 1, []difference{{`(LID|GUID|ActCount|Priority)\.\..*`, ""}}},
	{"SWIR", 12, []difference{{`\s+MulticastFDBTop.*`, ""}}},
	{"PKTR", 492, []difference{{`(Block\.+)256`, "${1}1"}}},
	{"SL2VL", 7596, []difference{{`(OutPort\.+0\n.*\n).*`, "$1"}}},
	{"VLAR", 1584, []difference{{`(Port\.+0\n.*\n)(?s:.*)`, "$1"}}},
	// Which LIDs have no route, and which lead to the switch itself, is still compared.
	{"LFTR", 24, []difference{{`(?m)^(\s+\d+\t)[1-9]\d?$`, "$1"}}},
	{"MFTR", -1, []difference{{`(?s)^.*Position\.+(\d+).*0xc000\t.*0xc001(.*)`, "$1$2"}}},
}

// split cuts saquery's output before each line that is not indented. A regular
// expression would take seconds over these megabytes under the race detector.
func split(output string) (records []string) {
	start, end := 0, 0
	for line := range strings.Lines(output) {
		if end > 0 && !unicode.IsSpace(rune(line[0])) {
			records, start = append(records, strings.TrimSpace(output[start:end])), end
		}
		end += len(line)
	}
	if end > 0 {
		records = append(records, strings.TrimSpace(output[start:]))
	}
	return records
}

// records runs every query, and returns the records of each, sorted and without their known differences.
func records(t *testing.T, lab *harness.Lab) map[string][]string {
	all := map[string][]string{}
	for _, c := range comparisons {
		found := split(tool(t, lab, "saquery", "--smkey", "1", "-t", patientTimeout, c.query))
		for _, d := range c.differences {
			pattern := regexp.MustCompile(d.pattern)
			for index := range found {
				found[index] = pattern.ReplaceAllString(found[index], d.replacement)
			}
		}
		slices.Sort(found)
		if c.records < 0 {
			found = slices.Compact(found)
		}
		all[c.query] = found
	}
	return all
}

func TestSaqueryShowsTheSameRecordsAsFromOpenSM(t *testing.T) {
	t.Parallel()
	lab := harness.Up(t, "isr9096")
	// Each manager keeps the LIDs that it finds, so the two describe one fabric.
	lab.Run("cli", "sw1", "config", "sm", "sm-info mode set disable")
	stop := startOpenSM(t, lab)
	theirs := records(t, lab)
	stop()
	lab.Run("cli", "sw1", "config", "sm", "sm-info mode set enable")
	harness.Eventually(t, "all hosts have joined again", func() bool { return members(t, lab) == 96 })
	lab.Run("wait")
	ours := records(t, lab)

	for _, c := range comparisons {
		got, want := ours[c.query], theirs[c.query]
		if len(got) != len(want) || len(got) != c.records && (c.records >= 0 || len(got) == 0) {
			t.Errorf("saquery %s: %d records, %d from OpenSM, want %d", c.query, len(got), len(want), c.records)
			continue
		}
		for index := range got {
			if got[index] != want[index] {
				t.Errorf("saquery %s gives\n%s\nand from OpenSM\n%s", c.query, got[index], want[index])
				break
			}
		}
	}
}
