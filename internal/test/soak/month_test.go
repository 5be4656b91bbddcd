package soak

import (
	"bufio"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gosnmp/gosnmp"
	"golang.org/x/crypto/ssh"

	"github.com/isrsim/isrsim/internal/access/umad/launch"
	"github.com/isrsim/isrsim/internal/app"
	"github.com/isrsim/isrsim/internal/app/launcher"
	"github.com/isrsim/isrsim/internal/base/labdir"
	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/test/harness"
	"github.com/isrsim/isrsim/internal/test/testenv"
)

var days = flag.Int("days", 2, "how many days of virtual time the long-lived lab runs; at least 2")

const (
	shift = 6 * time.Hour
	// After the first day nothing may grow by more than this. The heap does for some days, as longer events replace the first.
	heapSlack  = 4 << 20
	timerSlack = 10
	// A switch's log on disk swings between one and two times its logEvents.
	maxDiskBytes  = 4 << 20
	logEvents     = 4096
	journalEvents = 16384
)

// usage is what a lab holds while nobody is logged in.
type usage struct {
	heapBytes, diskBytes            int64
	goroutines, descriptors, timers int
}

// site is a whole program inside this process, and those who work with it.
type site struct {
	t   *testing.T
	app *app.App
	dir labdir.Dir
	sw  api.Access
}

// do runs an isrsim command that has to succeed.
func (s site) do(args ...string) {
	s.t.Helper()
	if output := launcher.Capture(s.t.Context(), s.dir, args); output.Status != 0 {
		s.t.Fatalf("isrsim %s: %s%s", strings.Join(args, " "), output.Stdout, output.Stderr)
	}
}

func startSite(t *testing.T) site {
	dir := labdir.Dir(testenv.ShortDir(t))
	running, err := launcher.StartLab(t.Context(), dir, t.Output(), []string{"isr9024d-m"})
	must(t, err)
	t.Cleanup(running.Close)
	status, err := api.Status.Call(t.Context(), api.NewClient(dir), api.None{})
	must(t, err)
	return site{t, running, dir, status.Chassis[0].Access}
}

// An ISR 9024D-M has recurring faults, and sends traps and syslog to the test. Every six hours SSH, telnet, SNMP, an
// event stream and ibnetdiscover come and go, traffic starts and stops, parts are replaced, and the management card
// restarts. After the first day, goroutines and descriptors may not grow, timers by 10 and the heap by 4 MiB at most,
// and the lab's folder stays under 4 MiB, apart from its recording.
func TestLongLifeStaysBounded(t *testing.T) {
	s := startSite(t)
	receiver, received := listen(t), atomic.Int64{}
	go func() {
		for datagram := make([]byte, 2048); ; received.Add(1) {
			if _, _, err := receiver.ReadFrom(datagram); err != nil {
				return
			}
		}
	}()
	// Full logs from the start, so that their filling is not taken for growth.
	for !s.hasFullLogs() {
		s.do("power", "cycle", "h[1-24]")
		s.do("wait")
	}
	own := receiver.LocalAddr().String()
	s.do("cli", "sw1", "config", "snmp", "trap add "+own, "exit", "syslog", "server add "+own+" critical")
	s.do("fault", "add", "flapping-link", "h3", "period=1m", "every=1h")
	s.do("fault", "add", "bad-cable", "h4", "every=2h")
	s.do("fault", "add", "hung-agent", "h5", "every=3h", "for=10m")
	s.do("fault", "add", "fan-stall", "sw1/fan", "every=5h", "for=20m")

	var first, last usage
	for day := 1; day <= *days; day++ {
		for range 24 * time.Hour / shift {
			s.work()
		}
		if day == 1 {
			first = s.measure()
		}
		// Connections take a moment to end, and the log to reach the disk.
		for deadline := time.Now().Add(harness.Patience); ; time.Sleep(100 * time.Millisecond) {
			last = s.measure()
			if last.within(first) {
				break
			} else if time.Now().After(deadline) {
				t.Fatalf("on day %d the lab holds %+v, and held %+v on the first", day, last, first)
			}
		}
		t.Logf("day %d: %+v", day, last)
	}
	if first.timers == 0 || last.diskBytes == 0 || received.Load() == 0 {
		t.Errorf("the lab did too little to tell: %+v, and %d datagrams", last, received.Load())
	}
}

func (s site) hasFullLogs() bool {
	borrowed, release, err := s.app.Borrow()
	must(s.t, err)
	defer release()
	return borrowed.Journal.Last() >= journalEvents && borrowed.AllChassis()[0].Log().Last() >= logEvents
}

func (u usage) within(first usage) bool {
	return u.heapBytes <= first.heapBytes+heapSlack && u.diskBytes <= maxDiskBytes &&
		u.goroutines <= first.goroutines && u.descriptors <= first.descriptors && u.timers <= first.timers+timerSlack
}

// work is one shift: every sort of client comes, sees things break and be replaced, and goes.
func (s site) work() {
	client := api.NewClient(s.dir)
	stream, err := client.Open(s.t.Context(), http.MethodGet, "/v1/events/stream", nil)
	must(s.t, err)
	defer stream.Close()
	go func() { _, _ = io.Copy(io.Discard, stream) }()

	s.useSSH()
	s.useSNMP()
	s.useHostTool()
	s.do("cli", "sw1", "pm poll", "utilities", "netdiscover")
	// This login is never ended by its user: the card's restart drops it.
	defer s.useTelnet().Close()
	s.do("traffic", "start", "all-to-all", "for=1h")
	s.do("traffic", "start", "pair", "h1", "h3")
	s.do("advance", (shift / 2).String())
	s.do("traffic", "stop", "--all")
	s.do("replace", "h6")
	s.do("replace", "h7/1")
	s.do("replace", "sw1/psu1")
	s.do("power", "cycle", "h8")
	s.do("fault", "add", "babbling-port", "h9", "for=5m")
	s.do("press", "sw1/reset", "--hold", "3s")
	s.do("advance", (shift/2 - 3*time.Second).String())
}

func (s site) useHostTool() {
	path, environment, err := launch.Prepare(s.dir, "h2", testenv.Program(s.t, "ibnetdiscover"))
	must(s.t, err)
	tool := exec.CommandContext(s.t.Context(), path, "-t", "100") // it meets the hung agent
	tool.Env = environment
	output, err := tool.CombinedOutput()
	must(s.t, err)
	harness.Contains(s.t, string(output), "h1 HCA-1")
}

func (s site) useSSH() {
	client, err := ssh.Dial("tcp", s.sw.SSH, &ssh.ClientConfig{
		User: "admin", Auth: []ssh.AuthMethod{ssh.Password("123456")}, Timeout: harness.Patience,
		HostKeyCallback: ssh.InsecureIgnoreHostKey(), //nolint:gosec // the lab is this process
	})
	must(s.t, err)
	defer client.Close()
	session, err := client.NewSession()
	must(s.t, err)
	output, err := session.Output("port show")
	must(s.t, err)
	harness.Contains(s.t, string(output), "Active")
}

func (s site) useTelnet() net.Conn {
	connection, err := net.Dial("tcp", s.sw.Telnet)
	must(s.t, err)
	must(s.t, connection.SetDeadline(time.Now().Add(harness.Patience)))
	screen := bufio.NewReader(connection)
	for _, step := range [][2]string{{"login: ", "admin"}, {"assword: ", "123456"}, {"> ", "event-log follow"}} {
		for seen := ""; !strings.HasSuffix(seen, step[0]); {
			next, err := screen.ReadByte()
			must(s.t, err)
			seen += string(next)
		}
		fmt.Fprint(connection, step[1]+"\r\n")
	}
	go func() { _, _ = io.Copy(io.Discard, screen) }()
	return connection
}

func (s site) useSNMP() {
	address, err := net.ResolveUDPAddr("udp4", s.sw.SNMP)
	must(s.t, err)
	client := gosnmp.GoSNMP{Target: address.IP.String(), Port: uint16(address.Port), Version: gosnmp.Version2c, Community: "public", Timeout: harness.Patience}
	must(s.t, client.Connect())
	defer client.Conn.Close()
	rows, err := client.BulkWalkAll(".1.3.6.1.2.1.2.2.1.8")
	if err != nil || len(rows) == 0 {
		s.t.Fatalf("walking ifOperStatus gave %d rows: %v", len(rows), err)
	}
}

func (s site) measure() (u usage) {
	borrowed, release, err := s.app.Borrow()
	must(s.t, err)
	u.timers = borrowed.Clock.Timers()
	release()
	must(s.t, filepath.WalkDir(string(s.dir), func(_ string, entry fs.DirEntry, err error) error {
		// A file may be replaced meanwhile. The recording grows with the inputs, up to a limit of its own.
		if err == nil && entry.Type().IsRegular() && entry.Name() != "recording.isrsim" {
			if info, err := entry.Info(); err == nil {
				u.diskBytes += info.Size()
			}
		}
		return nil
	}))
	// The second collection empties the pools.
	runtime.GC()
	runtime.GC()
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	open, err := os.ReadDir("/dev/fd")
	must(s.t, err)
	u.heapBytes, u.goroutines, u.descriptors = int64(memory.HeapAlloc), runtime.NumGoroutine(), len(open)
	return u
}
