package labdir

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// scratchMark is made in a scratch folder once that is locked. A folder with it and without a lock has lost its process.
const scratchMark = "isrsim-scratch"

// Scratch makes a temporary folder whose name begins with isrsim- and then prefix. It also removes
// those that killed processes of this user have left, which had no chance to call remove.
func Scratch(prefix string) (path string, remove func(), err error) {
	entries, _ := os.ReadDir(os.TempDir()) // making the new folder reports what is wrong there
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), "isrsim-") {
			removeAbandoned(filepath.Join(os.TempDir(), entry.Name()))
		}
	}
	path, err = os.MkdirTemp("", "isrsim-"+prefix)
	if err != nil {
		return "", nil, err
	}
	held, err := os.Open(path)
	if err == nil && syscall.Flock(int(held.Fd()), syscall.LOCK_EX) == nil { // without locks, the folder is never taken for abandoned
		err = os.WriteFile(filepath.Join(path, scratchMark), nil, 0o600)
	}
	remove = func() {
		_ = os.RemoveAll(path) // the next process tries again
		held.Close()
	}
	if err != nil {
		remove()
		return "", nil, err
	}
	return path, remove, nil
}

func removeAbandoned(path string) {
	if _, err := os.Lstat(filepath.Join(path, scratchMark)); err != nil || checkOwn(path) != nil {
		return
	}
	folder, err := os.Open(path)
	if err != nil {
		return
	}
	defer folder.Close()
	if syscall.Flock(int(folder.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil {
		_ = os.RemoveAll(path)
	}
}
