package umad

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/isrsim/isrsim/internal/access/umad/wire"
	"github.com/isrsim/isrsim/internal/ib/mad"
)

// What follows a greeting; library/src/isrsim.h mirrors it. On an open port the
// lab sends messages as the kernel would, each padded to a whole MAD.
const (
	headerSize  = wire.HeaderSize
	minMADBytes = wire.MinMADBytes

	maxPorts = 9
	maxGIDs  = 32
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
	errNoMemory errno = 12
	errNoDevice errno = 19
	errInvalid  errno = 22
	errNotIoctl errno = 25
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

// codeOf returns 0 for anything but a refusal.
func codeOf(err error) errno {
	refused, _ := errors.AsType[refusal](err)
	return refused.code
}

type wirePort struct {
	Prefix                                uint64
	GUID                                  mad.GUID
	LID, LMC, SMLID, SMSL                 uint32
	State, PhysState, Gbps, Caps, KeysLen uint32
	// The rest is in the codes of verbs.
	MaxMTU, ActiveMTU, Width, Speed, VLCap, SubnetTimeout uint8
	Caps2, PKeyViolations, QKeyViolations                 uint16
	PKeys                                                 [maxPKeys]uint16
	GUIDs                                                 [maxGIDs]mad.GUID
}

type wireAdapter struct {
	NodeGUID, SystemGUID                mad.GUID
	NodeType, PortCount                 uint32
	Device, Firmware                    [20]byte
	Model                               [40]byte
	Revision                            [20]byte
	VendorID, DeviceID, HardwareVersion uint32
	Ports                               [maxPorts]wirePort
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

	// global says that there is a GRH, which the fields after it describe.
	global                           bool
	gidIndex, hopLimit, trafficClass uint8
	flowLabel                        uint32
	gid                              mad.GID

	// quiet is a request whose time-out the program is not told of.
	quiet bool
}

// gsiQKey is the one Q_Key of general services.
const gsiQKey = 0x80010000

// decodeMessage reads a struct user_mad. The result refers to body.
func decodeMessage(body []byte) message {
	return message{
		agent: native.Uint32(body), timeoutMS: int32(native.Uint32(body[8:])), retries: int32(native.Uint32(body[12:])),
		qp: mad.QP(network.Uint32(body[20:])), lid: mad.LID(network.Uint16(body[28:])),
		sl: body[30] & 0x0f, pathBits: body[31], pkeyIndex: native.Uint16(body[56:]),
		global: body[32] != 0, gidIndex: body[33], hopLimit: body[34], trafficClass: body[35],
		gid: mad.GID(body[36:]), flowLabel: network.Uint32(body[52:]),
		mad: body[headerSize:],
	}
}

func (m *message) appendTo(out []byte) []byte {
	var header [headerSize]byte
	native.PutUint32(header[0:], m.agent)
	native.PutUint32(header[4:], uint32(m.status))
	native.PutUint32(header[8:], uint32(m.timeoutMS))
	native.PutUint32(header[12:], uint32(m.retries))
	native.PutUint32(header[16:], uint32(headerSize+len(m.mad)))
	network.PutUint32(header[20:], uint32(m.qp))
	if m.qp != mad.SMIQueue {
		network.PutUint32(header[24:], gsiQKey)
	}
	network.PutUint16(header[28:], uint16(m.lid))
	header[30], header[31] = m.sl, m.pathBits
	if m.global {
		header[32], header[33], header[34], header[35] = 1, m.gidIndex, m.hopLimit, m.trafficClass
		copy(header[36:], m.gid[:])
		network.PutUint32(header[52:], m.flowLabel)
	}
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
