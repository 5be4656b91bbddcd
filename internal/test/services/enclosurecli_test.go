package services

import (
	"errors"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"

	"github.com/isrsim/isrsim/internal/test/harness"
	"github.com/isrsim/isrsim/internal/test/testenv"
)

// fence runs the fence agent, and returns its exit status and its output.
func fence(t *testing.T, address string, args ...string) (int, string) {
	t.Helper()
	host, port, _ := net.SplitHostPort(address)
	args = append(args, "--ip", host, "--ipport", port, "--username", "Administrator", "--password", "password",
		"--login-timeout", "60", "--shell-timeout", "60", "--power-timeout", "60")
	out, err := exec.CommandContext(t.Context(), testenv.Program(t, "/usr/sbin/fence_hpblade"), args...).CombinedOutput()
	if exit, ended := errors.AsType[*exec.ExitError](err); ended {
		return exit.ExitCode(), string(out)
	}
	if err != nil {
		t.Fatal(err)
	}
	return 0, string(out)
}

func TestFenceAgentSwitchesABladeOff(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "ibnetdiscover")
	l := harness.Up(t, "c7000-ddr", "--clock", "manual")
	receiver, traps := trapReceiver(t, "disableAuthorization yes\n")
	switchCLI(l, "set oa name all c7000oa", "add snmp trapreceiver "+receiver)
	access := l.Status().Chassis[0]
	bySSH := func(action string) []string {
		return []string{"--ssh", "--ssh-options", "-F none -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null", "--plug", "3", "--action", action}
	}
	expect := func(address string, args []string, status int, fragment string) {
		t.Helper()
		if got, out := fence(t, address, args...); got != status || !strings.Contains(out, fragment) {
			t.Fatalf("%q ends with %d, want %d and %q:\n%s", args, got, status, fragment, out)
		}
	}
	discovered := func() bool {
		l.Run("wait")
		return strings.Contains(l.Run("exec", "--", "ibnetdiscover"), `"h3 `)
	}
	if !discovered() {
		t.Fatal("h3 is not in the fabric to begin with")
	}
	expect(access.SSH, bySSH("off"), 0, "Success: Powered OFF")
	if discovered() {
		t.Error("h3 is still in the fabric")
	}
	harness.Contains(t, switchCLI(l, "show syslog oa"), "Administrator: poweroff server 3 force", "Blade 3: powered off")
	traps.await(t, "Enterprise Specific Trap (22070)")

	// The other manager takes over, and is asked by telnet.
	switchCLI(l, "force takeover")
	expect(access.Telnet, []string{"--plug", "3", "--action", "status"}, 2, "Status: OFF")
	expect(access.Telnet, []string{"--action", "list-status"}, 0, "\n3,ILOVLT0000005,off\n")
	expect(access.SSH, bySSH("on"), 0, "Success: Powered ON")
	if !discovered() {
		t.Error("h3 has not come back")
	}
}

// nmap knows the firmware by its telnet options and by the carriage return after each line end.
func TestEnclosureGreetsAsTheRealFirmware(t *testing.T) {
	t.Parallel()
	l := harness.Up(t, "c7000-ddr")
	socket, err := net.Dial("tcp", l.Status().Chassis[0].Telnet)
	if err != nil {
		t.Fatal(err)
	}
	defer socket.Close()
	got := &collected{}
	go func() { _, _ = io.Copy(got, socket) }()
	got.await(t, " login: ")
	greeting, opened := strings.CutPrefix(got.String(), "\xff\xfd\x01\xff\xfd\x1f\xff\xfd\x21\xff\xfb\x01\xff\xfb\x03")
	lines := regexp.MustCompile(`Firmware Version: 3\.60\r\n\rBuilt: .*\r\n\rOA Bay Number:  1 \r\n\rOA Role: Active\r\n\rOA-[0-9A-F]{12} login: $`)
	if !opened || !lines.MatchString(greeting) {
		t.Errorf("the greeting is %q", got.String())
	}
}

// Scripts count the lines that come before a command's output, and bmclib needs a success even as the manager goes down.
func TestEnclosureFramesACommandGivenToSSH(t *testing.T) {
	t.Parallel()
	l := harness.Up(t, "c7000-ddr")
	switchCLI(l, "set oa name all oa")
	client, err := ssh.Dial("tcp", l.Status().Chassis[0].SSH, &ssh.ClientConfig{
		User: "Administrator", Auth: []ssh.AuthMethod{ssh.Password("password")}, HostKeyCallback: ssh.InsecureIgnoreHostKey(),
	})
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	run := func(command string) string {
		t.Helper()
		session, err := client.NewSession()
		if err != nil {
			t.Fatal(err)
		}
		out, err := session.Output(command)
		if err != nil {
			t.Fatalf("%s: %v\n%s", command, err, out)
		}
		return string(out)
	}
	const want = "\nHP BladeSystem Onboard Administrator\n(C) Copyright 2006-2012 Hewlett-Packard Development Company, L.P.\n\n" +
		"oa [SCRIPT MODE]> SHOW RACK NAME\n\n\nRack Name: UnnamedRack\n\noa [SCRIPT MODE]> \n\nSHOW RACK NAME\n"
	if got := run("SHOW RACK NAME"); got != want {
		t.Errorf("got %q", got)
	}
	harness.Contains(t, run("show sshfingerprint; show oa certificate; add user Ops sesame-one"), "ssh-ed25519", "SHA-256 Fingerprint: ")
	harness.Contains(t, run("RESTART OA ACTIVE"), "Restarting Onboard Administrator in bay 1")
	path := filepath.Join(t.TempDir(), "script.yaml")
	l.Run("history", "--script", path)
	script, err := os.ReadFile(path)
	if history := l.Run("history") + string(script); err != nil || strings.Contains(history, "sesame") || !strings.Contains(history, "set user hash Ops ") {
		t.Errorf("the history is:\n%s\n%v", history, err)
	}
}

func TestPipedLinesMayComeFromATerminalsLog(t *testing.T) {
	t.Parallel()
	l := harness.Up(t, "c7000-ddr")
	command := l.Command("cli", "sw1")
	command.Stdin = strings.NewReader("\ufeff\x1b[32mSET\x1b[0m\u00a0RACK NAME \"a b\"\rSHOW RACK NAME\r")
	if out, err := command.CombinedOutput(); err != nil || !strings.Contains(string(out), "Rack Name: a b\n") {
		t.Errorf("%v: %q", err, out)
	}
}
