package class

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"

	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/test/harness"
)

// networkSockets returns the lines of the kernel's tables for the TCP and UDP sockets that a process holds.
func networkSockets(t *testing.T, process int) (lines []string) {
	held := map[string]bool{}
	descriptors, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", process))
	for _, descriptor := range descriptors {
		target, _ := os.Readlink(descriptor)
		held[target] = true
	}
	if len(held) == 0 {
		t.Fatalf("process %d holds no files", process)
	}
	for _, table := range []string{"tcp", "tcp6", "udp", "udp6"} {
		content, _ := os.ReadFile("/proc/net/" + table)
		for line := range strings.Lines(string(content)) {
			if fields := strings.Fields(line); len(fields) > 9 && held["socket:["+fields[9]+"]"] {
				lines = append(lines, table+line)
			}
		}
	}
	return lines
}

func TestTheFactorysPasswordOpensNoSeat(t *testing.T) {
	t.Parallel()
	r := startClass(t, 23700, "--seats", "1", "--lab", "isr9024d-m")
	seat := r.Seats[0]
	r.Run("class", "assign", "first-login")
	do[api.Done](t, seat, "POST /v1/unplug", `{"target": "h2/1"}`)
	do[api.Done](t, seat, "POST /v1/undo", "")
	if open := networkSockets(t, do[api.LabStatus](t, seat, "GET /v1/status", "").PID); open != nil {
		t.Errorf("the seat has ports of its own:\n%s", open)
	}
	harness.Contains(t, overSSH(t, seat, "version show"), "version")
	client, err := ssh.Dial("tcp", seat.SSH, &ssh.ClientConfig{
		User: "admin", Auth: []ssh.AuthMethod{ssh.Password("123456")}, HostKeyCallback: ssh.InsecureIgnoreHostKey(), //nolint:gosec // the test's own server
	})
	if err == nil {
		client.Close()
		t.Error("the seat's SSH port takes the factory's password alone")
	}
}
