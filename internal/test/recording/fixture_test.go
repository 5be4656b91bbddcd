// Package recording_test stops, kills, resumes and rewinds real labs.
package recording_test

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"net"
	"net/http"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/isrsim/isrsim/internal/base/labdir"
	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/files/record"
	"github.com/isrsim/isrsim/internal/test/harness"
	"github.com/isrsim/isrsim/internal/test/testenv"
	"golang.org/x/crypto/ssh"
)

func TestMain(m *testing.M) { harness.Main(m) }

func kill(t *testing.T, l *harness.Lab) {
	t.Helper()
	if err := syscall.Kill(l.Status().PID, syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	awaitEnd(t, l)
}

func awaitEnd(t *testing.T, l *harness.Lab) {
	t.Helper()
	harness.Eventually(t, "the lab's end", func() bool {
		unlock, err := labdir.Dir(l.Dir).Lock()
		if err == nil {
			unlock()
		}
		return err == nil
	})
}

// up starts a lab, and returns what it said of that. It must not differ from a recording.
func up(t *testing.T, l *harness.Lab, args ...string) string {
	t.Helper()
	result := l.Try(append([]string{"up", "--detach"}, args...)...)
	if result.Status != 0 || strings.Contains(result.Stderr, "differs") {
		t.Fatalf("up %v: %+v", args, result)
	}
	return result.Stderr
}

func texts(l *harness.Lab) (all []string) {
	for _, in := range harness.JSON[[]api.Input](l, "history") {
		all = append(all, string(in.Source)+": "+in.Text)
	}
	return all
}

// truth is every port's state and counters, and every reading.
func truth(t *testing.T, l *harness.Lab) string {
	t.Helper()
	answer, err := api.NewClient(labdir.Dir(l.Dir)).Open(t.Context(), http.MethodGet, "/metrics", nil)
	if err != nil {
		t.Fatal(err)
	}
	defer answer.Close()
	metrics, err := io.ReadAll(answer)
	if err != nil || !bytes.Contains(metrics, []byte("isrsim_port_counter_total")) {
		t.Fatalf("%v: %.200s", err, metrics)
	}
	return string(metrics) + l.Run("export")
}

// login returns a privileged SSH session's keyboard, and a function that waits for a text.
func login(t *testing.T, l *harness.Lab) (keys io.Writer, expect func(string)) {
	t.Helper()
	client, err := ssh.Dial("tcp", l.Status().Chassis[0].SSH, &ssh.ClientConfig{
		User: "enable", Auth: []ssh.AuthMethod{ssh.Password("voltaire")}, HostKeyCallback: func(string, net.Addr, ssh.PublicKey) error { return nil },
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { client.Close() })
	session, err := client.NewSession()
	if err != nil {
		t.Fatal(err)
	}
	keys, _ = session.StdinPipe()
	output, _ := session.StdoutPipe()
	if err := cmp.Or(session.RequestPty("xterm", 24, 80, nil), session.Shell()); err != nil {
		t.Fatal(err)
	}
	screen := bufio.NewReader(output)
	return keys, func(want string) {
		t.Helper()
		defer time.AfterFunc(time.Minute, func() { client.Close() }).Stop()
		for seen := ""; !strings.HasSuffix(seen, want); {
			next, err := screen.ReadByte()
			seen += string(next)
			if err != nil {
				t.Fatalf("waiting for %q: %v after %q", want, err, seen)
			}
		}
	}
}

func need(t testing.TB, programs ...string) {
	for _, program := range programs {
		testenv.Program(t, program)
	}
}

// eachEntry reads a recording without its key.
func eachEntry(t *testing.T, path string, visit func(*record.Entry)) *record.Recording {
	t.Helper()
	recording, err := record.Open(path, record.Key{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { recording.Close() })
	if err := recording.EachItem(record.Point{}, func(item record.Item) error {
		if item.Entry != nil {
			visit(item.Entry)
		}
		return nil
	}); err != nil {
		t.Fatal(err)
	}
	return recording
}
