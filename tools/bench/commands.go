//go:build linux

package main

import (
	"errors"
	"fmt"

	"github.com/isrsim/isrsim/internal/control/api"
)

// job is an everyday command on one fabric. Its row is the CPU time that the lab spends on it.
type job struct {
	row, work string
	fabric    fabric
	under     float64
	// prepare may be nil. run checks that the work was done.
	prepare, run func(*lab)
	// grows says that the memory it takes is reported too.
	grows bool
}

func (b *bench) jobs() (all []job) {
	for _, f := range b.scaled {
		all = append(all,
			job{row: "save", work: "save", fabric: f, under: f.saveSeconds, run: (*lab).save, grows: true},
			job{row: "reach", work: "reach", fabric: f, under: f.reachSeconds, run: (*lab).reach, grows: true},
			job{row: "metrics", work: "/metrics", fabric: f, under: f.metricsSeconds, run: (*lab).scrape, grows: true},
		)
	}
	for _, f := range b.aged {
		all = append(all, job{row: "day", work: fmt.Sprintf("%g idle hours", b.day.Hours()), fabric: f, under: f.daySeconds, run: (*lab).passDay})
	}
	return append(all,
		job{row: "cables", work: "10 minutes with every tenth host's cable bad", fabric: b.worn, under: 0.5, prepare: (*lab).wearCables, run: (*lab).endureCables},
		job{row: "flapping", work: "5 minutes of traffic with a flapping link", fabric: b.flapped, under: 0.3, prepare: (*lab).flapUnderTraffic, run: (*lab).flap},
		job{row: "flows", work: grouped(float64(b.flows)) + " flows, one by one", fabric: b.small, under: 2, run: (*lab).startFlows},
		job{row: "board", work: "the SM's own board pulled", fabric: b.rerouted, under: 0.5, run: (*lab).pullSMBoard},
	)
}

// measureJobs gives each run a fresh lab on a manual clock. With -before the two programs take turns.
func (b *bench) measureJobs() {
	for _, j := range b.jobs() {
		if b.wants(j.row) {
			b.say("%s: %s", j.fabric, j.work)
			within(fmt.Sprintf("%s at %s", j.row, j.fabric), func() { b.measureJob(j) })
		}
	}
}

func (b *bench) measureJob(j job) {
	used := result{work: "CPU time, " + j.work, fabric: j.fabric, unit: seconds, under: j.under}
	grown := result{work: "Peak memory over that at start, " + j.work, fabric: j.fabric, unit: factor}
	if j.row == "save" && j.under > 0 {
		grown.under = 1.5
	}
	for range b.runs {
		b.runJob(b.program, j, &used.ours, &grown.ours)
		if b.before == "" {
			continue
		}
		err := try(func() { b.runJob(b.before, j, &used.before, &grown.before) })
		_, refused := errors.AsType[*api.Error](err)
		require(err == nil || refused, "with %s: %w", b.before, err)
		if refused {
			b.say("%s refuses: %v", b.before, err)
		}
	}
	b.add(used)
	if j.grows {
		b.add(grown)
	}
}

func (b *bench) prepareJob(program string, j job, flags ...string) *lab {
	l := b.launch(program, append([]string{b.labFile(j.fabric)}, flags...)...)
	l.orStop(func() {
		l.settle(j.fabric)
		if j.prepare != nil {
			j.prepare(l)
		}
		l.checkpoint()
	})
	return l
}

func (b *bench) runJob(program string, j job, used, grown *samples) {
	l := b.prepareJob(program, j, "--clock", "manual")
	defer l.stop()
	peakBefore := l.peakMiB()
	used.add(l.cpuDuring(func() { j.run(l) }))
	grown.add(l.peakMiB() / peakBefore)
}
