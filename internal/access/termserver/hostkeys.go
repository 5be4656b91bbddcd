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

	"github.com/gliderlabs/ssh"
	gossh "golang.org/x/crypto/ssh"

	"github.com/isrsim/isrsim/internal/flash"
)

const rsaBits = 2048

// HostKeys are the keys by which a lab's switches are known. Each is made when
// a client first needs it, which keeps that out of the lab's start.
type HostKeys struct {
	modern, old func() []ssh.Signer
}

// NewHostKeys returns the keys that a store holds, or will hold.
func NewHostKeys(store flash.Store) *HostKeys {
	keys := &HostKeys{}
	keys.modern = sync.OnceValue(func() []ssh.Signer {
		return []ssh.Signer{
			hostKey(store, "ed25519", func() (crypto.Signer, error) {
				_, key, err := ed25519.GenerateKey(rand.Reader)
				return key, err
			}),
			hostKey(store, "ecdsa", func() (crypto.Signer, error) { return ecdsa.GenerateKey(elliptic.P256(), rand.Reader) }),
		}
	})
	keys.old = sync.OnceValue(func() []ssh.Signer {
		key := hostKey(store, "rsa", func() (crypto.Signer, error) { return rsa.GenerateKey(rand.Reader, rsaBits) })
		return append([]ssh.Signer{key}, keys.modern()...)
	})
	return keys
}

func (k *HostKeys) signers(legacy bool) []ssh.Signer {
	if legacy {
		return k.old()
	}
	return k.modern()
}

func (k *HostKeys) fingerprints() (string, error) {
	var lines []string
	for _, signer := range k.modern() {
		lines = append(lines, gossh.FingerprintSHA256(signer.PublicKey())+" "+signer.PublicKey().Type())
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
			signer, err = gossh.ParsePrivateKey([]byte(encoded))
		}
		return err
	}); err != nil {
		log.Print(err)
	} else if signer != nil {
		return signer
	}
	key := must(generate())
	if err := flash.Save(file, string(pem.EncodeToMemory(must(gossh.MarshalPrivateKey(key, ""))))); err != nil {
		log.Printf("the SSH host key will change at the next start: %v", err)
	}
	return must(gossh.NewSignerFromSigner(key))
}

// must is for calls that fail only for a kind or size of key that is not used here.
func must[T any](value T, err error) T {
	if err != nil {
		panic(fmt.Errorf("making a host key: %w", err))
	}
	return value
}
