package routing

import (
	"cmp"
	"slices"

	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/ib/sm/subnet"
)

// graph is the topology cut down to what routing needs. Its vertices are the switches, by GUID.
type graph struct {
	vertices []vertex
	// switches has the node of each vertex.
	switches []*subnet.Node
	// place leads from Switch.Index to the vertex.
	place []int
}

type vertex struct {
	lid mad.LID
	// trunks are in the order of the switches that they lead to, then of ports.
	trunks []trunk
	seats  []seat
	// index is the place among all vertices, and leaf among those that have seats.
	index, leaf int
}

// trunk is a link from one switch to another.
type trunk struct {
	port uint8
	to   int32
}

// seat is a switch port that has an adapter, or has had one. An empty seat has
// no LIDs but keeps its turn, so that a host that reboots moves no other's routes.
type seat struct {
	lid   mad.LID
	count uint8
	port  uint8
}

func newGraph(topology *subnet.Subnet, pause func()) *graph {
	switches := slices.SortedFunc(slices.Values(topology.Switches), func(a, b *subnet.Node) int {
		return cmp.Compare(a.GUID(), b.GUID())
	})
	g := &graph{switches: switches, vertices: make([]vertex, len(switches)), place: make([]int, len(switches))}
	for index, node := range switches {
		g.place[node.Switch.Index] = index
	}
	leaves := 0
	for index, node := range switches {
		v := &g.vertices[index]
		v.lid, v.index, v.leaf = node.Ports[0].LID, index, leaves
		for number := 1; number < len(node.Ports); number++ {
			g.addPort(v, &node.Ports[number])
		}
		slices.SortStableFunc(v.trunks, func(a, b trunk) int { return cmp.Compare(a.to, b.to) })
		leaves += min(len(v.seats), 1)
		if index%batch == 0 {
			pause()
		}
	}
	return g
}

func (g *graph) addPort(v *vertex, port *subnet.Port) {
	switch far := port.Peer; {
	case far != nil && far.Node.Switch != nil:
		if far.Node != port.Node {
			v.trunks = append(v.trunks, trunk{port.Number, int32(g.place[far.Node.Switch.Index])})
		}
	case far != nil && far.LID != 0:
		v.seats = append(v.seats, seat{far.LID, 1 << far.LMC, port.Number})
	case port.Vacated:
		v.seats = append(v.seats, seat{port: port.Number})
	}
}

// deliver writes a switch's routes to itself and to its own adapters.
func (v *vertex) deliver(table []uint8) {
	if v.lid != 0 {
		table[v.lid] = 0
	}
	for _, s := range v.seats {
		for offset := range mad.LID(s.count) {
			table[s.lid+offset] = s.port
		}
	}
}

// route sends a seat's base LID by the chosen link, and its further LIDs by
// others, as far apart in the list as they can be.
func (s seat) route(links []trunk, chosen int, table []uint8) {
	if s.count == 1 {
		table[s.lid] = links[chosen].port
	} else {
		s.spread(links, chosen, table)
	}
}

func (s seat) spread(links []trunk, chosen int, table []uint8) {
	for offset := range int(s.count) {
		apart := max(len(links)/int(s.count), 1)
		table[int(s.lid)+offset] = links[(chosen+offset*apart)%len(links)].port
	}
}

// levelsFrom returns each switch's distance from the nearest of some, or -1,
// and the switches that can be reached, nearest first.
func (g *graph) levelsFrom(origins ...int) (levels, order []int) {
	levels, order = slices.Repeat([]int{-1}, len(g.vertices)), slices.Clone(origins)
	for _, origin := range origins {
		levels[origin] = 0
	}
	for head := 0; head < len(order); head++ {
		for _, t := range g.vertices[order[head]].trunks {
			if levels[t.to] < 0 {
				levels[t.to] = levels[order[head]] + 1
				order = append(order, int(t.to))
			}
		}
	}
	return levels, order
}
