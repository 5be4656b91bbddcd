package trial

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/isrsim/isrsim/internal/control/script"
)

// copyFiles gives one folder the files, folders and links of another. It writes files in place, and leaves sockets and pipes alone,
// for a daemon may have them open.
func copyFiles(from, to string) error {
	removeStale(from, to)
	err := filepath.WalkDir(from, func(path string, entry fs.DirEntry, err error) error {
		copied := filepath.Join(to, strings.TrimPrefix(path, from))
		switch {
		case err != nil:
		case entry.IsDir():
			err = os.MkdirAll(copied, 0o700)
		case entry.Type() == fs.ModeSymlink:
			err = copyLink(path, copied)
		case entry.Type().IsRegular():
			err = copyFile(path, copied)
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil // a daemon has just removed it
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("cannot copy $%s: %w", script.StateVariable, err)
	}
	return nil
}

func removeStale(from, to string) {
	var stale []string
	_ = filepath.WalkDir(to, func(path string, entry fs.DirEntry, err error) error { // a folder that is not there has nothing stale
		if err == nil && entry.Type()&(fs.ModeSocket|fs.ModeNamedPipe) == 0 {
			original, missing := os.Lstat(filepath.Join(from, strings.TrimPrefix(path, to)))
			if missing != nil || original.Mode().Type() != entry.Type() {
				stale = append(stale, path)
			}
		}
		return nil
	})
	for _, path := range slices.Backward(stale) {
		_ = os.Remove(path) // a folder with a socket in it stays
	}
}

func copyLink(from, to string) error {
	target, err := os.Readlink(from)
	present, _ := os.Readlink(to) // empty if there is none
	if err != nil || present == target {
		return err
	}
	_ = os.Remove(to) // as above
	return os.Symlink(target, to)
}

func copyFile(from, to string) error {
	content, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	// A daemon's sysfs tree or program must not be truncated under it for nothing.
	present, err := os.ReadFile(to)
	if err == nil && bytes.Equal(present, content) {
		return nil
	}
	return os.WriteFile(to, content, 0o700)
}
