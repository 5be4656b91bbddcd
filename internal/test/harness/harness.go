// Package harness drives the real isrsim program for end-to-end tests. A test
// package that uses it has
//
//	func TestMain(m *testing.M) { harness.Main(m) }
//
// and its own binary then doubles as the program, so nothing has to be built.
package harness

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/isrsim/isrsim/internal/app/launcher"
	"github.com/isrsim/isrsim/internal/base/labdir"
	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/test/testenv"
)

// Patience bounds every wait. It is generous, because a failure to be quick is no failure here. Only a TestMain may change it.
var Patience = 2 * time.Minute

const roleVariable = "ISRSIM_TEST_AS_PROGRAM"

// Main runs the tests, or acts as isrsim when a test has started it as that.
func Main(m *testing.M) {
	if os.Getenv(roleVariable) != "" {
		os.Exit(launcher.Main())
	}
	os.Exit(m.Run())
}

// Lab is a lab's folder, and the commands that are run against it.
type Lab struct {
	Dir string
	// Env is added to the environment of every command.
	Env []string
	t   testing.TB
}

// Result is how a command ended.
type Result struct {
	Stdout, Stderr string
	Status         int
}

// New returns a fresh folder with no lab in it. One that is running when the test ends is stopped.
func New(t testing.TB) *Lab {
	t.Helper()
	l := &Lab{Dir: testenv.ShortDir(t), t: t}
	t.Cleanup(func() {
		l.Try("down")
		if log, _ := os.ReadFile(filepath.Join(l.Dir, "isrsim.log")); bytes.Contains(log, []byte("DATA RACE")) || bytes.Contains(log, []byte("panic")) {
			t.Errorf("the lab's log:\n%s", log)
		}
	})
	return l
}

// Up starts a detached lab in a fresh folder, with more arguments for `up`.
func Up(t testing.TB, args ...string) *Lab {
	t.Helper()
	l := New(t)
	l.Run(append([]string{"up", "--detach"}, args...)...)
	return l
}

// For returns the same lab for use in a subtest.
func (l *Lab) For(t testing.TB) *Lab { return &Lab{Dir: l.Dir, Env: l.Env, t: t} }

// Command prepares an isrsim command, which is killed if it outlasts the test or Patience.
func (l *Lab) Command(args ...string) *exec.Cmd {
	l.t.Helper()
	program, err := os.Executable()
	if err != nil {
		l.t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	l.t.Cleanup(cancel)
	command := exec.CommandContext(ctx, program, args...)
	command.WaitDelay = time.Second
	// A race-checked process otherwise sleeps for a second at its exit.
	command.Env = append(os.Environ(), roleVariable+"=1", labdir.Variable+"="+l.Dir, "GORACE=atexit_sleep_ms=0")
	command.Env = append(command.Env, l.Env...)
	return command
}

// Try runs an isrsim command, however it ends.
func (l *Lab) Try(args ...string) Result {
	l.t.Helper()
	var stdout, stderr strings.Builder
	command := l.Command(args...)
	command.Stdout, command.Stderr = &stdout, &stderr
	err := command.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		l.t.Fatalf("isrsim %s: %v", strings.Join(args, " "), err)
	}
	return Result{stdout.String(), stderr.String(), command.ProcessState.ExitCode()}
}

// Run runs an isrsim command that has to succeed, and returns its output.
func (l *Lab) Run(args ...string) string {
	l.t.Helper()
	result := l.Try(args...)
	if result.Status != 0 {
		l.t.Fatalf("isrsim %s: exit status %d\n%s%s", strings.Join(args, " "), result.Status, result.Stdout, result.Stderr)
	}
	return result.Stdout
}

// Shell runs a shell script that has to succeed, with isrsim on its PATH, and returns all that it printed.
func (l *Lab) Shell(script string) string {
	l.t.Helper()
	command, bin := l.Command(), l.t.TempDir()
	if err := os.Symlink(command.Path, filepath.Join(bin, "isrsim")); err != nil {
		l.t.Fatal(err)
	}
	command.Path, command.Args = "/bin/sh", []string{"sh", "-ec", script}
	command.Env = append(command.Env, "PATH="+bin+":"+os.Getenv("PATH"))
	output, err := command.CombinedOutput()
	if err != nil {
		l.t.Fatalf("%s: %v\n%s", script, err, output)
	}
	return string(output)
}

// JSON runs a command with --json and decodes its report.
func JSON[T any](l *Lab, args ...string) (report T) {
	l.t.Helper()
	output := l.Run(append([]string{"--json"}, args...)...)
	if err := json.Unmarshal([]byte(output), &report); err != nil {
		l.t.Fatalf("isrsim %s: %v in\n%s", strings.Join(args, " "), err, output)
	}
	return report
}

// Status describes the lab.
func (l *Lab) Status() api.LabStatus {
	l.t.Helper()
	return JSON[api.LabStatus](l, "status")
}

// Eventually waits until the condition holds.
func Eventually(t testing.TB, what string, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(Patience); !condition(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// Contains fails the test for each fragment that the output lacks.
func Contains(t testing.TB, output string, fragments ...string) {
	t.Helper()
	for _, fragment := range fragments {
		if !strings.Contains(output, fragment) {
			t.Errorf("missing %q in:\n%.4000s", fragment, output)
		}
	}
}
