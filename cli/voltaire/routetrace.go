package voltaire

import (
	"fmt"
	"slices"
	"strings"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/cli"
	"github.com/isrsim/isrsim/cli/voltaire/internal/probe"
	"github.com/isrsim/isrsim/internal/base/suggest"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/ib/names"
)

// routeEnd is one end of a route: an address, or else a name.
type routeEnd struct {
	names.Address
	name string
}

func endParam(name, help string) *cli.Param[routeEnd] {
	lid := cli.Number[mad.LID](name, "", 1, mad.LastUnicastLID)
	return &cli.Param[routeEnd]{
		Name: name, Help: help + ": a LID, a GUID, a host's or switch's name, or a port's description",
		Parse: func(sw *chassis.Chassis, word string) (end routeEnd, err error) {
			end.LID, err = lid.Parse(sw, word)
			switch {
			case err == nil, strings.Trim(word, "-0123456789") == "":
			case names.IsAddress(word):
				end.Address, err = names.ParseAddress(word)
			default:
				end.name, err = word, nil
			}
			return end, err
		},
	}
}

func (s survey) traceBetween(from, to routeEnd) error {
	source, err := s.lidOf(from)
	if err != nil {
		return err
	}
	destination, err := s.lidOf(to)
	if err != nil {
		return err
	}
	return s.trace(source, destination)
}

// lidOf looks an end up in the fabric. A whole description counts for more than its first word.
func (s survey) lidOf(end routeEnd) (mad.LID, error) {
	if end.LID != 0 {
		return end.LID, nil
	}
	descriptions := s.sw.Config().PortDescriptions
	place := func(port *probe.Port) string { return local(s.sw, s.sw.Locate(port.Node.Info.NodeGUID(), port.Number)) }
	firstWord := func(port *probe.Port) string {
		word, _, _ := strings.Cut(port.Node.Description, " ")
		return word
	}
	is := func(name string) bool { return end.name != "" && strings.EqualFold(name, end.name) }
	var known []string
	for _, matches := range []func(*probe.Port) bool{
		func(p *probe.Port) bool {
			guid := p.Node.Info.NodeGUID()
			return end.GUID != 0 && (end.GUID == guid || end.GUID == p.GUID) || is(p.Node.Description) || is(local(s.sw, s.sw.Locate(guid, 0)))
		},
		func(p *probe.Port) bool {
			return p.Peer != nil && (is(place(p.Peer)) || is(descriptions[place(p.Peer)]))
		},
		func(p *probe.Port) bool { known = append(known, firstWord(p)); return is(firstWord(p)) },
	} {
		var found []*probe.Port
		for port := range s.ports {
			isNew := len(found) == 0 || found[len(found)-1].Node != port.Node // a node's ports come together
			if port.Info != nil && matches(port) && isNew {
				found = append(found, port)
			}
		}
		switch {
		case len(found) > 1:
			return 0, fmt.Errorf("%d nodes go by that name, such as %s and %s; give a LID or a GUID", len(found), s.name(found[0]), s.name(found[1]))
		case len(found) == 1 && found[0].LID() == 0:
			return 0, fmt.Errorf("%s has no LID; no subnet manager has set it up", s.name(found[0]))
		case len(found) == 1:
			return found[0].LID(), nil
		}
	}
	if end.GUID != 0 {
		return 0, fmt.Errorf("no node that can be reached has the GUID %v; netdiscover nodes lists them", end.GUID)
	}
	return 0, suggest.Unknown("node within reach", end.name, slices.Values(known))
}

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
		s.Linef("%2d  %s  to  %s  (lid %d, %v %v)", hop, s.name(out), s.name(out.Peer), out.Peer.LID(), out.Info.WidthActive(), out.Info.Speed())
		at = out.Peer
	}
	s.Linef("LID %d reaches LID %d in %s", from, to, text.Count(len(visited), "hop"))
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
			block, err = s.prober.Directed(node.Route, mad.AttrLinearTable, uint32(to/mad.LinearBlockSize))
			if err == nil {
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
