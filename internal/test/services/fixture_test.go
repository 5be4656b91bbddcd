// Package services tests flash, the file area, updates, SNMP and syslog with the real clients.
package services

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/isrsim/isrsim/internal/test/harness"
	"github.com/isrsim/isrsim/internal/test/testenv"
)

func TestMain(m *testing.M) { harness.Main(m) }

func switchCLI(l *harness.Lab, lines ...string) string {
	return l.Run(append([]string{"cli", "sw1"}, lines...)...)
}

func netSNMP(t *testing.T, tool string, args ...string) *exec.Cmd {
	t.Helper()
	command := exec.CommandContext(t.Context(), testenv.Program(t, tool), args...)
	folder := t.TempDir()
	command.Env = append(os.Environ(), "MIBS=", "SNMPCONFPATH="+folder, "SNMP_PERSISTENT_DIR="+folder)
	return command
}

// agent is where a switch answers SNMP, until its lab stops.
type agent struct {
	t       *testing.T
	address string
}

func agentOf(t *testing.T, l *harness.Lab) agent { return agent{t, l.Status().Chassis[0].SNMP} }

// ask runs one of net-snmp's tools, and returns its output however it ends.
func (a agent) ask(tool, options string, oids ...string) string {
	a.t.Helper()
	args := append(strings.Fields("-On -t 30 -r 1 "+options), a.address)
	out, _ := netSNMP(a.t, tool, append(args, oids...)...).CombinedOutput()
	return string(out)
}

const nocByV3 = "-v3 -u noc -l authPriv -a SHA -A secret-one -x AES -X secret-two"

// collected is what a receiver has been sent so far.
type collected struct {
	mutex sync.Mutex
	text  strings.Builder
}

func (c *collected) Write(data []byte) (int, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.text.Write(data)
}

func (c *collected) String() string {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.text.String()
}

func (c *collected) await(t *testing.T, fragments ...string) {
	t.Helper()
	for deadline := time.Now().Add(harness.Patience / 4); ; time.Sleep(20 * time.Millisecond) {
		text := c.String()
		for len(fragments) > 0 && strings.Contains(text, fragments[0]) {
			fragments = fragments[1:]
		}
		if len(fragments) == 0 {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("%q never came; got:\n%.5000s", fragments[0], text)
		}
	}
}

func listenUDP(t *testing.T) net.PacketConn {
	t.Helper()
	socket, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { socket.Close() })
	return socket
}

func udpReceiver(t *testing.T) (string, *collected) {
	socket, got := listenUDP(t), &collected{}
	go func() {
		buffer := make([]byte, 2048)
		for {
			n, _, err := socket.ReadFrom(buffer)
			if err != nil {
				return
			}
			fmt.Fprintf(got, "%s\n", buffer[:n])
		}
	}()
	return socket.LocalAddr().String(), got
}

func trapReceiver(t *testing.T, config string) (string, *collected) {
	t.Helper()
	free, got, path := listenUDP(t), &collected{}, filepath.Join(t.TempDir(), "traps.conf")
	address := free.LocalAddr().String()
	if err := os.WriteFile(path, []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
	free.Close()
	command := netSNMP(t, "snmptrapd", "-f", "-Lo", "-n", "-On", "-X", "-C", "-c", path, "udp:"+address)
	command.Stdout, command.Stderr = got, got
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = command.Wait() })
	got.await(t, "NET-SNMP version")
	return address, got
}
