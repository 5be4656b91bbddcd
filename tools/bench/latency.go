//go:build linux

package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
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
func (b *bench) measureLatency(ctx context.Context) error {
	l, _, err := b.up(ctx, b.rerouted)
	if err != nil {
		return err
	}
	defer l.stop()
	probes, err := l.openProbes(ctx)
	if err != nil {
		return err
	}
	defer probes.close()
	for _, kind := range []struct {
		work  string
		every time.Duration
		probe func() error
	}{
		{"CLI command during a reroute, p99", b.probeEvery, func() error { return askSMState(probes.login) }},
		{"Outside MAD during a reroute, p99", b.probeEvery, probes.monitor.ask},
		{"smpquery during a reroute, p99", processSpacing * b.probeEvery, func() error {
			// By a directed route to the host's own switch, which the pull does not break.
			output, _, err := l.tool(ctx, "smpquery", "--Direct", "nodeinfo", "0,1")
			return errors.Join(err, checkNodeInfo(output))
		}},
	} {
		var took samples
		for range b.runs {
			if err := l.withBoardPulled(ctx, func(pull func() error) error {
				more, err := probeDuring(kind.every, pull, kind.probe)
				took = append(took, more...)
				return err
			}); err != nil {
				return err
			}
		}
		b.add(result{work: kind.work, fabric: b.rerouted, unit: milliseconds, ours: took, tail: true, under: latencyTarget})
	}
	return nil
}

// probeClients are what asks a lab while it is busy: a login for commands, and a host's program for MADs.
type probeClients struct {
	login   *ssh.Client
	monitor *resident
}

func (l *lab) openProbes(ctx context.Context) (p probeClients, err error) {
	p.login, err = l.logIn()
	if err != nil {
		return p, err
	}
	p.monitor, err = l.startResident(ctx)
	if err != nil {
		p.login.Close()
	}
	return p, err
}

func (p probeClients) close() {
	p.monitor.stop()
	p.login.Close()
}

func (l *lab) logIn() (*ssh.Client, error) {
	return ssh.Dial("tcp", l.status.Chassis[0].SSH, &ssh.ClientConfig{
		User: "admin", Auth: []ssh.AuthMethod{ssh.Password("123456")},
		HostKeyCallback: ssh.InsecureIgnoreHostKey(), // our own child, on loopback
	})
}

func askSMState(login *ssh.Client) error { return ask(login, "sm-info show", "= master") }

func askVersion(login *ssh.Client) error { return ask(login, "version show", "version") }

func ask(login *ssh.Client, command, want string) error {
	session, err := login.NewSession()
	if err != nil {
		return err
	}
	defer session.Close()
	output, err := session.Output(command)
	if err == nil && !bytes.Contains(output, []byte(want)) {
		err = fmt.Errorf("the answer to %q lacks %q: %q", command, want, tail(output))
	}
	return err
}

// probeDuring starts a probe at each interval until work returns, and reports how long each took.
// It does not wait for answers, so that a stall counts for as long as it lasts.
func probeDuring(interval time.Duration, work, probe func() error) (took samples, failure error) {
	var workFailure error
	var ended atomic.Pointer[time.Time]
	go func() {
		workFailure = work()
		ended.Store(new(time.Now()))
	}()
	var probes sync.WaitGroup
	var mutex sync.Mutex
	room := make(chan struct{}, maxProbes)
	for due := time.Now(); ; due = due.Add(interval) {
		time.Sleep(time.Until(due))
		room <- struct{}{}
		probes.Go(func() {
			err := probe()
			answered := time.Since(due)
			<-room
			mutex.Lock()
			defer mutex.Unlock()
			took = append(took, answered.Seconds())
			if failure == nil {
				failure = err
			}
		})
		if end := ended.Load(); end != nil && due.Add(interval).After(*end) {
			probes.Wait()
			return took, errors.Join(workFailure, failure)
		}
	}
}
