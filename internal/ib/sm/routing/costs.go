package routing

import (
	"bytes"
	"slices"

	"github.com/isrsim/isrsim/internal/base/cores"
)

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
	// steps has a bit for each cost of a row that differs from the one before it.
	steps [][]uint64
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

// markSteps ends the making of costs. Switches with neighbouring GUIDs mostly sit in one chassis or
// rack, and so are reached by the same links; the steps say where those have to be looked for anew.
func (c *costs) markSteps() *costs {
	c.steps = make([][]uint64, len(c.rows))
	cores.Each(len(c.rows), func(from int) {
		row := c.rows[from]
		steps := make([]uint64, (len(row)+63)/64)
		for to := 1; to < len(row); to++ {
			if row[to] != row[to-1] {
				steps[to/64] |= 1 << (to % 64)
			}
		}
		c.steps[from] = steps
	})
	return c
}

// exits finds the links by which one switch can start on a cheapest path.
type exits struct {
	own      []uint8
	up, down []exit
	// steps are those of the switch's own row and of all its neighbours' together.
	steps []uint64
	// found has the links towards the switch last.
	found []trunk
	last  int
}

type exit struct {
	trunk
	// beyond is the row of the switch at the far end.
	beyond []uint8
}

func (c *costs) exitsOf(here int) *exits {
	steps := slices.Clone(c.steps[here])
	withRows := func(trunks []trunk) []exit {
		list := make([]exit, len(trunks))
		for index, t := range trunks {
			list[index] = exit{t, c.rows[t.to]}
			for word, bits := range c.steps[t.to] {
				steps[word] |= bits
			}
		}
		return list
	}
	up, down := withRows(c.up[here]), withRows(c.down[here])
	return &exits{own: c.rows[here], up: up, down: down, steps: steps, found: make([]trunk, len(up)+len(down)), last: len(c.rows)}
}

// towards returns the links and the length of the path. The list holds until the next call.
func (e *exits) towards(there int) (links []trunk, hops int) {
	cost := e.own[there]
	if cost == unreachable {
		return nil, 0
	}
	isAsLast := there == e.last+1 && e.steps[there/64]&(1<<(there%64)) == 0
	e.last = there
	if isAsLast {
		return e.found, int(cost & hopsMask)
	}
	// After a downward link no upward one may follow; after an upward link, either.
	candidates, compared := e.down, uint8(hopsMask|climbs)
	if cost&climbs != 0 {
		candidates, compared = e.up, hopsMask
	}
	cost &= hopsMask
	found, count := e.found[:len(candidates)], 0
	for index := range candidates {
		if candidate := &candidates[index]; candidate.beyond[there]&compared == cost-1 {
			found[count] = candidate.trunk
			count++
		}
	}
	e.found = found[:count]
	return e.found, int(cost)
}
