package sm_test

import (
	"fmt"

	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab"
)

// audit is what following the chips' own tables between all pairs of end ports
// shows. It shares no code with the routing engines, and sees no manager's topology.
type audit struct {
	// lost describes the first pair that does not connect.
	lost error
	// waitsFor leads from each sending port to those that its packets go on by.
	// hostsWaitFor is the part of it that packets between adapters make.
	waitsFor, hostsWaitFor dependencies
	// paths counts the pairs of adapters, by base LID, that use each link between switches.
	paths map[*fabric.Port]int
	// longest is the most links between two adapters.
	longest int
}

type dependencies map[*fabric.Port]map[*fabric.Port]bool

func (d dependencies) add(from, to *fabric.Port) {
	if d[from] == nil {
		d[from] = map[*fabric.Port]bool{}
	}
	d[from][to] = true
}

// endPorts returns every switch's port 0 and every adapter port, of those that have a link.
func endPorts(l *lab.Lab) (ports []*fabric.Port) {
	for _, c := range l.AllChassis() {
		for _, slot := range c.Slots() {
			if slot.Part() == nil {
				continue
			}
			for _, chip := range slot.Part().Chips {
				for port := range chip.Node().Ports {
					if port.Peer() != nil {
						ports = append(ports, port.EndPort())
						break
					}
				}
			}
		}
	}
	for _, host := range l.Hosts() {
		for port := range host.Chip().Node().Ports {
			if port.Peer() != nil {
				ports = append(ports, port)
			}
		}
	}
	return ports
}

func auditOf(l *lab.Lab) *audit {
	a := &audit{waitsFor: dependencies{}, hostsWaitFor: dependencies{}, paths: map[*fabric.Port]int{}}
	ports := endPorts(l)
	// The adapters of one switch all take the same way, so one walk stands for them.
	adapters := map[*fabric.Node]int{}
	for _, port := range ports {
		if port.State() != mad.PortActive {
			a.lost = fmt.Errorf("%s is %v", port.Node().Name, port.State())
			return a
		}
		if port.Number() != 0 {
			adapters[port.Peer().Node()]++
		}
	}
	for _, from := range ports {
		if from.Number() != 0 {
			continue
		}
		for _, to := range ports {
			for offset := range mad.LID(1) << to.LMC() {
				pairs := 0
				if to.Number() != 0 && offset == 0 {
					pairs = adapters[from.Node()]
				}
				if err := a.follow(from.Node(), to, to.LID()+offset, pairs); err != nil && a.lost == nil {
					a.lost = fmt.Errorf("from %s to %s: %w", from.Node().Name, to.Node().Name, err)
				}
			}
		}
	}
	return a
}

func (a *audit) follow(node *fabric.Node, to *fabric.Port, lid mad.LID, pairs int) error {
	var previous *fabric.Port
	for links := 2; links < 64; links++ {
		out := node.Port(int(node.Route(lid)))
		switch {
		case out == nil:
			return fmt.Errorf("%s has no route", node.Name)
		case out == to || out.Peer() == to && out.State() == mad.PortActive:
			if pairs > 0 {
				a.longest = max(a.longest, links)
			}
			return nil
		case out.Peer() == nil || out.State() != mad.PortActive || !out.Peer().Node().IsSwitch():
			return fmt.Errorf("%s port %d leads elsewhere", node.Name, out.Number())
		}
		if previous != nil {
			a.waitsFor.add(previous, out)
			if pairs > 0 {
				a.hostsWaitFor.add(previous, out)
			}
		}
		a.paths[out] += pairs
		previous, node = out, out.Peer().Node()
	}
	return fmt.Errorf("the tables loop at %s", node.Name)
}

// hasCreditLoop looks for a cycle among the ports that wait for each other.
func (d dependencies) hasCreditLoop() bool {
	onPath, cleared := map[*fabric.Port]bool{}, map[*fabric.Port]bool{}
	var cycleFrom func(*fabric.Port) bool
	cycleFrom = func(port *fabric.Port) bool {
		if onPath[port] || cleared[port] {
			return onPath[port]
		}
		onPath[port] = true
		for next := range d[port] {
			if cycleFrom(next) {
				return true
			}
		}
		onPath[port], cleared[port] = false, true
		return false
	}
	for port := range d {
		if cycleFrom(port) {
			return true
		}
	}
	return false
}

// spread returns the fewest and the most paths on the chosen links between switches.
func (a *audit) spread(l *lab.Lab, chosen func(*fabric.Port) bool) (fewest, most int) {
	fewest = -1
	for _, end := range endPorts(l) {
		for port := range end.Node().Ports {
			if end.Number() != 0 || port.Peer() == nil || !port.Peer().Node().IsSwitch() || !chosen(port) {
				continue
			}
			most = max(most, a.paths[port])
			if fewest < 0 || a.paths[port] < fewest {
				fewest = a.paths[port]
			}
		}
	}
	return fewest, most
}
