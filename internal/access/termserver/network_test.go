package termserver

import (
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/crypto/bcrypt"
	gossh "golang.org/x/crypto/ssh"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/flash"
	"github.com/isrsim/isrsim/internal/lab"
)

func TestLoginsEndWithTheirWayIn(t *testing.T) {
	f := newFixture(t, "isr9096", defaultLimits)
	both := func() []*dialogue {
		overSSH, _ := f.shell()
		return []*dialogue{overSSH, f.dial(f.telnetAddress).logIn("guest", "voltaire", "> ")}
	}
	logins := both()
	f.act(func(l *lab.Lab) (string, error) { return l.Pull("sw1/smb1") })
	for _, d := range logins {
		d.expectClose()
	}

	logins = both() // the standby has taken over
	f.act(func(l *lab.Lab) (string, error) { return l.Pull("sw1/sctrl") })
	for _, d := range logins {
		d.expectClose()
	}
	for _, address := range []string{f.sshAddress, f.telnetAddress} {
		if said := f.dial(address).expectClose(); said != "" {
			t.Errorf("without its sCTRL the switch said %q", said)
		}
	}
	f.act(func(l *lab.Lab) (string, error) { return l.Insert("sw1/sctrl", lab.Insertion{}) })

	logins = both()
	f.secure("telnetd set disable")
	logins[1].expectClose()
	if said := f.dial(f.telnetAddress).expectClose(); said != "" {
		t.Errorf("telnet is off, and said %q", said)
	}
	logins[0].send("version show\r")
	logins[0].expect("build Id")
}

func TestIdleLogoutAndWrongPasswords(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "isr9024d-m", defaultLimits)
	d := f.dial(f.telnetAddress)
	for _, user := range []string{"admin", "guest", "nobody"} {
		d.logIn(user, "wrong", "Login incorrect")
	}
	d.expectClose()

	f.secure("idle-timeout set 1")
	d, _ = f.shell()
	if said := d.expectClose(); !strings.Contains(said, "idle for 1s") {
		t.Errorf("said %q", said)
	}
	if log := f.run("event-log show kind login"); !strings.Contains(log, "admin logged out from ssh 127.0.0.1: idle") {
		t.Error(log)
	}
}

func TestFactoryPasswordsShutAGuardedListener(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "isr9024d-m", defaultLimits)
	guarded := f.listen()
	guarded.NeedsOwnPasswords = true
	go f.ServeTelnet(guarded)
	f.secure("user delete guest", "user delete admin")
	if said := f.dial(guarded.Addr().String()).expectClose(); said != "" {
		t.Errorf("said %q", said)
	}
	// The cheapest hash, as a lab file might give it: the usual one takes seconds under the race detector.
	hash, err := bcrypt.GenerateFromPassword([]byte("our own"), bcrypt.MinCost)
	f.check(err)
	f.act(func(*lab.Lab) (string, error) {
		return "", f.chassis.Configure(func(config *chassis.Config) error {
			config.Access.Accounts[0].Password = string(hash)
			return nil
		})
	})
	f.dial(guarded.Addr().String()).logIn("enable", "our own", "# ")
}

func TestPastedBlocksNoiseAndCtrlC(t *testing.T) {
	f := newFixture(t, "isr9024d-m", defaultLimits)
	d, session := f.shell()
	for size := range 5 {
		f.check(session.WindowChange(24+size, 80))
	}
	d.send("enable\nvoltaire\n" + strings.Repeat("version show\r\n", 200) + "event-log follow\n")
	if seen := d.expect("Ctrl-C stops."); strings.Count(seen, "build Id") != 200 || strings.Contains(seen, "voltaire") || strings.Contains(seen, "\r\r") {
		t.Errorf("a pasted block printed %q", seen)
	}
	d.send("typed ahead\x03exit\r")
	if seen := d.expect("> "); strings.Contains(seen, "ahead") {
		t.Errorf("Ctrl-C kept what was typed before it: %q", seen)
	}

	noise := make([]byte, 32<<10)
	_, _ = rand.NewChaCha8([32]byte{1}).Read(noise)
	// Without the keys that would log out.
	keys := strings.NewReplacer("\x04", "", "\x03", "", "\t", "").Replace(string(noise))
	go func() { _, _ = io.WriteString(d.in, keys+"\r\rversion show\r") }()
	if seen := d.expect("build Id"); strings.ContainsAny(seen, "\x1b\x00\x07") {
		t.Error("noise came back as control characters")
	}
	garbled := f.dial(f.sshAddress)
	_, _ = garbled.in.Write(noise) // the switch may hang up before the end
	garbled.expectClose()
}

func TestCtrlDDeclinesAQuestion(t *testing.T) {
	f := newFixture(t, "isr9024d-m", defaultLimits)
	d := f.dial(f.telnetAddress).logIn("enable", "voltaire", "# ")
	d.send("reload\r\x04")
	if said := d.expect("# "); !strings.Contains(said, "not answered; nothing was changed") {
		t.Errorf("said %q", said)
	}
	d.send("version show\r")
	d.expect("build Id")
}

func TestHalfOpenConnectionsLockNobodyOut(t *testing.T) {
	f := newFixture(t, "isr9024d-m", limits{connections: 2, login: time.Hour, stall: time.Hour})
	// One after the other, or the two listeners might admit them in either order.
	silent := []*dialogue{f.dial(f.sshAddress), nil}
	silent[0].expect("SSH-2.0")
	silent[1] = f.dial(f.telnetAddress)
	silent[1].expect("login: ")
	for _, d := range silent {
		f.shell()
		d.expectClose()
		f.eventually("the dropped client is forgotten", func() bool { return f.clients() == 2 })
	}
	if said := f.dial(f.sshAddress).expectClose(); said != "" {
		t.Errorf("beyond the limit the switch said %q", said)
	}

	f = newFixture(t, "isr9024d-m", limits{connections: 2, login: 50 * time.Millisecond, stall: time.Hour})
	f.dial(f.sshAddress).expectClose()
	f.dial(f.telnetAddress).expectClose()
}

func TestAttemptsLeaveTheQueueWithTheirClients(t *testing.T) {
	t.Parallel()
	// Their penalties would add up to well over the test's patience.
	const pollers = 20
	f := newFixture(t, "isr9024d-m", defaultLimits)
	var sockets []net.Conn
	var asked sync.WaitGroup
	for range pollers {
		socket, err := net.Dial("tcp", f.sshAddress)
		f.check(err)
		sockets = append(sockets, socket)
		asked.Add(1)
		stale := gossh.PasswordCallback(func() (string, error) { asked.Done(); return "stale", nil })
		go func() {
			_, _, _, _ = gossh.NewClientConn(socket, "", &gossh.ClientConfig{User: "admin", Auth: []gossh.AuthMethod{stale}, HostKeyCallback: gossh.InsecureIgnoreHostKey()})
		}()
	}
	asked.Wait()
	f.eventually("two have had their turn", func() bool { return strings.Count(f.run("event-log show match wrong"), "wrong password") >= 2 })
	for _, socket := range sockets {
		socket.Close()
	}
	f.eventually("they are forgotten", func() bool { return f.clients() == 0 })
	f.shell()
}

func (f *fixture) clients() int {
	f.connections.mutex.Lock()
	defer f.connections.mutex.Unlock()
	return f.connections.count
}

func TestAClientThatStopsReadingIsDroppedAlone(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "isr9024d-m", limits{connections: 2, login: time.Hour, stall: time.Second})
	other, _ := f.shell()
	deaf, _ := f.shell()
	// More output than an SSH window holds.
	go func() { _, _ = io.WriteString(deaf.in, strings.Repeat("help\r", 4000)) }()
	f.eventually("the client is dropped", func() bool { return f.clients() == 1 })
	other.send("sessions show\r")
	other.expect("(this one)")
}

func TestHangingUpLeavesNothingBehind(t *testing.T) {
	f := newFixture(t, "isr9024d-m", defaultLimits)
	before := runtime.NumGoroutine()
	for range 5 {
		overSSH, _ := f.shell()
		for _, d := range []*dialogue{overSSH, f.dial(f.telnetAddress).logIn("guest", "voltaire", "> ")} {
			d.send("event-log follow kind none\r")
			d.expect("Ctrl-C stops.")
			d.abort.Close()
		}
	}
	f.eventually("all sessions have ended", func() bool { return strings.Count(f.run("sessions show"), "127.0.0.1") == 0 })
	f.eventually("their goroutines have ended", func() bool { return runtime.NumGoroutine() <= before })
}

func TestOldAlgorithmsAreAnOptIn(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "isr9024d-m", defaultLimits)
	old := gossh.Config{KeyExchanges: []string{gossh.InsecureKeyExchangeDH1SHA1}, Ciphers: []string{gossh.InsecureCipherAES128CBC}}
	if _, err := f.dialSSH("admin", gossh.Password("123456"), old); err == nil {
		t.Error("old algorithms work from the factory")
	}
	f.secure("sshd legacy set enable")
	_, err := f.dialSSH("admin", gossh.Password("123456"), old)
	f.check(err)
}

func TestADamagedHostKeyIsKept(t *testing.T) {
	store := &flash.Mirror{}
	first := func() string { return gossh.FingerprintSHA256(NewHostKeys(store).Signers()[0].PublicKey()) }
	original := first()
	if first() != original {
		t.Fatal("the host key changed")
	}
	_ = store.Write("ssh-host-ed25519.json", []byte("{"))
	replacement := first()
	if kept, _ := store.Read("ssh-host-ed25519.json.kept-1"); string(kept) != "{" || replacement == original || first() != replacement {
		t.Errorf("kept %q", kept)
	}
}

// BenchmarkThousandLogins holds 1,000 SSH logins, and times commands on each in turn, eight at a time.
// Its memory figure includes the clients.
func BenchmarkThousandLogins(b *testing.B) {
	const logins, typists = 1000, 8
	f := newFixture(b, "isr9288", defaultLimits)
	var before, after runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&before)
	shells := make([]*dialogue, logins)
	for index := range shells {
		shells[index], _ = f.shell()
	}
	runtime.GC()
	runtime.ReadMemStats(&after)
	commands := []string{"version show\r", "port show line3\r", "sm-info show\r", "temperature show\r"}
	var took []time.Duration
	for b.Loop() {
		round := make([]time.Duration, logins)
		var group sync.WaitGroup
		for typist := range typists {
			group.Go(func() {
				for index := typist; index < logins; index += typists {
					start := time.Now()
					shells[index].send(commands[index/typists%len(commands)])
					shells[index].expect("> ")
					round[index] = time.Since(start)
				}
			})
		}
		group.Wait()
		took = append(took, round...)
	}
	slices.Sort(took)
	b.ReportMetric(took[len(took)*99/100].Seconds()*1000, "p99-ms")
	b.ReportMetric(float64(after.HeapInuse+after.StackInuse-before.HeapInuse-before.StackInuse)/logins/1024, "KiB/login")
}

func TestAConnectionHasALimitedNumberOfSessionsAndNoOtherChannel(t *testing.T) {
	f := newFixture(t, "isr9024d-m", defaultLimits)
	client := f.admin()
	if _, _, err := client.OpenChannel("x11", nil); err == nil {
		t.Error("a channel of another type was opened")
	}
	var last *gossh.Session
	for range maxChannels {
		session, err := client.NewSession()
		f.check(err)
		last = session
	}
	if _, err := client.NewSession(); err == nil || !strings.Contains(err.Error(), "at most 10 sessions") {
		t.Errorf("a session too many: %v", err)
	}
	if last.RequestSubsystem("netconf") == nil {
		t.Error("an unknown subsystem was granted")
	}
	if exit, failed := errors.AsType[*gossh.ExitError](last.Run("no such command")); !failed || exit.ExitStatus() != 1 {
		t.Errorf("a wrong command ended with %v", exit)
	}
	f.eventually("its place is free again", func() bool {
		session, err := client.NewSession()
		return err == nil && session.Run("version show") == nil
	})
}
