package umad

import (
	"net"
	"runtime"
	"sync/atomic"
	"syscall"
	"time"
)

const (
	// spinTime is how long to poll for a busy program's next request before sleeping.
	spinTime = 50 * time.Microsecond
	// maxRest is how many waits to sit out at most after polling in vain.
	maxRest = 256
)

// spinners counts the readers that are polling. One at most does, so that many programs do not take every core.
var spinners atomic.Int32

// eagerReader reads a socket, and polls it briefly before it sleeps: a tool's
// time goes to wake-ups, not to the model. Where polling does not pay, it backs off.
type eagerReader struct {
	socket        socket
	rest, resting int
	alone         bool
	// watched is the copy to sleep on, and sleeper reads it. It is given up while polling pays.
	watched net.Conn
	sleeper syscall.RawConn

	buffer []byte
	got    int
	done   bool
	// try is attempt and take is readNow, each bound once.
	try  func(fd uintptr)
	take func(fd uintptr) (done bool)
}

func newEagerReader(s socket) *eagerReader {
	r := &eagerReader{socket: s, alone: runtime.GOMAXPROCS(0) == 1}
	r.try, r.take = r.attempt, r.readNow
	return r
}

// read returns 0 at the end of the stream, whatever ended it.
func (r *eagerReader) read(buffer []byte) int {
	r.buffer = buffer
	for r.watched == nil || r.resting == 0 {
		if r.socket.raw.Control(r.try) != nil {
			return 0
		}
		if r.done {
			return r.got
		}
		r.watch()
		r.resting = max(r.resting, 1)
	}
	r.resting--
	if r.sleeper.Read(r.take) != nil {
		return 0
	}
	return r.got
}

func (r *eagerReader) watch() {
	if r.watched != nil {
		return
	}
	if copied := r.socket.watched(); copied != nil {
		r.watched = copied
		r.sleeper, _ = copied.SyscallConn() // it fails only for a nil connection
	}
}

func (r *eagerReader) unwatch() {
	if r.watched != nil {
		r.watched.Close()
		r.watched = nil
	}
}

func (r *eagerReader) attempt(fd uintptr) { r.done = r.readNow(fd) || r.spin(fd) }

func (r *eagerReader) readNow(fd uintptr) (done bool) {
	var errno syscall.Errno
	r.got, errno = transferNow(syscall.SYS_READ, fd, r.buffer)
	return errno != syscall.EAGAIN && errno != syscall.EINTR
}

func (r *eagerReader) spin(fd uintptr) (done bool) {
	defer spinners.Add(-1)
	if spinners.Add(1) > 1 || r.alone {
		return false
	}
	for start := time.Now(); time.Since(start) < spinTime; {
		if r.readNow(fd) {
			r.rest /= 2
			if r.rest == 0 {
				r.unwatch()
			}
			return true
		}
	}
	r.rest = min(2*r.rest+1, maxRest)
	r.resting = r.rest
	return false
}
