package subnet

import (
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/sim/state"
)

const (
	// maxNodes leaves room for nodes that have got no LID.
	maxNodes = 1 << 17
	// maxMulticastBlocks covers every multicast LID on 255 ports.
	maxMulticastBlocks = 1 << 13
)

// place is where a port is: its node's index, and its number.
type place [2]int

// Persist holds a topology that is in force. To load one, start from New.
func (s *Subnet) Persist(a *state.Archive) {
	indexOf := make(map[*Node]int, len(s.Nodes))
	for index, node := range s.Nodes {
		indexOf[node] = index
	}
	// A link is held by the later of its ports, whose peer has been loaded by then.
	persistPeer := func(port *Port) {
		peer := port.Peer
		later := peer != nil && (indexOf[peer.Node] < indexOf[port.Node] || peer.Node == port.Node && peer.Number < port.Number)
		a.Maybe("peer", later, func() {
			s.persistPort(a, indexOf, &peer)
			if a.Loading() {
				a.Require(peer.Peer == nil && peer != port && port.Info != nil && peer.Number != 0 && port.Number != 0, "the SM knows a link that cannot be")
				port.Peer, peer.Peer = peer, port
			}
		})
	}
	a.Each("nodes", len(s.Nodes), func(index int) {
		a.Require(index < maxNodes, "the SM knows too many nodes")
		s.persistNode(a, index, persistPeer)
	})
	a.Group("home", func() { s.persistPort(a, indexOf, &s.Home) })
	if a.Loading() {
		a.Require(s.Home != nil && s.Home.EndPort() == s.Home, "the SM has no port")
		s.indexEndPorts(a)
	}
}

func (s *Subnet) persistPort(a *state.Archive, indexOf map[*Node]int, port **Port) {
	var at place
	if !a.Loading() {
		at = place{indexOf[(*port).Node], int((*port).Number)}
	}
	state.IntWithin(a, "node", &at[0], 0, len(s.Nodes)-1)
	state.IntWithin(a, "port", &at[1], 0, len(s.Nodes[at[0]].Ports)-1)
	*port = &s.Nodes[at[0]].Ports[at[1]]
	a.Require((*port).Info != nil, "the SM refers to a port that has not answered")
}

func (s *Subnet) persistNode(a *state.Archive, index int, persistPeer func(*Port)) {
	var info mad.NodeInfo
	if !a.Loading() {
		info = s.Nodes[index].Info
	}
	state.Bytes(a, "info", &info)
	if a.Loading() {
		a.Require(len(info) >= mad.NodeInfoSize && s.Node(info.NodeGUID()) == nil, "the SM knows a node that cannot be")
		s.Add(info)
	}
	node, ports := s.Nodes[index], 0
	state.String(a, "description", &node.Description)
	state.Bool(a, "fresh", &node.Fresh)
	state.Row(a, "ports", node.Ports, func(port *Port) {
		ports++
		port.persist(a)
		persistPeer(port)
	})
	a.Require(ports == len(node.Ports), "the SM knows too few ports of a node")
	if node.Switch != nil {
		a.Require(node.Ports[0].Info != nil, "the SM knows a switch without an address")
		node.Switch.persist(a)
	}
}

func (s *Switch) persist(a *state.Archive) {
	state.Bytes(a, "switch_info", &s.Info)
	state.Bytes(a, "linear", &s.Linear)
	a.Require(len(s.Info) >= mad.SwitchInfoSize && len(s.Linear)%mad.LinearBlockSize == 0, "the SM knows a switch that cannot be")
	state.Bool(a, "multicast_known", &s.Multicast.Known)
	state.List(a, "multicast", &s.Multicast.Blocks, maxMulticastBlocks, func(block *[mad.SMPDataSize]byte) { state.Array(a, "block", block[:]) })
}

func (p *Port) persist(a *state.Archive) {
	state.Bytes(a, "info", &p.Info)
	a.Require(p.Info == nil || len(p.Info) >= mad.PortInfoSize, "the SM knows a port that cannot be")
	state.Ints(a, "pkeys", &p.PKeys)
	state.Bool(a, "vacated", &p.Vacated)
	if p.EndPort() != p || p.Info == nil {
		return
	}
	state.Int(a, "guid", &p.GUID)
	state.IntWithin(a, "lid", &p.LID, 0, mad.LastUnicastLID)
	state.IntWithin(a, "lmc", &p.LMC, 0, 7)
	state.Bytes(a, "route", &p.Route)
	a.Require(len(p.Route) <= mad.MaxHops, "the SM knows a route that is too long")
}

func (s *Subnet) indexEndPorts(a *state.Archive) {
	s.ByLID = make([]*Port, 1, len(s.Nodes)+1)
	for port := range s.EndPorts {
		a.Require(s.EndPort(port.GUID) == nil, "the SM knows two ports with one GUID")
		s.AddEndPort(port)
		if port.LID == 0 {
			continue
		}
		end := int(port.LID) + 1<<port.LMC
		s.ByLID = append(s.ByLID, make([]*Port, max(end-len(s.ByLID), 0))...)
		for lid := int(port.LID); lid < end; lid++ {
			a.Require(s.ByLID[lid] == nil, "the SM knows two ports with one LID")
			s.ByLID[lid] = port
		}
	}
}
