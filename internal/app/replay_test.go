package app

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/isrsim/isrsim/internal/base/labdir"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/sim"
	"github.com/isrsim/isrsim/internal/sim/input"
	"github.com/isrsim/isrsim/internal/sim/loop"
	"github.com/isrsim/isrsim/internal/test/testenv"
)

// killedRecording returns what a kill leaves of a lab in which two cables were unplugged, two minutes apart.
func killedRecording(t *testing.T) []byte {
	options := Options{Dir: labdir.Dir(testenv.ShortDir(t)), Pace: loop.Manual, Seat: Seat{Name: "author"}}
	if err := options.UseLab("isr9024d-m"); err != nil {
		t.Fatal(err)
	}
	a, err := Start(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	defer a.Close()
	a.hasMark.Store(true) // so it takes no checkpoints
	r := a.running()
	file, err := loop.Get(r.loop, func() ([]byte, error) {
		_, first := r.lab.Do(input.Test, lab.Unplug{Target: "h2/1"})
		r.lab.Clock.RunFor(2 * time.Minute)
		_, second := r.lab.Do(input.Test, lab.Unplug{Target: "h3/1"})
		file, err := os.ReadFile(options.Dir.Path(recordingName))
		return file, cmp.Or(first, second, err)
	})
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func TestAResumeStopsShortOfWhatCrashesTheLab(t *testing.T) {
	dir, found := labdir.Dir(testenv.ShortDir(t)), killedRecording(t)
	if err := os.WriteFile(dir.Path(recordingName), found, 0o600); err != nil {
		t.Fatal(err)
	}
	var said []string
	a := newApp(t.Context(), Options{Dir: dir, Resume: true, Pace: loop.Manual, Seat: Seat{Name: "reader"}, Say: func(line string) { said = append(said, line) }})
	defer a.Close()
	a.options.Stage = func(func() string) {
		if r := a.replaying.Load(); r != nil {
			_ = r.loop.Do(func() { r.lab.Clock.After(sim.Background, 90*time.Second, func() { panic("a fault of ours") }) })
		}
	}
	if err := inTurn(a.claimFolder, a.openRecording, a.prepare, a.open); err != nil {
		t.Fatal(err)
	}
	if lines := a.recording.History().Lines(); len(lines) != 1 || lines[0].Text != "unplug h2/1" {
		t.Errorf("the history is %+v", lines)
	}
	if !strings.Contains(strings.Join(said, "\n"), `from the input "unplug h2/1" on: a fault of ours`) {
		t.Errorf("the start says %q", said)
	}
	aside, _ := filepath.Glob(dir.Path(asideFolder, "*"))
	if len(aside) != 1 {
		t.Fatalf("%q are set aside", aside)
	}
	if kept, err := os.ReadFile(aside[0]); !bytes.Equal(kept, found) {
		t.Errorf("the recording is not kept as it was found: %v", err)
	}
}
