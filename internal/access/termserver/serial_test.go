package termserver

import (
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/isrsim/isrsim/internal/lab"
)

func (f *fixture) openPort(line string) *dialogue {
	f.t.Helper()
	parsed, err := ParseLine(line)
	f.check(err)
	path, _, err := f.OpenSerial(f.t.Context(), parsed, func(bool) {})
	f.check(err)
	file, err := os.OpenFile(path, os.O_RDWR|syscall.O_NOCTTY|syscall.O_NONBLOCK, 0)
	f.check(err)
	return f.over(file)
}

func TestParseLine(t *testing.T) {
	for text, want := range map[string]Line{
		"/dev/ttyUSB0": {Device: "/dev/ttyUSB0", DataBits: 8, Parity: 'N', StopBits: 1}, "pty": {Device: PTY, Baud: 0, DataBits: 8, Parity: 'N', StopBits: 1}, "pty,9600,7e2": {Device: PTY, Baud: 9600, DataBits: 7, Parity: 'E', StopBits: 2},
	} {
		if got, err := ParseLine(text); got != want || err != nil {
			t.Errorf("%s: got %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"", ",9600", "pty,0", "pty,fast", "pty,9600,9N1", "pty,9600,8N1,x"} {
		if _, err := ParseLine(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
	if got := (Line{Device: PTY, Baud: 1000, DataBits: 7, Parity: 'E', StopBits: 2}).byteTime(); got != 11*time.Millisecond {
		t.Errorf("7E2 takes %v a byte at 1000 baud", got)
	}
}

func TestTheConsoleShowsAReboot(t *testing.T) {
	f := newFixture(t, "isr9096", defaultLimits)
	d := f.openPort("pty").logIn("enable", "voltaire", "# ")
	d.send("exit\r")
	d.logIn("enable", "voltaire", "# ")
	d.send("reload\ry\r")
	d.expect("Reloading.")
	f.eventually("the card is down", func() bool {
		state, _ := f.look()
		return !state.console.isOpen()
	})
	f.check(f.loop.Settle(t.Context(), time.Hour))
	d.expect("Booting")
	d.logIn("guest", "voltaire", "> ")

	f.act(func(l *lab.Lab) (string, error) { return l.Pull("sw1/sctrl") })
	if _, err := f.Run(t.Context(), "guest", "test", nil, io.Discard); err == nil {
		t.Error("the console answers without its board")
	}
	f.act(func(l *lab.Lab) (string, error) { return l.Insert("sw1/sctrl", lab.Insertion{}) })
	d.logIn("guest", "voltaire", "> ")
}

func TestAnAttachedConsoleOutlastsAFailoverButNotALogout(t *testing.T) {
	f := newFixture(t, "isr9096", defaultLimits)
	near, far := net.Pipe()
	go f.ServeConsole(t.Context(), far, "console")
	d := f.over(near).logIn("admin", "123456", "> ")
	f.act(func(l *lab.Lab) (string, error) { return l.Pull("sw1/smb1") })
	d.logIn("admin", "123456", "> ").send("end\r")
	d.expectClose()
}

func TestPacingHoldsOutputBack(t *testing.T) {
	t.Parallel()
	d := newFixture(t, "isr9024d-m", defaultLimits).openPort("pty,9600").logIn("guest", "voltaire", "> ")
	start := time.Now()
	d.send("version show\r")
	// Only a lower bound, which no load can break.
	if seen := d.expect("> "); time.Since(start) < time.Duration(len(seen))*time.Second/960 {
		t.Errorf("%d bytes took %v", len(seen), time.Since(start))
	}
	d.send("help\r")
	d.expect("alarms show")
	d.send("\x03")
	if seen := d.expect("> "); !strings.Contains(seen, "^C") || strings.Contains(seen, "version show") {
		t.Errorf("Ctrl-C did not cut the output short: %q", seen)
	}
}

// A link to one pty and then to another stands for an adapter that is unplugged and returns.
func TestADeviceMayGoAndReturn(t *testing.T) {
	f := newFixture(t, "isr9024d-m", defaultLimits)
	line := Line{Device: filepath.Join(t.TempDir(), "ttyUSB0"), Baud: 38400, DataBits: 8, Parity: 'N', StopBits: 1}
	if _, _, err := f.OpenSerial(t.Context(), line, func(bool) {}); err == nil || !strings.Contains(err.Error(), line.Device) {
		t.Fatalf("a device that is not there: %v", err)
	}
	plugIn := func() *dialogue {
		cable, err := openPTY()
		f.check(err)
		f.check(os.Symlink(cable.far.Name(), line.Device))
		return f.over(cable)
	}
	d := plugIn()
	_, _, err := f.OpenSerial(t.Context(), line, func(bool) {})
	f.check(err)
	d.logIn("enable", "voltaire", "# ")
	f.check(os.Remove(line.Device))
	d.abort.Close()
	plugIn().logIn("guest", "voltaire", "> ")
	if sessions := f.run("sessions show"); strings.Count(sessions, "serial") != 1 {
		t.Error(sessions)
	}
}
