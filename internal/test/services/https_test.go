package services

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/isrsim/isrsim/internal/test/harness"
	"github.com/isrsim/isrsim/internal/test/testenv"
)

func freePort(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	return port
}

// curl returns what a page gives, or "" if there is no reply.
func curl(t *testing.T, url, body string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), testenv.Program(t, "curl"), "-q", "--noproxy", "*", "-sk", "-m", "60", url)
	if body != "" {
		command.Args, command.Stdin = append(command.Args, "--data-binary", "@-"), strings.NewReader(body)
	}
	out, _ := command.Output()
	return string(out)
}

func certificateAt(t *testing.T, address string) string {
	t.Helper()
	connection, err := tls.Dial("tcp", address, &tls.Config{InsecureSkipVerify: true})
	if err != nil {
		t.Fatal(err)
	}
	defer connection.Close()
	return string(connection.ConnectionState().PeerCertificates[0].Raw)
}

func TestHTTPSFollowsTheManagementPortAndKeepsItsCertificate(t *testing.T) {
	t.Parallel()
	port := freePort(t)
	// Ports that are chosen take the place of the standard ones, which need root. The address stays.
	l := harness.Up(t, "c7000-ddr", "--standard-ports", "--https-port", port, "--ssh-port", freePort(t), "--telnet-port", freePort(t), "--snmp-port", freePort(t))
	access := l.Status().Chassis[0]
	address := access.HTTPS
	if address != "127.0.8.1:"+port || !strings.HasPrefix(access.SSH, "127.0.8.1:") {
		t.Fatalf("HTTPS is at %q and SSH at %q, want port %s at one address", address, access.SSH, port)
	}
	page := "https://" + address + "/xmldata?item=all"
	if got := curl(t, page, ""); !strings.HasPrefix(got, "<RIMP>") || strings.Count(got, "<BLADE>") != 16 || strings.Contains(got, "192.168.") {
		t.Errorf("the page must have 16 blades and no emulated address:\n%.2000s", got)
	}
	harness.Contains(t, curl(t, "https://"+address+"/hpoa", "<Envelope>"+strings.Repeat(" ", 70_000)), "a request has at most 65536 bytes")
	certificate := certificateAt(t, address)

	l.Run("unplug", "sw1/oa1/eth")
	if got := curl(t, page, ""); got != "" {
		t.Errorf("without its cable the enclosure answers %.200s", got)
	}
	l.Run("undo")
	harness.Contains(t, curl(t, page, ""), "<ENCL>sw1</ENCL>")
	if certificateAt(t, address) != certificate {
		t.Error("the certificate has changed")
	}
}

// openHPI starts a daemon for the enclosure at an address, and returns a function that makes a command of one of its clients.
func openHPI(t *testing.T, address string) func(client string, args ...string) *exec.Cmd {
	t.Helper()
	folder, port := t.TempDir(), freePort(t)
	config := filepath.Join(folder, "openhpi.conf")
	settings := fmt.Sprintf(`OPENHPI_VARPATH = %q
handler liboa_soap {
	entity_root = "{SYSTEM_CHASSIS,1}"
	OA_User_Name = "Administrator"
	OA_Password = "password"
	ACTIVE_OA = %q
}
`, folder, address)
	if err := os.WriteFile(config, []byte(settings), 0o600); err != nil {
		t.Fatal(err)
	}
	command := func(program string, args ...string) *exec.Cmd {
		made := exec.CommandContext(t.Context(), testenv.Program(t, program), args...)
		made.Env = append(os.Environ(), "OPENHPI_UID_MAP="+filepath.Join(folder, "uids"), "OPENHPI_DAEMON_HOST=127.0.0.1", "OPENHPI_DAEMON_PORT="+port)
		return made
	}
	follow(t, command("openhpid", "-n", "-c", config, "-b", "127.0.0.1", "-p", port, "-f", filepath.Join(folder, "pid")))
	return command
}

// follow starts a program that runs until the test ends.
func follow(t *testing.T, command *exec.Cmd) *collected {
	t.Helper()
	got := &collected{}
	command.Stdout, command.Stderr = got, got
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = command.Wait() })
	return got
}

func TestOpenHPIManagesAnEnclosure(t *testing.T) {
	t.Parallel()
	// OpenHPI knows no other port than 443, so each run of the tests takes a loopback address of its own.
	pid := os.Getpid()
	address := fmt.Sprintf("127.%d.%d.%d", 64+pid>>16, byte(pid>>8), byte(pid))
	probe, err := net.Listen("tcp", address+":443")
	if errors.Is(err, os.ErrPermission) || errors.Is(err, syscall.EADDRINUSE) {
		t.Skip(err)
	} else if err == nil {
		probe.Close()
	}
	l := harness.Up(t, enclosureAt(t, address+":443"), "--clock", "manual")
	client := openHPI(t, address)
	output := func(program string, args ...string) string {
		out, _ := client(program, args...).CombinedOutput()
		return string(out)
	}
	var tree string
	harness.Eventually(t, "the end of the discovery", func() bool {
		tree = output("hpitop", "-r")
		return strings.Contains(tree, "{DISPLAY_PANEL,1}")
	})
	for entity, want := range map[string]int{"{SYSTEM_BLADE,": 16, "{SWITCH_BLADE,5}": 1, "{FAN,": 10, "{POWER_SUPPLY,": 6, "{SYS_MGMNT_MODULE,": 2} {
		if got := strings.Count(tree, entity); got != want {
			t.Errorf("OpenHPI finds %d of %s, want %d", got, entity, want)
		}
	}
	l.Run("ambient", "31")
	harness.Contains(t, output("hpisensor", "-E", "{SYSTEM_CHASSIS,1}{SYSTEM_BLADE,2}"), "= 31.000 Degrees C", "= 300.000 Watts")

	events := follow(t, client("stdbuf", "-oL", testenv.Program(t, "hpievents"), "-t", strconv.Itoa(int(harness.Patience.Seconds()))))
	events.await(t, "Go and get the event")
	expect := func(script, entity string, states ...string) {
		t.Helper()
		seen := len(events.String())
		l.Shell(script + "; isrsim wait")
		harness.Eventually(t, "the events of "+script, func() bool {
			var got []string
			for _, event := range strings.Split(events.String()[seen:], "Event Type: HOTSWAP")[1:] {
				_, state, _ := strings.Cut(event, " HotSwapState: ")
				if state, _, whole := strings.Cut(state, "\n"); whole && strings.Contains(event[:min(len(event), 100)], entity) {
					got = append(got, state)
				}
			}
			return slices.Equal(got, states)
		})
	}
	expect("isrsim pull sw1/blade3", "{SYSTEM_BLADE,3}", "NOT_PRESENT")
	expect("isrsim replace sw1/module", "{SWITCH_BLADE,5}", "NOT_PRESENT", "INSERTION_PENDING", "ACTIVE")
	harness.Contains(t, output("hpipower", "-u", "-d", "-b", "2"), "2 has been successfully powered off")
	harness.Contains(t, switchCLI(l, "show server status 2"), "Power: Off")
	expect("isrsim pull sw1/oa1", "{SYS_MGMNT_MODULE,1}", "NOT_PRESENT")
	expect("isrsim insert sw1/blade3", "{SYSTEM_BLADE,3}", "INSERTION_PENDING", "ACTIVE")
}

func TestHTTPSStaysOnLoopbackWithTheFactoryPassword(t *testing.T) {
	t.Parallel()
	harness.Contains(t, harness.New(t).Try("up", enclosureAt(t, "192.0.2.1:8443"), "--detach").Stderr, "HTTPS of sw1", "factory passwords: Administrator")
}

// enclosureAt returns the path of a lab file whose enclosure has its HTTPS at an address.
func enclosureAt(t *testing.T, address string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "lab.yaml")
	if err := os.WriteFile(path, fmt.Appendf(nil, "format: 1\nchassis:\n  sw1: {model: c7000-ddr, listen: {https: %q}}\n", address), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}
