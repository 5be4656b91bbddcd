// Package subnet is a subnet manager's topology of the fabric. It holds only
// what MADs have told, so it can be stale or wrong.
package subnet

import (
	"slices"

	"github.com/isrsim/isrsim/internal/ib/mad"
)

// Subnet is the result of one discovery, but for the adapters that have been exchanged since.
type Subnet struct {
	// Home is the end port that the manager sits on.
	Home *Port
	// Nodes and Switches are in the order in which they were found. The switches are so nearest first.
	Nodes    []*Node
	Switches []*Node
	// ByLID leads from every assigned LID to its end port. Its length is the top LID plus one.
	ByLID      []*Port
	byGUID     map[mad.GUID]*Node
	byPortGUID map[mad.GUID]*Port
}

// Node is a switch or an adapter.
type Node struct {
	Info        mad.NodeInfo
	Description string
	// Ports is indexed by port number. An adapter's port 0 is unused.
	Ports []Port
	// Switch is nil for an adapter.
	Switch *Switch
	// Fresh says that the node is new to the manager, or has restarted or been
	// programmed by another since the last sweep: nothing sent to it before can be relied on.
	Fresh bool
}

// Switch is what a switch has beyond any node.
type Switch struct {
	// Index is the switch's place in Subnet.Switches.
	Index int
	Info  mad.SwitchInfo
	// Linear is the forwarding table as the switch has confirmed it, in whole blocks.
	Linear []uint8
	// Multicast is the multicast table, likewise.
	Multicast MulticastTable
}

// Port is one port of a node.
type Port struct {
	Node *Node
	// Info is nil until the port has answered.
	Info mad.PortInfo
	// Peer is nil if the link is down or its far end is unknown.
	Peer   *Port
	Number uint8
	// Vacated says that a switch port has no link now, and had one to an adapter.
	Vacated bool

	// These four are for end ports only. LID is the base address that the manager has chosen, and LMC gives their number.
	LID  mad.LID
	LMC  uint8
	GUID mad.GUID
	// Route is the directed route from Home.
	Route []uint8

	// PKeys is the partition table as the port has confirmed it, without the
	// empty entries at its end. It is nil if unknown, and never changed in place.
	PKeys []mad.PKey
}

// New returns an empty topology, with room for the nodes of an earlier one, which may be nil.
func New(earlier *Subnet) *Subnet {
	room := 0
	if earlier != nil {
		room = len(earlier.Nodes)
	}
	return &Subnet{Nodes: make([]*Node, 0, room), byGUID: make(map[mad.GUID]*Node, room), byPortGUID: make(map[mad.GUID]*Port, room)}
}

// Node returns the node with a GUID, or nil. A nil topology has none.
func (s *Subnet) Node(guid mad.GUID) *Node {
	if s == nil {
		return nil
	}
	return s.byGUID[guid]
}

// Add records a node that has answered for the first time. It keeps info.
func (s *Subnet) Add(info mad.NodeInfo) *Node {
	node := &Node{Info: info, Ports: make([]Port, int(info.NumPorts())+1)}
	for number := range node.Ports {
		node.Ports[number] = Port{Node: node, Number: uint8(number)}
	}
	if info.NodeType() == mad.NodeSwitch {
		node.Switch = &Switch{Index: len(s.Switches)}
		s.Switches = append(s.Switches, node)
	}
	s.Nodes = append(s.Nodes, node)
	s.byGUID[info.NodeGUID()] = node
	return node
}

// Include records an adapter that another topology has found.
func (s *Subnet) Include(adapter *Node) {
	s.Nodes = append(s.Nodes, adapter)
	s.byGUID[adapter.GUID()] = adapter
	for port := range adapter.EndPorts {
		s.AddEndPort(port)
	}
}

// Exchange forgets the adapters of one topology, and includes those of another. Links and LIDs are left to the caller.
func (s *Subnet) Exchange(left, arrived *Subnet) {
	// A new list, since a poll of counters may be going through the old one.
	s.Nodes = slices.DeleteFunc(slices.Clone(s.Nodes), func(node *Node) bool { return slices.Contains(left.Nodes, node) })
	for port := range left.EndPorts {
		delete(s.byGUID, port.Node.GUID())
		delete(s.byPortGUID, port.GUID)
	}
	for _, adapter := range arrived.Nodes {
		s.Include(adapter)
	}
	for len(s.ByLID) > 1 && s.ByLID[len(s.ByLID)-1] == nil {
		s.ByLID = s.ByLID[:len(s.ByLID)-1]
	}
}

// AddEndPort records an end port that has been given its GUID.
func (s *Subnet) AddEndPort(port *Port) { s.byPortGUID[port.GUID] = port }

// EndPort returns the end port with a GUID, or nil.
func (s *Subnet) EndPort(guid mad.GUID) *Port { return s.byPortGUID[guid] }

// Counterpart returns this topology's port for one of another topology, or nil.
func (s *Subnet) Counterpart(port *Port) *Port {
	node := s.Node(port.Node.GUID())
	if node == nil || int(port.Number) >= len(node.Ports) {
		return nil
	}
	return &node.Ports[port.Number]
}

// At returns the end port that has a LID, or nil.
func (s *Subnet) At(lid mad.LID) *Port {
	if int(lid) >= len(s.ByLID) {
		return nil
	}
	return s.ByLID[lid]
}

// Ports yields every port that has answered.
func (s *Subnet) Ports(yield func(*Port) bool) {
	for _, node := range s.Nodes {
		for number := range node.Ports {
			if port := &node.Ports[number]; port.Info != nil && !yield(port) {
				return
			}
		}
	}
}

// EndPorts yields those of them that have an address of their own.
func (s *Subnet) EndPorts(yield func(*Port) bool) {
	for _, node := range s.Nodes {
		for port := range node.EndPorts {
			if !yield(port) {
				return
			}
		}
	}
}

// EndPorts yields those of one node.
func (n *Node) EndPorts(yield func(*Port) bool) {
	ports := n.Ports
	if n.Switch != nil {
		ports = ports[:1]
	}
	for number := range ports {
		if port := &ports[number]; port.Info != nil && !yield(port) {
			return
		}
	}
}

// GUID returns the node's GUID.
func (n *Node) GUID() mad.GUID { return n.Info.NodeGUID() }

// EndPort returns the port whose address and route stand for this one.
func (p *Port) EndPort() *Port {
	if p.Node.Switch != nil {
		return &p.Node.Ports[0]
	}
	return p
}

// LIDs yields the addresses of an end port that has been given some.
func (p *Port) LIDs(yield func(mad.LID) bool) {
	for offset := range mad.LID(1) << p.LMC {
		if !yield(p.LID + offset) {
			return
		}
	}
}

// Attachment returns the switch port that delivers to this end port: its peer,
// or a switch's own port 0. It is nil for an adapter that is not on a switch.
func (p *Port) Attachment() *Port {
	switch {
	case p.Node.Switch != nil:
		return p.EndPort()
	case p.Peer != nil && p.Peer.Node.Switch != nil:
		return p.Peer
	default:
		return nil
	}
}
