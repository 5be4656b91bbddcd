//go:build linux

package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/isrsim/isrsim/internal/access/umad/launch"
)

func findProgram(name string) string {
	path, err := launch.FindProgram(name)
	require(err == nil, "%s is missing: install infiniband-diags, and for the comparison opensm and ibsim-utils (-peer-runs 0 leaves it out)", name)
	return path
}

// command prepares a child that runs in the scratch folder, and is asked to end when ctx does.
func (b *bench) command(ctx context.Context, variables []string, program string, args ...string) *exec.Cmd {
	command := launch.Child(ctx, program, args, slices.Concat(b.environment, variables))
	command.Dir, command.WaitDelay = b.scratch, 10*time.Second
	return command
}

// timed runs a command to its end. The output goes to a file, so that no reader competes with it.
func (b *bench) timed(command *exec.Cmd) (output []byte, seconds float64) {
	file := must(os.CreateTemp(b.scratch, "output"))
	defer os.Remove(file.Name())
	defer file.Close()
	command.Stdout, command.Stderr = file, file
	began := time.Now()
	err := command.Run()
	seconds = time.Since(began).Seconds()
	output = must(os.ReadFile(file.Name()))
	require(err == nil, "%s: %w\n%s", strings.Join(command.Args, " "), err, tail(output))
	return output, seconds
}

func tail(output []byte) []byte { return bytes.TrimSpace(output[max(0, len(output)-2000):]) }

// daemon is a child that runs until it is stopped.
type daemon struct {
	process *os.Process
	// life ends with the child.
	life context.Context
	stop func()
	// log is complete once stop has returned.
	log bytes.Buffer
	// startSeconds is how long it took until its subnet was up.
	startSeconds float64
}

// start runs a command, which stop ends as the end of its context would.
func (d *daemon) start(command *exec.Cmd) {
	command.Stderr = &d.log
	check(command.Start())
	life, end := context.WithCancel(context.Background())
	d.process, d.life = command.Process, life
	go func() {
		defer end()
		_ = command.Wait() // an early end shows in whatever was expected of it
	}()
	d.stop = func() {
		_ = command.Cancel() // it may have ended
		kill := time.AfterFunc(command.WaitDelay, func() { _ = command.Process.Kill() })
		defer kill.Stop()
		<-life.Done()
	}
}

// orStop stops the daemon if work fails, and adds its last words to the failure.
func (d *daemon) orStop(work func()) {
	if err := try(work); err != nil {
		d.stop()
		check(fmt.Errorf("%w\n%s", err, tail(d.log.Bytes())))
	}
}

// cpuSeconds is the user and system time of all threads so far. /proc has it only in steps of 10 ms.
func (d *daemon) cpuSeconds() float64 {
	const schedulerClock = 2 // as clock_getcpuclockid(3) makes it
	var used unix.Timespec
	check(unix.ClockGettime(int32(^d.process.Pid<<3|schedulerClock), &used))
	return time.Duration(used.Nano()).Seconds()
}

// cpuDuring returns the CPU time that the daemon spends until work returns.
func (d *daemon) cpuDuring(work func()) float64 {
	before := d.cpuSeconds()
	work()
	return d.cpuSeconds() - before
}

var peakLine = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)

// peakMiB is the most memory that has been resident so far.
func (d *daemon) peakMiB() float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", d.process.Pid))
	found := peakLine.FindSubmatch(status)
	require(found != nil, "process %d has ended", d.process.Pid)
	return must(strconv.ParseFloat(string(found[1]), 64)) / 1024
}
