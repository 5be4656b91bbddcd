//go:build linux

package hosttools

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/isrsim/isrsim/internal/test/harness"
	"github.com/isrsim/isrsim/internal/test/testenv"
)

// unprivileged runs a test again as an ordinary user if this is root, and reports whether it has done so.
func unprivileged(t *testing.T) bool {
	t.Helper()
	t.Parallel()
	if os.Geteuid() != 0 {
		return false
	}
	const nobody = 65534
	home := testenv.ShortDir(t)
	self, _ := os.Executable()
	if output, err := exec.Command("sh", "-ec", `cp -r "$1" testdata "$2"; chown -R 65534 "$2"`, "-", self, home).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	again := exec.CommandContext(t.Context(), filepath.Join(home, filepath.Base(self)), "-test.v", "-test.run=^"+t.Name()+"$")
	again.Dir, again.Env = home, []string{"HOME=" + home, "PATH=/usr/bin:/bin", "CI=" + os.Getenv("CI")}
	again.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	switch output, err := again.CombinedOutput(); {
	case err != nil:
		t.Fatalf("as an ordinary user: %v\n%s", err, output)
	case !strings.Contains(string(output), "--- PASS: "+t.Name()):
		testenv.Missing(t, "what the test needs as an ordinary user ("+string(output)+")")
	}
	return true
}

func compile(t *testing.T, name string, flags ...string) string {
	t.Helper()
	if _, err := os.Stat("/usr/include/infiniband/umad.h"); err != nil {
		testenv.Missing(t, "libibumad-dev")
	}
	program := filepath.Join(t.TempDir(), name)
	if output, err := exec.Command("cc", append([]string{"-o", program, "testdata/" + name + ".c"}, flags...)...).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return program
}

// The same checks pass with isrsim's libibumad and with Debian's.
func TestBothWaysInBehaveAsLinux(t *testing.T) {
	t.Parallel()
	s := up(t, "isr9024-m")
	program, lid := compile(t, "kernel", "-libumad"), s.place("h2").lid
	match(t, s.Run("exec", program, lid), `^passed$`)
	match(t, s.Run("exec", "--devices", "env", "-i", program, lid), `^passed$`)
	match(t, s.Run("exec", compile(t, "device")), `ISR ?9024`)

	for _, way := range []string{"--devices=false", "--devices"} {
		match(t, s.Run("exec", way, "sh", "-c", `f=/sys/class/infiniband/mthca0/node_desc; printf %s "$0" >$f; cat $f`, "is"+way), `^is`+way+`$`)
		s.Run("wait")
		s.Run("snapshot", "after"+strings.ReplaceAll(way, "=", "-"))
		// The SM has been told by a trap, for it has not swept.
		match(t, s.sh("saquery"), `NodeDescription\.+is`+way+`$`)
	}
	s.Run("rewind", "after--devices-false")
	match(t, s.sh("cd /sys/class/infiniband/mthca0; cat node_desc"), `^is--devices=false$`)
	sent := strings.Fields(s.sh("cd /sys/class/infiniband/mthca0/ports/1; for i in 1 2; do smpquery -D nodeinfo 0,1 >/dev/null; cat counters/port_xmit_packets; done"))
	if len(sent) != 2 || sent[0] == sent[1] {
		t.Errorf("from the working folder, the packets sent were %v", sent)
	}
}

func TestDebiansLibibumadWithNothingPreloaded(t *testing.T) {
	if unprivileged(t) {
		return
	}
	testenv.Program(t, "opensm")
	s := site{harness.Up(t, "isr9024", "--sm", "none", "--clock", "manual"), t}
	s.Env = []string{"CC=no-such-compiler"}
	onH2 := func(script string) harness.Result {
		return s.Try("exec", "--devices", "--host", "h2", "sh", "-c", script)
	}
	match(t, onH2(`echo "[$LD_PRELOAD]"; ls -l /dev/infiniband/umad1`).Stdout, `\A\[\]\ncrw.* 231, +1 `)
	manager := s.start(s.Command("exec", "--devices", "opensm", "-d2", "--sweep", "0", "--timeout", "5000"))
	harness.Eventually(t, "OpenSM reports SUBNET UP", func() bool { return strings.Contains(s.hostFile("h1", "opensm.log"), "SUBNET UP") })
	count(t, onH2("ibstatus").Stdout, `ACTIVE`, 1)
	count(t, onH2("ibnetdiscover").Stdout, `^Ca\t`, 24)
	count(t, onH2("saquery -t 60000").Stdout, `^NodeRecord dump`, 25)
	kill(manager)
	harness.Eventually(t, "IsSM has gone with OpenSM", func() bool {
		return strings.Contains(s.Run("exec", "--devices", "cat", "/sys/class/infiniband/mthca0/ports/1/cap_mask"), "a68")
	})
	match(t, onH2("saquery -t 20 2>&1").Stdout, `timed out`)
}

func TestATableThatIsLongerThanThePipeArrivesWhole(t *testing.T) {
	t.Parallel()
	s := up(t, "fabric-721")
	nodes := s.Run("exec", "saquery", "-t", "60000")
	const pipeBytes, recordBytes = 64 << 10, 112
	if strings.Count(nodes, "NodeRecord dump") <= pipeBytes/recordBytes || s.Run("exec", "--devices", "saquery", "-t", "60000") != nodes {
		t.Errorf("the table is too short, or differs under the supervisor from\n%.500s", nodes)
	}
}

func TestAStaticProgram(t *testing.T) {
	if unprivileged(t) {
		return
	}
	s := up(t, "isr9024-m")
	program := compile(t, "device", "-static")
	for script, want := range map[string]string{"exit 7": "exit status 7", "kill -QUIT $$": "signal: quit"} {
		if err := s.Command("exec", "--devices", "sh", "-c", "ulimit -c 0; "+script).Run(); err == nil || err.Error() != want {
			t.Errorf("%s ended with %v", script, err)
		}
	}
	// A daemon keeps the devices when its parent has gone, and exec does not wait for it.
	folder := t.TempDir()
	gate, late := filepath.Join(folder, "gate"), filepath.Join(folder, "late")
	s.Run("exec", "--devices", "sh", "-c", `mkfifo "$1"; (cat "$1"; "$0") >"$2" 2>&1 &`, program, gate, late)
	if err := os.WriteFile(gate, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	harness.Eventually(t, "the daemon has had its answer", func() bool {
		output, _ := os.ReadFile(late)
		return strings.Contains(string(output), "9024")
	})
	self, _ := os.Executable()
	nested := s.Try("exec", "--devices", self, "exec", "--devices", "true")
	if nested.Status != 1 || !strings.Contains(nested.Stderr, "supervisor already") || !strings.Contains(nested.Stderr, "isrsim sysfs") {
		t.Errorf("where the filter is refused: %+v", nested)
	}

	waiting := func() (*exec.Cmd, *bufio.Reader) {
		command := s.Command("exec", program, "wait")
		pipe, _ := command.StdoutPipe()
		output := bufio.NewReader(pipe)
		s.start(command)
		line, _ := output.ReadString('\n')
		match(t, line, `ISR ?9024`)
		return command, output
	}
	terminated, _ := waiting()
	_ = terminated.Process.Signal(syscall.SIGTERM)
	if err := terminated.Wait(); err == nil || err.Error() != "signal: terminated" {
		t.Errorf("after SIGTERM: %v", err)
	}
	_, output := waiting()
	s.Run("down")
	rest, _ := io.ReadAll(output)
	match(t, string(rest), `^outlived the lab$`)
}

func freeAddress(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().String()
}

// reading is what an agent last reported of its host's first port.
type reading struct{ symbolErrors, gbps float64 }

func lastNumber(text, after string) (value float64) {
	value = -1
	if at := strings.LastIndex(text, after); at >= 0 {
		_, _ = fmt.Sscan(text[at+len(after):], &value)
	}
	return value
}

// scrape returns an exporter's page, or nothing if it does not answer yet.
func scrape(address string) string {
	response, err := http.Get("http://" + address + "/metrics")
	if err != nil {
		return ""
	}
	defer response.Body.Close()
	page, _ := io.ReadAll(response.Body)
	return string(page)
}

// nodeExporter starts one on loopback, and returns how to scrape it.
func (s site) nodeExporter(t *testing.T, start func(arguments ...string) *exec.Cmd) func() reading {
	address := freeAddress(t)
	s.start(start(testenv.Program(t, "prometheus-node-exporter"), "--web.listen-address="+address, "--collector.disable-defaults", "--collector.infiniband"))
	return func() reading {
		page := scrape(address)
		const port = `{device="mthca0",port="1"} `
		return reading{lastNumber(page, "symbol_error_total"+port), lastNumber(page, "rate_bytes_per_second"+port) * 8e-9}
	}
}

func (s site) collectd(t *testing.T) func() reading {
	folder := t.TempDir()
	configuration := fmt.Sprintf("Hostname h2\nBaseDir %q\nInterval 0.25\nLoadPlugin infiniband\nLoadPlugin csv\n<Plugin csv>\nDataDir %[1]q\n</Plugin>\n", folder)
	if err := os.WriteFile(filepath.Join(folder, "collectd.conf"), []byte(configuration), 0o600); err != nil {
		t.Fatal(err)
	}
	s.daemon("h2", testenv.Program(t, "collectd"), "-f", "-C", filepath.Join(folder, "collectd.conf"))
	last := func(name string) float64 {
		var content []byte
		if files, _ := filepath.Glob(filepath.Join(folder, "h2", "infiniband-mthca0:1", name+"-*")); files != nil {
			content, _ = os.ReadFile(slices.Max(files))
		}
		return lastNumber(string(content), ",")
	}
	return func() reading { return reading{last("ib_errors-symbol_errors"), last("ib_rate")} }
}

func TestMonitoringAgentsSeeFaultsAndTheirRepair(t *testing.T) {
	if unprivileged(t) {
		return
	}
	s := up(t, "isr9024-m")
	s.start(s.Command("sysfs", "--host", "h3", "--interval", "100ms"))
	folder := strings.TrimSpace(s.Run("sysfs", "--host", "h3", "--once"))
	agents := map[string]func() reading{
		"node_exporter": s.nodeExporter(t, func(arguments ...string) *exec.Cmd {
			return s.Command(append([]string{"exec", "--host", "h2"}, arguments...)...)
		}),
		"node_exporter on a folder": s.nodeExporter(t, func(arguments ...string) *exec.Cmd {
			return exec.Command(arguments[0], append(arguments[1:], "--path.sysfs="+folder)...)
		}),
		"collectd": s.collectd(t),
	}
	expect := func(what string, gbps float64, errors func(float64) bool) {
		t.Helper()
		for name, read := range agents {
			harness.Eventually(t, name+" reports "+what, func() bool {
				got := read()
				wanted := gbps
				if name == "collectd" { // it stops reading at the decimal point
					wanted = math.Floor(gbps)
				}
				return math.Abs(got.gbps-wanted) < 0.01 && errors(got.symbolErrors)
			})
		}
	}
	none := func(errors float64) bool { return errors == 0 }
	expect("a good link", 10, none)
	onBoth := func(verb ...string) {
		for _, host := range []string{"h2", "h3"} {
			s.Run(append(verb, host)...)
		}
		s.Run("advance", "1m")
	}
	onBoth("fault", "add", "bad-cable")
	expect("a bad cable", 10, func(errors float64) bool { return errors > 50 })
	onBoth("fault", "add", "dead-lanes")
	expect("a 1X link", 2.5, func(errors float64) bool { return errors > 50 })
	for _, host := range []string{"h2", "h3"} {
		s.Run("replace", host+"/1")
		s.Run("wait")
		s.Run("exec", "--host", host, "perfquery", "-t", "60000", "-R")
	}
	s.Run("advance", "1m")
	expect("the repair", 10, none)
}

func TestVerbsQueries(t *testing.T) {
	if unprivileged(t) {
		return
	}
	testenv.Program(t, "ibv_devinfo")
	s := up(t, "isr9024-m")
	h1 := s.place("h1")
	guid := strings.ReplaceAll(s.sh("cat /sys/class/infiniband/mthca0/node_guid"), ":", "")
	match(t, s.sh("ibv_devices"), `mthca0\s+`+guid)
	shown := s.sh("ibv_devinfo -v")
	for _, want := range []string{
		`hca_id:\s+mthca0$`, `board_id:\s+SIM_\d+$`, `phys_port_cnt:\s+2$`, `max_pkeys:\s+64$`, `state:\s+PORT_ACTIVE`, `state:\s+PORT_DOWN`, `port_lid:\s+` + h1.lid + `$`,
		`active_width:\s+4X`, `active_speed:\s+2.5 Gbps`, `active_mtu:\s+2048`, `link_layer:\s+InfiniBand`, `GID\[  0\]:\s+fe80:.*` + h1.guid[len(h1.guid)-4:],
	} {
		match(t, shown, want)
	}
	if result := s.Try("exec", "ibv_rc_pingpong"); result.Status != 1 || !strings.Contains(result.Stderr, "Couldn't allocate PD") {
		t.Errorf("a program that moves data: %+v", result)
	}
}
