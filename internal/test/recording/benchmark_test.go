package recording_test

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/app"
	"github.com/isrsim/isrsim/internal/app/launcher"
	"github.com/isrsim/isrsim/internal/base/labdir"
	"github.com/isrsim/isrsim/internal/files/record"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/spec"
	"github.com/isrsim/isrsim/internal/sim/input"
	"github.com/isrsim/isrsim/internal/test/testenv"
)

func discover(b *testing.B, dir labdir.Dir) {
	if output := launcher.Capture(b.Context(), dir, []string{"exec", "--", "ibnetdiscover"}); output.Status != 0 {
		b.Fatal(output.Stderr)
	}
}

func start(b testing.TB, dir labdir.Dir, args ...string) *app.App {
	running, err := launcher.StartLab(context.Background(), dir, io.Discard, args)
	if err != nil {
		b.Fatal(err)
	}
	return running
}

// twoHours leaves an ISR 9288 that has seen 200 actions and 20 runs of ibnetdiscover.
func twoHours(b *testing.B) (labdir.Dir, *app.App) {
	need(b, "ibnetdiscover")
	dir := labdir.Dir(testenv.ShortDir(b))
	running := start(b, dir, "isr9288")
	for index := range 200 {
		host, board := fmt.Sprint("h", 30+index/10), fmt.Sprint("sw1/line", 3+index/20)
		action := [][]string{
			{"unplug", host + "/1"}, {"plug", host + "/1"}, {"power", "cycle", host}, {"fault", "add", "bad-cable", host + "/1"}, {"replace", host + "/1"},
			{"pull", board}, {"insert", board}, {"pull", "sw1/psu2"}, {"insert", "sw1/psu2"}, {"ambient", fmt.Sprint(20 + index%7)},
		}[index%10]
		for _, args := range [][]string{action, {"advance", "36s"}} {
			if output := launcher.Capture(b.Context(), dir, args); output.Status != 0 {
				b.Fatal(output.Stderr)
			}
		}
		if index%10 == 0 {
			discover(b, dir)
		}
	}
	return dir, running
}

func BenchmarkResumeTwoHours(b *testing.B) {
	dir, running := twoHours(b)
	for b.Loop() {
		b.StopTimer()
		running.Close()
		b.StartTimer()
		running = start(b, dir, "--resume")
	}
	running.Close()
	info, err := os.Stat(dir.Path("recording.isrsim"))
	if err != nil {
		b.Fatal(err)
	}
	b.ReportMetric(float64(info.Size()), "bytes")
}

func BenchmarkUndoAfterTwoHours(b *testing.B) {
	dir, running := twoHours(b)
	defer running.Close()
	for b.Loop() {
		for _, args := range [][]string{{"ambient", "30"}, {"undo"}} {
			if output := launcher.Capture(b.Context(), dir, args); output.Status != 0 {
				b.Fatal(output.Stderr)
			}
		}
	}
}

func median(all []time.Duration) float64 {
	return slices.Sorted(slices.Values(all))[len(all)/2].Seconds()
}

// BenchmarkRecordingInDiscovery runs ibnetdiscover with and without the recorder by turns, and compares the medians.
func BenchmarkRecordingInDiscovery(b *testing.B) {
	need(b, "ibnetdiscover")
	dir := labdir.Dir(testenv.ShortDir(b))
	running := start(b, dir, "isr9288")
	defer running.Close()
	server := running.Server()
	var spare input.Recorder
	var times [2][]time.Duration
	for turn := 0; b.Loop(); turn ^= 1 {
		began := time.Now()
		discover(b, dir)
		times[turn] = append(times[turn], time.Since(began))
		_ = server.Loop.Do(func() { spare, server.Lab.Clock.Door.Recorder = server.Lab.Clock.Door.Recorder, spare })
	}
	if len(times[1]) == 0 {
		return
	}
	b.ReportMetric(100*(median(times[0])/median(times[1])-1), "%more")
	if info, err := os.Stat(dir.Path("recording.isrsim")); err == nil {
		b.ReportMetric(float64(info.Size())/float64(len(times[0])), "bytes/run")
	}
}

// BenchmarkRecordingAtStart builds and boots an ISR 9288 with and without a recording by turns, and compares the medians.
func BenchmarkRecordingAtStart(b *testing.B) {
	preset, err := spec.OfPreset(hwprofiles.Builtin(), "isr9288")
	if err != nil {
		b.Fatal(err)
	}
	var times [2][]time.Duration
	path := filepath.Join(b.TempDir(), "recording")
	for turn := 0; b.Loop(); turn ^= 1 {
		began := time.Now()
		built, err := lab.New(preset, lab.Options{})
		if err != nil {
			b.Fatal(err)
		}
		var recording *record.Recording
		if turn == 0 {
			recording = record.New(record.Origin{Lab: "isr9288"}, nil, record.Key{})
			built.Clock.Door.Recorder = record.NewRecorder(built, recording, "")
		}
		built.Clock.Settle(time.Hour)
		input.Remark(built.Clock.Door, input.Lab, input.Ready, "", struct{}{})
		if recording != nil {
			_ = os.Remove(path)
			recording.Publish(path)
		}
		times[turn] = append(times[turn], time.Since(began))
		built.Clock.Close()
		if recording != nil {
			recording.Close()
		}
	}
	if len(times[1]) > 0 {
		b.ReportMetric(1000*(median(times[0])-median(times[1])), "ms-more")
	}
}
