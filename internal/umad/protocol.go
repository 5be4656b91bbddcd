package umad

import (
	"bytes"
	"encoding/binary"
	"fmt"

	"github.com/isrsim/isrsim/internal/mad"
)

// What follows a greeting; library/src/isrsim.h mirrors it. On an open port the
// lab sends messages as the kernel would, each padded to a whole MAD.
const (
	headerSize = 64
	// shortestMAD is the common header and the RMPP header.
	shortestMAD    = 36
	longestMessage = 64 << 20

	maxPorts = 9
	maxPKeys = 128
)

var (
	native  = binary.NativeEndian
	network = binary.BigEndian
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
