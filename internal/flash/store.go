// Package flash is a switch's non-volatile memory: a few named files, on disk
// or in memory, and the versioned documents kept in them.
package flash

import (
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"strings"
	"time"
)

// Store holds files by slash-separated names. It is safe for concurrent use.
type Store interface {
	// Read fails with fs.ErrNotExist for a file that was never written.
	Read(name string) ([]byte, error)
	// Write replaces a file whole: after a failure or a crash it holds the old data or the new.
	Write(name string, data []byte) error
	// Append may leave a part of data behind in a crash.
	Append(name string, data []byte) error
	Rename(from, to string) error
	Remove(name string) error
	// List returns a folder's files in order of name. The top folder is ".".
	List(folder string) ([]Entry, error)
	// Sync returns once all changes so far would outlast a crash. Call it outside the model's goroutine.
	Sync() error
	// Place says for people where the files are.
	Place() string
}

type Entry struct {
	Name     string    `json:"name"`
	Bytes    int64     `json:"bytes"`
	Modified time.Time `json:"modified"`
}

// CheckPath refuses a name that would lead out of a store's folder, or that is not in its shortest form.
func CheckPath(name string) error {
	if !fs.ValidPath(name) || name == "." {
		return fmt.Errorf("the file %.80q would lie outside the lab's flash", name)
	}
	return nil
}

// sub is one folder of a store.
type sub struct {
	Store
	folder string
}

// Sub returns the store of one switch, whatever characters its name has.
func Sub(store Store, name string) Store {
	return sub{store, strings.ReplaceAll(url.PathEscape(strings.ToLower(name)), ".", "%2E")}
}

func (s sub) path(name string) string { return path.Join(s.folder, name) }

func (s sub) Read(name string) ([]byte, error)      { return s.Store.Read(s.path(name)) }
func (s sub) Write(name string, data []byte) error  { return s.Store.Write(s.path(name), data) }
func (s sub) Append(name string, data []byte) error { return s.Store.Append(s.path(name), data) }
func (s sub) Rename(from, to string) error          { return s.Store.Rename(s.path(from), s.path(to)) }
func (s sub) Remove(name string) error              { return s.Store.Remove(s.path(name)) }
func (s sub) List(folder string) ([]Entry, error)   { return s.Store.List(s.path(folder)) }
func (s sub) Place() string                         { return path.Join(s.Store.Place(), s.folder) }
