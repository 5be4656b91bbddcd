package umad

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/isrsim/isrsim/internal/mad"
)

// The protocol between the library and the lab; library/src/isrsim.h mirrors it.
// Both are on one machine, so numbers are in its byte order. A connection starts
// with a greeting, which is answered. After opOpenPort the library sends frames,
// and the lab sends messages as the kernel would, each padded to a whole MAD.
const (
	protocolVersion = 1

	frameSize  = 8
	headerSize = 64
	// shortestMAD is the common header and the RMPP header.
	shortestMAD     = 36
	longestMessage  = 64 << 20
	longestGreeting = 1024
	longestReason   = 1024

	maxPorts = 9
	maxPKeys = 128
)

var (
	native  = binary.NativeEndian
	network = binary.BigEndian
)

type operation uint32

const (
	opDescribe operation = iota + 1
	opOpenPort
	opListen
	opBeSM
	opRefreshSysfs
	opRegister
	opUnregister
	opSend
	// opName is exec's: it checks a host and spells its name.
	opName
)

// errno is an error number of Linux, whatever system the lab runs on.
type errno uint32

const (
	errIO       errno = 5
	errAgain    errno = 11
	errNoDevice errno = 19
	errInvalid  errno = 22
	errProtocol errno = 71
	errTimedOut errno = 110
)

// refusal is a failure that the library prints, and turns into an errno value.
type refusal struct {
	code   errno
	reason string
}

func (r refusal) Error() string { return r.reason }

func refuse(code errno, format string, args ...any) error {
	return refusal{code, fmt.Sprintf(format, args...)}
}

var errBadFrame = errors.New("not a frame of the protocol")

type registration struct {
	Methods    [2]uint64
	Agent, OUI uint32
	Class      mad.Class
	Version    uint8
	RMPP       uint8
	_          [5]byte
}

// greeting is followed by the host's name.
type greeting struct {
	Version, Port uint32
	Session       uint64
	Registration  registration
}

type wirePort struct {
	Prefix                                uint64
	GUID                                  mad.GUID
	LID, LMC, SMLID, SMSL                 uint32
	State, PhysState, Gbps, Caps, KeysLen uint32
	_                                     uint32
	PKeys                                 [maxPKeys]uint16
}

type wireAdapter struct {
	NodeGUID, SystemGUID mad.GUID
	NodeType, PortCount  uint32
	Device, Firmware     [20]byte
	Model                [40]byte
	Revision             [20]byte
	_                    [4]byte
	Ports                [maxPorts]wirePort
}

func encode[T greeting | registration | wireAdapter](value *T) []byte {
	encoded, _ := binary.Append(nil, native, value) // all three have a fixed size
	return encoded
}

func appendFrame[Code operation | errno](to []byte, code Code, body []byte) []byte {
	return append(native.AppendUint32(native.AppendUint32(to, uint32(code)), uint32(len(body))), body...)
}

// readFrame reads one frame and nothing beyond it.
func readFrame(from io.Reader, longest uint32) (code uint32, body []byte, err error) {
	var head [frameSize]byte
	if _, err := io.ReadFull(from, head[:]); err != nil {
		return 0, nil, err
	}
	size := native.Uint32(head[4:])
	if size > longest {
		return 0, nil, errBadFrame
	}
	body = make([]byte, size)
	_, err = io.ReadFull(from, body)
	return native.Uint32(head[:]), body, err
}

// message is a MAD between a program and its port. The address is the far end's.
type message struct {
	agent     uint32
	status    errno
	timeoutMS int32
	retries   int32
	lid       mad.LID
	qp        mad.QP
	sl        uint8
	pathBits  uint8
	pkeyIndex uint16
	mad       mad.MAD
}

// gsiQKey is the one Q_Key of general services.
const gsiQKey = 0x80010000

// decodeMessage reads a struct user_mad. The result refers to body.
func decodeMessage(body []byte) message {
	return message{
		agent: native.Uint32(body), timeoutMS: int32(native.Uint32(body[8:])), retries: int32(native.Uint32(body[12:])),
		qp: mad.QP(network.Uint32(body[20:])), lid: mad.LID(network.Uint16(body[28:])),
		sl: body[30] & 0x0f, pathBits: body[31], pkeyIndex: native.Uint16(body[56:]),
		mad: body[headerSize:],
	}
}

func (m *message) appendTo(out []byte) []byte {
	var header [headerSize]byte
	native.PutUint32(header[0:], m.agent)
	native.PutUint32(header[4:], uint32(m.status))
	native.PutUint32(header[16:], uint32(headerSize+len(m.mad)))
	network.PutUint32(header[20:], uint32(m.qp))
	if m.qp != mad.SMIQueue {
		network.PutUint32(header[24:], gsiQKey)
	}
	network.PutUint16(header[28:], uint16(m.lid))
	header[30], header[31] = m.sl, m.pathBits
	native.PutUint16(header[56:], m.pkeyIndex)
	out = append(append(out, header[:]...), m.mad...)
	return append(out, make([]byte, max(0, mad.Size-len(m.mad)))...)
}

func cString(field []byte) string {
	text, _, _ := bytes.Cut(field, []byte{0})
	return string(text)
}

func setCString(field []byte, text string) {
	clear(field)
	copy(field[:len(field)-1], text)
}
