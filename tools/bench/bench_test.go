//go:build linux

package main

import (
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/isrsim/isrsim/internal/test/harness"
	"github.com/isrsim/isrsim/internal/test/testenv"
)

func TestMain(m *testing.M) { harness.Main(m) }

// smallBench measures every row once on one ISR 9288, with the test's own binary as isrsim.
func smallBench(t *testing.T) *bench {
	for _, name := range []string{"cc", "ibsim", "ibsim-run", "opensm", "ibnetdiscover"} {
		testenv.Program(t, name)
	}
	self, one := harness.New(t).Command(), fullPlan().small
	detached := one
	detached.detachedRatio = 1
	return &bench{
		plan: plan{
			compared: []fabric{detached}, idle: []fabric{one}, small: one, large: one,
			rerouted: one, board: "sw1/fabric2", port: "sw1/line1/1", smBoard: "sw1/fabric1",
			scaled: []fabric{one}, flapped: one, flappingPort: "sw1/line2/1", worn: one, flows: 20, day: time.Hour, aged: []fabric{one},
		},
		rows: rowNames, runs: 1, peerRuns: 1, idleFor: 100 * time.Millisecond, probeEvery: 50 * time.Millisecond,
		program: self.Path, environment: self.Env, progress: io.Discard,
	}
}

func TestProbesAreAnsweredDuringEachCommand(t *testing.T) {
	b := smallBench(t)
	b.rows, b.peerRuns = []string{"busy"}, 0
	if err := b.run(t.Context()); err != nil || len(b.results) != 10 {
		t.Errorf("got %d results, want two for each of five commands: %v", len(b.results), err)
	}
}

func TestEveryOtherRowIsMeasured(t *testing.T) {
	b := smallBench(t)
	b.rows = slices.DeleteFunc(slices.Clone(rowNames), func(row string) bool { return row == "busy" })
	if err := b.run(t.Context()); err != nil {
		t.Fatal(err)
	}
	var report strings.Builder
	b.report(&report)
	harness.Contains(t, report.String(), "Start to all Active", "ibnetdiscover", "One smpquery", "What exec adds",
		"CPU time to reroute", "CLI command during", "Outside MAD during", "smpquery during", "CPU, idle", "Resume", "exec --devices",
		"net file, detached", "start from a net file", "CPU time, save", "CPU time, reach", "CPU time, /metrics", "flapping link",
		"20 flows", "idle hours", "cable bad", "own board pulled")
	if start := b.results[0]; len(start.peer) != 1 || start.peer[0] <= 0 || start.ours[0] <= 0 {
		t.Errorf("the start was measured as %+v", start)
	}
	if _, err := os.Stat(b.scratch); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("%s is left: %v", b.scratch, err)
	}
}

func TestWorkThatWasNotDoneIsNoResult(t *testing.T) {
	for _, c := range []struct {
		row, want string
		spoil     func(*bench)
	}{
		{"start", "288 of 289 hosts are Active", func(b *bench) { b.compared[0].hosts++ }},
		{"discover", "36 of 37 switch chips", func(b *bench) { b.compared[0].chips++ }},
		{"reach", "288 of 289 hosts are Active", func(b *bench) { b.scaled[0].hosts++ }},
		{"reroute", "before the pull", func(b *bench) { b.board = "sw1/psu5" }},
	} {
		t.Run(c.row, func(t *testing.T) {
			b := smallBench(t)
			b.rows, b.peerRuns = []string{c.row}, 0
			c.spoil(b)
			if err := b.run(t.Context()); err == nil || !strings.Contains(err.Error(), c.want) || len(b.results) > 0 {
				t.Errorf("got %v and %d results, want an error with %q", err, len(b.results), c.want)
			}
		})
	}
}

func TestFullPlanNamesTheExampleLabs(t *testing.T) {
	b := &bench{plan: fullPlan(), root: "../.."}
	for _, f := range append(b.compared, b.large, b.flapped) {
		text, err := os.ReadFile(b.labFile(f))
		if err != nil {
			t.Fatal(err)
		}
		harness.Contains(t, string(text), f.String()+" on "+grouped(float64(f.chips))+" switch chips")
	}
}

func TestVerdicts(t *testing.T) {
	var hundred samples
	for value := range 100 {
		hundred = append(hundred, float64(100-value)/1000)
	}
	for _, c := range []struct {
		result result
		want   []string
	}{
		{result{unit: seconds, ours: samples{3, 0.25, 0.5}, peer: samples{9, 11}, ratio: 20},
			[]string{"0.50 s (0.25-3.0, n=3)", "10 s (9.0-11, n=2)", "20", ""}},
		{result{unit: seconds, ours: samples{1}, peer: samples{1.7}, ratio: 1.8}, []string{"1.0 s", "1.7 s", "1.7", "a ratio of 1.8"}},
		{result{unit: milliseconds, ours: hundred, tail: true, under: 0.05}, []string{"99 ms (1.0-100, n=100)", "", "", "under 50 ms"}},
		{result{unit: mebibytes, ours: samples{1500}, under: 2048}, []string{"1,500 MiB", "", "", ""}},
	} {
		if got := append(c.result.columns()[2:], c.result.missedTarget()); !slices.Equal(got, c.want) {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestProbesGoOnDuringAStall(t *testing.T) {
	var started atomic.Int32
	stalled := make(chan struct{})
	took := probeDuring(time.Millisecond, func() { <-stalled }, func() {
		if started.Add(1) == maxProbes {
			close(stalled)
		}
		<-stalled
	})
	if len(took) < maxProbes {
		t.Errorf("%d probes", len(took))
	}
}

func TestAFailedProbeFailsTheMeasurement(t *testing.T) {
	err := try(func() { probeDuring(time.Millisecond, func() {}, func() { check(io.EOF) }) })
	if !errors.Is(err, io.EOF) {
		t.Errorf("got %v", err)
	}
}
