package twin

import (
	"fmt"
	"slices"

	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/files/topofile"
	"github.com/isrsim/isrsim/internal/ib/mad"
)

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

// noteSightings records what a topology says of each port. A dump does not list a port without a link.
func (b *builder) noteSightings(t topology) {
	states := 0
	for _, node := range t.graph.Nodes {
		var own *topofile.Node
		for theirs := range node.Ports {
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
			b.listed[t.section] = append(b.listed[t.section], listedSwitch{own, place{t.section, node.Line}, node.LinkCount()})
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
			missing := s.node.LinkCount() - s.links
			for number := 1; number <= s.node.PortCount && (missing <= 1 || missing < s.links); number++ {
				port := s.node.Port(number)
				if !asked[port] && !slices.ContainsFunc(b.sightings[port], func(seen sighting) bool { return seen.at.section == t.section }) {
					b.sightings[port] = append(b.sightings[port], sighting{at: s.at})
				}
			}
		}
	}
}

// settleLink gives each end one state out of all that were seen.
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
		b.later(func() { b.inferFlap(port, seen[down].at, port.LabName()+" has no link here") })
	case staysDown && port.Peer != nil:
		b.wentDown[port], b.wentDown[port.Peer] = true, true
		b.later(func() { b.takeDown(port, seen[down].at) })
	}
}

// inferFlap is for a link that has no fault yet which drops it.
func (b *builder) inferFlap(port *topofile.Port, at place, seen string) {
	if !b.unstable[port] {
		b.faultOfLink(at, seen+", and another file shows the link up, so it flaps at a period that is not known", "flapping-link", port)
	}
}

// faultOfLink is for a fault by which the link loses packets.
func (b *builder) faultOfLink(at place, seen, kind string, port *topofile.Port, settings ...string) {
	b.unstable[port], b.unstable[port.Peer] = true, true
	b.fault(at, seen, kind, port.LabName(), settings...)
}

// takeDown keeps a link that has gone down as a cable that is out of its socket, or as a broken midplane link.
func (b *builder) takeDown(port *topofile.Port, at place) {
	name := port.LabName()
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
	for port := range b.graph.Ports {
		if port.Peer == nil || !port.IsFirstEnd() {
			continue
		}
		best := max(port.BestSpeed, port.Peer.BestSpeed)
		port.BestSpeed, port.Peer.BestSpeed = best, best
		narrow := port.Width == mad.Width1X
		if narrow {
			port.Width, port.Peer.Width = mad.Width4X, mad.Width4X
		}
		b.later(func() { b.explainRate(port, narrow) })
	}
}

func (b *builder) explainRate(port *topofile.Port, narrow bool) {
	width, speed := port.BestRate()
	if narrow {
		b.fault(b.seenAt(port), "a link is 1X", "dead-lanes", port.LabName(), "lanes=1")
	}
	if port.Speed != 0 && port.Speed != speed || port.Width != 0 && port.Width != width {
		cause := "its cable carries no more, until it is replaced"
		if !port.HasSocket() {
			cause = "its midplane trace carries no more"
		}
		b.infer(b.seenAt(port), fmt.Sprintf("%s runs at %s %s and its ends can do %s %s, so %s", port.LabName(), port.Width, port.Speed, width, speed, cause))
	}
}

// takeStates settles the state of each port, and keeps it.
func (b *builder) takeStates() {
	var assumed []*topofile.Port
	hasLIDs := b.lids() != nil
	for _, node := range b.graph.Nodes {
		running := b.running(node)
		for port := range node.Ports {
			switch {
			case port.Disabled && b.chips[node.GUID] != nil:
				b.chips[node.GUID].Port(port.Number).Disabled = true
			case port.State != 0:
			case port.Number == 0 && port.LID != 0:
				port.State = mad.PortActive
			case port.Peer == nil:
			case port.Peer.State != 0:
				port.State = port.Peer.State
			case b.isAddressed(port) && b.isAddressed(port.Peer):
				port.State, assumed = mad.PortActive, append(assumed, port)
			case hasLIDs:
				port.State = mad.PortInit
			}
			switch port.State {
			case mad.PortActive:
				running.Active = append(running.Active, port.Number)
			case mad.PortArmed:
				running.Armed = append(running.Armed, port.Number)
			case mad.PortInit:
				running.Init = append(running.Init, port.Number)
			}
		}
	}
	if len(assumed) > 0 {
		b.infer(b.seenAt(assumed[0]), fmt.Sprintf("no file gives the state of %s with a LID at both ends, so they are Active", text.Count(len(assumed), "link")))
	}
}

func (b *builder) isAddressed(port *topofile.Port) bool {
	return port.EndPort().LID != 0 || b.unseen[port.Node]
}

// carries reports whether packets cross a port's link.
func (b *builder) carries(port *topofile.Port) bool {
	return port.Peer != nil && port.State == mad.PortActive && port.Peer.State == mad.PortActive
}
