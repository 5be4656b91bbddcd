package sm

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/ib/sm/subnet"
	"github.com/isrsim/isrsim/internal/sim/event"
)

// maxEventsOfAKind bounds what one sweep or poll adds to the log.
const maxEventsOfAKind = 16

func (m *Manager) report(severity event.Severity, kind event.Kind, format string, args ...any) {
	m.reportFrom("", severity, kind, fmt.Sprintf(format, args...))
}

func (m *Manager) reportFrom(source string, severity event.Severity, kind event.Kind, text string) {
	if severity != event.Info || m.config.Verbosity != Quiet {
		m.site.Report(severity, kind, source, text)
	}
}

// ration lets the first few events of a sweep or poll through, and counts the rest.
type ration struct{ asked int }

func (r *ration) allows() bool {
	r.asked++
	return r.asked <= maxEventsOfAKind
}

// close reports how many were held back, and starts afresh.
func (r *ration) close(m *Manager, severity event.Severity, kind event.Kind, what string) {
	if r.asked > maxEventsOfAKind {
		m.report(severity, kind, "and %d more %s", r.asked-maxEventsOfAKind, what)
	}
	r.asked = 0
}

// locate returns the site's name for a switch chip's port, or for the chip itself at 0, or "".
func (m *Manager) locate(node *subnet.Node, port uint8) string {
	if node.Switch == nil {
		return ""
	}
	return m.site.Locate(node.GUID(), port)
}

func (m *Manager) name(node *subnet.Node) string {
	if place := m.locate(node, 0); place != "" {
		return place
	}
	return fmt.Sprintf("%v %q", node.GUID(), node.Description)
}

// portName says where a port is.
func (m *Manager) portName(port *subnet.Port) string {
	if place := m.locate(port.Node, port.Number); place != "" {
		return place
	}
	return m.name(port.Node) + " port " + strconv.Itoa(int(port.Number))
}

// linkName adds the far end, since the cause of an error can be at either.
func (m *Manager) linkName(port *subnet.Port) string {
	if port.Peer == nil {
		return m.portName(port)
	}
	return m.portName(port) + " (link to " + m.portName(port.Peer) + ")"
}

// routeName writes a directed route as smpquery -D takes it.
func routeName(route []uint8) string {
	hops := []string{"0"}
	for _, port := range route {
		hops = append(hops, strconv.Itoa(int(port)))
	}
	return strings.Join(hops, ",")
}

func (s subject) String() string {
	return mad.ClassAttribute{Class: mad.ClassSubnet, ID: s.attribute}.String() + " by directed route " + routeName([]uint8(s.route))
}

// reportComingsAndGoings is for the verbose log.
func (m *Manager) reportComingsAndGoings(before, after *subnet.Subnet) {
	var events ration
	tell := func(from, other *subnet.Subnet, what string) {
		for _, node := range from.Nodes {
			if other.Node(node.GUID()) == nil && events.allows() {
				m.report(event.Info, event.Sweep, "%s has %s the subnet", m.name(node), what)
			}
		}
	}
	tell(before, after, "left")
	tell(after, before, "joined")
	events.close(m, event.Info, event.Sweep, "nodes have joined or left")
}

// counted is text.Count, which is not among the few packages that the SM may import.
func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
