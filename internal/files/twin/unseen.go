package twin

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/isrsim/isrsim/internal/files/topofile"
	"github.com/isrsim/isrsim/internal/ib/mad"
)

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
	for port := range b.graph.Ports {
		if err := b.addNodeBeyond(port); err != nil {
			return err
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
		for other := range near.Node.Links {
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
		what := fmt.Sprintf("%s, so %s leads to a silent node, taken to be a host, with %s", seen, near.LabName(), identity)
		if failed != nil && !b.unstable[near] && !b.passesErrors(*failed) {
			b.fault(at, what, "hung-agent", node.LabName())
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
