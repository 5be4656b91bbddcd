package topofile

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/ib/mad"
)

// place is where a node went: a chip of a board, whose sockets' names start with prefix.
type place struct {
	prefix string
	board  *hwprofiles.Board
	chip   int
}

// label returns the socket in front of a port, or 0.
func (p place) label(port *Port) int {
	if p.board.Panel == nil {
		return 0
	}
	return slices.Index(p.board.Panel.Ports, [2]int{p.chip, port.Number}) + 1
}

// rating returns the best that a port of the node can do.
func (p place) rating(port *Port) (mad.Width, mad.Speed) {
	if p.label(port) == 0 {
		return mad.Width4X.AndNarrower(), p.board.Chips.Speed.AndSlower()
	}
	return p.board.Panel.Width.AndNarrower(), p.board.Chips.Speed.AndSlower()
}

// misfit says why a node cannot be that chip, or returns nil. inner reports a port on the midplane.
func (p place) misfit(node *Node, inner func(*Port) bool) error {
	if ports := p.board.Chips.Ports; node.PortCount > ports || node.recorded && node.PortCount != ports {
		return fmt.Errorf("%.70q has %d ports, and the %s has %d", node.ID, node.PortCount, p.board.Model, ports)
	}
	for port := range node.Links {
		if p.label(port) == 0 && !inner(port) {
			return fmt.Errorf("%s on line %d has a link that the %s cannot have", port, port.Line, p.board.Model)
		}
		if widths, speeds := p.rating(port); port.Width&^widths != 0 || (port.Speed|port.BestSpeed)&^speeds != 0 {
			return fmt.Errorf("%s on line %d runs at %s %s, which the %s cannot", port, port.Line, port.Width, port.Speed, p.board.Model)
		}
	}
	return nil
}

func never(*Port) bool { return false }

// placed reports a node that Spec has found a place for.
func (n *Node) placed() bool { return n.place.board != nil }

// LabName returns the name of a node's host or chip in the lab that Spec has made.
func (n *Node) LabName() string {
	at := n.place
	if !n.Switch && (at.board.Kind == hwprofiles.Adapter || at.board.Kind == hwprofiles.Server) {
		return strings.TrimSuffix(at.prefix, "/")
	}
	return fmt.Sprintf("%schip%d", at.prefix, at.chip)
}

// LabName returns a port's name in that lab.
func (p *Port) LabName() string {
	if label := p.Node.place.label(p); label != 0 {
		return p.Node.place.prefix + strconv.Itoa(label)
	}
	if p.Number == 0 {
		return p.Node.LabName()
	}
	return p.Node.LabName() + "/" + strconv.Itoa(p.Number)
}

// HasSocket reports whether a port takes a cable in that lab.
func (p *Port) HasSocket() bool { return p.Node.place.label(p) != 0 }

// Model returns the kind of chip that a node has become.
func (n *Node) Model() *hwprofiles.Chips { return n.place.board.Chips }

// BestRate returns what both ends of a port's link can do in that lab.
func (p *Port) BestRate() (mad.Width, mad.Speed) {
	nearWidths, nearSpeeds := p.Node.place.rating(p)
	farWidths, farSpeeds := p.Peer.Node.place.rating(p.Peer)
	return (nearWidths & farWidths).Widest(), (nearSpeeds & farSpeeds).Fastest()
}

// Chassis returns the name of the chassis or host that a node is part of.
func (n *Node) Chassis() string {
	name, _, _ := strings.Cut(n.place.prefix, "/")
	return name
}

// IsManagedChip reports a chip through which a management card can reach the fabric.
func (n *Node) IsManagedChip() bool { return n.Model().ManagedChip == n.place.chip }
