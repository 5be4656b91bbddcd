//go:build linux

package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/isrsim/isrsim/internal/api"
	model "github.com/isrsim/isrsim/internal/lab"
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
	return append(all,
		job{row: "flapping", work: "5 minutes of traffic with a flapping link", fabric: b.flapped, under: 0.3, prepare: (*lab).flapUnderTraffic, run: (*lab).flap},
		job{row: "flows", work: grouped(float64(b.flows)) + " flows, one by one", fabric: b.small, under: 2, run: (*lab).startFlows},
		job{row: "day", work: fmt.Sprintf("%g hours of an ISR 9288", b.day.Hours()), fabric: b.small, under: 0.5, run: (*lab).passDay},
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
	login, err := l.logIn()
	if err != nil {
		return err
	}
	defer login.Close()
	monitor, err := l.startResident(ctx)
	if err != nil {
		return err
	}
	defer monitor.stop()
	took, err := probeDuring(b.probeEvery, func() error {
		took, err := probeDuring(b.probeEvery, func() error { return j.run(l, ctx) }, monitor.ask)
		*packets = append(*packets, took...)
		return err
	}, func() error { return askVersion(login) })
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

func (l *lab) save(ctx context.Context) error {
	saved, err := api.Save.Call(ctx, l.client, api.None{})
	if count := strings.Count(saved.Text, "adapter: "); err == nil && count != l.status.Hosts {
		err = fmt.Errorf("the saved lab has %d of %d hosts", count, l.status.Hosts)
	}
	return err
}

func (l *lab) reach(ctx context.Context) error {
	found, err := api.Reach.Call(ctx, l.client, api.ReachRequest{})
	if hosts := l.status.Hosts; err == nil && (found.Pairs != hosts*(hosts-1) || found.Unreachable > 0) {
		err = fmt.Errorf("%d pairs were checked, and %d are unreachable", found.Pairs, found.Unreachable)
	}
	return err
}

// scrape asks for gzip, as Prometheus does.
func (l *lab) scrape(ctx context.Context) error {
	answer, err := l.client.Open(ctx, http.MethodGet, "/metrics", nil)
	if err != nil {
		return err
	}
	defer answer.Close()
	text, err := io.ReadAll(answer)
	if ports := bytes.Count(text, []byte("\nisrsim_port_state{")); err == nil && ports < 2*l.status.Hosts {
		err = fmt.Errorf("the metrics have %d ports for %d hosts", ports, l.status.Hosts)
	}
	return err
}

func (l *lab) advance(ctx context.Context, by time.Duration) (err error) {
	began := l.status.Time
	l.status, err = api.Advance.Call(ctx, l.client, api.AdvanceRequest{By: api.Duration(by)})
	if passed := l.status.Time.Sub(began); err == nil && passed < by {
		err = fmt.Errorf("the clock has moved by %v, not %v", passed, by)
	}
	return err
}

func (l *lab) flapUnderTraffic(ctx context.Context) error {
	if _, err := api.StartFlow.Call(ctx, l.client, model.StartFlow{Pattern: "all-to-all"}); err != nil {
		return err
	}
	_, err := api.AddFault.Call(ctx, l.client, model.AddFault{Kind: "flapping-link", Target: l.bench.flappingPort})
	return err
}

func (l *lab) flap(ctx context.Context) error {
	if err := l.advance(ctx, 5*time.Minute); err != nil {
		return err
	}
	flows, err := api.Flows.Call(ctx, l.client, api.None{})
	if err == nil && (len(flows) != 1 || flows[0].DeliveredGbps == 0) {
		err = fmt.Errorf("the traffic is %+v", flows)
	}
	return err
}

// startFlows offers each host's link more than it can carry, so that all flows share with others.
func (l *lab) startFlows(ctx context.Context) error {
	hosts := l.status.Hosts
	name := func(index int) string { return "h" + strconv.Itoa(index%hosts+1) }
	for flow := range l.bench.flows {
		pair := []string{name(flow), name(flow + 1 + flow/hosts*19)}
		started, err := api.StartFlow.Call(ctx, l.client, model.StartFlow{Pattern: "pair", Hosts: pair})
		if err != nil {
			return err
		}
		if started.DeliveredGbps == 0 {
			return fmt.Errorf("flow %d delivers nothing", started.ID)
		}
	}
	return nil
}

func (l *lab) passDay(ctx context.Context) error {
	if err := l.advance(ctx, l.bench.day); err != nil {
		return err
	}
	return allActive(l.bench.small, l.status.ActiveHosts)
}

func (l *lab) pullSMBoard(ctx context.Context) error {
	if _, err := l.client.Do(ctx, model.Pull{Target: l.bench.smBoard}); err != nil {
		return err
	}
	if err := l.settle(ctx, l.bench.rerouted); err != nil {
		return err
	}
	if l.status.JoinedHosts != l.status.Hosts {
		return fmt.Errorf("%d of %d hosts have joined their broadcast group", l.status.JoinedHosts, l.status.Hosts)
	}
	return nil
}
