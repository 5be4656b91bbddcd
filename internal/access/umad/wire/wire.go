// Package wire is how a connection to the lab's MAD layer begins: with a
// greeting in a frame, which is answered by another. Both ends are on one
// machine, so numbers are in its byte order. library/src/isrsim.h mirrors it.
package wire

import (
	"encoding/binary"
	"errors"
	"io"
)

const (
	// SocketName is among the lab's Unix sockets.
	SocketName = "umad.sock"
	Version    = 3

	// FrameSize covers a frame's code and the length of its body.
	FrameSize = 8
	// HeaderSize is that of the kernel's struct ib_user_mad_hdr. A file that has not
	// enabled P_Key indexes uses OldHeaderSize, which its end of the connection converts.
	HeaderSize, OldHeaderSize = 64, 56
	// MinMADBytes is the common header and the RMPP header.
	MinMADBytes = 36
	// MaxMessageBytes bounds what one write sends.
	MaxMessageBytes = 64 << 20
	// ArgumentSize has room for the argument of any ioctl, and for a header with MinMADBytes.
	ArgumentSize = 104
	// MaxTextBytes bounds a greeting, and an answer that is a name or a reason.
	MaxTextBytes = 1024
)

// Operation is the code of a frame to the lab. That of an answer is an errno value.
type Operation uint32

const (
	Describe Operation = iota + 1
	// OpenPort is answered with a session. With EnablePKey as its Request it does that too.
	OpenPort
	// Ioctl is answered with an Outcome.
	Ioctl
	BeSM
	RefreshSysfs
	// CheckSend is granted if a write of Length bytes of MAD that begins as Argument does would be taken.
	CheckSend
	// OpenPipedPort is OpenPort whose answer is followed by one byte to the lab, which carries
	// a pipe's descriptor. The lab writes its messages there, and not to the connection.
	OpenPipedPort
	// Send follows the opening of a port. It is not answered, and is dropped if it is refused.
	Send
	// Name is exec's: it checks a host, and is answered with its name, a zero byte, and its folder inside the lab's.
	Name
)

// Request is an ioctl of the umad device.
type Request uint32

const (
	RegisterAgent   Request = 0xc01c1b01
	UnregisterAgent Request = 0x40041b02
	EnablePKey      Request = 0x00001b03
	RegisterAgent2  Request = 0xc0281b04
)

// Size returns how many bytes of its argument the kernel reads.
func (r Request) Size() int {
	if r != RegisterAgent && r != UnregisterAgent && r != RegisterAgent2 {
		return 0
	}
	return int(r >> 16 & 0xff)
}

// Outcome is how an ioctl ended, and the state of the file after it.
type Outcome struct {
	Errno, HeaderSize uint32
	// Agents has a bit for each agent that is registered.
	Agents uint32
	// If Stores is 1, Value is to be written at Offset in the argument.
	Stores, Offset, Value uint32
	// Advice is for the user, if the errno value does not tell what to do. It ends with a zero byte.
	Advice [232]byte
}

// ErrBadFrame is a frame that no release sends.
var ErrBadFrame = errors.New("not a frame of the protocol")

// Greeting is followed by the host's name.
type Greeting struct {
	Version, Port uint32
	Session       uint64
	// Sent is how many frames the session has been sent. They are carried out first.
	Sent     uint64
	Request  Request
	Length   uint32
	Argument [ArgumentSize]byte
}

// Encode lays out a structure of fixed size.
func Encode[T any](value *T) []byte {
	encoded, _ := binary.Append(nil, binary.NativeEndian, value)
	return encoded
}

// Frame returns a body with its code and length in front.
func Frame[Code ~uint32](code Code, body []byte) []byte {
	head := binary.NativeEndian.AppendUint32(make([]byte, 0, FrameSize+len(body)), uint32(code))
	return append(binary.NativeEndian.AppendUint32(head, uint32(len(body))), body...)
}

// ReadFrame reads one frame and nothing beyond it.
func ReadFrame(from io.Reader, longest uint32) (code uint32, body []byte, err error) {
	var head [FrameSize]byte
	if _, err := io.ReadFull(from, head[:]); err != nil {
		return 0, nil, err
	}
	size := binary.NativeEndian.Uint32(head[4:])
	if size > longest {
		return 0, nil, ErrBadFrame
	}
	body = make([]byte, size)
	_, err = io.ReadFull(from, body)
	return binary.NativeEndian.Uint32(head[:]), body, err
}

// What programs find in a host's folder.
const (
	// PCIBus is the adapter's folder in /sys/devices. Its domain is one that machines do not use.
	PCIBus = "pci15b3:00"
	// DeviceMajor is that of umadN, whose minor is N, and of issmN.
	DeviceMajor    = 231
	FirstISSMMinor = 64
	// NoPMA is in the file of a counter that the PMA does not give, as older kernels show it. Under
	// exec a read that would return it fails with EINVAL, as on today's.
	NoPMA = "N/A (no PMA)\n"
)
