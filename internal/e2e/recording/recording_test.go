// Package recording_test stops, kills, resumes and rewinds real labs.
package recording_test

import (
	"bufio"
	"bytes"
	"cmp"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/isrsim/isrsim/internal/api"
	"github.com/isrsim/isrsim/internal/e2e/harness"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/labdir"
	"github.com/isrsim/isrsim/internal/record"
	"github.com/isrsim/isrsim/internal/scenario"
	"github.com/isrsim/isrsim/internal/testenv"
	"golang.org/x/crypto/ssh"
)

var kills = flag.Int("kills", 10, "how often to kill a lab and resume it")

func TestMain(m *testing.M) { harness.Main(m) }

func kill(t *testing.T, l *harness.Lab) {
	t.Helper()
	if err := syscall.Kill(l.Status().PID, syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	awaitEnd(t, l)
}

func awaitEnd(t *testing.T, l *harness.Lab) {
	t.Helper()
	harness.Eventually(t, "the lab's end", func() bool {
		unlock, err := labdir.Dir(l.Dir).Lock()
		if err == nil {
			unlock()
		}
		return err == nil
	})
}

// up starts a lab, and returns what it said of that. It must not differ from a recording.
func up(t *testing.T, l *harness.Lab, args ...string) string {
	t.Helper()
	result := l.Try(append([]string{"up", "--detach"}, args...)...)
	if result.Status != 0 || strings.Contains(result.Stderr, "differs") {
		t.Fatalf("up %v: %+v", args, result)
	}
	return result.Stderr
}

func texts(l *harness.Lab) (all []string) {
	for _, in := range harness.JSON[[]api.Input](l, "history") {
		all = append(all, string(in.Source)+": "+in.Text)
	}
	return all
}

// truth is every port's state and counters, and every reading.
func truth(t *testing.T, l *harness.Lab) string {
	t.Helper()
	answer, err := api.NewClient(labdir.Dir(l.Dir)).Open(t.Context(), http.MethodGet, "/metrics", nil)
	if err != nil {
		t.Fatal(err)
	}
	defer answer.Close()
	metrics, err := io.ReadAll(answer)
	if err != nil || !bytes.Contains(metrics, []byte("isrsim_port_counter_total")) {
		t.Fatalf("%v: %.200s", err, metrics)
	}
	return string(metrics) + l.Run("export")
}

// login returns a privileged SSH session's keyboard, and a function that waits for a text.
func login(t *testing.T, l *harness.Lab) (keys io.Writer, expect func(string)) {
	t.Helper()
	client, err := ssh.Dial("tcp", l.Status().Chassis[0].SSH, &ssh.ClientConfig{
		User: "enable", Auth: []ssh.AuthMethod{ssh.Password("voltaire")}, HostKeyCallback: func(string, net.Addr, ssh.PublicKey) error { return nil },
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { client.Close() })
	session, err := client.NewSession()
	if err != nil {
		t.Fatal(err)
	}
	keys, _ = session.StdinPipe()
	output, _ := session.StdoutPipe()
	if err := cmp.Or(session.RequestPty("xterm", 24, 80, nil), session.Shell()); err != nil {
		t.Fatal(err)
	}
	screen := bufio.NewReader(output)
	return keys, func(want string) {
		t.Helper()
		defer time.AfterFunc(time.Minute, func() { client.Close() }).Stop()
		for seen := ""; !strings.HasSuffix(seen, want); {
			next, err := screen.ReadByte()
			if seen += string(next); err != nil {
				t.Fatalf("waiting for %q: %v after %q", want, err, seen)
			}
		}
	}
}

func TestAKilledLabWithOpenSMAsMasterComesBackToTheCounter(t *testing.T) {
	need(t, "opensm", "ibportstate", "ibnetdiscover")
	l := harness.Up(t, "isr9096")
	keys, expect := login(t, l)
	fmt.Fprint(keys, "config\rsm\rsm-info priority set 2\rend\rutilities\rerror-find\r")
	expect("not read")
	_, stopSM := l.Daemon("h2", "opensm", "-p", "15", "-s", "1")
	harness.Eventually(t, "OpenSM to be master", func() bool {
		return strings.Contains(l.Try("exec", "--", "sminfo").Stdout, "priority 15 state 3")
	})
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
	if up(t, elsewhere, file); truth(t, elsewhere) != before {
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
func unpacked(t *testing.T, path string) string {
	content, err := os.ReadFile(path)
	opened, openErr := record.Open(bytes.NewReader(content), record.Key{})
	reader, readErr := record.NewReader(bytes.NewReader(content))
	if err = cmp.Or(err, openErr, readErr); err != nil {
		t.Fatal(err)
	}
	all := fmt.Sprintf("%s", opened.Origin.Flash)
	for item, err := reader.Next(); err == nil; item, err = reader.Next() {
		if item.Entry != nil {
			all += fmt.Sprintf("%s %s", item.Entry.Value, item.Entry.Command)
		}
	}
	return all
}

func TestKillsLoseNothingThatWasAcknowledged(t *testing.T) {
	l := harness.Up(t, "isr9024d-m", "--clock", "60x")
	client, random := api.NewClient(labdir.Dir(l.Dir)), rand.New(rand.NewPCG(1, 2))
	acknowledged, next := []string{}, 0
	for range *kills {
		process := l.Status().PID
		killer := time.AfterFunc(time.Duration(random.IntN(60))*time.Millisecond, func() { _ = syscall.Kill(process, syscall.SIGKILL) })
		for err, count := error(nil), 0; err == nil && count < 1000; count++ {
			next++
			line := fmt.Sprintf("ambient %d.%03d1", 20+next/1000%10, next%1000)
			if next%2 == 0 {
				line = fmt.Sprint("system-name set n", next)
				var result api.CLIResult
				if result, err = api.RunCLI.Call(t.Context(), client, api.CLIRequest{Lines: []string{"config", "names", line}}); result.Error != "" {
					t.Fatal(result.Error)
				}
			} else {
				celsius, _ := strconv.ParseFloat(strings.Fields(line)[1], 64)
				_, err = client.Do(t.Context(), lab.Ambient{Celsius: lab.Celsius(celsius)})
			}
			if err == nil {
				acknowledged = append(acknowledged, line)
			}
		}
		awaitEnd(t, l)
		killer.Stop()
		up(t, l, "--resume")
		missing := acknowledged
		for _, text := range texts(l) {
			if len(missing) > 0 && strings.HasSuffix(text, ": "+missing[0]) {
				missing = missing[1:]
			}
		}
		if len(missing) > 0 {
			t.Fatalf("%q is lost", missing[0])
		}
	}
	if t.Logf("%d kills, %d inputs", *kills, len(acknowledged)); len(acknowledged) == 0 {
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
	if up(t, l, strings.TrimSpace(aside)); truth(t, l) != before {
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

func need(t testing.TB, programs ...string) {
	for _, program := range programs {
		testenv.Program(t, program)
	}
}

// The frozen file is of format 1. Never edit it: a model that changes on purpose may differ from it, but has to say so and go on.
func TestARecordingOfFormat1Opens(t *testing.T) {
	l := harness.New(t)
	if result := l.Try("up", "--detach", "testdata/format1.isrsim"); result.Status != 0 || strings.Contains(result.Stderr, "takes no input") {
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
