package flash

import (
	"net/url"
	"path"
	"strings"
)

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
