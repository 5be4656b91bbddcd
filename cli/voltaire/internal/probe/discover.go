package probe

import (
	"errors"
	"fmt"
	"slices"

	"github.com/isrsim/isrsim/internal/ib/mad"
)

var errTooFar = fmt.Errorf("more than %d hops away", mad.MaxHops)

// Node is a switch chip or an adapter that answered.
type Node struct {
	Info        mad.NodeInfo
	Description string
	Route       []uint8
	// Ports is by number. An entry is nil for an adapter's port that was not reached.
	Ports []*Port
}

// Port is what was learnt of one port.
type Port struct {
	Node   *Node
	Number uint8
	// GUID is known for a port by which a route has entered its node.
	GUID mad.GUID
	// Info is nil if the port did not describe itself.
	Info mad.PortInfo
	Peer *Port
	// Trouble is why the port or its neighbour could not be read.
	Trouble error
}

// IsSwitch reports whether the node forwards packets.
func (n *Node) IsSwitch() bool { return n.Info.NodeType() == mad.NodeSwitch }

// Physical yields the node's known ports but for a switch's port 0.
func (n *Node) Physical(yield func(*Port) bool) {
	for _, port := range n.Ports[1:] {
		if port != nil && !yield(port) {
			return
		}
	}
}

// address returns the PortInfo that holds the port's LID, or nil.
func (p *Port) address() mad.PortInfo {
	if p.Node.IsSwitch() {
		return p.Node.Ports[0].Info
	}
	return p.Info
}

// LID returns the port's address, or 0.
func (p *Port) LID() mad.LID {
	if address := p.address(); address != nil {
		return address.AssignedLID()
	}
	return 0
}

// Owns reports whether a LID is one of the port's.
func (p *Port) Owns(lid mad.LID) bool {
	return p.LID() != 0 && lid>>p.address().LMC() == p.LID()>>p.address().LMC()
}

// Up reports whether the port has a link.
func (p *Port) Up() bool { return p.Info != nil && p.Info.State() > mad.PortDown }

type discovery struct {
	*Prober
	// waiting are those of the nodes whose links have not been followed yet.
	nodes, waiting []*Node
	byGUID         map[mad.GUID]*Node
}

// Discover walks the fabric by directed route, nearest nodes first. It tells each trouble as it meets it.
func (p *Prober) Discover(troubled func(*Port)) ([]*Node, error) {
	d := discovery{Prober: p, byGUID: map[mad.GUID]*Node{}}
	if _, err := d.visit(nil); err != nil {
		return nil, fmt.Errorf("the switch's own chip does not answer: %w", err)
	}
	for len(d.waiting) > 0 {
		node := d.waiting[0]
		d.waiting = d.waiting[1:]
		for port := range node.Physical {
			if node.IsSwitch() && port.Up() && port.Peer == nil {
				d.cross(port)
			}
			if port.Trouble != nil {
				troubled(port)
			}
		}
	}
	return d.nodes, nil
}

func (d *discovery) cross(port *Port) {
	far, err := d.visit(append(slices.Clip(port.Node.Route), port.Number))
	if err != nil {
		port.Trouble = fmt.Errorf("the link is up, but its far end cannot be read: %w", err)
		return
	}
	port.Peer, far.Peer = far, port
}

// visit returns the port by which a route enters its last node.
func (d *discovery) visit(route []uint8) (*Port, error) {
	if len(route) > mad.MaxHops {
		return nil, errTooFar
	}
	data, err := d.Directed(route, mad.AttrNodeInfo, 0)
	if err != nil {
		return nil, err
	}
	info := mad.NodeInfo(data)
	node, entry := d.byGUID[info.NodeGUID()], info.LocalPort()
	known := node != nil
	if !known {
		node = &Node{Info: info, Route: route, Ports: make([]*Port, int(info.NumPorts())+1)}
	}
	switch {
	case int(entry) >= len(node.Ports) && !known:
		return nil, errors.New("it names a port that it does not have")
	case int(entry) >= len(node.Ports), known && node.Ports[entry] != nil && node.Ports[entry].Peer != nil:
		return nil, fmt.Errorf("its GUID %v is also that of another node", info.NodeGUID())
	case !known:
		d.nodes, d.waiting, d.byGUID[info.NodeGUID()] = append(d.nodes, node), append(d.waiting, node), node
		description, _ := d.Directed(route, mad.AttrNodeDescription, 0) // a node without a name is still worth listing
		node.Description = mad.NodeDescription(description).String()
	}
	for number := range node.Ports {
		if node.Ports[number] == nil && (node.IsSwitch() || number == int(entry)) {
			port := &Port{Node: node, Number: uint8(number)}
			port.Info, err = d.Directed(route, mad.AttrPortInfo, uint32(number))
			if err != nil {
				port.Trouble = fmt.Errorf("its PortInfo cannot be read: %w", err)
			}
			node.Ports[number] = port
		}
	}
	node.Ports[entry].GUID = info.PortGUID()
	return node.Ports[entry], nil
}
