package routing

import (
	"slices"

	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/ib/sm/subnet"
)

// tree is a fabric seen as levels above its leaves, the switches that have adapters.
type tree struct {
	// costs has the paths that climb the levels and then descend.
	costs *costs
	// strides says, for each switch, how many ways up the levels below it have between them.
	strides []uint32
	// firstSeats gives each leaf the number of its first seat.
	firstSeats []uint32
}

// Obstacle is what keeps a fabric from being a fat tree. With neither field set, it has no adapters.
type Obstacle struct {
	// Link is one end of a link between two switches of one level.
	Link *subnet.Port
	// Leaves are two that have no switch above them both.
	Leaves [2]*subnet.Node
}

func newTree(g *graph, pause func()) (*tree, *Obstacle) {
	var leaves []int
	for index := range g.vertices {
		if len(g.vertices[index].seats) > 0 {
			leaves = append(leaves, index)
		}
	}
	levels, order := g.levelsFrom(leaves...)
	strides, level := stridesOf(g, levels, order)
	if len(leaves) == 0 || strides == nil {
		return nil, &Obstacle{Link: level}
	}
	slices.Reverse(order)
	c := upDownCosts(g, order, pause)
	for position, from := range leaves {
		if apart := slices.IndexFunc(leaves, func(to int) bool { return c.rows[from][to] == unreachable }); apart >= 0 {
			return nil, &Obstacle{Leaves: [2]*subnet.Node{g.switches[from], g.switches[leaves[apart]]}}
		}
		if position%batch == 0 {
			pause()
		}
	}
	return &tree{c, strides, numberSeats(g, c, order)}, nil
}

// numberSeats goes down the tree depth first, so that the adapters below one
// switch have consecutive numbers however the leaves are cabled to it.
func numberSeats(g *graph, c *costs, topFirst []int) []uint32 {
	firstSeats, visited := make([]uint32, len(g.vertices)), make([]bool, len(g.vertices))
	var next uint32
	var visit func(index int)
	visit = func(index int) {
		if visited[index] {
			return
		}
		visited[index], firstSeats[index] = true, next
		next += uint32(len(g.vertices[index].seats))
		for _, t := range c.down[index] {
			visit(int(t.to))
		}
	}
	for _, index := range topFirst {
		visit(index)
	}
	return firstSeats
}

// stridesOf returns the strides, or else one end of a link that stays within a level.
func stridesOf(g *graph, levels, order []int) ([]uint32, *subnet.Port) {
	strides := slices.Repeat([]uint32{1}, len(levels))
	for _, index := range order {
		var parents []int32
		for _, t := range g.vertices[index].trunks {
			if levels[t.to] == levels[index] {
				return nil, &g.switches[index].Ports[t.port]
			}
			if levels[t.to] > levels[index] {
				parents = append(parents, t.to)
			}
		}
		parents = slices.Compact(parents)
		for _, parent := range parents {
			strides[parent] = max(strides[parent], min(strides[index]*uint32(len(parents)), uint32(mad.LastUnicastLID)))
		}
	}
	return strides, nil
}

// byNumber reads an adapter's number as digits, one for each level of the tree
// (destination modulo k). All switches of a level pick the same way up for it,
// so its traffic gathers on one path down, and its neighbours' on others.
type byNumber struct {
	stride     uint32
	firstSeats []uint32
	// bundles holds where the links to each next switch begin, and where the last end.
	bundles []uint32
}

func (b *byNumber) deal(target *vertex, links []trunk, table []uint8) {
	bundles := b.bundles[:0]
	for index, link := range links {
		if index == 0 || link.to != links[index-1].to {
			bundles = append(bundles, uint32(index))
		}
	}
	ways := uint32(len(bundles))
	bundles = append(bundles, uint32(len(links)))
	b.bundles = bundles
	for index, s := range target.seats {
		digits := (b.firstSeats[target.index] + uint32(index)) / b.stride
		chosen, end := bundles[digits%ways], bundles[digits%ways+1]
		if parallel := end - chosen; parallel > 1 {
			chosen += digits / ways % parallel
		}
		s.route(links, int(chosen), table)
	}
}
