package hostport

import (
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab/room"
	"github.com/isrsim/isrsim/internal/sim/event"
)

// Passage is a packet on its way between a program and its host's port.
type Passage struct {
	Channel *Channel
	// Delivered is the packet that the program is given, lent for reading only. It is nil
	// when the program sends: its packet is then the next to leave any port of the fabric.
	Delivered *mad.Packet
}

// Opened returns the ID of the newest channel.
func (p *Ports) Opened() uint32 { return p.lastID }

// ID numbers the channels in the order of their opening.
func (c *Channel) ID() uint32 { return c.id }

// Host returns the host that the channel's program runs on.
func (c *Channel) Host() *room.Host { return c.host }

func (c *Channel) deliver(packet *mad.Packet) {
	c.meter.countReceived(packet.MAD)
	c.ports.Passing.Emit(Passage{c, packet})
	c.noteRefusal(packet.MAD)
	c.receive(packet)
}

func (c *Channel) transmit(packet *mad.Packet) {
	if c.port.Node().Powered() {
		c.ports.Passing.Emit(Passage{Channel: c})
	}
	c.bound.Send(packet)
}

// unsupportedEvent is the kind of event that tells of a program that asks for what no chip has.
const unsupportedEvent event.Kind = "unsupported"

// noteRefusal says once in the journal that congestion control was refused, since OpenSM takes that refusal in silence.
func (c *Channel) noteRefusal(m mad.MAD) {
	if m.Class() != mad.ClassCongestionControl || !m.Method().Response() || m.Status() == mad.StatusOK || c.refusedCongestion {
		return
	}
	c.refusedCongestion = true
	c.ports.room.Record(event.Warning, unsupportedEvent, c.host.Name, "a program asked for congestion control and was refused: the lab's chips do not have it")
}
