package umad

import (
	"slices"

	"github.com/isrsim/isrsim/internal/mad"
)

// A multi-packet message crosses the fabric whole. Programs cannot tell: the
// kernel segments and reassembles for them, and shows them the RMPP header of
// the first segment (IBA 13.6.2.1).
const (
	rmppVersionAt = 24
	rmppTypeAt    = 25
	rmppFlagsAt   = 26
	rmppStatusAt  = 27
	rmppSegmentAt = 28
	rmppLengthAt  = 32

	rmppData   = 1
	rmppAck    = 2
	rmppActive = 1 << 0
	rmppFirst  = 1 << 1
	rmppLast   = 1 << 2
)

// rmppHeaderSize returns how much of a message every segment repeats, or 0 if it is no multi-packet message.
func rmppHeaderSize(m mad.MAD) int {
	if len(m) < shortestMAD || m[rmppFlagsAt]&rmppActive == 0 {
		return 0
	}
	return repeatedBytes(m.Class())
}

// repeatedBytes returns the size of a class's headers, or 0 if the class has no RMPP.
func repeatedBytes(class mad.Class) int {
	switch {
	case class == mad.ClassSA:
		return mad.SAHeaderSize
	case class.HasOUI():
		return 40
	case class == 0x06, class == 0x10, class == 0x12: // device management and administration, BIS
		return 64
	default:
		return 0
	}
}

// asSent returns a copy of what a program sends, in buffer if it fits, or nil if it cannot be sent.
func asSent(m mad.MAD, buffer *[mad.Size]byte) mad.MAD {
	headers := rmppHeaderSize(m)
	whole := headers > 0 && len(m) >= headers
	if len(m) > mad.Size {
		if whole {
			return slices.Clone(m)
		}
		return nil
	}
	clear(buffer[copy(buffer[:], m):])
	// An SA query says its own length, and the SA answers it in place.
	if whole && (m.Class() != mad.ClassSA || m.Method().Response()) {
		return buffer[:len(m)]
	}
	return buffer[:]
}

func segmentCount(m mad.MAD) int {
	headers := rmppHeaderSize(m)
	return max(1, (len(m)-headers+mad.Size-headers-1)/(mad.Size-headers))
}

// asReceived gives a multi-packet message the header of its first segment.
func asReceived(m mad.MAD) mad.MAD {
	headers := rmppHeaderSize(m)
	if headers == 0 || len(m) < headers {
		return m
	}
	data, segments := len(m)-headers, segmentCount(m)
	m[rmppVersionAt], m[rmppTypeAt], m[rmppStatusAt] = 1, rmppData, 0
	m[rmppFlagsAt] = m[rmppFlagsAt]&^rmppLast | rmppFirst
	if segments == 1 {
		m[rmppFlagsAt] |= rmppLast
	}
	network.PutUint32(m[rmppSegmentAt:], 1)
	network.PutUint32(m[rmppLengthAt:], uint32(data+segments*(headers-shortestMAD)))
	return m
}
