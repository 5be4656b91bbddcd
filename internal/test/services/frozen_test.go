package services

import (
	"bytes"
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"

	"github.com/isrsim/isrsim/internal/test/harness"
)

const (
	version1 = "testdata/version1"
	// frozenReceiver is where the frozen settings send traps and syslog. The copy names the test's own socket instead.
	frozenReceiver = "127.0.0.1:56222"
)

func TestVersion1FilesStillOpen(t *testing.T) {
	t.Parallel()
	receiver, received := udpReceiver(t)
	frozen := func(name string) []byte {
		data, err := os.ReadFile(filepath.Join(version1, name))
		if err != nil {
			t.Fatal(err)
		}
		return bytes.ReplaceAll(data, []byte(frozenReceiver), []byte(receiver))
	}
	l := harness.New(t)
	if err := fs.WalkDir(os.DirFS(version1+"/lab"), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir():
			return os.MkdirAll(filepath.Join(l.Dir, name), 0o700)
		}
		return os.WriteFile(filepath.Join(l.Dir, name), frozen("lab/"+name), 0o600)
	}); err != nil {
		t.Fatal(err)
	}
	hostKeys := storeHostKeys(t, filepath.Join(l.Dir, "keys"))
	if started := l.Try("up", "--detach", "isr9024d-m", "--clock", "manual"); started.Status != 0 || strings.Contains(started.Stderr, "was not used") {
		t.Fatalf("%+v", started)
	}

	shown := rowsOf(switchCLI(l, "running-config show", "software-bank show", "firmware-version show", "neighbors show", "event-log show all",
		"config", "security", "user show", "ssh-key show"))
	for _, row := range rowsOf(string(frozen("shown.txt"))) {
		if !slices.Contains(shown, row) {
			t.Errorf("lost: %s", row)
		}
	}

	// What no view shows is tried out.
	access := l.Status().Chassis[0]
	logins := [][2]string{{"ops", "their secret"}, {"admin", "123456"}, {"enable", "voltaire"}}
	for index, key := range hostKeys {
		logInToHost(t, access.SSH, key, logins[index][0], logins[index][1])
	}
	const engineBoots = ".1.3.6.1.6.3.10.2.1.2.0"
	harness.Contains(t, agent{t, access.SNMP}.ask("snmpget", nocByV3, engineBoots), "INTEGER: 2")
	switchCLI(l, "port disable 12")
	received.await(t, "noc-traps", "<156>Feb  3 ", "core-1 link-down: sw1/12")
	harness.Contains(t, l.Try("cli", "sw1", "update software s3.5.0.img").Stderr, "ISR 9024D-M software 3.5.0 build 512")
	harness.Contains(t, switchCLI(l, "running-config export again", "file show"), "ISR 9024D-M chip firmware 1.2.3")
	again, _ := os.ReadFile(flashFile(t, l, "files/again"))
	harness.Contains(t, string(again), `"m_key": 4660`, `"sm_key": 22136`, `"sa_key": 48879`)

	// The export has the two settings that could not be off in the lab itself.
	imported := rowsOf(switchCLI(l, "running-config import quiet", "y", "running-config show"))
	harness.Contains(t, strings.Join(imported, "\n"), "sm.enabled = false", "snmp.enabled = false", "name = core-1")
}

// hostKeyVersion1 is a host key's file, around the key in OpenSSH's own format. It is as frozen as the files.
const hostKeyVersion1 = `{
  "format": "isrsim-host-key",
  "version": 1,
  "data": %q
}
`

// storeHostKeys makes the files anew, so that the repository holds no private key.
func storeHostKeys(t *testing.T, dir string) (public []ssh.PublicKey) {
	t.Helper()
	_, edwards, edwardsErr := ed25519.GenerateKey(rand.Reader)
	nist, nistErr := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	old, oldErr := rsa.GenerateKey(rand.Reader, 2048)
	if err := errors.Join(edwardsErr, nistErr, oldErr, os.MkdirAll(dir, 0o700)); err != nil {
		t.Fatal(err)
	}
	for name, key := range map[string]crypto.Signer{"ssh-host-ed25519.json": edwards, "ssh-host-ecdsa.json": nist, "ssh-host-rsa.json": old} {
		block, blockErr := ssh.MarshalPrivateKey(key, "")
		shown, shownErr := ssh.NewPublicKey(key.Public())
		if err := errors.Join(blockErr, shownErr); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(dir, name), fmt.Appendf(nil, hostKeyVersion1, pem.EncodeToMemory(block)), 0o600); err != nil {
			t.Fatal(err)
		}
		public = append(public, shown)
	}
	return public
}

// rowsOf returns the lines of some views without what depends on the widths of their columns.
func rowsOf(views string) (rows []string) {
	for line := range strings.Lines(views) {
		if !strings.HasPrefix(line, "--") {
			rows = append(rows, strings.Join(strings.Fields(line), " "))
		}
	}
	return rows
}

// logInToHost fails unless the server proves that it has the host key.
func logInToHost(t *testing.T, address string, key ssh.PublicKey, user, password string) {
	t.Helper()
	client, err := ssh.Dial("tcp", address, &ssh.ClientConfig{
		User: user, Auth: []ssh.AuthMethod{ssh.Password(password)}, Timeout: harness.Patience,
		HostKeyCallback: ssh.FixedHostKey(key), HostKeyAlgorithms: []string{key.Type()},
	})
	if err != nil {
		t.Fatalf("%s, with the %s host key: %v", user, key.Type(), err)
	}
	client.Close()
}
