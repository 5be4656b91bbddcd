// Package twin collects from broken labs with the real tools, and compares each twin with its original.
package twin

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/isrsim/isrsim/internal/control/subcommand"
	"github.com/isrsim/isrsim/internal/test/harness"
	"github.com/isrsim/isrsim/internal/test/testenv"
)

var (
	// The tools wait for seconds at each silent node.
	seeds     = flag.Int("twins", 1, "how many labs to break at random")
	incidents = flag.Bool("incidents", false, "also copy the reported incidents")
)

func TestMain(m *testing.M) {
	// ibqueryerrors waits for each port behind a lost table, and collect runs it four times.
	harness.Patience = 15 * time.Minute
	harness.Main(m)
}

const smallTree = "format: 1\nfat_tree: {spine_model: isr9024d-m, leaf_model: isr9024d, leaves: 3, uplinks: 2, hosts: 9}\n"

func write(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func up(t *testing.T, args ...string) *harness.Lab {
	t.Helper()
	testenv.Program(t, "ibnetdiscover")
	return harness.Up(t, append(args, "--clock", "manual")...)
}

func collect(t *testing.T, l *harness.Lab, name string, flags ...string) string {
	t.Helper()
	out := filepath.Join(t.TempDir(), name)
	l.Shell(fmt.Sprintf("isrsim exec -- isrsim collect %s --interval 1s %s", out, strings.Join(flags, " ")))
	return out
}

// incidental is what may differ between two runs on one fabric: dates, process IDs, and the library's line numbers.
// On a busy machine the library also says that it has waited, and then goes on.
var incidental = regexp.MustCompile(`generated on .*|ibwarn: .* recv failed: .*\n|ibwarn: \[\d+\]|\S+\.c:\d+;`)

// view returns what a tool prints, with its warnings, which come in no fixed order.
func view(l *harness.Lab, tool string) []string {
	result := l.Try("exec", "--", "sh", "-c", "PATH=$PATH:/usr/sbin; "+tool)
	lines := strings.Split(incidental.ReplaceAllString(result.Stdout+result.Stderr, ""), "\n")
	slices.Sort(lines)
	return lines
}

// expectSame compares the four tools. Queries that meet a dead end are themselves counted as errors, so those two counters are left out.
func expectSame(t *testing.T, original, twin *harness.Lab) {
	t.Helper()
	for _, tool := range []string{"ibqueryerrors --skip-sl -s PortRcvSwitchRelayErrors,PortXmitDiscards", "ibnetdiscover", "iblinkinfo", "dump_fts"} {
		var want []string
		var both sync.WaitGroup
		both.Go(func() { want = view(original, tool) })
		got := view(twin, tool)
		both.Wait()
		if len(want) < 4 {
			t.Errorf("%s prints only %q", tool, want)
		}
		lacking := func(from, in []string) string {
			return strings.Join(slices.DeleteFunc(slices.Clone(from), func(line string) bool {
				_, found := slices.BinarySearch(in, line)
				return found
			}), "\n")
		}
		if !slices.Equal(want, got) {
			t.Errorf("%s has %d lines for the original and %d for the twin\nonly in the original:\n%.1500s\nonly in the twin:\n%.1500s", tool, len(want), len(got), lacking(want, got), lacking(got, want))
		}
	}
}

// breakages take a number from 2 to 9 for a host, or from 1 to 3 for a leaf. The first ones need time to show.
var (
	slowBreakages = []string{
		"fault add bad-cable h%[1]d rate=3 for=50s", "fault add dead-lanes h%[1]d", "fault add dead-lanes leaf%[2]d/24", "fault add flapping-link h%[1]d for=45s period=10s",
		"fault add growing-counter leaf%[2]d/23 counter=VL15Dropped for=45s", "unplug leaf%[2]d/23", "power off h%[1]d", "fault add unstable-speed h%[1]d period=100h",
	}
	suddenBreakages = []string{
		"fault add hung-agent h%[1]d", "fault add lost-table leaf%[2]d/chip1", "fault add hung-agent h%[1]d class=pma",
		"fault add hung-agent leaf%[2]d/24 attribute=PortCounters", "exec -- /usr/sbin/ibportstate -D 0,1 3 disable", "power cycle h%[1]d",
	}
)

func TestATwinOfABrokenLabShowsTheSame(t *testing.T) {
	t.Parallel()
	for seed := range uint64(*seeds) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			random, original := rand.New(rand.NewPCG(seed, 17)), up(t, write(t, "tree.yaml", smallTree))
			do := func(breakages []string, count int) {
				for _, index := range random.Perm(len(breakages))[:count] {
					line := strings.NewReplacer("%[1]d", fmt.Sprint(2+random.IntN(8)), "%[2]d", fmt.Sprint(1+random.IntN(3))).Replace(breakages[index])
					t.Log(line, original.Try(strings.Fields(line)...).Stderr)
				}
			}
			do(slowBreakages, 3)
			original.Run("advance", "2m")
			original.Run("cli", "sw1", "config", "sm", "sm-info mode set disable")
			do(suddenBreakages, 2)
			original.Run("advance", "10s")
			twin := up(t, collect(t, original, []string{"seen", "seen.tar.gz"}[seed%2]), "--sm", "none")
			expectSame(t, original, twin)
		})
	}
}

func TestTwinsOfTheReportedIncidents(t *testing.T) {
	if !*incidents {
		t.Skip("it needs -incidents")
	}
	t.Parallel()
	for name, setup := range map[string]string{
		"hung-host": "", "slow-blades": "isrsim power cycle sw1-blade3; isrsim advance 30s", "dead-end": "",
		"unknown-remote-side": "isrsim cli sw1 config sm 'sm-info mode set enable'; isrsim advance 2m; isrsim wait",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			original := up(t, "../../../examples/incidents/"+name+".yaml")
			original.Shell(setup)
			expectSame(t, original, up(t, collect(t, original, "seen"), "--sm", "none"))
		})
	}
}

func TestADeadEndStandsUntilAnSMArrives(t *testing.T) {
	t.Parallel()
	original := up(t, write(t, "tree.yaml", smallTree))
	original.Run("cli", "sw1", "config", "sm", "sm-info mode set disable")
	original.Run("fault", "add", "lost-table", "leaf2/chip1")
	folder := t.TempDir()
	original.Shell("PATH=$PATH:/usr/sbin; cd " + folder + "; isrsim exec -- sh -c 'iblinkinfo > links; dump_fts > tables; ibnetdiscover > topology'")
	twin := up(t, folder, "--sm", "none")
	cutOff := twin.Try("reach", "h1", "h5").Stdout
	harness.Contains(t, cutOff, "0 of 1", "no entry in the forwarding table")
	twin.Run("reach", "h1", "h9")

	saved := filepath.Join(t.TempDir(), "saved.yaml")
	twin.Run("save", saved)
	again := up(t, saved)
	for _, tool := range []string{"iblinkinfo", "dump_fts"} {
		if !slices.Equal(view(original, tool), view(again, tool)) {
			t.Errorf("%s shows the saved twin otherwise", tool)
		}
	}

	if err := os.RemoveAll(folder); err != nil {
		t.Fatal(err)
	}
	twin.Run("down")
	twin.Run("up", "--resume", "--detach")
	harness.Contains(t, twin.Try("reach", "h1", "h5").Stdout, cutOff)
	before := view(twin, "ibnetdiscover")
	twin.Run("exec", "--", testenv.Program(t, "opensm"), "--once", "--log_file", filepath.Join(t.TempDir(), "log"))
	twin.Run("reach")
	if !slices.Equal(before, view(twin, "ibnetdiscover")) {
		t.Error("OpenSM has changed the LIDs of a running fabric")
	}
}

func TestTheScriptGathersWhatTheProgramDoes(t *testing.T) {
	t.Parallel()
	original, folder := up(t, write(t, "tree.yaml", smallTree)), filepath.Join(t.TempDir(), "seen")
	original.Shell(fmt.Sprintf("isrsim collect --script --interval 1s > %[1]s.sh; isrsim exec -- sh %[1]s.sh %[1]s", folder))
	if got, want := original.Run("validate", "--strict", folder), original.Run("validate", collect(t, original, "seen")); got != want {
		t.Errorf("the script gives\n%s\nand the program\n%s", got, want)
	}
}

func TestAnAnonymousCollectionGivesTheSameTwinAndNoName(t *testing.T) {
	t.Parallel()
	original := up(t, write(t, "tree.yaml", smallTree+`hosts: {h2: {description: "secret \"db\" 7"}, h3: {description: secret3 mlx5_0}}
chassis: {leaf1: {chip: {description: "secret (rack), 9"}}}
faults: [{kind: dead-lanes, target: h2}]
`))
	folder := collect(t, original, "seen", "--anonymize")
	all := original.Shell("cat " + folder + "/*")
	names := strings.Fields(original.Run("export", "--format", "node-name-map"))
	for _, word := range append(slices.DeleteFunc(names, func(word string) bool { return !strings.HasPrefix(word, "0x") }), "0xsecret", "0xh1 HCA") {
		if telling := strings.TrimLeft(word, "0x"); strings.Contains(all, telling[:len(telling)-1]) {
			t.Errorf("the files have %s", telling)
		}
	}
	got := harness.JSON[subcommand.Validation](original, "validate", folder)
	if got.Hosts != 9 || got.Chassis != 4 || got.Faults != 1 || got.Models["isr9024d"] != 3 || len(got.Warnings) > 0 {
		t.Errorf("got %+v", got)
	}
}

func TestCollectSendsOnlyGets(t *testing.T) {
	t.Parallel()
	tshark, folder := testenv.Program(t, "tshark"), t.TempDir()
	original := up(t, write(t, "tree.yaml", smallTree+"faults: [{kind: bad-cable, target: h2, rate: 1, for: 30s}]\n"))
	original.Run("advance", "1m")
	original.Shell(fmt.Sprintf("isrsim exec --capture %[1]s/all.pcap -- isrsim collect %[1]s/seen --interval 1s", folder))
	fields, err := exec.Command(tshark, "-r", folder+"/all.pcap", "-T", "fields", "-e", "infiniband.mad.mgmtclass", "-e", "infiniband.mad.method").Output()
	seen := slices.Compact(slices.Sorted(strings.Lines(string(fields))))
	// Get and GetTable, and their responses, of the SMA by LID, the SA, the PMA and the SMA by directed route.
	want := []string{"0x01\t0x01\n", "0x01\t0x81\n", "0x03\t0x12\n", "0x03\t0x92\n", "0x04\t0x01\n", "0x04\t0x81\n", "0x81\t0x01\n", "0x81\t0x81\n"}
	if err != nil || !slices.Equal(seen, want) {
		t.Errorf("the classes and methods are %q (%v)", seen, err)
	}
}
