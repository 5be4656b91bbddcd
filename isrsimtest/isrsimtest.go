// Package isrsimtest starts an emulated InfiniBand lab in one call from a Go test.
//
//	lab := isrsimtest.Start(t, "isr9096")
//	lab.Do("fault", "add", "dead-lanes", "h7/1")
//	lab.Do("wait")
//	output, err := lab.Command("h1", "iblinkinfo").Output()
//
// The lab runs inside the test's process, in a folder of its own, and ends with
// the test. No isrsim program has to be installed.
package isrsimtest

import (
	"context"
	"encoding/json"
	"errors"
	"os/exec"
	"strings"
	"testing"

	"github.com/isrsim/isrsim/internal/console"
	"github.com/isrsim/isrsim/internal/labdir"
	"github.com/isrsim/isrsim/internal/umad/launch"
)

// Lab is a running lab. Methods that return no error fail the test instead.
type Lab struct {
	t   testing.TB
	dir labdir.Dir
}

// Start starts a lab and returns when it has settled. It takes the arguments of
// `isrsim up`: a preset, lab file or fabric dump, and flags. Unless they choose
// another clock, time passes only by the commands wait and advance.
func Start(t testing.TB, args ...string) *Lab {
	t.Helper()
	dir := labdir.Dir(t.TempDir())
	running, err := console.StartLab(context.Background(), dir, t.Output(), args)
	if err != nil {
		t.Fatalf("isrsimtest: %v", err)
	}
	t.Cleanup(running.Close)
	return &Lab{t, dir}
}

// Dir returns the lab's folder, by which the isrsim program can reach it too.
func (l *Lab) Dir() string { return string(l.dir) }

// Try runs an isrsim command, such as Try("pull", "sw1/line3"), and returns its output.
func (l *Lab) Try(args ...string) (string, error) {
	output := console.Capture(context.Background(), l.dir, args)
	if output.Status != 0 {
		return output.Stdout, errors.New(strings.Join(args, " ") + " failed: " + strings.TrimSpace(output.Stderr))
	}
	return output.Stdout, nil
}

// Do is Try for a command that has to succeed.
func (l *Lab) Do(args ...string) string {
	l.t.Helper()
	output, err := l.Try(args...)
	if err != nil {
		l.t.Fatalf("isrsimtest: %v", err)
	}
	return output
}

// CLI runs lines in a switch's privileged mode, and returns their output.
func (l *Lab) CLI(chassis string, lines ...string) string {
	l.t.Helper()
	return l.Do(append([]string{"cli", "--", chassis}, lines...)...)
}

// Command prepares a libibumad program to run as if on a host. It is killed when the test ends.
func (l *Lab) Command(host, program string, args ...string) *exec.Cmd {
	l.t.Helper()
	path, environment, err := launch.Prepare(l.dir, host, program)
	if err != nil {
		l.t.Fatalf("isrsimtest: %v", err)
	}
	command := exec.CommandContext(l.t.Context(), path, args...)
	command.Env = environment
	return command
}

// Status is the state of a lab.
type Status struct {
	Settled     bool `json:"settled"`
	Hosts       int  `json:"hosts"`
	ActiveHosts int  `json:"active_hosts"`
	// Web is the address of the panel and the control API, with the token.
	Web     string    `json:"web"`
	Chassis []Chassis `json:"chassis"`
}

// Chassis says where a switch listens. A service that it does not have is "".
type Chassis struct {
	Name   string `json:"name"`
	Model  string `json:"model"`
	SSH    string `json:"ssh"`
	Telnet string `json:"telnet"`
	SNMP   string `json:"snmp"`
	Serial string `json:"serial"`
}

// Status describes the lab.
func (l *Lab) Status() (status Status) {
	l.t.Helper()
	if err := json.Unmarshal([]byte(l.Do("status", "--json")), &status); err != nil {
		l.t.Fatalf("isrsimtest: %v", err)
	}
	return status
}
