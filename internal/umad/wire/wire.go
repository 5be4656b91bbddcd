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
	Version    = 1

	// FrameSize covers a frame's code and the length of its body.
	FrameSize = 8
	// RegistrationSize is the length of what describes an agent.
	RegistrationSize = 32
	// LongestText bounds a greeting, and an answer that is a name or a reason.
	LongestText = 1024
)

// Operation is the code of a frame to the lab. That of an answer is an errno value.
type Operation uint32

const (
	Describe Operation = iota + 1
	OpenPort
	Listen
	BeSM
	RefreshSysfs
	// Register, Unregister and Send follow OpenPort, and are not answered.
	Register
	Unregister
	Send
	// Name is exec's: it checks a host, and is answered with its name, a zero byte, and its folder inside the lab's.
	Name
)

// ErrBadFrame is a frame that no release sends.
var ErrBadFrame = errors.New("not a frame of the protocol")

// Greeting is followed by the host's name.
type Greeting struct {
	Version, Port uint32
	Session       uint64
	// Registration is for Listen, and laid out as the body of Register.
	Registration [RegistrationSize]byte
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
