package routing

import "slices"

// fromRoot lists the switches by distance from the root.
func (g *graph) fromRoot() []int {
	if len(g.vertices) == 0 {
		return nil
	}
	_, order := g.levelsFrom(g.root())
	return order
}

// upDownCosts calls a link upward if it leads to a switch that is earlier in
// an order. A path climbs first and then descends, so no chain of waiting
// buffers can close on itself.
//
// A table cannot tell which way a packet came in, so a switch that can reach
// the target by descending alone always does.
func upDownCosts(g *graph, order []int, pause func()) *costs {
	c := newCosts(g, pause)
	rank := make([]int, len(g.vertices))
	for position, index := range order {
		rank[index] = position
	}
	for _, index := range slices.Backward(order) {
		for _, t := range g.vertices[index].trunks {
			if rank[t.to] < rank[index] {
				c.up[index] = append(c.up[index], t)
			} else {
				c.down[index] = append(c.down[index], t)
			}
		}
		c.extend(index, c.down[index], 0)
		pause()
	}
	for _, index := range order {
		c.extend(index, c.up[index], climbs)
		pause()
	}
	return c.markSteps()
}

// extend offers a switch the paths of some neighbours, one hop longer. With
// the climbs bit set, they are dearer than any path that only descends.
func (c *costs) extend(index int, trunks []trunk, mark uint8) {
	own := c.rows[index]
	for position, t := range trunks {
		if position > 0 && trunks[position-1].to == t.to {
			continue
		}
		for there, cost := range c.rows[t.to][:len(own)] {
			if hops := cost&hopsMask + 1; hops < hopsMask {
				own[there] = min(own[there], hops|mark)
			}
		}
	}
}

// root returns the best connected switch that has adapters. Seen from a leaf,
// every shortest path between two adapters of a regular fat tree is legal, and the
// spines can reach each other too, through that leaf. A spine as root would
// leave the other spines idle.
func (g *graph) root() int {
	merit := func(v *vertex) int { return min(len(v.seats), 1)<<8 + len(v.trunks) }
	best := 0
	for index := range g.vertices {
		if merit(&g.vertices[index]) > merit(&g.vertices[best]) {
			best = index
		}
	}
	return best
}
