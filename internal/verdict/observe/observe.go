// Package observe measures a lab as its users would find it. Grades, tickets and trials all rest on it, and it changes nothing.
// Look sums the lab up, and a Reader reads it through the interfaces that a program has. Call it on the lab's loop.
package observe

import (
	"slices"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab"
)

// Sight is a lab at one instant. Each field is one measurement.
type Sight struct {
	ActiveHosts, InactiveHosts int
	// JoinedHosts are in their IPoIB broadcast group.
	JoinedHosts int
	// BrokenPairs are ordered pairs of Active hosts between which packets do not arrive.
	BrokenPairs int
	Alarms      int
	// SlowLinks run below the width or speed that both ends have, and NoisyLinks corrupt symbols.
	SlowLinks, NoisyLinks, FlappingLinks int
	// InnerLinksDown join two running switch chips of one chassis, and are not Active.
	InnerLinksDown int
	// Trunks are the cables between switches.
	Trunks, ActiveTrunks int
	// SilentNodes have power, and leave the first query of a discovery unanswered.
	SilentNodes int
	// HasSM says that some port announces a subnet manager, so that an outside one counts as the embedded one does.
	HasSM   bool
	Settled bool
}

// UnreachablePairs counts the ordered pairs of hosts that cannot talk, those with a host that is not Active included.
func (s Sight) UnreachablePairs() int {
	pairs := func(hosts int) int { return hosts * (hosts - 1) }
	return pairs(s.ActiveHosts+s.InactiveHosts) - pairs(s.ActiveHosts) + s.BrokenPairs
}

// Look takes every measurement.
func Look(l *lab.Lab) Sight {
	s := Sight{ActiveHosts: l.ActiveHosts(), JoinedHosts: l.JoinedHosts(), Settled: l.Clock.Settled()}
	s.InactiveHosts = len(l.Hosts()) - s.ActiveHosts
	for _, missed := range l.Missed() {
		s.BrokenPairs += missed
	}
	for _, sw := range l.AllChassis() {
		s.Alarms += len(sw.Alarms())
	}
	for _, cable := range l.Cables() {
		if IsTrunk(cable) {
			s.Trunks++
			s.ActiveTrunks += count(IsActive(cable))
		}
	}
	discovery := make(mad.MAD, mad.Size)
	discovery.Init(mad.ClassSubnetDirected, mad.MethodGet, mad.AttrNodeInfo, 0)
	seen := map[*fabric.Node]bool{} // a blade's chip has two names
	for target := range l.Targets(chassis.ChipItem, lab.HostItem) {
		node := target.Chip.Node()
		if seen[node] {
			continue
		}
		seen[node] = true
		s.SilentNodes += count(node.Powered() && target.Chip.Ignores(discovery))
		s.HasSM = s.HasSM || node.IsSwitch() && target.Chip.AnnouncesSM(node.Port(0))
		for port := range node.Ports {
			s.addLink(port)
		}
	}
	for target := range l.Targets(chassis.PinItem) {
		s.InnerLinksDown += count(isFirstEnd(target.Port) && joinsRunningSwitches(target.Port.Link()) && target.Port.State() != mad.PortActive)
	}
	s.HasSM = s.HasSM || slices.ContainsFunc(l.Hosts(), RunsSM)
	return s
}

func (s *Sight) addLink(port *fabric.Port) {
	if isFirstEnd(port) {
		s.SlowLinks += count(port.Degraded())
		s.NoisyLinks += count(port.Loss() > 0)
		s.FlappingLinks += count(port.Link().Flaps())
	}
}

func count(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

func isFirstEnd(port *fabric.Port) bool { return port.Link() != nil && port.Link().Ends()[0] == port }

func joinsRunningSwitches(link *fabric.Link) bool {
	for _, end := range link.Ends() {
		if end == nil || !end.Node().IsSwitch() || !end.Node().Powered() {
			return false
		}
	}
	return true
}

// CutOff tells for each host, in order, whether it is not Active, or other hosts cannot reach it.
// When a few hosts are isolated, they cannot reach the many either; only the few count then.
func CutOff(l *lab.Lab) []bool {
	missed, active := l.Missed(), l.ActiveHosts()
	isolated := 0
	for _, senders := range missed {
		isolated += count(2*senders >= active && senders > 0)
	}
	cut := make([]bool, len(missed))
	for index, host := range l.Hosts() {
		senders := missed[index]
		cut[index] = !host.Active() || senders > isolated || senders > 0 && 2*senders >= active
	}
	return cut
}

// IsTrunk reports whether a cable joins two switches.
func IsTrunk(cable *lab.Cable) bool { return cable.Ends[0].Slot != nil && cable.Ends[1].Slot != nil }

// IsActive reports whether a cable's link is Active.
func IsActive(cable *lab.Cable) bool {
	return cable.Ends[0].Port() != nil && cable.Ends[0].Port().State() == mad.PortActive
}

// RunsSM reports whether one of a host's ports announces a subnet manager.
func RunsSM(host *lab.Host) bool {
	for port := range host.Chip().Node().Ports {
		if host.Chip().AnnouncesSM(port) {
			return true
		}
	}
	return false
}
