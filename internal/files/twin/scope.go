package twin

import (
	"slices"
	"strings"

	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/files/topofile"
	"github.com/isrsim/isrsim/internal/ib/mad"
)

// history is the samples of one port, oldest first.
type history []*sample

// of returns the samples that have a counter. A short counter that is full says nothing beside its 64-bit twin.
func (h history) of(counter mad.Counter) history {
	h = slices.DeleteFunc(slices.Clone(h), func(one *sample) bool { return one.has&(1<<counter) == 0 })
	if counter < mad.CounterCount && slices.ContainsFunc(h, func(one *sample) bool { return one.values[counter] > counter.Max() }) {
		return slices.DeleteFunc(h, func(one *sample) bool { return one.values[counter] == counter.Max() })
	}
	return h
}

// scope is the nodes whose counters a run is known to have read.
type scope map[*topofile.Node]bool

// portWith returns the port with a number on the node that a port's or a node's GUID names, or nil.
func (b *builder) portWith(id portID) *topofile.Port {
	end := b.byGUID[id.guid]
	if node := b.nodes[id.guid]; end == nil && node != nil { // ibqueryerrors --counters prints an adapter's node GUID
		end = node.Mentioned(id.port)
	} else if end == nil {
		end = b.byGUID[id.guid+mad.GUID(id.port)]
	}
	return sibling(end, id.port)
}

func (b *builder) portOfSample(one *sample) *topofile.Port {
	if one.guid == 0 {
		return sibling(b.byLID[one.lid], one.port)
	}
	return b.portWith(portID{one.guid, one.port})
}

// sibling returns another port of an end port's node, or nil. On an adapter, 0 is the end port itself.
func sibling(end *topofile.Port, number int) *topofile.Port {
	switch {
	case end == nil || number > end.Node.PortCount:
		return nil
	case number == 0 && !end.Node.Switch:
		return end
	}
	return end.Node.Port(number)
}

// takeSamples sorts the counters by port. A port that a run has read and not listed gets a sample of zeros.
func (b *builder) takeSamples() {
	failures, reported := 0, 0
	for _, t := range b.timeouts {
		if t.route == "" {
			reported++
			b.countersFailed[b.nodeAt(t.lid)] = true
		}
	}
	delete(b.countersFailed, nil)
	for _, run := range b.counterRuns {
		if run.summary != nil {
			failures += run.summary.failures
		}
	}
	b.lostQueries = max(failures, reported)
	for _, run := range b.counterRuns {
		listed := b.takeRun(run)
		if run.summary == nil || run.refusal != nil {
			continue
		}
		if run.summary.failures > 0 && reported < failures {
			b.warn(run.start(), "%s failed, and the warnings that say which were not saved; ports that are not listed are taken as not read",
				text.Count(run.summary.failures, "request"))
			continue
		}
		b.scopes[run] = b.scopeOf(run, listed, run.summary.failures > 0 || reported > failures)
	}
	for port, h := range b.histories {
		last := h[len(h)-1].at.section
		for run, read := range b.scopes {
			// Zeros replace a value that was printed only if they are known to be newer.
			inOrder := compareTimes(run.section, last) < 0 || run.taken.dated == last.taken.dated && precedes(last, run.section, copyTime)
			if read[port.Node] && inOrder && !slices.ContainsFunc(h, func(one *sample) bool { return one.at.section == run.section }) {
				h = append(h, &sample{at: run.start(), has: run.summary.printed})
			}
		}
		slices.SortStableFunc(h, func(x, y *sample) int { return compareTimes(x.at.section, y.at.section) })
		b.histories[port] = h
	}
}

// takeRun returns the nodes that a run lists.
func (b *builder) takeRun(run *counterRun) scope {
	isSum := func(one *sample) bool { return one.port == mad.AllPorts }
	if sum := slices.IndexFunc(run.samples, isSum); sum >= 0 {
		b.warn(run.samples[sum].at, "this is a sum over ports, which belongs to no one port; use perfquery without -a")
		run.samples = slices.DeleteFunc(run.samples, isSum)
	}
	listed := scope{}
	gave := run.gave
	samples := usable(b, run.samples, "port", func(one *sample) (place, bool) { return one.at, b.portOfSample(one) != nil })
	for _, one := range samples {
		port := b.portOfSample(one)
		b.histories[port], listed[port.Node] = append(b.histories[port], one), true
	}
	if run.refusal != nil {
		return nil
	}
	run.gave = gave
	if len(samples) > 0 {
		run.gives("the counters of " + text.Count(len(samples), "port"))
	} else if run.summary != nil {
		run.gives("no port has errors")
	}
	if run.unmodelled != nil {
		b.infer(run.start(), "the lab takes no start value for "+strings.Join(run.unmodelled, ", "))
	}
	return listed
}

// scopeOf works out from its summary whether ibqueryerrors has read all nodes, all switches or all adapters.
// Otherwise only the nodes that it lists are known to have been read.
func (b *builder) scopeOf(run *counterRun, listed scope, mayHaveFailed bool) scope {
	type class struct{ nodes, ports, listed int }
	var switches, adapters class
	for _, node := range b.graph.Nodes {
		own, ports := &switches, node.PortCount
		if !node.Switch {
			own, ports = &adapters, node.LinkCount()
		}
		own.nodes, own.ports = own.nodes+1, own.ports+ports
		if listed[node] {
			own.listed++
		}
	}
	end := run.summary
	all := end.nodes == len(b.graph.Nodes)
	allSwitches := all || end.nodes == switches.nodes && adapters.listed == 0 && end.ports >= switches.ports
	allAdapters := all || end.nodes == adapters.nodes && switches.listed == 0 && end.ports == adapters.ports
	if end.nodes < len(b.graph.Nodes) && end.printed != 0 {
		b.warn(run.start(), "this run has read %d of the %d nodes, and says nothing of the others", end.nodes, len(b.graph.Nodes))
	}
	read := scope{}
	for _, node := range b.graph.Nodes {
		// A run that lists one port of an adapter may not have reached its other.
		within := node.Switch && (allSwitches || listed[node]) || !node.Switch && (allAdapters || listed[node] && node.LinkCount() == 1)
		failed := mayHaveFailed && b.countersFailed[node]
		if within && !failed {
			read[node] = true
		}
	}
	return read
}

// listUnreadCounters says for how many ports the zeros are filled in.
func (b *builder) listUnreadCounters() {
	read := scope{}
	for run, nodes := range b.scopes {
		for node := range nodes {
			read[node] = read[node] || run.summary.printed&errorCounters == errorCounters
		}
	}
	var unread []*topofile.Port
	for port := range b.graph.Ports {
		var has uint32
		for _, one := range b.histories[port] {
			has |= one.has
		}
		if port.Peer != nil && !read[port.Node] && has&errorCounters != errorCounters {
			unread = append(unread, port)
		}
	}
	if len(unread) > 0 {
		b.infer(b.seenAt(unread[0]), "no file has all the error counters of "+text.Count(len(unread), "port")+", so those that are not known start at 0")
	}
}
