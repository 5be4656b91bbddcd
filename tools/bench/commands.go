//go:build linux

package main

import (
	"context"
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
	prepare, run func(*lab, context.Context) error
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
func (b *bench) measureJobs(ctx context.Context) error {
	for _, j := range b.jobs() {
		if !b.wants(j.row) {
			continue
		}
		b.say("%s: %s", j.fabric, j.work)
		used := result{work: "CPU time, " + j.work, fabric: j.fabric, unit: seconds, under: j.under}
		grown := result{work: "Peak memory over that at start, " + j.work, fabric: j.fabric, unit: factor}
		if j.row == "save" && j.under > 0 {
			grown.under = 1.5
		}
		for range b.runs {
			if err := b.runJob(ctx, b.program, j, &used.ours, &grown.ours); err != nil {
				return fmt.Errorf("%s at %s: %w", j.row, j.fabric, err)
			}
			if b.before == "" {
				continue
			}
			err := b.runJob(ctx, b.before, j, &used.before, &grown.before)
			if _, refused := errors.AsType[*api.Error](err); refused {
				b.say("%s refuses: %v", b.before, err)
			} else if err != nil {
				return fmt.Errorf("%s at %s with %s: %w", j.row, j.fabric, b.before, err)
			}
		}
		b.add(used)
		if j.grows {
			b.add(grown)
		}
	}
	return nil
}

func (b *bench) prepareJob(ctx context.Context, program string, j job, flags ...string) (*lab, error) {
	l, _, err := b.launchProgram(ctx, program, b.labFile(j.fabric), flags...)
	if err != nil {
		return nil, err
	}
	err = l.settle(ctx, j.fabric)
	if err == nil && j.prepare != nil {
		err = j.prepare(l, ctx)
	}
	if err == nil {
		err = l.checkpoint(ctx)
	}
	if err != nil {
		return nil, l.failed(err)
	}
	return l, nil
}

func (b *bench) runJob(ctx context.Context, program string, j job, used, grown *samples) error {
	l, err := b.prepareJob(ctx, program, j, "--clock", "manual")
	if err != nil {
		return err
	}
	defer l.stop()
	peakBefore, noPeak := l.peakMiB()
	before, early := l.cpuTime()
	if err := j.run(l, ctx); err != nil {
		return err
	}
	after, late := l.cpuTime()
	peak, ended := l.peakMiB()
	*used, *grown = append(*used, (after-before).Seconds()), append(*grown, peak/peakBefore)
	return errors.Join(noPeak, early, late, ended)
}

// measureBusy probes a lab while it does each job that has a target.
func (b *bench) measureBusy(ctx context.Context) error {
	for _, j := range b.jobs() {
		if j.under == 0 {
			continue
		}
		command := result{work: "CLI command, p99, during " + j.work, fabric: j.fabric, unit: milliseconds, tail: true, under: latencyTarget}
		packet := result{work: "Outside MAD, p99, during " + j.work, fabric: j.fabric, unit: milliseconds, tail: true, under: latencyTarget}
		for range b.runs {
			if err := b.probeJob(ctx, j, &command.ours, &packet.ours); err != nil {
				return fmt.Errorf("%s: %w", j.row, err)
			}
		}
		b.add(command)
		b.add(packet)
	}
	return nil
}

func (b *bench) probeJob(ctx context.Context, j job, commands, packets *samples) error {
	l, err := b.prepareJob(ctx, b.program, j)
	if err != nil {
		return err
	}
	defer l.stop()
	probes, err := l.openProbes(ctx)
	if err != nil {
		return err
	}
	defer probes.close()
	took, err := probeDuring(b.probeEvery, func() error {
		took, err := probeDuring(b.probeEvery, func() error { return j.run(l, ctx) }, probes.monitor.ask)
		*packets = append(*packets, took...)
		return err
	}, func() error { return askVersion(probes.login) })
	*commands = append(*commands, took...)
	return err
}

// measureStartCPU starts from a lab file, and from the same fabric as a net file for ibsim.
func (b *bench) measureStartCPU(ctx context.Context) error {
	for _, f := range b.compared {
		netFile, err := b.netFile(ctx, f)
		if err != nil {
			return err
		}
		for _, source := range [][2]string{{"a lab file", b.labFile(f)}, {"a net file", netFile}} {
			used := result{work: "CPU time to start from " + source[0], fabric: f, unit: seconds}
			for range b.runs {
				err := b.timeStart(ctx, b.program, f, source[1], &used.ours)
				if err == nil && b.before != "" {
					err = b.timeStart(ctx, b.before, f, source[1], &used.before)
				}
				if err != nil {
					return err
				}
			}
			b.add(used)
		}
	}
	return nil
}

func (b *bench) timeStart(ctx context.Context, program string, f fabric, file string, used *samples) error {
	l, _, err := b.launchProgram(ctx, program, file)
	if err != nil {
		return err
	}
	defer l.stop()
	took, err := l.cpuTime()
	*used = append(*used, took.Seconds())
	return errors.Join(err, allActive(f, l.status.ActiveHosts))
}
