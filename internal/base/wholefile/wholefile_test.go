package wholefile

import (
	"errors"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"testing"
)

func TestALinkedFileIsReplacedWholeOrNotAtAll(t *testing.T) {
	folder := t.TempDir()
	target, link := filepath.Join(folder, "target"), filepath.Join(folder, "link")
	if err := errors.Join(os.WriteFile(target, []byte("old"), 0o644), os.Symlink("target", link)); err != nil {
		t.Fatal(err)
	}
	// A limit on the size of files fails a write half way, as a full disk does.
	var usual syscall.Rlimit
	signal.Ignore(syscall.SIGXFSZ)
	if err := errors.Join(syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual), syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 4096, Max: usual.Max})); err != nil {
		t.Fatal(err)
	}
	failure := Write(link, make([]byte, 8192), 0o600)
	if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual); err != nil {
		t.Fatal(err)
	}
	kept, _ := os.ReadFile(target)
	if entries, _ := os.ReadDir(folder); failure == nil || string(kept) != "old" || len(entries) != 2 {
		t.Errorf("a failed write gave %v, and left %.10q and %d entries", failure, kept, len(entries))
	}

	if err := Write(link, []byte("new"), 0o600); err != nil {
		t.Fatal(err)
	}
	written, _ := os.ReadFile(target)
	info, _ := os.Stat(target)
	if leadsTo, _ := os.Readlink(link); string(written) != "new" || info.Mode().Perm() != 0o600 || leadsTo != "target" {
		t.Errorf("the target has %q and mode %v, and the link leads to %q", written, info.Mode(), leadsTo)
	}
}

func TestDraftsOfAKilledProcessAreRemoved(t *testing.T) {
	folder := t.TempDir()
	if _, err := Begin(filepath.Join(folder, "half"), "", []byte("x")); err != nil {
		t.Fatal(err)
	}
	if err := Write(filepath.Join(folder, "whole"), []byte("x"), 0o600); err != nil {
		t.Fatal(err)
	}
	RemoveDrafts(folder)
	if entries, _ := os.ReadDir(folder); len(entries) != 1 || entries[0].Name() != "whole" {
		t.Errorf("left %v", entries)
	}
}
