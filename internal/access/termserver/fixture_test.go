package termserver

import (
	"bytes"
	"context"
	"io"
	"net"
	"strings"
	"testing"
	"time"

	gossh "golang.org/x/crypto/ssh"

	"github.com/isrsim/isrsim/cli/voltaire"
	"github.com/isrsim/isrsim/internal/flash"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/labtest"
	"github.com/isrsim/isrsim/internal/sim/loop"
)

const patience = time.Minute

// fixture is a settled switch on a manual clock, listening on loopback.
type fixture struct {
	*Server
	t                         testing.TB
	room                      labtest.Room
	sshAddress, telnetAddress string
}

func newFixture(t testing.TB, preset string, limited limits) *fixture {
	t.Helper()
	f := &fixture{t: t, room: labtest.Preset(t, preset, lab.Options{})}
	world := loop.Start(f.room.Clock, loop.Manual)
	t.Cleanup(world.Stop)
	ctx, cancel := context.WithCancel(context.Background())
	t.Cleanup(cancel)
	var err error
	f.Server, err = New(ctx, world, f.room.AllChassis()[0], voltaire.CLI)
	if err != nil {
		t.Fatal(err)
	}
	f.limits = limited
	ssh, telnet := f.listen(), f.listen()
	f.sshAddress, f.telnetAddress = ssh.Addr().String(), telnet.Addr().String()
	go f.ServeSSH(ssh, NewHostKeys(&flash.Mirror{}))
	go f.ServeTelnet(telnet)
	return f
}

func (f *fixture) listen() Listener {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	f.check(err)
	f.t.Cleanup(func() { listener.Close() })
	return Listener{Listener: listener}
}

func (f *fixture) check(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

// act does something in the room, and lets the lab settle.
func (f *fixture) act(action func(*lab.Lab) (string, error)) {
	f.t.Helper()
	_, err := loop.Get(f.loop, func() (string, error) { return action(f.room.Lab) })
	f.check(err)
	f.check(f.loop.Settle(f.t.Context(), time.Hour))
}

func (f *fixture) run(lines ...string) string {
	f.t.Helper()
	var out strings.Builder
	f.check(f.cli.Run(f.t.Context(), "enable", "test", lines, &out))
	return out.String()
}

func (f *fixture) secure(lines ...string) { f.run(append([]string{"config", "security"}, lines...)...) }

func (f *fixture) eventually(what string, condition func() bool) {
	f.t.Helper()
	for deadline := time.Now().Add(patience); !condition(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			f.t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func (f *fixture) dialSSH(user string, auth gossh.AuthMethod, algorithms gossh.Config) (*gossh.Client, error) {
	client, err := gossh.Dial("tcp", f.sshAddress, &gossh.ClientConfig{
		Config: algorithms, User: user, Auth: []gossh.AuthMethod{auth}, HostKeyCallback: gossh.InsecureIgnoreHostKey(), Timeout: patience,
	})
	if err == nil {
		f.t.Cleanup(func() { client.Close() })
	}
	return client, err
}

// shell logs in over SSH as admin, up to the first prompt.
func (f *fixture) shell() (*dialogue, *gossh.Session) {
	f.t.Helper()
	client, err := f.dialSSH("admin", gossh.Password("123456"), gossh.Config{})
	f.check(err)
	session, err := client.NewSession()
	f.check(err)
	in, _ := session.StdinPipe()
	out, _ := session.StdoutPipe()
	f.check(session.RequestPty("vt100", 24, 80, nil))
	f.check(session.Shell())
	d := &dialogue{t: f.t, in: in, out: out, abort: client}
	d.expect("> ")
	return d, session
}

func (f *fixture) dial(address string) *dialogue {
	f.t.Helper()
	socket, err := net.Dial("tcp", address)
	f.check(err)
	return f.over(socket)
}

func (f *fixture) over(line io.ReadWriteCloser) *dialogue {
	f.t.Cleanup(func() { line.Close() })
	return &dialogue{t: f.t, in: line, out: line, abort: line}
}

// dialogue is the client's side of a terminal.
type dialogue struct {
	t      testing.TB
	in     io.Writer
	out    io.Reader
	abort  io.Closer
	unread []byte
}

func (d *dialogue) send(keys string) {
	d.t.Helper()
	if _, err := io.WriteString(d.in, keys); err != nil {
		d.t.Fatal(err)
	}
}

// expect returns all up to the end of some text.
func (d *dialogue) expect(text string) string {
	d.t.Helper()
	defer time.AfterFunc(patience, func() { d.abort.Close() }).Stop()
	buffer := make([]byte, 4096)
	for {
		if before, after, found := bytes.Cut(d.unread, []byte(text)); found {
			d.unread = after
			return string(before) + text
		}
		n, err := d.out.Read(buffer)
		d.unread = append(d.unread, buffer[:n]...)
		if err != nil && n == 0 {
			d.t.Fatalf("waiting for %q: %v, after %.2000q", text, err, d.unread)
		}
	}
}

// expectClose returns what came before the far side hung up.
func (d *dialogue) expectClose() string {
	d.t.Helper()
	late := time.AfterFunc(patience, func() { d.abort.Close() })
	rest, _ := io.ReadAll(d.out) // a reset is a close too
	if !late.Stop() {
		d.t.Fatalf("still open after %.2000q", rest)
	}
	return string(d.unread) + string(rest)
}

func (d *dialogue) logIn(user, password, prompt string) *dialogue {
	d.t.Helper()
	d.expect("login: ")
	d.send(user + "\r")
	d.expect("Password: ")
	d.send(password + "\r")
	d.expect(prompt)
	return d
}
