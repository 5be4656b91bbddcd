package trials

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/isrsim/isrsim/internal/control/script"
	"github.com/isrsim/isrsim/internal/test/harness"
	"github.com/isrsim/isrsim/internal/test/testenv"
	"github.com/isrsim/isrsim/internal/verdict/trial"
)

// ifHostLost begins a tool that does something once the small lab has lost a host.
const ifHostLost = `[ $(ibhosts -t 300 | wc -l) = 24 ] || `

func TestVerdicts(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "ibhosts")
	for name, want := range map[string]struct {
		flags, tool       string
		healthy           trial.Health
		result            trial.Result
		reason            string
		recovered, passed bool
	}{
		"good":             {"", ifHostLost + "exit 2", trial.Quiet, trial.Noticed, "", true, true},
		"always alarmed":   {"", "exit 1", trial.FalseAlarm, trial.Noticed, "", false, false},
		"accepted":         {"--accept unplugged-cable", "true", trial.Quiet, trial.Missed, "", true, true},
		"alarm stays":      {"", ifHostLost + "touch $ISRSIM_STATE/x; [ ! -e $ISRSIM_STATE/x ]", trial.Quiet, trial.Noticed, "", false, false},
		"reports changes":  {"", `cd $ISRSIM_STATE; ibhosts -t 300 | wc -l >>n; [ $(tail -n 2 n | uniq | wc -l) = 1 ]`, trial.Quiet, trial.Noticed, "", true, true},
		"signal":           {"", ifHostLost + "kill -SEGV $$", trial.Quiet, trial.Crashed, "SIGSEGV", true, false},
		"panic":            {"", ifHostLost + "{ echo 'panic: oh' >&2; exit 2; }", trial.Quiet, trial.Crashed, "panic: oh", true, false},
		"prints on":        {"", ifHostLost + "yes", trial.Quiet, trial.Hung, "more than 64 MiB", true, false},
		"names it":         {"--match lost.{name}", ifHostLost + "echo lost h24", trial.Quiet, trial.Noticed, "", true, true},
		"names another":    {"--match lost.{name}", ifHostLost + "{ echo lost h240; exit 1; }", trial.Quiet, trial.Missed, "", true, false},
		"gives its GUID":   {"--match {guid}", "ibqueryerrors", trial.Quiet, trial.Noticed, "", true, true},
		"counters are old": {"--keep-counters", "ibqueryerrors", trial.Quiet, trial.Noticed, "", false, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			report := hold(t, append(strings.Fields(want.flags), small, "--faults", "unplugged-cable", "--", "sh", "-c", want.tool)...)
			got := report.Faults[0]
			if report.Healthy != want.healthy || got.Result != want.result || !strings.Contains(got.Reason, want.reason) ||
				got.Recovered != want.recovered || report.Passed != want.passed {
				t.Errorf("%s, passed %v, %.2000s", report.Healthy, report.Passed, fmt.Sprintf("%+v", got))
			}
		})
	}
}

func TestEachCaseStartsFromTheSameState(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "ibportstate")
	// Its second run, and only that, disables a port.
	const tool = `echo >>$ISRSIM_STATE/runs; runs=$(wc -l <$ISRSIM_STATE/runs); echo run $runs; smpquery -D portinfo 0,1 5 | grep PhysLinkState
		[ $runs != 2 ] || ibportstate -D 0,1 5 disable >/dev/null`
	report := hold(t, small, "--faults", "host-off,psu-failure,bad-cable", "--", "sh", "-c", tool)
	for _, c := range report.Faults {
		harness.Contains(t, c.Run.Output, "run 2", "LinkUp")
		harness.Contains(t, c.AfterRepair.Output, "run 3", "Disabled")
	}
	if len(report.Faults) != 3 {
		t.Errorf("%d cases", len(report.Faults))
	}
}

func TestAnAlarmAboutTheLastHourDoesNotStay(t *testing.T) {
	t.Parallel()
	const tool = `. $READING; ! cli sw1 'event-log show since 1h severity warning' | grep psu`
	if report := holdIn(t, withReaders(t), small, "--faults", "psu-failure", "--", "sh", "-c", tool); !report.Passed {
		t.Errorf("%+v", report)
	}
}

func TestFoldersAndLinksOfTheStateAreRewoundToo(t *testing.T) {
	t.Parallel()
	const tool = `cd $ISRSIM_STATE; echo $(ls) $(readlink last); [ -L last ] || exec ln -s healthy last; mkdir -p told/twice; ln -sfn later last; ln -sfn x new`
	for _, c := range hold(t, small, "--faults", "host-off,psu-failure", "--", "sh", "-c", tool).Faults {
		if c.Run.Output != "last healthy\n" || c.AfterRepair.Output != "last new told later\n" {
			t.Errorf("%s found %q, and then %q", c.Fault, c.Run.Output, c.AfterRepair.Output)
		}
	}
}

// expectGone wants the processes whose numbers a file lists to have ended.
func expectGone(t *testing.T, list string) {
	t.Helper()
	content, err := os.ReadFile(list)
	if err != nil || len(content) == 0 {
		t.Fatalf("no process was started: %v", err)
	}
	for word := range strings.FieldsSeq(string(content)) {
		pid, _ := strconv.Atoi(word)
		if syscall.Kill(pid, 0) == nil {
			t.Errorf("process %d is still there", pid)
		}
	}
}

// escape leaves a process behind that has its own session, no parent and no regard for SIGTERM.
const escape = `(setsid sh -c 'trap "" TERM; echo $$ >>$PIDS; exec sleep 100' &); until [ -s $PIDS ]; do sleep 0.1; done; `

func TestAToolIsStoppedWithItsChildrenAndTheTrialGoesOn(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "ibhosts")
	for reason, tool := range map[string]string{
		"still running after 5s": escape + "sleep 100",
		"more than 8 processes":  `for n in $(seq 12); do sleep 100 & echo $! >>$PIDS; done; wait`,
	} {
		t.Run(reason, func(t *testing.T) {
			t.Parallel()
			pids := filepath.Join(t.TempDir(), "pids")
			line, _ := json.Marshal(script.Words{"sh", "-c", "export PIDS=" + pids + "; " + ifHostLost + "{ " + tool + "; }"}.String())
			report := hold(t, write(t, fmt.Sprintf("{format: 1, lab: %s, timeout: 5s, max_processes: 8, faults: [unplugged-cable, unplugged-cord], command: %s}", small, line)))
			if hung := report.Faults[0]; hung.Result != trial.Hung || !strings.Contains(hung.Reason, reason) || with(report, trial.Missed) != "unplugged-cord" {
				t.Errorf("%+v", report.Faults)
			}
			expectGone(t, pids)
		})
	}
}

func TestAnInterruptLeavesNothing(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "cc")
	lab, scratch, pids := harness.New(t), testenv.ShortDir(t), filepath.Join(t.TempDir(), "pids")
	lab.Env = []string{"PIDS=" + pids, "TMPDIR=" + scratch}
	running := lab.Command("trial", small, "--", "sh", "-c", escape+"sleep 100")
	if err := running.Start(); err != nil {
		t.Fatal(err)
	}
	harness.Eventually(t, "the tool runs", func() bool {
		content, _ := os.ReadFile(pids)
		return len(content) > 0
	})
	if err := running.Process.Signal(os.Interrupt); err != nil || running.Wait() == nil || running.ProcessState.ExitCode() != 1 {
		t.Errorf("%v, %v", err, running.ProcessState)
	}
	expectGone(t, pids)
	if left, _ := os.ReadDir(scratch); len(left) > 0 {
		t.Errorf("left %v", left)
	}
}

func TestADaemonIsStartedOnceAndAgainAfterACrash(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "ibhosts")
	pids := filepath.Join(t.TempDir(), "pids")
	report := hold(t, write(t, `
format: 1
lab: isr9024-m
setup:
  - background: true
    exec: >
      sh -c 'echo $$ >>`+pids+`; echo polling; while sleep 0.1; do
      hosts=$(ibhosts -t 300 | wc -l); echo $hosts >`+pids+`.hosts; [ $hosts != 22 ] || kill -SEGV $$; done'
    expect: {contains: polling}
command: cat `+pids+`.hosts
match: ^2[13]$
within: 20s
faults: [host-off, two-hosts, three-hosts]
cases:
  - {name: two-hosts, target: h3, do: ["power off h[2-3]"], repair: ["power on h[2-3]"]}
  - {name: three-hosts, target: h3, do: ["power off h[2-4]"], repair: ["power on h[2-4]"]}
`))
	if with(report, trial.Noticed) != "host-off three-hosts" || !strings.Contains(caseOf(t, report, "two-hosts").Reason, "background program sh crashed") {
		t.Errorf("%+v", report.Faults)
	}
	if started, _ := os.ReadFile(pids); len(strings.Fields(string(started))) != 2 {
		t.Errorf("it was started as %q", started)
	}
	expectGone(t, pids)
}

func TestAToolThatClearsCountersBreaksItsBounds(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "perfquery")
	report := hold(t, write(t, "{format: 1, lab: isr9024-m, faults: host-off, accept: host-off, mads: {sets: 0}, command: perfquery -R 1 3 0x5}"))
	want := map[string]uint64{"SymbolErrors": 1, "LinkDowned": 1}
	if sent := report.HealthyRun.MADs; report.Passed || sent.Resets != 1 || !maps.Equal(sent.Cleared, want) || report.MADs.Sets != 3 {
		t.Errorf("passed %v with %+v", report.Passed, sent)
	}
}

func TestABadTrialIsRefused(t *testing.T) {
	t.Parallel()
	file := func(more string) string { return write(t, "format: 1\ncommand: 'true'\n"+more) }
	for _, want := range []struct {
		args    []string
		status  int
		message string
	}{
		{nil, 2, "needs a trial file"},
		{[]string{small}, 2, "give the tool's command"},
		{[]string{small, "./check"}, 2, "-- and then"},
		{[]string{"--faults", "bad-cabel", "--", "true"}, 2, "did you mean bad-cable"},
		{[]string{"--match", "(", "--", "true"}, 2, "--match: error parsing"},
		{[]string{"--match", "{names}", "--", "true"}, 2, "{name}"},
		{[]string{"--match", "x*", "--", "true"}, 2, "every output"},
		{[]string{"--random", "-1", "--", "true"}, 2, "--random"},
		{[]string{"--", "no-such-check"}, 1, "there is no program"},
		{[]string{small, "--host", "h99", "--", "true"}, 1, "h99"},
		{[]string{small, "--faults", "failover", "--", "true"}, 1, "standby management card"},
		{[]string{file("acept: x\n")}, 1, `trial.yaml:3: there is no key "acept"`},
		{[]string{file("match: # down\n")}, 1, "trial.yaml:3: match is empty"},
		{[]string{file("mads: {sets: none}\n")}, 1, "trial.yaml:3:"},
		{[]string{file("setup: [{do: pul x}]\n")}, 1, "setup: step 1"},
	} {
		if got := harness.New(t).Try(append([]string{"trial"}, want.args...)...); got.Status != want.status || !strings.Contains(got.Stderr, want.message) {
			t.Errorf("%q: %+v, want %q", want.args, got, want.message)
		}
	}
}
