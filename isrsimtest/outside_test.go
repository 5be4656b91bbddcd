package isrsimtest_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// The examples are copied into a module of their own, which can name nothing under internal.
func TestTheExamplesBuildInAnotherModule(t *testing.T) {
	root, err := filepath.Abs("..")
	if err != nil {
		t.Fatal(err)
	}
	outside := t.TempDir()
	module, moduleErr := os.ReadFile("../go.mod")
	sums, sumsErr := os.ReadFile("../go.sum")
	const ours = "github.com/isrsim/isrsim"
	// With our requirements it needs no module that is not here already.
	theirs := strings.Replace(string(module), "module "+ours, "module example.com/tool", 1) + fmt.Sprintf("\nrequire %s v0.0.0\nreplace %[1]s => %q\n", ours, root)
	if err := errors.Join(moduleErr, sumsErr, os.CopyFS(outside, os.DirFS("../examples/go")),
		os.WriteFile(filepath.Join(outside, "go.mod"), []byte(theirs), 0o600), os.WriteFile(filepath.Join(outside, "go.sum"), sums, 0o600)); err != nil {
		t.Fatal(err)
	}
	test := exec.CommandContext(t.Context(), "go", "test", "-vet=off", "-v", ".")
	test.Dir, test.Env = outside, append(os.Environ(), "GOPROXY=off", "GOWORK=off")
	if output, err := test.CombinedOutput(); err != nil || !strings.Contains(string(output), "--- PASS: TestABoardIsPulledAndThatIsUndone") {
		t.Errorf("%v\n%s", err, output)
	}
}
