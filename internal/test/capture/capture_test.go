//go:build linux

// Package capture has tshark read what the program captures.
package capture

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/isrsim/isrsim/internal/access/capture"
	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/control/subcommand"
	"github.com/isrsim/isrsim/internal/test/harness"
	"github.com/isrsim/isrsim/internal/test/testenv"
)

func TestMain(m *testing.M) { harness.Main(m) }

// packet has tshark's fields, without "infiniband." before their names.
type packet map[string]string

var fields = []string{
	"lrh.vl", "lrh.slid", "lrh.dlid", "mad.mgmtclass", "mad.method", "mad.attributeid", "mad.transactionid", "smpdirected.hoppointer",
	"rmpp.segmentnumber", "rmpp.payloadlength", "rmpp.rmppflags", "nodedescription.nodestring", "notice.trapnumberdeviceid",
}

// dissect fails unless tshark takes every packet for a sound MAD.
func dissect(t *testing.T, path string) (packets []packet) {
	t.Helper()
	args := []string{"-n", "-r", path, "-T", "fields", "-E", "occurrence=f", "-e", "_ws.malformed"}
	for _, name := range fields {
		args = append(args, "-e", "infiniband."+name)
	}
	output, err := exec.Command(testenv.Program(t, "tshark"), args...).Output()
	if err != nil {
		t.Fatalf("tshark: %v", err)
	}
	for line := range strings.Lines(string(output)) {
		values, p := strings.Split(strings.TrimSuffix(line, "\n"), "\t"), packet{}
		for i, name := range fields {
			p[name] = values[i+1]
			if number, err := strconv.ParseUint(p[name], 0, 64); err == nil {
				p[name] = strconv.FormatUint(number, 10)
			}
		}
		if values[0] != "" || p["mad.method"] == "" {
			t.Fatalf("tshark cannot read packet %d: %s", len(packets)+1, line)
		}
		packets = append(packets, p)
	}
	return packets
}

// having returns the packets that meet conditions such as "mad.method=1".
func having(packets []packet, conditions ...string) []packet {
	return slices.DeleteFunc(slices.Clone(packets), func(p packet) bool {
		return slices.ContainsFunc(conditions, func(condition string) bool {
			name, value, _ := strings.Cut(condition, "=")
			return p[name] != value
		})
	})
}

func column(packets []packet, name string) string {
	var values []string
	for _, p := range packets {
		values = append(values, p[name])
	}
	return strings.Join(values, " ")
}

type running struct {
	t       *testing.T
	path    string
	process *exec.Cmd
	report  bytes.Buffer
	notes   *bufio.Reader
}

// start returns once the capture has begun.
func start(t *testing.T, l *harness.Lab, flags ...string) *running {
	r := &running{t: t, path: filepath.Join(t.TempDir(), "lab.pcap")}
	r.process = l.Command(append([]string{"capture", "--json", r.path}, flags...)...)
	r.process.Stdout = &r.report
	notes, err := r.process.StderrPipe()
	if err != nil || r.process.Start() != nil {
		t.Fatal("cannot start the capture", err)
	}
	t.Cleanup(func() { _ = r.process.Process.Kill() })
	r.notes = bufio.NewReader(notes)
	r.expect("capturing to")
	return r
}

func (r *running) expect(note string) {
	r.t.Helper()
	line, _ := r.notes.ReadString('\n')
	harness.Contains(r.t, line, note)
}

func (r *running) stop() []packet {
	_ = r.process.Process.Signal(os.Interrupt)
	return r.wait()
}

func (r *running) wait() []packet {
	r.t.Helper()
	notes, _ := io.ReadAll(r.notes)
	var report subcommand.CaptureReport
	if err := r.process.Wait(); err != nil || json.Unmarshal(r.report.Bytes(), &report) != nil {
		r.t.Fatalf("%v: %s%s", err, &r.report, notes)
	}
	packets := dissect(r.t, r.path)
	if report.Packets != uint64(len(packets)) || report.Lost != 0 {
		r.t.Errorf("tshark reads %d packets, and the report is %+v", len(packets), report)
	}
	return packets
}

func TestALabAHostAndALink(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "smpquery")
	l := harness.Up(t, "isr9024-m", "--clock", "manual")
	whole, host, link, few := start(t, l), start(t, l, "--host", "h2"), start(t, l, "--port", "h3/1"), start(t, l, "--count", "3")
	h3 := harness.JSON[api.PortView](l, "port", "h3/1")
	l.Run("exec", "--host", "h2", "smpquery", "-D", "nodedesc", "0,1,"+strconv.Itoa(int(harness.JSON[api.PortView](l, "port", h3.Peer).ChipPort)))
	l.Run("exec", "perfquery", strconv.Itoa(int(h3.LID)), "1")
	if got := len(few.wait()); got != 3 {
		t.Errorf("--count 3 took %d", got)
	}
	if got := having(host.stop(), "mad.attributeid=16"); column(got, "mad.method") != "1 129" || got[1]["nodedescription.nodestring"] != "h3 HCA-1" {
		t.Errorf("h2 saw %v", got)
	}
	crossed := link.stop()
	if got := column(having(crossed, "mad.attributeid=16", "mad.mgmtclass=129", "lrh.vl=15", "lrh.slid=65535"), "smpdirected.hoppointer"); got != "2 2" {
		t.Errorf("on the route's second link the hop pointers are %q", got)
	}
	if len(having(crossed, "mad.mgmtclass=4", "mad.attributeid=18", "mad.method=129", "lrh.vl=0", "lrh.slid="+strconv.Itoa(int(h3.LID)))) != 1 {
		t.Errorf("the link carried %v", crossed)
	}

	l.Run("unplug", "h4/1")
	l.Run("advance", "10s")
	all := whole.stop()
	for what, conditions := range map[string][]string{
		"h2's answer, once": {"nodedescription.nodestring=h3 HCA-1", "mad.transactionid=" + having(crossed, "mad.attributeid=16", "mad.mgmtclass=129")[0]["mad.transactionid"]},
		"trap 128":          {"mad.method=5", "notice.trapnumberdeviceid=128"},
		"its repression":    {"mad.method=7"},
	} {
		if got := len(having(all, conditions...)); got != 1 {
			t.Errorf("%s: %d packets", what, got)
		}
	}
	if len(having(all, "mad.mgmtclass=129", "mad.method=2")) == 0 {
		t.Error("the embedded SM's sweep has no Set")
	}
}

func TestOneProgram(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "saquery")
	l, path := harness.Up(t, "isr9024-m", "--clock", "manual"), filepath.Join(t.TempDir(), "program.pcap")
	// The neighbour's queries reach h2's agent, and are not the program's.
	neighbour := l.Command("exec", "--host", "h1", "ibqueryerrors").Args
	result := l.Try(append([]string{"exec", "--host", "h2", "--capture", path, "sh", "-c", `saquery && "$@" >&2; exit 7`, "sh"}, neighbour...)...)
	nodes := strings.Count(result.Stdout, "NodeRecord dump")
	if result.Status != 7 || nodes != 25 || !strings.Contains(result.Stderr, "25 nodes checked") {
		t.Fatalf("%+v", result)
	}
	packets := dissect(t, path)
	if others := len(packets) - len(having(packets, "mad.mgmtclass=3")); others != 0 {
		t.Errorf("%d packets are not saquery's", others)
	}
	// 25 records of 112 bytes fill 14 segments of 200, each with the SA's own 20 bytes.
	table := having(packets, "mad.method=146", "mad.transactionid="+having(packets, "mad.method=18")[0]["mad.transactionid"])
	for name, want := range map[string]string{
		"rmpp.segmentnumber": "1 2 3 4 5 6 7 8 9 10 11 12 13 14",
		"rmpp.payloadlength": "3080 0 0 0 0 0 0 0 0 0 0 0 0 220",
		"rmpp.rmppflags":     "3 1 1 1 1 1 1 1 1 1 1 1 1 5",
	} {
		if got := column(table, name); got != want {
			t.Errorf("%s: %s", name, got)
		}
	}

	sleeper := l.Command("exec", "--capture", path, "sh", "-c", "trap 'exit 9' USR1; echo ready; for i in $(seq 600); do sleep 0.1; done")
	output, _ := sleeper.StdoutPipe()
	if err := sleeper.Start(); err != nil {
		t.Fatal(err)
	}
	_, _ = bufio.NewReader(output).ReadString('\n')
	_ = sleeper.Process.Signal(syscall.SIGUSR1)
	_ = sleeper.Wait()
	if sleeper.ProcessState.ExitCode() != 9 {
		t.Errorf("after a signal: %v", sleeper.ProcessState)
	}
}

func TestARewindAndTheLabsEnd(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "smpquery")
	l := harness.Up(t, "isr9024-m", "--clock", "manual")
	r := start(t, l, "--host", "h1")
	l.Run("snapshot", "before")
	// smpquery asks for NodeInfo first.
	l.Run("exec", "smpquery", "-D", "nodedesc", "0")
	l.Run("rewind", "before")
	r.expect("rewound after packet 4; the capture goes on")
	l.Run("exec", "smpquery", "-D", "nodeinfo", "0")
	harness.Eventually(t, "the file is current", func() bool {
		info, err := os.Stat(r.path)
		return err == nil && info.Size() == capture.HeaderSize+6*capture.RecordSize
	})
	l.Run("down")
	r.expect("the lab has stopped")
	if got := column(r.wait(), "mad.attributeid"); got != "17 17 16 16 17 17" {
		t.Errorf("the attributes are %s", got)
	}
}

func TestACaptureOverAnOlderFileIsPrivate(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "old.pcap")
	if err := errors.Join(os.WriteFile(path, nil, 0o600), os.Chmod(path, 0o644)); err != nil {
		t.Fatal(err)
	}
	testenv.Program(t, "cc")
	harness.Up(t, "isr9024-m", "--clock", "manual").Run("exec", "--capture", path, "--", "true")
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("%v: %v", info, err)
	}
}

func TestRefusalsLeaveTheFileAlone(t *testing.T) {
	t.Parallel()
	l, path := harness.Up(t, "isr9024-m", "--clock", "manual"), filepath.Join(t.TempDir(), "old.pcap")
	if err := os.WriteFile(path, []byte("kept"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		line   string
		status int
		want   string
	}{
		{"capture FILE --host h244", 1, "h24"},
		{"capture FILE --host h1 --port h1/1", 2, "one of them"},
		{"capture FILE/below", 1, "not a directory"},
		{"capture /dev/full", 1, "no space left"},
		{"exec --capture FILE ibnothing", 1, "no program"},
		{"exec --capture - true", 2, "standard output is the program's"},
	} {
		if result := l.Try(strings.Fields(strings.ReplaceAll(c.line, "FILE", path))...); result.Status != c.status || !strings.Contains(result.Stderr, c.want) {
			t.Errorf("%s: %+v", c.line, result)
		}
	}
	if content, _ := os.ReadFile(path); string(content) != "kept" {
		t.Errorf("the file holds %q", content)
	}
}
