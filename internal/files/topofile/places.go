package topofile

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/ib/mad"
)

// NameOf returns the name of a node's host or chip in the lab that Spec has made.
func (g *Graph) NameOf(node *Node) string {
	at := g.places[node]
	if !node.Switch && (at.board.Kind == hwprofiles.Adapter || at.board.Kind == hwprofiles.Server) {
		return strings.TrimSuffix(at.prefix, "/")
	}
	return fmt.Sprintf("%schip%d", at.prefix, at.chip)
}

// NameOfPort returns a port's name in that lab.
func (g *Graph) NameOfPort(port *Port) string {
	at := g.places[port.Node]
	if label := at.label(port); label != 0 {
		return at.prefix + strconv.Itoa(label)
	}
	if port.Number == 0 {
		return g.NameOf(port.Node)
	}
	return g.NameOf(port.Node) + "/" + strconv.Itoa(port.Number)
}

// HasSocket reports whether a port takes a cable in that lab.
func (g *Graph) HasSocket(port *Port) bool { return g.places[port.Node].label(port) != 0 }

// ModelOf returns the kind of chip that a node has become.
func (g *Graph) ModelOf(node *Node) *hwprofiles.Chips { return g.places[node].board.Chips }

// BestRate returns what both ends of a port's link can do in that lab.
func (g *Graph) BestRate(port *Port) (mad.Width, mad.Speed) {
	nearWidths, nearSpeeds := g.places[port.Node].rating(port)
	farWidths, farSpeeds := g.places[port.Peer.Node].rating(port.Peer)
	return (nearWidths & farWidths).Widest(), (nearSpeeds & farSpeeds).Fastest()
}

// ChassisOf returns the name of the chassis or host that a node is part of.
func (g *Graph) ChassisOf(node *Node) string {
	name, _, _ := strings.Cut(g.places[node].prefix, "/")
	return name
}

// IsManagedChip reports a chip through which a management card can reach the fabric.
func (g *Graph) IsManagedChip(node *Node) bool {
	return g.ModelOf(node).ManagedChip == g.places[node].chip
}
