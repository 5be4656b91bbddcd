// Package stand drives a lab with the programs that test stands use.
package stand

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/isrsim/isrsim/internal/test/harness"
	"github.com/isrsim/isrsim/internal/test/testenv"
)

const (
	examples = "../../../examples"
	// python is the one that has Debian's packages.
	python = "/usr/bin/python3"
)

func TestMain(m *testing.M) { harness.Main(m) }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func needFile(t *testing.T, path string) {
	t.Helper()
	if _, err := os.Stat(path); err != nil {
		testenv.Missing(t, path)
	}
}

func run(t *testing.T, program string, args ...string) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), harness.Patience)
	defer cancel()
	output, err := exec.CommandContext(ctx, testenv.Program(t, program), args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", program, err, output)
	}
	return string(output)
}

// line is the far end of a serial cable, or of a rig's.
type line struct {
	t *testing.T
	io.ReadWriteCloser
	unread []byte
}

func dial(t *testing.T, network, address string) *line {
	t.Helper()
	socket, err := net.Dial(network, address)
	check(t, err)
	t.Cleanup(func() { socket.Close() })
	return &line{t: t, ReadWriteCloser: socket}
}

// say types keys, and reads up to each of the texts in turn. It returns what came before the last.
func (l *line) say(keys string, texts ...string) (passed string) {
	l.t.Helper()
	defer time.AfterFunc(harness.Patience, func() { l.Close() }).Stop()
	_, err := io.WriteString(l, keys)
	check(l.t, err)
	buffer := make([]byte, 4096)
	for len(texts) > 0 {
		if before, after, found := bytes.Cut(l.unread, []byte(texts[0])); found {
			passed, l.unread, texts = string(before), after, texts[1:]
			continue
		}
		n, err := l.Read(buffer)
		l.unread = append(l.unread, buffer[:n]...)
		if err != nil {
			l.t.Fatalf("waiting for %q: %v, after %q", texts[0], err, l.unread)
		}
	}
	return passed
}

func (l *line) logIn(user, password, prompt string) {
	l.t.Helper()
	l.say("\r", "login: ")
	l.say(user+"\r", "Password: ")
	l.say(password+"\r", prompt)
}

func TestTheLabgridExample(t *testing.T) {
	t.Parallel()
	needFile(t, "/usr/lib/python3/dist-packages/labgrid")
	lab := harness.Up(t, "isr9024d-m", "--clock", "60x", "--serial", "sw1=rfc2217:127.0.0.1:0")
	status, copied := lab.Status(), t.TempDir()
	web, err := url.Parse(status.Web)
	check(t, err)
	_, port, _ := net.SplitHostPort(status.Chassis[0].Serial)
	// Only the addresses change.
	check(t, os.CopyFS(copied, os.DirFS(examples+"/labgrid")))
	file := filepath.Join(copied, "env.yaml")
	env, err := os.ReadFile(file)
	check(t, err)
	check(t, os.WriteFile(file, []byte(strings.NewReplacer("127.0.0.1:8288", web.Host, "7001", port).Replace(string(env))), 0o600))
	lab.Env = []string{"LG_ISRSIM_TOKEN=" + web.Query().Get("token"), "no_proxy=127.0.0.1"}
	harness.Contains(t, lab.Shell("cd "+copied+" && "+python+" -m pytest --lg-env env.yaml"), "2 passed")
}

func TestPdudaemonSwitchesAHost(t *testing.T) {
	t.Parallel()
	pdudaemon, lab := testenv.Program(t, "pdudaemon"), harness.Up(t, "isr9024d", "--clock", "manual")
	conf, err := filepath.Abs(examples + "/labgrid/pdudaemon.conf")
	check(t, err)
	lab.Shell("cd " + t.TempDir() + " && " + pdudaemon + " --conf " + conf + " --drive --hostname hosts --port 7 --request off")
	harness.Contains(t, lab.Run("outlets", "h[7-8]"), "h7      host  off", "h8      host  on")
}

func TestOutletsAreLevels(t *testing.T) {
	t.Parallel()
	lab := harness.Up(t, "isr9024d", "--clock", "manual")
	web, err := url.Parse(lab.Status().Web)
	check(t, err)
	for _, c := range []struct{ method, name, body, want string }{
		{"GET", "sw1/psu2", "", "200 1"}, {"PUT", "sw1/psu2", "0\n", "200 0"}, {"PUT", "SW1/psu2", "0", "200 0"}, {"GET", "sw1/psu2", "", "200 0"},
		{"PUT", "h3", "1", "200 1"}, {"PUT", "sw1", "off", "422 "}, {"GET", "sw1", "", "200 1"}, {"GET", "sw9", "", "404 "}, {"PUT", "sw1/fan", "0", "409 "},
	} {
		web.Path = "/v1/outlets/" + c.name
		request, err := http.NewRequestWithContext(t.Context(), c.method, web.String(), strings.NewReader(c.body))
		check(t, err)
		answer, err := http.DefaultClient.Do(request)
		check(t, err)
		body, _ := io.ReadAll(answer.Body)
		answer.Body.Close()
		if got := fmt.Sprintf("%d %s", answer.StatusCode, body); got != c.want && (answer.StatusCode == http.StatusOK || !strings.HasPrefix(got, c.want)) {
			t.Errorf("%+v: %s", c, got)
		}
	}
	harness.Contains(t, lab.Shell("isrsim history; isrsim power on sw1; isrsim power off sw1/psu2; isrsim power cycle sw1/psu2; isrsim outlets sw1/psu2"),
		"power off sw1/psu2", "sw1: already on", "sw1/psu2: already off", "psu   on")
}

func TestTheBootLoaderOnATerminalServersPortIsRecorded(t *testing.T) {
	t.Parallel()
	lab := harness.Up(t, "isr9096", "--clock", "manual", "--serial", "sw1=tcp:0")
	lab.Shell(`isrsim image make software 3.4.9 new.img --model isr9096 --put sw1
		isrsim cli sw1 'password update admin' forgotten forgotten 'update software new.img' y; isrsim wait; isrsim snapshot updated`)
	address := lab.Status().Chassis[0].Serial
	console := dial(t, "tcp", address)
	console.say("\r", "login: ")
	lab.Shell("isrsim power cycle sw1; isrsim advance 3500ms")
	console.say("", "Press Ctrl-B")
	console.say("\r\n \x1b\x03\x02", "loader> ")
	lab.Run("advance", "5m") // the second card waits too
	console.say("banks\r", "bank 1: software 3.4.5\r\nbank 2: software 3.4.9, boots next")
	console.say("fly\r", `no command "fly"`)
	console.say("other-bank\rreset-passwords\r", "bank 1, software 3.4.5", "factory passwords restored")
	console.say("boot\r", "Self-test:")
	lab.Run("wait")
	console.say("", "Booting ISR 9096 software 3.4.5", "login: ")
	console.logIn("admin", "123456", "> ")

	lab.Run("snapshot", "recovered")
	lab.Run("power", "off", "h1")
	if said := lab.Run("rewind", "recovered"); strings.Contains(said, "differs") {
		t.Error(said)
	}
	console = dial(t, "tcp", address)
	console.logIn("admin", "123456", "> ")
	console.say("version show\r", "3.4.5")
}

func TestPyserialReadsGarbageAtAWrongBaudRate(t *testing.T) {
	t.Parallel()
	needFile(t, "/usr/lib/python3/dist-packages/serial")
	lab := harness.Up(t, "isr9024d-m", "--clock", "manual", "--serial", "sw1=rfc2217:127.0.0.1:0")
	run(t, python, "-c", `
import serial, sys
url = "rfc2217://" + sys.argv[1] + "?timeout=60"
right, wrong = (serial.serial_for_url(url, baud, timeout=60) for baud in (38400, 115200))
assert right.cts and right.dsr
right.write(b"\r")
assert right.read_until(b"login: ").endswith(b"login: ")
garbage = wrong.read(20)
assert len(garbage) == 20 and b"ISR" not in garbage and max(garbage) > 127, garbage
wrong.baudrate = 38400
wrong.write(b"guest\r")
assert wrong.read_until(b"Password: ").endswith(b"Password: ")
`, lab.Status().Chassis[0].Serial)
}

func TestANamedPTYServesSer2netAcrossARewind(t *testing.T) {
	t.Parallel()
	ser2net, lab := testenv.Program(t, "ser2net"), harness.New(t)
	link, socket := filepath.Join(lab.Dir, "console"), filepath.Join(lab.Dir, "ser2net")
	check(t, os.WriteFile(link, []byte("mine"), 0o600))
	up := []string{"up", "--detach", "isr9024d-m", "--clock", "manual", "--serial", "sw1=pty,link=" + link}
	harness.Contains(t, lab.Try(up...).Stderr, "is no link to a pty")
	check(t, os.Remove(link))
	lab.Run(up...)
	conf := filepath.Join(lab.Dir, "ser2net.yaml")
	check(t, os.WriteFile(conf, fmt.Appendf(nil, "connection: &sw1\n  accepter: unix,%s\n  connector: serialdev,%s,38400n81,local\n", socket, link), 0o600))
	server := exec.CommandContext(t.Context(), ser2net, "-n", "-u", "-c", conf)
	check(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() })
	harness.Eventually(t, "ser2net listens", func() bool { _, err := os.Stat(socket); return err == nil })
	console := dial(t, "unix", socket)
	console.logIn("guest", "voltaire", "> ")
	lab.Shell("isrsim pull sw1/fan; isrsim undo")
	console.say("", "being rewound", "login: ")
	lab.Run("down")
	if _, err := os.Lstat(link); err == nil {
		t.Error("the link outlasts the lab")
	}
}

func TestTheRigsLaterWords(t *testing.T) {
	t.Parallel()
	lab := harness.Up(t, "isr9024d", "--clock", "manual", "--rig", "0")
	address := lab.Status().Rig
	rig := dial(t, "tcp", address)
	rig.say("power sw1/psu1 0\npower sw1/psu1 0\npower sw1/psu1\n", "ok\nok\nok 0\n")
	rig.say("ambient 30\nreadings sw1/inlet\n", "reading sw1/inlet 30 C ok\n")
	rig.say("sensor sw1/inlet 41.5\n", "reading sw1/inlet 41.5 C ok\n")
	rig.say("sensor sw1/inlet 500\n", "out of range\n")
	rig.say("i2c sw1 w1@0x48 0 r2\n", "ok 29 80\n")
	rig.say("sensor sw1/inlet model\n", "reading sw1/inlet 30 C ok\n")
	rig.say("fault fan-stall sw1/fan/fan2 for=1h\nread sw1/fan/fan2\n", "ok 1\nok 0 RPM failed\n")
	rig.say("clear 1\nread sw1/fan/fan2\ni2c sw1 r1@0x33\n", "ok\nok 6000 RPM ok\nerror no-ack")

	rig.Close()
	harness.Eventually(t, "the rig is missed", func() bool { return strings.Contains(lab.Run("status"), "rig on "+address) })
	dial(t, "tcp", address).say("", "isrsim-rig 1")
	if lost := lab.Status().Lost; len(lost) > 0 {
		t.Errorf("still lost: %v", lost)
	}
	lab.Run("pull", "sw1/fan")
	if said := lab.Run("undo"); strings.Contains(said, "differs") {
		t.Error(said)
	}
	harness.Contains(t, lab.Run("events"), "lost on "+address, "back on "+address)
}
