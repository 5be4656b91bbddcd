// Package trials tests `isrsim trial` with tools that we did not write, and with some that misbehave on purpose.
package trials

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/isrsim/isrsim/internal/firmware"
	"github.com/isrsim/isrsim/internal/test/harness"
	"github.com/isrsim/isrsim/internal/test/testenv"
	"github.com/isrsim/isrsim/internal/verdict/observe"
	"github.com/isrsim/isrsim/internal/verdict/trial"
)

func TestMain(m *testing.M) {
	// One command holds a whole trial, with all its stories.
	harness.Patience = 10 * time.Minute
	if slices.ContainsFunc(os.Args, func(arg string) bool { return strings.HasPrefix(arg, "-stories") }) {
		harness.Patience = 24 * time.Hour
	}
	// The tools spend much of their time waiting for nodes that do not answer.
	_ = flag.Set("test.parallel", strconv.Itoa(2*runtime.GOMAXPROCS(0)))
	harness.Main(m)
}

const (
	examples = "../../../examples/trials/"
	// small is the lab for what needs no director.
	small = "isr9024-m"
)

var whole = flag.Bool("whole", false, "try the real tools under every case, and not only under a sample")

// cases returns the names that the real tools are tried under, as --faults takes them.
func cases(without ...string) string {
	names := []string{"bad-cable", "dead-lanes", "babbling-port", "hung-agent", "psu-failure", "blocked-intake", "pulled-board", "lost-sm"}
	if *whole {
		names = trial.CaseNames()
	}
	return strings.Join(slices.DeleteFunc(names, func(name string) bool { return slices.Contains(without, name) }), ",")
}

// hold runs a trial, and checks that its exit status agrees with its report.
func hold(t testing.TB, args ...string) trial.Report {
	t.Helper()
	return holdIn(t, harness.New(t), args...)
}

func holdIn(t testing.TB, room *harness.Lab, args ...string) (report trial.Report) {
	t.Helper()
	testenv.Program(t, "cc")
	result := room.Try(append([]string{"--json", "trial", "--stories", t.TempDir()}, args...)...)
	if err := json.Unmarshal([]byte(result.Stdout), &report); err != nil || report.Passed != (result.Status == 0) {
		t.Fatalf("%v in %+v", err, result)
	}
	return report
}

func write(t testing.TB, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "trial.yaml")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func with(report trial.Report, result trial.Result) string {
	var names []string
	for _, c := range report.Faults {
		if c.Result == result {
			names = append(names, c.Fault)
		}
	}
	return strings.Join(names, " ")
}

func caseOf(t *testing.T, report trial.Report, name string) trial.CaseReport {
	t.Helper()
	index := slices.IndexFunc(report.Faults, func(c trial.CaseReport) bool { return c.Fault == name })
	if index < 0 {
		t.Fatalf("the report has no %s; it skipped %v", name, report.Skipped)
	}
	return report.Faults[index]
}

// expectMatrix wants every other case missed, with somewhere that it shows, and all quiet when nothing is wrong.
func expectMatrix(t *testing.T, report trial.Report, noticed string) {
	t.Helper()
	wanted := strings.Fields(noticed)
	noticed = strings.Join(slices.DeleteFunc(trial.CaseNames(), func(name string) bool {
		return !slices.Contains(wanted, name) || !*whole && !slices.ContainsFunc(report.Faults, func(c trial.CaseReport) bool { return c.Fault == name })
	}), " ")
	if got := with(report, trial.Noticed); got != noticed || report.Healthy != trial.Quiet {
		t.Errorf("%s when healthy, and noticed\n%s\nwant\n%s\n%s", report.Healthy, got, noticed, report.HealthyRun.Output)
	}
	for _, c := range report.Faults {
		if c.Result != trial.Noticed && (c.Result != trial.Missed || len(c.Shows) == 0) || !c.Recovered || len(c.Unrepaired) > 0 {
			t.Errorf("%+v", c)
		}
	}
}

func TestMatrixOfIbqueryerrors(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "ibqueryerrors")
	// Under lost-table it waits 3 s for each MAD that is lost, whatever -t says, unless it has --skip-sl.
	report := hold(t, examples+"ibqueryerrors.yaml", "--faults", cases("lost-table"))
	expectMatrix(t, report, "bad-cable bad-port dead-lanes slow-training unstable-speed flapping-link duplicate-guid "+
		"board-failure growing-counter pulled-board pulled-fabric-board unplugged-cable host-off")
	// One PortCounters for each of 96 hosts and 12 chips, after a ClassPortInfo.
	if sent := report.HealthyRun.MADs; sent.ByClass["performance"]["Get"] != 2*(96+12) || sent.Sets+sent.Timeouts != 0 || report.Breaches != nil {
		t.Errorf("%+v, %v", sent, report.Breaches)
	}
	if waited := caseOf(t, report, "hung-agent").Run.MADs.Timeouts; waited == 0 {
		t.Error("a hung agent cost no time-out")
	}
}

func TestMatrixOfIblinkinfo(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "iblinkinfo")
	expectMatrix(t, hold(t, examples+"iblinkinfo.yaml", "--faults", cases()),
		"dead-lanes slow-training duplicate-guid board-failure pulled-board pulled-fabric-board unplugged-cable host-off")
}

func TestMatrixOfAnSNMPCheck(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "snmpbulkwalk")
	testenv.Program(t, "ibswitches")
	junit := filepath.Join(t.TempDir(), "report.xml")
	report := hold(t, examples+"snmp.yaml", "--faults", cases(), "--junit", junit, "--accept", "lost-sm")
	expectMatrix(t, report, "slow-training board-failure unplugged-cable host-off")
	for name, want := range map[string]observe.Sign{
		"bad-cable": {Surface: firmware.Counters, Name: "h96/1 RcvErrors"}, "babbling-port": {Surface: firmware.Traps, Name: "sw1"},
		"psu-failure": {Surface: firmware.LEDs, Name: "sw1/psu4/dc"}, "dead-lanes": {Surface: observe.OIDSurface, Name: "sw1 ifHighSpeed.11024"},
		"hung-agent": {Surface: observe.AnswerSurface, Name: "h96"}, "blocked-intake": {Surface: firmware.Sensors, Name: "sw1/fabric1/temp"},
	} {
		if shows := caseOf(t, report, name).Shows; !slices.ContainsFunc(shows, func(s trial.Sign) bool { return s.Surface == want.Surface && s.Name == want.Name }) {
			t.Errorf("%s shows in %v, want %v", name, shows, want)
		}
	}

	const count = `
import sys, xml.etree.ElementTree as tree
print(*(len(tree.parse(sys.argv[1]).findall(".//" + tag)) for tag in ("testcase", "failure", "skipped")))`
	counted, err := exec.Command(testenv.Program(t, "python3"), "-c", count, junit).CombinedOutput()
	if want := fmt.Sprintln(2+strings.Count(cases(), ","), report.Count(trial.Missed)-1, len(report.Skipped)+1); err != nil || string(counted) != want {
		t.Errorf("the JUnit report counts %s, want %s: %v", counted, want, err)
	}

	line := "echo 'ibswitches | grep -c sLB-24' | SHELL=sh " + caseOf(t, report, "pulled-board").Command
	harness.Contains(t, harness.New(t).Shell(line), "6\n")
}

func TestMatrixOfNodeExporter(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "prometheus-node-exporter")
	testenv.Program(t, "curl")
	report := hold(t, examples+"node-exporter.yaml", "--faults", cases())
	expectMatrix(t, report, "bad-cable bad-port dead-lanes slow-training unstable-speed flapping-link duplicate-guid "+
		"board-failure growing-counter pulled-board unplugged-cable")
	if !report.Passed {
		t.Errorf("the trial file does not accept all of these misses: %s", with(report, trial.Missed))
	}
	if cable, board := caseOf(t, report, "bad-cable").Target, caseOf(t, report, "pulled-board").Target; cable != "h7/1" || board != "sw1/line1" {
		t.Errorf("the faults of h7 are at %s and %s", cable, board)
	}
}

func TestAStoryFindsAPlantedBugAndIsShrunkToItsTwoFaults(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "ibnetdiscover")
	tool := filepath.Join(t.TempDir(), "planted")
	if output, err := exec.Command(testenv.Program(t, "cc"), "-o", tool, "testdata/planted.c").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	report := hold(t, "isr9096", "--random", "1", "--steps", "30", "--seed", "1",
		"--faults", "dead-lanes,pulled-fabric-board,bad-cable,fan-stall,host-off,psu-failure,unplugged-cable,failover", "--", tool)
	expectMatrix(t, report, "dead-lanes pulled-fabric-board")
	if len(report.Stories) != 1 {
		t.Fatalf("%+v", report.Stories)
	}
	story := report.Stories[0]
	steps := slices.Sorted(slices.Values(story.Steps))
	if story.Result != trial.Crashed || !story.Repeats || !story.Minimal || story.FailedAt < 5 || len(steps) != 2 ||
		!strings.HasPrefix(steps[0], "fault add dead-lanes") || !strings.HasPrefix(steps[1], "pull sw1/fabric") {
		t.Fatalf("%+v", story)
	}
	if played := harness.New(t).Try("run", story.File); played.Status != 1 || !strings.Contains(played.Stdout, "SIGSEGV") || !strings.Contains(played.Stdout, "1 failed, 0 skipped") {
		t.Errorf("%+v from\n%s", played, story.Script)
	}
}

func TestAStoryFindsWhatHappensOnlyInMidRun(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "ibhosts")
	const tool = `a=$(ibhosts -t 300 | wc -l); b=$(ibhosts -t 300 | wc -l); [ $a = $b ] || kill -ABRT $$`
	report := hold(t, small, "--faults", "unplugged-cable,psu-failure", "--random", "2", "--steps", "8", "--", "sh", "-c", tool)
	if len(report.Stories) != 1 || len(report.Stories[0].Steps) != 1 || !strings.Contains(report.Stories[0].Steps[0], "after the tool's MAD") {
		t.Fatalf("%+v", report.Stories)
	}
	if played := harness.New(t).Try("run", report.Stories[0].File); !strings.Contains(played.Stdout, "SIGABRT") {
		t.Errorf("%+v from\n%s", played, report.Stories[0].Script)
	}
}

func TestAStoryFindsTwoFaultsThatHideEachOther(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "ibhosts")
	report := hold(t, small, "--faults", "host-off", "--random", "1", "--steps", "8", "--", "sh", "-c", `[ $(ibhosts -t 300 | wc -l) != 23 ]`)
	if len(report.Stories) != 1 || report.Stories[0].Result != trial.Missed || len(report.Stories[0].Steps) != 2 || report.Passed {
		t.Fatalf("%+v", report.Stories)
	}
	if played := harness.New(t).Try("run", report.Stories[0].File); !strings.Contains(played.Stdout, "exit status is 0") {
		t.Errorf("%+v from\n%s", played, report.Stories[0].Script)
	}
}

func TestAFailureThatDoesNotRepeatIsReportedAsSuch(t *testing.T) {
	t.Parallel()
	runs := filepath.Join(t.TempDir(), "runs")
	report := hold(t, small, "--faults", "host-off", "--accept", "host-off", "--random", "1", "--steps", "4", "--",
		"sh", "-c", `echo >>$0; [ $(wc -l <$0) != 5 ] || kill -SEGV $$`, runs)
	if len(report.Stories) != 1 || report.Stories[0].Repeats || report.Stories[0].FailedAt != 2 || report.Passed {
		t.Fatalf("%+v", report.Stories)
	}
	harness.Contains(t, report.Stories[0].Summary(), "does not repeat")
}

func TestARunUnderARefusedFaultIsReplayed(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "smpquery")
	// With this seed, the story tries in the middle of a run to unplug a cord that is out.
	report := hold(t, small, "--faults", "unplugged-cord", "--seed", "7", "--random", "1", "--steps", "16", "--",
		"sh", "-c", `smpquery -D ni 0; echo >>$ISRSIM_STATE/runs; [ $(wc -l <$ISRSIM_STATE/runs) != 7 ] || kill -SEGV $$`)
	if len(report.Stories) != 1 || !report.Stories[0].Repeats || strings.Count(report.Stories[0].Script, "exec:") != 7 {
		t.Errorf("%+v", report.Stories)
	}
}

// BenchmarkMatrix is all that a whole trial adds to the time of a tool that takes none. Every case is a miss, which costs the most.
// The start of the lab is left out, and the time of the tool's runs is reported by itself.
func BenchmarkMatrix(b *testing.B) {
	for _, lab := range []struct{ name, argument string }{{"isr9288", "isr9288"}, {"3456-hosts", "../../../examples/labs/hosts-3456.yaml"}} {
		b.Run(lab.name, func(b *testing.B) {
			var report trial.Report
			for b.Loop() {
				report = hold(b, lab.argument, "--", "true")
			}
			if report.Count(trial.Missed) < 30 {
				b.Fatalf("only %d misses", report.Count(trial.Missed))
			}
			b.ReportMetric(report.Seconds-report.ToolSeconds, "s-added")
			b.ReportMetric(report.ToolSeconds, "s-in-runs")
		})
	}
}
