package harness

import (
	"os"
	"os/exec"
	"regexp"
	"sync"
	"testing"

	"github.com/creack/pty"
)

// Terminal is a program on a pty, driven as Expect would.
type Terminal struct {
	t       testing.TB
	command *exec.Cmd
	master  *os.File

	lock   sync.Mutex
	unread []byte
}

// StartTerminal runs a command on a new pty. It is killed when the test ends.
func StartTerminal(t testing.TB, command *exec.Cmd) *Terminal {
	t.Helper()
	master, err := pty.StartWithSize(command, &pty.Winsize{Rows: 50, Cols: 160})
	if err != nil {
		t.Fatal(err)
	}
	terminal := &Terminal{t: t, command: command, master: master}
	go terminal.collect()
	t.Cleanup(func() {
		_ = command.Process.Kill()
		_ = command.Wait()
		master.Close()
		if t.Failed() {
			terminal.lock.Lock()
			defer terminal.lock.Unlock()
			t.Logf("unread on the terminal of %s: %q", command.Path, terminal.unread)
		}
	})
	return terminal
}

func (t *Terminal) collect() {
	buffer := make([]byte, 4096)
	for {
		n, err := t.master.Read(buffer)
		t.lock.Lock()
		t.unread = append(t.unread, buffer[:n]...)
		t.lock.Unlock()
		if err != nil {
			return
		}
	}
}

// Type sends keys.
func (t *Terminal) Type(keys string) {
	t.t.Helper()
	if _, err := t.master.WriteString(keys); err != nil {
		t.t.Fatal(err)
	}
}

// Expect waits for output that matches a pattern, and returns all up to the end of the match.
func (t *Terminal) Expect(pattern string) (seen string) {
	t.t.Helper()
	wanted := regexp.MustCompile(pattern)
	Eventually(t.t, "the terminal shows "+pattern, func() bool {
		t.lock.Lock()
		defer t.lock.Unlock()
		match := wanted.FindIndex(t.unread)
		if match != nil {
			seen, t.unread = string(t.unread[:match[1]]), t.unread[match[1]:]
		}
		return match != nil
	})
	return seen
}

// Wait returns the program's exit status once it has ended.
func (t *Terminal) Wait() int {
	_ = t.command.Wait()
	return t.command.ProcessState.ExitCode()
}
