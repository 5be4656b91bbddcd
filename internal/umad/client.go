package umad

import (
	"encoding/binary"
	"slices"

	"github.com/isrsim/isrsim/internal/lab/room"

	"github.com/isrsim/isrsim/internal/fabric"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/loop"
	"github.com/isrsim/isrsim/internal/mad"
	"github.com/isrsim/isrsim/internal/umad/wire"
)

// maxAgents is twice the library's limit, because a registration can overtake the end of an earlier one.
const maxAgents = 64

// outlet is where a client's messages go. It never blocks, and copies what it keeps.
type outlet interface {
	// put reports whether the message was taken.
	put(*message) bool
}

// client is one program's open port. It belongs to the world.
type client struct {
	loop   *loop.Loop
	host   *lab.Host
	number int
	out    outlet

	// port is nil while the host's adapter has no port of that number.
	port    *fabric.Port
	agents  []*agent
	issm    mad.Channel
	isSM    bool
	unwatch func()
	closed  bool

	requests
	answers
}

// registration describes an agent for one management class. With Methods it listens for requests.
type registration struct {
	Methods       [2]uint64
	Agent, OUI    uint32
	Class         mad.Class
	Version, RMPP uint8
	_             [5]byte
}

func decodeRegistration(encoded [wire.RegistrationSize]byte) (r registration) {
	_, _ = binary.Decode(encoded[:], native, &r)
	return r
}

// agent is a registration in force.
type agent struct {
	registration
	channel mad.Channel
}

func attach(world *loop.Loop, host *lab.Host, number int, out outlet) (*client, error) {
	c := &client{loop: world, host: host, number: number, out: out, port: host.Chip().Node().Port(number)}
	if c.port == nil {
		return nil, refuse(errNoDevice, "%s has no port %d", host.Name, number)
	}
	c.unwatch = host.Changed.Watch(func(struct{}) { c.followAdapter() })
	return c, nil
}

// followAdapter moves the registrations to the host's new adapter, if it has
// one. Programs outlive their host's power, and find the port silent meanwhile.
func (c *client) followAdapter() {
	port := c.host.Chip().Node().Port(c.number)
	if port == c.port {
		return
	}
	c.closeChannels()
	if c.port = port; port == nil {
		return
	}
	// Whatever took the new port first keeps it.
	for _, a := range c.agents {
		_ = c.openChannel(a)
	}
	_ = c.setIsSM(c.isSM)
}

func (c *client) closeChannels() {
	for _, a := range c.agents {
		closeChannel(&a.channel)
	}
	closeChannel(&c.issm)
}

func closeChannel(channel *mad.Channel) {
	if *channel != nil {
		(*channel).Close()
		*channel = nil
	}
}

func (c *client) openChannel(a *agent) error {
	a.channel = c.host.Chip().Endpoint(c.port).Open(func(packet *mad.Packet) { c.receive(a, packet) })
	if a.Methods == [2]uint64{} {
		return nil
	}
	interest := mad.Interest{Class: a.Class, Version: a.Version, Methods: a.Methods}
	if a.Class.HasOUI() {
		interest.OUI = a.OUI
	}
	return a.channel.Listen(interest)
}

func (c *client) agent(id uint32) *agent {
	for _, a := range c.agents {
		if a.Agent == id {
			return a
		}
	}
	return nil
}

func (c *client) register(wanted registration) error {
	if len(c.agents) >= maxAgents || c.agent(wanted.Agent) != nil {
		return refuse(errInvalid, "too many agents on one port")
	}
	a := &agent{registration: wanted}
	if c.port != nil && c.openChannel(a) != nil {
		closeChannel(&a.channel)
		if wanted.Class.Subnet() || wanted.Class == mad.ClassSA {
			return c.hasSM()
		}
		return refuse(errAgain, "another program on %s/%d already serves class %#x; end it, or choose another host with --host",
			c.host.Name, c.number, uint8(wanted.Class))
	}
	c.agents = append(c.agents, a)
	return nil
}

func (c *client) hasSM() error {
	return refuse(errAgain, "a subnet manager already runs on %s/%d; choose another host with --host, or start the lab with --sm none",
		c.host.Name, c.number)
}

func (c *client) unregister(id uint32) {
	if a := c.agent(id); a != nil {
		c.abandonRequests(a)
		closeChannel(&a.channel)
		c.agents = slices.DeleteFunc(c.agents, func(other *agent) bool { return other == a })
	}
}

func (c *client) setIsSM(isSM bool) error {
	if !isSM {
		closeChannel(&c.issm)
	} else if c.issm == nil && c.port != nil {
		if room.AnnouncesSM(c.host.Chip(), c.port) {
			return c.hasSM()
		}
		c.issm = c.host.Chip().Endpoint(c.port).Open(func(*mad.Packet) {})
		c.issm.SetIsSM(true)
	}
	c.isSM = isSM
	return nil
}

func (c *client) close() {
	c.unwatch()
	for _, a := range c.agents {
		c.abandonRequests(a)
	}
	c.closeChannels()
	c.agents, c.closed = nil, true
	c.stopAwaiting()
}

func (c *client) receive(a *agent, packet *mad.Packet) {
	if packet.MAD.Method().Response() {
		c.takeResponse(a, packet)
	} else {
		c.takeRequest(a, packet)
	}
}

// arrived describes a packet to the program. The result refers to the packet.
func (c *client) arrived(a *agent, packet *mad.Packet) message {
	m := message{agent: a.Agent, lid: packet.SLID, qp: packet.SrcQP, sl: packet.SL, mad: asReceived(packet.MAD, a.RMPP != 0)}
	if packet.DLID.Unicast() {
		m.pathBits = uint8(packet.DLID & (1<<c.port.LMC() - 1))
	}
	if packet.DstQP != mad.SMIQueue {
		for index := range maxPKeys {
			if c.port.PKey(index) == packet.PKey {
				m.pkeyIndex = uint16(index)
				break
			}
		}
	}
	return m
}
