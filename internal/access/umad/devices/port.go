//go:build linux && (amd64 || arm64)

package devices

import (
	"cmp"
	"encoding/binary"
	"errors"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"github.com/isrsim/isrsim/internal/access/umad/wire"
	"github.com/isrsim/isrsim/internal/ib/mad"
)

const (
	// Where a message's header has its fields.
	statusAt, timeoutAt, lengthAt, gidIndexAt = 4, 8, 16, 33
	// The lab pads each message to shortestMessage.
	shortestMessage = wire.HeaderSize + mad.Size
	// transactionSlots is how many classes the transaction IDs are sorted into.
	transactionSlots = 1 << 14
)

var native = binary.NativeEndian

// errIncomplete says that the lab has yet to send the rest of a long message.
var errIncomplete = errors.New("the message has not arrived whole")

// port is what stands behind an open umadN. Writes go to the lab over a connection. The lab puts its
// messages straight into the pipe that the program polls, and they stay there until the program reads.
// So no thread of the supervisor has to wake up in between, which is where the time of a MAD would go.
//
// The lab has the kernel's rules. As in the library, what is kept here only tells
// the writes that are certain to be taken, which need not wait for its word.
type port struct {
	host       wire.Host
	session    uint64
	connection *os.File
	pipe       *pipe

	headerSize atomic.Uint32
	// open counts the requests whose end the program has not read, by the low bits of their transaction.
	open [transactionSlots]atomic.Int32
	// ended is set once the lab or the program has gone.
	ended atomic.Bool

	sending sync.Mutex
	agents  uint32
	sent    uint64

	receiving sync.Mutex
	// held is the beginning of the next message. Its end stays in the pipe, and so keeps the device readable.
	held []byte
}

func newPort(host wire.Host, session uint64, connection *os.File, messages *pipe) *port {
	p := &port{host: host, session: session, connection: connection, pipe: messages}
	p.headerSize.Store(wire.OldHeaderSize)
	return p
}

// awaitEnd returns when the connection has ended, and wakes the program so that its next read can fail.
func (p *port) awaitEnd() {
	// A read would be woken in vain whenever the lab takes a frame.
	hangUp := []unix.PollFd{{Fd: int32(p.connection.Fd()), Events: unix.POLLRDHUP}}
	for hangUp[0].Revents == 0 {
		_, _ = unix.Poll(hangUp, -1) // a signal interrupts it
	}
	p.ended.Store(true)
	p.pipe.wake()
}

func (p *port) ioctl(request wire.Request, argument []byte) (outcome wire.Outcome, err error) {
	p.sending.Lock()
	defer p.sending.Unlock()
	hello := wire.Greeting{Session: p.session, Sent: p.sent, Request: request}
	copy(hello.Argument[:], argument)
	answer, err := p.host.Ask(wire.Ioctl, hello)
	if err != nil {
		return outcome, unix.EPIPE
	}
	if _, err := binary.Decode(answer, native, &outcome); err != nil {
		return outcome, err
	}
	p.agents = outcome.Agents
	p.headerSize.Store(outcome.HeaderSize)
	if outcome.Errno != 0 {
		return outcome, unix.Errno(outcome.Errno)
	}
	return outcome, nil
}

// outgoing is a message with the long header, as the lab takes it.
type outgoing []byte

func (m outgoing) mad() mad.MAD { return mad.MAD(m[wire.HeaderSize:]) }

func (p *port) openCount(m mad.MAD) *atomic.Int32 { return &p.open[m.TID()%transactionSlots] }

// prepare checks the size of what a program writes.
func (p *port) prepare(content []byte) (outgoing, error) {
	headerSize := int(p.headerSize.Load())
	if p.ended.Load() {
		return nil, unix.EIO
	}
	if length := len(content) - headerSize; length < wire.MinMADBytes || length > wire.MaxMessageBytes {
		return nil, unix.EINVAL
	}
	return slices.Insert(content, headerSize, make([]byte, wire.HeaderSize-headerSize)...), nil
}

// certain reports that the lab will take a message. The caller holds sending.
func (p *port) certain(m outgoing) bool {
	registered := p.agents>>native.Uint32(m)&1 != 0
	unique := m.mad().Method().Response() || p.openCount(m.mad()).Load() == 0
	return registered && unique && len(m) <= shortestMessage && m[gidIndexAt] == 0
}

// noteSent counts a message. The caller holds sending.
func (p *port) noteSent(m outgoing) {
	p.sent++
	if !m.mad().Method().Response() && native.Uint32(m[timeoutAt:]) != 0 {
		p.openCount(m.mad()).Add(1)
	}
}

// sendNow sends a message if that takes no waiting, and reports whether it did.
func (p *port) sendNow(m outgoing) bool {
	if !p.sending.TryLock() {
		return false
	}
	defer p.sending.Unlock()
	// A Unix socket takes so short a frame whole or not at all.
	if !p.certain(m) || unix.Send(int(p.connection.Fd()), wire.Frame(wire.Send, m), unix.MSG_DONTWAIT|unix.MSG_NOSIGNAL) != nil {
		return false
	}
	p.noteSent(m)
	return true
}

func (p *port) send(m outgoing) error {
	p.sending.Lock()
	defer p.sending.Unlock()
	if !p.certain(m) {
		hello := wire.Greeting{Session: p.session, Sent: p.sent, Length: uint32(len(m.mad()))}
		copy(hello.Argument[:], m)
		if _, err := p.host.Ask(wire.CheckSend, hello); err != nil {
			return wire.Errno(err)
		}
	}
	p.noteSent(m)
	if _, err := p.connection.Write(wire.Frame(wire.Send, m)); err != nil {
		return unix.EIO
	}
	return nil
}

// read hands the next message to store, and never waits. One that does not fit stays.
func (p *port) read(room uint64, store func([]byte) error) (size int, err error) {
	p.receiving.Lock()
	defer p.receiving.Unlock()
	headerSize := int(p.headerSize.Load())
	if room < uint64(headerSize) {
		return 0, unix.EINVAL
	}
	// With too little room for a whole MAD, even the shortest message may have to stay.
	madRoom, beginning := room-uint64(headerSize), shortestMessage
	if madRoom < mad.Size {
		beginning = wire.HeaderSize
	}
	if err := p.hold(beginning); err != nil {
		return 0, err
	}
	length := int(native.Uint32(p.held[lengthAt:])) - wire.HeaderSize
	switch {
	case madRoom < uint64(min(length, mad.Size)):
		return 0, unix.EINVAL
	case madRoom < uint64(length):
		return 0, cmp.Or(store(p.shown(headerSize, mad.Size)), error(unix.ENOSPC))
	}
	if err := p.hold(wire.HeaderSize + max(length, mad.Size)); err != nil {
		return 0, err
	}
	if err := store(p.shown(headerSize, length)); err != nil {
		return 0, err
	}
	p.release()
	return headerSize + length, nil
}

// hold takes the next message from the pipe, up to a size.
func (p *port) hold(size int) error {
	if had := len(p.held); had < size {
		p.held = slices.Grow(p.held, size-had)
		p.held = p.held[:had+p.pipe.take(p.held[had:size])]
	}
	switch {
	case p.ended.Load():
		p.pipe.wake()
		return unix.EIO
	case len(p.held) == 0:
		return unix.EAGAIN
	case len(p.held) < size:
		return errIncomplete
	default:
		return nil
	}
}

// shown returns the held message as the program is to see it, with the first bytes of its MAD.
func (p *port) shown(headerSize, madBytes int) []byte {
	if headerSize == wire.HeaderSize {
		return p.held[:headerSize+madBytes]
	}
	message := slices.Concat(p.held[:headerSize], p.held[wire.HeaderSize:][:madBytes])
	native.PutUint32(message[lengthAt:], native.Uint32(message[lengthAt:])-wire.HeaderSize+uint32(headerSize))
	return message
}

// release forgets the held message, and the request that it ends.
func (p *port) release() {
	m := mad.MAD(p.held[wire.HeaderSize:])
	ends := native.Uint32(p.held[statusAt:]) != 0 || m.Method().Response()
	if open := p.openCount(m); ends && open.Load() > 0 {
		open.Add(-1)
	}
	p.held = p.held[:0]
	if cap(p.held) > 2*shortestMessage {
		p.held = nil
	}
}
