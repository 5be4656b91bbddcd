package labdir

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestEveryPathToALongFolderFindsTheSameSocket(t *testing.T) {
	long, link := filepath.Join(t.TempDir(), strings.Repeat("x", maxSocketFolder)), filepath.Join(t.TempDir(), "link")
	if err := os.Mkdir(long, 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(long, link); err != nil {
		t.Fatal(err)
	}
	if direct, linked := Dir(long).Socket("api"), Dir(link).Socket("api"); direct != linked {
		t.Errorf("%s, and through the link %s", direct, linked)
	}
}

func TestAClientRefusesASocketFolderThatIsNotItsOwn(t *testing.T) {
	dir := Dir(filepath.Join(t.TempDir(), strings.Repeat("x", maxSocketFolder)))
	if _, err := dir.Connect("api"); !errors.Is(err, NotRunningError{dir}) {
		t.Errorf("with no folder: %v", err)
	}
	if err := os.Symlink(t.TempDir(), dir.socketFolder()); err != nil {
		t.Fatal(err)
	}
	defer os.Remove(dir.socketFolder())
	if _, err := dir.Connect("api"); err == nil || !strings.Contains(err.Error(), "not a folder of your own") {
		t.Errorf("with a link in its place: %v", err)
	}
}
