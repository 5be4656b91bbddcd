package sm

import (
	"iter"
	"slices"

	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/ib/sm/subnet"
)

// portMask has a bit for each port of a switch, in the multicast table's positions.
type portMask [16]uint16

func (m *portMask) add(port uint8) { m[port/16] |= 1 << (port % 16) }

// switchGraph has the neighbours of each switch, all by their index in the topology. It is several times quicker to search than the ports.
type switchGraph [][]int32

func switchGraphOf(topology *subnet.Subnet) switchGraph {
	graph := make(switchGraph, len(topology.Switches))
	var all []int32
	for index, node := range topology.Switches {
		first := len(all)
		for number := range node.Ports {
			if far := farSwitch(&node.Ports[number]); far >= 0 {
				all = append(all, int32(far))
			}
		}
		graph[index] = all[first:]
	}
	return graph
}

// spanningTree returns, for each switch, the ports to which it copies a group's
// packets. The tree is made of shortest paths from a switch midway between
// the members; the group's LID spreads trees over equally good roots and links.
func spanningTree(topology *subnet.Subnet, graph switchGraph, lid mad.LID, members iter.Seq2[*subnet.Port, bool]) []portMask {
	masks, isLeaf := make([]portMask, len(topology.Switches)), make([]bool, len(topology.Switches))
	for port, receives := range members {
		if edge := port.Attachment(); edge != nil {
			isLeaf[edge.Node.Switch.Index] = true
			if receives {
				masks[edge.Node.Switch.Index].add(edge.Number)
			}
		}
	}
	// The switches fall into islands if the manager's adapter is all that joins them.
	for first := slices.Index(isLeaf, true); first >= 0; first = slices.Index(isLeaf, true) {
		hops := graph.hopsFrom(graph.middle(isLeaf, first, lid))
		inTree := make([]bool, len(masks))
		for leaf := range isLeaf {
			if !isLeaf[leaf] || hops[leaf] < 0 {
				continue
			}
			isLeaf[leaf] = false
			for at := leaf; hops[at] > 0 && !inTree[at]; {
				up := uplink(topology.Switches[at], hops, lid)
				inTree[at] = true
				masks[at].add(up.Number)
				at = up.Peer.Node.Switch.Index
				masks[at].add(up.Peer.Number)
			}
		}
	}
	return masks
}

// hopsFrom returns each switch's distance from one of them, or -1.
func (g switchGraph) hopsFrom(start int) []int {
	hops := slices.Repeat([]int{-1}, len(g))
	hops[start] = 0
	queue := append(make([]int32, 0, len(hops)), int32(start))
	for next := 0; next < len(queue); next++ {
		for _, far := range g[queue[next]] {
			if hops[far] < 0 {
				hops[far] = hops[queue[next]] + 1
				queue = append(queue, far)
			}
		}
	}
	return hops
}

// farSwitch returns the index of the switch at the other end of a port's link, or -1.
func farSwitch(port *subnet.Port) int {
	if port.Peer == nil || port.Peer.Node.Switch == nil {
		return -1
	}
	return port.Peer.Node.Switch.Index
}

// middle returns a switch that is nearest to both of two leaves that lie far apart.
func (g switchGraph) middle(isLeaf []bool, first int, lid mad.LID) int {
	fromFarthest := func(hops []int) []int {
		farthest := first
		for leaf := range isLeaf {
			if isLeaf[leaf] && hops[leaf] > hops[farthest] {
				farthest = leaf
			}
		}
		return g.hopsFrom(farthest)
	}
	fromOne := fromFarthest(g.hopsFrom(first))
	fromOther := fromFarthest(fromOne)
	var best []int
	nearest := len(isLeaf)
	for index := range isLeaf {
		switch hops := max(fromOne[index], fromOther[index]); {
		case hops < 0:
		case hops < nearest:
			nearest, best = hops, append(best[:0], index)
		case hops == nearest:
			best = append(best, index)
		}
	}
	return best[int(lid-mad.FirstMulticastLID)%len(best)]
}

// uplink returns one of the fastest ports that lead towards the root.
func uplink(node *subnet.Node, hops []int, lid mad.LID) *subnet.Port {
	var fastest []*subnet.Port
	most := -1.0
	for number := range node.Ports {
		port := &node.Ports[number]
		if far := farSwitch(port); far < 0 || hops[far] != hops[node.Switch.Index]-1 {
			continue
		}
		gbps := port.Gbps()
		if gbps > most {
			most, fastest = gbps, fastest[:0]
		}
		if gbps == most {
			fastest = append(fastest, port)
		}
	}
	return fastest[int(lid-mad.FirstMulticastLID)%len(fastest)]
}
