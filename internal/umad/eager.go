package umad

import (
	"runtime"
	"sync/atomic"
	"syscall"
	"time"
)

const (
	// spinTime is how long to poll for a busy program's next request before sleeping.
	spinTime = 50 * time.Microsecond
	// longestRest is how many waits to sit out at most after polling in vain.
	longestRest = 256
)

// spinners counts the readers that are polling. One at most does, so that many programs do not take every core.
var spinners atomic.Int32

// eagerReader reads a socket, and polls it briefly before it sleeps: a tool's
// time goes to wake-ups, not to the model. Where polling does not pay, it backs off.
type eagerReader struct {
	raw           syscall.RawConn
	rest, resting int
	alone         bool

	buffer []byte
	got    int
	slept  bool
	// try is attempt, bound once.
	try func(fd uintptr) bool
}

func newEagerReader(raw syscall.RawConn) *eagerReader {
	r := &eagerReader{raw: raw, alone: runtime.GOMAXPROCS(0) == 1}
	r.try = r.attempt
	return r
}

// read returns 0 at the end of the stream, whatever ended it.
func (r *eagerReader) read(buffer []byte) int {
	r.buffer, r.got, r.slept = buffer, 0, false
	if r.raw.Read(r.try) != nil {
		return 0
	}
	return max(r.got, 0)
}

func (r *eagerReader) attempt(fd uintptr) (done bool) {
	done = r.readNow(fd) || !r.slept && r.spin(fd)
	r.slept = true
	return done
}

func (r *eagerReader) readNow(fd uintptr) (done bool) {
	var err error
	for r.got, err = syscall.Read(int(fd), r.buffer); err == syscall.EINTR; {
		r.got, err = syscall.Read(int(fd), r.buffer)
	}
	return err != syscall.EAGAIN
}

func (r *eagerReader) spin(fd uintptr) (done bool) {
	if r.resting > 0 {
		r.resting--
		return false
	}
	defer spinners.Add(-1)
	if spinners.Add(1) > 1 || r.alone {
		return false
	}
	for start := time.Now(); time.Since(start) < spinTime; {
		if r.readNow(fd) {
			r.rest /= 2
			return true
		}
	}
	r.rest = min(2*r.rest+1, longestRest)
	r.resting = r.rest
	return false
}
