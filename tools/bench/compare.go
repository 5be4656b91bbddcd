//go:build linux

package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"time"

	"github.com/isrsim/isrsim/internal/base/labdir"
	"github.com/isrsim/isrsim/internal/control/api"
)

// simulator is isrsim or ibsim, running.
type simulator interface {
	// tool runs an unmodified host tool on the first host.
	tool(ctx context.Context, name string, args ...string) (output []byte, took time.Duration, err error)
	peakMiB() (float64, error)
	stop()
}

// contender is one side of a comparison. The simulator of its last start stays up for the tools.
type contender struct {
	name    string
	starts  int
	up      func() (simulator, time.Duration, error)
	running simulator

	startSeconds, peaks, toolSeconds samples
}

// contest is isrsim and then ibsim. They take turns, so that a change in the machine's load meets both.
type contest [2]*contender

func (c contest) stop() {
	for _, side := range c {
		side.stop()
	}
}

func (c *contender) stop() {
	if c.running != nil {
		c.running.stop()
		c.running = nil
	}
}

// startBoth starts each side up to the given number of times. The caller stops the contest, also after an error.
func (b *bench) startBoth(ctx context.Context, f fabric, starts int) (c contest, err error) {
	var netFile string
	c = contest{
		{name: "isrsim", starts: starts, up: func() (simulator, time.Duration, error) { return b.up(ctx, f) }},
		{name: "ibsim", starts: min(starts, b.peerRuns), up: func() (simulator, time.Duration, error) { return b.upIbsim(ctx, f, netFile) }},
	}
	if b.peerRuns > 0 {
		netFile, err = b.netFile(ctx, f)
		if err != nil {
			return c, err
		}
	}
	for run := range starts {
		for _, side := range c {
			if run >= side.starts {
				continue
			}
			if err := side.restart(ctx, f); err != nil {
				return c, fmt.Errorf("%s: %w", side.name, err)
			}
			b.say("%s: %s started in %.3f s", f, side.name, side.startSeconds[run])
		}
	}
	return c, nil
}

var activeHost = regexp.MustCompile(`(?m)^0x.* Active/`)

// restart times a start, and then has a host tool confirm that it did the work.
func (c *contender) restart(ctx context.Context, f fabric) error {
	c.stop()
	running, took, err := c.up()
	if err != nil {
		return err
	}
	c.running = running
	peak, err := running.peakMiB()
	if err != nil {
		return err
	}
	c.startSeconds, c.peaks = append(c.startSeconds, took.Seconds()), append(c.peaks, peak)
	links, _, err := running.tool(ctx, "iblinkinfo", "--cas-only", "--line")
	if err != nil {
		return err
	}
	return allActive(f, len(activeHost.FindAllIndex(links, -1)))
}

func allActive(f fabric, active int) error {
	if active != f.hosts {
		return fmt.Errorf("%d of %d hosts are Active", active, f.hosts)
	}
	return nil
}

// timeTool runs a tool on each side in turn, and checks every output.
func (c contest) timeTool(ctx context.Context, runs int, check func(output []byte) error, name string, args ...string) error {
	for range runs {
		for _, side := range c {
			if side.running == nil {
				continue
			}
			output, took, err := side.running.tool(ctx, name, args...)
			if err == nil {
				err = check(output)
			}
			if err != nil {
				return fmt.Errorf("%s under %s: %w", name, side.name, err)
			}
			side.toolSeconds = append(side.toolSeconds, took.Seconds())
		}
	}
	return nil
}

// compare measures the rows start and discover on one fabric. They share their starts, which are what takes long.
func (b *bench) compare(ctx context.Context, f fabric) error {
	starts := 1
	if b.wants("start") {
		starts = b.runs
	} else if !b.wants("discover") {
		return nil
	}
	c, err := b.startBoth(ctx, f, starts)
	defer c.stop()
	if err != nil {
		return err
	}
	if b.wants("start") {
		b.add(result{work: "Start to all Active", fabric: f, unit: seconds, ours: c[0].startSeconds, peer: c[1].startSeconds, under: f.startSeconds, ratio: f.startRatio})
		b.add(result{work: "Peak memory at start", fabric: f, unit: mebibytes, ours: c[0].peaks, peer: c[1].peaks, under: f.peakMiB})
		if err := b.measureDetached(ctx, f, c[1].startSeconds); err != nil {
			return err
		}
		if err := b.measureResume(ctx, f, c[1].startSeconds); err != nil {
			return err
		}
	}
	if !b.wants("discover") {
		return nil
	}
	if err := c.timeTool(ctx, b.runs, f.checkDiscovered, "ibnetdiscover"); err != nil {
		return err
	}
	b.add(result{work: "ibnetdiscover", fabric: f, unit: seconds, ours: c[0].toolSeconds, peer: c[1].toolSeconds, ratio: f.discoverRatio})
	return b.measureDevices(ctx, f, c[1].toolSeconds)
}

// measureDevices discovers by the way that Go and static programs take, which no preloaded library reaches.
func (b *bench) measureDevices(ctx context.Context, f fabric, peer samples) error {
	if f.detachedRatio == 0 {
		return nil
	}
	l, _, err := b.up(ctx, f)
	if err != nil {
		return err
	}
	defer l.stop()
	var runs samples
	for range b.runs {
		dump, took, err := b.timed(l.command(ctx, "exec", "--devices", "--", "ibnetdiscover"))
		if err := cmp.Or(err, f.checkDiscovered(dump)); err != nil {
			return err
		}
		runs = append(runs, took.Seconds())
	}
	b.add(result{work: "ibnetdiscover under exec --devices", fabric: f, unit: seconds, ours: runs, peer: peer, ratio: 1})
	return nil
}

// measureResume sets a resume against a start of ibsim, which has nothing to resume from.
func (b *bench) measureResume(ctx context.Context, f fabric, peer samples) error {
	if f.detachedRatio == 0 {
		return nil
	}
	l, _, err := b.up(ctx, f)
	if err != nil {
		return err
	}
	defer l.stop()
	var resumes samples
	for range b.runs {
		l.stop()
		l.status = api.LabStatus{}
		took, err := l.up(ctx, "--resume")
		if err := cmp.Or(err, allActive(f, l.status.ActiveHosts)); err != nil {
			return err
		}
		resumes = append(resumes, took.Seconds())
	}
	b.add(result{work: "Resume, beside ibsim's start", fabric: f, unit: seconds, ours: resumes, peer: peer, ratio: f.resumeRatio})
	return nil
}

// measureDetached starts as somebody would who comes from ibsim: from its net file, and in the background.
func (b *bench) measureDetached(ctx context.Context, f fabric, peer samples) error {
	if f.detachedRatio == 0 {
		return nil
	}
	netFile, err := b.netFile(ctx, f)
	var starts samples
	for run := 0; err == nil && run < b.runs; run++ {
		var took time.Duration
		took, err = b.startDetached(ctx, f, netFile)
		starts = append(starts, took.Seconds())
	}
	if err == nil {
		b.add(result{work: "Start from a net file, detached", fabric: f, unit: seconds, ours: starts, peer: peer, ratio: f.detachedRatio})
	}
	return err
}

func (b *bench) startDetached(ctx context.Context, f fabric, netFile string) (took time.Duration, err error) {
	l := &lab{bench: b, program: b.program}
	l.dir, err = os.MkdirTemp(b.scratch, "lab")
	if err != nil {
		return 0, err
	}
	// An interrupt must not leave the lab running.
	ctx = context.WithoutCancel(ctx)
	_, took, err = b.timed(l.command(ctx, "up", "--detach", netFile))
	if err != nil {
		return 0, err
	}
	status, err := api.Status.Call(ctx, api.NewClient(labdir.Dir(l.dir)), api.None{})
	_, _, stopping := b.timed(l.command(ctx, "down"))
	return took, errors.Join(err, stopping, allActive(f, status.ActiveHosts))
}

func (f fabric) checkDiscovered(dump []byte) error {
	hosts, chips := bytes.Count(dump, []byte("\nCa\t")), bytes.Count(dump, []byte("\nSwitch\t"))
	if hosts != f.hosts || chips != f.chips {
		return fmt.Errorf("found %d of %d hosts and %d of %d switch chips", hosts, f.hosts, chips, f.chips)
	}
	return nil
}

func checkNodeInfo(output []byte) error {
	if !bytes.Contains(output, []byte("NodeType:")) {
		return fmt.Errorf("no NodeInfo in %q", tail(output))
	}
	return nil
}

// measureExec times the shortest of tools, and a program that does nothing, with and without exec.
func (b *bench) measureExec(ctx context.Context) error {
	runs := 40 * b.runs
	c, err := b.startBoth(ctx, b.small, 1)
	defer c.stop()
	if err != nil {
		return err
	}
	if err := c.timeTool(ctx, runs, checkNodeInfo, "smpquery", "nodeinfo", "1"); err != nil {
		return err
	}
	b.add(result{work: "One smpquery", fabric: b.small, unit: milliseconds, ours: c[0].toolSeconds, peer: c[1].toolSeconds})
	var added samples
	for range runs {
		_, plain, err := b.timed(b.command(ctx, nil, "true"))
		if err != nil {
			return err
		}
		_, through, err := c[0].running.tool(ctx, "true")
		if err != nil {
			return err
		}
		added = append(added, (through - plain).Seconds())
	}
	b.add(result{work: "What exec adds to a program", fabric: b.small, unit: milliseconds, ours: added})
	return nil
}
