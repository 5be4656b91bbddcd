package umad

import (
	"slices"
	"time"

	"github.com/isrsim/isrsim/internal/ib/mad"
)

// For a program that does its own RMPP, the lab plays the far end's part of the protocol (IBA 13.6.5)
// at the program's own port. Nothing is lost on that way, so nothing is sent again.
const (
	// transferTimeout forgets a transfer that the program has left.
	transferTimeout = 40 * time.Second
	// receiveWindow is how many segments a program may send beyond those acknowledged.
	receiveWindow = 64
	maxTransfers  = 64
)

// transfers are a program's multi-packet messages under way.
type transfers struct{ toProgram, fromProgram transferTable }

type transferTable map[transaction]*transfer

type transfer struct {
	whole message
	// segments counts those that have passed.
	segments int
	expiry   *time.Timer
}

// begin returns nil if too much is under way.
func (c *client) begin(table transferTable, m *message) *transfer {
	key := transactionOf(m.agent, m.mad)
	table.end(key)
	if len(table) >= maxTransfers {
		return nil
	}
	t := &transfer{whole: *m}
	t.whole.mad = slices.Clone(m.mad)
	t.expiry = c.later(transferTimeout, func() {
		if table[key] == t {
			table.end(key)
		}
	})
	table[key] = t
	return t
}

func (table transferTable) end(key transaction) {
	if t := table[key]; t != nil {
		t.expiry.Stop()
		delete(table, key)
	}
}

func (table transferTable) abandon(a *agent) {
	for key := range table {
		if key.agent == a.Agent {
			table.end(key)
		}
	}
}

// deliver gives the program a message, or its first segment if the program does its own RMPP. It reports whether that was taken.
func (c *client) deliver(m *message) bool {
	a := c.agent(m.agent)
	if a == nil {
		return false
	}
	if headers := rmppHeaderSize(m.mad); a.RMPP != 0 || headers == 0 || len(m.mad) < headers {
		return c.out.put(m)
	}
	t := c.begin(c.toProgram, m)
	return t != nil && c.sendSegments(t, 1)
}

// sendSegments gives the program what is left of a window.
func (c *client) sendSegments(t *transfer, last int) bool {
	whole := mad.RMPP(t.whole.mad)
	for t.segments < min(last, whole.SegmentCount()) {
		segment, number := t.whole, t.segments+1
		segment.mad = make(mad.MAD, mad.Size)
		whole.CopySegment(segment.mad, number)
		if !c.out.put(&segment) {
			return false
		}
		t.segments = number
	}
	return true
}

// takeSegment takes a packet of a program's own RMPP, and returns the whole message once it is complete.
func (c *client) takeSegment(m *message) *message {
	header := mad.RMPP(m.mad)
	key, number := transactionOf(m.agent, m.mad), int(header.Segment())
	switch t := c.toProgram[key]; {
	case header.Type() == mad.RMPPData:
		return c.takeData(key, number, m)
	case t == nil || header.Type() != mad.RMPPAck || number >= mad.RMPP(t.whole.mad).SegmentCount(): // STOP, ABORT or the last ACK
		c.toProgram.end(key)
		c.fromProgram.end(key)
	default:
		c.sendSegments(t, int(header.NewWindowLast()))
	}
	return nil
}

func (c *client) takeData(key transaction, number int, m *message) *message {
	segment, headers := *m, rmppHeaderSize(m.mad)
	segment.mad = make(mad.MAD, mad.Size)
	copy(segment.mad, m.mad)
	t := c.fromProgram[key]
	if number == 1 {
		t = c.begin(c.fromProgram, &segment)
		if t != nil {
			t.whole.mad = t.whole.mad[:headers]
		}
	}
	if t == nil || number != t.segments+1 || len(t.whole.mad) > maxPendingBytes {
		return nil
	}
	header := mad.RMPP(segment.mad)
	data, last := segment.mad[headers:], header.Flags()&mad.RMPPLast != 0
	if filled := int(header.PayloadLength()) - (headers - mad.RMPPHeaderEnd); last && filled >= 0 && filled < len(data) {
		data = data[:filled]
	}
	t.whole.mad, t.segments = append(t.whole.mad, data...), number
	if last || number%receiveWindow == 1 {
		clear(segment.mad[headers:])
		segment.mad.SetMethod(segment.mad.Method() ^ 0x80)
		header.SetType(mad.RMPPAck)
		header.SetFlags(mad.RMPPActive)
		header.SetNewWindowLast(uint32(number + receiveWindow))
		segment.timeoutMS, segment.retries = 0, 0
		c.out.put(&segment)
	}
	if !last {
		return nil
	}
	c.fromProgram.end(key)
	t.whole.timeoutMS, t.whole.retries = m.timeoutMS, m.retries
	if t.whole.timeoutMS == 0 {
		// Linux gives such a program a response in segments even if it set no time-out.
		t.whole.timeoutMS, t.whole.quiet = int32(transferTimeout/time.Millisecond), true
	}
	return &t.whole
}
