//go:build linux && (amd64 || arm64)

package devices

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"strconv"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/isrsim/isrsim/internal/access/umad/wire"
)

// What the supervisor tells its parent, in one frame. The parent sends it signals, a byte each.
const (
	// programEnded comes with a wait status, and the others with a reason.
	programEnded uint32 = iota
	filterRefused
	programFailed
)

func (o Order) run() int {
	if o.control != 0 {
		o.supervise(os.NewFile(uintptr(o.control), "parent"))
		return 0
	}
	code, body, err := o.standIn()
	switch {
	case err != nil:
		fmt.Fprintf(os.Stderr, "isrsim: the supervisor of %s has failed: %v\n", o.Name, err)
	case code == filterRefused:
		return o.refused(errors.New(string(body)))
	case code == programFailed:
		fmt.Fprintf(os.Stderr, "isrsim: cannot run %s: %s\n", o.Path, body)
	default:
		return endAs(syscall.WaitStatus(binary.NativeEndian.Uint32(body)))
	}
	return 1
}

// catchSignals leaves alone those that were ignored from the start, so that the program inherits that.
func catchSignals() <-chan os.Signal {
	caught := make(chan os.Signal, 64)
	for _, s := range []syscall.Signal{
		unix.SIGHUP, unix.SIGINT, unix.SIGQUIT, unix.SIGABRT, unix.SIGUSR1, unix.SIGUSR2, unix.SIGALRM, unix.SIGTERM, unix.SIGWINCH,
	} {
		if !signal.Ignored(s) {
			signal.Notify(caught, s)
		}
	}
	return caught
}

// standIn starts the supervisor, passes signals on, and returns the supervisor's report.
func (o Order) standIn() (code uint32, body []byte, err error) {
	caught := catchSignals()
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM, 0)
	if err != nil {
		return 0, nil, err
	}
	unix.CloseOnExec(ends[0])
	o.control = ends[1]
	_, err = syscall.ForkExec("/proc/self/exe", append([]string{"isrsim-devices"}, os.Args[1:]...),
		&syscall.ProcAttr{Env: append(os.Environ(), o.variable()), Files: []uintptr{0, 1, 2}})
	unix.Close(ends[1])
	supervisor := os.NewFile(uintptr(ends[0]), "supervisor")
	defer supervisor.Close()
	if err != nil {
		return 0, nil, err
	}
	go func() {
		for received := range caught {
			if s, _ := received.(syscall.Signal); !sentByTerminal(s) {
				_, _ = supervisor.Write([]byte{byte(s)}) // the program may have ended
			}
		}
	}()
	return wire.ReadFrame(supervisor, wire.MaxTextBytes)
}

// sentByTerminal reports whether the program, which is in the same process group, has had the signal already.
func sentByTerminal(s syscall.Signal) bool {
	if s != unix.SIGINT && s != unix.SIGQUIT && s != unix.SIGWINCH {
		return false
	}
	terminal, err := unix.Open("/dev/tty", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return false
	}
	defer unix.Close(terminal)
	foreground, err := unix.IoctlGetInt(terminal, unix.TIOCGPGRP)
	return err == nil && foreground == unix.Getpgrp()
}

// endAs dies of the signal that the program died of, or returns its exit status.
func endAs(status syscall.WaitStatus) int {
	if !status.Signaled() {
		return status.ExitStatus()
	}
	// Package signal cannot bring back the system's default action.
	var byDefault [4]uint64
	_, _, _ = unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(status.Signal()), uintptr(unsafe.Pointer(&byDefault)), 0, 8, 0, 0)
	_ = unix.Setrlimit(unix.RLIMIT_CORE, &unix.Rlimit{})
	_ = unix.Tgkill(os.Getpid(), unix.Gettid(), status.Signal())
	return 128 + int(status.Signal())
}

func (o Order) supervise(parent *os.File) {
	unix.CloseOnExec(o.control)
	catchSignals()
	program, code, err := o.startProgram()
	if err != nil {
		_, _ = parent.Write(wire.Frame(code, []byte(err.Error())))
		return
	}
	detach()
	// Once the program has been waited for, its number may be another's.
	process, _ := os.FindProcess(program)
	go func() {
		for received := make([]byte, 1); ; {
			if _, err := io.ReadFull(parent, received); err != nil {
				_ = process.Kill() // the parent was killed, or the program has ended
				return
			}
			_ = process.Signal(syscall.Signal(received[0]))
		}
	}()
	for {
		var status syscall.WaitStatus
		ended, err := syscall.Wait4(-1, &status, 0, nil)
		if errors.Is(err, unix.ECHILD) {
			return
		}
		if ended == program && !status.Stopped() { // as it is in chdir
			program = 0
			_, _ = parent.Write(wire.Frame(programEnded, binary.NativeEndian.AppendUint32(nil, uint32(status))))
		}
	}
}

// startProgram forks from the one thread that has the filter, which then ends.
func (o Order) startProgram() (program int, code uint32, err error) {
	// Whatever that thread asks of the system waits for the others, so they must be able to run.
	runtime.GOMAXPROCS(max(2, runtime.GOMAXPROCS(0)))
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		return 0, filterRefused, err
	}
	listeners, done := make(chan listener, 1), make(chan struct{})
	go func() { newSupervisor(o).serve(<-listeners) }()
	go func() {
		defer close(done)
		runtime.LockOSThread()
		var l listener
		l, err = installFilter()
		if err != nil {
			code = filterRefused
			return
		}
		listeners <- l
		code = programFailed
		program, err = syscall.ForkExec(o.Path, o.arguments(), &syscall.ProcAttr{Env: os.Environ(), Files: []uintptr{0, 1, 2}})
	}()
	<-done
	return program, code, err
}

// detach lets go of the job and of all that was inherited, so that neither a pipe's reader nor a shell waits for the supervisor.
func detach() {
	_ = unix.Setpgid(0, 0)
	_ = unix.Chdir("/")
	if null, err := unix.Open(os.DevNull, unix.O_RDWR|unix.O_CLOEXEC, 0); err == nil {
		for stream := range 3 {
			_ = unix.Dup3(null, stream, 0)
		}
	}
	descriptors, _ := os.ReadDir("/proc/self/fd")
	for _, name := range descriptors {
		fd, _ := strconv.Atoi(name.Name())
		if flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0); fd > 2 && err == nil && flags&unix.FD_CLOEXEC == 0 {
			unix.Close(fd)
		}
	}
}
