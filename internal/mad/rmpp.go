package mad

import "iter"

// RMPP is a MAD seen through the header of the multi-packet protocol (IBA 13.6.2.1).
type RMPP []byte

const (
	// rmppHeaderEnd is where the common and the RMPP header end. PayloadLength counts from here.
	rmppHeaderEnd = 36
	rmppVersion   = 1
	rmppTypeData  = 1
)

func (r RMPP) Type() uint8           { return r[25] }
func (r RMPP) Active() bool          { return flag(r, 215) }
func (r RMPP) Segment() uint32       { return be.Uint32(r[28:]) }
func (r RMPP) PayloadLength() uint32 { return be.Uint32(r[32:]) }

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

// unsegmented reports a whole RMPP message, as opposed to a plain MAD or to one packet of a transfer.
func (m MAD) unsegmented() bool {
	r, headers := RMPP(m), m.Class().RMPPHeaderSize()
	if headers == 0 || len(m) < headers || !r.Active() {
		return false
	}
	return len(m) != Size || r.Type() == 0 || r.Type() == rmppTypeData && r.Segment() == 0
}

// SegmentCount returns how many packets the message takes on the wire.
func (m MAD) SegmentCount() int {
	if !m.unsegmented() {
		return 1
	}
	headers := m.Class().RMPPHeaderSize()
	return max(1, (len(m)-headers+Size-headers-1)/(Size-headers))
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
		headers, count := m.Class().RMPPHeaderSize(), m.SegmentCount()
		rest, classHeader := m[headers:], headers-rmppHeaderEnd
		for number := 1; number <= count; number++ {
			clear(segment)
			copy(segment, m[:headers])
			// The first segment gives the length of all, the last its own, and the others none.
			var length int
			if number == 1 || number == count {
				length = len(rest) + (count-number+1)*classHeader
			}
			rest = rest[copy(segment[headers:], rest):]
			RMPP(segment).markData(number, count, length)
			if !yield(segment) {
				return
			}
		}
	}
}

func (r RMPP) markData(number, count, payloadLength int) {
	r[24], r[25], r[27] = rmppVersion, rmppTypeData, 0
	setFlag(r, 213, number == count)
	setFlag(r, 214, number == 1)
	be.PutUint32(r[28:], uint32(number))
	be.PutUint32(r[32:], uint32(payloadLength))
}
