package hostport

import (
	"encoding/binary"
	"fmt"
	"time"

	"github.com/isrsim/isrsim/internal/ib/mad"
)

// Where a recorded packet has its fields. The MAD follows them.
const (
	channelAt, sourceLIDAt, destinationLIDAt, sourceQPAt, destinationQPAt = 0, 4, 6, 8, 12
	pkeyAt, levelAt, flagsAt, delayAt, madAt                              = 16, 18, 19, 20, 28
)

// The flags of a recorded packet. A GRH follows the MAD.
const (
	isOutside, hasGRH = 1, 2
	grhBytes          = 38
)

var be = binary.BigEndian

// Send sends a copy of the packet. A response may be delivered before it returns.
func (c *Channel) Send(packet *mad.Packet) {
	var header [madAt]byte
	be.PutUint32(header[channelAt:], c.id)
	be.PutUint16(header[sourceLIDAt:], uint16(packet.SLID))
	be.PutUint16(header[destinationLIDAt:], uint16(packet.DLID))
	be.PutUint32(header[sourceQPAt:], uint32(packet.SrcQP))
	be.PutUint32(header[destinationQPAt:], uint32(packet.DstQP))
	be.PutUint16(header[pkeyAt:], uint16(packet.PKey))
	be.PutUint64(header[delayAt:], uint64(packet.Delay))
	header[levelAt] = packet.SL
	if packet.Outside {
		header[flagsAt] = isOutside
	}
	p := c.ports
	p.encoded = append(append(p.encoded[:0], header[:]...), packet.MAD...)
	if packet.GRH != nil {
		p.encoded[flagsAt] |= hasGRH
		p.encoded, _ = binary.Append(p.encoded, be, packet.GRH)
	}
	p.send(p.encoded)
	if len(packet.MAD) > mad.Size {
		p.encoded = nil
	}
	c.meter.runCues()
}

// minMADBytes is the common header and the RMPP header.
const minMADBytes = 36

func (p *Ports) transmit(encoded []byte) error {
	if len(encoded) < madAt+minMADBytes {
		return fmt.Errorf("a packet has only %d bytes", len(encoded))
	}
	c := p.open[be.Uint32(encoded[channelAt:])]
	if c == nil {
		return errNotOpen
	}
	var route *mad.GRH
	if end := len(encoded) - grhBytes; encoded[flagsAt]&hasGRH != 0 && end >= madAt+minMADBytes {
		route = new(mad.GRH)
		_, _ = binary.Decode(encoded[end:], be, route)
		encoded = encoded[:end:end]
	}
	// An agent answers in place, and may need a whole MAD's room for that.
	size := len(encoded) - madAt
	message := append(encoded[madAt:], make([]byte, max(mad.Size-size, 0))...)
	p.packet = mad.Packet{
		SLID: mad.LID(be.Uint16(encoded[sourceLIDAt:])), DLID: mad.LID(be.Uint16(encoded[destinationLIDAt:])),
		SrcQP: mad.QP(be.Uint32(encoded[sourceQPAt:])), DstQP: mad.QP(be.Uint32(encoded[destinationQPAt:])),
		PKey: mad.PKey(be.Uint16(encoded[pkeyAt:])), SL: encoded[levelAt] & 0x0f, Outside: encoded[flagsAt]&isOutside != 0, GRH: route,
		Delay: max(time.Duration(be.Uint64(encoded[delayAt:])), 0), MAD: message[:size:max(size, mad.Size)],
	}
	c.meter.countSent(message)
	if c.bound != nil {
		c.transmit(&p.packet)
	}
	p.packet.MAD = nil
	return nil
}

// Summary is as much of a recorded packet as a history tells.
type Summary struct {
	Channel uint32
	IsSet   bool
}

// Summarize reads a recorded packet.
func Summarize(encoded []byte) Summary {
	if len(encoded) < madAt+minMADBytes {
		return Summary{}
	}
	var whole [mad.Size]byte
	copy(whole[:], encoded[madAt:])
	return Summary{be.Uint32(encoded[channelAt:]), mad.MAD(whole[:]).Changes()}
}
