//go:build linux

package preload

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/isrsim/isrsim/internal/test/testenv"
)

// A release keeps isrsim's libibumad in the same folder, where it would hide the system's from the program.
func TestTheLibraryLoadsWithoutItsFolderInTheSearchPath(t *testing.T) {
	testenv.Program(t, "cc")
	for folder, searched := range map[string]bool{"cache": false, "with space": true} {
		t.Setenv("XDG_CACHE_HOME", filepath.Join(t.TempDir(), folder))
		t.Setenv("LD_LIBRARY_PATH", "/own")
		environment, err := Environment("socket", "sw1")
		if err != nil {
			t.Fatal(err)
		}
		if kept := slices.Contains(environment, "LD_LIBRARY_PATH=/own"); kept == searched {
			t.Errorf("in %q, the search path is left alone: %v", folder, kept)
		}
		program := exec.Command("cat", "/proc/self/maps")
		program.Env, program.Stderr = environment, os.Stderr
		if maps, err := program.Output(); err != nil || !strings.Contains(string(maps), Library.Name) {
			t.Errorf("in %q, the library is not loaded: %v", folder, err)
		}
	}
}
