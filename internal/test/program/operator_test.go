package program

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/kballard/go-shellquote"

	"github.com/isrsim/isrsim/internal/test/harness"
	"github.com/isrsim/isrsim/internal/test/testenv"
)

func TestThePromptKeepsItsAnswersOnAFullScreen(t *testing.T) {
	testenv.Program(t, "tmux")
	lab := harness.New(t)
	up := lab.Command("up", "isr9096", "--clock", "manual")
	tmux := func(args ...string) string {
		command := exec.Command("tmux", append([]string{"-u", "-f", os.DevNull, "-S", filepath.Join(lab.Dir, "tmux")}, args...)...)
		command.Env = up.Env
		output, _ := command.CombinedOutput()
		return string(output)
	}
	tmux("new-session", "-d", "-x", "80", "-y", "24", shellquote.Join(up.Args...))
	defer tmux("kill-server")
	shows := func(fragment string) (screen string) {
		harness.Eventually(t, "the screen shows "+fragment, func() bool {
			screen = tmux("capture-pane", "-p", "-J")
			return strings.Contains(screen, fragment)
		})
		return screen
	}
	shows("lab>")
	tmux("send-keys", "show", "Enter")
	shows("no cable\nlab>")
	tmux("send-keys", "pull x", "Enter")
	shows("isrsim: there is no")
	long := strings.Repeat("abcdefghij", 20)
	for _, key := range long {
		tmux("send-keys", string(key))
	}
	harness.Contains(t, strings.ReplaceAll(shows(long[:40]), "\n", ""), "no cable", "lab> pull x", "isrsim: there is no")
}

func TestAFolderKeepsItsPortsAndFlagsChooseThem(t *testing.T) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	_, port, _ := net.SplitHostPort(free.Addr().String())
	free.Close()
	lab := harness.Up(t, "isr9024d-m", "--ssh-port", port)
	first := lab.Status().Chassis[0]
	lab.Run("down")
	lab.Run("up", "isr9024d-m", "--detach")
	if again := lab.Status().Chassis[0]; first.SSH != free.Addr().String() || again.SSH != first.SSH {
		t.Errorf("SSH was asked for on %s, and was on %s, then on %s", port, first.SSH, again.SSH)
	}
}

func TestALabThatCannotAnswerSaysWhy(t *testing.T) {
	lab := harness.Up(t, "isr9024d-m", "--clock", "manual")
	lab.Run("cli", "sw1", "config; snmp; community delete public")
	if status := lab.Run("status"); strings.Contains(status, "-c public") {
		t.Errorf("status offers a community that is gone:\n%s", status)
	}
	pid := lab.Status().PID
	harness.Contains(t, lab.Run("labs"), lab.Dir)
	if _, err := os.Stat("/proc/self/status"); err == nil {
		_ = syscall.Kill(pid, syscall.SIGSTOP)
		result := lab.Try("status")
		_ = syscall.Kill(pid, syscall.SIGCONT)
		harness.Contains(t, result.Stderr, fmt.Sprint("kill -CONT ", pid))
	}

	before := lab.Status().Time
	var complaint strings.Builder
	advance := lab.Command("advance", "366d")
	advance.Stderr = &complaint
	if advance.Start() != nil {
		t.Fatal("advance did not start")
	}
	harness.Eventually(t, "time moves", func() bool { return lab.Status().Time.After(before) })
	ssh := lab.Status().Chassis[0].SSH
	if err := os.Rename(lab.Dir, filepath.Join(t.TempDir(), "moved")); err != nil {
		t.Fatal(err)
	}
	_ = advance.Wait()
	harness.Contains(t, complaint.String(), "the lab", "stopped")
	if strings.Contains(lab.Run("labs"), lab.Dir) {
		t.Errorf("the lab with SSH on %s is still listed", ssh)
	}
}
