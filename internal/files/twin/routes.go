package twin

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/files/topofile"
	"github.com/isrsim/isrsim/internal/ib/mad"
)

// takeTables lays each switch's tables over each other, the later above.
func (b *builder) takeTables() {
	for _, t := range b.tables {
		b.lastTables[t.guid] = t
	}
	isSwitch := func(t *table) (place, bool) { return t.at, b.byGUID[t.guid] != nil && b.byGUID[t.guid].Node.Switch }
	for _, t := range usable(b, b.tables, "table", isSwitch) {
		end := b.byGUID[t.guid]
		b.forgetUnreadBlocks(t, end)
		// A table that sends another LID to its own switch is from before the LIDs changed.
		own := 1 + slices.Index(t.routes[min(1, len(t.routes)):], 0)
		if own > 0 && end.LID != 0 && b.byLID[mad.LID(own)] != end {
			b.warn(t.at, "this table has the switch at LID %d, and %s has it at %d; they are from different times", own, b.main.file, end.LID)
		} else if own > 0 && end.LID == 0 && b.byLID[mad.LID(own)] == nil {
			end.LID, b.byLID[mad.LID(own)] = mad.LID(own), end
		}
		earlier := b.routes[end.Node]
		if changed := t.layOver(earlier); changed != nil {
			b.warn(t.at, "this table differs from that of the same switch at %s; this later one stands", earlier.at)
			b.forgetRoutes(changed, t.at.section)
		}
		b.routes[end.Node] = t
	}
}

// forgetRoutes is for LIDs that an SM has routed anew. Old and new entries together can make a loop that the fabric never had.
func (b *builder) forgetRoutes(lids []int, except *section) {
	for _, t := range b.routes {
		for _, lid := range lids {
			if port, _ := t.route(mad.LID(lid)); port != mad.NoRoute && t.at.section != except {
				t.forget(lid, lid+1)
			}
		}
	}
}

// layOver takes from an earlier table, which may be nil, what this one does not know. It returns the LIDs on which they differ.
func (t *table) layOver(earlier *table) (changed []int) {
	if earlier == nil || t.isEmpty() {
		return nil
	}
	t.grow(len(earlier.routes) - 1)
	for lid, port := range earlier.routes {
		if !t.known[lid] {
			t.routes[lid], t.known[lid] = port, earlier.known[lid]
		}
		if earlier.known[lid] && t.routes[lid] != port {
			changed = append(changed, lid)
		}
	}
	return changed
}

// isEmpty reports a switch whose LinearFDBTop is 0, which no range that is asked for can look like.
func (t *table) isEmpty() bool { return t.ranged && t.last == 0 }

// forgetUnreadBlocks finds the blocks whose read has failed. dump_fts then prints what its buffer
// holds: zeros, or the block before. It says so only on its standard error, which may be lost.
func (b *builder) forgetUnreadBlocks(t *table, end *topofile.Port) {
	var before [mad.LinearBlockSize]uint8
	printed := slices.Clone(t.routes)
	for start := t.first &^ (mad.LinearBlockSize - 1); t.fromDiags && start < len(printed); start += mad.LinearBlockSize {
		from, to := max(start, t.first), min(start+mad.LinearBlockSize, len(printed))
		if from >= to {
			return
		}
		// The buffer's entries below a range's start were not printed, and may be anything.
		block, skip := printed[from:to], from-start
		compared := min(max(skip, t.first-(start-mad.LinearBlockSize)), to-start)
		if start <= t.first {
			compared = skip
		}
		stale := compared < to-start && bytes.Equal(printed[start+compared:to], before[compared:to-start])
		copy(before[skip:], block)
		if stale && slices.Contains(t.known[from:to], true) && (b.failedBlocks[tableBlock{end.Node.GUID, start / mad.LinearBlockSize}] || b.isImplausible(t, end, from, to)) {
			t.forget(from, to)
			b.warn(t.at, "the read of LIDs %d to %d of this table failed, and the tool printed old bytes in their place; they are taken as not known", from, to-1)
		}
	}
}

// isImplausible reports entries that no SM would have set: one that keeps another's LID for the switch itself or gives it to the
// wrong adapter, or one that sends the switch's own adapters away. A table that is empty all through has been lost, and is plausible.
func (b *builder) isImplausible(t *table, end *topofile.Port, from, to int) bool {
	if !slices.ContainsFunc(t.routes, func(port uint8) bool { return port != mad.NoRoute }) {
		return false
	}
	for lid := from; lid < to; lid++ {
		owner, number := b.byLID[mad.LID(lid)], int(t.routes[lid])
		if lid == 0 && number == 0 {
			return true
		}
		if owner == nil || !t.known[lid] {
			continue
		}
		out, edge := end.Node.Mentioned(number), edgeOf(owner)
		local := edge != nil && edge.Node == end.Node
		if local && edge != out || !local && (out == nil || out.Peer == nil || !out.Peer.Node.Switch) {
			return true
		}
		if !local && edge != nil && b.leadsBack(out, mad.LID(lid)) {
			return true
		}
	}
	return false
}

// leadsBack reports whether the switch beyond a port sends a LID straight back.
func (b *builder) leadsBack(out *topofile.Port, lid mad.LID) bool {
	number, known := b.lastTables[out.Peer.Node.GUID].route(lid)
	next := out.Peer.Node.Mentioned(int(number))
	return known && next != nil && next.Peer != nil && next.Peer.Node == out.Node
}

// edgeOf returns the switch port that delivers to an end port, or nil.
func edgeOf(end *topofile.Port) *topofile.Port {
	switch {
	case end.Node.Switch:
		return end
	case end.Peer != nil && end.Peer.Node.Switch:
		return end.Peer
	default:
		return nil
	}
}

// forgetOutdatedRoutes drops the entries that disagree with the topology only because a link changed between the two.
func (b *builder) forgetOutdatedRoutes() {
	var tables []*table
	for _, node := range b.graph.Nodes {
		t := b.routes[node]
		if t == nil {
			continue
		}
		if t.isEmpty() && node.Port(0).LID != 0 && slices.ContainsFunc(slices.Collect(node.Links), b.carries) {
			b.warn(t.at, "a switch that an SM has set up has a table, so the read of its SwitchInfo must have failed; this table is taken as not known")
			delete(b.routes, node)
			continue
		}
		tables = append(tables, t)
		b.forgetRoutesToDeadPorts(node, t)
	}
	for _, lid := range b.lids() {
		end := b.byLID[lid]
		edge := edgeOf(end)
		if edge == nil || end != edge && !b.carries(edge) {
			continue
		}
		if !isUnrouted(tables, lid) || len(tables) < 2 && !b.unstable[edge] {
			continue
		}
		// An SM routes a port before it makes it Active, so this one was away when the tables were read.
		if own := edge.EndPort().LID; end != edge && !isUnrouted(tables, own) && !precedes(tables[0].at.section, b.seenAt(edge).section, sittingTime) {
			b.inferFlap(edge, tables[0].at, fmt.Sprintf("no table has LID %d", lid))
		}
		for _, t := range tables {
			t.forget(int(lid), int(lid)+1)
		}
	}
}

// isUnrouted reports that no table has a route to a LID, though one that is in use has room for it.
func isUnrouted(tables []*table, lid mad.LID) bool {
	inUse := false
	for _, t := range tables {
		port, known := t.route(lid)
		if port != mad.NoRoute {
			return false
		}
		inUse = inUse || known && t.entries > 0
	}
	return inUse
}

// forgetRoutesToDeadPorts keeps a route into a link that is down only if the two are known to have held at the same time.
func (b *builder) forgetRoutesToDeadPorts(node *topofile.Node, t *table) {
	dead := map[int][]int{}
	for lid, number := range t.routes {
		end := b.byLID[mad.LID(lid)]
		if end == nil || number == 0 || !t.known[lid] {
			continue
		}
		if number == mad.NoRoute {
			b.deadEnds = true
		} else if out := node.Mentioned(int(number)); out == nil || out.Peer != end && !b.carries(out) {
			b.deadEnds, dead[int(number)] = true, append(dead[int(number)], lid)
		}
	}
	for number := range node.PortCount + 1 {
		lids := dead[number]
		if lids == nil || b.noSM.section != nil || slices.ContainsFunc(lids, func(lid int) bool { return b.countersFailed[b.nodeAt(mad.LID(lid))] }) {
			continue
		}
		before, after := false, false
		for _, seen := range b.sightingsOf(node.Port(number)) {
			if !seen.up || seen.state != 0 && seen.state != mad.PortActive {
				before = before || !precedes(t.at.section, seen.at.section, copyTime)
				after = after || !precedes(seen.at.section, t.at.section, copyTime)
			}
		}
		// An SM that runs leaves no route into a dead port, so then the link was up in between.
		smRan := len(b.managers)+len(b.groups) > 0
		if before && after && !smRan && !b.hasDropped(node.Port(number)) {
			continue
		}
		b.warn(t.at, "this table sends %s to port %d, which was not Active at another time; their routes are taken as not known. "+
			"To show that both held at once, add the output of sminfo and ibqueryerrors", text.Count(len(lids), "LID"), number)
		b.forgetRoutes(lids, nil)
	}
}

// roundTrip is path there and back from the port that the tools ran on.
func (b *builder) roundTrip(end *topofile.Port) (ports []*topofile.Port, returns bool) {
	there, arrives := b.path(b.origin, end)
	back, returns := b.path(end, b.origin)
	return slices.Concat(there, back), arrives && returns
}

// path returns the ports by which a packet leaves on its way from one end port to another, and whether it arrives.
func (b *builder) path(from, to *topofile.Port) (ports []*topofile.Port, arrives bool) {
	const hopLimit = 64
	at := from
	for hop := range hopLimit {
		out := at
		if at.Node.Switch {
			number, _ := b.routes[at.Node].route(to.LID)
			out = at.Node.Mentioned(int(number))
		}
		switch {
		case at == to || out == to:
			return ports, true
		case hop > 0 && !at.Node.Switch, out == nil, !b.carries(out):
			return ports, false
		}
		at, ports = out.Peer, append(ports, out)
	}
	return ports, false
}
