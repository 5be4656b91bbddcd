// Package class runs classes as an instructor and trainees would.
package class

import (
	"bytes"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"

	"github.com/isrsim/isrsim/internal/app/class"
	"github.com/isrsim/isrsim/internal/test/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

// room is a running class.
type room struct {
	*harness.Lab
	class.Roster
}

// startClass takes more arguments for `class start`. Each test has ports of its own, from first on, which no other takes during a restart.
func startClass(t testing.TB, first int, args ...string) room {
	t.Helper()
	l := harness.New(t)
	t.Cleanup(func() {
		l.Try("class", "stop")
		logs, _ := filepath.Glob(filepath.Join(l.Dir, "seats", "*", "isrsim.log"))
		for _, path := range logs {
			if log, _ := os.ReadFile(path); bytes.Contains(log, []byte("DATA RACE")) || bytes.Contains(log, []byte("panic")) {
				t.Errorf("%s:\n%s", path, log)
			}
		}
	})
	args = append([]string{"class", "start", "--detach", "--web-port", freePort(t, first), "--ssh-port", strconv.Itoa(first + 50)}, args...)
	return room{l, harness.JSON[class.Roster](l, args...)}
}

func freePort(t testing.TB, first int) string {
	for port := first; port < first+50; port++ {
		if listener, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(port)); err == nil {
			listener.Close()
			return strconv.Itoa(port)
		}
	}
	t.Fatal("no free port")
	return ""
}

func (r room) instructorToken() string {
	_, token, _ := strings.Cut(r.Instructor, "token=")
	return token
}

func (r room) site() string {
	site, _, _ := strings.Cut(r.Instructor, "/?")
	return site
}

// asInstructor returns a seat with the instructor's token.
func (r room) asInstructor(seat class.Entry) class.Entry {
	seat.Token = r.instructorToken()
	return seat
}

func write(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// ask makes a request such as "GET /v1/status" under a base address.
func ask(t testing.TB, base, token, route, body string) (status int, answer string) {
	t.Helper()
	return askWith(t, http.DefaultClient, base, token, route, body)
}

func askWith(t testing.TB, client *http.Client, base, token, route, body string) (status int, answer string) {
	t.Helper()
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequestWithContext(t.Context(), method, base+path, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	request.Close = true
	request.Header.Set("Authorization", "Bearer "+token)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Isrsim-Role", "owner") // which is not for a caller to say
	response, err := client.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	content, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(content)
}

// do makes a trainee's request that has to succeed.
func do[T any](t testing.TB, seat class.Entry, route, body string) (out T) {
	t.Helper()
	status, answer := ask(t, seat.API, seat.Token, route, body)
	if err := json.Unmarshal([]byte(answer), &out); err != nil || status != http.StatusOK {
		t.Fatalf("%s: %d %s", route, status, answer)
	}
	return out
}

func dialSSH(t testing.TB, seat class.Entry) *ssh.Client {
	t.Helper()
	client, err := ssh.Dial("tcp", seat.SSH, &ssh.ClientConfig{
		User: "admin", Auth: []ssh.AuthMethod{ssh.Password(seat.SSHPrefix + "123456")}, HostKeyCallback: ssh.InsecureIgnoreHostKey(), //nolint:gosec // the test's own server
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { client.Close() })
	return client
}

func overSSH(t testing.TB, seat class.Entry, line string) string {
	t.Helper()
	session, err := dialSSH(t, seat).NewSession()
	if err != nil {
		t.Fatal(err)
	}
	output, err := session.CombinedOutput(line)
	if err != nil {
		t.Fatalf("%s: %v: %s", line, err, output)
	}
	return string(output)
}
