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
type pipe struct {
	readEnd, writeEnd int
	// lent is a struct kcmp_epoll_slot. An epoll set names the program's file without keeping it open.
	lent struct{ set, fd, _ int32 }
}

func newPipe() (*pipe, error) {
	var ends [2]int
	err := unix.Pipe2(ends[:], unix.O_CLOEXEC|unix.O_NONBLOCK)
	p := &pipe{readEnd: ends[0], writeEnd: ends[1]}
	set, _ := unix.EpollCreate1(unix.EPOLL_CLOEXEC) // it only saves time
	p.lent.set = int32(set)
	return p, err
}

// lend opens the pipe anew for the program, with a lock that ends when its last descriptor is closed.
func (p *pipe) lend(flags int) (fd int, name string, err error) {
	link := "/proc/self/fd/" + strconv.Itoa(p.readEnd)
	fd, err = unix.Open(link, unix.O_RDWR|unix.O_CLOEXEC|flags, 0)
	if err != nil {
		return 0, "", err
	}
	p.lent.fd = int32(fd)
	_ = unix.EpollCtl(int(p.lent.set), unix.EPOLL_CTL_ADD, fd, &unix.EpollEvent{})
	name, err = pipeName(link)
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
	unix.Close(int(p.lent.set))
}
