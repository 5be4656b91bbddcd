package sm

import (
	"slices"

	"github.com/isrsim/isrsim/internal/mad"
	"github.com/isrsim/isrsim/internal/sm/subnet"
)

// discover walks the fabric breadth first by directed routes. It returns nil
// if the manager's own node does not answer.
func (m *Manager) discover() *subnet.Subnet {
	picture := subnet.New()
	first := m.visit(picture, nil)
	if first == nil {
		return nil
	}
	picture.Home = first.EndPort()
	if first.Node.Switch == nil {
		m.probe(picture, first)
	}
	// The list grows while it is walked.
	for index := 0; index < len(picture.Switches); index++ {
		node := picture.Switches[index]
		for number := 1; number < len(node.Ports); number++ {
			port := &node.Ports[number]
			port.Info = slices.Clone(m.requester.get(port.EndPort().Route, mad.AttrPortInfo, uint32(number)))
			m.probe(picture, port)
		}
	}
	for _, node := range picture.Nodes {
		node.Fresh = m.picture.Node(node.GUID()) == nil
	}
	for port := range picture.EndPorts {
		port.Node.Fresh = port.Node.Fresh || port.Info.LID() == 0
	}
	return picture
}

// probe finds what is at the far end of a port's link.
func (m *Manager) probe(picture *subnet.Subnet, port *subnet.Port) {
	route := port.EndPort().Route
	if port.Info == nil || port.Info.State() == mad.PortDown || port.Peer != nil || len(route) == mad.MaxHops {
		return
	}
	if far := m.visit(picture, append(slices.Clip(route), port.Number)); far != nil && far.Peer == nil {
		port.Peer, far.Peer = far, port
	}
}

// visit asks who is at the end of a route, and returns the port by which the route enters.
func (m *Manager) visit(picture *subnet.Subnet, route []uint8) *subnet.Port {
	info := mad.NodeInfo(slices.Clone(m.requester.get(route, mad.AttrNodeInfo, 0)))
	if info == nil {
		return nil
	}
	node := picture.Node(info.NodeGUID())
	if node == nil {
		node = picture.Add(info)
		node.Description = mad.NodeDescription(m.requester.get(route, mad.AttrNodeDescription, 0)).String()
		if node.Switch != nil {
			m.readSwitch(node, route)
		}
	}
	if int(info.LocalPort()) >= len(node.Ports) {
		return nil
	}
	entered := &node.Ports[info.LocalPort()]
	if end := entered.EndPort(); end.Info == nil {
		end.GUID, end.Route = info.PortGUID(), route
		end.Info = slices.Clone(m.requester.get(route, mad.AttrPortInfo, uint32(end.Number)))
	}
	return entered
}

// readSwitch clears the state-change bit before the ports are read, so that a
// change during the sweep is seen by the next one.
func (m *Manager) readSwitch(node *subnet.Node, route []uint8) {
	node.Switch.Info = slices.Clone(m.requester.get(route, mad.AttrSwitchInfo, 0))
	if info := node.Switch.Info; info != nil && info.PortStateChange() {
		m.requester.set(route, mad.AttrSwitchInfo, 0, info)
	}
}
