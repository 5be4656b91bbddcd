//go:build linux

// Package hosttools runs Debian's InfiniBand tools, unmodified, against labs.
package hosttools

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/isrsim/isrsim/internal/test/harness"
	"github.com/isrsim/isrsim/internal/test/testenv"
)

func TestMain(m *testing.M) { harness.Main(m) }

// site is a lab on a manual clock.
type site struct {
	*harness.Lab
	t testing.TB
}

func up(t testing.TB, args ...string) site {
	t.Helper()
	testenv.Program(t, "cc")
	testenv.Program(t, "ibnetdiscover")
	return site{harness.Up(t, append(args, "--clock", "manual")...), t}
}

func (s site) in(t *testing.T) site { return site{s.For(t), t} }

// patientTools lifts the second after which these give up, which a loaded machine can take over an answer.
const patientTools = `for tool in smpquery perfquery saquery sminfo vendstat dump_fts ibaddr ibportstate ibqueryerrors ibroute ibtracert
do alias $tool="$tool -t 60000"; done
`

// sh runs a script on h1. A failing command fails the test, and so does a warning.
func (s site) sh(script string) string {
	s.t.Helper()
	result := s.Try("exec", "--", "sh", "-ec", patientTools+script)
	if result.Status != 0 || result.Stderr != "" {
		s.t.Fatalf("%s: exit status %d\n%.2000s%.2000s", script, result.Status, result.Stdout, result.Stderr)
	}
	return result.Stdout
}

// try runs a script on h1, and returns all that it printed.
func (s site) try(script string) string {
	return s.Try("exec", "--", "sh", "-c", "exec 2>&1; "+script).Stdout
}

// start runs a program until the test ends.
func (s site) start(command *exec.Cmd) *exec.Cmd {
	s.t.Helper()
	if err := command.Start(); err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(func() { kill(command) })
	return command
}

func kill(command *exec.Cmd) {
	_ = command.Process.Signal(syscall.SIGKILL)
	_ = command.Wait()
}

func (s site) daemon(host string, command ...string) *exec.Cmd {
	running, _ := s.Daemon(host, command...)
	return running
}

func (s site) hostFile(host, name string) string {
	content, _ := os.ReadFile(filepath.Join(s.Dir, "hosts", host, name)) // it may not be there yet
	return string(content)
}

// openSM returns once OpenSM has brought the subnet up from h1.
func (s site) openSM() *exec.Cmd {
	s.t.Helper()
	testenv.Program(s.t, "opensm")
	manager := s.daemon("h1", "opensm", "-d2", "--sweep", "0", "--timeout", "5000")
	harness.Eventually(s.t, "OpenSM reports SUBNET UP", func() bool { return strings.Contains(s.hostFile("h1", "opensm.log"), "SUBNET UP") })
	return manager
}

// place is a host's port, and the switch port that it is cabled to.
type place struct{ lid, guid, switchLID, switchPort, switchGUID string }

func (s site) place(host string) place {
	s.t.Helper()
	found := match(s.t, s.sh("ibnetdiscover -p"), `CA +(\d+) +1 (0x\w+) .* - SW +(\d+) +(\d+) (0x\w+) \( '`+host+` `)
	return place{found[1], found[2], found[3], found[4], found[5]}
}

// expand fills in a script, or a pattern, with the place's addresses.
func (p place) expand(text string) string {
	return strings.NewReplacer("$LID", p.lid, "$GUID", p.guid, "$SWITCHGUID", p.switchGUID, "$SWITCH", p.switchLID, "$PORT", p.switchPort).Replace(text)
}

func match(t testing.TB, output, pattern string) []string {
	t.Helper()
	found := regexp.MustCompile("(?m)" + pattern).FindStringSubmatch(output)
	if found == nil {
		t.Fatalf("no %s in:\n%.3000s", pattern, output)
	}
	return found
}

func count(t testing.TB, output, pattern string, want int) {
	t.Helper()
	if got := len(regexp.MustCompile("(?m)"+pattern).FindAllString(output, -1)); got != want {
		t.Errorf("%d of %s, want %d, in:\n%.2000s", got, pattern, want, output)
	}
}

// field reads a number from the dotted lists that the tools print.
func field(t testing.TB, output, name string) uint64 {
	t.Helper()
	value, err := strconv.ParseUint(match(t, output, `^`+name+`:\.+(\w+)`)[1], 0, 64)
	if err != nil {
		t.Fatal(err)
	}
	return value
}
