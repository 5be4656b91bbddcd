package twin

import (
	"fmt"
	"slices"
	"strings"

	"github.com/isrsim/isrsim/internal/files/topofile"
	"github.com/isrsim/isrsim/internal/ib/mad"
)

var attributeNames = map[mad.Attribute]string{mad.AttrNodeDescription: "NodeDescription", mad.AttrSwitchInfo: "SwitchInfo", mad.AttrPortInfo: "PortInfo"}

// inferHungAgents is for nodes that answered some requests and not others.
func (b *builder) inferHungAgents() {
	proven := b.provenPorts()
	for port := range b.graph.Ports {
		isTrunk := port.Node.Switch && port.Peer != nil && port.Peer.Node.Switch
		b.hasLossyTrunk = b.hasLossyTrunk || isTrunk && (b.mayLose(port) || !b.carries(port))
	}
	for _, t := range b.timeouts {
		switch {
		case t.at.refusal != nil:
		case t.route == "":
			b.inferHungCounters(t, proven)
		case attributeNames[t.attribute] != "":
			b.inferHungAttribute(t)
		}
	}
}

func (b *builder) inferHungAttribute(t timeout) {
	out, found := b.follow(t)
	if !found || out != nil && out.Peer == nil {
		b.warnOfRoute(t)
		return
	}
	node := b.originOf(t.at.section).Node
	if out != nil {
		node = out.Peer.Node
	}
	name, target := attributeNames[t.attribute], node.LabName()
	if t.attribute == mad.AttrPortInfo && node.Switch && t.port >= 1 && t.port <= node.PortCount {
		port := node.Port(t.port)
		target = port.LabName()
		if slices.ContainsFunc(b.sightings[port], func(seen sighting) bool { return seen.state != 0 }) {
			b.warnOfOneLoss(t, target)
			return
		}
	}
	if !b.unseen[node] && !b.passesErrors(t) {
		b.fault(t.at, fmt.Sprintf("%s on the route %s timed out", name, t.route), "hung-agent", target, "attribute="+name, "method=get")
	}
}

func (b *builder) warnOfOneLoss(t timeout, target string) {
	b.warn(t.at, "%s did not answer here, but did in another run; nothing is inferred", target)
}

// passesErrors reports whether a link on the route has errors or has gone down, which explains a lost request.
func (b *builder) passesErrors(t timeout) bool {
	for ; strings.Contains(t.route, ","); t.route = t.route[:strings.LastIndexByte(t.route, ',')] {
		if out, _ := b.follow(t); out != nil && (b.unstable[out] || b.wentDown[out]) {
			b.warn(t.at, "this request may have been lost on the link at %s, which has errors; nothing more is inferred", out.LabName())
			return true
		}
	}
	return false
}

// provenPorts returns the ports, and the switches by their port 0, that carried the queries to nodes which answered in every run that had failures.
// It is nil if there is no such run, or one that may be such does not say what it has read.
func (b *builder) provenPorts() map[*topofile.Port]bool {
	var failed []*counterRun
	counted := 0
	for _, run := range b.counterRuns {
		if run.summary == nil && run.kind == "ibqueryerrors" {
			return nil
		}
		if run.summary != nil && run.summary.failures > 0 {
			failed, counted = append(failed, run), counted+run.summary.failures
		}
	}
	if failed == nil || counted < b.lostQueries || b.origin == nil {
		return nil
	}
	proven := map[*topofile.Port]bool{}
	for _, end := range b.byLID {
		if end != nil && !slices.ContainsFunc(failed, func(run *counterRun) bool { return !b.scopes[run][end.Node] }) {
			way, _ := b.roundTrip(end)
			for _, port := range way {
				proven[port], proven[port.EndPort()] = true, true
			}
		}
	}
	return proven
}

// isOwnFailure reports that a query by LID failed at its node, and not on the way: the way is free, and other queries have taken it.
func (b *builder) isOwnFailure(end *topofile.Port, proven map[*topofile.Port]bool) bool {
	if b.origin == nil {
		return len(b.countersFailed) == 1
	}
	way, returns := b.roundTrip(end)
	if !returns || b.mayHaveStrayed(end) {
		return false
	}
	for _, port := range way {
		// No other query takes an adapter's own link. If only one node has failed, a trunk that carries only its LID is hardly the cause.
		needed := port
		if port.Peer == end || len(b.countersFailed) == 1 {
			needed = port.EndPort()
		}
		if b.mayLose(port) || proven != nil && (port != end || end.Node.Switch) && !proven[needed] {
			return false
		}
	}
	return proven != nil || len(b.countersFailed) == 1 && !end.Node.Switch
}

func (b *builder) inferHungCounters(t timeout, proven map[*topofile.Port]bool) {
	end := b.byLID[t.lid]
	if t.lid == 0 || t.attribute == 0 || b.hungCounters[end] {
		return
	}
	if end == nil {
		b.warn(t.at, "no port of %s has the LID %d", b.main.file, t.lid)
		return
	}
	target, port := end.Node.LabName(), end.Node.Mentioned(max(t.port, 1))
	onePort := end.Node.Switch && t.attribute != mad.AttrClassPortInfo && port != nil && t.port != 0
	// The tool asks first for ClassPortInfo, so a switch that fails only now is within reach.
	inReach := onePort && proven != nil
	switch {
	case b.unseen[end.Node], t.port == mad.AllPorts:
	case b.hasAnswered(port, t.attribute), t.attribute == mad.AttrClassPortInfo && b.hasSamples(end.Node), b.wasReadCleanly(end.Node, t, onePort):
		b.hungCounters[end] = t.attribute == mad.AttrClassPortInfo
		b.warnOfOneLoss(t, target)
	case (!inReach || b.crossesUnstable(end)) && !b.isOwnFailure(end, proven):
		b.hungCounters[end] = true
		b.infer(t.at, fmt.Sprintf("LID %d gave no counters, but the query may have been lost on the way, so %s has no fault", t.lid, target))
	case t.attribute == mad.AttrClassPortInfo:
		b.hungCounters[end] = true
		b.fault(t.at, fmt.Sprintf("LID %d did not answer a query for counters", t.lid), "hung-agent", target, "class=pma")
	default:
		if onePort {
			target = port.LabName()
		}
		name := "PortCounters"
		if t.attribute == mad.AttrPortCountersExtended {
			name += "Extended"
		}
		b.fault(t.at, fmt.Sprintf("LID %d did not give the counters of port %d", t.lid, t.port), "hung-agent", target, "attribute="+name)
	}
}

func (b *builder) mayLose(port *topofile.Port) bool { return b.unstable[port] || b.hasDropped(port) }

// mayHaveStrayed reports that the real way to an end port or back may cross a link that loses packets, since the twin's own is partly filled in.
func (b *builder) mayHaveStrayed(end *topofile.Port) bool {
	isGuessed := func(from, to *topofile.Port) bool {
		way, _ := b.path(from, to)
		return slices.ContainsFunc(way, func(out *topofile.Port) bool {
			return out.Node.Switch && out.Peer.Node.Switch && b.routes[out.Node].lacks(to.LID)
		})
	}
	return b.hasLossyTrunk && (isGuessed(b.origin, end) || isGuessed(end, b.origin))
}

// hasDropped reports that a link went down between two samples, or has discarded packets for an adapter that it was down to.
// Without an SM, such a link stays in Init.
func (b *builder) hasDropped(port *topofile.Port) bool {
	first, last := b.histories[port].rising(mad.LinkDowned)
	if last == nil {
		return false
	}
	discards := port.Peer != nil && !port.Peer.Node.Switch && last.values[mad.LinkDowned] > 0 && last.values[mad.XmitDiscards] > 0
	return discards || last.values[mad.LinkDowned] > first.values[mad.LinkDowned]
}

// wasReadCleanly reports that a run without any failure has read a node after a time-out. For one lost query, a run before it is enough.
func (b *builder) wasReadCleanly(node *topofile.Node, t timeout, once bool) bool {
	for run, read := range b.scopes {
		if read[node] && run.summary.failures == 0 && run.summary.printed != 0 && (once || precedes(t.at.section, run.section, copyTime)) {
			return true
		}
	}
	return false
}

func (b *builder) crossesUnstable(end *topofile.Port) bool {
	way, _ := b.roundTrip(end)
	return slices.ContainsFunc(way, func(port *topofile.Port) bool { return b.unstable[port] })
}

// hasAnswered reports that some run has read an attribute of a port. A chip that has the extended counters is asked for its data in those.
func (b *builder) hasAnswered(port *topofile.Port, attribute mad.Attribute) bool {
	return slices.ContainsFunc(b.histories[port], func(one *sample) bool {
		return one.has&errorCounters != 0 || attribute != mad.AttrPortCounters || !port.Node.Model().ExtendedCounters
	})
}

// hasSamples reports that some run has listed a port of a node, whose agent has therefore answered.
func (b *builder) hasSamples(node *topofile.Node) bool {
	return slices.ContainsFunc(slices.Collect(node.Ports), func(port *topofile.Port) bool { return b.histories[port] != nil })
}
