package twin

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/files/topofile"
	"github.com/isrsim/isrsim/internal/ib/mad"
)

// timeout is a request that got no answer: an SMP on a directed route, or a query for counters by LID.
type timeout struct {
	at place
	// route starts with the 0 that tools print, and is "" for counters.
	route     string
	lid       mad.LID
	attribute mad.Attribute
	port      int
}

const directed = `DR path (?:slid \d+; dlid \d+; )?(0(?:,\d+)*)`

var (
	smpTimeout   = regexp.MustCompile(`umad \(` + directed + ` Attr (0x[0-9a-f]+):(\d+)\) bad status 110`)
	oldNodeInfo  = regexp.MustCompile(`NodeInfo on ` + directed + ` failed`)
	oldPortInfo  = regexp.MustCompile(`can't reach node ` + directed + ` port (\d+)`)
	noCounters   = regexp.MustCompile(`(\w+) query failed on .*?(?:, Lid (\d+))? port (\d+)$`)
	noDiagnetPMs = regexp.MustCompile(`"pmGetPortCounters (0x[0-9a-fA-F]+) (\d+)" failed`)
	noTableBlock = regexp.MustCompile(`^SubnGet\((LFT|MFT)\) failed .* Node GUID (0x[0-9a-f]+) .* AM (0x[0-9a-f]+)$`)
)

// tableBlock is a block of a switch's unicast table, or anyMulticastBlock.
type tableBlock struct {
	node  mad.GUID
	block int
}

const anyMulticastBlock = -1

// readMessages takes the tools' warnings, which can be in a file of their own or within any output.
func (e *evidence) readMessages(s *section, messages []topofile.Message) {
	before := len(e.timeouts) + len(e.failedBlocks)
	for _, message := range messages {
		at := place{s, s.before + message.Line}
		block := noTableBlock.FindStringSubmatch(message.Text)
		switch found, isTimeout := timeoutOf(at, message.Text); {
		case isTimeout:
			e.timeouts = append(e.timeouts, found)
		case block != nil && block[1] == "LFT":
			e.failedBlocks[tableBlock{mad.GUID(number(block[2])), countOf(block[3])}] = true
		case block != nil:
			e.failedBlocks[tableBlock{mad.GUID(number(block[2])), anyMulticastBlock}] = true
		case strings.HasSuffix(message.Text, "sminfo: iberror: failed: query"), strings.Contains(message.Text, "sminfo: iberror: failed: can't resolve sm port"):
			e.noSM = at
			s.gives("no SM answered")
		}
	}
	if count := len(e.timeouts) + len(e.failedBlocks) - before; count > 0 {
		s.gives(text.Count(count, "unanswered request"))
	}
}

// readDiagnetLog finds the queries that ibdiagnet 1 reports as failed.
func readDiagnetLog(e *evidence, s *section) error {
	for at, line := range s.lines() {
		if parts := noDiagnetPMs.FindStringSubmatch(line); parts != nil {
			e.timeouts = append(e.timeouts, timeout{at: at, lid: lidOf(parts[1]), attribute: mad.AttrPortCounters, port: portOf(parts[2])})
			s.gave = "unanswered requests"
		}
	}
	return nil
}

func timeoutOf(at place, message string) (timeout, bool) {
	if parts := smpTimeout.FindStringSubmatch(message); parts != nil {
		return timeout{at: at, route: parts[1], attribute: mad.Attribute(number(parts[2])), port: int(number(parts[3]) & 0xff)}, true
	}
	if parts := oldNodeInfo.FindStringSubmatch(message); parts != nil {
		return timeout{at: at, route: parts[1], attribute: mad.AttrNodeInfo}, true
	}
	if parts := oldPortInfo.FindStringSubmatch(message); parts != nil {
		return timeout{at: at, route: parts[1], attribute: mad.AttrPortInfo, port: portOf(parts[2])}, true
	}
	parts := noCounters.FindStringSubmatch(message)
	if parts == nil {
		return timeout{}, false
	}
	// The detail counters are optional, so a failure to read them has no attribute here and leads to no fault.
	return timeout{at: at, lid: lidOf(parts[2]), attribute: counterAttributes[parts[1]], port: portOf(parts[3])}, true
}

var counterAttributes = map[string]mad.Attribute{
	"classportinfo": mad.AttrClassPortInfo, "IB_GSI_PORT_COUNTERS": mad.AttrPortCounters, "IB_GSI_PORT_COUNTERS_EXT": mad.AttrPortCountersExtended,
}

// originOf returns the port that a tool ran on: the one that its own output names, or else the main topology's.
func (b *builder) originOf(s *section) *topofile.Port {
	for _, t := range b.topologies {
		if t.section == s && t.rank == rankDump && b.byGUID[t.graph.OriginPort] != nil {
			return b.byGUID[t.graph.OriginPort]
		}
	}
	return b.origin
}

// follow returns the last port by which a directed route leaves a node, which is nil for the empty route.
func (b *builder) follow(t timeout) (out *topofile.Port, found bool) {
	origin := b.originOf(t.at.section)
	if origin == nil || t.route == "" {
		return nil, false
	}
	node := origin.Node
	for _, hop := range strings.Split(t.route, ",")[1:] {
		if out != nil {
			if out.Peer == nil || !out.Peer.Node.Switch {
				return nil, false
			}
			node = out.Peer.Node
		}
		if number := portOf(hop); number >= 1 && number <= node.PortCount {
			out = node.Port(number)
		} else {
			return nil, false
		}
	}
	return out, true
}

// addUnseenNodes puts a node wherever a link is known to have been up, and no file shows its far end.
func (b *builder) addUnseenNodes() error {
	for _, t := range b.timeouts {
		if t.route == "" || t.attribute != mad.AttrNodeInfo || t.at.refusal != nil {
			continue
		}
		switch out, found := b.follow(t); {
		case !found || out == nil:
			b.warnOfRoute(t)
		case out.Peer == nil && out.State == mad.PortDown:
			b.warn(t.at, "the route %s timed out here, but %s shows its last link down; nothing is inferred", t.route, b.seenAt(out))
		case out.Peer == nil:
			seen := "NodeInfo on the route " + t.route + " timed out"
			if err := b.addUnseenNode(t.at, out, seen, &t); err != nil {
				return err
			}
		case !b.unseen[out.Peer.Node]:
			b.warn(t.at, "the route %s timed out here, but another file shows the node at its end; nothing is inferred", t.route)
		}
	}
	for _, node := range b.graph.Nodes {
		for _, port := range node.Ports() {
			if err := b.addNodeBeyond(port); err != nil {
				return err
			}
		}
	}
	return nil
}

// addNodeBeyond is for a switch port without a link in any topology, whose state or counters show one.
func (b *builder) addNodeBeyond(port *topofile.Port) error {
	if !port.Node.Switch || port.Number == 0 || port.Peer != nil {
		return nil
	}
	first, last := b.histories[port].rising(mad.LinkDowned)
	switch at := b.seenAt(port); {
	case port.State > mad.PortDown && port.Unanswered:
		return b.addUnseenNode(at, port, "a port is "+port.State.String()+" with no node beyond it", &timeout{at: at})
	case port.State > mad.PortDown:
		b.warn(at, "this port is %s, and the listing may have stopped short of the node beyond it; the twin has a healthy host there", port.State)
		return b.addUnseenNode(at, port, "a port is "+port.State.String()+" at the edge of what was listed", nil)
	case last != nil && last.values[mad.LinkDowned] > first.values[mad.LinkDowned]+1 && !port.Disabled:
		port.State = 0
		return b.addUnseenNode(last.at, port, "a link that no topology has keeps going down", nil)
	}
	return nil
}

func (b *builder) warnOfRoute(s timeout) {
	if b.origin == nil {
		b.warn(s.at, "the route %s cannot be followed, since no file says where the tool ran; add the output of plain ibnetdiscover", s.route)
	} else {
		b.warn(s.at, "the route %s leads nowhere in %s; it was taken on another host or another fabric", s.route, b.main.file)
	}
}

// unseenGUIDs starts the GUIDs that are made up for nodes which no file shows.
const unseenGUIDs mad.GUID = 0x020000fffd000000

// addUnseenNode adds a host, which hangs if a request to it has failed.
func (b *builder) addUnseenNode(at place, near *topofile.Port, seen string, failed *timeout) error {
	name := fmt.Sprintf("silent%d", len(b.unseen)+1)
	if failed == nil {
		name = fmt.Sprintf("unseen%d", len(b.unseen)+1)
	}
	node := &topofile.Node{ID: name, Description: &name, PortCount: 1, GUID: unseenGUIDs + mad.GUID(len(b.unseen))<<8}
	if near.Speed == 0 { // as the switch's other links
		for _, other := range near.Node.Links() {
			near.Speed = max(near.Speed, other.Speed)
		}
	}
	far, err := b.graph.Attach(near, node)
	if err != nil {
		return err
	}
	b.unseen[node], far.State, far.BestSpeed = true, near.State, near.BestSpeed
	identity := "a made-up GUID"
	if lid, lmc, count := b.lidsBehind(near); count > 1<<lmc {
		identity += fmt.Sprintf("; %d unknown LIDs are routed to it, so the real one may be a switch", count)
	} else if count > 0 {
		far.LID, far.LMC = lid, lmc
		identity = fmt.Sprintf("the LID %d that is routed there and %s", lid, identity)
		if index := slices.IndexFunc(b.addresses, func(a address) bool { return a.lid == lid }); index >= 0 && b.byGUID[b.addresses[index].guid] == nil {
			far.GUID = b.addresses[index].guid
			identity = fmt.Sprintf("the LID %d that is routed there and its port GUID from %s", lid, b.addresses[index].at.file)
		}
	}
	b.indexNode(node)
	b.later(func() {
		what := fmt.Sprintf("%s, so %s leads to a silent node, taken to be a host, with %s", seen, b.graph.NameOfPort(near), identity)
		if failed != nil && !b.unstable[near] && !b.passesErrors(*failed) {
			b.fault(at, what, "hung-agent", b.graph.NameOf(node))
		} else {
			b.infer(at, strings.Replace(what, "a silent node", "a node", 1))
		}
	})
	return nil
}

// lidsBehind counts the LIDs that no known port has and that a switch sends out of a port, and returns the first.
func (b *builder) lidsBehind(out *topofile.Port) (first mad.LID, lmc uint8, count int) {
	for lid, port := range cmp.Or(b.routes[out.Node], &table{}).routes {
		if int(port) == out.Number && lid != 0 && b.byLID[mad.LID(lid)] == nil {
			first, count = cmp.Or(first, mad.LID(lid)), count+1
		}
	}
	if b.origin != nil && first%(1<<b.origin.LMC) == 0 {
		lmc = b.origin.LMC
	}
	return first, lmc, count
}

var attributeNames = map[mad.Attribute]string{mad.AttrNodeDescription: "NodeDescription", mad.AttrSwitchInfo: "SwitchInfo", mad.AttrPortInfo: "PortInfo"}

// inferHungAgents is for nodes that answered some requests and not others.
func (b *builder) inferHungAgents() {
	proven := b.provenPorts()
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
	name, target := attributeNames[t.attribute], b.graph.NameOf(node)
	if t.attribute == mad.AttrPortInfo && node.Switch && t.port >= 1 && t.port <= node.PortCount {
		port := node.Port(t.port)
		target = b.graph.NameOfPort(port)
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
			b.warn(t.at, "this request may have been lost on the link at %s, which has errors; nothing more is inferred", b.graph.NameOfPort(out))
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
		if !slices.ContainsFunc(failed, func(run *counterRun) bool { return !b.scopes[run][end.Node] }) {
			there, _ := b.path(b.origin, end)
			back, _ := b.path(end, b.origin)
			for _, port := range slices.Concat(there, back) {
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
	there, arrives := b.path(b.origin, end)
	back, returns := b.path(end, b.origin)
	if !arrives || !returns {
		return false
	}
	for _, port := range slices.Concat(there, back) {
		// No other query takes an adapter's own link. If only one node has failed, a trunk that carries only its LID is hardly the cause.
		needed := port
		if port.Peer == end || len(b.countersFailed) == 1 {
			needed = port.EndPort()
		}
		if b.unstable[port] || b.hasDropped(port) || proven != nil && (port != end || end.Node.Switch) && !proven[needed] {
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
	target, port := b.graph.NameOf(end.Node), end.Node.Mentioned(max(t.port, 1))
	onePort := end.Node.Switch && t.attribute != mad.AttrClassPortInfo && port != nil && t.port != 0
	// The tool asks first for ClassPortInfo, so a switch that fails only now is within reach.
	inReach := onePort && proven != nil
	switch {
	case b.unseen[end.Node], t.port == mad.AllPorts:
	case b.hasAnswered(port, t.attribute), b.wasReadCleanly(end.Node, t, onePort):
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
			target = b.graph.NameOfPort(port)
		}
		name := "PortCounters"
		if t.attribute == mad.AttrPortCountersExtended {
			name += "Extended"
		}
		b.fault(t.at, fmt.Sprintf("LID %d did not give the counters of port %d", t.lid, t.port), "hung-agent", target, "attribute="+name)
	}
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
	there, _ := b.path(b.origin, end)
	back, _ := b.path(end, b.origin)
	return slices.ContainsFunc(slices.Concat(there, back), func(port *topofile.Port) bool { return b.unstable[port] })
}

// hasAnswered reports that some run has read an attribute of a port. A chip that has the extended counters is asked for its data in those.
func (b *builder) hasAnswered(port *topofile.Port, attribute mad.Attribute) bool {
	return slices.ContainsFunc(b.histories[port], func(one *sample) bool {
		return one.has&errorCounters != 0 || attribute != mad.AttrPortCounters || !b.graph.ModelOf(port.Node).ExtendedCounters
	})
}
