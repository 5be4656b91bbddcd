package sma

import (
	"errors"
	"slices"

	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
)

var errInterestTaken = errors.New("another program on this port already receives these requests")

// Endpoint returns the access that programs have to an adapter's port, or to port 0 of a switch.
func (a *Agent) Endpoint(port *fabric.Port) mad.Endpoint { return endpoint{a, port.EndPort()} }

type endpoint struct {
	agent *Agent
	port  *fabric.Port
}

func (e endpoint) Open(receive mad.Receiver) mad.Channel {
	e.agent.lastChannel++
	opened := &channel{endpoint: e, id: e.agent.lastChannel, receive: receive}
	e.agent.channels = append(e.agent.channels, opened)
	return opened
}

// channel does for one program what the kernel's MAD layer does.
type channel struct {
	endpoint
	id        uint32
	receive   mad.Receiver
	interests []mad.Interest
	isSM      bool
	closed    bool
}

func (c *channel) Send(packet *mad.Packet) {
	if c.closed {
		return
	}
	if m := packet.MAD; !m.Method().Response() {
		m.SetTID(uint64(c.id)<<32 | m.TID()&0xffffffff)
	}
	if packet.PKey == 0 {
		packet.PKey = c.port.PKey(0)
	}
	c.port.Send(packet)
}

func (c *channel) Listen(interest mad.Interest) error {
	for _, other := range c.agent.channels {
		if other.port == c.port && slices.ContainsFunc(other.interests, interest.Overlaps) {
			return errInterestTaken
		}
	}
	c.interests = append(c.interests, interest)
	return nil
}

func (c *channel) SetIsSM(isSM bool) {
	before, _ := c.agent.capabilities(c.port)
	c.isSM = isSM
	if after, after2 := c.agent.capabilities(c.port); after != before {
		c.port.Node().NoteSubnetChange()
		c.agent.raise(c.port, mad.TrapCapabilityChange, func(n mad.Notice) {
			n.SetCapabilities(after)
			n.SetCapabilities2(after2)
		})
	}
}

func (c *channel) Close() {
	c.SetIsSM(false)
	c.closed = true
	c.agent.channels = slices.DeleteFunc(c.agent.channels, func(other *channel) bool { return other == c })
}

// AnnouncesSM reports whether an end port shows IsSM, as it does for the embedded SM and for an outside one.
func (a *Agent) AnnouncesSM(port *fabric.Port) bool {
	return slices.ContainsFunc(a.channels, func(c *channel) bool { return c.isSM && c.port == port })
}

func (a *Agent) deliverResponse(at *fabric.Port, packet *mad.Packet) {
	id := uint32(packet.MAD.TID() >> 32)
	for _, c := range a.channels {
		if c.id == id && c.port == at {
			c.receive(packet)
			return
		}
	}
}

// deliverRequest hands a request to the program that listens for it, and reports whether one does.
func (a *Agent) deliverRequest(at *fabric.Port, packet *mad.Packet) bool {
	for _, c := range a.channels {
		for _, interest := range c.interests {
			if c.port == at && interest.Matches(packet.MAD) {
				c.receive(packet)
				return true
			}
		}
	}
	return false
}
