package flash

import (
	"errors"
	"fmt"
	"io/fs"
	"sync"

	"github.com/isrsim/isrsim/internal/base/text"
)

// The limits of a file area (assumed).
const (
	MaxFileBytes = 16 << 20
	MaxAreaBytes = 64 << 20
	maxFiles     = 32
)

var ErrTooLarge = fmt.Errorf("a file may have at most %d MiB", MaxFileBytes>>20)

var fileName = text.Pattern(`^[A-Za-z0-9][A-Za-z0-9._+-]{0,99}$`)

// Area is the one folder of a store in which users keep files. No name leads
// out of it. It is safe for concurrent use.
type Area struct {
	store  Store
	folder string
	mutex  sync.Mutex
}

func NewArea(store Store, folder string) *Area { return &Area{store: store, folder: folder} }

// CheckName says why a file cannot have the name, or returns nil.
func CheckName(name string) error {
	if !fileName().MatchString(name) {
		return fmt.Errorf("%.120q cannot name a file: the file area has no folders, and a name is up to 100 letters, digits and . _ + -, the first a letter or digit", name)
	}
	return nil
}

// NoFileError is about a file that an area does not hold.
type NoFileError struct{ Name string }

func (e NoFileError) Error() string { return "there is no file " + e.Name }
func (e NoFileError) Unwrap() error { return fs.ErrNotExist }

// use runs an operation on a file that has to exist.
func (a *Area) use(name string, operation func(path string) error) error {
	if err := CheckName(name); err != nil {
		return err
	}
	err := operation(a.folder + "/" + name)
	switch {
	case err == nil:
		return nil
	case errors.Is(err, fs.ErrNotExist):
		return NoFileError{name}
	}
	return fmt.Errorf("%s: %w", name, rootCause(err))
}

// List returns the files in order of name.
func (a *Area) List() ([]Entry, error) {
	entries, err := a.store.List(a.folder)
	return entries, rootCause(err)
}

func (a *Area) Read(name string) (data []byte, err error) {
	err = a.use(name, func(path string) (err error) {
		data, err = a.store.Read(path)
		return err
	})
	return data, err
}

func (a *Area) Remove(name string) error { return a.use(name, a.store.Remove) }

// Rename replaces any file of the new name.
func (a *Area) Rename(from, to string) error {
	if err := CheckName(to); err != nil {
		return err
	}
	return a.use(from, func(path string) error { return a.store.Rename(path, a.folder+"/"+to) })
}

// Sync returns once the changes so far would outlast a crash.
func (a *Area) Sync() error { return a.store.Sync() }

// Admits says why a file of this name and size cannot be written now, or returns nil.
func (a *Area) Admits(name string, bytes int64) error {
	if err := CheckName(name); err != nil {
		return err
	}
	if bytes > MaxFileBytes {
		return ErrTooLarge
	}
	entries, err := a.List()
	files := 1
	for _, entry := range entries {
		if entry.Name != name {
			files, bytes = files+1, bytes+entry.Bytes
		}
	}
	if files > maxFiles || bytes > MaxAreaBytes {
		return fmt.Errorf("the file area is full: it holds %d files and %d MiB; delete a file first", maxFiles, MaxAreaBytes>>20)
	}
	return err
}

// Write makes or replaces a file, whole or not at all.
func (a *Area) Write(name string, data []byte) error {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if err := a.Admits(name, int64(len(data))); err != nil {
		return err
	}
	return writeFailure(a.store.Write(a.folder+"/"+name, data))
}
