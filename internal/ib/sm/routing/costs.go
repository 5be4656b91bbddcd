package routing

import "bytes"

// A cost is a number of hops in its low seven bits.
const (
	hopsMask = 0x7f
	// climbs marks a path that must start with an upward link.
	climbs      = 0x80
	unreachable = 0xff
	// batch is how many switches are handled between two pauses, where each is little work.
	batch = 64
)

// costs holds one byte for each pair of switches; a byte for each switch and
// LID would take ten times the room.
type costs struct {
	// rows[from][to] is the cost of the path.
	rows [][]uint8
	// up and down are each switch's trunks. Where direction does not matter, all are down.
	up, down [][]trunk
}

func newCosts(g *graph, pause func()) *costs {
	count := len(g.vertices)
	c := &costs{rows: make([][]uint8, count), up: make([][]trunk, count), down: make([][]trunk, count)}
	for index := range c.rows {
		c.rows[index] = bytes.Repeat([]byte{unreachable}, count)
		c.rows[index][index] = 0
		if index%batch == 0 {
			pause()
		}
	}
	return c
}

// exits finds the links by which one switch can start on a cheapest path.
type exits struct {
	own      []uint8
	up, down []exit
	found    []trunk
}

type exit struct {
	trunk
	// beyond is the row of the switch at the far end.
	beyond []uint8
}

func (c *costs) exitsOf(here int) *exits {
	withRows := func(trunks []trunk) []exit {
		list := make([]exit, len(trunks))
		for index, t := range trunks {
			list[index] = exit{t, c.rows[t.to]}
		}
		return list
	}
	return &exits{c.rows[here], withRows(c.up[here]), withRows(c.down[here]), make([]trunk, len(c.up[here])+len(c.down[here]))}
}

// towards returns the links and the length of the path. The list holds until the next call.
func (e *exits) towards(there int) (links []trunk, hops int) {
	cost := e.own[there]
	if cost == unreachable {
		return nil, 0
	}
	// After a downward link no upward one may follow; after an upward link, either.
	candidates, compared := e.down, uint8(hopsMask|climbs)
	if cost&climbs != 0 {
		candidates, compared = e.up, hopsMask
	}
	cost &= hopsMask
	found, count := e.found, 0
	for index := range candidates {
		if candidate := &candidates[index]; candidate.beyond[there]&compared == cost-1 {
			found[count] = candidate.trunk
			count++
		}
	}
	return found[:count], int(cost)
}
