// Package program tests the isrsim program itself: its life cycle, its refusals and its lab console.
package program

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"

	"github.com/isrsim/isrsim/internal/app/launcher"
	"github.com/isrsim/isrsim/internal/base/labdir"
	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/test/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

// small starts a lab that costs little, on a manual clock.
func small(t *testing.T, preset string, flags ...string) *harness.Lab {
	t.Helper()
	return harness.Up(t, append([]string{preset, "--clock", "manual"}, flags...)...)
}

// inProcess runs a command line that has to succeed, without the cost of a process.
func inProcess(t *testing.T, lab *harness.Lab, line string) string {
	t.Helper()
	output := launcher.Capture(t.Context(), labdir.Dir(lab.Dir), strings.Fields(line))
	if output.Status != 0 {
		t.Fatalf("%s: %+v", line, output)
	}
	return output.Stdout
}

func TestRefusalsAreOneLineAndChangeNothing(t *testing.T) {
	t.Parallel()
	lab := small(t, "isr9096")
	lab.Run("pull", "sw1/line3")
	lab.Run("wait")
	before := lab.Run("events", "--json")
	for _, c := range []struct {
		line   string
		status int
		want   string
	}{
		{"pull sw1/line3", 1, "sw1/line3 is empty"},
		{"pull sw1/lien4", 1, "did you mean sw1/line4"},
		{"pull sw9/line4", 1, "did you mean sw1/line4"},
		{"insert sw1/line4", 1, "already holds"},
		{"insert sw1/line3 sLB-99", 1, "did you mean sLB-"},
		{"press sw1/line4/lach", 1, "did you mean sw1/line4/latch"},
		{"leds \x1b[2Jsw1", 1, `\x1b[2J`},
		{"up --detach", 1, "already running"},
		{"up --detach --fresh", 1, "already running"},
		{"advance soon", 2, "is not a duration"},
		{"advance 9999d", 2, "is not a duration"},
		{"clock fast", 2, "is not a clock"},
		{"up --clock fast", 2, "is not a clock"},
		{"up --sm maybe", 2, "auto or none"},
		{"frobnicate", 2, "unknown command"},
		{"fault ad", 2, "did you mean add"},
		{"completion csh", 2, "did you mean zsh"},
		{"ambient 900", 2, "-40 to 125"},
		{"replace sw1/line[1-5]", 1, `"sw1/line5"`},
		{"leds sw1/line1/powr", 1, "did you mean sw1/line1/power"},
		{"sensors sw1/line3/temp", 1, "sw1/line3 is empty"},
		{"save /nowhere/lab.yaml", 1, "/nowhere/lab.yaml: no such file"},
	} {
		result := lab.Try(strings.Fields(c.line)...)
		if result.Status != c.status || result.Stdout != "" || !strings.Contains(result.Stderr, c.want) || strings.Count(result.Stderr, "\n") != 1 {
			t.Errorf("%q: got %+v, want status %d and one line with %q", c.line, result, c.status, c.want)
		}
	}
	if result := lab.Try("pull"); result.Status != 2 || !strings.Contains(result.Stderr, "usage: isrsim pull PART") {
		t.Errorf("pull without a part: %+v", result)
	}
	if result := lab.Try("help", "frobnicate"); result.Status != 2 {
		t.Errorf("help on nothing: %+v", result)
	}
	if lab.Run("events", "--json") != before {
		t.Error("a refused command left an event")
	}
}

func TestAKilledLabLeavesNothingInTheWay(t *testing.T) {
	t.Parallel()
	lab := small(t, "isr9024")
	if err := syscall.Kill(lab.Status().PID, syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	harness.Eventually(t, "commands say that no lab runs", func() bool {
		result := lab.Try("status")
		return result.Status == 1 && strings.Contains(result.Stderr, "no lab is running") && strings.Contains(result.Stderr, "isrsim up")
	})
	harness.Eventually(t, "a new lab starts", func() bool { return lab.Try("up", "--detach", "isr9024").Status == 0 })
	if active := lab.Status().ActiveHosts; active != 24 {
		t.Errorf("%d hosts are Active", active)
	}
}

func TestOnlyTheOwnerCanOpenTheControlSocket(t *testing.T) {
	t.Parallel()
	for name, inside := range map[string]string{"short path": "open", "long path": strings.Repeat("deep/", 30)} {
		t.Run(name, func(t *testing.T) {
			lab := harness.New(t)
			lab.Dir = filepath.Join(lab.Dir, inside)
			if err := os.MkdirAll(lab.Dir, 0o755); err != nil {
				t.Fatal(err)
			}
			lab.Run("up", "--detach", "isr9024")
			socket := labdir.Dir(lab.Dir).Socket(api.SocketName)
			for _, path := range []string{socket, filepath.Dir(socket)} {
				if info, err := os.Stat(path); err != nil || info.Mode().Perm()&0o077 != 0 {
					t.Errorf("%s: %v, %v", path, info, err)
				}
			}
			lab.Run("down")
			if _, err := os.Stat(socket); !errors.Is(err, os.ErrNotExist) {
				t.Errorf("the socket outlived the lab: %v", err)
			}
		})
	}
}

func TestLabsRunSideBySide(t *testing.T) {
	t.Parallel()
	first, second := small(t, "isr9024-m").Status(), small(t, "isr9024-m").Status()
	for _, pair := range [][2]string{{first.Web, second.Web}, {first.Chassis[0].SSH, second.Chassis[0].SSH}} {
		if pair[0] == pair[1] || !strings.Contains(pair[0], "127.0.0.1:") {
			t.Errorf("want two loopback addresses, got %q", pair)
		}
	}
}

func TestColdStartAndWait(t *testing.T) {
	t.Parallel()
	lab := harness.Up(t, "isr9024-m", "--cold", "--clock", "manual")
	if status := lab.Status(); status.Settled || status.ActiveHosts != 0 {
		t.Errorf("at power-on: %+v", status)
	}
	for _, timeout := range []string{"0s", "1s"} {
		if result := lab.Try("wait", "--timeout", timeout); result.Status != 1 || !strings.Contains(result.Stderr, "has not settled") {
			t.Errorf("a wait of %s: %+v", timeout, result)
		}
	}
	settled := harness.JSON[api.LabStatus](lab, "wait")
	later := harness.JSON[api.LabStatus](lab, "advance", "1d2h")
	if !settled.Settled || settled.ActiveHosts != 24 || later.Time.Sub(settled.Time).Hours() != 26 {
		t.Errorf("after wait: %+v; after advance: %v", settled, later.Time)
	}
}

func TestSameSeedAndInputsGiveTheSameEvents(t *testing.T) {
	t.Parallel()
	run := func(seed string) string {
		lab := small(t, "isr9096", "--seed", seed)
		for _, line := range []string{
			"fault add flapping-link sw1/line2/4", "fault add bad-cable h9/1", "fault add lossy-agent sw1/line4/chip1",
			"traffic start random", "pull sw1/fabric1", "advance 1m", "insert sw1/fabric1", "ambient 60", "advance 4m",
		} {
			inProcess(t, lab, line)
		}
		return lab.Run("events", "--json")
	}
	if first := run("5"); first != run("5") || first == run("6") {
		t.Error("events must be the same for one seed, and differ for another")
	}
}

func TestAClientThatStopsReadingHarmsNobody(t *testing.T) {
	t.Parallel()
	lab := small(t, "isr9024-m")
	for _, request := range []string{"GET /v1/events/stream HTTP/1.1\r\nHost: x\r\n\r\n", "POST /v1/pull HTTP/1.1\r\nHost: x\r\nContent-Length: 99\r\n\r\n{", "GET /v1/sta"} {
		connection, err := net.Dial("unix", labdir.Dir(lab.Dir).Socket(api.SocketName))
		if err != nil {
			t.Fatal(err)
		}
		defer connection.Close()
		fmt.Fprint(connection, request)
	}
	follower := harness.StartTerminal(t, lab.Command("events", "--follow"))
	const moreThanASocketHolds = 400 << 10
	for len(inProcess(t, lab, "events --json")) < moreThanASocketHolds {
		inProcess(t, lab, "replace h[1-24]/1")
		for range 10 {
			inProcess(t, lab, "wait")
			inProcess(t, lab, "replace h[1-24]/1")
		}
	}
	lab.Run("pull", "sw1/psu2")
	follower.Expect(`sw1/psu2 +pulled`)
	lab.Run("down")
	if status := follower.Wait(); status != 0 {
		t.Errorf("events --follow ended with status %d", status)
	}
}

func TestShellCompletion(t *testing.T) {
	t.Parallel()
	lab := small(t, "isr9096")
	harness.Contains(t, lab.Run("__complete", "exec", "--host", "h9"), "h9\n", "h96\n")
	harness.Contains(t, lab.Run("completion", "bash"), "__start_isrsim")
	if got := lab.Run("__complete", "press", "sw1/line3"); !strings.HasPrefix(got, "sw1/line3/latch\n:") {
		t.Errorf("press sw1/line3<Tab>: %q", got)
	}
	harness.Contains(t, lab.Run("__complete", "up", "isr90"), "isr9096\n", "isr9024d-m\n")
}

func TestReportsAreOneDocumentAboutWhatWasNamed(t *testing.T) {
	t.Parallel()
	lab := small(t, "isr9024-m")
	if message := harness.JSON[api.Done](lab, "replace", "h[1-3]").Message; strings.Count(message, "\n") != 2 || !strings.Contains(message, "\nh3: ") {
		t.Errorf("replacing a range: %q", message)
	}
	for command, name := range map[string]string{"leds": "sw1/7/logical", "sensors": "sw1/temp"} {
		if got := harness.JSON[map[string]json.RawMessage](lab, command, strings.ToUpper(name)); len(got) != 1 || got[name] == nil {
			t.Errorf("%s %s: %s", command, name, got)
		}
	}
}

func TestAnImageIsDatedByItsArguments(t *testing.T) {
	t.Parallel()
	lab := harness.New(t)
	path := filepath.Join(lab.Dir, "new.img")
	for flags, want := range map[string]string{"": "2008-01-24T09:00:00Z", " --date 2009-03-01": "2009-03-01T00:00:00Z"} {
		inProcess(t, lab, "image make software 3.4.6 "+path+flags)
		harness.Contains(t, inProcess(t, lab, "image show --json "+path), want)
	}
}

func TestStatusDoesNotSendPicocomToTheLabsOwnDevice(t *testing.T) {
	t.Parallel()
	far, device, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	defer far.Close()
	defer device.Close()
	harness.Contains(t, small(t, "isr9024-m", "--serial", "sw1="+device.Name()+",9600").Run("status"), "far end of "+device.Name()+", at 9600 8N1")
}
