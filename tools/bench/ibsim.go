//go:build linux

package main

import (
	"bufio"
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// ibsim is the peer, with a subnet that OpenSM has brought up.
type ibsim struct {
	daemon
	bench     *bench
	variables []string
}

// netFile exports a fabric that no SM has touched, so that OpenSM starts from the same state as the embedded SM.
func (b *bench) netFile(ctx context.Context, f fabric) (string, error) {
	path := filepath.Join(b.scratch, f.name+".net")
	l, _, err := b.launch(ctx, f, "--sm", "none")
	if err != nil {
		return "", err
	}
	defer l.stop()
	_, _, err = b.timed(l.command(ctx, "export", "--format", "ibnetdiscover", path))
	return path, err
}

// upIbsim times ibsim and then OpenSM, with an empty cache, until OpenSM says that the subnet is up.
func (b *bench) upIbsim(ctx context.Context, f fabric, netFile string) (*ibsim, time.Duration, error) {
	program, err := findProgram("ibsim")
	if err != nil {
		return nil, 0, err
	}
	cache, err := os.MkdirTemp(b.scratch, "opensm")
	if err != nil {
		return nil, 0, err
	}
	name := "bench-" + rand.Text()
	s := &ibsim{bench: b, variables: []string{"IBSIM_SOCKNAME=" + name, "OSM_CACHE_DIR=" + cache, "OSM_TMP_DIR=" + cache}}
	// Each node also has a port 0.
	const switchPorts, hostPorts, spare = 25, 3, 64
	limit := func(count int) string { return strconv.Itoa(count + spare) }
	life, end := context.WithCancel(ctx)
	command := b.command(life, s.variables, program, "-s", "-n",
		"-N", limit(f.hosts+f.chips), "-S", limit(f.chips), "-P", limit(f.hosts*hostPorts+f.chips*switchPorts), netFile)
	began := time.Now()
	if err := s.start(command, end); err != nil {
		return nil, 0, err
	}
	go func() {
		<-s.done
		end() // ibsim's clients would wait for it for ever
	}()
	if err := awaitSocket(life, name+":ctl"); err != nil {
		return nil, 0, s.failed(fmt.Errorf("ibsim did not start: %w", err))
	}
	up, err := s.runOpenSM(life)
	if err != nil {
		return nil, 0, s.failed(err)
	}
	return s, up.Sub(began), nil
}

// awaitSocket spares ibsim the two seconds that a client sleeps when it comes too early.
func awaitSocket(ctx context.Context, name string) error {
	for ; ctx.Err() == nil; time.Sleep(2 * time.Millisecond) {
		if sockets, err := os.ReadFile("/proc/net/unix"); err != nil || bytes.Contains(sockets, []byte("@"+name)) {
			return err
		}
	}
	return ctx.Err()
}

// runOpenSM sweeps once, and returns when the subnet came up. OpenSM's exit is not counted.
func (s *ibsim) runOpenSM(ctx context.Context) (up time.Time, err error) {
	const flushLog = "-d2"
	command, err := s.command(ctx, "opensm", "--once", flushLog, "--log_file", "stdout")
	if err != nil {
		return up, err
	}
	output, err := command.StdoutPipe()
	if err != nil {
		return up, err
	}
	if err := command.Start(); err != nil {
		return up, err
	}
	var log bytes.Buffer
	for lines := bufio.NewScanner(io.TeeReader(output, &log)); lines.Scan(); {
		if up.IsZero() && strings.Contains(lines.Text(), "SUBNET UP") {
			up = time.Now()
		}
	}
	if err := command.Wait(); err != nil || up.IsZero() {
		return up, errors.Join(fmt.Errorf("OpenSM did not bring the subnet up:\n%s", tail(log.Bytes())), err)
	}
	return up, nil
}

func (s *ibsim) command(ctx context.Context, name string, args ...string) (*exec.Cmd, error) {
	path, err := findProgram(name)
	return s.bench.command(ctx, s.variables, "ibsim-run", append([]string{path}, args...)...), err
}

func (s *ibsim) tool(ctx context.Context, name string, args ...string) ([]byte, time.Duration, error) {
	command, err := s.command(ctx, name, args...)
	if err != nil {
		return nil, 0, err
	}
	return s.bench.timed(command)
}
