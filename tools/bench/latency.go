//go:build linux

package main

import (
	"bytes"
	"cmp"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/crypto/ssh"
)

const (
	latencyTarget = 0.050 // seconds
	// maxProbes bounds those that are under way at once. One that has to wait for room is timed from when it was due.
	maxProbes = 8
	// processSpacing thins out the probes that are whole processes. At the full rate they alone
	// need more than a core, and the row would measure how fast the machine starts programs.
	processSpacing = 3
)

// measureLatency times commands over SSH to the switch that runs the SM, then MADs, then whole runs of smpquery, while that SM reroutes.
func (b *bench) measureLatency() {
	l := b.up(b.rerouted)
	defer l.stop()
	login := l.logIn()
	defer login.Close()
	monitor := l.startResident()
	defer monitor.stop()
	measure := func(work string, every time.Duration, probe func()) {
		row := result{work: work, fabric: b.rerouted, unit: milliseconds, tail: true, under: latencyTarget}
		for range b.runs {
			l.withBoardPulled(func(pull func()) { row.ours.add(probeDuring(every, pull, probe)...) })
		}
		b.add(row)
	}
	measure("CLI command during a reroute, p99", b.probeEvery, func() { ask(login, "sm-info show", "= master") })
	measure("Outside MAD during a reroute, p99", b.probeEvery, monitor.ask)
	measure("smpquery during a reroute, p99", processSpacing*b.probeEvery, func() {
		// By a directed route to the host's own switch, which the pull does not break.
		output, _ := l.tool("smpquery", "--Direct", "nodeinfo", "0,1")
		requireNodeInfo(output)
	})
}

// measureBusy probes a lab while it does each job that has a target.
func (b *bench) measureBusy() {
	for _, j := range b.jobs() {
		if j.under == 0 {
			continue
		}
		command := result{work: "CLI command, p99, during " + j.work, fabric: j.fabric, unit: milliseconds, tail: true, under: latencyTarget}
		packet := result{work: "Outside MAD, p99, during " + j.work, fabric: j.fabric, unit: milliseconds, tail: true, under: latencyTarget}
		for range b.runs {
			within(j.row, func() { b.probeJob(j, &command.ours, &packet.ours) })
		}
		b.add(command)
		b.add(packet)
	}
}

func (b *bench) probeJob(j job, commands, packets *samples) {
	l := b.prepareJob(b.program, j)
	defer l.stop()
	login := l.logIn()
	defer login.Close()
	monitor := l.startResident()
	defer monitor.stop()
	work := func() { packets.add(probeDuring(b.probeEvery, func() { j.run(l) }, monitor.ask)...) }
	commands.add(probeDuring(b.probeEvery, work, func() { ask(login, "version show", "version") })...)
}

func (l *lab) logIn() *ssh.Client {
	return must(ssh.Dial("tcp", l.status.Chassis[0].SSH, &ssh.ClientConfig{
		User: "admin", Auth: []ssh.AuthMethod{ssh.Password("123456")},
		HostKeyCallback: ssh.InsecureIgnoreHostKey(), // our own child, on loopback
	}))
}

func ask(login *ssh.Client, command, want string) {
	session := must(login.NewSession())
	defer session.Close()
	output := must(session.Output(command))
	require(bytes.Contains(output, []byte(want)), "the answer to %q lacks %q: %q", command, want, tail(output))
}

// probeDuring starts a probe at each interval until work returns, and reports how long each took.
// It does not wait for answers, so that a stall counts for as long as it lasts.
func probeDuring(interval time.Duration, work, probe func()) (took samples) {
	var workFailure, probeFailure error
	var ended atomic.Pointer[time.Time]
	go func() {
		workFailure = try(work)
		ended.Store(new(time.Now()))
	}()
	var probes sync.WaitGroup
	var mutex sync.Mutex
	room := make(chan struct{}, maxProbes)
	for due := time.Now(); ; due = due.Add(interval) {
		time.Sleep(time.Until(due))
		room <- struct{}{}
		probes.Go(func() {
			err := try(probe)
			answered := time.Since(due)
			<-room
			mutex.Lock()
			defer mutex.Unlock()
			took.add(answered.Seconds())
			probeFailure = cmp.Or(probeFailure, err)
		})
		if end := ended.Load(); end != nil && due.Add(interval).After(*end) {
			probes.Wait()
			check(errors.Join(workFailure, probeFailure))
			return took
		}
	}
}
