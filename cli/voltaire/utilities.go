package voltaire

import (
	"fmt"
	"slices"
	"strings"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/cli"
	"github.com/isrsim/isrsim/cli/voltaire/internal/probe"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/ib/mad"
)

func utilityCommands() []cli.Command {
	from, to := endParam("from", "The sender"), endParam("to", "The receiver")
	return []cli.Command{
		{Mode: utilitiesMode, Syntax: "netdiscover", Help: "List every switch chip of the fabric with its links", Basis: cli.Assumed, Task: surveying(survey.listLinks)},
		{Mode: utilitiesMode, Syntax: "netdiscover nodes", Help: "List every node of the fabric", Task: surveying(survey.listNodes)},
		{
			Mode: utilitiesMode, Syntax: "port-verify", Help: "Check the state, width, speed and error counters of every port", Basis: cli.Assumed,
			Task: surveying(survey.verifyPorts),
		},
		{
			Mode: utilitiesMode, Syntax: "width-check", Help: "Find links that are narrower or slower than both ends can be", Basis: cli.Assumed,
			Task: surveying(survey.checkWidths),
		},
		{Mode: utilitiesMode, Syntax: "error-find", Help: "List every error counter of the fabric that is not zero", Basis: cli.Assumed, Task: surveying(survey.findErrors)},
		{Mode: utilitiesMode, Syntax: "zero-counters", Help: "Reset the counters of every port of the fabric", Basis: cli.Assumed, Task: surveying(survey.zeroCounters), Acts: true},
		{
			Mode: utilitiesMode, Syntax: "route-trace <from> <to>", Params: cli.Params{from, to}, Help: "Follow the forwarding tables from one node to another",
			Task: surveying(func(s survey) error { return s.traceBetween(from.Of(s.Call), to.Of(s.Call)) }),
		},
		{
			Mode: topMode, Syntax: "neighbors show [<ports>]", Params: cli.Params{portsParam}, Help: "Show what answers at the far end of each link",
			Task: surveying(survey.listNeighbors),
		},
	}
}

func (s survey) listNodes() error {
	list := s.Table("GUID", "Type", "LID", "Hops", "Place", "Description")
	for _, node := range s.nodes {
		first := node.Ports[slices.IndexFunc(node.Ports, func(port *probe.Port) bool { return port != nil })]
		list.Row(node.Info.NodeGUID().String(), node.Info.NodeType().String(), decimal(first.LID()), decimal(len(node.Route)),
			local(s.sw, s.sw.Locate(node.Info.NodeGUID(), 0)), node.Description)
	}
	s.summarise("")
	return nil
}

func (s survey) listLinks() error {
	for _, node := range s.nodes {
		if !node.IsSwitch() {
			continue
		}
		place := local(s.sw, s.sw.Locate(node.Info.NodeGUID(), 0))
		s.Linef("Switch %v lid %d %q%s", node.Info.NodeGUID(), node.Ports[0].LID(), node.Description, either(place == "", "", " at "+place))
		list := s.Table()
		for port := range node.Physical {
			if !port.Up() {
				continue
			}
			far, lid := "no answer", ""
			if port.Peer != nil {
				far, lid = s.name(port.Peer), fmt.Sprint("lid ", port.Peer.LID())
			}
			list.Row(fmt.Sprintf("  [%d]", port.Number), either(place == "", "", s.name(port)),
				port.Info.WidthActive().String(), port.Info.Speed().String(), port.Info.State().String(), lid, far)
		}
		s.Linef("")
	}
	s.summarise("")
	return nil
}

func (s survey) listNeighbors() error {
	list := s.Table("Port", "GUID", "Far port", "LID", "Type", "Description")
	for _, item := range chosenPorts(s.Call, s.sw) {
		switch port := s.find(item); {
		case port == nil || !port.Up():
		case port.Peer == nil:
			list.Row(local(s.sw, item.Name), "no answer")
		default:
			far := port.Peer
			list.Row(local(s.sw, item.Name), far.Node.Info.NodeGUID().String(), decimal(far.Number), decimal(far.LID()),
				far.Node.Info.NodeType().String(), far.Node.Description)
		}
	}
	list.OrElse("None of these ports has a link that can be reached.")
	return nil
}

// shortfalls says how a link falls short of what its two ends support.
func shortfalls(port *probe.Port) (found []string) {
	near, far := port.Info, port.Peer.Info
	note := func(active, best fmt.Stringer, enabled bool) {
		found = append(found, fmt.Sprintf("runs at %v, though both ends support %v%s", active, best, either(enabled, "", " (a port setting limits it)")))
	}
	if best := (near.WidthSupported() & far.WidthSupported()).Widest(); near.WidthActive().Lanes() < best.Lanes() {
		note(near.WidthActive(), best, near.WidthEnabled()&far.WidthEnabled()&best != 0)
	}
	if best := (near.SpeedSupported() & far.SpeedSupported()).Fastest(); near.Speed() < best {
		note(near.Speed(), best, near.SpeedEnabled()&far.SpeedEnabled()&best != 0)
	}
	return found
}

func (s survey) reportShortfalls() (problems int) {
	for port := range s.links {
		for _, shortfall := range shortfalls(port) {
			s.Linef("%s to %s: %s", s.name(port), s.name(port.Peer), shortfall)
			problems++
		}
	}
	return problems
}

func (s survey) checkWidths() error {
	problems := s.reportShortfalls()
	// A link that could not be read has not been found good.
	for port := range s.ports {
		if port.Trouble != nil {
			problems++
		}
	}
	s.summarise(": %s", text.Count(problems, "problem"))
	return nil
}

// eachCounters reads or resets every port's counters, and returns how many nodes
// failed. A node that fails once is given up, so that its time-outs do not add up.
func (s survey) eachCounters(reset bool, each func(*probe.Port, mad.PortCounters)) (failed int) {
	for _, node := range s.nodes {
		for port := range node.Physical {
			counters, err := s.prober.Counters(port.LID(), port.Number, reset)
			if err != nil {
				s.Linef("Warning: %s: no counters: %v", s.name(port), err)
				failed++
				break
			}
			each(port, counters)
		}
	}
	return failed
}

// errorCounters lists those error counters that matter, as name=value.
func errorCounters(value func(mad.Counter) uint64, matters func(mad.Counter, uint64) bool) string {
	var listed []string
	for counter := range mad.XmitData {
		if n := value(counter); n > 0 && matters(counter, n) {
			listed = append(listed, fmt.Sprintf("%v=%d%s", counter, n, either(n == counter.Max(), "(full)", "")))
		}
	}
	return strings.Join(listed, " ")
}

func anyCount(mad.Counter, uint64) bool { return true }

func (s survey) reportErrors(matters func(mad.Counter, uint64) bool) (ports, unread int) {
	unread = s.eachCounters(false, func(port *probe.Port, counters mad.PortCounters) {
		listed := errorCounters(counters.Value, matters)
		if listed == "" {
			return
		}
		ports++
		if port.Peer != nil {
			listed += ", linked to " + s.name(port.Peer)
		}
		s.Linef("%s (lid %d): %s", s.name(port), port.LID(), listed)
	})
	return ports, unread
}

func (s survey) findErrors() error {
	ports, unread := s.reportErrors(anyCount)
	s.summarise(": %s with errors, %s not read", text.Count(ports, "port"), text.Count(unread, "node"))
	return nil
}

func (s survey) zeroCounters() error {
	s.Record()
	ports := 0
	failed := s.eachCounters(true, func(*probe.Port, mad.PortCounters) { ports++ })
	s.summarise(": %s reset", text.Count(ports, "port"))
	if failed > 0 {
		return fmt.Errorf("the counters of %s were not reset", text.Count(failed, "node"))
	}
	return nil
}

func (s survey) verifyPorts() error {
	problems := 0
	for port := range s.ports {
		switch {
		case port.Trouble != nil:
		case port.Info.PhysState() == mad.PhysDisabled:
			s.Linef("%s: disabled", s.name(port))
		case port.Up() && port.Info.State() != mad.PortActive:
			s.Linef("%s: the link is up, but the port is in %v and not Active", s.name(port), port.Info.State())
		default:
			continue
		}
		problems++
	}
	// The firmware knows which of its boards run, and so which midplane links should be up.
	for item := range s.sw.Items {
		if item.Kind != chassis.PinItem || item.Port.Link() == nil {
			continue
		}
		ends := item.Port.Link().Ends()
		if port := s.find(item); port != nil && port.Info != nil && !port.Up() && ends[0] == item.Port && ends[1] != nil && ends[1].Node().Powered() {
			s.Linef("%s: the midplane link to %s is down", s.name(port), local(s.sw, ends[1].Node().Name))
			problems++
		}
	}
	problems += s.reportShortfalls()
	limits := s.sw.Config().SM.Performance.Thresholds
	ports, unread := s.reportErrors(func(counter mad.Counter, n uint64) bool { return limits[counter] > 0 && n >= uint64(limits[counter]) })
	s.summarise(": %s", text.Count(problems+ports+unread, "problem"))
	return nil
}
