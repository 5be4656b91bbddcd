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
	return c.markSteps()
}

// leastLoaded deals adapters out in turn, starting with the links that carry the fewest so far.
type leastLoaded struct {
	load [256]int32
	// loads are those of turns, kept beside them because this sort is the hottest loop of a sweep.
	turns [256]trunk
	loads [256]int32
}

func (l *leastLoaded) deal(target *vertex, links []trunk, hops int, table []uint8) {
	if len(links) == 1 {
		l.dealInTurn(target.seats, links, table)
		return
	}
	// Among equals, the turn starts at a place that differs from hop to hop. Otherwise the
	// adapters that shared a link at one level of a tree would all share one at the next.
	next := target.leaf * hops % len(links)
	turns, loads := l.turns[:len(links)], l.loads[:len(links)]
	for sorted := range turns {
		link, at := links[next], sorted
		load := l.load[link.port]
		for ; at > 0 && load < loads[at-1]; at-- {
			turns[at], loads[at] = turns[at-1], loads[at-1]
		}
		turns[at], loads[at] = link, load
		next++
		if next == len(links) {
			next = 0
		}
	}
	l.dealInTurn(target.seats, turns, table)
}

func (l *leastLoaded) dealInTurn(seats []seat, turns []trunk, table []uint8) {
	turn, rounds := 0, int32(0)
	for _, s := range seats {
		s.route(turns, turn, table)
		turn++
		if turn == len(turns) {
			turn, rounds = 0, rounds+1
		}
	}
	for _, link := range turns[:turn] {
		l.load[link.port]++
	}
	if rounds > 0 {
		for _, link := range turns {
			l.load[link.port] += rounds
		}
	}
}
