package mad

import "iter"

// RMPP is a MAD seen through the header of the multi-packet protocol (IBA 13.6.2.1).
type RMPP []byte

// RMPPType says what a packet of a transfer is.
type RMPPType uint8

// The types that carry a transfer on. STOP and ABORT end it.
const (
	RMPPData RMPPType = 1
	RMPPAck  RMPPType = 2
)

// RMPPFlags mark a packet as one of a transfer, and as its first or last.
type RMPPFlags uint8

const (
	RMPPActive RMPPFlags = 1 << iota
	RMPPFirst
	RMPPLast
)

const (
	// RMPPHeaderEnd is where the common and the RMPP header end. PayloadLength counts from here.
	RMPPHeaderEnd = 36
	rmppVersion   = 1
)

func (r RMPP) SetVersion(v uint8)        { r[24] = v }
func (r RMPP) Type() RMPPType            { return RMPPType(r[25]) }
func (r RMPP) SetType(v RMPPType)        { r[25] = uint8(v) }
func (r RMPP) Flags() RMPPFlags          { return RMPPFlags(bits(r, 213, 3)) }
func (r RMPP) SetFlags(v RMPPFlags)      { setBits(r, 213, 3, uint8(v)) }
func (r RMPP) Active() bool              { return r.Flags()&RMPPActive != 0 }
func (r RMPP) SetStatus(v uint8)         { r[27] = v }
func (r RMPP) Segment() uint32           { return be.Uint32(r[28:]) }
func (r RMPP) SetSegment(v uint32)       { be.PutUint32(r[28:], v) }
func (r RMPP) PayloadLength() uint32     { return be.Uint32(r[32:]) }
func (r RMPP) SetPayloadLength(v uint32) { be.PutUint32(r[32:], v) }

// NewWindowLast is an ACK's field in the place of PayloadLength.
func (r RMPP) NewWindowLast() uint32     { return r.PayloadLength() }
func (r RMPP) SetNewWindowLast(v uint32) { r.SetPayloadLength(v) }

// RMPPHeaderSize returns how much of a message every segment repeats, or 0 if the class has no RMPP.
func (c Class) RMPPHeaderSize() int {
	switch {
	case c == ClassSA:
		return SAHeaderSize
	case c.HasOUI():
		return 40
	case c == 0x06, c == 0x10, c == 0x12: // device management and administration, BIS
		return 64
	default:
		return 0
	}
}

// SegmentCount returns how many packets a whole message takes, of a class that has RMPP.
func (r RMPP) SegmentCount() int {
	headers := MAD(r).Class().RMPPHeaderSize()
	return max(1, (len(r)-headers+Size-headers-1)/(Size-headers))
}

// CopySegment writes one packet of a whole message, counted from 1, to Size bytes.
func (r RMPP) CopySegment(to MAD, number int) {
	headers := MAD(r).Class().RMPPHeaderSize()
	copy(to, r[:headers])
	filled := copy(to[headers:], r[headers+(number-1)*(Size-headers):])
	clear(to[headers+filled:])
	r.markSegment(RMPP(to), number)
}

// MarkAsFirstSegment gives a whole message the header of its first packet, which is how Linux shows it to a program.
func (r RMPP) MarkAsFirstSegment() { r.markSegment(r, 1) }

func (r RMPP) markSegment(segment RMPP, number int) {
	headers, count := MAD(r).Class().RMPPHeaderSize(), r.SegmentCount()
	flags := RMPPActive
	if number == 1 {
		flags |= RMPPFirst
	}
	if number == count {
		flags |= RMPPLast
	}
	// The first segment gives the length of all, the last its own, and the others none.
	var length int
	if flags != RMPPActive {
		dataLeft := len(r) - headers - (number-1)*(Size-headers)
		length = dataLeft + (count-number+1)*(headers-RMPPHeaderEnd)
	}
	segment.SetVersion(rmppVersion)
	segment.SetType(RMPPData)
	segment.SetFlags(flags)
	segment.SetStatus(0)
	segment.SetSegment(uint32(number))
	segment.SetPayloadLength(uint32(length))
}

// unsegmented reports a whole RMPP message, as opposed to a plain MAD or to one packet of a transfer.
func (m MAD) unsegmented() bool {
	r, headers := RMPP(m), m.Class().RMPPHeaderSize()
	if headers == 0 || len(m) < headers || !r.Active() {
		return false
	}
	return len(m) != Size || r.Type() == 0 || r.Type() == RMPPData && r.Segment() == 0
}

// SegmentCount returns how many packets the message takes on the wire.
func (m MAD) SegmentCount() int {
	if !m.unsegmented() {
		return 1
	}
	return RMPP(m).SegmentCount()
}

// Segments yields those packets, each Size bytes long and valid until the next.
func (m MAD) Segments() iter.Seq[MAD] {
	return func(yield func(MAD) bool) {
		segment := make(MAD, Size)
		if !m.unsegmented() {
			copy(segment, m)
			yield(segment)
			return
		}
		for index := range m.SegmentCount() {
			RMPP(m).CopySegment(segment, index+1)
			if !yield(segment) {
				return
			}
		}
	}
}
