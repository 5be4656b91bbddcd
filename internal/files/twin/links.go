package twin

import (
	"cmp"
	"fmt"

	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/files/topofile"
	"github.com/isrsim/isrsim/internal/ib/mad"
)

// counterpart returns the main topology's port for one of another, or nil.
func (b *builder) counterpart(port *topofile.Port) *topofile.Port {
	end := b.byGUID[port.OwnGUID()]
	if end == nil && port.MadeUp() {
		end = b.byLID[port.EndPort().LID]
	}
	switch {
	case end == nil:
		return nil
	case !end.Node.Switch:
		return end
	case port.Number > end.Node.PortCount:
		return nil
	}
	return end.Node.Port(port.Number)
}

// compare takes from a further topology what the main one does not say, and tells where the two disagree.
func (b *builder) compare(other topology) {
	known, states := 0, 0
	for _, node := range other.graph.Nodes {
		if ports := node.Ports(); len(ports) > 0 && b.counterpart(ports[0]) != nil {
			known++
		}
	}
	if b.foreign(other.section, known, len(other.graph.Nodes), "node") {
		return
	}
	b.warnings = append(b.warnings, other.graph.Warnings...)
	reported := map[*topofile.Port]bool{}
	for _, node := range other.graph.Nodes {
		for _, theirs := range node.Ports() {
			at, ours := place{other.section, theirs.Line}, b.counterpart(theirs)
			if ours == nil {
				b.warn(at, "%s is not in %s, and is left out", theirs, b.main.file)
				break
			}
			if theirs.LID != 0 && ours.LID != 0 && theirs.LID != ours.LID {
				b.warn(at, "%s has LID %d here and %d at %s, which stands", ours, theirs.LID, ours.LID, b.seenAt(ours))
			}
			if reported[theirs] {
				continue
			}
			if difference := b.differenceOfLinks(ours, theirs); difference != "" {
				reported[theirs.Peer] = true
				b.warn(at, "%s %s at %s:%d, which stands", ours, difference, b.main.file, ours.Line)
				if ours.Peer == nil || theirs.Peer == nil {
					continue
				}
			}
			ours.BestSpeed, ours.Disabled = max(ours.BestSpeed, theirs.BestSpeed), ours.Disabled || theirs.Disabled
			ours.Width, ours.Speed = cmp.Or(ours.Width, theirs.Width), cmp.Or(ours.Speed, theirs.Speed)
			if ours.State == 0 && theirs.State != 0 {
				ours.State, b.stateAt[ours] = theirs.State, at
				states++
			} else if theirs.State != 0 && theirs.State != ours.State {
				b.warn(at, "%s is %s here and %s at %s, which stands", ours, theirs.State, ours.State, b.seenAt(ours))
			}
		}
	}
	other.gave = "a check of " + text.Count(known, "node")
	if states > 0 {
		other.gave = "the states of " + text.Count(states, "port")
	}
}

func (b *builder) differenceOfLinks(ours, theirs *topofile.Port) string {
	switch {
	case ours.Peer == nil && theirs.Peer == nil:
	case ours.Peer == nil:
		return fmt.Sprintf("is linked to %s here and to nothing", theirs.Peer)
	case theirs.Peer == nil:
		return fmt.Sprintf("is linked to nothing here and to %s", ours.Peer)
	case b.counterpart(theirs.Peer) != ours.Peer:
		return fmt.Sprintf("is linked to %s here and to %s", theirs.Peer, ours.Peer)
	case theirs.Width != 0 && ours.Width != 0 && theirs.Width != ours.Width, theirs.Speed != 0 && ours.Speed != 0 && theirs.Speed != ours.Speed:
		return fmt.Sprintf("runs at %s %s here and at %s %s", theirs.Width, theirs.Speed, ours.Width, ours.Speed)
	}
	return ""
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
