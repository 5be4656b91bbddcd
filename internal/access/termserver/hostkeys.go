package termserver

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"log"
	"strings"
	"sync"

	"golang.org/x/crypto/ssh"

	"github.com/isrsim/isrsim/internal/flash"
)

const rsaBits = 2048

// HostKeys are the keys by which a lab's switches are known. Each is made when
// a client first needs it, which keeps that out of the lab's start.
type HostKeys struct {
	ed25519, ecdsa func() ssh.Signer
	// rsa is only for old clients.
	rsa func() ssh.Signer
}

// NewHostKeys returns the keys that a store holds, or will hold.
func NewHostKeys(store flash.Store) *HostKeys {
	stored := func(kind string, generate func() (crypto.Signer, error)) func() ssh.Signer {
		return sync.OnceValue(func() ssh.Signer { return hostKey(store, kind, generate) })
	}
	return &HostKeys{
		ed25519: stored("ed25519", func() (crypto.Signer, error) {
			_, key, err := ed25519.GenerateKey(rand.Reader)
			return key, err
		}),
		ecdsa: stored("ecdsa", func() (crypto.Signer, error) { return ecdsa.GenerateKey(elliptic.P256(), rand.Reader) }),
		rsa:   stored("rsa", func() (crypto.Signer, error) { return rsa.GenerateKey(rand.Reader, rsaBits) }),
	}
}

// Signers returns the keys that every client is offered.
func (k *HostKeys) Signers() []ssh.Signer { return []ssh.Signer{k.ed25519(), k.ecdsa()} }

func (k *HostKeys) fingerprints() (string, error) {
	var lines []string
	for _, signer := range k.Signers() {
		lines = append(lines, ssh.FingerprintSHA256(signer.PublicKey())+" "+signer.PublicKey().Type())
	}
	return strings.Join(lines, "\n"), nil
}

// hostKey reports a file that cannot be read or written, and goes on with a new key.
func hostKey(store flash.Store, kind string, generate func() (crypto.Signer, error)) (signer ssh.Signer) {
	file := &flash.File{Store: store, Name: "ssh-host-" + kind + ".json", Format: flash.Format{Name: "isrsim-host-key", Version: 1}}
	if err := file.Load(func(data []byte) (err error) {
		var encoded string
		err = json.Unmarshal(data, &encoded)
		if err == nil {
			signer, err = ssh.ParsePrivateKey([]byte(encoded))
		}
		return err
	}); err != nil {
		log.Print(err)
	} else if signer != nil {
		return signer
	}
	key := must(generate())
	if err := flash.Save(file, string(pem.EncodeToMemory(must(ssh.MarshalPrivateKey(key, ""))))); err != nil {
		log.Printf("the SSH host key will change at the next start: %v", err)
	}
	return must(ssh.NewSignerFromSigner(key))
}

// must is for calls that fail only for a kind or size of key that is not used here.
func must[T any](value T, err error) T {
	if err != nil {
		panic(fmt.Errorf("making a host key: %w", err))
	}
	return value
}
