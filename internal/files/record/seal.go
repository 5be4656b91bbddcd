package record

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"os"
	"path/filepath"
	"sync"

	"github.com/isrsim/isrsim/internal/base/wholefile"
	"github.com/isrsim/isrsim/internal/sim/input"
)

// Key encrypts the inputs that hold a password which a switch needs in the clear. It stays in the lab's folder.
type Key struct {
	// Path is its file, which is made when the first password is recorded.
	Path string
}

const keyBytes = 32

// keyFiles keeps two goroutines from each making the key: the origin is stored while the lab already takes inputs.
var keyFiles sync.Mutex

func (k Key) cipher(create bool) (cipher.AEAD, error) {
	keyFiles.Lock()
	defer keyFiles.Unlock()
	secret, err := os.ReadFile(k.Path)
	if create && (err != nil || len(secret) != keyBytes) {
		secret = make([]byte, keyBytes)
		_, _ = rand.Read(secret) // it never fails
		err = os.MkdirAll(filepath.Dir(k.Path), 0o700)
		if err == nil {
			err = wholefile.Write(k.Path, secret, 0o600)
		}
	}
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(secret)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

// store returns an input as it is written. Without a key, the stand-ins are all that is kept.
func (k Key) store(in input.Entry) *Entry {
	e := &Entry{Entry: in}
	if in.Public != nil {
		e.Value, e.Concealed = in.Public, true
		if aead, err := k.cipher(true); err == nil {
			e.Sealed = aead.Seal(nil, nil, in.Value, nil)
		}
	}
	return e
}

// Restore returns an entry as it was given, or with stand-ins for its passwords if this key cannot open it.
func (k Key) Restore(e *Entry) (_ input.Entry, whole bool) {
	in := e.Entry
	if !e.Concealed {
		return in, true
	}
	if aead, err := k.cipher(false); err == nil {
		if value, err := aead.Open(nil, nil, e.Sealed, nil); err == nil {
			in.Value, in.Public = value, e.Value
			return in, true
		}
	}
	return in, false
}
