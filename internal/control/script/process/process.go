// Package process runs a host program in a process of its own, under limits, so that
// it can be stopped with all that it has started. That process is this program again,
// as a supervisor: it adopts orphans, and ends them if its parent goes away.
package process

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"sync"
	"syscall"
	"time"
)

const (
	// maxOutput is how much a program may print before it is stopped.
	maxOutput = 64 << 20
	// keptOutput is how much is kept of the end of a daemon's output, which has no limit.
	keptOutput = 1 << 20
	// defaultMaxProcesses is how many processes a program may have at once.
	defaultMaxProcesses = 1000
	// pipeGrace is how long output is still read from children that outlive the supervisor.
	pipeGrace = time.Second
	// supervisorGrace is how long the supervisor gets to end its children before its group is killed.
	supervisorGrace = 10 * time.Second
)

// Orphans says what becomes of the children that a program leaves behind.
type Orphans string

const (
	// Kill ends them with the program.
	Kill Orphans = "kill"
	// Leave lets them run on, unless the program had to be stopped.
	Leave Orphans = "leave"
	// Await takes them for the program, as is right for a daemon that forks.
	Await Orphans = "await"
)

type Spec struct {
	// Folder is the lab's. A Host of "" is the first.
	Folder, Host string
	// Program is a command line, and Env is added to this process's environment.
	Program, Env []string
	Orphans      Orphans
	// MaxProcesses is defaultMaxProcesses if zero.
	MaxProcesses int
}

// Process is a supervised command.
type Process struct {
	command  *exec.Cmd
	lifeline *os.File
	done     chan struct{}
	daemon   bool

	mu             sync.Mutex
	stdout, stderr []byte
	status         int
	stopped        string
}

// State is what a process has printed so far and, once it is done, how it ended.
type State struct {
	Stdout, Stderr string
	Status         int
	// Stopped is the limit at which it was stopped, if any.
	Stopped string
}

// Start starts a process. Its standard input is empty, and it has no terminal.
func Start(spec Spec) (*Process, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	ends, err := socketPair()
	if err != nil {
		return nil, err
	}
	defer ends[1].Close()
	limit := strconv.Itoa(cmp.Or(spec.MaxProcesses, defaultMaxProcesses))
	p := &Process{lifeline: ends[0], done: make(chan struct{}), daemon: spec.Orphans == Await}
	p.command = exec.Command(self, append([]string{supervisorWord, string(spec.Orphans), limit, spec.Folder, spec.Host}, spec.Program...)...)
	p.command.Env, p.command.ExtraFiles = append(os.Environ(), spec.Env...), []*os.File{ends[1]}
	p.command.Stdout, p.command.Stderr = stream{p, &p.stdout}, stream{p, &p.stderr}
	p.command.SysProcAttr, p.command.WaitDelay = &syscall.SysProcAttr{Setsid: true}, pipeGrace
	if err := p.command.Start(); err != nil {
		p.lifeline.Close()
		return nil, err
	}
	go p.watch()
	return p, nil
}

func socketPair() (ends [2]*os.File, err error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	descriptors, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return ends, err
	}
	for index, descriptor := range descriptors {
		syscall.CloseOnExec(descriptor)
		ends[index] = os.NewFile(uintptr(descriptor), "lifeline")
	}
	return ends, nil
}

func (p *Process) watch() {
	defer close(p.done)
	_ = p.command.Wait() // the status tells all
	reason, _ := io.ReadAll(p.lifeline)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.lifeline.Close()
	p.status, p.stopped = p.command.ProcessState.ExitCode(), cmp.Or(p.stopped, string(reason))
	if status, known := p.command.ProcessState.Sys().(syscall.WaitStatus); known && status.Signaled() {
		// The supervisor could not tidy up.
		p.status = 128 + int(status.Signal())
		p.killGroup()
	}
}

func (p *Process) killGroup() { _ = syscall.Kill(-p.command.Process.Pid, syscall.SIGKILL) }

type stream struct {
	p    *Process
	kept *[]byte
}

func (s stream) Write(data []byte) (int, error) {
	p := s.p
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.daemon && len(*s.kept) > 2*keptOutput:
		*s.kept = append((*s.kept)[:0], (*s.kept)[len(*s.kept)-keptOutput:]...)
	case len(p.stdout)+len(p.stderr)+len(data) > maxOutput:
		p.askToStop(fmt.Sprintf("printed more than %d MiB", maxOutput>>20))
		p.stdout, p.stderr = p.stdout[:min(len(p.stdout), keptOutput)], p.stderr[:min(len(p.stderr), keptOutput)]
		return 0, errors.New(p.stopped)
	}
	*s.kept = append(*s.kept, data...)
	return len(data), nil
}

// askToStop is called with mu held.
func (p *Process) askToStop(reason string) {
	p.stopped = cmp.Or(p.stopped, reason)
	_, _ = p.lifeline.Write([]byte{0}) // fails if the supervisor has ended already
}

func (p *Process) Ended() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

// Stop ends the process and its children, and returns when they are gone.
func (p *Process) Stop(reason string) {
	if p.Ended() {
		return
	}
	p.mu.Lock()
	p.askToStop(reason)
	p.mu.Unlock()
	select {
	case <-p.done:
	case <-time.After(supervisorGrace):
		p.killGroup()
		<-p.done
	}
}

// Wait returns when the process has ended. It stops it when ctx ends, with that cause as the reason.
func (p *Process) Wait(ctx context.Context) State {
	select {
	case <-p.done:
	case <-ctx.Done():
		p.Stop(context.Cause(ctx).Error())
	}
	return p.State()
}

// State may be called at any time.
func (p *Process) State() State {
	p.mu.Lock()
	defer p.mu.Unlock()
	return State{string(p.stdout), string(p.stderr), p.status, p.stopped}
}
