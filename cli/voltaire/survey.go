package voltaire

import (
	"fmt"
	"strings"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/cli"
	"github.com/isrsim/isrsim/cli/voltaire/internal/probe"
	"github.com/isrsim/isrsim/internal/base/text"
)

// survey is the fabric as a utility has just found it.
type survey struct {
	*cli.Call
	sw     *chassis.Chassis
	prober *probe.Prober
	nodes  []*probe.Node
}

func surveying(body func(survey) error) cli.TaskBody {
	return utility(func(c *cli.Call, sw *chassis.Chassis, prober *probe.Prober) (err error) {
		s := survey{Call: c, sw: sw, prober: prober}
		s.nodes, err = prober.Discover(func(port *probe.Port) { c.Linef("Warning: %s: %v", s.name(port), port.Trouble) })
		if err != nil {
			return err
		}
		return body(s)
	})
}

// name places a port of this chassis by slot and panel label, and any other by its node's description.
func (s survey) name(port *probe.Port) string {
	if place := s.sw.Locate(port.Node.Info.NodeGUID(), port.Number); place != "" {
		place = local(s.sw, place)
		if !strings.Contains(place, "/") && port.Number != 0 {
			return "port " + place
		}
		return place
	}
	if port.Number == 0 {
		return fmt.Sprintf("%q %v", port.Node.Description, port.Node.Info.NodeGUID())
	}
	return fmt.Sprintf("%q %v port %d", port.Node.Description, port.Node.Info.NodeGUID(), port.Number)
}

func (s survey) ports(yield func(*probe.Port) bool) {
	for _, node := range s.nodes {
		for port := range node.Physical {
			if !yield(port) {
				return
			}
		}
	}
}

// links yields one end of each link, which is the end nearer to this switch.
func (s survey) links(yield func(*probe.Port) bool) {
	seen := map[*probe.Port]bool{}
	for port := range s.ports {
		if port.Peer == nil || seen[port] || port.Info == nil || port.Peer.Info == nil {
			continue
		}
		seen[port.Peer] = true
		if !yield(port) {
			return
		}
	}
}

func (s survey) find(item chassis.Item) *probe.Port {
	for _, node := range s.nodes {
		if number := int(item.Port.Number()); node.Info.NodeGUID() == item.Chip.Identity.NodeGUID && number < len(node.Ports) {
			return node.Ports[number]
		}
	}
	return nil
}

func (s survey) summarise(format string, args ...any) {
	switches, links := 0, 0
	for _, node := range s.nodes {
		if node.IsSwitch() {
			switches++
		}
	}
	for range s.links {
		links++
	}
	s.Linef("%s, %s, %s%s", text.Count(switches, "switch chip"), text.Count(len(s.nodes)-switches, "adapter"), text.Count(links, "link"), fmt.Sprintf(format, args...))
}
