//go:build linux && (amd64 || arm64)

package devices

import (
	"cmp"
	"encoding/binary"
	"errors"
	"os"
	"strconv"
	"strings"
	"sync"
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

// device is an open umadN or issmN.
type device struct {
	minor int
	pipe  *pipe
	// port is nil for issmN.
	port      *port
	markStale func()
	// users are those that go on in the background. The supervisor's descriptors stay open for them.
	users sync.WaitGroup
}

func (s *supervisor) openDevice(c *call, t target, flags int) reply {
	if _, err := os.Stat(t.path); err != nil {
		return failure(err)
	}
	messages, err := newPipe()
	if err != nil {
		return failure(err)
	}
	d := &device{minor: t.minor, pipe: messages, markStale: s.markStale}
	connection, err := d.connect(s.host)
	if err != nil {
		messages.close()
		if errors.Is(wire.Errno(err), unix.EAGAIN) {
			c.advise(err.Error())
		}
		return failure(wire.Errno(err))
	}
	theirs, name, err := messages.lend(flags & unix.O_NONBLOCK)
	if err != nil {
		connection.Close()
		messages.close()
		return failure(err)
	}
	if d.port != nil {
		d.users.Go(d.port.awaitEnd)
	}
	s.markStale()
	s.mutex.Lock()
	s.devices[name] = d
	s.mutex.Unlock()
	go func() {
		messages.awaitClose()
		s.mutex.Lock()
		delete(s.devices, name)
		clear(s.recognised)
		s.mutex.Unlock()
		_ = unix.Shutdown(int(connection.Fd()), unix.SHUT_RDWR)
		s.markStale()
		d.users.Wait()
		connection.Close()
		messages.close()
	}()
	return c.give(theirs, flags)
}

func (d *device) connect(host wire.Host) (*os.File, error) {
	hello := wire.Greeting{Port: uint32(d.minor%wire.FirstISSMMinor + 1)}
	if d.minor >= wire.FirstISSMMinor {
		connection, _, err := host.Connect(wire.BeSM, hello)
		return connection, err
	}
	connection, session, err := host.Connect(wire.OpenPipedPort, hello)
	if err != nil {
		return nil, err
	}
	if err := unix.Sendmsg(int(connection.Fd()), []byte{0}, unix.UnixRights(d.pipe.writeEnd), nil, unix.MSG_NOSIGNAL); err != nil {
		connection.Close()
		return nil, err
	}
	d.port = newPort(host, native.Uint64(session), connection, d.pipe)
	return connection, nil
}

// advise writes to the caller's standard error what an errno value cannot tell.
func (c *call) advise(advice string) {
	if stream, err := os.OpenFile(c.link(2), os.O_WRONLY|os.O_APPEND|unix.O_NONBLOCK|unix.O_NOCTTY, 0); err == nil {
		_, _ = stream.WriteString("isrsim: " + advice + "\n")
		stream.Close()
	}
}

// deviceCall takes the two arguments after the descriptor. Like a handler, it must not wait.
type deviceCall func(d *device, c *call, second, third uint64) reply

// onDevice serves a call if its descriptor is a device, and otherwise leaves it to another handler.
func onDevice(serve deviceCall, otherwise handler) handler {
	return func(s *supervisor, c *call) reply {
		d := s.deviceAt(c, c.descriptor(0))
		if d == nil {
			return otherwise(s, c)
		}
		var r reply
		switch {
		case d.port == nil && c.number == unix.SYS_IOCTL:
			r = failure(unix.ENOTTY)
		case d.port == nil:
			r = failure(unix.EINVAL)
		default:
			r = serve(d, c, c.args[1], c.args[2])
		}
		if r.later == nil {
			d.users.Done()
			return r
		}
		return later(func() reply {
			defer d.users.Done()
			return r.later()
		})
	}
}

func unsupervised(*supervisor, *call) reply { return pass }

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
	return later(func() reply {
		outcome, err := d.port.ioctl(wire.Request(request), argument)
		if advice, _, _ := strings.Cut(string(outcome.Advice[:]), "\x00"); advice != "" {
			c.advise(advice)
		}
		if outcome.Stores != 0 {
			err = cmp.Or(storeValue(c, address+uint64(outcome.Offset), &outcome.Value), err)
		}
		return result(0, err)
	})
}

func (d *device) write(c *call, address, size uint64) reply {
	if size > wire.HeaderSize+wire.MaxMessageBytes {
		return failure(unix.EINVAL)
	}
	content := make([]byte, size)
	if c.load(address, content) != len(content) {
		return failure(unix.EFAULT)
	}
	message, err := d.port.prepare(content)
	if err != nil {
		return failure(err)
	}
	d.markStale()
	if d.port.sendNow(message) {
		return result(len(content), nil)
	}
	return later(func() reply { return result(len(content), d.port.send(message)) })
}

func (d *device) read(c *call, address, room uint64) reply {
	defer d.markStale()
	store := func(content []byte) error { return c.store(address, content) }
	size, err := d.port.read(room, store)
	if err == nil {
		return result(size, nil)
	}
	return later(func() reply {
		defer d.markStale()
		for errors.Is(err, errIncomplete) || errors.Is(err, unix.EAGAIN) && c.blocks() {
			if err := c.await(d.pipe); err != nil {
				return failure(err)
			}
			size, err = d.port.read(room, store)
		}
		if errors.Is(err, unix.EIO) {
			time.Sleep(failurePause)
		}
		return result(size, err)
	})
}

// blocks reports whether the call's descriptor lacks O_NONBLOCK.
func (c *call) blocks() bool {
	return c.field("fdinfo/"+strconv.Itoa(c.descriptor(0)), "flags", 8)&unix.O_NONBLOCK == 0
}

// await ends early if a signal waits for the caller, who cannot take it until the call has been answered.
func (c *call) await(messages *pipe) error {
	var sharedBefore uint64
	for !messages.await(signalInterval) {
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
	return nil
}

// field reads a number from one of the caller's files in /proc, or 0.
func (c *call) field(file, name string, base int) uint64 {
	content, _ := os.ReadFile(c.proc(file))
	_, rest, _ := strings.Cut(string(content), "\n"+name+":\t")
	digits, _, _ := strings.Cut(rest, "\n")
	value, _ := strconv.ParseUint(digits, base, 64)
	return value
}
