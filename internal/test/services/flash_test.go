package services

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/isrsim/isrsim/internal/app"
	"github.com/isrsim/isrsim/internal/base/labdir"
	"github.com/isrsim/isrsim/internal/test/harness"
)

func flashFile(t *testing.T, l *harness.Lab, name string) string {
	t.Helper()
	folders, _ := filepath.Glob(filepath.Join(l.Dir, "flash", "*", "sw1"))
	if len(folders) != 1 {
		t.Fatalf("the switch's flash is in %v", folders)
	}
	return filepath.Join(folders[0], name)
}

func TestSettingsLIDsAndLogOutlastEveryRestart(t *testing.T) {
	t.Parallel()
	up := []string{"up", "--detach", "isr9096", "--clock", "manual"}
	l := harness.New(t)
	l.Run(up...)
	factoryLIDs := switchCLI(l, "neighbors show line4")
	// With another LMC and line1 dark, the SM hands out LIDs that it would not choose again with line1 lit.
	switchCLI(l, "slot power set line1 off", "port disable line2/7", "port width set line2/8 1x",
		"config", "security", "user add ops admin", "their secret", "their secret", "exit",
		"sm", "sm-info verbosity set quiet", "sm-info lmc set 2", "m-key set 0x1234 protection 2", "partition add blue 0x10", "partition member set blue full h30")
	l.Run("wait")
	switchCLI(l, "slot power set line1 on")
	state := func() string {
		l.Run("wait")
		return switchCLI(l, "running-config show", "neighbors show", "cable-config show line2", "partition show blue", "event-log show kind config match line")
	}
	before := state()
	if switchCLI(l, "neighbors show line4") == factoryLIDs {
		t.Fatal("the LIDs have not moved, so their return would show nothing")
	}
	for _, restart := range []struct {
		name string
		do   func()
	}{
		{"kill -9", func() {
			// The log is written after the LIDs.
			switchCLI(l, "sweep start")
			harness.Eventually(t, "the log is saved", func() bool {
				saved, _ := os.ReadFile(flashFile(t, l, "events.jsonl"))
				return strings.Contains(string(saved), "sweep start")
			})
			if err := syscall.Kill(l.Status().PID, syscall.SIGKILL); err != nil {
				t.Fatal(err)
			}
			harness.Eventually(t, "the lab starts again", func() bool { return l.Try(up...).Status == 0 })
		}},
		{"reload", func() { switchCLI(l, "reload", "y") }},
		{"failover", func() { switchCLI(l, "smb-state switchover", "y") }},
		{"power cycle", func() { l.Run("power", "cycle", "sw1") }},
		{"down", func() { l.Run("down"); l.Run(up...) }},
	} {
		restart.do()
		if after := state(); after != before {
			t.Fatalf("before %s:\n%s\nafter it:\n%s", restart.name, before, after)
		}
	}
}

func TestADetachedStartWarnsOfDamagedFlash(t *testing.T) {
	t.Parallel()
	l := harness.Up(t, "isr9024d-m", "--clock", "manual")
	switchCLI(l, "config", "names", "system-name set core")
	l.Run("down")
	if err := os.WriteFile(flashFile(t, l, "config.json"), []byte(`{"format`), 0o600); err != nil {
		t.Fatal(err)
	}
	harness.Contains(t, l.Try("up", "--detach", "isr9024d-m").Stderr, "config.json was not used")
}

func TestAFullDiskFailsTheCommandAndLosesNothing(t *testing.T) {
	t.Parallel()
	if _, err := os.Stat("/dev/full"); err != nil {
		t.Skip("this system has no /dev/full")
	}
	l := harness.Up(t, "isr9024d-m", "--clock", "manual")
	switchCLI(l, "config", "names", "system-name set first")
	// The kernel answers a write to the temporary file with ENOSPC.
	if err := os.Symlink("/dev/full", flashFile(t, l, ".unfinished-config.json")); err != nil {
		t.Fatal(err)
	}
	refused := l.Try("cli", "sw1", "port disable 7")
	harness.Contains(t, refused.Stderr, "no space left on device", "nothing was changed")
	harness.Contains(t, switchCLI(l, "port show"), "24 Active")
	l.Run("down")
	l.Run("up", "--detach", "isr9024d-m", "--clock", "manual")
	harness.Contains(t, switchCLI(l, "port show", "system show"), "24 Active", "= first")
}

func TestALogThatCouldNotBeWrittenIsTriedAgainAtTheEnd(t *testing.T) {
	t.Parallel()
	l := harness.New(t)
	inTheWay := filepath.Join(app.FlashFolder(labdir.Dir(l.Dir), "isr9024d-m"), "sw1", ".unfinished-events.jsonl")
	if err := os.MkdirAll(filepath.Join(inTheWay, "x"), 0o700); err != nil {
		t.Fatal(err)
	}
	l.Run("up", "--detach", "isr9024d-m", "--clock", "manual")
	l.Run("pull", "sw1/psu1")
	harness.Eventually(t, "the write has failed", func() bool {
		log, _ := os.ReadFile(filepath.Join(l.Dir, "isrsim.log"))
		return strings.Contains(string(log), "is not saved for now")
	})
	if err := os.RemoveAll(inTheWay); err != nil {
		t.Fatal(err)
	}
	l.Run("down")
	saved, _ := os.ReadFile(flashFile(t, l, "events.jsonl"))
	harness.Contains(t, string(saved), `"source":"sw1/psu1"`)
}

func TestIdleLabWritesNoFlash(t *testing.T) {
	t.Parallel()
	l := harness.Up(t, "isr9024d-m")
	l.Run("down")
	if found, _ := filepath.Glob(filepath.Join(l.Dir, "flash", "*", "*")); len(found) > 0 {
		t.Errorf("it wrote %v", found)
	}
}

var killRounds = flag.Int("kill-rounds", 3, "how often the lab is killed while it saves settings")

// Each round renames the switch in batches until the lab is killed. The next finds the last confirmed name, or one of the batch after it.
func TestSettingsSurviveKill(t *testing.T) {
	t.Parallel()
	l, random, confirmed := harness.New(t), rand.New(rand.NewPCG(1, 2)), 0
	for round := range *killRounds + 1 {
		lab, output := l.Command("up", "isr9024d-m", "--clock", "manual"), &collected{}
		lab.Stdout, lab.Stderr = output, output
		keepOpen, err := lab.StdinPipe()
		if err != nil || lab.Start() != nil {
			t.Fatal("the lab did not start", err)
		}
		var shown harness.Result
		harness.Eventually(t, "the lab is up", func() bool {
			shown = l.Try("cli", "sw1", "config", "names", "system-name show")
			return shown.Status == 0
		})
		saved := 0
		if _, name, named := strings.Cut(shown.Stdout, "= saved-"); named {
			saved, _ = strconv.Atoi(strings.Fields(name)[0])
		}
		if saved < confirmed || saved > confirmed+batch {
			t.Fatalf("round %d: %d was confirmed, and flash holds:\n%s", round, confirmed, shown.Stdout)
		}
		time.AfterFunc(time.Duration(50+random.IntN(300))*time.Millisecond, func() { _ = lab.Process.Kill() })
		for confirmed = saved; l.Try(renames(confirmed)...).Status == 0; {
			confirmed += batch
		}
		_ = lab.Wait()
		keepOpen.Close()
		if strings.Contains(output.String(), "was not used") {
			t.Fatalf("round %d: %s", round, output.String())
		}
	}
}

const batch = 10

func renames(after int) []string {
	args := []string{"cli", "sw1", "config", "names"}
	for n := range batch {
		args = append(args, fmt.Sprint("system-name set saved-", after+n+1))
	}
	return args
}
