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
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// findProgram also looks in the folders of administrators' tools.
func findProgram(name string) (string, error) {
	for _, folder := range []string{"", "/usr/sbin/", "/sbin/"} {
		if path, err := exec.LookPath(folder + name); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("%s is missing: install infiniband-diags, and for the comparison opensm and ibsim-utils (-peer-runs 0 leaves it out)", name)
}

// command prepares a child that runs in the scratch folder, and is asked to end when ctx does.
func (b *bench) command(ctx context.Context, variables []string, program string, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, program, args...)
	command.Dir, command.Env = b.scratch, slices.Concat(b.environment, variables)
	command.Cancel, command.WaitDelay = func() error { return command.Process.Signal(syscall.SIGTERM) }, 10*time.Second
	return command
}

// timed runs a command to its end. The output goes to a file, so that no reader competes with it.
func (b *bench) timed(command *exec.Cmd) (output []byte, took time.Duration, err error) {
	file, err := os.CreateTemp(b.scratch, "output")
	if err != nil {
		return nil, 0, err
	}
	defer os.Remove(file.Name())
	defer file.Close()
	command.Stdout, command.Stderr = file, file
	began := time.Now()
	failure := command.Run()
	took = time.Since(began)
	output, err = os.ReadFile(file.Name())
	if failure != nil {
		err = fmt.Errorf("%s: %w\n%s", strings.Join(command.Args, " "), failure, tail(output))
	}
	return output, took, err
}

func tail(output []byte) []byte { return bytes.TrimSpace(output[max(0, len(output)-2000):]) }

// daemon is a child that runs until it is stopped.
type daemon struct {
	pid  int
	end  context.CancelFunc
	done chan struct{}
	// log is complete once done is closed.
	log bytes.Buffer
}

// start takes a command whose context end cancels.
func (d *daemon) start(command *exec.Cmd, end context.CancelFunc) error {
	command.Stderr = &d.log
	if err := command.Start(); err != nil {
		end()
		return err
	}
	d.pid, d.end, d.done = command.Process.Pid, end, make(chan struct{})
	go func() {
		defer close(d.done)
		_ = command.Wait() // an early end shows in whatever was expected of it
	}()
	return nil
}

func (d *daemon) stop() {
	d.end()
	<-d.done
}

// failed stops the daemon, and adds its last words to an error.
func (d *daemon) failed(err error) error {
	d.stop()
	return fmt.Errorf("%w\n%s", err, tail(d.log.Bytes()))
}

// cpuTime is the user and system time of all threads so far. /proc has it only in steps of 10 ms.
func (d *daemon) cpuTime() (time.Duration, error) {
	const schedulerClock = 2 // as clock_getcpuclockid(3) makes it
	var used unix.Timespec
	err := unix.ClockGettime(int32(^d.pid<<3|schedulerClock), &used)
	return time.Duration(used.Nano()), err
}

var peakLine = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)

// peakMiB is the most memory that has been resident so far.
func (d *daemon) peakMiB() (float64, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", d.pid))
	found := peakLine.FindSubmatch(status)
	if err != nil || found == nil {
		return 0, fmt.Errorf("process %d has ended", d.pid)
	}
	kib, err := strconv.ParseFloat(string(found[1]), 64)
	return kib / 1024, err
}
