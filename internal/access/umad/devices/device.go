//go:build linux && (amd64 || arm64)

package devices

import (
	"cmp"
	"encoding/binary"
	"errors"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/isrsim/isrsim/internal/access/umad/wire"
)

const (
	// signalInterval is how often a blocked read looks for a signal that should end it.
	signalInterval = 20 * time.Millisecond
	// failurePause slows down the daemons that retry a failed read at once and for ever.
	failurePause = 100 * time.Millisecond
	// restartCall is the kernel's ERESTARTSYS, which it turns into EINTR or a restart as the signal's handler asks.
	restartCall unix.Errno = 512
)

type inode struct{ device, number uint64 }

// device is an open umadN or issmN. What the program holds is a pipe, which has a byte in it while
// there is something to read. So poll, dup, fork and close need no help, and only read and write do.
type device struct {
	minor int
	// port is nil for issmN.
	port      *port
	markStale func()
}

func (s *supervisor) openDevice(c *call, t target, flags int) reply {
	if _, err := os.Stat(t.path); err != nil {
		return failure(err)
	}
	operation := wire.OpenPort
	if t.minor >= wire.FirstISSMMinor {
		operation = wire.BeSM
	}
	connection, answer, err := s.host.Connect(operation, wire.Greeting{Port: uint32(t.minor%wire.FirstISSMMinor + 1)})
	if err != nil {
		if errors.Is(wire.Errno(err), unix.EAGAIN) {
			c.advise(err.Error())
		}
		return failure(wire.Errno(err))
	}
	bell, err := newBell()
	if err != nil {
		connection.Close()
		return failure(err)
	}
	theirs, id, err := bell.lend(flags & unix.O_NONBLOCK)
	if err != nil {
		connection.Close()
		bell.close()
		return failure(err)
	}
	d := &device{minor: t.minor, markStale: s.markStale}
	if operation == wire.OpenPort {
		d.port = newPort(s.host, connection, binary.NativeEndian.Uint64(answer), bell.ring)
	}
	s.markStale()
	s.mutex.Lock()
	s.devices[id] = d
	s.mutex.Unlock()
	go func() {
		bell.awaitClose()
		s.mutex.Lock()
		delete(s.devices, id)
		s.mutex.Unlock()
		_ = unix.Shutdown(int(connection.Fd()), unix.SHUT_RDWR)
		if d.port != nil {
			d.port.close()
		}
		connection.Close()
		bell.close()
		s.markStale()
	}()
	return c.give(theirs, flags)
}

// advise writes to the caller's standard error what an errno value cannot tell.
func (c *call) advise(advice string) {
	if stream, err := os.OpenFile(c.link(2), os.O_WRONLY|os.O_APPEND|unix.O_NONBLOCK|unix.O_NOCTTY, 0); err == nil {
		_, _ = stream.WriteString("isrsim: " + advice + "\n")
		stream.Close()
	}
}

// bell is the supervisor's side of a device's pipe.
type bell struct {
	ends    [2]int
	ringing bool
}

func newBell() (*bell, error) {
	b := &bell{}
	return b, unix.Pipe2(b.ends[:], unix.O_CLOEXEC|unix.O_NONBLOCK)
}

// lend opens the pipe anew for the program, with a lock that ends when its last descriptor is closed.
func (b *bell) lend(flags int) (fd int, id inode, err error) {
	fd, err = unix.Open("/proc/self/fd/"+strconv.Itoa(b.ends[0]), unix.O_RDWR|unix.O_CLOEXEC|flags, 0)
	if err != nil {
		return 0, id, err
	}
	var status unix.Stat_t
	err = errors.Join(unix.Flock(fd, unix.LOCK_EX), unix.Fstat(fd, &status))
	if err != nil {
		unix.Close(fd)
	}
	return fd, inode{status.Dev, status.Ino}, err
}

func (b *bell) awaitClose() {
	for errors.Is(unix.Flock(b.ends[0], unix.LOCK_EX), unix.EINTR) {
	}
}

// ring sets whether the device is readable. It wakes those who wait for an edge even if it was already.
func (b *bell) ring(readable bool) {
	var token [1]byte
	if readable {
		_, _ = unix.Write(b.ends[1], token[:])
	}
	if b.ringing {
		_, _ = unix.Read(b.ends[0], token[:])
	}
	b.ringing = readable
}

func (b *bell) close() {
	unix.Close(b.ends[0])
	unix.Close(b.ends[1])
}

// deviceAt returns nil unless the caller's descriptor is a device.
func (s *supervisor) deviceAt(c *call, fd int) *device {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if len(s.devices) == 0 {
		return nil
	}
	// Reading the link first keeps a file on a slow server from holding everybody up.
	var status unix.Stat_t
	if held, _ := os.Readlink(c.link(fd)); !strings.HasPrefix(held, "pipe:") || unix.Stat(c.link(fd), &status) != nil {
		return nil
	}
	return s.devices[inode{status.Dev, status.Ino}]
}

// deviceCall takes the two arguments after the descriptor.
type deviceCall func(d *device, c *call, second, third uint64) reply

func onDevice(serve deviceCall) handler {
	return func(s *supervisor, c *call) reply {
		switch d := s.deviceAt(c, c.descriptor(0)); {
		case d == nil:
			return pass
		case d.port == nil && c.number == unix.SYS_IOCTL:
			return failure(unix.ENOTTY)
		case d.port == nil:
			return failure(unix.EINVAL)
		default:
			return later(func() reply { return serve(d, c, c.args[1], c.args[2]) })
		}
	}
}

// firstVector serves readv and writev. The kernel takes each vector for a call of its own, and may stop after any.
func firstVector(serve deviceCall) deviceCall {
	return func(d *device, c *call, vectors, count uint64) reply {
		var first [16]byte
		switch {
		case count == 0:
			return result(0, nil)
		case c.load(vectors, first[:]) != len(first):
			return failure(unix.EFAULT)
		default:
			return serve(d, c, binary.NativeEndian.Uint64(first[:]), binary.NativeEndian.Uint64(first[8:]))
		}
	}
}

func (d *device) ioctl(c *call, request, address uint64) reply {
	argument := make([]byte, wire.Request(request).Size())
	if c.load(address, argument) != len(argument) {
		return failure(unix.EFAULT)
	}
	outcome, err := d.port.ioctl(wire.Request(request), argument)
	if advice, _, _ := strings.Cut(string(outcome.Advice[:]), "\x00"); advice != "" {
		c.advise(advice)
	}
	if outcome.Stores != 0 {
		err = cmp.Or(storeValue(c, address+uint64(outcome.Offset), &outcome.Value), err)
	}
	return result(0, err)
}

func (d *device) write(c *call, address, size uint64) reply {
	if size > wire.HeaderSize+wire.MaxMessageBytes {
		return failure(unix.EINVAL)
	}
	content := make([]byte, size)
	if c.load(address, content) != len(content) {
		return failure(unix.EFAULT)
	}
	defer d.markStale()
	return result(len(content), d.port.write(content))
}

func (d *device) read(c *call, address, room uint64) reply {
	for {
		size, arrival, err := d.port.read(room, func(content []byte) error { return c.store(address, content) })
		if errors.Is(err, unix.EIO) {
			time.Sleep(failurePause)
		}
		if !errors.Is(err, unix.EAGAIN) || c.field("fdinfo/"+strconv.Itoa(c.descriptor(0)), "flags", 8)&unix.O_NONBLOCK != 0 {
			return result(size, err)
		}
		if err := c.await(arrival); err != nil {
			return failure(err)
		}
	}
}

// await ends early if a signal waits for the caller, who cannot take it until the call has been answered.
func (c *call) await(arrival <-chan struct{}) error {
	ticker := time.NewTicker(signalInterval)
	defer ticker.Stop()
	var sharedBefore uint64
	for {
		select {
		case <-arrival:
			return nil
		case <-ticker.C:
		}
		blocked := c.field("status", "SigBlk", 16)
		own, shared := c.field("status", "SigPnd", 16)&^blocked, c.field("status", "ShdPnd", 16)&^blocked
		switch {
		case !c.waits():
			return unix.ESRCH
		case own != 0, shared != 0 && c.field("status", "Threads", 10) == 1:
			return restartCall
		case shared&sharedBefore != 0:
			// No other thread has taken it. One still might, and the program would then see restartCall itself.
			return unix.EINTR
		}
		sharedBefore = shared
	}
}

// field reads a number from one of the caller's files in /proc, or 0.
func (c *call) field(file, name string, base int) uint64 {
	content, _ := os.ReadFile(c.proc(file))
	_, rest, _ := strings.Cut(string(content), "\n"+name+":\t")
	digits, _, _ := strings.Cut(rest, "\n")
	value, _ := strconv.ParseUint(digits, base, 64)
	return value
}
