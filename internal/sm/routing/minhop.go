// Package routing computes forwarding tables. Each engine is a pure function
// of the subnet manager's picture.
package routing

import (
	"bytes"

	"github.com/isrsim/isrsim/internal/mad"
	"github.com/isrsim/isrsim/internal/sm/subnet"
)

const unreachable = 0xff

// trunk is a link from one switch to another.
type trunk struct {
	port uint8
	to   int
}

// destination is a LID, and the port by which its last switch delivers it.
type destination struct {
	lid     mad.LID
	port    uint8
	adapter bool
}

// graph is the picture cut down to what routing needs, indexed like Subnet.Switches.
type graph struct {
	trunks       [][]trunk
	destinations [][]destination
}

func newGraph(picture *subnet.Subnet) graph {
	g := graph{make([][]trunk, len(picture.Switches)), make([][]destination, len(picture.Switches))}
	for index, node := range picture.Switches {
		for number := range node.Ports {
			port := &node.Ports[number]
			end := port.Peer
			if number == 0 {
				end = port
			} else if end != nil && end.Node.Switch != nil {
				g.trunks[index] = append(g.trunks[index], trunk{port.Number, end.Node.Switch.Index})
				continue
			}
			if end == nil || end.LID == 0 {
				continue
			}
			for offset := range mad.LID(1) << end.LMC {
				g.destinations[index] = append(g.destinations[index], destination{end.LID + offset, port.Number, number != 0})
			}
		}
	}
	return g
}

// distancesFrom returns the hops from one switch to every other.
func (g graph) distancesFrom(origin int) []uint8 {
	distances := bytes.Repeat([]byte{unreachable}, len(g.trunks))
	distances[origin] = 0
	queue := append(make([]int, 0, len(g.trunks)), origin)
	for head := 0; head < len(queue); head++ {
		for _, t := range g.trunks[queue[head]] {
			if distances[t.to] == unreachable {
				distances[t.to] = distances[queue[head]] + 1
				queue = append(queue, t.to)
			}
		}
	}
	return distances
}

// MinHop sends each LID by a shortest path, choosing among equals the port
// that carries the fewest adapters so far. It returns a function that fills in
// the table of one switch. pause is called often, so that a caller can yield.
func MinHop(picture *subnet.Subnet, pause func()) func(node *subnet.Node, table []uint8) {
	g := newGraph(picture)
	distances := make([][]uint8, len(g.trunks))
	for index := range distances {
		distances[index] = g.distancesFrom(index)
		pause()
	}
	return func(node *subnet.Node, table []uint8) {
		here := node.Switch.Index
		var load [256]int
		var shortest []uint8
		for there, destinations := range g.destinations {
			shortest = shortest[:0]
			for _, t := range g.trunks[here] {
				if distances[t.to][there] < distances[here][there] {
					shortest = append(shortest, t.port)
				}
			}
			for _, d := range destinations {
				if there == here {
					table[d.lid] = d.port
				} else if len(shortest) > 0 {
					port := leastLoaded(shortest, &load)
					table[d.lid] = port
					if d.adapter {
						load[port]++
					}
				}
			}
		}
	}
}

func leastLoaded(ports []uint8, load *[256]int) uint8 {
	best := ports[0]
	for _, port := range ports[1:] {
		if load[port] < load[best] {
			best = port
		}
	}
	return best
}
