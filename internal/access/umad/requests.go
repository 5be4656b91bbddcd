package umad

import (
	"slices"
	"time"

	"github.com/isrsim/isrsim/internal/ib/mad"
)

const (
	// maxPendingBytes bounds a program's unanswered requests. Beyond it they time out at once.
	maxPendingBytes = 4 << 20
	maxRetries      = 255
	// commonHeaderSize is as much of a request as the kernel returns with its time-out.
	commonHeaderSize = 24
)

// requests are a program's own transactions, which time out on the wall clock.
type requests struct {
	pending      map[transaction]*request
	pendingBytes int
	// sending is the request whose first attempt is under way. Most are answered
	// within it, and never need a copy or a timer.
	sending     *message
	sendingDone bool

	// These are room to work in, so that a round trip allocates nothing.
	response message
	packet   mad.Packet
	wire     [mad.Size]byte
}

// transaction leaves out the upper half of the ID, which is not the program's.
type transaction struct {
	agent, id uint32
	class     mad.Class
}

func transactionOf(agent uint32, m mad.MAD) transaction {
	return transaction{agent, uint32(m.TID()), m.Class()}
}

type request struct {
	message
	timer       *time.Timer
	retriesLeft int32
}

// later runs f on the model's goroutine after some wall time.
func (c *client) later(delay time.Duration, f func()) *time.Timer {
	return time.AfterFunc(delay, func() { _ = c.model.Do(f) })
}

// send carries out a program's umad_send.
func (c *client) send(m *message) {
	a := c.agent(m.agent)
	if a == nil {
		return
	}
	if a.RMPP == 0 && rmppHeaderSize(m.mad) > 0 {
		m = c.takeSegment(m)
		if m == nil {
			return
		}
	}
	if m.mad.Method().Response() {
		c.transmit(a, m, c.answered(m))
		return
	}
	if m.timeoutMS == 0 {
		c.transmit(a, m, 0)
		return
	}
	key := transactionOf(m.agent, m.mad)
	c.forget(key) // only ibsim's shim gets this far with a transaction that is in use
	c.sending, c.sendingDone = m, false
	c.transmit(a, m, 0)
	c.sending = nil
	if c.sendingDone {
		return
	}
	if c.pendingBytes >= maxPendingBytes {
		c.timeOut(*m)
		return
	}
	r := &request{message: *m}
	r.mad, r.retriesLeft = slices.Clone(m.mad), min(m.retries, maxRetries)
	c.pending[key] = r
	c.pendingBytes += max(len(r.mad), mad.Size)
	c.startTimer(a, key, r)
}

// startTimer does nothing for a negative time-out, which means for ever.
func (c *client) startTimer(a *agent, key transaction, r *request) {
	if r.timeoutMS < 0 {
		return
	}
	r.timer = c.later(time.Duration(r.timeoutMS)*time.Millisecond, func() {
		switch {
		case c.pending[key] != r:
		case r.retriesLeft > 0:
			r.retriesLeft--
			c.startTimer(a, key, r)
			c.transmit(a, &r.message, 0)
		default:
			c.forget(key)
			c.timeOut(r.message)
		}
	})
}

func (c *client) timeOut(m message) {
	m.status, m.mad = errTimedOut, m.mad[:commonHeaderSize]
	if !m.quiet {
		c.out.put(&m)
	}
}

// forget reports whether the request was still awaited.
func (c *client) forget(key transaction) bool {
	r := c.pending[key]
	if r == nil {
		return false
	}
	if r.timer != nil {
		r.timer.Stop()
	}
	delete(c.pending, key)
	c.pendingBytes -= max(len(r.mad), mad.Size)
	return true
}

func (c *client) abandonRequests(a *agent) {
	c.toProgram.abandon(a)
	c.fromProgram.abandon(a)
	for key := range c.pending {
		if key.agent == a.Agent {
			c.forget(key)
		}
	}
}

// transmit puts a copy of the message on the wire, because agents answer in place.
func (c *client) transmit(a *agent, m *message, delay time.Duration) {
	if c.port() == nil {
		return
	}
	c.packet = mad.Packet{DLID: m.lid, DstQP: m.qp, SL: m.sl, Delay: delay, Outside: !m.mad.Method().Response()}
	c.packet.MAD = asSent(m.mad, &c.wire)
	if c.packet.MAD == nil {
		return
	}
	c.packet.SLID = c.port().LID() | mad.LID(m.pathBits)&(1<<c.port().LMC()-1)
	if m.lid == mad.PermissiveLID {
		c.packet.SLID = mad.PermissiveLID
	}
	if m.global {
		c.packet.GRH = &mad.GRH{
			Source: c.gid(int(m.gidIndex)), Destination: m.gid, FlowLabel: m.flowLabel & 0xfffff, TrafficClass: m.trafficClass, HopLimit: m.hopLimit,
		}
	}
	if !a.Class.Subnet() && !a.SMI {
		c.packet.SrcQP = mad.GSIQueue
		c.packet.PKey = c.port().PKey(int(m.pkeyIndex))
		if c.packet.PKey.Base() == 0 {
			return
		}
	}
	a.channel.Send(&c.packet)
	c.packet.MAD = nil
}

// takeResponse drops what nobody waits for, as the kernel does.
func (c *client) takeResponse(a *agent, packet *mad.Packet) {
	key := transactionOf(a.Agent, packet.MAD)
	c.response = c.arrived(a, packet)
	defer func() { c.response.mad = nil }()
	awaitedNow := c.sending != nil && !c.sendingDone && key == transactionOf(c.sending.agent, c.sending.mad)
	switch {
	case packet.Delay > 0:
		c.delay(c.response, packet.Delay, func(late *message) {
			if c.forget(key) {
				c.deliver(late)
			}
		})
	case awaitedNow:
		c.sendingDone = true
		c.deliver(&c.response)
	case c.forget(key), a.RMPP == 0 && rmppHeaderSize(packet.MAD) > 0:
		c.deliver(&c.response)
	}
}

// delay spends on the wall clock the time for which slow agents have held a message.
func (c *client) delay(m message, d time.Duration, deliver func(*message)) {
	if c.pendingBytes >= 2*maxPendingBytes {
		return
	}
	late := m
	late.mad = slices.Clone(m.mad)
	c.pendingBytes += len(late.mad)
	c.later(d, func() {
		c.pendingBytes -= len(late.mad)
		if !c.closed {
			deliver(&late)
		}
	})
}
