package umad

import (
	"net"
	"os"
	"slices"
	"sync"
	"syscall"

	"github.com/isrsim/isrsim/internal/access/umad/wire"
	"github.com/isrsim/isrsim/internal/base/wake"
	"github.com/isrsim/isrsim/internal/ib/mad"
)

const (
	// batchBytes is the most that one program gets done in one turn on the model's goroutine.
	batchBytes = 16 << 10
	// A program with this much unread gets no more requests. With maxBacklog it gets
	// time-outs in place of long responses, and is dropped after lastChances more messages.
	maxRequestBacklog = 1 << 20
	maxBacklog        = 16 << 20
	lastChances       = 4096
)

// stream is the connection of an open port.
type stream struct {
	socket
	// pipe, unless nil, takes the messages in place of the socket. out is the one that takes them.
	pipe *os.File
	out  syscall.RawConn
	// unsent wakes the writer, and ended stops it.
	unsent, ended chan struct{}

	mutex   sync.Mutex
	backlog []byte
	// serving says that the reader will write the backlog when its batch is done,
	// and writing that the writer has this many bytes in hand.
	serving bool
	writing int
	// overdue counts the messages since the backlog passed its limit.
	overdue int
	// writeNow is writeWithoutWaiting, bound once.
	writeNow func(fd uintptr)
}

func newStream(connection *net.UnixConn) (*stream, error) {
	own, err := unwatched(connection)
	s := &stream{socket: own, out: own.raw, unsent: make(chan struct{}, 1), ended: make(chan struct{})}
	s.writeNow = s.writeWithoutWaiting
	return s, err
}

// divert sends the messages to the pipe that comes next on the connection, and reports whether one came.
func (s *stream) divert(connection *net.UnixConn) bool {
	pipe, err := receivePipe(connection)
	if err != nil {
		return false
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.pipe = pipe
	s.out, _ = pipe.SyscallConn() // it fails only for a nil file
	return true
}

func (s *stream) put(m *message) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	switch unread := len(s.backlog) + s.writing; {
	case unread > maxRequestBacklog && m.status == 0 && !m.mad.Method().Response():
		return false
	case unread <= maxBacklog:
		s.overdue = 0
	case s.overdue >= lastChances:
		s.hangUp()
		return false
	default:
		s.overdue++
		if len(m.mad) > mad.Size {
			m.status, m.mad = errTimedOut, m.mad[:commonHeaderSize]
		}
	}
	s.backlog = m.appendTo(s.backlog)
	if !s.serving {
		s.flush()
	}
	return true
}

// flush writes what the socket takes at once, and leaves the rest to the writer. The caller holds the mutex.
func (s *stream) flush() {
	if len(s.backlog) > 0 && s.writing == 0 {
		_ = s.out.Control(s.writeNow)
	}
	if len(s.backlog) > 0 {
		wake.Notify(s.unsent)
	}
}

func (s *stream) writeWithoutWaiting(fd uintptr) {
	switch written, _ := transferNow(syscall.SYS_WRITE, fd, s.backlog); {
	case written == len(s.backlog) && cap(s.backlog) <= 2*batchBytes:
		s.backlog = s.backlog[:0]
	case written == len(s.backlog):
		s.backlog = nil
	case written > 0:
		s.backlog = s.backlog[written:]
	}
}

func (s *stream) setServing(serving bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.serving = serving
	if !serving {
		s.flush()
	}
}

// write waits for a slow program, so that nobody else has to.
func (s *stream) write() {
	for {
		select {
		case <-s.ended:
			return
		case <-s.unsent:
		}
		for {
			s.mutex.Lock()
			taken := s.backlog
			s.backlog, s.writing = nil, len(taken)
			s.mutex.Unlock()
			if len(taken) == 0 {
				break
			}
			s.writeAll(taken)
		}
	}
}

func (s *stream) writeAll(data []byte) {
	if s.pipe != nil {
		_, _ = s.pipe.Write(data) // the reader closes the pipe when the program has gone
		return
	}
	for {
		if connection := s.watched(); connection != nil {
			_, _ = connection.Write(data) // the reader notices a program that has gone
			connection.Close()
			return
		}
		select {
		case <-s.ended:
			return
		default:
		}
	}
}

// read serves the program until it goes or breaks the protocol.
func (s *stream) read(c *file) {
	defer close(s.ended)
	defer s.hangUp()
	if s.pipe != nil {
		defer s.pipe.Close()
	}
	reader := newEagerReader(s.socket)
	defer reader.unwatch()
	buffer := make([]byte, 0, batchBytes)
	var batch []byte
	var m message
	serve := func() { c.serveFrames(batch, &m) }
	for {
		if len(buffer) == cap(buffer) {
			// A long message earns its memory by arriving.
			buffer = slices.Grow(buffer, len(buffer))
		}
		got := reader.read(buffer[len(buffer):min(cap(buffer), len(buffer)+batchBytes)])
		if got == 0 {
			return
		}
		buffer = buffer[:len(buffer)+got]
		whole, valid := wholeFrames(buffer)
		batch = buffer[:whole]
		if whole > 0 {
			s.setServing(true)
			err := c.model.Visit(serve)
			s.setServing(false)
			if err != nil {
				return
			}
			buffer = buffer[:copy(buffer, buffer[whole:])]
			if cap(buffer) > batchBytes && len(buffer) < batchBytes {
				buffer, m = append(make([]byte, 0, batchBytes), buffer...), message{}
			}
		}
		if !valid {
			return
		}
	}
}

// wholeFrames returns how many bytes are complete frames, and whether what follows could become one.
func wholeFrames(input []byte) (whole int, valid bool) {
	for rest := input; len(rest) >= wire.FrameSize; rest = input[whole:] {
		size := int64(native.Uint32(rest[4:]))
		operation := wire.Operation(native.Uint32(rest))
		valid = operation == wire.Send && size >= headerSize+minMADBytes && size <= headerSize+wire.MaxMessageBytes
		if !valid || int64(len(rest)) < wire.FrameSize+size {
			return whole, valid
		}
		whole += wire.FrameSize + int(size)
	}
	return whole, true
}
