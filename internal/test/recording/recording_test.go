package recording_test

import (
	"bytes"
	"cmp"
	"flag"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/isrsim/isrsim/internal/base/labdir"
	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/files/record"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/test/harness"
	"github.com/isrsim/isrsim/internal/verdict/scenario"
)

var kills = flag.Int("kills", 10, "how often to kill a lab and resume it")

func TestAKilledLabWithOpenSMAsMasterComesBackToTheCounter(t *testing.T) {
	need(t, "opensm", "ibportstate", "ibnetdiscover")
	l := harness.Up(t, "isr9096")
	keys, expect := login(t, l)
	fmt.Fprint(keys, "config\rsm\rsm-info priority set 2\rend\rutilities\rerror-find\r")
	expect("not read")
	stopSM := makeOpenSMMaster(t, l)
	l.Run("pull", "sw1/line3")
	l.Run("exec", "--", "ibportstate", "-D", "0,1", "2", "disable")
	l.Run("exec", "--", "ibnetdiscover")
	fmt.Fprint(keys, "logout\r")
	stopSM()
	harness.Eventually(t, "the embedded SM to take over", func() bool {
		l.Run("advance", "30s")
		return strings.Contains(l.Try("exec", "--", "sminfo").Stdout, "priority 2 state 3")
	})
	l.Run("clock", "manual")
	l.Run("snapshot", "end")
	before, history := truth(t, l), texts(l)
	harness.Contains(t, strings.Join(history, "\n"), "ssh: sw1: sm-info priority set 2", "command: pull sw1/line3", "host: h2 sent", "Set")
	file := filepath.Join(t.TempDir(), "story.isrsim")
	l.Run("history", "--save", file)

	kill(t, l)
	up(t, l, "--resume")
	if truth(t, l) != before || !slices.Equal(texts(l), history) {
		t.Errorf("the resumed lab is another; its history is %q", texts(l))
	}
	elsewhere := harness.New(t)
	up(t, elsewhere, file)
	if truth(t, elsewhere) != before {
		t.Error("the saved recording leads elsewhere")
	}
	if said := l.Run("rewind", "end"); strings.Contains(said, "differs") || truth(t, l) != before {
		t.Errorf("the rewind led elsewhere: %s", said)
	}
	harness.Contains(t, l.Run("undo"), "undid pull sw1/line3")
	if events := l.Run("events"); strings.Contains(events, "pulled") || l.Status().ActiveHosts != 96 {
		t.Errorf("the board has been out:\n%s", events)
	}
}

func TestARewindKeepsAddressesAndProgramsAndEndsLogins(t *testing.T) {
	need(t, "opensm", "sminfo")
	l := harness.Up(t, "isr9024d-m", "--sm", "none")
	l.Daemon("h1", "opensm", "-s", "1")
	allActive := func() bool { return l.Status().ActiveHosts == 24 }
	harness.Eventually(t, "OpenSM to bring the fabric up", allActive)
	before := l.Status()
	keys, expect := login(t, l)
	fmt.Fprint(keys, "config\rnames\rsystem-name set later\r")
	expect("later(config-names)# ")

	harness.Contains(t, l.Run("rewind", "1d"), "to the start")
	expect("the lab is being rewound")
	if after := l.Status(); after.Web != before.Web || after.Chassis[0].Access != before.Chassis[0].Access || after.PID != before.PID {
		t.Errorf("the lab was at %+v, and is at %+v", before, after)
	}
	harness.Eventually(t, "the same OpenSM to bring it up again", allActive)
	_, expect = login(t, l)
	expect("# ")
	l.Run("down")
	up(t, l, "isr9024d-m")
	if settings := l.Run("cli", "sw1", "running-config show"); strings.Contains(settings, "later") {
		t.Error("flash has kept a setting that was taken back")
	}
}

func TestReplaySendsNothingAgainAndKeepsNoPasswordInTheClear(t *testing.T) {
	receiver, err := net.ListenPacket("udp4", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer receiver.Close()
	next := func() string {
		buffer := make([]byte, 2048)
		_ = receiver.SetReadDeadline(time.Now().Add(time.Minute))
		size, _, err := receiver.ReadFrom(buffer)
		if err != nil {
			t.Fatal(err)
		}
		return string(buffer[:size])
	}
	l := harness.Up(t, "isr9024d-m", "--clock", "manual")
	secrets := []string{"login-secret", "ftp-secret", "auth-secret", "privacy-secret"}
	l.Run("cli", "sw1", "password update admin", secrets[0], secrets[0], "config", "ftp", "password "+secrets[1], "exit",
		"snmp", "user add ops sha "+secrets[2]+" aes "+secrets[3], "exit", "syslog", "server add "+receiver.LocalAddr().String())
	l.Run("unplug", "sw1/5")
	l.Run("cli", "sw1", "config", "syslog", "syslog test")
	for !strings.Contains(next(), "a test") {
		continue
	}
	settings := l.Run("cli", "sw1", "running-config show commands secrets")
	kill(t, l)
	up(t, l, "--resume")
	if resumed := l.Run("cli", "sw1", "running-config show commands secrets"); resumed != settings || !strings.Contains(resumed, secrets[3]) {
		t.Errorf("the settings were\n%s\nand are\n%s", settings, resumed)
	}
	l.Run("unplug", "sw1/7")
	for line := next(); !strings.Contains(line, "sw1/7"); line = next() {
		if strings.Contains(line, "sw1/5") || strings.Contains(line, "a test") {
			t.Errorf("sent again: %s", line)
		}
	}

	// The next lab starts with those settings in its flash.
	for range 2 {
		path := filepath.Join(l.Dir, "recording.isrsim")
		kept := unpacked(t, path) + l.Run("history", "--script", "-") + l.Run("history")
		for _, secret := range secrets {
			if strings.Contains(kept, secret) {
				t.Errorf("%s is kept in the clear", secret)
			}
		}
		if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
			t.Errorf("the recording: %v, %v", info, err)
		}
		l.Run("down")
		up(t, l, "isr9024d-m")
	}
}

// unpacked returns all that can be read in a recording without its key.
func unpacked(t *testing.T, path string) (all string) {
	recording := eachEntry(t, path, func(e *record.Entry) { all += fmt.Sprintf("%s %s", e.Value, e.Command) })
	newest, _, err := recording.Load(func(*record.Checkpoint) error { return nil })
	if err != nil {
		t.Fatal(err)
	}
	return all + fmt.Sprintf("%s %s", newest.Flash, newest.State)
}

func TestKillsLoseNothingThatWasAcknowledged(t *testing.T) {
	l := harness.Up(t, "isr9024d-m", "--clock", "60x")
	inCheckpoint, nameFromFlash := 0, ""
	client, random := api.NewClient(labdir.Dir(l.Dir)), rand.New(rand.NewPCG(1, 2))
	acknowledged, next := []string{}, 0
	for range *kills {
		process := l.Status().PID
		killer := time.AfterFunc(time.Duration(random.IntN(60))*time.Millisecond, func() { _ = syscall.Kill(process, syscall.SIGKILL) })
		for err, count := error(nil), 0; err == nil && count < 1000; count++ {
			next++
			line := fmt.Sprintf("ambient %d.%03d1", 20+next/1000%10, next%1000)
			switch next % 3 {
			case 0:
				// Each of these writes a checkpoint.
				line = fmt.Sprint("snapshot s", next)
				_, err = api.Snapshot.Call(t.Context(), client, api.SnapshotRequest{Name: strings.Fields(line)[1]})
				if err != nil {
					inCheckpoint++
				}
			case 1:
				line = fmt.Sprint("system-name set n", next)
				var result api.CLIResult
				result, err = api.RunCLI.Call(t.Context(), client, api.CLIRequest{Lines: []string{"config", "names", line}})
				if result.Error != "" {
					t.Fatal(result.Error)
				}
			default:
				celsius, _ := strconv.ParseFloat(strings.Fields(line)[1], 64)
				_, err = client.Do(t.Context(), lab.Ambient{Celsius: lab.Celsius(celsius)})
			}
			if err == nil {
				acknowledged = append(acknowledged, line)
			}
		}
		awaitEnd(t, l)
		killer.Stop()
		switch said := up(t, l, "--resume"); {
		case next%3 == 1 && strings.Contains(said, "flash is newer than the recording"):
			// The name that was being set, and was not acknowledged, has reached flash first.
			nameFromFlash = fmt.Sprint("n", next)
		case strings.Count(said, "\n") != 1:
			t.Errorf("after a kill the start said %s", said)
		}
		missing, name := acknowledged, ""
		for _, text := range texts(l) {
			if _, set, is := strings.Cut(text, "system-name set "); is {
				name = set
			} else if strings.Contains(text, "taken from flash") {
				name = nameFromFlash
			}
			if len(missing) > 0 && strings.HasSuffix(text, ": "+missing[0]) {
				missing = missing[1:]
			}
		}
		if len(missing) > 0 {
			t.Fatalf("%q is lost", missing[0])
		}
		harness.Contains(t, l.Run("cli", "sw1", "system show"), name)
	}
	t.Logf("%d kills, %d of them during a snapshot, and %d inputs", *kills, inCheckpoint, len(acknowledged))
	if len(acknowledged) == 0 {
		t.Error("nothing was done between the kills")
	}
}

func TestAPlainUpSetsTheLastRecordingAside(t *testing.T) {
	l := harness.New(t)
	if result := l.Try("up", "--resume", "--detach"); result.Status != 1 || !strings.Contains(result.Stderr, "nothing to resume") {
		t.Errorf("%+v", result)
	}
	file := filepath.Join(t.TempDir(), "mine.yaml")
	if err := os.WriteFile(file, []byte("format: 1\nbase: isr9024d-m\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	up(t, l, file, "--clock", "manual")
	l.Run("unplug", "h[1-2]/1")
	l.Run("advance", "90s")
	l.Run("cli", "sw1", "port disable 9")
	l.Run("wait")
	before, script := truth(t, l), filepath.Join(t.TempDir(), "again.yaml")
	l.Run("history", "--script", script)
	harness.Contains(t, l.Run("run", script), "0 failed", "cli sw1")
	l.Run("down")
	if err := os.Remove(file); err != nil {
		t.Fatal(err)
	}
	_, aside, _ := strings.Cut(up(t, l, "isr9024"), "to go on with that lab: isrsim up ")
	// Labs in which nothing is done push no work out.
	for range 6 {
		l.Run("down")
		up(t, l, "isr9024")
	}
	l.Run("down")
	up(t, l, strings.TrimSpace(aside))
	if truth(t, l) != before {
		t.Error("the recording that was set aside leads elsewhere")
	}
}

func TestAnExerciseIsResumedWithoutGivingItsFaultAway(t *testing.T) {
	l := harness.New(t)
	l.Run("scenario", "start", "hung-host", "--detach", "--clock", "manual", "--seed", "4")
	l.Run("power", "cycle", "h1")
	l.Run("scenario", "hint")
	kill(t, l)
	up(t, l, "--resume")
	if history := texts(l); !slices.Equal(history, []string{"command: power cycle h1"}) {
		t.Errorf("the history is %q", history)
	}
	l.Run("undo")
	if result := l.Try("undo"); result.Status != 1 || !strings.Contains(result.Stderr, "nothing to undo") {
		t.Errorf("the setup can be undone: %+v", result)
	}
	if ticket := harness.JSON[scenario.Ticket](l, "scenario", "ticket"); len(ticket.Hints) != 1 || ticket.Seed != 4 {
		t.Errorf("the ticket is %+v", ticket)
	}
	harness.Contains(t, l.Run("scenario", "solve"), "Solved")
}

func TestSomebodyElsesRecordingRunsNoProgram(t *testing.T) {
	folder := t.TempDir()
	exercise, trace, file := filepath.Join(folder, "own.yaml"), filepath.Join(folder, "trace"), filepath.Join(folder, "own.isrsim")
	if err := os.WriteFile(exercise, fmt.Appendf(nil, "format: 1\nname: own\ntitle: Own\nlevel: beginner\nlab: isr9024d-m\nticket: t\ndebrief: d\n"+
		"setup: [{do: save %[1]s}]\ngoals: [{exec: touch %[1]s, otherwise: no}, {do: export %[1]s, otherwise: no}]\nsolution: [{do: save %[1]s}]\n", trace), 0o600); err != nil {
		t.Fatal(err)
	}
	author := harness.New(t)
	author.Run("scenario", "start", exercise, "--detach", "--clock", "manual")
	author.Run("history", "--save", file)
	if err := cmp.Or(os.Remove(trace), os.Remove(exercise)); err != nil {
		t.Fatal(err)
	}
	l := harness.New(t)
	for _, args := range [][]string{{file}, {"--resume"}} {
		up(t, l, args...)
		l.Try("scenario", "check")
		harness.Contains(t, l.Try("scenario", "solve").Stderr, "may not run programs")
		if _, err := os.Stat(trace); err == nil {
			t.Fatal("the recording has written outside the lab's folder")
		}
		l.Run("down")
	}
}

// The frozen file is of format 1. Never edit it: a model that changes on purpose may differ from it, but has to say so and go on.
func TestARecordingOfFormat1Opens(t *testing.T) {
	l := harness.New(t)
	if result := l.Try("up", "--detach", "testdata/format1/first.isrsim"); result.Status != 0 || strings.Contains(result.Stderr, "takes no input") {
		t.Fatalf("%+v", result)
	}
	harness.Contains(t, strings.Join(texts(l), "\n"), "sw1: system-name set frozen", "pull sw1/line3", "h1 sent", "fault add bad-cable h7/1", "snapshot half")
	if status := l.Status(); status.Lab != "isr9096" || status.ActiveHosts != 72 || status.Clock != "manual" {
		t.Errorf("%+v", status)
	}
	harness.Contains(t, l.Run("cli", "sw1", "running-config show"), "frozen")
}

func TestTheOwnRecordingIsNeitherOverwrittenNorDroppedWhenDamaged(t *testing.T) {
	l := harness.Up(t, "isr9024d-m", "--clock", "manual")
	path := filepath.Join(l.Dir, record.FileName)
	l.Run("unplug", "h2/1")
	if result := l.Try("history", "--save", path); result.Status != 1 {
		t.Errorf("%+v", result)
	}
	l.Run("down")
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	content[bytes.Index(content, []byte("unplug"))] = 0
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	harness.Contains(t, up(t, l, "--resume"), "damaged", "as it was found is kept")
}
