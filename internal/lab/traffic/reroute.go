package traffic

import (
	"slices"

	"github.com/isrsim/isrsim/internal/ib/fabric"
)

// spare has the slices of the calculation before, for the next to fill.
type spare struct {
	streams    []stream
	paths      []int32
	directions []direction
	// rewritten has for each direction the switch that it leads to, if its table has changed.
	rewritten []*fabric.Node
}

// followChanges is carryTraffic for a sweep, which rewrites a few tables at a time. It follows only the
// streams that those now send elsewhere. The streams keep their order, and so the sums their rounding:
// a lab that was loaded from a checkpoint has no paths to keep, and must count the same.
func (t *Traffic) followChanges() {
	if !t.routed {
		t.carryTraffic()
		return
	}
	all := &t.load
	all.spare.rewritten = all.spare.rewritten[:0]
	for i := range all.directions {
		all.spare.rewritten = append(all.spare.rewritten, nil)
		if node := all.directions[i].farNode; all.rewritten[node] {
			all.spare.rewritten[i] = node
		}
	}
	clear(all.rewritten)
	if !all.hold(all.streams, all.paths) {
		all.reroute()
		all.setRates(t.flows)
	}
}

func (all *load) reroute() {
	streams, paths := all.streams, all.paths
	all.streams, all.spare.streams = slices.Grow(all.spare.streams[:0], len(streams)), streams
	all.paths, all.spare.paths = slices.Grow(all.spare.paths[:0], len(paths)), paths
	clear(all.wanted)
	for len(streams) > 0 {
		// The streams of a bundle that was split stand or fall together.
		s, count := &streams[0], 1
		for s.origin != none && count < len(streams) && streams[count].origin == s.origin && streams[count].to == s.to {
			count++
		}
		switch {
		case all.hold(streams[:count], paths):
			all.keep(streams[:count], paths)
		case s.origin != none:
			all.routeBundle(s.flow, s.origin, s.to)
		default:
			all.routePair(s.flow, s.from, s.to, none)
		}
		streams = streams[count:]
	}
}

// hold reports that the rewritten tables still send streams along their paths.
func (all *load) hold(streams []stream, paths []int32) bool {
	for i := range streams {
		s := &streams[i]
		path, lid := paths[s.first:s.last], s.flow.lids[s.to]
		var in int32
		if s.bundle == none {
			in, path = path[0], path[1:]
		} else {
			in = all.bundles[s.bundle].members[0].direction
		}
		for _, out := range path {
			if node := all.spare.rewritten[in]; node != nil && node.Route(lid) != all.directions[out].number {
				return false
			}
			in = out
		}
		// The switch that has stopped a stream may have a way for it now.
		if all.spare.rewritten[in] != nil {
			return false
		}
	}
	return true
}

func (all *load) keep(streams []stream, paths []int32) {
	for _, s := range streams {
		first := int32(len(all.paths))
		all.paths = append(all.paths, paths[s.first:s.last]...)
		s.first, s.last = first, int32(len(all.paths))
		all.add(s)
	}
}
