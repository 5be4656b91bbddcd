//go:build linux && (amd64 || arm64)

package devices

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"io"
	"slices"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/isrsim/isrsim/internal/access/umad/wire"
)

const (
	madSize = 256
	// Where a message's header has its fields, and its MAD the method.
	statusAt, lengthAt, methodAt = 4, 16, wire.HeaderSize + 3
	// A program with maxRequestBacklog unread gets no more requests, and with maxBacklog it is disconnected.
	maxRequestBacklog = 1 << 20
	maxBacklog        = 16<<20 + wire.MaxMessageBytes
)

var native = binary.NativeEndian

// port is the connection behind an open umadN, and the messages that the program has yet to read.
type port struct {
	host    wire.Host
	session uint64

	// sending is held from a write until its receipt.
	sending    sync.Mutex
	connection io.Writer
	receipts   chan unix.Errno

	mutex      sync.Mutex
	headerSize int
	unread     [][]byte
	backlog    int
	ended      bool
	// arrival is closed, and replaced, when there is news for a reader.
	arrival chan struct{}
	ring    func(readable bool)
}

func newPort(host wire.Host, connection io.ReadWriter, session uint64, ring func(bool)) *port {
	p := &port{
		host: host, session: session, connection: connection, receipts: make(chan unix.Errno, 1),
		headerSize: wire.OldHeaderSize, arrival: make(chan struct{}), ring: ring,
	}
	go p.receive(bufio.NewReader(connection))
	return p
}

// close stops the use of ring.
func (p *port) close() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.ring = func(bool) {}
}

func (p *port) receive(from io.Reader) {
	defer close(p.receipts)
	for {
		message := make([]byte, wire.HeaderSize+madSize)
		_, err := io.ReadFull(from, message)
		length := int(native.Uint32(message[lengthAt:]))
		if more := length - len(message); err == nil && more > 0 {
			message = append(message, make([]byte, more)...)
			_, err = io.ReadFull(from, message[length-more:])
		}
		if err == nil && native.Uint32(message) == wire.Receipt {
			p.receipts <- unix.Errno(native.Uint32(message[statusAt:]))
		} else if !p.queue(message[:min(length, len(message))], err) {
			return
		}
	}
}

// queue reports whether the port is still open.
func (p *port) queue(message []byte, err error) bool {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	switch {
	case err != nil || p.backlog > maxBacklog:
		p.ended = true
	case p.backlog > maxRequestBacklog && native.Uint32(message[statusAt:]) == 0 && message[methodAt]&0x80 == 0:
		return true
	default:
		p.unread, p.backlog = append(p.unread, message), p.backlog+len(message)
	}
	p.ring(true)
	close(p.arrival)
	p.arrival = make(chan struct{})
	return !p.ended
}

func (p *port) ioctl(request wire.Request, argument []byte) (outcome wire.Outcome, err error) {
	hello := wire.Greeting{Session: p.session, Request: request}
	copy(hello.Argument[:], argument)
	p.sending.Lock()
	defer p.sending.Unlock()
	answer, err := p.host.Ask(wire.Ioctl, hello)
	if err != nil {
		return outcome, unix.EPIPE
	}
	if _, err := binary.Decode(answer, native, &outcome); err != nil {
		return outcome, err
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.headerSize = int(outcome.HeaderSize)
	if outcome.Errno != 0 {
		return outcome, unix.Errno(outcome.Errno)
	}
	return outcome, nil
}

func (p *port) write(content []byte) error {
	p.sending.Lock()
	defer p.sending.Unlock()
	p.mutex.Lock()
	headerSize, ended := p.headerSize, p.ended
	p.mutex.Unlock()
	if ended {
		return unix.EIO
	}
	if length := len(content) - headerSize; length < wire.MinMADBytes || length > wire.MaxMessageBytes {
		return unix.EINVAL
	}
	content = slices.Insert(content, headerSize, make([]byte, wire.HeaderSize-headerSize)...)
	if _, err := p.connection.Write(wire.Frame(wire.SendChecked, content)); err != nil {
		return unix.EIO
	}
	switch errno, received := <-p.receipts; {
	case !received:
		return unix.EIO
	case errno != 0:
		return errno
	default:
		return nil
	}
}

// read hands the next message to store. One that does not fit stays. With EAGAIN it returns what to wait for.
func (p *port) read(room uint64, store func([]byte) error) (size int, arrival <-chan struct{}, err error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	switch {
	case room < uint64(p.headerSize):
		return 0, nil, unix.EINVAL
	case len(p.unread) == 0 && p.ended:
		return 0, nil, unix.EIO
	case len(p.unread) == 0:
		return 0, p.arrival, unix.EAGAIN
	}
	message := p.unread[0]
	if p.headerSize != wire.HeaderSize {
		message = slices.Concat(message[:p.headerSize], message[wire.HeaderSize:])
		native.PutUint32(message[lengthAt:], uint32(len(message)))
	}
	switch first := message[:min(len(message), p.headerSize+madSize)]; {
	case room < uint64(len(first)):
		return 0, nil, unix.EINVAL
	case room < uint64(len(message)):
		return 0, nil, cmp.Or(store(first), error(unix.ENOSPC))
	}
	if err := store(message); err != nil {
		return 0, nil, err
	}
	p.backlog -= len(p.unread[0])
	p.unread[0] = nil
	p.unread = p.unread[1:]
	if len(p.unread) == 0 && !p.ended {
		p.ring(false)
	}
	return len(message), nil, nil
}
