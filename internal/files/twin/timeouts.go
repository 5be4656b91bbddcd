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
	noCounters   = regexp.MustCompile(`(classportinfo|IB_GSI_PORT_COUNTERS\w*) query failed on .*, Lid (\d+) port (\d+)`)
	noDiagnetPMs = regexp.MustCompile(`"pmGetPortCounters (0x[0-9a-fA-F]+) (\d+)" failed`)
)

// readTimeouts finds the tools' warnings, which can be in a file of their own or within any output.
func (e *evidence) readTimeouts(s *section) {
	if !strings.Contains(s.content, "bad status") && !strings.Contains(s.content, " failed") && !strings.Contains(s.content, "can't reach") {
		return
	}
	before := len(e.timeouts)
	for at, line := range s.lines() {
		found := timeout{at: at}
		if !strings.Contains(line, "DR path") && !strings.Contains(line, " failed") {
			continue
		} else if parts := smpTimeout.FindStringSubmatch(line); parts != nil {
			found.route, found.attribute, found.port = parts[1], mad.Attribute(number(parts[2])), int(number(parts[3])&0xff)
		} else if parts := oldNodeInfo.FindStringSubmatch(line); parts != nil {
			found.route, found.attribute = parts[1], mad.AttrNodeInfo
		} else if parts := oldPortInfo.FindStringSubmatch(line); parts != nil {
			found.route, found.attribute, found.port = parts[1], mad.AttrPortInfo, portOf(parts[2])
		} else if parts := noCounters.FindStringSubmatch(line); parts != nil {
			found.lid, found.attribute, found.port = lidOf(parts[2]), mad.AttrPortCounters, portOf(parts[3])
			if parts[1] == "classportinfo" {
				found.attribute = mad.AttrClassPortInfo
			}
		} else if parts := noDiagnetPMs.FindStringSubmatch(line); parts != nil {
			found.lid, found.attribute, found.port = lidOf(parts[1]), mad.AttrPortCounters, portOf(parts[2])
		} else {
			continue
		}
		found.route = strings.Clone(found.route)
		e.timeouts = append(e.timeouts, found)
	}
	if count := len(e.timeouts) - before; count > 0 {
		s.gave = text.Count(count, "unanswered request")
	}
}

// follow returns the last port by which a directed route leaves a node, which is nil for the empty route.
func (b *builder) follow(route string) (out *topofile.Port, found bool) {
	if b.origin == nil {
		return nil, false
	}
	node := b.origin.Node
	for _, hop := range strings.Split(route, ",")[1:] {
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

// addUnresponsiveNodes puts a node wherever a link is up and nothing answers at its far end.
func (b *builder) addUnresponsiveNodes() error {
	for _, s := range b.timeouts {
		if s.route == "" || s.attribute != mad.AttrNodeInfo || s.at.refusal != nil {
			continue
		}
		switch out, found := b.follow(s.route); {
		case !found || out == nil:
			b.warnOfRoute(s)
		case out.Peer == nil:
			if err := b.addUnresponsiveNode(s.at, out, "NodeInfo on the route "+s.route+" timed out"); err != nil {
				return err
			}
		case !b.unresponsive[out.Peer.Node]:
			b.warn(s.at, "the route %s timed out here, but %s shows the node at its end; nothing is inferred", s.route, b.main.file)
		}
	}
	for _, node := range b.graph.Nodes {
		for _, port := range node.Ports() {
			if node.Switch && port.Number != 0 && port.Peer == nil && port.State > mad.PortDown {
				if err := b.addUnresponsiveNode(b.seenAt(port), port, "a port is "+port.State.String()+" with no node beyond it"); err != nil {
					return err
				}
			}
		}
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

// unresponsiveGUIDs starts the GUIDs that are made up for nodes which did not answer.
const unresponsiveGUIDs mad.GUID = 0x020000fffd000000

func (b *builder) addUnresponsiveNode(at place, near *topofile.Port, seen string) error {
	name := fmt.Sprintf("silent%d", len(b.unresponsive)+1)
	node := &topofile.Node{ID: name, Description: &name, PortCount: 1, GUID: unresponsiveGUIDs + mad.GUID(len(b.unresponsive))<<8}
	if near.Speed == 0 { // as the switch's other links
		for _, other := range near.Node.Links() {
			near.Speed = max(near.Speed, other.Speed)
		}
	}
	far, err := b.graph.Attach(near, node)
	if err != nil {
		return err
	}
	b.unresponsive[node], far.State, far.BestSpeed = true, near.State, near.BestSpeed
	identity := "a made-up GUID"
	if lid, lmc, count := b.lidsBehind(near); count > 1<<lmc {
		identity += fmt.Sprintf("; %d unknown LIDs are routed to it, so the real one may be a switch", count)
	} else if count > 0 {
		far.LID, far.LMC, b.byLID[lid] = lid, lmc, far
		identity = fmt.Sprintf("the LID %d that is routed there and %s", lid, identity)
		if index := slices.IndexFunc(b.addresses, func(a address) bool { return a.lid == lid }); index >= 0 && b.byGUID[b.addresses[index].guid] == nil {
			far.GUID = b.addresses[index].guid
			b.byGUID[far.GUID], identity = far, fmt.Sprintf("the LID %d that is routed there and its port GUID from %s", lid, b.addresses[index].at.file)
		}
	}
	b.later(func() {
		b.fault(at, fmt.Sprintf("%s, so %s leads to a silent node, taken to be a host, with %s", seen, b.graph.NameOfPort(near), identity), "hung-agent", b.graph.NameOf(node))
	})
	return nil
}

// lidsBehind counts the LIDs that no known port has and that a switch sends out of a port, and returns the first.
func (b *builder) lidsBehind(out *topofile.Port) (first mad.LID, lmc uint8, count int) {
	for lid, port := range b.routes[out.Node] {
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
	for _, s := range b.timeouts {
		if s.at.refusal != nil {
			continue
		} else if s.route == "" {
			b.inferHungCounters(s)
			continue
		}
		name := attributeNames[s.attribute]
		out, found := b.follow(s.route)
		if name == "" {
			continue
		} else if !found || out != nil && out.Peer == nil {
			b.warnOfRoute(s)
			continue
		}
		node := b.origin.Node
		if out != nil {
			node = out.Peer.Node
		}
		target := b.graph.NameOf(node)
		if s.attribute == mad.AttrPortInfo && node.Switch && s.port >= 1 && s.port <= node.PortCount {
			target = b.graph.NameOfPort(node.Port(s.port))
			if node.Port(s.port).State != 0 {
				b.warnOfOneLoss(s, target)
				continue
			}
		}
		if !b.unresponsive[node] && !b.passesErrors(s) {
			b.fault(s.at, fmt.Sprintf("%s on the route %s timed out", name, s.route), "hung-agent", target, "attribute="+name, "method=get")
		}
	}
}

func (b *builder) warnOfOneLoss(s timeout, target string) {
	b.warn(s.at, "%s did not answer here, but did in another run; nothing is inferred", target)
}

// passesErrors reports whether a link on the route has errors, which explain a lost request.
func (b *builder) passesErrors(s timeout) bool {
	for route := s.route; strings.Contains(route, ","); route = route[:strings.LastIndexByte(route, ',')] {
		if out, _ := b.follow(route); out != nil && b.badCable[out] {
			b.warn(s.at, "this request may have been lost on the link at %s, which has errors; nothing more is inferred", b.graph.NameOfPort(out))
			return true
		}
	}
	return false
}

func (b *builder) inferHungCounters(s timeout) {
	end := b.byLID[s.lid]
	switch {
	case s.lid == 0 || b.hungCounters[end]:
	case end == nil:
		b.warn(s.at, "no port of %s has the LID %d", b.main.file, s.lid)
	case b.unresponsive[end.Node]:
	case b.origin != nil && (b.cutOff(b.origin, end) || b.cutOff(end, b.origin)):
		// The tables or the ports' states explain it.
	case b.answered[end.Node.Mentioned(s.port)] || s.port == 0 && b.answered[end.Node.Mentioned(1)]:
		b.warnOfOneLoss(s, b.graph.NameOf(end.Node))
	case s.attribute == mad.AttrClassPortInfo:
		b.hungCounters[end] = true
		b.fault(s.at, fmt.Sprintf("LID %d did not answer a query for counters", s.lid), "hung-agent", b.graph.NameOf(end.Node), "class=pma")
	default:
		target := b.graph.NameOf(end.Node)
		if end.Node.Switch && s.port >= 1 && s.port <= end.Node.PortCount {
			target = b.graph.NameOfPort(end.Node.Port(s.port))
		}
		b.fault(s.at, fmt.Sprintf("LID %d did not give the counters of port %d", s.lid, s.port), "hung-agent", target, "attribute=PortCounters")
	}
}

// cutOff reports whether the known tables and states keep a packet from getting from one end port to another.
func (b *builder) cutOff(from, to *topofile.Port) bool {
	const hopLimit = 64
	at := from
	for hop := range hopLimit {
		out := at
		switch routes, known := b.routes[at.Node]; {
		case at.Node == to.Node:
			return false
		case !at.Node.Switch && hop > 0:
			return true
		case !at.Node.Switch:
		case !known:
			return false
		case int(to.LID) >= len(routes):
			return true
		default:
			out = at.Node.Mentioned(int(routes[to.LID]))
		}
		if out == nil || out.Peer == nil || out.State != 0 && out.State != mad.PortActive {
			return true
		}
		at = out.Peer
	}
	return true
}
