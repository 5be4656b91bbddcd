//go:build linux

package main

import (
	"fmt"
	"time"

	"github.com/isrsim/isrsim/internal/base/wake"
)

// measureLarge starts the largest subnet. ibsim is left out for the time that it would take, and
// so is iblinkinfo: the check is the lab's own count of Active ports.
func (b *bench) measureLarge() {
	f := b.large
	var starts, peaks samples
	for range b.runs {
		l := b.up(f)
		l.orStop(func() { peaks.add(l.peakMiB()) })
		l.stop()
		starts.add(l.startSeconds)
	}
	b.add(result{work: "Start to all Active", fabric: f, unit: seconds, ours: starts, under: f.startSeconds})
	b.add(result{work: "Peak memory at start", fabric: f, unit: mebibytes, ours: peaks, under: f.peakMiB})
}

// measureIdle watches labs that nobody touches, all in the same stretch of time.
func (b *bench) measureIdle() {
	labs, before := make([]*lab, len(b.idle)), make([]float64, len(b.idle))
	for index, f := range b.idle {
		labs[index] = b.up(f)
		defer labs[index].stop()
	}
	began := time.Now()
	for index, l := range labs {
		before[index] = l.cpuSeconds()
	}
	require(wake.After(b.ctx, b.idleFor), "interrupted")
	for index, l := range labs {
		used, watched, peak := l.cpuSeconds()-before[index], time.Since(began), l.peakMiB()
		f, started := b.idle[index], l.status.Time
		l.settle(f)
		passed := l.status.Time.Sub(started)
		require(passed >= b.idleFor*9/10, "the lab's clock moved only %v in %v", passed, watched)
		share := 100 * used / watched.Seconds()
		b.add(result{work: fmt.Sprintf("CPU, idle for %g s", b.idleFor.Seconds()), fabric: f, unit: percent, ours: samples{share}, under: f.idlePercent})
		b.add(result{work: "Peak memory after that", fabric: f, unit: mebibytes, ours: samples{peak}, under: f.peakMiB})
	}
}

// measureStartCPU starts from a lab file, and from the same fabric as a net file for ibsim.
func (b *bench) measureStartCPU() {
	for _, f := range b.compared {
		for _, source := range [][2]string{{"a lab file", b.labFile(f)}, {"a net file", b.netFile(f)}} {
			used := result{work: "CPU time to start from " + source[0], fabric: f, unit: seconds}
			for range b.runs {
				used.ours.add(b.startCPU(b.program, f, source[1]))
				if b.before != "" {
					used.before.add(b.startCPU(b.before, f, source[1]))
				}
			}
			b.add(used)
		}
	}
}

func (b *bench) startCPU(program string, f fabric, file string) float64 {
	l := b.launch(program, file)
	defer l.stop()
	f.requireActive(l.status.ActiveHosts)
	return l.cpuSeconds()
}
