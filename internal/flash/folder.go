package flash

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/isrsim/isrsim/internal/base/wholefile"
)

// Folder is a Store in a folder on disk, which is made at the first write.
type Folder string

func (f Folder) Place() string { return string(f) }

// Sync has nothing to wait for: every write has waited for the disk itself.
func (Folder) Sync() error { return nil }

func (f Folder) path(name string) string { return filepath.Join(string(f), filepath.FromSlash(name)) }

func (f Folder) Read(name string) ([]byte, error) { return os.ReadFile(f.path(name)) }
func (f Folder) Rename(from, to string) error     { return os.Rename(f.path(from), f.path(to)) }
func (f Folder) Remove(name string) error         { return os.Remove(f.path(name)) }

// Write is not to be called for one name twice at once.
func (f Folder) Write(name string, data []byte) error {
	draft, err := f.begin(name, "", data)
	if err != nil {
		return err
	}
	return draft.Commit()
}

func (f Folder) begin(name, suffix string, data []byte) (wholefile.Draft, error) {
	if err := os.MkdirAll(filepath.Dir(f.path(name)), 0o700); err != nil {
		return wholefile.Draft{}, err
	}
	return wholefile.Begin(f.path(name), suffix, data)
}

func (f Folder) Append(name string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(f.path(name)), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(f.path(name), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err == nil {
		err = file.Sync()
	}
	return cmp.Or(err, file.Close())
}

func (f Folder) List(folder string) (entries []Entry, _ error) {
	found, err := os.ReadDir(f.path(folder))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range found {
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() && !wholefile.IsDraft(entry.Name()) {
			entries = append(entries, Entry{entry.Name(), info.Size(), info.ModTime()})
		}
	}
	return entries, err
}
