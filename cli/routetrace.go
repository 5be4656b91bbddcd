package cli

import (
	"fmt"

	"github.com/isrsim/isrsim/cli/internal/probe"
	"github.com/isrsim/isrsim/internal/mad"
	"github.com/isrsim/isrsim/internal/text"
)

func (s survey) trace(from, to mad.LID) error {
	var at *probe.Port
	for port := range s.ports {
		if at == nil && port.Owns(from) {
			at = port
		}
	}
	if at == nil {
		return fmt.Errorf("no port that can be reached has LID %d; netdiscover nodes lists them", from)
	}
	visited := map[*probe.Node]bool{}
	for hop := 1; !at.Owns(to); hop++ {
		if visited[at.Node] {
			return fmt.Errorf("the route comes back to %s, and loops", s.name(at))
		}
		visited[at.Node] = true
		out, err := s.wayOut(at, to, hop == 1)
		if err != nil {
			return err
		}
		s.linef("%2d  %s  to  %s  (lid %d, %v %v)", hop, s.name(out), s.name(out.Peer), out.Peer.LID(), out.Info.WidthActive(), out.Info.Speed())
		at = out.Peer
	}
	s.linef("LID %d reaches LID %d in %s", from, to, text.Count(len(visited), "hop"))
	return nil
}

// wayOut returns the port by which a packet leaves the node that it has come to.
func (s survey) wayOut(at *probe.Port, to mad.LID, first bool) (*probe.Port, error) {
	out, node := at, at.Node
	if node.IsSwitch() {
		info, err := s.prober.Directed(node.Route, mad.AttrSwitchInfo, 0)
		number := mad.NoRoute
		if err == nil && to <= mad.SwitchInfo(info).LinearTop() {
			var block []byte
			if block, err = s.prober.Directed(node.Route, mad.AttrLinearTable, uint32(to/mad.LinearBlockSize)); err == nil {
				number = block[to%mad.LinearBlockSize]
			}
		}
		if err != nil {
			return nil, fmt.Errorf("the forwarding table of %s cannot be read: %w", s.name(node.Ports[0]), err)
		}
		if number == 0 || int(number) >= len(node.Ports) {
			return nil, fmt.Errorf("%s has no route to LID %d", s.name(node.Ports[0]), to)
		}
		out = node.Ports[number]
	} else if !first {
		return nil, fmt.Errorf("the route ends at %s, which does not have LID %d", s.name(at), to)
	}
	switch {
	case out.Trouble != nil:
		return nil, fmt.Errorf("the route leaves by %s: %w", s.name(out), out.Trouble)
	case out.Info.State() != mad.PortActive || out.Peer == nil:
		return nil, fmt.Errorf("the route leaves by %s, which is %v", s.name(out), out.Info.State())
	}
	return out, nil
}
