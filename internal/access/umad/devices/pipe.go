//go:build linux && (amd64 || arm64)

package devices

import (
	"errors"
	"strconv"
	"time"

	"golang.org/x/sys/unix"
)

// pipe is the supervisor's side of what a program holds for a device. It is readable while
// a message waits. So poll, dup, fork and close need no help, and only read and write do.
type pipe struct{ readEnd, writeEnd int }

func newPipe() (*pipe, error) {
	var ends [2]int
	err := unix.Pipe2(ends[:], unix.O_CLOEXEC|unix.O_NONBLOCK)
	return &pipe{ends[0], ends[1]}, err
}

// lend opens the pipe anew for the program, with a lock that ends when its last descriptor is closed.
func (p *pipe) lend(flags int) (fd int, name string, err error) {
	link := "/proc/self/fd/" + strconv.Itoa(p.readEnd)
	fd, err = unix.Open(link, unix.O_RDWR|unix.O_CLOEXEC|flags, 0)
	if err != nil {
		return 0, "", err
	}
	name, err = pipeName(unix.AT_FDCWD, link)
	err = errors.Join(err, unix.Flock(fd, unix.LOCK_EX))
	if err != nil {
		unix.Close(fd)
	}
	return fd, name, err
}

func (p *pipe) awaitClose() {
	for errors.Is(unix.Flock(p.readEnd, unix.LOCK_EX), unix.EINTR) {
	}
}

// take reads what is there, and returns how much that was.
func (p *pipe) take(buffer []byte) int {
	count, _ := unix.Read(p.readEnd, buffer)
	return max(count, 0)
}

// await reports whether there is something to take, or is within the limit.
func (p *pipe) await(limit time.Duration) bool {
	ready, _ := unix.Poll([]unix.PollFd{{Fd: int32(p.readEnd), Events: unix.POLLIN}}, int(limit.Milliseconds()))
	return ready > 0
}

// wake makes the pipe readable without a message.
func (p *pipe) wake() { _, _ = unix.Write(p.writeEnd, []byte{0}) }

func (p *pipe) close() {
	unix.Close(p.readEnd)
	unix.Close(p.writeEnd)
}
