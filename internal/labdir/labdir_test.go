package labdir

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestEveryPathToALongFolderFindsTheSameSocket(t *testing.T) {
	long, link := filepath.Join(t.TempDir(), strings.Repeat("x", longestSocketFolder)), filepath.Join(t.TempDir(), "link")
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
