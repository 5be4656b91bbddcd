package trials

import (
	"encoding/xml"
	"fmt"
	"maps"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/isrsim/isrsim/internal/test/harness"
	"github.com/isrsim/isrsim/internal/test/testenv"
	"github.com/isrsim/isrsim/internal/verdict/trial"
)

const walk = `snmpbulkwalk -v2c -c public -Onqe $ISRSIM_SNMP 1.3.6.1.2.1.2.2.1.`

func TestAStoryDoesNotBlameACorrectTool(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "snmpbulkwalk")
	for name, want := range map[string]struct{ faults, tool string }{
		"the link has finished training": {"slow-training,psu-failure", `! ` + walk + `8 | grep ' 2$'`},
		// ifLastChange still differs when the link is up again.
		"it reads more than it goes by": {"slow-training,psu-failure", walk + `9 >/dev/null; ! ` + walk + `8 | grep ' 2$'`},
		"it reports each change once": {"host-off,unplugged-cable", `cd $ISRSIM_STATE; touch now; mv now before; ` + walk + `8 | grep ' 2$' | sort >now
			[ -z "$(comm -13 before now)" ]`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			report := hold(t, small, "--faults", want.faults, "--accept", "psu-failure", "--random", "2", "--steps", "8", "--", "sh", "-c", want.tool)
			if !report.Passed || report.Count(trial.Noticed) == 0 {
				t.Errorf("missed %q, with the stories %+v", with(report, trial.Missed), report.Stories)
			}
		})
	}
}

func TestAShrunkStoryKeepsItsWaitAndNoOtherFault(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "snmpbulkwalk")
	// It crashes on a link that is down, once the switch has been up for seven minutes.
	const tool = `[ $(snmpget -v2c -c public -Ovqt $ISRSIM_SNMP 1.3.6.1.2.1.1.3.0) -lt 42000 ] || ! ` + walk + `8 | grep ' 2$' || kill -SEGV $$`
	report := hold(t, small, "--faults", "host-off,psu-failure", "--accept", "host-off,psu-failure", "--random", "1", "--steps", "8", "--", "sh", "-c", tool)
	if len(report.Stories) != 1 {
		t.Fatalf("%+v", report.Stories)
	}
	story := report.Stories[0]
	if all := strings.Join(story.Steps, "\n"); strings.Count(all, "power off") != 1 || strings.Contains(all, "fault") || strings.Count(all, "advance") < 3 {
		t.Errorf("the steps are\n%s", all)
	}
	harness.Contains(t, harness.New(t).Try("run", story.File).Stdout, "SIGSEGV")
}

func TestTheSwitchHasPolledBeforeEachRun(t *testing.T) {
	t.Parallel()
	room := withReaders(t)
	const tool = `. $READING; errors=$(cli sw1 'pm errors show'); ! echo "$errors" | grep -E '[1-9] nodes? did not|SymbolErrors'`
	report := holdIn(t, room, small, "--faults", "hung-agent,bad-cable", "--", "sh", "-c", tool)
	if !report.Passed || fmt.Sprint(report.Read) != "[cli sw1 pm errors show]" {
		t.Errorf("it read %v: %+v", report.Read, report.Faults)
	}
}

func TestShowsInHasOnlyWhatTheFaultCausedAndAToolCouldRead(t *testing.T) {
	t.Parallel()
	shown := func(report trial.Report, name string) string { return fmt.Sprint(caseOf(t, report, name).Shows) }
	managed := hold(t, small, "--faults", "missed-first-sweep,flapping-link", "--", "true")
	if signs := shown(managed, "missed-first-sweep"); strings.Contains(signs, "SM stopped") || strings.Contains(signs, "no SM") {
		t.Errorf("the trial's own restart is taken for a sign: %s", signs)
	}
	harness.Contains(t, shown(managed, "flapping-link"), "ifLastChange")
	if unmanaged := hold(t, "isr9024", "--faults", "psu-failure", "--", "true"); with(unmanaged, trial.Invisible) != "psu-failure" || !unmanaged.Passed {
		t.Errorf("%+v", unmanaged.Faults)
	}
}

func TestAMissIsInReachIfItShowedInWhatTheToolRead(t *testing.T) {
	t.Parallel()
	const faults = "dead-lanes,bad-cable,psu-failure"
	room := withReaders(t)
	for _, want := range []struct{ lab, tool, inReach string }{
		{small, "mad subnet", "dead-lanes"},
		{small, "perfquery", "bad-cable dead-lanes"},
		// The counters stood when it began.
		{small, "perfquery -R; perfquery", "bad-cable dead-lanes"},
		{small, "sys", "bad-cable dead-lanes"},
		{small, "snmp sw1 1.3.6.1.2.1.2.2.1.8", ""},
		{small, "snmp sw1 1.3.6.1.2.1.131", "psu-failure"},
		{small, "cli sw1 'pow sh'", "psu-failure"},
		{"c7000-ddr", "https sw1 '/xmldata?item=All'", "psu-failure"},
	} {
		t.Run(want.tool, func(t *testing.T) {
			t.Parallel()
			report := holdIn(t, room.For(t), want.lab, "--faults", faults, "--host", "h20", "--target", "h20", "--accept", "out-of-reach", "--", "sh", "-c", ". $READING; "+want.tool+"; true")
			var inReach []string
			for _, c := range report.Faults {
				if c.InReach == nil || c.Accepted == *c.InReach {
					t.Fatalf("%+v", c)
				}
				if *c.InReach {
					inReach = append(inReach, c.Fault)
				}
			}
			if strings.Join(inReach, " ") != want.inReach || report.Passed != (want.inReach == "") {
				t.Errorf("in reach of %v: %v; passed %v", report.Read, inReach, report.Passed)
			}
		})
	}
}

func TestTheReportPutsFirstWhatTheAuthorCanMend(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "snmpbulkwalk")
	junit := filepath.Join(t.TempDir(), "report.xml")
	text := harness.New(t).Try("trial", small, "--faults", "bad-cable,host-off", "--junit", junit, "--", "sh", "-c", walk+"8").Stdout
	order := []int{strings.Index(text, "FAULT"), strings.Index(text, "host-off at h24: missed"), strings.Index(text, "ifInErrors")}
	if order[0] != 0 || !slices.IsSorted(order) || strings.Contains(text, "MADS") {
		t.Errorf("the report is\n%s", text)
	}
	var document struct {
		Failures []string `xml:"testsuite>testcase>failure"`
	}
	content, _ := os.ReadFile(junit)
	if err := xml.Unmarshal(content, &document); err != nil || len(document.Failures) != 2 {
		t.Fatalf("%v in %s", err, content)
	}
	harness.Contains(t, document.Failures[1], "missed, although it shows in snmp sw1 ifOperStatus", "--shell")

	idle := harness.New(t).Try("trial", small, "--faults", "host-off", "--accept", "out-of-reach", "--", "true")
	if idle.Status != 1 || !strings.HasPrefix(idle.Stdout, "The tool never touched the lab") {
		t.Errorf("%+v", idle)
	}
}

func TestThePrintedCommandGivesTheVerdictOfTheReport(t *testing.T) {
	t.Parallel()
	// The daemon reads its own host's adapter. The probe compares with its last run, and needs the daemon's port.
	file := write(t, `
format: 1
lab: isr9024-m
setup:
  - background: true
    exec: >
      sh -c 'mkfifo $ISRSIM_STATE/${ISRSIM_FREE_PORT}; echo serving; while read -r line <$ISRSIM_STATE/$ISRSIM_FREE_PORT; do
      cat /sys/class/infiniband/*/ports/1/counters/symbol_error >$ISRSIM_STATE/$ISRSIM_FREE_PORT.answer; done'
    expect: {contains: serving}
command: >
  sh -c 'cd $ISRSIM_STATE; [ -p $0.answer ] || mkfifo $0.answer; echo >$0; now=$(cat $0.answer);
  before=$(cat count 2>/dev/null || echo $now); echo $now | tee count; [ $now -le $before ]' ${ISRSIM_FREE_PORT}
faults: [bad-cable, psu-failure]
`)
	room := harness.New(t)
	room.Env = []string{"SHELL=sh"}
	report := holdIn(t, room, file, "--host", "h7", "--target", "h7", "--seed", "5", "--wait", "3m")
	if with(report, trial.Noticed) != "bad-cable" || with(report, trial.Missed) != "psu-failure" {
		t.Fatalf("%+v", report.Faults)
	}
	for _, c := range report.Faults {
		output := room.Shell(`echo 'eval "$ISRSIM_TOOL"; echo status $?' | ` + c.Command)
		harness.Contains(t, output, fmt.Sprintf("\n%sstatus %d\n", c.Run.Output, c.Run.Status))
	}
}

func TestExecHasTheLabsAddresses(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "cc")
	lab := harness.Up(t, small)
	access := lab.Status().Chassis[0].Access
	harness.Contains(t, lab.Run("exec", "--", "sh", "-c", "echo $ISRSIM_SSH_HOST:$ISRSIM_SSH_PORT $ISRSIM_SW1_SNMP"), access.SSH+" "+access.SNMP+"\n")
}

func TestTheFolderOfAKilledTrialGoesWithTheNextAndThatOfARunningOneStays(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "cc")
	room, scratch, pids := harness.New(t), testenv.ShortDir(t), filepath.Join(t.TempDir(), "pids")
	room.Env = []string{"PIDS=" + pids, "TMPDIR=" + scratch}
	running := room.Command("trial", small, "--", "sh", "-c", "echo $$ >$PIDS; exec sleep 100")
	if err := running.Start(); err != nil {
		t.Fatal(err)
	}
	harness.Eventually(t, "the tool runs", func() bool {
		content, _ := os.ReadFile(pids)
		return len(content) > 0
	})
	foldersAfterAnother := func() int {
		holdIn(t, room, small, "--faults", "host-off", "--", "true")
		left, _ := filepath.Glob(filepath.Join(scratch, "isrsim-trial*"))
		return len(left)
	}
	whileRunning := foldersAfterAnother()
	if err := running.Process.Kill(); err != nil || running.Wait() == nil {
		t.Fatalf("%v, %v", err, running.ProcessState)
	}
	if afterKill := foldersAfterAnother(); whileRunning != 1 || afterKill != 0 {
		t.Errorf("%d folders while it ran, and %d after it was killed", whileRunning, afterKill)
	}
}

func TestACaseOfTheAuthorsOwnIsNeverExcused(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "perfquery")
	report := hold(t, write(t, `{format: 1, lab: isr9024-m, command: perfquery, faults: ['busy, "very"'], accept: out-of-reach,
  cases: [{name: 'busy, "very"', target: h3, do: [traffic start pair h3 h4], repair: [traffic stop --all]}]}`))
	if with(report, trial.Missed) != `busy, "very"` || report.Passed {
		t.Fatalf("%+v", report.Faults)
	}
	harness.Contains(t, harness.New(t).Shell("echo 'echo up' | SHELL=sh "+report.Faults[0].Command), "\nup\n")
}

func TestAReceiverIsBlamedOnlyForWhatWasSent(t *testing.T) {
	t.Parallel()
	receiver, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer receiver.Close()
	const linkDown = ".1.3.6.1.6.3.1.1.5.3"
	// By case, what a receiver gets of it, or "" for nothing.
	for setup, want := range map[string]map[string]string{
		`snmp, "trap add %s"`:              {"host-off": linkDown, "bad-fdb-top": "", "hung-smb": ""},
		`syslog, "server add %s"`:          {"host-off": "warning", "psu-failure": "critical", "hung-smb": ""},
		`syslog, "server add %s critical"`: {"host-off": "", "psu-failure": "critical"},
	} {
		const file = `{format: 1, lab: isr9024-m, command: "true", faults: [%s], setup: [{cli: [config, %s]}]}`
		report := hold(t, write(t, fmt.Sprintf(file, strings.Join(slices.Collect(maps.Keys(want)), ", "), fmt.Sprintf(setup, receiver.LocalAddr()))))
		for name, sent := range want {
			if c := caseOf(t, report, name); *c.InReach != (sent != "") || !strings.Contains(c.Shows[0].String(), sent) {
				t.Errorf("%s, %s: in reach %t: %v", setup, name, *c.InReach, c.Shows)
			}
		}
	}
}

func TestADaemonIsNotBlamedForTheLoginThatARewindEnds(t *testing.T) {
	t.Parallel()
	report := holdIn(t, withReaders(t), write(t, `
format: 1
lab: isr9024-m
setup:
  - background: true
    exec: >
      sh -c '. $READING; cd $ISRSIM_STATE; [ -p keys ] || mkfifo keys; exec 3<>keys; echo event-log follow severity warning >&3;
      TERMINAL=-tt cli sw1 "" <&3 | tee -a log'
    expect: {contains: Following}
command: sh -c 'cat $ISRSIM_STATE/log; :>$ISRSIM_STATE/log'
match: psu\d
within: 1m
faults: [psu-failure, unplugged-cord]
`))
	if !report.Passed || !strings.Contains(fmt.Sprint(report.Read), "cli sw1 event-log show") {
		t.Errorf("it read %v: %+v", report.Read, report.Faults)
	}
}

func TestCtrlCInTheShellOfACaseLeavesTheLabRunning(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "ibhosts")
	room := harness.New(t)
	room.Env = []string{"SHELL=sh", "PS1=ready> "}
	shell := harness.StartTerminal(t, room.Command("trial", small, "--faults", "host-off", "--shell", "--", "ibhosts"))
	shell.Expect("ready> ")
	shell.Type("sh -c 'echo sleep$?ing; exec sleep 100'\r")
	shell.Expect("sleep0ing")
	shell.Type("\x03")
	shell.Expect("ready> ")
	shell.Type("echo $(eval \"$ISRSIM_TOOL\" | wc -l) hosts; exit 4\r")
	shell.Expect("23 hosts")
	if status := shell.Wait(); status != 4 {
		t.Errorf("exit status %d", status)
	}
}

func TestAProgramThatAScriptStartsWithDevicesStaysOnTheToolsHost(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "cc")
	output := harness.New(t).Shell(`isrsim trial isr9024-m --host h7 --target h7 --faults bad-cable -- \
		sh -c 'isrsim exec --devices -- grep -x 0 /sys/class/infiniband/*/ports/1/counters/symbol_error'`)
	harness.Contains(t, output, "1 noticed", "sys h7 counters")
}

func TestAnAlarmAtTheRestartOfTheSMIsNotCreditedToTheFault(t *testing.T) {
	t.Parallel()
	const restarted, repeated = `cli sw1 'event-log show since 2m' | grep -q 'SM stopped'`, `cli sw1 'sm-statistics show' | grep 'sent again *= [1-9]'`
	room := withReaders(t)
	for name, want := range map[string]struct {
		tool   string
		result trial.Result
	}{
		"only the restart": {"! " + restarted, trial.Missed},
		"another status":   {restarted + " || exit 0; " + repeated + " && exit 2; exit 1", trial.Noticed},
		"other words":      {restarted + " || exit 0; " + repeated + "; exit 1", trial.Undecided},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			report := holdIn(t, room.For(t), small, "--faults", "missed-first-sweep", "--", "sh", "-c", ". $READING; "+want.tool)
			if c := report.Faults[0]; c.Result != want.result || c.WithoutFault == nil || report.Passed != (want.result != trial.Missed) {
				t.Errorf("passed %t: %+v", report.Passed, c)
			}
		})
	}
}

func TestAToolThatReadsTheServiceBusIsBlamedForWhatShowsThere(t *testing.T) {
	t.Parallel()
	for _, tool := range []string{"isrsim i2c sw1", "isrsim i2c sw1 --transfer 'w1@0x48 0 r2'"} {
		output := harness.New(t).Shell(`isrsim trial isr9024 --faults psu-failure,stuck-i2c,corrupt-eeprom --accept out-of-reach -- sh -c "` + tool + `; true" || true`)
		harness.Contains(t, output, "failed: 0 noticed, 3 missed (0 accepted)", "i2c sw1: sw1/psu2/output")
	}
}

func TestWhatOnlyOpenSMLogsIsNotInvisible(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "opensm")
	report := hold(t, write(t, `
format: 1
lab: isr9024
flags: --sm none
setup:
  - {exec: opensm, host: h2, background: true}
  - {do: status, expect: {json: {active_hosts: 24}, within: 2m}}
  - {do: advance 1m, expect: {lacks: without IPoIB, within: 2m}}
command: "true"
faults: [babbling-port, refused-joins, psu-failure]
`))
	for name, want := range map[string]string{"babbling-port": "trap 131", "refused-joins": "multicast join"} {
		if c := caseOf(t, report, name); c.Result != trial.Missed || !strings.Contains(fmt.Sprint(c.Shows), want) {
			t.Errorf("%+v", c)
		}
	}
	if with(report, trial.Invisible) != "psu-failure" {
		t.Errorf("%+v", caseOf(t, report, "psu-failure"))
	}
}

func TestADaemonIsNotCreditedWithTheAlarmThatARewindRaises(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "snmpget")
	// Its only alarm is for an uptime that goes backwards while it runs.
	report := hold(t, write(t, strings.ReplaceAll(`
format: 1
lab: isr9024-m
setup:
  - {background: true, exec: "sh -c 'echo 0 >MEMORY; echo up; exec sleep 600'", expect: {contains: up}}
command: >
  sh -c 'before=$(cat MEMORY); snmpget -v2c -c public -Ovqt $ISRSIM_SNMP 1.3.6.1.2.1.1.3.0 >MEMORY; [ $(cat MEMORY) -ge $before ]'
faults: [psu-failure, unplugged-cord, host-off]
`, "MEMORY", filepath.Join(t.TempDir(), "uptime"))))
	if with(report, trial.Missed) != "psu-failure unplugged-cord host-off" {
		t.Errorf("%+v", report.Faults)
	}
}
