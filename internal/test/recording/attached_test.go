package recording_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"
	"weak"

	"github.com/isrsim/isrsim/internal/base/labdir"
	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/test/harness"
	"github.com/isrsim/isrsim/internal/test/testenv"
)

// expecter returns a function that reads up to a text, and returns all that came.
func expecter(t *testing.T, line io.ReadCloser) func(string) string {
	t.Cleanup(func() { line.Close() })
	reader := bufio.NewReader(line)
	return func(want string) (seen string) {
		t.Helper()
		defer time.AfterFunc(harness.Patience, func() { line.Close() }).Stop()
		for !strings.HasSuffix(seen, want) {
			next, err := reader.ReadByte()
			if err != nil {
				t.Fatalf("waiting for %q: %v after %q", want, err, seen)
			}
			seen += string(next)
		}
		return seen
	}
}

func dial(t *testing.T, address string) net.Conn {
	t.Helper()
	connection, err := net.Dial("tcp", address)
	if err != nil {
		t.Fatal(err)
	}
	return connection
}

func TestConsolesRigsAndStreamsStayAttachedThroughRewinds(t *testing.T) {
	for _, protocol := range []string{"tcp", "rfc2217"} {
		t.Run(protocol, func(t *testing.T) {
			l := harness.Up(t, "isr9096", "--clock", "manual", "--serial", "sw1="+protocol+":127.0.0.1:0", "--rig", "127.0.0.1:0")
			status := l.Status()
			socket, err := api.NewClient(labdir.Dir(l.Dir)).Console(t.Context(), "sw1")
			if err != nil {
				t.Fatal(err)
			}
			port, rig := dial(t, status.Chassis[0].Serial), dial(t, status.Rig)
			consoles := map[io.Writer]func(string) string{port: expecter(t, port), socket: expecter(t, socket)}
			follower := l.Command("events", "--follow")
			events, err := follower.StdoutPipe()
			if err != nil || follower.Start() != nil {
				t.Fatal(err)
			}
			fromRig, followed := expecter(t, rig), expecter(t, events)
			followed("\n")
			fmt.Fprintln(rig, "watch sw1/psu2")
			fromRig("power sw1/psu2 on")

			l.Run("snapshot", "healthy")
			for range 3 {
				for console, expect := range consoles {
					fmt.Fprint(console, "\r")
					expect("login: ")
					fmt.Fprint(console, "enable\rvoltaire\r")
					expect("# ")
				}
				fmt.Fprintln(rig, "present sw1/psu2 0")
				fromRig("power sw1/psu2 off")
				followed("pulled")
				l.Run("rewind", "healthy")
				fromRig("power sw1/psu2 on")
				followed("the lab was rewound")
				for _, expect := range consoles {
					expect("the lab is being rewound")
				}
			}
			if lost := l.Status().Lost; lost != nil || strings.Contains(l.Run("events"), "lost on") {
				t.Errorf("this equipment counts as lost: %v", lost)
			}
			l.Run("down")
			if err := follower.Wait(); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestACheckpointHoldsWhatStandsAboveTheModel(t *testing.T) {
	need(t, "snmpwalk")
	l := harness.Up(t, "isr9096", "--clock", "manual", "--rig", "127.0.0.1:0")
	rig := dial(t, l.Status().Rig)
	fromRig := expecter(t, rig)
	ask := func(request string) string {
		fmt.Fprintln(rig, request)
		fromRig("ok")
		return fromRig("\n")
	}
	l.Run("unplug", "h2/1")
	l.Run("advance", "10m")
	ask("i2c sw1 w1@0x70 4")
	ask("sensor sw1/sfu8/fan2 0")
	look := func() string {
		const ifLastChange = ".1.3.6.1.2.1.2.2.1.9"
		return ask("i2c sw1 r1@0x70") + l.Shell("snmpwalk -v2c -c public "+l.Status().Chassis[0].SNMP+" "+ifLastChange)
	}
	before := look()
	l.Run("snapshot", "driven")
	harness.Contains(t, l.Run("rewind", "driven"), "rewound")
	if after := look(); after != before || !strings.HasPrefix(after, " 04") {
		t.Errorf("the bus and ifLastChange were\n%s\nand are\n%s", before, after)
	}
	harness.Contains(t, ask("read sw1/sfu8/fan2"), " 0 RPM")
	ask("sensor sw1/sfu8/fan2 model")
	if reading := ask("read sw1/sfu8/fan2"); strings.HasPrefix(reading, " 0 ") {
		t.Errorf("the fan is still stalled: %s", reading)
	}
}

// The switch's network has no route to these receivers, so that nothing would be sent even if the lab allowed it.
func TestSomebodyElsesReceiversAreWithheldUntilTheUserAllowsThem(t *testing.T) {
	author, l, saved := harness.Up(t, "isr9024d-m", "--clock", "manual"), harness.New(t), filepath.Join(t.TempDir(), "theirs.isrsim")
	if ping := author.Try("cli", "sw1", "ping 192.0.2.1"); !strings.Contains(ping.Stdout+ping.Stderr, "no route") {
		t.Fatalf("the modelled network leads there: %+v", ping)
	}
	author.Run("cli", "sw1", "config", "syslog", "server add 192.0.2.1", "server add 192.0.2.2")
	author.Run("history", "--save", saved)
	for _, start := range []struct {
		args   []string
		warned int
	}{
		{[]string{saved}, 1}, {[]string{"--resume"}, 1},
		// A plain start of the same lab finds their settings in flash.
		{[]string{"isr9024d-m"}, 1}, {[]string{"--resume", "--allow-receivers"}, 0}, {[]string{"--resume"}, 0}, {[]string{"isr9024d-m"}, 0},
	} {
		if said := up(t, l, start.args...); strings.Count(said, "beyond loopback") != start.warned {
			t.Errorf("up %v said %s", start.args, said)
		}
		l.Run("down")
	}
}

func TestAConsoleKeepsNoLabThatARewindHasReplacedInMemory(t *testing.T) {
	dir := labdir.Dir(testenv.ShortDir(t))
	running := start(t, dir, "isr9024d-m", "--serial", "sw1=tcp:127.0.0.1:0", "--rig", "127.0.0.1:0")
	defer running.Close()
	must(t, dir, "rewind", "1s")
	second := weak.Make(running.Server().Lab)
	must(t, dir, "rewind", "1s")
	must(t, dir, "rewind", "1s")
	harness.Eventually(t, "the second lab to be freed", func() bool {
		runtime.GC()
		return second.Value() == nil
	})
}
