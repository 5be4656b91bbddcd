// Package observe measures a lab as its users would find it. Grades, tickets and trials all rest on it, and it changes nothing.
// Look sums the lab up, and a Reader reads it through the interfaces that a program has. Call it on the lab's loop.
package observe

import (
	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/sma"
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
	seen := map[*sma.Agent]bool{} // a blade's chip comes twice
	for chip := range l.Chips {
		if !seen[chip] {
			s.addChip(chip)
		}
		seen[chip] = true
	}
	return s
}

func (s *Sight) addChip(chip *sma.Agent) {
	node := chip.Node()
	s.SilentNodes += count(node.Powered() && chip.Ignores(nodeQuery))
	s.HasSM = s.HasSM || announcesSM(chip)
	for port := range node.Ports {
		link := port.Link()
		if link == nil || link.Ends()[0] != port {
			continue
		}
		_, isCable := link.Cable()
		s.SlowLinks += count(port.Degraded())
		s.NoisyLinks += count(port.Loss() > 0)
		s.FlappingLinks += count(link.Flaps())
		s.InnerLinksDown += count(!isCable && port.State() != mad.PortActive && isRunningSwitch(port) && isRunningSwitch(link.Ends()[1]))
	}
}

func count(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

func isRunningSwitch(end *fabric.Port) bool {
	return end != nil && end.Node().IsSwitch() && end.Node().Powered()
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

func IsActive(cable *lab.Cable) bool {
	return cable.Ends[0].Port() != nil && cable.Ends[0].Port().State() == mad.PortActive
}

// RunsSM reports whether one of a host's ports announces a subnet manager.
func RunsSM(host *lab.Host) bool { return announcesSM(host.Chip()) }

func announcesSM(chip *sma.Agent) bool {
	for port := range chip.Node().Ports {
		if chip.AnnouncesSM(port.EndPort()) {
			return true
		}
	}
	return false
}
