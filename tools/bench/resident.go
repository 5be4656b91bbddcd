//go:build linux

package main

import (
	"io"
	"path/filepath"
	"sync"

	"github.com/isrsim/isrsim/internal/ib/mad"
)

// resident is a host tool that stays running, as a monitor does, so that a MAD is timed without a process start.
type resident struct {
	daemon
	mutex    sync.Mutex
	requests io.Writer
	answers  io.Reader
}

// startResident builds the tool against the system's libibumad, and runs it on the lab's first host.
func (l *lab) startResident() *resident {
	program, source := filepath.Join(l.scratch, "resident"), filepath.Join(l.root, "tools", "bench", "resident", "resident.c")
	within("this row needs gcc and libibumad-dev", func() { l.timed(l.command(l.ctx, nil, "cc", "-O2", "-o", program, source, "-libumad")) })
	command := l.isrsim("exec", "--", program)
	r := &resident{requests: must(command.StdinPipe()), answers: must(command.StdoutPipe())}
	r.start(command)
	// The first answer shows that the program has started.
	r.ask()
	return r
}

// ask has the tool send one MAD, and waits for the answer.
func (r *resident) ask() {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.orStop(func() {
		var digit [1]byte
		_, _ = r.requests.Write(digit[:]) // a failure shows in the read
		_, err := io.ReadFull(r.answers, digit[:])
		require(err == nil, "the resident tool has ended")
		kind := mad.NodeType(digit[0] - '0')
		require(kind == mad.NodeSwitch, "the host's switch has the node type %d", kind)
	})
}
