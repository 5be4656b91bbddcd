// Package program tests the isrsim program itself: its life cycle, its refusals and its lab console.
package program

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/isrsim/isrsim/internal/api"
	"github.com/isrsim/isrsim/internal/e2e/harness"
	"github.com/isrsim/isrsim/internal/labdir"
)

func TestMain(m *testing.M) { harness.Main(m) }

func TestRefusalsAreOneLineAndChangeNothing(t *testing.T) {
	lab := harness.Up(t, "--clock", "manual")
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
	} {
		result := lab.Try(strings.Fields(c.line)...)
		if result.Status != c.status || result.Stdout != "" || !strings.Contains(result.Stderr, c.want) || strings.Count(result.Stderr, "\n") != 1 {
			t.Errorf("%q: got %+v, want status %d and one line with %q", c.line, result, c.status, c.want)
		}
	}
	if result := lab.Try("pull"); result.Status != 2 || !strings.Contains(result.Stderr, "usage: isrsim pull PART") {
		t.Errorf("pull without a part: %+v", result)
	}
	if lab.Run("events", "--json") != before {
		t.Error("a refused command left an event")
	}
}

func TestAKilledLabLeavesNothingInTheWay(t *testing.T) {
	lab := harness.Up(t)
	if err := syscall.Kill(lab.Status().PID, syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	harness.Eventually(t, "commands say that no lab runs", func() bool {
		result := lab.Try("status")
		return result.Status == 1 && strings.Contains(result.Stderr, "no lab is running") && strings.Contains(result.Stderr, "isrsim up")
	})
	harness.Eventually(t, "a new lab starts", func() bool { return lab.Try("up", "--detach").Status == 0 })
	if active := lab.Status().ActiveHosts; active != 288 {
		t.Errorf("%d hosts are Active", active)
	}
}

func TestOnlyTheOwnerCanOpenTheControlSocket(t *testing.T) {
	for name, inside := range map[string]string{"short path": "open", "long path": strings.Repeat("deep/", 30)} {
		t.Run(name, func(t *testing.T) {
			lab := harness.New(t)
			lab.Dir = filepath.Join(lab.Dir, inside)
			if err := os.MkdirAll(lab.Dir, 0o755); err != nil {
				t.Fatal(err)
			}
			lab.Run("up", "--detach")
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
	first, second := harness.Up(t).Status(), harness.Up(t).Status()
	for _, pair := range [][2]string{{first.Web, second.Web}, {first.Chassis[0].SSH, second.Chassis[0].SSH}} {
		if pair[0] == pair[1] || !strings.Contains(pair[0], "127.0.0.1:") {
			t.Errorf("want two loopback addresses, got %q", pair)
		}
	}
}

func TestColdStartAndWait(t *testing.T) {
	lab := harness.Up(t, "isr9024-m", "--cold", "--clock", "manual")
	if status := lab.Status(); status.Settled || status.ActiveHosts != 0 {
		t.Errorf("at power-on: %+v", status)
	}
	if result := lab.Try("wait", "--timeout", "1s"); result.Status != 1 || !strings.Contains(result.Stderr, "has not settled") {
		t.Errorf("a wait that is too short: %+v", result)
	}
	settled := harness.JSON[api.LabStatus](lab, "wait")
	later := harness.JSON[api.LabStatus](lab, "advance", "1d2h")
	if !settled.Settled || settled.ActiveHosts != 24 || later.Time.Sub(settled.Time).Hours() != 26 {
		t.Errorf("after wait: %+v; after advance: %v", settled, later.Time)
	}
}

func TestSameSeedAndInputsGiveTheSameEvents(t *testing.T) {
	run := func(seed string) string {
		lab := harness.Up(t, "--clock", "manual", "--seed", seed)
		for _, line := range []string{
			"fault add flapping-link sw1/line2/4", "fault add bad-cable h9/1", "fault add lossy-agent sw1/line5/chip1",
			"traffic start random", "pull sw1/fabric1", "advance 3m", "insert sw1/fabric1", "ambient 60", "advance 20m",
		} {
			lab.Run(strings.Fields(line)...)
		}
		return lab.Run("events", "--json")
	}
	if first := run("5"); first != run("5") || first == run("6") {
		t.Error("events must be the same for one seed, and differ for another")
	}
}

func TestAClientThatStopsReadingHarmsNobody(t *testing.T) {
	lab := harness.Up(t, "--clock", "manual")
	for _, request := range []string{"GET /v1/events/stream HTTP/1.1\r\nHost: x\r\n\r\n", "POST /v1/pull HTTP/1.1\r\nHost: x\r\nContent-Length: 99\r\n\r\n{", "GET /v1/sta"} {
		connection, err := net.Dial("unix", labdir.Dir(lab.Dir).Socket(api.SocketName))
		if err != nil {
			t.Fatal(err)
		}
		defer connection.Close()
		fmt.Fprint(connection, request)
	}
	follower := harness.StartTerminal(t, lab.Command("events", "--follow"))
	// Far more events than a socket's buffer holds.
	for range 15 {
		lab.Run("pull", "sw1/line1")
		lab.Run("insert", "sw1/line1")
		lab.Run("pull", "sw1/fabric4")
		lab.Run("insert", "sw1/fabric4")
		lab.Run("wait")
	}
	lab.Run("pull", "sw1/psu5")
	follower.Expect(`sw1/psu5 +pulled`)
	lab.Run("down")
	if status := follower.Wait(); status != 0 {
		t.Errorf("events --follow ended with status %d", status)
	}
}

func TestPipedCommandsRunAndEndTheLab(t *testing.T) {
	command := harness.New(t).Command("up", "--clock", "manual")
	command.Stdin = strings.NewReader("# a comment\npull sw1/line1\nbogus\nisrsim wait\n")
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	harness.Contains(t, string(output), "288 of 288 hosts Active", `unknown command "bogus"`, "264 of 288 hosts Active")
}

func TestSIGTERMEndsTheLabCleanly(t *testing.T) {
	lab := harness.New(t)
	command := lab.Command("up")
	console := harness.StartTerminal(t, command)
	console.Expect("lab> ")
	if err := command.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	if status := console.Wait(); status != 0 || lab.Try("status").Status != 1 {
		t.Errorf("ended with status %d", status)
	}
}

func TestShellCompletion(t *testing.T) {
	lab := harness.Up(t)
	harness.Contains(t, lab.Run("completion", "bash"), "__start_isrsim")
	if got := lab.Run("__complete", "press", "sw1/line3"); !strings.HasPrefix(got, "sw1/line3/latch\n:") {
		t.Errorf("press sw1/line3<Tab>: %q", got)
	}
	harness.Contains(t, lab.Run("__complete", "up", "isr90"), "isr9096\n", "isr9024d-m\n")
}
