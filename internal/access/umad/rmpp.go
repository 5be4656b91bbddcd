package umad

import (
	"slices"

	"github.com/isrsim/isrsim/internal/ib/mad"
)

// A multi-packet message crosses the fabric whole. Programs cannot tell: the
// kernel segments and reassembles for them, and shows them the RMPP header of
// the first segment (IBA 13.6.2.1).

// rmppHeaderSize returns how much of a message every segment repeats, or 0 if it is no multi-packet message.
func rmppHeaderSize(m mad.MAD) int {
	if len(m) < mad.RMPPHeaderEnd || !mad.RMPP(m).Active() {
		return 0
	}
	return m.Class().RMPPHeaderSize()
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

// asReceived gives a multi-packet message the header of its first segment.
func asReceived(m mad.MAD) mad.MAD {
	if headers := rmppHeaderSize(m); headers > 0 && len(m) >= headers {
		mad.RMPP(m).MarkAsFirstSegment()
	}
	return m
}
