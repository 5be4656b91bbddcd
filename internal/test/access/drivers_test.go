// Package access_test logs in with the clients that operators and their scripts use.
package access_test

import (
	"context"
	"fmt"
	"net"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/isrsim/isrsim/internal/test/harness"
	"github.com/isrsim/isrsim/internal/test/testenv"
)

func TestMain(m *testing.M) { harness.Main(m) }

func program(t *testing.T, words ...string) *exec.Cmd {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), harness.Patience)
	t.Cleanup(cancel)
	return exec.CommandContext(ctx, testenv.Program(t, words[0]), words[1:]...)
}

func output(t *testing.T, words ...string) string {
	t.Helper()
	out, err := program(t, words...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", strings.Join(words, " "), err, out)
	}
	return string(out)
}

func hostAndPort(address string) []string {
	host, port, _ := net.SplitHostPort(address)
	return []string{host, port}
}

// sshCommand uses nothing of the user's own configuration, keys or agent.
func sshCommand(t *testing.T, l *harness.Lab, user string, options ...string) []string {
	t.Helper()
	where := hostAndPort(l.Status().Chassis[0].SSH)
	words := append([]string{testenv.Program(t, "ssh"), "-F", "/dev/null", "-p", where[1]}, options...)
	return append(words, "-o", "UserKnownHostsFile="+l.Dir+"/known_hosts", "-o", "HostKeyAlias=switch", "-o", "StrictHostKeyChecking=accept-new",
		"-o", "IdentityAgent=none", "-o", "PubkeyAuthentication=no", "-o", "LogLevel=ERROR", user+"@"+where[0])
}

// python finds an interpreter that has a module. Debian's packages serve only the system's own.
func python(t *testing.T, module string) string {
	t.Helper()
	for _, interpreter := range []string{"/usr/bin/python3", "python3"} {
		if exec.Command(interpreter, "-c", fmt.Sprintf("import importlib.util as u; assert u.find_spec(%q)", module)).Run() == nil {
			return interpreter
		}
	}
	testenv.Missing(t, "the Python module "+module)
	return ""
}

// netmiko mostly sleeps, so both its drivers share one of the few places for parallel tests.
func TestNetmiko(t *testing.T) {
	t.Parallel()
	interpreter := python(t, "netmiko")
	var drivers sync.WaitGroup
	for _, kind := range []string{"cisco_ios", "cisco_ios_telnet"} {
		drivers.Go(func() {
			t.Run(kind, func(t *testing.T) {
				access := harness.Up(t, "isr9024d-m").Status().Chassis[0]
				address := map[string]string{"cisco_ios": access.SSH, "cisco_ios_telnet": access.Telnet}[kind]
				seen := output(t, append([]string{interpreter, "testdata/automate.py", kind}, hostAndPort(address)...)...)
				harness.Contains(t, seen, "build Id:467", "admin: idle-timeout set 77")
			})
		})
	}
	drivers.Wait()
}

func TestGUIDCollectorOverTelnet(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "telnet")
	l := harness.Up(t)
	chips := output(t, append([]string{"expect", "testdata/guids.exp"}, hostAndPort(l.Status().Chassis[0].Telnet)...)...)
	lines, spines := regexp.MustCompile(`Line \d+ [12] 0008f104003f`), regexp.MustCompile(`Spine [1-4] [123] 0008f1040040`)
	if len(lines.FindAllString(chips, -1)) != 24 || len(spines.FindAllString(chips, -1)) != 12 {
		t.Errorf("collected:\n%s", chips)
	}
}

func TestParamikoPoller(t *testing.T) {
	t.Parallel()
	interpreter := python(t, "paramiko")
	l := harness.Up(t, "isr9024d-m")
	l.Run("unplug", "sw1/5")
	lid := regexp.MustCompile(`^Anafa self address: lid (\d+) firmware \d+\.\d+\.\d+ gid 0xfe80000000000000[0-9a-f]{16}\n$`).
		FindStringSubmatch(l.Run("cli", "sw1", "module-firmware show"))
	if lid == nil {
		t.Fatal("module-firmware show is not in its known form")
	}
	states := output(t, append(append([]string{interpreter, "testdata/poller.py"}, hostAndPort(l.Status().Chassis[0].SSH)...), lid[1])...)
	if strings.Count(states, "LinkUp") != 23 || !strings.Contains(states, "\n5 Polling\n") || !strings.HasSuffix(states, "\n24 LinkUp\n") {
		t.Errorf("polled:\n%s", states)
	}
}

func TestConfigurationBackup(t *testing.T) {
	t.Parallel()
	l := harness.Up(t, "isr9024d-m")
	saved := output(t, append([]string{"expect", "testdata/backup.exp"}, sshCommand(t, l, "admin")...)...)
	harness.Contains(t, saved, "ISR 9024 version: 3.4.5", "subnet manager info is:")
	if strings.Count(saved, "Error:") != 2 || !regexp.MustCompile(`\nISR9024D-[0-9a-f]{4}> `).MatchString(saved) {
		t.Errorf("want the known prompt, and errors for the two wrong commands alone:\n%s", saved)
	}
}

func TestConfigurationCollector(t *testing.T) {
	t.Parallel()
	l := harness.Up(t, "isr9096")
	collected := output(t, append([]string{"expect", "testdata/collect.exp"}, sshCommand(t, l, "enable")...)...)
	harness.Contains(t, collected, "standby", "192.168.1.2", "telnetd")
	if strings.Contains(collected, "Error:") {
		t.Errorf("a command failed:\n%s", collected)
	}
}
