// Package topofile reads fabric dumps (ibnetdiscover output and ibsim net
// files) into labs, and writes a lab's fabric for other tools.
package topofile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab/spec"
)

const (
	maxPorts         = 254
	maxWarnings      = 50
	descriptionBytes = 64
)

// Graph is a fabric as a dump shows it: chips and links, with no chassis. Zero values are unknown.
type Graph struct {
	Nodes []*Node
	// Origin is the node that the dump was taken from.
	Origin mad.GUID
	// OriginPort is the GUID of its port.
	OriginPort mad.GUID
	// Partial says that some node has no record of its own, so that a link which the dump lacks may still be there.
	Partial  bool
	Warnings []string

	source string
	// enclosures has the switch modules of each.
	enclosures [][]*Node
	// wrapped says that lines were joined. Every mention of a node must then
	// give the same description, and misjoined is about the first that does not.
	wrapped   bool
	misjoined error
}

// Node is one switch chip, channel adapter or router.
type Node struct {
	Line int
	// ID is what the dump calls the node; in a captured lab, its name there.
	ID string
	// Name is what a node-name-map calls it.
	Name             string
	Switch, Router   bool
	GUID, SystemGUID mad.GUID
	VendorID         uint32
	DeviceID         uint16
	Description      *string
	EnhancedPort0    *bool
	PortCount        int
	// index is its place among the graph's nodes, and place where Spec has put it.
	index int
	place place
	// inner is the board of a director that has its IDs, or nil.
	inner *hwprofiles.Board
	// ports is by number, with nil for those that the dump does not mention.
	ports []*Port
	// hasVendorID and hasDeviceID say that the dump gives them, if only as 0.
	hasVendorID, hasDeviceID bool
	// recorded says that the node has a record of its own, beside mentions in others'.
	recorded bool
	// grouped is a router blade whose record -g has printed as a switch's, with no LID, LMC or speed.
	grouped bool
}

// Port is a port that the dump mentions. A switch's address is that of its port 0.
type Port struct {
	Line   int
	Node   *Node
	Number int
	GUID   mad.GUID
	LID    mad.LID
	LMC    uint8
	Peer   *Port
	Width  mad.Width
	Speed  mad.Speed
	// BestSpeed is what both ends of a slower link support.
	BestSpeed mad.Speed
	State     mad.PortState
	Disabled  bool
	// Unanswered says that the port is up, and that the tool has asked beyond it in vain.
	Unanswered bool
	// listed says that the port's own node lists the link.
	listed bool
	// unaddressed is the first line that shows the port with LID 0 or 65535, as before any SM has been there.
	unaddressed int
}

func (n *Node) port(number, line int) *Port {
	if more := number + 1 - len(n.ports); more > 0 {
		n.ports = append(n.ports, make([]*Port, max(more, n.PortCount+1-len(n.ports)))...)
	}
	if n.ports[number] == nil {
		n.ports[number] = &Port{Line: line, Node: n, Number: number}
	}
	return n.ports[number]
}

// Port returns a port, and adds it if the dump does not mention it.
func (n *Node) Port(number int) *Port { return n.port(number, n.Line) }

// Mentioned returns a port that the dump mentions, or nil.
func (n *Node) Mentioned(number int) *Port {
	if number >= 0 && number < len(n.ports) {
		return n.ports[number]
	}
	return nil
}

// Type returns what NodeInfo calls the node.
func (n *Node) Type() mad.NodeType {
	switch {
	case n.Switch:
		return mad.NodeSwitch
	case n.Router:
		return mad.NodeRouter
	default:
		return mad.NodeCA
	}
}

// Recorded reports that the dump says how many ports the node has.
func (n *Node) Recorded() bool { return n.recorded }

// Ports yields the mentioned ports in order.
func (n *Node) Ports(yield func(*Port) bool) {
	for _, port := range n.ports {
		if port != nil && !yield(port) {
			return
		}
	}
}

// Links yields the ports that have a peer, in order.
func (n *Node) Links(yield func(*Port) bool) {
	for _, port := range n.ports {
		if port != nil && port.Peer != nil && !yield(port) {
			return
		}
	}
}

// FirstLink returns nil for a node that has none.
func (n *Node) FirstLink() *Port {
	for port := range n.Links {
		return port
	}
	return nil
}

// LinkCount returns how many ports have a peer.
func (n *Node) LinkCount() (count int) {
	for range n.Links {
		count++
	}
	return count
}

// Identified returns a port by whose GUID the node is known in other listings, or nil.
func (n *Node) Identified() *Port {
	if first := cmp.Or(n.ports...); first != nil && !first.MadeUp() {
		return first
	}
	return nil
}

// IsFirstEnd reports one of each link's two ends, and every port without a link.
func (p *Port) IsFirstEnd() bool {
	return p.Peer == nil || cmp.Or(p.Node.index-p.Peer.Node.index, p.Number-p.Peer.Number) < 0
}

// Ports yields the mentioned ports of all nodes.
func (g *Graph) Ports(yield func(*Port) bool) {
	for _, node := range g.Nodes {
		for port := range node.Ports {
			if !yield(port) {
				return
			}
		}
	}
}

// EndPort returns the port whose address stands for this one.
func (p *Port) EndPort() *Port {
	if p.Node.Switch {
		return p.Node.port(0, p.Line)
	}
	return p
}

// ownGUID returns the GUID that the port will have on a node with that GUID.
func (p *Port) ownGUID(node mad.GUID) mad.GUID {
	if p.Node.Switch {
		return node
	}
	return cmp.Or(p.GUID, node+mad.GUID(p.Number))
}

// OwnGUID returns the port's GUID, which for a switch is the node's.
func (p *Port) OwnGUID() mad.GUID { return p.ownGUID(p.Node.GUID) }

// MadeUp reports a port that its listing gives no GUID for.
func (p *Port) MadeUp() bool { return p.OwnGUID()>>24 == madeUpGUIDs>>24 }

// Attach puts a node that the dump lacks at the far end of a free port, and returns that node's port.
func (g *Graph) Attach(near *Port, node *Node) (*Port, error) {
	far := node.port(1, node.Line)
	return far, cmp.Or(g.add(node), g.join(near.Line, near, far, near.Width, near.Speed))
}

// Adopt adds a copy of another graph's node, without its links.
func (g *Graph) Adopt(other *Node) (*Node, error) {
	node := new(*other)
	node.ports = nil
	for port := range other.Ports {
		own := node.port(port.Number, port.Line)
		own.GUID, own.LID, own.LMC = port.GUID, port.LID, port.LMC
	}
	return node, g.add(node)
}

// Link joins two free ports, at the rate of a link in another graph.
func (g *Graph) Link(near, far, like *Port) error {
	for _, port := range []*Port{near, far} {
		port.Node.PortCount, port.listed = max(port.Node.PortCount, port.Number), true
		port.Width, port.Speed = 0, 0
	}
	return g.join(near.Line, near, far, like.Width, like.Speed)
}

func (n *Node) description() string { return *cmp.Or(n.Description, new("")) }

// guidID returns what ibnetdiscover calls the node.
func (n *Node) guidID() string {
	kind := "H-"
	if n.Switch {
		kind = "S-"
	} else if n.Router {
		kind = "R-"
	}
	return kind + n.GUID.String()[2:]
}

func (p *Port) String() string { return fmt.Sprintf("%.70q[%d]", p.Node.ID, p.Number) }

func (g *Graph) warn(line int, format string, args ...any) {
	if len(g.Warnings) < maxWarnings {
		g.Warnings = append(g.Warnings, g.errorAt(line, format, args...).Error())
	} else if len(g.Warnings) == maxWarnings {
		g.Warnings = append(g.Warnings, g.source+": further warnings are left out")
	}
}

func (g *Graph) errorAt(line int, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %s", g.source, line, fmt.Sprintf(format, args...))
}

func (g *Graph) add(node *Node) error {
	if len(g.Nodes) == spec.MaxNodes {
		return g.errorAt(node.Line, "a lab can have at most %d switch chips and hosts, as a subnet has that many LIDs", spec.MaxNodes)
	}
	node.index = len(g.Nodes)
	g.Nodes = append(g.Nodes, node)
	return nil
}

// join records one end's account of a link.
func (g *Graph) join(line int, near, far *Port, width mad.Width, speed mad.Speed) error {
	if near == far {
		return g.errorAt(line, "%s is linked to itself", near)
	}
	for _, pair := range [][2]*Port{{near, far}, {far, near}} {
		if port := pair[0]; port.Peer != nil && port.Peer != pair[1] {
			return g.errorAt(line, "%s is linked to %s here and to %s on line %d; remove one of the two", port, pair[1], port.Peer, port.Line)
		}
	}
	if near.Peer == nil {
		near.Line, far.Line = line, line
	}
	if width != 0 && near.Width != 0 && width != near.Width {
		lower := slices.MinFunc([]mad.Width{width, near.Width}, func(a, b mad.Width) int { return a.Lanes() - b.Lanes() })
		g.warn(line, "the link at %s is %s here and %s on line %d; it will be %s", near, width, near.Width, near.Line, lower)
		width = lower
	}
	if speed|near.Speed == mad.QDR|mad.FDR10 {
		speed = mad.FDR10 // it reads as QDR on a chip that the tool does not know
	} else if speed != 0 && near.Speed != 0 && speed != near.Speed {
		g.warn(line, "the link at %s is %s here and %s on line %d; it will be %s", near, speed, near.Speed, near.Line, min(speed, near.Speed))
		speed = min(speed, near.Speed)
	}
	near.Peer, near.Width, near.Speed, near.listed = far, cmp.Or(width, near.Width), cmp.Or(speed, near.Speed), true
	far.Peer, far.Width, far.Speed = near, near.Width, near.Speed
	return nil
}

// address records a port's LID. What its own record says counts for more than a mention elsewhere.
func (g *Graph) address(line int, port *Port, lid uint64, own bool) {
	port = port.EndPort()
	switch {
	case lid == 0, lid == uint64(mad.PermissiveLID):
		port.unaddressed = cmp.Or(port.unaddressed, line)
	case lid > uint64(mad.LastUnicastLID):
		g.warn(line, "%d is not a unicast LID; the SM will choose one for %s", lid, port)
	case port.LID != 0 && port.LID != mad.LID(lid):
		earlier := port.LID
		if own {
			port.LID = mad.LID(lid)
		}
		g.warn(line, "%s has LID %d here and %d earlier; it will have %d", port, lid, earlier, port.LID)
	default:
		port.LID = mad.LID(lid)
	}
}

func (g *Graph) describe(line int, node *Node, description string, own bool) {
	if len(description) > descriptionBytes {
		g.warn(line, "the description of %.70q is cut to the %d bytes that a node can hold", node.ID, descriptionBytes)
		description = strings.ToValidUTF8(description[:descriptionBytes], "")
	}
	if g.wrapped && g.misjoined == nil && node.Description != nil && *node.Description != description {
		g.misjoined = g.errorAt(line, wrappedDescription, description, *node.Description)
	}
	if own || node.Description == nil {
		node.Description = new(description)
	}
}

// check settles what only the whole dump can show.
func (g *Graph) check() error {
	guids := make(map[mad.GUID]*Node, len(g.Nodes))
	portGUIDs := make(map[mad.GUID]*Port, len(g.Nodes))
	owners := make([]*Port, mad.LastUnicastLID+1)
	for _, node := range g.Nodes {
		if other := guids[node.GUID]; other != nil && node.GUID != 0 {
			return g.errorAt(node.Line, "%.70q has the GUID %s of %.70q on line %d; give each its own", node.ID, node.GUID, other.ID, other.Line)
		}
		guids[node.GUID] = node
		for port := range node.Ports {
			if node.recorded && port.Number > node.PortCount {
				return g.errorAt(port.Line, "there is no %s: line %d gives that node %d ports", port, node.Line, node.PortCount)
			}
			node.PortCount = max(node.PortCount, port.Number, 1)
			g.claimLIDs(port, owners)
			if node.Switch || node.GUID == 0 && port.GUID == 0 {
				continue
			}
			guid := port.ownGUID(node.GUID)
			if other := portGUIDs[guid]; other != nil {
				g.warn(port.Line, "%s has the GUID %s of %s on line %d; both keep it, so an SM will activate only one", port, guid, other, other.Line)
			}
			portGUIDs[guid] = port
		}
	}
	if cmp.Or(owners...) != nil {
		g.warnOfUnaddressedPorts()
	}
	return nil
}

// warnOfUnaddressedPorts is for a fabric that an SM has routed, where a linked port without a LID is a symptom.
func (g *Graph) warnOfUnaddressedPorts() {
	for port := range g.Ports {
		if port.unaddressed != 0 && port.LID == 0 && !port.Node.grouped && (port.Peer != nil || port.Node.Switch) {
			g.warn(port.unaddressed, "%s has no LID (0 or 65535), although other ports have; the SM will choose one", port)
		}
	}
}

func (g *Graph) claimLIDs(port *Port, owners []*Port) {
	if port.LID == 0 {
		return
	}
	if port.LID%(1<<port.LMC) != 0 {
		g.warn(port.Line, "LID %d does not go with LMC %d; the SM will choose one for %s", port.LID, port.LMC, port)
		port.LID = 0
		return
	}
	block := owners[port.LID:][:1<<port.LMC]
	if taken := cmp.Or(block...); taken != nil {
		g.warn(port.Line, "%s has a LID of %s on line %d; the SM will choose another", port, taken, taken.Line)
		port.LID = 0
		return
	}
	for index := range block {
		block[index] = port
	}
}
