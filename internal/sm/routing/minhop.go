package routing

import "math/bits"

// shortestCosts searches breadth first from 64 switches at once, one to a bit.
func shortestCosts(g *graph, pause func()) *costs {
	c := newCosts(g, pause)
	for index := range g.vertices {
		c.down[index] = g.vertices[index].trunks
	}
	count := len(g.vertices)
	reached, frontier, next := make([]uint64, count), make([]uint64, count), make([]uint64, count)
	for first := 0; first < count; first += 64 {
		clear(frontier)
		for origin := first; origin < min(first+64, count); origin++ {
			frontier[origin] = 1 << (origin - first)
		}
		copy(reached, frontier)
		for hops, growing := uint8(1), true; growing && hops < hopsMask; hops++ {
			growing = false
			for index, trunks := range c.down {
				var arrived uint64
				for _, t := range trunks {
					arrived |= frontier[t.to]
				}
				arrived &^= reached[index]
				next[index], reached[index] = arrived, reached[index]|arrived
				for ; arrived != 0; arrived &= arrived - 1 {
					c.rows[index][first+bits.TrailingZeros64(arrived)], growing = hops, true
				}
			}
			frontier, next = next, frontier
			pause()
		}
	}
	return c
}

// leastLoaded deals adapters out in turn, starting with the links that carry the fewest so far.
type leastLoaded struct {
	load  [256]int32
	turns []trunk
}

func (l *leastLoaded) deal(target *vertex, links []trunk, hops int, table []uint8) {
	// Among equals, the turn starts at a place that differs from hop to hop. Otherwise the
	// adapters that shared a link at one level of a tree would all share one at the next.
	start := target.leaf * hops % len(links)
	turns := append(append(l.turns[:0], links[start:]...), links[:start]...)
	l.turns = turns
	for sorted := 1; sorted < len(turns); sorted++ {
		for at := sorted; at > 0 && l.load[turns[at].port] < l.load[turns[at-1].port]; at-- {
			turns[at], turns[at-1] = turns[at-1], turns[at]
		}
	}
	turn := 0
	for _, s := range target.seats {
		s.route(turns, turn, table)
		l.load[turns[turn].port]++
		if turn++; turn == len(turns) {
			turn = 0
		}
	}
}
