// Package isrsimtest starts an emulated InfiniBand lab in one call from a Go test.
//
//	lab := isrsimtest.Start(t, "isr9096")
//	lab.Act(t, isrsimtest.AddFault{Kind: "dead-lanes", Target: "h7/1"})
//	lab.Wait(t)
//	output, err := lab.Command(t, "h1", "iblinkinfo").Output()
//
// The lab runs inside the test's process, in a folder of its own, and ends with
// the test. No isrsim program has to be installed, and labs can run in parallel.
package isrsimtest

import (
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/isrsim/isrsim/internal/access/umad/launch"
	"github.com/isrsim/isrsim/internal/app"
	"github.com/isrsim/isrsim/internal/app/launcher"
	"github.com/isrsim/isrsim/internal/base/labdir"
)

// Lab is a running lab. Subtests may share it: a method that can fail takes the
// test that is to fail. It is safe for concurrent use.
type Lab struct {
	dir labdir.Dir
	app *app.App
}

// Start starts a lab and returns when it has settled. It takes the arguments of
// `isrsim up`: a preset, lab file or fabric dump, and flags other than --detach
// and --dir. Unless they choose another clock, time passes only by commands such
// as wait and advance.
func Start(t testing.TB, args ...string) *Lab {
	t.Helper()
	dir := labdir.Dir(t.TempDir())
	// Not the test's context, which ends before the cleanups that may still use the lab.
	running, err := launcher.StartLab(context.Background(), dir, t.Output(), args)
	if err != nil {
		t.Fatalf("isrsimtest: %v", err)
	}
	t.Cleanup(running.Close)
	return &Lab{dir, running}
}

// Dir returns the lab's folder, by which the isrsim program can reach it too.
func (l *Lab) Dir() string { return string(l.dir) }

// Do runs an isrsim command that has to succeed, and returns its standard output:
//
//	lab.Do(t, "pull", "sw1/line3")
//	lab.Do(t, "cli", "sw1", "port show line3")
//	lab.Do(t, "leds", "sw1", "--json")
func (l *Lab) Do(t testing.TB, args ...string) string {
	t.Helper()
	output, err := l.Try(context.Background(), args...)
	if err != nil {
		t.Fatalf("isrsimtest: %v", err)
	}
	return output
}

// Try is Do for a command that may fail, or that ctx has to end. The error
// holds the exit status and the standard error.
func (l *Lab) Try(ctx context.Context, args ...string) (string, error) {
	output := launcher.Capture(ctx, l.dir, args)
	if output.Status != 0 {
		return output.Stdout, fmt.Errorf("%s: exit status %d: %s", strings.Join(args, " "), output.Status, strings.TrimSpace(output.Stderr))
	}
	return output.Stdout, nil
}

// Command prepares a libibumad program to run as if on a host, or on the first
// for "". It is killed when t ends. Append to its Env; do not replace it. This
// needs Linux, and a C compiler the first time.
func (l *Lab) Command(t testing.TB, host, program string, args ...string) *exec.Cmd {
	t.Helper()
	path, environment, err := launch.Prepare(l.dir, host, program)
	if err != nil {
		t.Fatalf("isrsimtest: %v", err)
	}
	command := exec.CommandContext(t.Context(), path, args...)
	command.Env = environment
	return command
}

// Status is the state of a lab. It may gain fields; `status --json` has more.
type Status struct {
	// Settled says that no boot, link training or sweep is under way.
	Settled bool `json:"settled"`
	Hosts   int  `json:"hosts"`
	// ActiveHosts counts the hosts with a port in the Active state.
	ActiveHosts int `json:"active_hosts"`
	// Web is the URL of the panel and the control API, with the token as its query.
	Web     string    `json:"web"`
	Chassis []Chassis `json:"chassis"`
}

// Chassis says where a switch listens: at a host:port, and for Serial on the
// path of a pty. A service that it does not have is "". It may gain fields.
type Chassis struct {
	Name   string `json:"name"`
	Model  string `json:"model"`
	SSH    string `json:"ssh"`
	Telnet string `json:"telnet"`
	SNMP   string `json:"snmp"`
	HTTPS  string `json:"https"`
	Serial string `json:"serial"`
}

// Status describes the lab.
func (l *Lab) Status(t testing.TB) Status {
	t.Helper()
	var status Status
	if err := json.Unmarshal([]byte(l.Do(t, "status", "--json")), &status); err != nil {
		t.Fatalf("isrsimtest: %v", err)
	}
	return status
}
