package recording_test

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/isrsim/isrsim/internal/base/labdir"
	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/files/record"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/test/harness"
	"github.com/isrsim/isrsim/internal/test/testenv"
)

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func writeFile(t *testing.T, path string, data []byte) string {
	t.Helper()
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func locate(l *harness.Lab, where string) {
	l.Run("cli", "sw1", "config", "names", "location set "+where)
}

func TestAResumeKeepsFlashThatIsNewerThanTheRecording(t *testing.T) {
	for name, spoil := range map[string]func(older []byte) []byte{
		"an older copy":        func(older []byte) []byte { return older },
		"cut at a block's end": func(older []byte) []byte { return older[:len(older)-34] },
	} {
		t.Run(name, func(t *testing.T) {
			l, folder := harness.Up(t, "isr9024d-m", "--clock", "manual"), t.TempDir()
			path := filepath.Join(l.Dir, record.FileName)
			l.Run("image", "put", writeFile(t, filepath.Join(folder, "old.txt"), []byte("old")), "sw1")
			locate(l, "attic")
			locate(l, "cellar")
			older := readFile(t, path)
			// The recording has passed through this setting too, and yet it is the newer one.
			locate(l, "attic")
			l.Run("cli", "sw1", "port disable 9", "file delete old.txt")
			l.Run("image", "put", writeFile(t, filepath.Join(folder, "new.txt"), []byte("new")), "sw1")
			l.Run("down")
			writeFile(t, path, spoil(older))

			said := up(t, l, "--resume")
			harness.Contains(t, said, "flash is newer", "is kept as")
			if strings.Contains(said, "cut short") != (name != "an older copy") {
				t.Errorf("the start said %s", said)
			}
			for range 2 {
				l.Run("wait")
				views := l.Run("cli", "sw1", "running-config show", "file show")
				if !strings.Contains(views, "attic") || !strings.Contains(views, "new.txt") || strings.Contains(views, "old.txt") || l.Status().ActiveHosts != 23 {
					t.Errorf("%d hosts are Active, with\n%s", l.Status().ActiveHosts, views)
				}
				kill(t, l)
				if said := up(t, l, "--resume"); strings.Contains(said, "flash") || strings.Contains(said, "damaged") {
					t.Errorf("the next start said %s", said)
				}
			}
			harness.Contains(t, l.Run("undo"), "undid taken from flash")
			harness.Contains(t, l.Run("cli", "sw1", "running-config show", "file show"), "cellar", "old.txt")
		})
	}
}

func TestEveryStartNamesARefusedInputUntilItIsDismissed(t *testing.T) {
	l := harness.Up(t, "isr9024d-m", "--clock", "manual")
	l.Run("cli", "sw1", "port disable 9", "port disable 10")
	kill(t, l)
	// Without its checkpoints, and with a port that the model lacks, this is the recording of another release.
	path, changed := filepath.Join(l.Dir, record.FileName), []byte(firstLine)
	for _, b := range splitBlocks(t, readFile(t, path)) {
		const checkpoint = 4
		if b.head[0] != checkpoint || len(b.body) == 0 {
			b.body = bytes.Replace(b.body, []byte(`"disable","9"`), []byte(`"disable","99"`), 1)
			changed = b.appendTo(changed)
		}
	}
	writeFile(t, path, changed)
	for range 2 {
		harness.Contains(t, up(t, l, "--resume"), "refused when replayed: sw1: port disable 9 (", "--dismiss")
		harness.Contains(t, l.Run("history"), "port disable 9 (refused", "port disable 10\n")
		l.Run("wait")
		l.Run("down")
	}
	up(t, l, "--resume")
	harness.Contains(t, l.Run("history", "--dismiss"), "dismissed 1 refused input")
	kill(t, l)
	// Flash has had the setting all along.
	if said := up(t, l, "--resume"); strings.Contains(said, "refused") || l.Status().ActiveHosts != 22 {
		t.Errorf("%d hosts are Active, and the start said %s", l.Status().ActiveHosts, said)
	}
}

func TestAResumeOfAnIdleLabKeepsItsLogAndItsLIDs(t *testing.T) {
	l := harness.Up(t, "isr9024d-m", "--clock", "manual")
	l.Run("cli", "sw1", "help")
	l.Run("down")
	folder := filepath.Join(l.Dir, "flash", "isr9024d-m.d", "sw1")
	events, lids := readFile(t, folder+"/events.jsonl"), readFile(t, folder+"/lids.json")
	if said := up(t, l, "--resume"); strings.Contains(said, "kept") {
		t.Errorf("the start said %s", said)
	}
	l.Run("down")
	if !slices.Equal(readFile(t, folder+"/events.jsonl"), events) || !slices.Equal(readFile(t, folder+"/lids.json"), lids) {
		t.Errorf("the log was\n%s\nand is\n%s", events, readFile(t, folder+"/events.jsonl"))
	}
}

func TestAServiceComesBackAsItWas(t *testing.T) {
	l, folder := harness.New(t), t.TempDir()
	probe := writeFile(t, filepath.Join(folder, "probe"), []byte("31\n"))
	file := writeFile(t, filepath.Join(folder, "stand.yaml"), []byte("format: 1\nbase: isr9024d-m\n"))
	up(t, l, file, "--resume", "--seed", "5", "--serial", "sw1=pty,link="+folder+"/console", "--rig", "127.0.0.1:0", "--sensor", "sw1/inlet="+probe)
	l.Run("unplug", "h2/1")
	kill(t, l)
	writeFile(t, probe, []byte("33\n"))
	if said := up(t, l, file, "--resume", "--seed", "5"); strings.Count(said, "\n") != 1 {
		t.Errorf("the start said %s", said)
	}
	if status := l.Status(); status.ActiveHosts != 23 || status.Chassis[0].Serial != folder+"/console" || status.Rig == "" || status.AmbientCelsius != 33 {
		t.Errorf("%+v", status)
	}

	saved, elsewhere := filepath.Join(folder, "saved.isrsim"), harness.New(t)
	l.Run("history", "--save", saved)
	up(t, elsewhere, saved, "--resume")
	if status := elsewhere.Status(); status.Rig != "" || strings.HasPrefix(status.Chassis[0].Serial, folder) {
		t.Errorf("a portable recording has chosen equipment: %+v", status)
	}
	elsewhere.Run("unplug", "h3/1")
	elsewhere.Run("down")
	up(t, elsewhere, saved, "--resume")
	if active := elsewhere.Status().ActiveHosts; active != 22 {
		t.Errorf("a service of a recording has %d hosts Active", active)
	}

	l.Run("down")
	if err := os.Remove(probe); err != nil {
		t.Fatal(err)
	}
	writeFile(t, file, []byte("format: 1\nbase: isr9096\n"))
	harness.Contains(t, up(t, l, file, "--resume"), "without a --sensor of last time", "stand.yaml has changed")
	l.Run("down")
	harness.Contains(t, up(t, l, "isr9024", "--resume"), "set aside")
	if status := l.Status(); status.Lab != "isr9024" || status.Rig != "" {
		t.Errorf("%+v", status)
	}
	for _, unit := range []string{"isrsim@.service", "isrsim-class@.service"} {
		harness.Contains(t, string(readFile(t, "../../../tools/release/files/"+unit)), "\nRestart=on-failure\n")
	}
}

func TestNoRecordingThatWasSetAsideIsDeleted(t *testing.T) {
	dir := labdir.Dir(testenv.ShortDir(t))
	for range 8 {
		running := start(t, dir, "isr9024")
		must(t, dir, "unplug", "h2/1")
		running.Close()
	}
	if kept, _ := filepath.Glob(dir.Path("recordings", "*.isrsim")); len(kept) != 7 {
		t.Errorf("these are kept: %q", kept)
	}
}

func TestAScriptKeepsAUsersTextFromNamingTheToken(t *testing.T) {
	l := harness.Up(t, "isr9024d-m", "--clock", "manual")
	l.Run("cli", "sw1", `port description set 1 "${ISRSIM_TOKEN} ${other}"`)
	script := l.Run("history", "--script", "-") + "  - cli: port description show\n    literal: true\n    expect: {contains: '${ISRSIM_TOKEN} ${other}'}\n"
	harness.Contains(t, l.Run("run", writeFile(t, filepath.Join(t.TempDir(), "again.yaml"), []byte(script))), "0 failed")
}

// smallDisk returns a lab on a disk of its own, and what fills that disk and frees it again.
// Where mounting is not allowed, a limit on the size of files stands in for it, and cannot be lifted.
func smallDisk(t *testing.T) (l *harness.Lab, fill, free func()) {
	mountPoint := testenv.ShortDir(t)
	if exec.Command("mount", "-t", "tmpfs", "-o", "size=2m,mode=0700", "tmpfs", mountPoint).Run() != nil {
		l = harness.New(t)
		l.Shell("ulimit -f 64; isrsim up isr9024d-m --detach --clock manual")
		return l, func() {}, nil
	}
	t.Cleanup(func() { _ = exec.Command("umount", "--lazy", mountPoint).Run() })
	l = harness.New(t)
	l.Dir = mountPoint
	up(t, l, "isr9024d-m", "--clock", "manual")
	filler := filepath.Join(mountPoint, "filler")
	return l, func() { _ = os.WriteFile(filler, make([]byte, 2<<20), 0o600) }, func() { _ = os.Remove(filler) }
}

func TestAFullDiskLosesNothingWhileTheLabRuns(t *testing.T) {
	l, fill, free := smallDisk(t)
	l.Run("unplug", "h2/1")
	l.Run("snapshot", "early")
	fill()
	client := api.NewClient(labdir.Dir(l.Dir))
	for count := range 300 {
		if _, err := client.Do(t.Context(), lab.Ambient{Celsius: lab.Celsius(20 + count%2)}); err != nil {
			t.Fatal(err)
		}
	}
	l.Run("unplug", "h3/1")
	l.Run("snapshot", "late")
	l.Run("unplug", "h4/1")
	harness.Eventually(t, "the warning", func() bool { return strings.Contains(l.Run("events"), "the disk takes no more") })
	harness.Contains(t, l.Run("undo"), "undid unplug h4/1")
	harness.Contains(t, l.Run("history"), "only in memory")
	history, saved, elsewhere := texts(l), filepath.Join(t.TempDir(), "saved.isrsim"), harness.New(t)
	l.Run("history", "--save", saved)
	up(t, elsewhere, saved)
	if !slices.Equal(texts(elsewhere), history) || len(history) != 304 || elsewhere.Status().ActiveHosts != 22 {
		t.Errorf("the saved recording has %d of %d inputs", len(texts(elsewhere)), len(history))
	}
	if free != nil {
		free()
		harness.Eventually(t, "the disk to have all", func() bool { return harness.JSON[api.KeptPast](l, "history", "--reach").Unsaved == "" })
		kill(t, l)
		up(t, l, "--resume")
		if !slices.Equal(texts(l), history) {
			t.Errorf("the resumed lab has %d of %d inputs", len(texts(l)), len(history))
		}
		fill()
		for count := range 50 {
			l.Run("ambient", fmt.Sprint(22+count%2))
		}
	}

	// What never reaches the disk is lost, and both the end and the next start say so. The disk is still full then.
	harness.Contains(t, l.Try("down").Stderr, "a resume will lack it")
	harness.Contains(t, up(t, l, "--resume"), "the recording had stopped before its lab did")
	l.Run("rewind", "early")
	if l.Status().ActiveHosts != 23 {
		t.Errorf("at the snapshot: %+v", l.Status())
	}
}

// TestNothingInALabsFolderIsOpenToOthers gives the lab a folder that mkdir has made, and the most generous umask.
func TestNothingInALabsFolderIsOpenToOthers(t *testing.T) {
	need(t, "opensm", "ibnetdiscover")
	l, out := harness.New(t), t.TempDir()
	if err := os.Chmod(l.Dir, 0o755); err != nil {
		t.Fatal(err)
	}
	l.Shell(`umask 0; cd ` + out + `
		isrsim up isr9024d-m --detach --clock manual --sm none
		isrsim cli sw1 config ftp 'password secret' exit sm 'm-key set 0x1234' end 'running-config export copy'
		isrsim exec -- opensm -o
		isrsim exec -- ibnetdiscover
		isrsim unplug h2/1; isrsim undo
		isrsim history --save saved.isrsim; isrsim history --script script.yaml; isrsim save lab.yaml
		isrsim down; isrsim up saved.isrsim --detach; isrsim down
		isrsim scenario start hung-host --detach --clock manual; isrsim scenario hint`)
	login(t, l)
	for _, folder := range []string{l.Dir, out} {
		seen := 0
		if err := filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || path == folder {
				return err
			}
			info, err := entry.Info()
			seen++
			if err == nil && info.Mode().Perm()&0o077 != 0 {
				t.Errorf("%s has the mode %v", path, info.Mode())
			}
			// Host programs make their files as they like, and so those lie in a closed folder.
			if entry.Name() == "hosts" {
				return cmp.Or(err, fs.SkipDir)
			}
			return err
		}); err != nil || seen < 3 {
			t.Errorf("%d entries in %s: %v", seen, folder, err)
		}
	}
}
