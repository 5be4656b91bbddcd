// Package wholefile replaces files whole or not at all, whatever fails meanwhile.
package wholefile

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

const (
	// draftPrefix starts the name of a file that is still being written.
	draftPrefix = ".unfinished-"
	maxLinks    = 40
)

// Write replaces a file, or the one that a symbolic link leads to. The result has the given
// mode, whatever the old file had. A device or a pipe cannot be replaced, and is written to.
func Write(path string, data []byte, mode os.FileMode) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return os.WriteFile(path, data, mode)
	}
	path, err := followLinks(path)
	if err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), draftPrefix+"*")
	if err != nil {
		return errors.Unwrap(err) // without the temporary name
	}
	draft, err := fill(file, path, data, file.Chmod(mode))
	if err != nil {
		return err
	}
	return draft.Commit()
}

// Draft is the new content of a file. The disk has accepted it, but it does not have the file's name yet.
type Draft struct{ temporary, path string }

// Begin is the half of Write that finds a full or read-only disk, and it does not wait for the disk. It is for a
// folder of the owner's alone. Drafts of one file that exist at the same time need different suffixes.
func Begin(path, suffix string, data []byte) (Draft, error) {
	path, err := followLinks(path)
	if err != nil {
		return Draft{}, err
	}
	folder, name := filepath.Split(path)
	file, err := os.OpenFile(folder+draftPrefix+name+suffix, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return Draft{}, errors.Unwrap(err)
	}
	return fill(file, path, data, nil)
}

func fill(file *os.File, path string, data []byte, earlier error) (Draft, error) {
	draft := Draft{file.Name(), path}
	_, err := file.Write(data)
	err = cmp.Or(earlier, err, file.Close())
	if err != nil {
		draft.discard()
		return Draft{}, errors.Unwrap(err)
	}
	return draft, nil
}

// Commit waits until the content is on the disk, and then gives it the file's name.
func (d Draft) Commit() error {
	err := sync(d.temporary)
	if err == nil {
		err = os.Rename(d.temporary, d.path)
	}
	if err != nil {
		d.discard()
		return errors.Unwrap(err)
	}
	_ = sync(filepath.Dir(d.path)) // the new data is in place, so a folder that cannot be synced fails nothing
	return nil
}

func (d Draft) discard() { _ = os.Remove(d.temporary) }

func sync(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return file.Sync()
}

// followLinks is filepath.EvalSymlinks for a file that need not exist yet.
func followLinks(path string) (string, error) {
	for range maxLinks {
		target, err := os.Readlink(path)
		if err != nil {
			return path, nil //nolint:nilerr // it is no link
		}
		if !filepath.IsAbs(target) {
			folder, err := filepath.EvalSymlinks(filepath.Dir(path))
			if err != nil {
				return "", err
			}
			target = filepath.Join(folder, target)
		}
		path = target
	}
	return "", syscall.ELOOP
}

func IsDraft(name string) bool { return strings.HasPrefix(name, draftPrefix) }

// RemoveDrafts removes what killed processes left unfinished in a folder and below it. Nobody may be writing there.
func RemoveDrafts(folder string) {
	_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && IsDraft(entry.Name()) {
			_ = os.Remove(path) // the next start tries again
		}
		return nil
	})
}
