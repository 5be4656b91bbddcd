package umad

import (
	"slices"

	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/hostport"
)

// maxAgents bounds ibsim's shim, which has up to two for each of its program's.
const maxAgents = 64

// outlet is where a client's messages go. It never blocks, and copies what it keeps.
type outlet interface {
	// put reports whether the message was taken.
	put(*message) bool
}

// client is one program's open port. It belongs to the model's goroutine.
type client struct {
	model  *model
	host   *lab.Host
	number int
	out    outlet

	agents []*agent
	issm   *hostport.Channel
	closed bool

	requests
	answers
	transfers
}

// registration describes an agent for one management class. With Methods it listens for requests.
type registration struct {
	Methods       [2]uint64
	Agent, OUI    uint32
	Class         mad.Class
	Version, RMPP uint8
	// SMI puts an agent without a class on QP 0. Exact keeps version 0 from standing for all.
	SMI, Exact bool
}

// agent is a registration in force.
type agent struct {
	registration
	channel *hostport.Channel
}

func attach(m *model, host *lab.Host, number int, out outlet) (*client, error) {
	c := &client{model: m, host: host, number: number, out: out}
	c.pending, c.owed = map[transaction]*request{}, map[owedAnswer]*hold{}
	c.toProgram, c.fromProgram = transferTable{}, transferTable{}
	if c.port() == nil {
		return nil, refuse(errNoDevice, "%s has no port %d", host.Name, number)
	}
	m.clients = append(m.clients, c)
	return c, nil
}

// port returns nil while the host's adapter has no port of that number.
func (c *client) port() *fabric.Port { return c.host.Chip().Node().Port(c.number) }

// reopen moves the registrations to the lab that has taken the place of the client's. Whatever took a port there first keeps it.
func (c *client) reopen() {
	c.stopAwaiting()
	c.host, _ = c.model.lab.Host(c.host.Name) // a lab's hosts never change
	for _, a := range c.agents {
		_ = c.openChannel(a)
	}
	wasSM := c.issm != nil
	c.issm = nil
	_ = c.setIsSM(wasSM)
}

func (c *client) openChannel(a *agent) error {
	a.channel = c.model.lab.Programs.Open(c.host, c.number, func(packet *mad.Packet) { c.receive(a, packet) })
	if a.Methods == [2]uint64{} {
		return nil
	}
	interest := mad.Interest{Class: a.Class, Version: a.Version, Exact: a.Exact, Methods: a.Methods}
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
	if c.openChannel(a) != nil {
		a.channel.Close()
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
		a.channel.Close()
		c.agents = slices.DeleteFunc(c.agents, func(other *agent) bool { return other == a })
	}
}

func (c *client) setIsSM(isSM bool) error {
	switch {
	case isSM == (c.issm != nil):
	case !isSM:
		c.issm.Close()
		c.issm = nil
	case c.port() != nil && c.host.Chip().AnnouncesSM(c.port()):
		return c.hasSM()
	default:
		c.issm = c.model.lab.Programs.Open(c.host, c.number, func(*mad.Packet) {})
		c.issm.SetIsSM(true)
	}
	return nil
}

func (c *client) close() {
	c.model.clients = slices.DeleteFunc(c.model.clients, func(other *client) bool { return other == c })
	for len(c.agents) > 0 {
		c.unregister(c.agents[0].Agent)
	}
	_ = c.setIsSM(false) // only its beginning can be refused
	c.closed = true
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
	m := message{agent: a.Agent, lid: packet.SLID, qp: packet.SrcQP, sl: packet.SL, mad: asReceived(packet.MAD)}
	if route := packet.GRH; route != nil {
		// Linux describes the way back, and sets no limit to its hops.
		m.global, m.gid, m.flowLabel, m.trafficClass, m.hopLimit = true, route.Source, route.FlowLabel, route.TrafficClass, 0xff
		m.gidIndex = uint8(max(0, slices.Index(c.host.Chip().GUIDs(c.port()), route.Destination.GUID())))
	}
	if packet.DLID.Unicast() {
		m.pathBits = uint8(packet.DLID & (1<<c.port().LMC() - 1))
	}
	if packet.DstQP != mad.SMIQueue {
		for index := range maxPKeys {
			if c.port().PKey(index) == packet.PKey {
				m.pkeyIndex = uint16(index)
				break
			}
		}
	}
	return m
}

// gid returns an entry of the port's GID table.
func (c *client) gid(index int) mad.GID {
	info := make(mad.PortInfo, mad.PortInfoSize)
	c.host.Chip().ReadPortInfo(c.port(), info)
	return mad.NewGID(info.SubnetPrefix(), c.host.Chip().GUIDs(c.port())[index])
}
