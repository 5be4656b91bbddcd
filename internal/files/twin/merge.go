package twin

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/files/topofile"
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

// merge adds to the main topology the nodes and links that only a further one has, and tells where the two contradict each other.
func (b *builder) merge(other topology) error {
	known := 0
	for _, node := range other.graph.Nodes {
		if port := node.Identified(); port != nil && b.counterpart(port) != nil {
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
		for theirs := range node.Ports {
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
		queue = slices.AppendSeq(queue, node.Links)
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
			queue = slices.AppendSeq(queue, theirs.Peer.Node.Links)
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
	for own := range node.Ports {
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
