// Package rig plays the part of a test stand, over TCP and over a pty pair.
package rig

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/isrsim/isrsim/internal/test/harness"
	"github.com/isrsim/isrsim/internal/test/testenv"
	"github.com/isrsim/isrsim/sensors"
)

func TestMain(m *testing.M) { harness.Main(m) }

type stand struct {
	t     testing.TB
	line  io.Writer
	heard *bufio.Scanner
}

type deadlined interface {
	io.ReadWriteCloser
	SetDeadline(time.Time) error
}

func newStand(t testing.TB, line deadlined, err error) stand {
	t.Helper()
	if err == nil {
		err = line.SetDeadline(time.Now().Add(harness.Patience))
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { line.Close() })
	return stand{t, line, bufio.NewScanner(line)}
}

func dial(t testing.TB, lab *harness.Lab) stand {
	t.Helper()
	connection, err := net.Dial("tcp", lab.Status().Rig)
	s := newStand(t, connection, err)
	s.hear("isrsim-rig 1")
	return s
}

// hear reads until a line has begun with each of the texts, in any order.
func (s stand) hear(wanted ...string) {
	s.t.Helper()
	var passed []string
	for len(wanted) > 0 {
		if !s.heard.Scan() {
			s.t.Fatalf("did not hear %q, only %q: %v", wanted, passed, s.heard.Err())
		}
		passed = append(passed, s.heard.Text())
		wanted = slices.DeleteFunc(wanted, func(text string) bool { return strings.HasPrefix(s.heard.Text(), text) })
	}
}

func (s stand) say(line string, wanted ...string) {
	s.t.Helper()
	fmt.Fprint(s.line, line+"\r\n")
	s.hear(wanted...)
}

func reading(lab *harness.Lab, name string) sensors.Reading {
	return harness.JSON[map[string]sensors.Reading](lab, "sensors")[name]
}

func TestAStandSwapsABoard(t *testing.T) {
	t.Parallel()
	lab := harness.Up(t, "isr9096", "--clock", "manual", "--rig", "127.0.0.1:0")
	s := dial(t, lab)
	s.say("watch SW1/line3", "ok", "led sw1/line3/power on", "led sw1/line3/7/logical on", "power sw1/line3 on")
	s.say("button sw1/line3/latch 1", "ok", "led sw1/line3/hot-swap blink")
	s.say("button sw1/line3/latch 1", "ok") // a repeat is no second press
	s.say("button sw1/line3/latch 0", "ok")
	lab.Run("wait")
	s.hear("led sw1/line3/hot-swap on", "power sw1/line3 off", "led sw1/line3/7/logical off")
	s.say("present sw1/line3 0", "ok", "led sw1/line3/hot-swap off")
	s.say("present sw1/line3 0", "ok")
	s.say("present sw1/line3 1", "ok", "led sw1/line3/power on")
	lab.Run("wait")
	s.hear("led sw1/line3/7/logical on")
	s.say("plugged sw1/line3/7 0", "ok", "led sw1/line3/7/physical off")

	s.say("watch sw1/sfu8", "ok", "fan sw1/sfu8/fan1 3000")
	s.say("sensor sw1/line1/temp 70", "ok", "led sw1/sfu8/temp on", "fan sw1/sfu8/fan1 6000")
	s.say("sensor sw1/sfu8/fan2 0", "ok", "led sw1/sfu8/sfu8 on", "fan sw1/sfu8/fan2 0")
	s.say("sensor sw1/sfu8/fan2 model", "ok", "led sw1/sfu8/sfu8 off")
}

func TestALatchThatIsLetGoOnTheBenchWorksAgain(t *testing.T) {
	t.Parallel()
	lab := harness.Up(t, "isr9096", "--clock", "manual", "--rig", "0")
	s := dial(t, lab)
	s.say("button sw1/line3/latch 1", "ok")
	s.say("present sw1/line3 0", "ok")
	s.say("button SW1/line3/latch 0", "ok")
	s.say("present sw1/line3 1", "ok")
	lab.Run("wait")
	s.say("watch sw1/line3/hot-swap", "ok", "led sw1/line3/hot-swap off")
	s.say("button sw1/line3/latch 1", "ok", "led sw1/line3/hot-swap blink")
}

func TestAFanStandsWhileTheRigOrAFaultStopsIt(t *testing.T) {
	t.Parallel()
	lab := harness.Up(t, "isr9096", "--clock", "manual", "--rig", "0")
	s := dial(t, lab)
	const fan = "sw1/sfu8/fan2"
	turns := func(want bool) {
		t.Helper()
		if got := reading(lab, fan); got.Value > 0 != want {
			t.Errorf("the fan reads %+v", got)
		}
	}
	lab.Run("fault", "add", "fan-stall", fan)
	s.say("sensor "+fan+" 3000", "ok")
	s.say("sensor "+fan+" model", "ok")
	turns(false)
	s.say("sensor "+fan+" 0", "ok")
	lab.Run("fault", "clear", "--all")
	turns(false)
	s.say("sensor "+fan+" model", "ok")
	turns(true)
}

func TestOverlappingWatchesTellEachChangeOnce(t *testing.T) {
	t.Parallel()
	s := dial(t, harness.Up(t, "isr9024d", "--clock", "manual", "--rig", "0"))
	const ac = "led sw1/psu1/ac "
	s.say("watch sw1/psu1/ac", ac+"on")
	s.say("watch sw1/psu1", ac+"on")
	s.say("watch sw1/psu1/ac", ac+"on")
	s.say("plugged sw1/psu1 0", ac+"off")
	s.say("hello")
	for s.heard.Scan() && s.heard.Text() != "ok isrsim-rig 1" {
		if strings.HasPrefix(s.heard.Text(), ac) {
			t.Errorf("told again: %s", s.heard.Text())
		}
	}
}

func TestAResetButtonActsByHowLongItWasDown(t *testing.T) {
	t.Parallel()
	lab := harness.Up(t, "isr9024-m", "--clock", "manual", "--rig", ":0")
	s := dial(t, lab)
	for _, c := range []struct {
		held   string
		active int
	}{{"3s", 24}, {"7s", 0}} {
		s.say("button sw1/reset 1", "ok")
		lab.Run("advance", c.held)
		s.say("button sw1/reset 0", "ok")
		if status := lab.Status(); status.Settled || status.ActiveHosts != c.active {
			t.Errorf("held for %s: %+v", c.held, status)
		}
		lab.Run("wait")
	}
}

func TestBadLinesAndADeafRigHarmNobody(t *testing.T) {
	t.Parallel()
	lab := harness.Up(t, "isr9096", "--clock", "manual", "--rig", "0")
	deaf := dial(t, lab)
	fmt.Fprint(deaf.line, strings.Repeat("watch sw1\n", 2000))
	s, before := dial(t, lab), lab.Run("events")
	for line, want := range map[string]string{
		"pres sw1/line1/latch":       `error there is no command "pres"; did you mean press?`,
		"present sw1/line1":          "error usage: present PART 1|0",
		"present sw1/line1 yes":      `error "yes" is not 1 or 0`,
		"present sw1/line9 0":        "error there is no part",
		"sensor sw1/line1/temp NaN":  `error "NaN" is not a number`,
		"sensor sw1/line1/tmp 4":     "error there is no temperature or fan sensor",
		"sensor sw1 4":               `error "sw1" is not a sensor`,
		"watch sw1/line1/powr":       "error there is no LED",
		"\x1b[2J\x00\xff":            "error there is no command",
		strings.Repeat("x", 100_000): "error a line has at most 256 bytes",
	} {
		s.say(line, want)
	}
	s.say("hello", "ok isrsim-rig 1")
	if lab.Run("events") != before {
		t.Error("a bad line changed the lab")
	}
}

func TestASerialRigIsFoundAgainAfterItsAdapterWasAway(t *testing.T) {
	t.Parallel()
	socat, lab := testenv.Program(t, "socat"), harness.New(t)
	device, far := filepath.Join(lab.Dir, "device"), filepath.Join(lab.Dir, "far")
	plugIn := func() (stand, func()) {
		cable := exec.CommandContext(t.Context(), socat, "pty,raw,echo=0,link="+device, "pty,raw,echo=0,link="+far)
		if err := cable.Start(); err != nil {
			t.Fatal(err)
		}
		harness.Eventually(t, "socat has made its ptys", func() bool { _, err := os.Stat(far); return err == nil })
		file, err := os.OpenFile(far, os.O_RDWR, 0)
		return newStand(t, file, err), func() { _, _ = cable.Process.Signal(os.Interrupt), cable.Wait() }
	}
	s, unplug := plugIn()
	lab.Run("up", "--detach", "isr9024d", "--rig", device+",115200")
	s.hear("isrsim-rig 1")
	s.say("watch sw1/psu1", "ok", "led sw1/psu1/ac on")
	s.say("plugged sw1/psu1 0", "ok", "led sw1/psu1/ac off")
	unplug()
	s, unplug = plugIn()
	defer unplug()
	s.hear("isrsim-rig 1")
	s.say("watch sw1/ps", "ok", "led sw1/ps blink")
}

func TestASensorFollowsAFileAndFailsWithIt(t *testing.T) {
	t.Parallel()
	lab := harness.New(t)
	file := filepath.Join(lab.Dir, "temp1_input")
	if result := lab.Try("up", "--detach", "--sensor", "sw1/line1/temp="+file); result.Status != 1 || !strings.Contains(result.Stderr, "cannot follow") {
		t.Fatalf("a file that is not there: %+v", result)
	}
	write := func(text string) {
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	reads := func(want sensors.State, value float64) {
		harness.Eventually(t, fmt.Sprint("the sensor reads ", want), func() bool {
			got := reading(lab, "sw1/line1/temp")
			return got.State == want && (want == sensors.Failed || got.Value == value)
		})
	}
	write("41500\n")
	lab.Run("up", "--detach", "isr9096", "--clock", "manual", "--rig", "0", "--sensor", "sw1/line1/temp="+file)
	dial(t, lab).say("sensor sw1/line2/temp 30", "ok")
	reads(sensors.OK, 41.5)
	write("68000\n")
	reads(sensors.Warning, 68)
	write("unplugged")
	reads(sensors.Failed, 0)
	if got := reading(lab, "sw1/line2/temp"); got.State != sensors.Failed {
		t.Errorf("a sensor whose rig fell silent reads %+v", got)
	}
	write("30000\n")
	reads(sensors.OK, 30)
}

// BenchmarkInputToOutput times a power cord's input until the AC LED's output, on the real clock, with a whole ISR 9288 watched.
func BenchmarkInputToOutput(b *testing.B) {
	s := dial(b, harness.Up(b, "--rig", "0"))
	s.say("watch sw1", "led sw1/sfu8/sfu8")
	var took []time.Duration
	for level := 0; b.Loop(); level = 1 - level {
		began := time.Now()
		s.say(fmt.Sprint("plugged sw1/psu5 ", level), "led sw1/psu5/ac "+[]string{"off", "on"}[level])
		took = append(took, time.Since(began))
	}
	slices.Sort(took)
	b.ReportMetric(float64(took[len(took)*99/100].Microseconds())/1000, "p99-ms")
}

func TestAnHTTPRequestIsNoRig(t *testing.T) {
	t.Parallel()
	lab := harness.Up(t, "isr9024-m", "--clock", "manual", "--rig", "127.0.0.1:0")
	s := dial(t, lab)
	s.say("POST / HTTP/1.1\r\nContent-Type: text/plain\r\n\r\npresent sw1/psu1 0")
	if s.heard.Scan() || strings.Contains(lab.Run("events"), "pulled") {
		t.Errorf("it was served: %q", s.heard.Text())
	}
}

func TestAStandWorksAnEnclosure(t *testing.T) {
	t.Parallel()
	lab := harness.Up(t, "c7000-ddr", "--clock", "manual", "--rig", "0")
	s := dial(t, lab)
	manager := func(line string, wanted ...string) {
		t.Helper()
		harness.Contains(t, lab.Run("cli", "sw1", line), wanted...)
	}
	s.say("watch sw1/blade3", "ok", "led sw1/blade3/power on", "led sw1/blade3/health on")
	s.say("press sw1/blade3/uid", "ok", "led sw1/blade3/info on")
	s.say("button sw1/blade3/power 1", "ok")
	lab.Run("advance", "5s")
	s.say("button sw1/blade3/power 0", "ok", "led sw1/blade3/standby on", "power sw1/blade3 off") // held, so at once
	s.say("power h3", "ok 0")
	manager("show server status 3", "Power: Off", "Unit Identification LED: On")

	// With a cord out of each feed, the mode has no room for the blade, although its outlet is on.
	lab.Run("cli", "sw1", "set power mode redundant")
	s.say("power sw1/psu1 0", "ok")
	lab.Run("power", "off", "sw1/psu4")
	manager("show enclosure powersupply 1", "AC Input Status: Failed")
	s.say("power h3 1", "ok", "led sw1/blade3/standby blink")
	s.say("power sw1/blade3", "ok 1")
	s.say("power sw1/psu4 1", "ok", "led sw1/blade3/power on")
	lab.Run("cli", "sw1", "poweroff server 3 force")
	s.hear("power sw1/blade3 off")
	harness.Contains(t, lab.Run("outlets", "h3"), "off")

	s.say("watch sw1/oa2/active", "ok", "led sw1/oa2/active off")
	s.say("present sw1/oa1 0", "ok")
	lab.Run("wait")
	s.hear("led sw1/oa2/active on")
	s.say("sensor sw1/fan2/fan1 0", "ok")
	manager("show enclosure fan 2", "Status: Failed")
	s.say("ambient 43", "ok", "led sw1/blade3/fault on")

	s.say("power sw1 0", "ok", "led sw1/oa2/active off")
	s.say("ambient 22", "ok")
	s.say("power sw1 1", "ok")
	lab.Run("wait")
	manager("show server list", "16 powered on")
}
