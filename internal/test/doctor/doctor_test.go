// Package doctor breaks one thing at a time, and sees that `isrsim doctor` names it.
package doctor

import (
	"crypto/ed25519"
	"encoding/json"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/creack/pty"
	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

	"github.com/isrsim/isrsim/internal/test/harness"
	"github.com/isrsim/isrsim/internal/test/testenv"
)

func TestMain(m *testing.M) { harness.Main(m) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func write(t *testing.T, path, content string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o755); err != nil {
		t.Fatal(err)
	}
	return path
}

// diagnose returns each check as "state: detail; remedy", once it has seen that the report and the exit status agree.
func diagnose(t *testing.T, lab *harness.Lab, args ...string) map[string]string {
	t.Helper()
	result := lab.Try(append([]string{"doctor", "--json"}, args...)...)
	var report struct {
		OK     bool
		Checks []struct{ Name, State, Detail, Remedy string }
	}
	if err := json.Unmarshal([]byte(result.Stdout), &report); err != nil {
		t.Fatalf("%v in %+v", err, result)
	}
	checks, status := map[string]string{}, 0
	for _, c := range report.Checks {
		checks[c.Name] += c.State + ": " + c.Detail + "; " + c.Remedy + "\n"
		if c.State == "failed" {
			status = 1
		}
		if (c.State == "ok") != (c.Remedy == "") {
			t.Errorf("a remedy belongs with trouble, and only there: %+v", c)
		}
	}
	if result.Status != status || report.OK != (status == 0) {
		t.Errorf("exit status %d with %s", result.Status, result.Stdout)
	}
	return checks
}

func needsCompiler(t *testing.T) {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("the host library is for Linux")
	}
	testenv.Program(t, "cc")
}

func TestAHealthyMachinePassesAndIsLeftAsItWas(t *testing.T) {
	needsCompiler(t)
	lab := harness.New(t)
	harness.Contains(t, lab.Run("doctor", "--dir", filepath.Join(lab.Dir, "not", "yet")), "libibumad.so.3 loads", "none is running", "Nothing needed is missing.")
	if left := must(os.ReadDir(lab.Dir)); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestMissingProgramsNameTheirPackages(t *testing.T) {
	needsCompiler(t)
	lab := harness.New(t)
	lab.Env = []string{"PATH=" + t.TempDir(), "CC=", "XDG_CACHE_HOME=" + t.TempDir()}
	checks := diagnose(t, lab)
	harness.Contains(t, checks["host-library"], "failed: there is no C compiler", "apt install gcc libc6-dev")
	harness.Contains(t, checks["clients"], "warning: missing: ssh, picocom", "apt install openssh-client picocom")
	harness.Contains(t, lab.Try("doctor").Stdout, "remedy: install a release package", "Something needed is missing")
}

func TestALibraryMustBuildAndLoad(t *testing.T) {
	needsCompiler(t)
	for script, want := range map[string]string{
		"echo 'stdio.h: No such file' >&2; exit 1": "stdio.h: No such file",
		"echo damaged >libibumad.so.3":             "does not load",
	} {
		lab := harness.New(t)
		lab.Env = []string{"CC=sh " + write(t, filepath.Join(lab.Dir, "cc"), script), "XDG_CACHE_HOME=" + t.TempDir()}
		harness.Contains(t, diagnose(t, lab)["host-library"], "failed: ", want)
	}
}

func TestAFolderThatCannotBeMade(t *testing.T) {
	lab := harness.New(t)
	file := write(t, filepath.Join(lab.Dir, "file"), "")
	harness.Contains(t, diagnose(t, lab, "--dir", filepath.Join(file, "lab"))["folder"], "failed: ", "not a directory", "--dir")
}

func TestALabThatHangsUp(t *testing.T) {
	lab := harness.Up(t, "isr9024")
	sockets := must(filepath.Glob(filepath.Join(lab.Dir, "run", "*")))
	lab.Run("down")
	if err := os.MkdirAll(filepath.Join(lab.Dir, "run"), 0o700); err != nil {
		t.Fatal(err)
	}
	for _, path := range sockets {
		listener := must(net.Listen("unix", path))
		defer listener.Close()
		go func() {
			for connection, err := listener.Accept(); err == nil; connection, err = listener.Accept() {
				_, _ = connection.Write([]byte("nonsense\r\n\r\n"))
				connection.Close()
			}
		}()
	}
	harness.Contains(t, diagnose(t, lab)["lab"], "failed: it does not answer", "isrsim.log")
}

func TestTheRemedyForAStaleHostKeyWorks(t *testing.T) {
	keygen := testenv.Program(t, "ssh-keygen")
	lab, home := harness.Up(t, "isr9096"), t.TempDir()
	lab.Env = []string{"XDG_CACHE_HOME=" + must(os.UserCacheDir()), "HOME=" + home}
	other := must(ssh.NewPublicKey(ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)).Public()))
	file := write(t, filepath.Join(home, ".ssh", "known_hosts"), knownhosts.Line([]string{lab.Status().Chassis[0].SSH}, other)+"\n")
	checks := diagnose(t, lab)
	harness.Contains(t, checks["lab"], "ok: isr9096 is running, with 96 of 96")
	_, arguments, advised := strings.Cut(strings.TrimSpace(checks["known-hosts"]), "; ssh-keygen ")
	if !advised {
		t.Fatal(checks["known-hosts"])
	}
	must(exec.Command("sh", "-c", `"$0" -f "$1" `+arguments, keygen, file).Output())
	harness.Contains(t, diagnose(t, lab)["known-hosts"], "ok: ssh knows no other key")
}

func TestATakenPortIsOnlyAWarning(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:2323")
	if err != nil {
		t.Skipf("the test needs to hold the port itself: %v", err)
	}
	defer listener.Close()
	harness.Contains(t, diagnose(t, harness.New(t))["ports"], "warning: taken: ", "2323 (telnet)")
}

func TestNamedSerialDevicesAreNeeded(t *testing.T) {
	near, far, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	defer near.Close()
	defer far.Close()
	lab := harness.New(t)
	harness.Contains(t, diagnose(t, lab, far.Name(), lab.Dir, filepath.Join(lab.Dir, "gone"))["serial"],
		"ok: you may read and write "+far.Name(), "failed: "+lab.Dir+" is not a device", "gone: no such file")
}
