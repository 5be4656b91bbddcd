//go:build linux

package main

import (
	"bufio"
	"bytes"
	"crypto/rand"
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
	*bench
	variables []string
}

// netFile exports a fabric that no SM has touched, so that OpenSM starts from the same state as the embedded SM.
func (b *bench) netFile(f fabric) string {
	path := filepath.Join(b.scratch, f.name+".net")
	if _, err := os.Stat(path); err != nil {
		l := b.launch(b.program, b.labFile(f), "--sm", "none")
		defer l.stop()
		b.timed(l.isrsim("export", "--format", "ibnetdiscover", path))
	}
	return path
}

// upIbsim times ibsim and then OpenSM, with an empty cache, until OpenSM says that the subnet is up.
func (b *bench) upIbsim(f fabric) *ibsim {
	name, cache := "bench-"+rand.Text(), must(os.MkdirTemp(b.scratch, "opensm"))
	s := &ibsim{bench: b, variables: []string{"IBSIM_SOCKNAME=" + name, "OSM_CACHE_DIR=" + cache, "OSM_TMP_DIR=" + cache}}
	// Each node also has a port 0.
	const switchPorts, hostPorts, spare = 25, 3, 64
	limit := func(count int) string { return strconv.Itoa(count + spare) }
	command := b.command(b.ctx, s.variables, findProgram("ibsim"), "-s", "-n",
		"-N", limit(f.hosts+f.chips), "-S", limit(f.chips), "-P", limit(f.hosts*hostPorts+f.chips*switchPorts), b.netFile(f))
	began := time.Now()
	s.start(command)
	s.orStop(func() {
		s.awaitSocket(name + ":ctl")
		s.startSeconds = s.runOpenSM().Sub(began).Seconds()
	})
	return s
}

// awaitSocket spares ibsim the two seconds that a client sleeps when it comes too early.
func (s *ibsim) awaitSocket(name string) {
	for !bytes.Contains(must(os.ReadFile("/proc/net/unix")), []byte("@"+name)) {
		require(s.life.Err() == nil, "ibsim did not start")
		time.Sleep(2 * time.Millisecond)
	}
}

// runOpenSM sweeps once, and returns when the subnet came up. OpenSM's exit is not counted.
func (s *ibsim) runOpenSM() (up time.Time) {
	const flushLog = "-d2"
	command := s.client("opensm", "--once", flushLog, "--log_file", "stdout")
	output := must(command.StdoutPipe())
	check(command.Start())
	var log bytes.Buffer
	for lines := bufio.NewScanner(io.TeeReader(output, &log)); lines.Scan(); {
		if up.IsZero() && strings.Contains(lines.Text(), "SUBNET UP") {
			up = time.Now()
		}
	}
	err := command.Wait()
	require(err == nil && !up.IsZero(), "OpenSM did not bring the subnet up (%v):\n%s", command.ProcessState, tail(log.Bytes()))
	return up
}

// client returns a program that ends with ibsim, for which it would otherwise wait for ever.
func (s *ibsim) client(name string, args ...string) *exec.Cmd {
	return s.command(s.life, s.variables, "ibsim-run", append([]string{findProgram(name)}, args...)...)
}

func (s *ibsim) tool(name string, args ...string) (output []byte, seconds float64) {
	return s.timed(s.client(name, args...))
}
