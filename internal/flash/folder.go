package flash

import (
	"cmp"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
)

// unfinished starts the name of a file that is still being written.
const unfinished = ".unfinished-"

// Folder is a Store in a folder on disk, which is made at the first write.
type Folder string

// Sub returns the store of one switch, whatever characters its name has.
func (f Folder) Sub(name string) Folder {
	return Folder(filepath.Join(string(f), strings.ReplaceAll(url.PathEscape(strings.ToLower(name)), ".", "%2E")))
}

func (f Folder) path(name string) string { return filepath.Join(string(f), filepath.FromSlash(name)) }

func (f Folder) Read(name string) ([]byte, error) { return os.ReadFile(f.path(name)) }
func (f Folder) Rename(from, to string) error     { return os.Rename(f.path(from), f.path(to)) }
func (f Folder) Remove(name string) error         { return os.Remove(f.path(name)) }

// Write is not to be called for one name twice at once. Its temporary file has
// a fixed name, so that crashes leave no growing heap of them.
func (f Folder) Write(name string, data []byte) error {
	folder, base := filepath.Split(f.path(name))
	temporary := filepath.Join(folder, unfinished+base)
	err := writeThrough(temporary, os.O_TRUNC, data)
	if err == nil {
		err = os.Rename(temporary, f.path(name))
	}
	if err != nil {
		_ = os.Remove(temporary)
		return err
	}
	// The new data is in place, so a folder that cannot be synced fails nothing.
	if parent, err := os.Open(folder); err == nil {
		_ = parent.Sync()
		parent.Close()
	}
	return nil
}

func (f Folder) Append(name string, data []byte) error {
	return writeThrough(f.path(name), os.O_APPEND, data)
}

func writeThrough(path string, mode int, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|mode, 0o600)
	if err != nil {
		return err
	}
	if _, err = file.Write(data); err == nil {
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
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() && !strings.HasPrefix(entry.Name(), unfinished) {
			entries = append(entries, Entry{entry.Name(), info.Size(), info.ModTime()})
		}
	}
	return entries, err
}
