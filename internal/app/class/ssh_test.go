package class

import (
	"bytes"
	"errors"
	"io"
	"net"
	"net/netip"
	"strings"
	"testing"

	gliderssh "github.com/gliderlabs/ssh"
	"golang.org/x/crypto/ssh"

	"github.com/isrsim/isrsim/internal/access/termserver"
	"github.com/isrsim/isrsim/internal/base/accept"
	"github.com/isrsim/isrsim/internal/base/labdir"
	"github.com/isrsim/isrsim/internal/flash"
)

func listenOnLoopback(t *testing.T) net.Listener {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	return listener
}

func TestGuardedSSHNeedsTheSeatsPrefixAndTheSwitchsPassword(t *testing.T) {
	keys := termserver.NewHostKeys(flash.Folder(t.TempDir()))
	inner, door := listenOnLoopback(t), listenOnLoopback(t)
	theSwitch := &gliderssh.Server{
		HostSigners: []gliderssh.Signer{keys.Signers()[0]},
		PasswordHandler: func(ctx gliderssh.Context, password string) bool {
			return ctx.User() == "admin" && password == "123456"
		},
		Handler: func(s gliderssh.Session) {
			_, _ = io.WriteString(s, "ran "+s.RawCommand())
			_ = s.Exit(3)
		},
	}
	go func() { _ = theSwitch.Serve(inner) }()
	go func() {
		for client := range accept.All(door) {
			go guardSSH(client, keys, "prefix", func() (net.Conn, error) { return net.Dial("tcp", inner.Addr().String()) })
		}
	}()
	logIn := func(password string) (*ssh.Client, error) {
		return ssh.Dial("tcp", door.Addr().String(), &ssh.ClientConfig{
			User: "admin", Auth: []ssh.AuthMethod{ssh.Password(password)},
			HostKeyCallback: ssh.FixedHostKey(keys.Signers()[0].PublicKey()), HostKeyAlgorithms: []string{ssh.KeyAlgoED25519},
		})
	}
	for _, wrong := range []string{"123456", "prefix", "prefix654321"} {
		if client, err := logIn(wrong); err == nil {
			client.Close()
			t.Errorf("%q lets in", wrong)
		}
	}
	client, err := logIn("prefix123456")
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	for range 20 {
		session, err := client.NewSession()
		if err != nil {
			t.Fatal(err)
		}
		output, err := session.Output("version show")
		if exit, exited := errors.AsType[*ssh.ExitError](err); string(output) != "ran version show" || !exited || exit.ExitStatus() != 3 {
			t.Fatalf("%q, %v", output, err)
		}
	}
}

// Nothing is bound here.
func TestBeyondLoopbackAClassNeedsTLSAndPrefixes(t *testing.T) {
	plan := Plan{Settings: Settings{Listen: netip.IPv4Unspecified()}}
	plan.enrol(Numbered(2))
	if _, err := plan.secure(); err == nil || !strings.Contains(err.Error(), "--tls-cert") {
		t.Errorf("without a certificate: %v", err)
	}
	if seats := plan.Roster().Seats; len(seats[0].SSHPrefix) != sshPrefixLength || seats[0].SSHPrefix == seats[1].SSHPrefix {
		t.Errorf("%+v", seats)
	}
}

func TestTheDoorKeepsTheHostKeyThatATraineeKnows(t *testing.T) {
	seat := labdir.Dir(t.TempDir())
	known := termserver.NewHostKeys(flash.Folder(seat.Path("keys"))).Signers()[0].PublicKey()
	for range 2 {
		if offered := doorKeys(seat).Signers()[0].PublicKey(); !bytes.Equal(offered.Marshal(), known.Marshal()) {
			t.Fatal("the door offers another key than the switch did")
		}
	}
}
