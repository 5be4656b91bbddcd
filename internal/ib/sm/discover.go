package sm

import (
	"fmt"

	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/ib/sm/subnet"
)

// scoutedSwitches is how many switches a scout looks beyond.
const scoutedSwitches = 48

// discovery is one walk of the fabric by directed routes. It writes nothing.
type discovery struct {
	*Manager
	// before is the topology in force, or nil, and found is the new one.
	before, found *subnet.Subnet
	scouting      bool
	// moved holds links that lead to a known node from a new place. They are
	// followed last, so that of two nodes with one GUID, the one in service stays.
	moved       []*subnet.Port
	followMoved bool

	met []*rival
	// superior is set, and the walk ends, when a discovering manager meets one that it must defer to.
	superior *rival
	faults   []linkFault
	// toWatch becomes the manager's suspectRoutes.
	toWatch []suspectRoute
	// shifting says that the fabric changed under the walk.
	shifting bool
	// spare is the unused rest of the block that keep last took.
	spare []byte
}

// keptBlockBytes is how much keep allocates at a time. A large fabric has tens of thousands of answers and routes to keep.
const keptBlockBytes = 16 << 10

// keep copies some bytes, with more after them, for the topology. It keeps nil as nil.
func (d *discovery) keep(data []byte, more ...byte) []byte {
	size := len(data) + len(more)
	if size == 0 {
		return nil
	}
	if len(d.spare) < size {
		d.spare = make([]byte, keptBlockBytes)
	}
	kept := append(append(d.spare[:0:size], data...), more...)
	d.spare = d.spare[size:]
	return kept
}

// linkFault is a link that was left out, by its near port.
type linkFault struct {
	port   *subnet.Port
	reason BadPortReason
	detail string
}

// begin reads the manager's own node. It returns nil if that does not answer.
func (m *Manager) begin() *discovery {
	d := &discovery{Manager: m, before: m.topology, found: subnet.New(m.topology)}
	info := mad.NodeInfo(d.keep(m.requester.get(nil, mad.AttrNodeInfo, 0)))
	if info == nil || implausible(info, true) != "" {
		return nil
	}
	m.guid, m.nodeType = info.PortGUID(), info.NodeType()
	entered := d.enrol(info, nil)
	if entered == nil {
		return nil
	}
	d.found.Home = entered.EndPort()
	m.lid = d.found.Home.Info.AssignedLID()
	if entered.Node.Switch == nil {
		d.probe(entered)
	}
	return d
}

// walk goes breadth first, so that routes are short. The list grows while it is walked.
func (d *discovery) walk() {
	for index := 0; d.superior == nil; {
		switch {
		case index < len(d.found.Switches):
			d.explore(d.found.Switches[index])
			index++
		case len(d.moved) > 0:
			d.followMoved = true
			for _, port := range d.moved {
				d.probe(port)
			}
			d.moved, d.followMoved = nil, false
		default:
			return
		}
	}
}

// scout looks beyond a few switches picked at random. Managers are far apart
// in a large fabric, where going breadth first would have each of them discover
// nearly everything, only to learn that it is not needed.
func (d *discovery) scout() {
	d.scouting = true
	random := d.site.Clock.Rand("scout " + d.guid.String())
	switches := &d.found.Switches
	for done := 0; done < min(scoutedSwitches, len(*switches)) && d.superior == nil; done++ {
		pick := done + random.IntN(len(*switches)-done)
		(*switches)[done], (*switches)[pick] = (*switches)[pick], (*switches)[done]
		d.explore((*switches)[done])
	}
}

// explore reads a switch's ports and follows their links.
func (d *discovery) explore(node *subnet.Node) {
	for number := 1; number < len(node.Ports) && d.superior == nil; number++ {
		if port := &node.Ports[number]; port.Peer == nil && d.readPort(port) {
			d.probe(port)
		}
	}
}

func (d *discovery) readPort(port *subnet.Port) bool {
	if port.Info == nil {
		port.Info = d.portInfo(port.EndPort().Route, port.Number)
	}
	return port.Info != nil
}

func (d *discovery) portInfo(route []uint8, number uint8) mad.PortInfo {
	info := mad.PortInfo(d.requester.get(route, mad.AttrPortInfo, uint32(number)))
	// The state of a switch's port 0 means nothing unless it is an enhanced one.
	if info != nil && number != 0 && (info.State() < mad.PortDown || info.State() > mad.PortActive) {
		d.requester.fail(route, mad.AttrPortInfo)
		return nil
	}
	return d.keep(info)
}

func (d *discovery) beyond(port *subnet.Port) []uint8 {
	return d.keep(port.EndPort().Route, port.Number)
}

// probe finds what is at the far end of a port's link, and records the link if all is well.
func (d *discovery) probe(near *subnet.Port) {
	if near.Info.State() == mad.PortDown || near.Peer != nil {
		return
	}
	route := d.beyond(near)
	if len(route) > mad.MaxHops {
		d.condemn(near, InvalidLink, fmt.Sprintf("it is more than %d hops from the SM", mad.MaxHops))
		return
	}
	var reply [mad.NodeInfoSize]byte
	info := mad.NodeInfo(reply[:])
	if copy(info, d.requester.get(route, mad.AttrNodeInfo, 0)) == 0 {
		d.toWatch = append(d.toWatch, suspectRoute{route: route})
		d.unanswered(near, "the link is up, but nothing answers by directed route "+routeName(route))
		return
	}
	if flaw := implausible(info, false); flaw != "" {
		d.requester.fail(route, mad.AttrNodeInfo)
		d.condemn(near, InvalidLink, "the far end's NodeInfo has "+flaw)
		return
	}
	var far *subnet.Port
	switch node := d.found.Node(info.NodeGUID()); {
	case node != nil:
		far = d.revisit(near, node, info, route)
	case d.scouting && info.NodeType() != mad.NodeSwitch:
	case !d.followMoved && d.hasMoved(near, info.NodeGUID()):
		d.moved = append(d.moved, near)
	default:
		far = d.arrive(near, info, route)
	}
	if far != nil {
		d.join(near, far)
	}
}

// implausible says what is wrong with a NodeInfo, or returns "".
func implausible(info mad.NodeInfo, own bool) string {
	switch kind, entry := info.NodeType(), info.LocalPort(); {
	case kind < mad.NodeCA || kind > mad.NodeRouter:
		return fmt.Sprintf("the node type %d", kind)
	case info.NodeGUID() == 0 || info.PortGUID() == 0:
		return "a GUID of 0"
	case info.NumPorts() == 0 || info.NumPorts() == mad.NoRoute:
		return fmt.Sprintf("%d ports", info.NumPorts())
	case entry > info.NumPorts() || entry == 0 && (!own || kind != mad.NodeSwitch):
		return fmt.Sprintf("the local port %d of %d", entry, info.NumPorts())
	default:
		return ""
	}
}

// hasMoved reports whether a node of the last topology was not at the end of this link then.
func (d *discovery) hasMoved(near *subnet.Port, guid mad.GUID) bool {
	was := d.before.Counterpart(near)
	if was != nil && was.Peer != nil && was.Peer.Node.GUID() == guid {
		return false
	}
	return d.before.Node(guid) != nil
}

// arrive enters a node, or an adapter's port, for the first time.
func (d *discovery) arrive(near *subnet.Port, info mad.NodeInfo, route []uint8) *subnet.Port {
	if holder := d.found.EndPort(info.PortGUID()); holder != nil {
		d.duplicate(near, holder, info, route)
		return nil
	}
	far := d.enrol(d.keep(info), route)
	if far == nil {
		d.unanswered(near, fmt.Sprintf("%v answers only in part, by directed route %s", info.NodeGUID(), routeName(route)))
	}
	return far
}

// enrol reads the end port at the end of a route, and its node if that is new.
// It returns the port by which the route enters. What answers only in part
// stays out of the topology, so that all in it has a PortInfo and a SwitchInfo.
func (d *discovery) enrol(info mad.NodeInfo, route []uint8) *subnet.Port {
	isSwitch, number := info.NodeType() == mad.NodeSwitch, info.LocalPort()
	var switchInfo mad.SwitchInfo
	if isSwitch {
		number = 0
		switchInfo = d.keep(d.requester.get(route, mad.AttrSwitchInfo, 0))
		if switchInfo == nil {
			return nil
		}
	}
	portInfo := d.portInfo(route, number)
	if portInfo == nil {
		return nil
	}
	node := d.found.Node(info.NodeGUID())
	if node == nil {
		node = d.found.Add(info)
		if text := d.requester.get(route, mad.AttrNodeDescription, 0); text != nil {
			node.Description = mad.NodeDescription(text).String()
		} else if known := d.before.Node(node.GUID()); known != nil {
			node.Description = known.Description
		}
	}
	if isSwitch {
		node.Switch.Info = switchInfo
	}
	end := &node.Ports[number]
	end.GUID, end.Route, end.Info = info.PortGUID(), route, portInfo
	d.found.AddEndPort(end)
	if portInfo.Capabilities()&mad.CapIsSM != 0 && len(route) > 0 {
		met := d.meet(end)
		d.met = append(d.met, met)
		if d.state == mad.SMDiscovering && d.defersTo(met) {
			d.superior = met
		}
	}
	return &node.Ports[info.LocalPort()]
}

// revisit checks that a link leads to the node that is known by this GUID, and not to a double of it.
func (d *discovery) revisit(near *subnet.Port, node *subnet.Node, info mad.NodeInfo, route []uint8) *subnet.Port {
	if info.NodeType() != node.Info.NodeType() || info.NumPorts() != node.Info.NumPorts() {
		d.duplicate(near, node.Ports[node.Info.LocalPort()].EndPort(), info, route)
		return nil
	}
	far := &node.Ports[info.LocalPort()]
	switch {
	case far == near:
		d.condemn(near, InvalidLink, "the link leads back into the same port")
	case node.Switch == nil && far.Info == nil:
		return d.arrive(near, info, route)
	case node.Switch == nil || far.Peer != nil:
		d.duplicate(near, far.EndPort(), info, route)
	case d.scouting || !d.readPort(far):
	case far.Info.State() == mad.PortDown:
		// It may have come up since it was read.
		if now := d.portInfo(far.EndPort().Route, far.Number); now != nil && now.State() == mad.PortDown {
			d.duplicate(near, far.EndPort(), info, route)
		} else {
			d.shifting = true
		}
	default:
		return d.confirm(near, far, info, route)
	}
	return nil
}

// confirm follows a link between two known switches backwards.
func (d *discovery) confirm(near, far *subnet.Port, info mad.NodeInfo, route []uint8) *subnet.Port {
	way := d.beyond(far)
	if len(way) > mad.MaxHops {
		return far
	}
	back := mad.NodeInfo(d.requester.get(way, mad.AttrNodeInfo, 0))
	switch {
	case back == nil:
	case back.NodeGUID() == near.Node.GUID() && back.LocalPort() == near.Number:
		return far
	default:
		d.duplicate(near, far.EndPort(), info, route)
	}
	return nil
}

func (d *discovery) join(near, far *subnet.Port) {
	switch {
	case !d.readPort(far):
	case far.Info.State() == mad.PortDown:
		d.requester.fail(far.EndPort().Route, mad.AttrPortInfo)
		d.condemn(near, InvalidLink, "the far end answers over the link, and says that it is down")
	default:
		near.Peer, far.Peer = far, near
	}
}

// duplicate leaves out a link whose far end has the GUID of another, unless that other has just moved there.
func (d *discovery) duplicate(near, holder *subnet.Port, info mad.NodeInfo, route []uint8) {
	if d.requester.identify(holder.Route) != holder.Node.GUID() {
		d.shifting = true
		return
	}
	reason, guid, place := DuplicateHCAGUID, info.PortGUID(), d.name(holder.Node)
	if info.NodeType() == mad.NodeSwitch {
		reason, guid = DuplicateSwitchGUID, info.NodeGUID()
	} else if holder.Peer != nil {
		place = fmt.Sprintf("%q at %s", holder.Node.Description, d.portName(holder.Peer))
	}
	d.toWatch = append(d.toWatch, suspectRoute{route, info.NodeGUID()}, suspectRoute{holder.Route, holder.Node.GUID()})
	d.condemn(near, reason, fmt.Sprintf("the far end has the GUID %v, as has %s", guid, place))
}

// unanswered blames a link for a time-out, unless the link has gone down since it was read.
func (d *discovery) unanswered(near *subnet.Port, detail string) {
	if now := d.portInfo(near.EndPort().Route, near.Number); now != nil && now.State() != mad.PortDown {
		d.condemn(near, BrokenLink, detail)
	} else {
		d.shifting = true
	}
}

func (d *discovery) condemn(near *subnet.Port, reason BadPortReason, detail string) {
	d.faults = append(d.faults, linkFault{near, reason, detail})
}
