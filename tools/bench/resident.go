//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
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
func (l *lab) startResident(ctx context.Context) (r *resident, err error) {
	b := l.bench
	program, source := filepath.Join(b.scratch, "resident"), filepath.Join(b.root, "tools", "bench", "resident", "resident.c")
	if _, _, err := b.timed(b.command(ctx, nil, "cc", "-O2", "-o", program, source, "-libumad")); err != nil {
		return nil, fmt.Errorf("this row needs gcc and libibumad-dev: %w", err)
	}
	ctx, end := context.WithCancel(ctx)
	command := l.command(ctx, "exec", "--", program)
	requests, noInput := command.StdinPipe()
	answers, noOutput := command.StdoutPipe()
	if err := errors.Join(noInput, noOutput); err != nil {
		end()
		return nil, err
	}
	r = &resident{requests: requests, answers: answers}
	if err := r.start(command, end); err != nil {
		return nil, err
	}
	// The first answer shows that the program has started.
	return r, r.ask()
}

// ask has the tool send one MAD, and waits for the answer.
func (r *resident) ask() error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	var digit [1]byte
	_, _ = r.requests.Write(digit[:]) // a failure shows in the read
	if _, err := io.ReadFull(r.answers, digit[:]); err != nil {
		return r.failed(errors.New("the resident tool has ended"))
	}
	if kind := mad.NodeType(digit[0] - '0'); kind != mad.NodeSwitch {
		return r.failed(fmt.Errorf("the host's switch has the node type %d", kind))
	}
	return nil
}
