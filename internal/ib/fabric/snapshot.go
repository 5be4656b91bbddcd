package fabric

import "github.com/isrsim/isrsim/internal/ib/mad"

// Snapshot holds the links and forwarding tables that data packets of one partition meet, as they
// were at one instant. It is filled on the model's goroutine, and can then be walked outside it by one
// goroutine. Its ports only say which port is meant: they must not be read outside the model's goroutine.
type Snapshot struct {
	partition mad.PKey
	switches  []switchCopy
	indexOf   map[*Node]int32
	// trail is the switches of the walk under way.
	trail [hopLimit]int32
}

type switchCopy struct {
	exits []Exit
	// The last packet that arrived by way of this switch: its port, its LID and the links it had left to cross.
	arrival   *Port
	arrivedTo mad.LID
	linksLeft uint8

	// block is the part of table that was last used, and blockEnd is 1 more than its number. Whole
	// tables start at like addresses, and so push each other out of the processor's cache.
	blockEnd uint16
	block    [mad.LinearBlockSize]uint8
	table    []uint8

	address address
	port0   *Port
}

// address is the LIDs of an end port.
type address struct {
	lid mad.LID
	lmc uint8
}

func (a address) owns(lid mad.LID) bool { return a.lid != 0 && lid>>a.lmc == a.lid>>a.lmc }

// Exit is a snapshot's copy of one direction of a link.
type Exit struct {
	// refusal is nil if the link carries the partition's packets.
	refusal *Outcome
	in      *Port
	// next is the index of the switch at the far end, or noSwitch.
	next    int32
	address address
	entry   uint8
	// toAdapter is set whether or not the link carries packets.
	toAdapter bool
}

const noSwitch = -1

// NewSnapshot returns an empty snapshot for a partition.
func NewSnapshot(partition mad.PKey) *Snapshot {
	return &Snapshot{partition: partition, indexOf: map[*Node]int32{}}
}

// Crossing returns what becomes of a data packet on the link that it leaves the port by.
func (p *Port) Crossing(key mad.PKey) Outcome {
	switch in := p.peer; {
	case !p.transmits(Header{}):
		return Outcome{PortNotActive, p, mad.XmitDiscards}
	case p.enforceOutbound && !p.inPartition(key):
		return Outcome{WrongPartition, p, mad.XmitConstraintErrors}
	case in.state < mad.PortArmed:
		return Outcome{PortNotActive, in, mad.RcvErrors}
	case in.enforceInbound && !in.inPartition(key):
		return Outcome{WrongPartition, in, mad.RcvConstraintErrors}
	default:
		return Outcome{Port: in}
	}
}

// Add copies the link of an adapter's port, and all switches behind it. Call it on the model's goroutine.
func (s *Snapshot) Add(port *Port) Exit {
	pending := len(s.switches)
	first := s.copyLink(port)
	for ; pending < len(s.switches); pending++ {
		node := s.switches[pending].port0.node
		exits := make([]Exit, len(node.ports))
		for out := range node.Ports {
			exits[out.number] = s.copyLink(out)
		}
		s.switches[pending].exits = exits
	}
	return first
}

func (s *Snapshot) copyLink(out *Port) Exit {
	in := out.peer
	exit := Exit{next: noSwitch, toAdapter: in != nil && !in.node.IsSwitch()}
	if crossing := out.Crossing(s.partition); crossing.Stop != Arrived {
		exit.refusal = new(crossing)
		return exit
	}
	exit.in, exit.entry, exit.address = in, in.number, address{in.lid, in.lmc}
	if exit.toAdapter {
		return exit
	}
	index, known := s.indexOf[in.node]
	if !known {
		port0 := in.EndPort()
		index = int32(len(s.switches))
		s.indexOf[in.node] = index
		s.switches = append(s.switches, switchCopy{table: in.node.shareTable(), port0: port0, address: address{port0.lid, port0.lmc}})
	}
	exit.next = index
	return exit
}

// Refused reports that no packet of the partition gets across the link.
func (e *Exit) Refused() bool { return e.refusal != nil }

// Switch numbers the switch that the link leads to, if it carries packets to one.
func (e *Exit) Switch() (index int, found bool) { return int(e.next), e.next != noSwitch }

func (c *switchCopy) route(lid mad.LID) int {
	if block := uint16(lid) / mad.LinearBlockSize; c.blockEnd != block+1 {
		c.load(block)
	}
	return int(c.block[lid%mad.LinearBlockSize])
}

func (c *switchCopy) load(block uint16) {
	filled := copy(c.block[:], c.table[min(int(block)*mad.LinearBlockSize, len(c.table)):])
	copy(c.block[filled:], emptyLinearBlock)
	c.blockEnd = block + 1
}

// EndsAtFirstSwitch reports that the switch behind a link keeps a packet, or sends it towards an adapter.
// Only then does it matter by which of the switch's ports the packet has come in.
func (s *Snapshot) EndsAtFirstSwitch(first *Exit, dlid mad.LID) bool {
	at := &s.switches[first.next]
	number := at.route(dlid)
	return number == 0 || number < len(at.exits) && at.exits[number].toAdapter
}

// Walk is Port.Walk for a sender that does not have the LID itself. For NoRoute and Looping, the
// port is the end port of the node at which the packet stops. It is fastest when one LID is asked for
// many times in a row.
func (s *Snapshot) Walk(link *Exit, dlid mad.LID) (Stop, *Port) {
	for hop := 0; ; hop++ {
		switch {
		case link.refusal != nil:
			return link.refusal.Stop, link.refusal.Port
		case link.next != noSwitch:
		case hop == hopLimit-1:
			return Looping, link.in
		case link.address.owns(dlid):
			return Arrived, s.remember(dlid, link.in, hop, 0)
		default:
			return WrongAddress, link.in
		}
		at := &s.switches[link.next]
		if at.arrivedTo == dlid && at.arrival != nil && hop+int(at.linksLeft) < hopLimit-1 {
			return Arrived, s.remember(dlid, at.arrival, hop, at.linksLeft)
		}
		switch number := at.route(dlid); {
		case hop == hopLimit-1:
			return Looping, at.port0
		case number >= len(at.exits) || number == int(link.entry):
			return NoRoute, at.port0
		case number != 0:
			s.trail[hop], link = link.next, &at.exits[number]
		case at.address.owns(dlid):
			return Arrived, link.in
		default:
			return WrongAddress, link.in
		}
	}
}

// remember notes an arrival in the switches that the packet has passed.
func (s *Snapshot) remember(dlid mad.LID, arrival *Port, passed int, linksLeft uint8) *Port {
	for hop, index := range s.trail[:passed] {
		at := &s.switches[index]
		at.arrival, at.arrivedTo, at.linksLeft = arrival, dlid, linksLeft+uint8(passed-hop)
	}
	return arrival
}
