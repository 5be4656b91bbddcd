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

// sealIf encrypts data that holds a password. It returns nil for other data, and if there is no key to be had.
func (k Key) sealIf(holdsPassword bool, data []byte) []byte {
	if !holdsPassword || k.Path == "" {
		return nil
	}
	aead, err := k.cipher(true)
	if err != nil {
		return nil
	}
	return aead.Seal(nil, nil, data, nil)
}

func (k Key) open(sealed []byte) (data []byte, opened bool) {
	aead, err := k.cipher(false)
	if err == nil {
		data, err = aead.Open(nil, nil, sealed, nil)
	}
	return data, err == nil
}

// store returns an input as it is written. Without a key, the stand-ins are all that is kept.
func (k Key) store(in input.Entry) *Entry {
	e := &Entry{Entry: in, Concealed: in.Public != nil}
	e.Sealed = k.sealIf(e.Concealed, in.Value)
	if e.Concealed {
		e.Value = in.Public
	}
	return e
}

// Restore returns an entry as it was given, or with stand-ins for its passwords if this key cannot open it.
func (k Key) Restore(e *Entry) (_ input.Entry, whole bool) {
	in := e.Entry
	if !e.Concealed {
		return in, true
	}
	value, whole := k.open(e.Sealed)
	if whole {
		in.Value, in.Public = value, e.Value
	}
	return in, whole
}
