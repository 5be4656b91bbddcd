// Package routing computes forwarding tables. Each engine is a pure function
// of the subnet manager's topology, and does not depend on the order of discovery.
//
// An engine has two halves. Its costs say which of a switch's links lead
// towards another switch, and its choice deals the LIDs out among those links.
package routing

import (
	"fmt"
	"slices"

	"github.com/isrsim/isrsim/internal/ib/sm/subnet"
)

// Engine names a way to route.
type Engine string

const (
	// MinHop takes shortest paths, and so can close a credit loop.
	MinHop Engine = "min-hop"
	// UpDown never turns from a link that leads away from the root onto one that leads towards it.
	UpDown Engine = "up-down"
	// FatTree climbs from the adapters' switches and then descends, and gives each adapter one path down the tree.
	FatTree Engine = "fat-tree"
)

// Engines lists them all.
var Engines = []Engine{MinHop, UpDown, FatTree}

// Validate says if there is no such engine.
func (e Engine) Validate() error {
	if !slices.Contains(Engines, e) {
		return fmt.Errorf("%.40q is not a routing algorithm; use %s, %s or %s", string(e), MinHop, UpDown, FatTree)
	}
	return nil
}

// Plan can work out the table of any switch in one topology.
type Plan struct {
	// Engine is the one in use. FatTree gives way to UpDown on a fabric that is not one.
	Engine Engine
	// Obstacle is set if it has given way.
	Obstacle *Obstacle

	graph *graph
	costs *costs
	// tree is for FatTree only. It routes the adapters; what switches send and
	// receive themselves may have no path in it, and goes by costs.
	tree *tree
}

// New prepares the routes of a topology. It calls pause often, so that a caller can yield.
func New(engine Engine, topology *subnet.Subnet, pause func()) *Plan {
	plan := &Plan{Engine: engine, graph: newGraph(topology, pause)}
	if engine == MinHop {
		plan.costs = shortestCosts(plan.graph, pause)
		return plan
	}
	plan.costs = upDownCosts(plan.graph, plan.graph.fromRoot(), pause)
	if engine == FatTree {
		plan.tree, plan.Obstacle = newTree(plan.graph, pause)
		if plan.tree == nil {
			plan.Engine = UpDown
		}
	}
	return plan
}

// Fill writes a switch's routes into a table that has room for every LID. It
// leaves the other entries as they are.
func (p *Plan) Fill(node *subnet.Node, table []uint8) {
	here := p.graph.place[node.Switch.Index]
	var byLoad leastLoaded
	var byTree byNumber
	var treeExits *exits
	if p.tree != nil {
		byTree, treeExits = byNumber{stride: p.tree.strides[here], firstSeats: p.tree.firstSeats}, p.tree.costs.exitsOf(here)
	}
	exits := p.costs.exitsOf(here)
	for there := range p.graph.vertices {
		target := &p.graph.vertices[there]
		if there == here {
			target.deliver(table)
			continue
		}
		links, hops := exits.towards(there)
		if len(links) == 0 {
			continue
		}
		if target.lid != 0 {
			table[target.lid] = links[there%len(links)].port
		}
		if len(target.seats) == 0 {
			continue
		}
		if treeExits == nil {
			byLoad.deal(target, links, hops, table)
			continue
		}
		if treeExits.own[there] != unreachable {
			links, _ = treeExits.towards(there)
		}
		byTree.deal(target, links, table)
	}
}
