//go:build linux

package main

import (
	"bytes"
	"context"
	"regexp"

	"github.com/isrsim/isrsim/internal/control/api"
)

// contender is one side of a comparison. The simulator of its last start stays up for the tools.
type contender struct {
	name    string
	running *daemon
	// tool runs an unmodified host tool on the first host.
	tool func(name string, args ...string) (output []byte, seconds float64)

	startSeconds, peaks, toolSeconds samples
}

// contest has isrsim and ibsim take turns, so that a change in the machine's load meets both.
type contest struct {
	*bench
	fabric     fabric
	ours, peer contender
}

func (c *contest) stop() {
	c.ours.stop()
	c.peer.stop()
}

func (c *contender) stop() {
	if c.running != nil {
		c.running.stop()
	}
}

// startBoth starts each side up to the given number of times.
func (c *contest) startBoth(starts int) {
	c.ours.name, c.peer.name = "isrsim", "ibsim"
	for run := range starts {
		c.restart(&c.ours, func() {
			l := c.up(c.fabric)
			c.ours.running, c.ours.tool = &l.daemon, l.tool
		})
		if run < c.peerRuns {
			c.restart(&c.peer, func() {
				s := c.upIbsim(c.fabric)
				c.peer.running, c.peer.tool = &s.daemon, s.tool
			})
		}
	}
}

var activeHost = regexp.MustCompile(`(?m)^0x.* Active/`)

// restart times a start, and then has a host tool confirm that it did the work.
func (c *contest) restart(side *contender, up func()) {
	side.stop()
	within(side.name, func() {
		up()
		side.startSeconds.add(side.running.startSeconds)
		side.peaks.add(side.running.peakMiB())
		links, _ := side.tool("iblinkinfo", "--cas-only", "--line")
		c.fabric.requireActive(len(activeHost.FindAllIndex(links, -1)))
	})
	c.say("%s: %s started in %.3f s", c.fabric, side.name, side.running.startSeconds)
}

// timeTool runs a tool on each side in turn, and checks every output.
func (c *contest) timeTool(runs int, judge func(output []byte), name string, args ...string) {
	for range runs {
		for _, side := range []*contender{&c.ours, &c.peer} {
			if side.running == nil {
				continue
			}
			within(name+" under "+side.name, func() {
				output, took := side.tool(name, args...)
				judge(output)
				side.toolSeconds.add(took)
			})
		}
	}
}

// compare measures the rows start and discover on one fabric. They share their starts, which are what takes long.
func (b *bench) compare(f fabric) {
	c := &contest{bench: b, fabric: f}
	defer c.stop()
	if b.wants("start") {
		c.startBoth(b.runs)
		b.add(result{work: "Start to all Active", fabric: f, unit: seconds, ours: c.ours.startSeconds, peer: c.peer.startSeconds, under: f.startSeconds, ratio: f.startRatio})
		b.add(result{work: "Peak memory at start", fabric: f, unit: mebibytes, ours: c.ours.peaks, peer: c.peer.peaks, under: f.peakMiB})
		if f.detachedRatio > 0 {
			c.measureDetached()
			c.measureResume()
		}
	}
	if !b.wants("discover") {
		return
	}
	if c.ours.running == nil {
		c.startBoth(1)
	}
	c.timeTool(b.runs, f.requireDiscovered, "ibnetdiscover")
	b.add(result{work: "ibnetdiscover", fabric: f, unit: seconds, ours: c.ours.toolSeconds, peer: c.peer.toolSeconds, ratio: f.discoverRatio})
	if f.detachedRatio > 0 {
		c.measureDevices()
	}
}

// measureBeside adds a row of isrsim's runs beside something that ibsim has done already.
func (c *contest) measureBeside(work string, peer samples, ratio float64, run func() (seconds float64)) {
	row := result{work: work, fabric: c.fabric, unit: seconds, peer: peer, ratio: ratio}
	for range c.runs {
		row.ours.add(run())
	}
	c.add(row)
}

// measureDevices discovers by the way that Go and static programs take, which no preloaded library reaches.
func (c *contest) measureDevices() {
	l := c.up(c.fabric)
	defer l.stop()
	c.measureBeside("ibnetdiscover under exec --devices", c.peer.toolSeconds, 1, func() float64 {
		dump, took := c.timed(l.isrsim("exec", "--devices", "--", "ibnetdiscover"))
		c.fabric.requireDiscovered(dump)
		return took
	})
}

// measureResume sets a resume against a start of ibsim, which has nothing to resume from.
func (c *contest) measureResume() {
	l := c.up(c.fabric)
	l.stop()
	c.measureBeside("Resume, beside ibsim's start", c.peer.startSeconds, c.fabric.resumeRatio, func() float64 {
		l.boot("--resume")
		defer l.stop()
		c.fabric.requireActive(l.status.ActiveHosts)
		return l.startSeconds
	})
}

// measureDetached starts as somebody would who comes from ibsim: from its net file, and in the background.
func (c *contest) measureDetached() {
	// An interrupt must not leave a lab running.
	steady := *c.bench
	steady.ctx = context.WithoutCancel(c.ctx)
	c.measureBeside("Start from a net file, detached", c.peer.startSeconds, c.fabric.detachedRatio, func() float64 {
		l := steady.newLab(c.program)
		_, took := c.timed(l.isrsim("up", "--detach", c.netFile(c.fabric)))
		defer c.timed(l.isrsim("down"))
		c.fabric.requireActive(must(api.Status.Call(l.ctx, l.client, api.None{})).ActiveHosts)
		return took
	})
}

func (f fabric) requireActive(active int) {
	require(active == f.hosts, "%d of %d hosts are Active", active, f.hosts)
}

func (f fabric) requireDiscovered(dump []byte) {
	hosts, chips := bytes.Count(dump, []byte("\nCa\t")), bytes.Count(dump, []byte("\nSwitch\t"))
	require(hosts == f.hosts && chips == f.chips, "found %d of %d hosts and %d of %d switch chips", hosts, f.hosts, chips, f.chips)
}

func requireNodeInfo(output []byte) {
	require(bytes.Contains(output, []byte("NodeType:")), "no NodeInfo in %q", tail(output))
}

// measureExec times the shortest of tools, and a program that does nothing, with and without exec.
func (b *bench) measureExec() {
	c, runs := &contest{bench: b, fabric: b.small}, 40*b.runs
	defer c.stop()
	c.startBoth(1)
	c.timeTool(runs, requireNodeInfo, "smpquery", "nodeinfo", "1")
	b.add(result{work: "One smpquery", fabric: b.small, unit: milliseconds, ours: c.ours.toolSeconds, peer: c.peer.toolSeconds})
	var added samples
	for range runs {
		_, plain := b.timed(b.command(b.ctx, nil, "true"))
		_, through := c.ours.tool("true")
		added.add(through - plain)
	}
	b.add(result{work: "What exec adds to a program", fabric: b.small, unit: milliseconds, ours: added})
}
