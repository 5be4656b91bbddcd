package access_test

import (
	"bufio"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/test/harness"
)

func logIn(terminal *harness.Terminal, user, password, prompt string) {
	terminal.Expect("login: ")
	terminal.Type(user + "\r")
	terminal.Expect("Password: ")
	terminal.Type(password + "\r")
	terminal.Expect(prompt)
}

func TestPicocomWatchesAColdBoot(t *testing.T) {
	t.Parallel()
	l := harness.Up(t, "isr9096", "--cold", "--clock", "manual", "--serial", "sw1=pty,115200")
	terminal := harness.StartTerminal(t, program(t, "picocom", "-b", "38400", l.Status().Chassis[0].Serial))
	terminal.Expect("Terminal ready")
	l.Run("wait")
	terminal.Expect("is master")
	logIn(terminal, "admin", "123456", "> ")
	terminal.Type("port sh\tline2\r")
	terminal.Expect("24 ports, 24 Active")
	l.Run("pull", "sw1/line2")
	terminal.Type("\x1b[A\r")
	terminal.Expect("line2 is empty")
}

func TestCtrlCOverTheRealClients(t *testing.T) {
	t.Parallel()
	l := harness.Up(t, "isr9024d-m")
	overSSH := harness.StartTerminal(t, program(t, sshCommand(t, l, "guest")...))
	overSSH.Expect("assword: ")
	overSSH.Type("voltaire\r")
	overSSH.Expect("> ")
	overTelnet := harness.StartTerminal(t, program(t, append([]string{"telnet"}, hostAndPort(l.Status().Chassis[0].Telnet)...)...))
	logIn(overTelnet, "guest", "voltaire", "> ")
	for _, terminal := range []*harness.Terminal{overSSH, overTelnet} {
		terminal.Type("event-log follow\r")
		terminal.Expect("Ctrl-C stops")
		l.Run("cli", "sw1", "counters clear 7")
		terminal.Expect("enable: counters clear 7")
		terminal.Type("\x03")
		terminal.Expect("> ")
	}
	l.Run("cli", "sw1", "reload", "y")
	if status := overSSH.Wait(); status != 0 {
		t.Errorf("ssh ended with status %d", status)
	}
	overTelnet.Expect("closed")
}

func TestKeysAndCommandsOverSSH(t *testing.T) {
	t.Parallel()
	l := harness.Up(t, "isr9024d-m")
	key := filepath.Join(t.TempDir(), "key")
	output(t, "ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "on call", "-f", key)
	public, err := os.ReadFile(key + ".pub")
	if err != nil {
		t.Fatal(err)
	}
	run := func(user, stdin string, words ...string) (string, int) {
		options := []string{"-i", key, "-o", "PubkeyAuthentication=yes", "-o", "BatchMode=yes"}
		command := program(t, append(sshCommand(t, l, user, options...), words...)...)
		command.Stdin = strings.NewReader(stdin)
		out, _ := command.CombinedOutput()
		return string(out), command.ProcessState.ExitCode()
	}
	fingerprint := strings.Fields(output(t, "ssh-keygen", "-l", "-f", key))[1]
	harness.Contains(t, l.Run("cli", "sw1", "config; security", "ssh-key add admin "+string(public), "ssh-key show"), fingerprint, "on call")

	// The key outlasts the lab, and ssh would refuse a host key that did not.
	run("admin", "", "version show")
	l.Run("down")
	l.Run("up", "--detach", "isr9024d-m")
	for _, c := range []struct {
		user, stdin, command, want string
		status                     int
	}{
		{"admin", "", "version show", "build Id:467\n\n", 0},
		{"admin", "", "port disable 3; version show", "first type enable\n", 1},
		{"admin", "voltaire\n", "enable", "Password: \n", 0},
		{"admin", "", "enable; voltaire; port disable 3; port show 3", "1 port, 1 Down\n", 0},
		{"admin", "port show 4\n", "", "1 port, 1 Active\n", 0},
		{"enable", "", "version show", "Permission denied", 255},
	} {
		if out, status := run(c.user, c.stdin, strings.Fields(c.command)...); status != c.status || !strings.Contains(out, c.want) {
			t.Errorf("%s %q: status %d, want %d and %q in:\n%s", c.user, c.command, status, c.status, c.want, out)
		}
	}
}

func TestTheCLICommand(t *testing.T) {
	t.Parallel()
	l := harness.Up(t, "isr9024d-m")
	terminal := harness.StartTerminal(t, l.Command("cli", "sw1"))
	logIn(terminal, "enable", "voltaire", "# ")
	terminal.Type("\x1d")
	terminal.Expect("Detached")
	if status := terminal.Wait(); status != 0 {
		t.Errorf("detaching gave status %d", status)
	}

	piped := l.Command("cli")
	piped.Stdin = strings.NewReader("! commissioning\r\nport disable 9\r\n")
	if out, err := piped.CombinedOutput(); err != nil || len(out) > 0 {
		t.Errorf("%v: %s", err, out)
	}
	harness.Contains(t, harness.JSON[api.CLIResult](l, "cli", "sw1", "port show 9").Output, "Disabled")
	for want, args := range map[string][]string{
		"a guest may only look": {"cli", "--user", "guest", "sw1", "port enable 9"},
		"did you mean sw1":      {"cli", "sw2", "version show"},
	} {
		if result := l.Try(args...); result.Status != 1 || !strings.Contains(result.Stderr, want) {
			t.Errorf("%q: %+v", args, result)
		}
	}
}

func TestRefusalsAtTheStart(t *testing.T) {
	t.Parallel()
	l := harness.New(t)
	for want, args := range map[string][]string{
		"cannot open the serial": {"isr9024d-m", "--serial", "sw1=" + filepath.Join(l.Dir, "absent")},
		"is not a baud rate":     {"isr9024d-m", "--serial", "sw1=pty,fast"},
		"has no console":         {"isr9024d", "--serial", "sw1=pty"},
	} {
		if result := l.Try(append([]string{"up", "--detach"}, args...)...); result.Status == 0 || !strings.Contains(result.Stderr, want) {
			t.Fatalf("%q: %+v", args, result)
		}
	}
	l.Run("up", "--detach", "isr9024d")
	if access := l.Status().Chassis[0].Access; access != (api.Access{}) {
		t.Errorf("an externally managed switch has %+v", access)
	}
	harness.Contains(t, l.Try("cli", "sw1", "version show").Stderr, "externally managed")
}

func TestATelnetSynchEatsNoKey(t *testing.T) {
	t.Parallel()
	l := harness.Up(t, "isr9024d-m", "--clock", "manual")
	connection, err := net.Dial("tcp", l.Status().Chassis[0].Telnet)
	if err != nil {
		t.Fatal(err)
	}
	defer connection.Close()
	_ = connection.SetDeadline(time.Now().Add(harness.Patience))
	tcp, _ := connection.(*net.TCPConn)
	raw, _ := tcp.SyscallConn()
	reader := bufio.NewReader(connection)
	_, _ = reader.ReadString(':')
	// IAC, then the data mark as urgent data.
	_ = raw.Control(func(fd uintptr) { err = syscall.Sendto(int(fd), []byte{0xff, 0xf2}, syscall.MSG_OOB, nil) })
	fmt.Fprint(connection, "admin\r")
	if echo, _ := reader.ReadString('\n'); err != nil || strings.TrimSpace(echo) != "admin" {
		t.Errorf("the echo is %q (%v)", echo, err)
	}
}
