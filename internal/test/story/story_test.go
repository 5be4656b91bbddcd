// Package story follows an operator through the main job with the real clients.
package story

import (
	"net"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/isrsim/isrsim/boards"
	"github.com/isrsim/isrsim/internal/test/harness"
	"github.com/isrsim/isrsim/internal/test/testenv"
)

func TestMain(m *testing.M) { harness.Main(m) }

const prompt = `ISR9288-[0-9a-f]{4}> $`

func ask(terminal *harness.Terminal, line string) string {
	terminal.Type(line + "\r")
	terminal.Expect(regexp.QuoteMeta(line))
	return terminal.Expect(prompt)
}

func activePorts(terminal *harness.Terminal) int {
	return len(regexp.MustCompile(`(?m)^line\d+/\d+ +Active `).FindAllString(ask(terminal, "port show"), -1))
}

func TestHotSwapOfLineBoard3(t *testing.T) {
	sshPath, picocom := testenv.Program(t, "ssh"), testenv.Program(t, "picocom")
	lab := harness.New(t)
	lab.Env = []string{"TERM=xterm", "NO_COLOR="}
	console := harness.StartTerminal(t, lab.Command("up"))
	banner := console.Expect("lab> ")
	harness.Contains(t, banner, "288 of 288 hosts Active")
	printed := regexp.MustCompile(`ssh -p (\d+) admin@(\S+)[\s\S]*picocom -b 38400 (\S+)`).FindStringSubmatch(banner)
	if printed == nil || !net.ParseIP(printed[2]).IsLoopback() {
		t.Fatalf("no way to log in is printed in %q", banner)
	}

	ssh := harness.StartTerminal(t, exec.Command(sshPath, "-F", "none", "-o", "StrictHostKeyChecking=no", "-o", "UserKnownHostsFile=/dev/null",
		"-o", "PubkeyAuthentication=no", "-p", printed[1], "admin@"+printed[2]))
	ssh.Expect(`[Pp]assword: `)
	ssh.Type("123456\r")
	ssh.Expect(prompt)
	serial := harness.StartTerminal(t, exec.Command(picocom, "-b", "38400", printed[3]))
	serial.Expect("Terminal ready")
	serial.Type("\r")
	serial.Expect("login: ")
	serial.Type("admin\r")
	serial.Expect("Password: ")
	serial.Type("123456\r")
	serial.Expect(prompt)
	agree := func(hosts int, hotSwap, logical boards.Light) {
		t.Helper()
		leds := harness.JSON[map[string]boards.LED](lab, "leds", "sw1")
		amber := 0
		for name, led := range leds {
			if strings.HasPrefix(name, "sw1/line") && strings.HasSuffix(name, "/logical") && led.State == boards.Lit {
				amber++
			}
		}
		if counts := [4]int{activePorts(ssh), activePorts(serial), amber, lab.Status().ActiveHosts}; counts != [4]int{hosts, hosts, hosts, hosts} {
			t.Errorf("SSH, serial, the LEDs and the status count %v, want %d", counts, hosts)
		}
		if leds["sw1/line3/hot-swap"].State != hotSwap || leds["sw1/line3/7/logical"].State != logical {
			t.Errorf("line 3 shows hot-swap %q and logical %q", leds["sw1/line3/hot-swap"].State, leds["sw1/line3/7/logical"].State)
		}
	}
	agree(288, boards.Dark, boards.Lit)

	console.Type("press sw1/line3/l\t\r")
	console.Expect("sw1/line3/latch: pressed")
	console.Type("wait\r")
	console.Expect("264 of 288 hosts Active")
	console.Type("show\r")
	console.Expect("line3 [^\n]*released[^\n]*\x1b\\[94m●hot-swap")
	agree(264, boards.Lit, boards.Dark)

	console.Type("pull sw1/line3\r")
	console.Expect("pulled the sLB-24")
	agree(264, "", "")
	log := ask(ssh, "event-log show all")
	if !regexp.MustCompile(`(?s)latch pressed.*line3/7 +link down.*trap 128.*264 adapters.*sLB-24 removed`).MatchString(log) {
		t.Errorf("the event log does not tell the story:\n%s", log)
	}
	harness.Contains(t, ask(serial, "sm-info show"), "34 switch chips, 264 adapters")

	console.Type("insert sw1/line3\r")
	console.Expect("inserted the sLB-24")
	console.Type("wait\r")
	console.Expect("288 of 288 hosts Active")
	agree(288, boards.Dark, boards.Lit)

	console.Expect("lab> ")
	console.Type("\x04")
	if status := console.Wait(); status != 0 {
		t.Errorf("Ctrl-D ended the lab with status %d", status)
	}
	ssh.Expect("closed")
}
