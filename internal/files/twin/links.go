package twin

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/files/topofile"
	"github.com/isrsim/isrsim/internal/ib/mad"
)

// counterpart returns the main topology's port for one of another, or nil.
func (b *builder) counterpart(port *topofile.Port) *topofile.Port {
	end := b.byGUID[port.OwnGUID()]
	if node := b.nodes[port.OwnGUID()]; end == nil && node != nil { // iblinkinfo -l of OFED 1.x gives an adapter's node GUID
		end = node.Mentioned(port.Number)
	}
	if end == nil && port.MadeUp() {
		end = b.byLID[port.EndPort().LID]
	}
	switch {
	case end == nil:
		return nil
	case !end.Node.Switch && port.Node.Switch:
		return nil
	case !end.Node.Switch:
		return end
	case port.Number > end.Node.PortCount && end.Node.Recorded():
		return nil
	}
	end.Node.PortCount = max(end.Node.PortCount, port.Number)
	return end.Node.Port(port.Number)
}

// sighting is what one file says of a port's link.
type sighting struct {
	at place
	up bool
	// state is 0 if the file does not say.
	state    mad.PortState
	disabled bool
}

// sightingsOf returns those of both ends of a port's link, oldest first and one for each file.
func (b *builder) sightingsOf(port *topofile.Port) []sighting {
	all := slices.Concat(b.sightings[port], b.sightings[port.Peer])
	slices.SortStableFunc(all, func(x, y sighting) int { return compareTimes(x.at.section, y.at.section) })
	return slices.CompactFunc(all, func(x, y sighting) bool { return x.at.section == y.at.section && x.up == y.up })
}

// merge adds to the main topology the nodes and links that only a further one has, and tells where the two contradict each other.
func (b *builder) merge(other topology) error {
	known := 0
	for _, node := range other.graph.Nodes {
		if ports := node.Ports(); len(ports) > 0 && !ports[0].MadeUp() && b.counterpart(ports[0]) != nil {
			known++
		}
	}
	if b.foreign(other.section, known, len(other.graph.Nodes), "node") {
		return nil
	}
	if precedes(other.section, b.main.section, sittingTime) {
		other.gives("not used: it is over an hour older than " + b.main.file)
		return nil
	}
	b.warnings = append(b.warnings, other.graph.Warnings...)
	added, err := b.addLinks(other)
	if err != nil {
		return err
	}
	reported := map[*topofile.Port]bool{}
	for _, node := range other.graph.Nodes {
		for _, theirs := range node.Ports() {
			at, ours := place{other.section, theirs.Line}, b.counterpart(theirs)
			if ours == nil {
				b.warn(at, "no link leads from %s to a node of %s, so it is left out", theirs, b.main.file)
				break
			}
			if theirs.LID != 0 && ours.LID != 0 && theirs.LID != ours.LID {
				b.warn(at, "%s has LID %d here and %d at %s, which stands", ours, theirs.LID, ours.LID, b.seenAt(ours))
			} else if ours.LID == 0 && ours == ours.EndPort() && theirs.LID != 0 && b.byLID[theirs.LID] == nil {
				ours.LID, ours.LMC = theirs.LID, theirs.LMC
				b.claim(ours)
			}
			if difference := b.differenceOfLinks(ours, theirs); difference != "" && !reported[theirs] {
				reported[theirs.Peer] = true
				b.warn(at, "%s %s at %s:%d, which stands", ours, difference, b.main.file, ours.Line)
			}
			ours.BestSpeed, ours.Unanswered = max(ours.BestSpeed, theirs.BestSpeed), ours.Unanswered || theirs.Unanswered
			ours.Width, ours.Speed = cmp.Or(ours.Width, theirs.Width), cmp.Or(ours.Speed, theirs.Speed)
		}
	}
	b.compared = append(b.compared, other)
	other.gives("a check of " + text.Count(known, "node"))
	if added > 0 {
		other.gives(text.Count(added, "further link"))
	}
	return nil
}

// addLinks works outwards from the nodes that both topologies have.
func (b *builder) addLinks(other topology) (added int, err error) {
	var queue []*topofile.Port
	for _, node := range other.graph.Nodes {
		queue = append(queue, node.Links()...)
	}
	for ; len(queue) > 0; queue = queue[1:] {
		theirs := queue[0]
		near, far := b.counterpart(theirs), b.counterpart(theirs.Peer)
		if near != nil && near.Peer != nil && far == nil && near.Peer.MadeUp() && !theirs.Peer.MadeUp() {
			b.identify(near.Peer, theirs.Peer)
		}
		if near == nil || near.Peer != nil || near == far || far != nil && far.Peer != nil {
			continue
		}
		if far == nil {
			far, err = b.adopt(theirs.Peer)
			if far == nil {
				continue
			}
			queue = append(queue, theirs.Peer.Node.Links()...)
		}
		if err := cmp.Or(err, b.graph.Link(near, far, theirs)); err != nil {
			return added, err
		}
		b.stateAt[near], b.stateAt[far] = place{other.section, theirs.Line}, place{other.section, theirs.Line}
		added++
	}
	return added, nil
}

// identify gives a port that a listing showed only by its LID the GUIDs that another topology has for it.
func (b *builder) identify(ours, theirs *topofile.Port) {
	if ours.Node.Switch != theirs.Node.Switch || ours.Number != theirs.Number || b.nodes[theirs.Node.GUID] != nil {
		return
	}
	delete(b.nodes, ours.Node.GUID)
	delete(b.byGUID, ours.OwnGUID())
	ours.Node.GUID, ours.Node.ID, ours.GUID = theirs.Node.GUID, theirs.Node.ID, theirs.GUID
	b.indexNode(ours.Node)
}

// adopt adds a port of another topology, with its node if that is new too. It returns nil if the port cannot be.
func (b *builder) adopt(theirs *topofile.Port) (_ *topofile.Port, err error) {
	node := b.nodes[theirs.Node.GUID]
	if node == nil {
		node, err = b.graph.Adopt(theirs.Node)
	} else if node.Switch || theirs.Node.Switch || node.Mentioned(theirs.Number) != nil {
		return nil, nil
	}
	port := node.Port(theirs.Number)
	port.GUID, port.LID, port.LMC = theirs.GUID, theirs.LID, theirs.LMC
	for _, own := range node.Ports() {
		if owner := b.byLID[own.LID]; owner != nil && owner != own {
			own.LID = 0
		}
	}
	b.indexNode(node)
	return port, err
}

func (b *builder) differenceOfLinks(ours, theirs *topofile.Port) string {
	switch {
	case theirs.Peer == nil || ours.Peer == nil:
	case b.counterpart(theirs.Peer) != ours.Peer && !theirs.Peer.MadeUp():
		return fmt.Sprintf("is linked to %s here and to %s", theirs.Peer, ours.Peer)
	case theirs.Width != 0 && ours.Width != 0 && theirs.Width != ours.Width, theirs.Speed != 0 && ours.Speed != 0 && theirs.Speed != ours.Speed:
		return fmt.Sprintf("runs at %s %s here and at %s %s", theirs.Width, theirs.Speed, ours.Width, ours.Speed)
	}
	return ""
}

// noteSightings records what a topology says of each port. A dump does not list a port without a link.
func (b *builder) noteSightings(t topology) {
	states := 0
	for _, node := range t.graph.Nodes {
		var own *topofile.Node
		for _, theirs := range node.Ports() {
			ours := b.counterpart(theirs)
			if ours == nil {
				continue
			}
			own = ours.Node
			if theirs.State != 0 {
				states++
			}
			at := place{t.section, theirs.Line}
			if theirs.State != 0 || theirs.Peer != nil {
				b.sightings[ours] = append(b.sightings[ours], sighting{at, theirs.State != mad.PortDown, theirs.State, theirs.Disabled})
			} else if t.rank == rankPortRows && theirs.Number != 0 {
				b.unlinked = append(b.unlinked, unlinkedPort{ours, at})
			}
		}
		if own != nil && own.Switch && t.rank == rankDump && !t.graph.Partial {
			b.listed[t.section] = append(b.listed[t.section], listedSwitch{own, place{t.section, node.Line}, len(node.Links())})
		}
	}
	if states > 0 && t.section != b.main.section {
		t.gives("the states of " + text.Count(states, "port"))
	}
}

// unlinkedPort is a row of ibnetdiscover -p that has no far end.
type unlinkedPort struct {
	port *topofile.Port
	at   place
}

// listedSwitch is a switch in a dump that has all links which the tool could follow.
type listedSwitch struct {
	node  *topofile.Node
	at    place
	links int
}

// noteAbsences takes a link that such a topology lacks for one that was down, unless the node beyond it was asked in vain.
// A switch that lacks many of its links is rather where a scan with a limit of hops has stopped.
func (b *builder) noteAbsences() {
	asked := map[*topofile.Port]bool{}
	for _, t := range b.timeouts {
		if out, _ := b.follow(t); out != nil && t.attribute == mad.AttrNodeInfo {
			asked[out], asked[out.Peer] = true, true
		}
	}
	for _, row := range b.unlinked {
		if !asked[row.port] {
			b.sightings[row.port] = append(b.sightings[row.port], sighting{at: row.at})
		}
	}
	for _, t := range b.compared {
		for _, s := range b.listed[t.section] {
			missing := len(s.node.Links()) - s.links
			for number := 1; number <= s.node.PortCount && (missing <= 1 || missing < s.links); number++ {
				port := s.node.Port(number)
				if !asked[port] && !slices.ContainsFunc(b.sightings[port], func(seen sighting) bool { return seen.at.section == t.section }) {
					b.sightings[port] = append(b.sightings[port], sighting{at: s.at})
				}
			}
		}
	}
}

// settleLinks gives each port one state out of all that were seen.
func (b *builder) settleLinks() {
	done := map[*topofile.Port]bool{}
	for _, node := range b.graph.Nodes {
		for _, port := range node.Ports() {
			if !done[port] {
				done[port.Peer] = true
				b.settleLink(port)
			}
		}
	}
}

func (b *builder) settleLink(port *topofile.Port) {
	seen := b.sightingsOf(port)
	if len(seen) == 0 {
		return
	}
	last := seen[len(seen)-1]
	seen = slices.DeleteFunc(seen, func(s sighting) bool { return precedes(s.at.section, last.at.section, sittingTime) })
	down := slices.IndexFunc(seen, func(s sighting) bool { return !s.up })
	// A link that is down in the last two files, and in none before it was up, has not come back.
	staysDown := down >= 0 && !slices.ContainsFunc(seen[down:], func(s sighting) bool { return s.up }) && (down == 0 || len(seen)-down > 1 || last.disabled)
	flaps := down >= 0 && !staysDown && port.Peer != nil
	for _, end := range []*topofile.Port{port, port.Peer} {
		if end == nil {
			continue
		}
		end.State, end.Disabled = 0, false
		own := b.sightings[end]
		slices.SortStableFunc(own, func(x, y sighting) int { return compareTimes(x.at.section, y.at.section) })
		for _, s := range own {
			if s.state != 0 && (!flaps || s.state > max(end.State, mad.PortDown)) {
				end.State, end.Disabled, b.stateAt[end] = s.state, s.disabled, s.at
			}
		}
		if staysDown {
			end.State = mad.PortDown
		}
	}
	switch {
	case flaps:
		b.flapping = append(b.flapping, flap{port, seen[down].at})
	case staysDown && port.Peer != nil:
		b.wentDown[port], b.wentDown[port.Peer] = true, true
		b.later(func() { b.takeDown(port, seen[down].at) })
	}
}

// flap is a link that one file shows up, with the place at which another shows it down.
type flap struct {
	port *topofile.Port
	down place
}

// inferFlap is for a link that has no fault yet which drops it.
func (b *builder) inferFlap(port *topofile.Port, at place, seen string) {
	if !b.unstable[port] {
		b.unstable[port], b.unstable[port.Peer] = true, true
		b.fault(at, seen+", and another file shows the link up, so it flaps at a period that is not known", "flapping-link", b.graph.NameOfPort(port))
	}
}

// takeDown keeps a link that has gone down as a cable that is out of its socket, or as a broken midplane link.
func (b *builder) takeDown(port *topofile.Port, at place) {
	name := b.graph.NameOfPort(port)
	if port.Disabled || port.Peer.Disabled {
		return
	}
	for index, cable := range b.lab.Cables {
		if cable.From == name || cable.To == name {
			b.lab.Cables[index].Loose = [2]bool{cable.From == name, cable.To == name}
			b.infer(at, name+" has gone down and stayed so, so its cable is out of that socket")
			return
		}
	}
	port.Disabled = true
	b.infer(at, name+" has gone down and stayed so, so it is disabled")
}

// inferSlowLinks gives each link that is below what its ends can do a cause which a repair takes away.
func (b *builder) inferSlowLinks() {
	done := map[*topofile.Port]bool{}
	for _, node := range b.graph.Nodes {
		for _, port := range node.Links() {
			if done[port] {
				continue
			}
			best := max(port.BestSpeed, port.Peer.BestSpeed)
			done[port.Peer], port.BestSpeed, port.Peer.BestSpeed = true, best, best
			narrow := port.Width == mad.Width1X
			if narrow {
				port.Width, port.Peer.Width = mad.Width4X, mad.Width4X
			}
			b.later(func() { b.explainRate(port, narrow) })
		}
	}
}

func (b *builder) explainRate(port *topofile.Port, narrow bool) {
	width, speed := b.graph.BestRate(port)
	if narrow {
		b.fault(b.seenAt(port), "a link is 1X", "dead-lanes", b.graph.NameOfPort(port), "lanes=1")
	}
	if port.Speed != 0 && port.Speed != speed || port.Width != 0 && port.Width != width {
		cause := "its cable carries no more, until it is replaced"
		if !b.graph.HasSocket(port) {
			cause = "its midplane trace carries no more"
		}
		b.infer(b.seenAt(port), fmt.Sprintf("%s runs at %s %s and its ends can do %s %s, so %s", b.graph.NameOfPort(port), port.Width, port.Speed, width, speed, cause))
	}
}
