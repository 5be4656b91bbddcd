package recording_test

import (
	"encoding/json"
	"flag"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/isrsim/isrsim/internal/test/harness"
)

var slower = flag.Bool("slower", false, "build the program with other timings, and open stored work with it")

// buildSlower returns a later release, in which every duration of the boot, of hot swaps, of failover and of updates is longer by half.
func buildSlower(t *testing.T) string {
	folder, replaced := t.TempDir(), map[string]string{}
	duration := regexp.MustCompile(`(Time +=) (\d+) \* time\.Second`)
	for _, name := range []string{"chassis/boot.go", "chassis/management.go", "chassis/chipfirmware.go", "chassis/software.go", "boards/hotswap.go"} {
		path, err := filepath.Abs("../../../" + name)
		source := readFile(t, path)
		if err != nil || !duration.Match(source) {
			t.Fatalf("%s has no duration to change: %v", name, err)
		}
		replaced[path] = writeFile(t, filepath.Join(folder, filepath.Base(name)), duration.ReplaceAll(source, []byte("$1 $2 * 1500 * time.Millisecond")))
	}
	overlay, _ := json.Marshal(map[string]map[string]string{"Replace": replaced})
	program := filepath.Join(folder, "isrsim")
	build := exec.Command("go", "build", "-overlay", writeFile(t, filepath.Join(folder, "overlay.json"), overlay), "-o", program,
		"-ldflags", "-X github.com/isrsim/isrsim/internal/control/subcommand.release=slower", "../../../cmd/isrsim")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return program
}

func TestStoredWorkIsWholeUnderOtherTimings(t *testing.T) {
	if !*slower {
		return // internal/files/record tests the waiting itself, without a build
	}
	program := buildSlower(t)
	resume := func(t *testing.T, l *harness.Lab) {
		said, err := exec.Command(program, "up", "--resume", "--detach", "--dir", l.Dir).CombinedOutput()
		if err != nil || strings.Contains(string(said), "refused") || strings.Contains(string(said), "differs") || strings.Contains(string(said), "newer") {
			t.Fatalf("%v\n%s", err, said)
		}
	}
	for _, name := range []string{"director", "blades", "twin", "exercise", "drill"} {
		folder := filepath.Join(format1, name)
		was := readShown(t, folder)
		for how, prepare := range map[string]func(*testing.T, *harness.Lab){
			"format 1": func(*testing.T, *harness.Lab) {},
			"from a checkpoint": func(t *testing.T, l *harness.Lab) {
				upWhole(t, l, "--resume")
				l.Run("down")
			},
		} {
			t.Run(name+", "+how, func(t *testing.T) {
				l := thaw(t, folder)
				prepare(t, l)
				resume(t, l)
				checkWhole(t, l, was.End)
				for _, snapshot := range was.Snapshots {
					l.Run("rewind", snapshot.Name)
					checkWhole(t, l, snapshot)
				}
			})
		}
	}
	t.Run("killed after a restart", func(t *testing.T) {
		l := harness.Up(t, "isr9096", "--clock", "manual")
		for _, line := range []string{"power cycle sw1", "wait", "press sw1/line4/latch", "wait", "pull sw1/line4"} {
			l.Run(strings.Fields(line)...)
		}
		l.Run("cli", "sw1", "port disable line1/9", "config", "names", "system-name set kept")
		kill(t, l)
		resume(t, l)
		l.Run("wait")
		harness.Contains(t, l.Run("cli", "sw1", "system show"), "kept")
		if events := l.Run("--json", "events"); l.Status().ActiveHosts != 71 || strings.Contains(events, "surprise") {
			t.Errorf("%d hosts are Active, after %s", l.Status().ActiveHosts, events)
		}
	})
}
