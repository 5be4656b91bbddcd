package termserver

import (
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/pkg/sftp"
	gossh "golang.org/x/crypto/ssh"

	"github.com/isrsim/isrsim/internal/flash"
)

func (f *fixture) admin() *gossh.Client {
	f.t.Helper()
	login, err := f.dialSSH("admin", gossh.Password("123456"), gossh.Config{})
	f.check(err)
	return login
}

func (f *fixture) sftpClient() *sftp.Client {
	f.t.Helper()
	client, err := sftp.NewClient(f.admin())
	f.check(err)
	return client
}

// scpClient starts the far side of `scp -O`.
func (f *fixture) scpClient(command string) *dialogue {
	f.t.Helper()
	login := f.admin()
	session, err := login.NewSession()
	f.check(err)
	in, _ := session.StdinPipe()
	out, _ := session.StdoutPipe()
	f.check(session.Start(command))
	return &dialogue{t: f.t, in: in, out: out, abort: login}
}

func TestSFTPChangesOnlyWhatItIsAskedTo(t *testing.T) {
	f := newFixture(t, "isr9024d-m", defaultLimits)
	client, area := f.sftpClient(), f.chassis.Files()
	patch := func(file *sftp.File) error {
		_, err := file.WriteAt([]byte("ab"), 2)
		return err
	}
	for _, c := range []struct {
		flags  int
		change func(*sftp.File) error
		want   string
	}{
		{os.O_RDWR, func(*sftp.File) error { return nil }, "012345"},
		{os.O_WRONLY, patch, "01ab45"},
		{os.O_WRONLY | os.O_TRUNC, patch, "\x00\x00ab"},
		{os.O_WRONLY | os.O_CREATE, func(file *sftp.File) error { return file.Truncate(3) }, "012"},
		{os.O_RDONLY, func(*sftp.File) error { return client.Truncate("file", 2) }, "01"},
	} {
		f.check(area.Write("file", []byte("012345")))
		file, err := client.OpenFile("file", c.flags)
		f.check(err)
		f.check(c.change(file))
		f.check(file.Close())
		if got, err := area.Read("file"); string(got) != c.want {
			t.Errorf("flags %#x left %q, want %q: %v", c.flags, got, c.want, err)
		}
	}
	if _, err := client.OpenFile("file", os.O_WRONLY|os.O_CREATE|os.O_EXCL); err == nil {
		t.Error("an exclusive create opened a file that exists")
	}
	if err := client.Truncate("file", 1<<40); err == nil || !strings.Contains(err.Error(), "at most 16 MiB") {
		t.Errorf("a size past the limit: %v", err)
	}
}

func TestAnIdleTransferIsEnded(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "isr9024d-m", defaultLimits)
	f.secure("idle-timeout set 1")
	d := f.scpClient("scp -t .")
	d.send("C0644 10 half\n01234")
	d.expectClose()
	f.eventually("the logout is logged", func() bool { return strings.Contains(f.run("event-log show"), "from scp 127.0.0.1: idle") })
	if files := f.run("file show"); !strings.Contains(files, "No files") {
		t.Error(files)
	}
}

func TestADownloadThatIsNotReadIsDropped(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "isr9024d-m", limits{connections: 1, login: time.Hour, stall: time.Second})
	f.check(f.chassis.Files().Write("large", make([]byte, 4<<20))) // more than an SSH window holds
	f.scpClient("scp -f large").send("\x00\x00")
	f.eventually("the client is dropped", func() bool { return f.clients() == 0 })
}

func TestFileServicesRunWithinALoginAndMayPanic(t *testing.T) {
	f := newFixture(t, "isr9024d-m", defaultLimits)
	f.check(f.loop.Do(func() {
		f.scp = func(channel transfer) error {
			if channel.command == "scp -broken" {
				panic("a fault in a file service, staged by the test")
			}
			_, err := io.WriteString(channel, string(channel.account.Level)+" "+channel.command)
			return err
		}
	}))
	for _, command := range []string{"scp -broken", "scp -t images"} {
		client, err := f.dialSSH("guest", gossh.Password("voltaire"), gossh.Config{})
		f.check(err)
		session, err := client.NewSession()
		f.check(err)
		if out, err := session.Output(command); (err == nil && string(out) == "guest "+command) == (command == "scp -broken") {
			t.Errorf("%s: %q, %v", command, out, err)
		}
	}
	if log := f.run("event-log show"); strings.Count(log, "guest logged out from scp") != 2 {
		t.Error(log)
	}
}

func TestAnUploadPastTheLimitLeavesNothing(t *testing.T) {
	f := newFixture(t, "isr9024d-m", defaultLimits)
	file, err := f.sftpClient().Create("huge")
	f.check(err)
	_, err = file.WriteAt([]byte("first"), 0)
	f.check(err)
	if _, err := file.WriteAt([]byte("x"), flash.MaxFileBytes); err == nil || !strings.Contains(err.Error(), "at most 16 MiB") {
		t.Errorf("a byte past the limit: %v", err)
	}
	if file.Close() == nil || !strings.Contains(f.run("file show"), "No files") {
		t.Error("the upload was kept")
	}
}
