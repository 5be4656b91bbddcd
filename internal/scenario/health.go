package scenario

import (
	"fmt"

	"github.com/isrsim/isrsim/internal/lab/room"

	"github.com/isrsim/isrsim/boards"
	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/fabric"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/mad"
)

// healthProblems lists what anyone would object to, whatever the exercise. It counts
// what only a search would find, so that a check is no short cut to the fault.
func (c *conduct) healthProblems() ([]string, error) {
	problems := []string{}
	complain := func(count int, what string) {
		if count > 0 {
			problems = append(problems, fmt.Sprintf("%s: %d.", what, count))
		}
	}
	l := c.lab
	complain(len(l.Hosts())-l.ActiveHosts(), "Hosts that are not Active")
	if l.ActiveHosts() == len(l.Hosts()) {
		unreachable, err := l.UnreachablePairs()
		if err != nil {
			return nil, err
		}
		complain(unreachable, "Pairs of hosts that cannot reach each other")
	}
	var alarms, idle, slow, inner, trunks, offline int
	for _, sw := range l.AllChassis() {
		alarms += len(sw.Alarms())
	}
	for _, sw := range c.reachable {
		if !sw.Reachable() {
			offline++
		}
	}
	for _, was := range c.parts {
		if was.slot.Condition() != chassis.Condition(boards.Running) {
			idle++
		}
	}
	for target := range l.Targets(chassis.SocketItem, chassis.PinItem) {
		switch port := target.Port; {
		case port.Link() == nil || port.Link().Ends()[0] != port:
		case port.Degraded():
			slow++
		case target.Kind == chassis.PinItem && joinsRunningSwitches(port.Link()) && port.State() != mad.PortActive:
			inner++
		}
	}
	for _, cable := range l.Cables() {
		if isTrunk(cable) && cable.Ends[0].Port() != nil && cable.Ends[0].Port().State() == mad.PortActive {
			trunks++
		}
	}
	complain(alarms, "Alarms that stand")
	complain(idle, "Parts that are missing or not running")
	complain(slow, "Links below their full width or speed")
	complain(inner, "Links between switch chips in a chassis that are not Active")
	complain(c.trunks-trunks, "Links between switches that are not Active")
	complain(offline, "Switches that no longer answer on the management network")
	// While hosts are down, these would name the cause or repeat the symptom.
	if l.ActiveHosts() == len(l.Hosts()) && l.ActiveHosts() > 0 {
		complain(c.joinedHosts-l.JoinedHosts(), "Hosts that have lost IPoIB")
		if !hasSM(l) {
			problems = append(problems, "A link that went down now would not become Active again.")
		}
	}
	if !l.Clock.Settled() {
		problems = append(problems, "The lab does not come to rest.")
	}
	return problems, nil
}

// hasSM asks the ports, so that an outside SM counts as the embedded one does.
func hasSM(l *lab.Lab) bool {
	for target := range l.Targets(chassis.ChipItem) {
		if node := target.Chip.Node(); node.IsSwitch() && room.AnnouncesSM(target.Chip, node.Port(0)) {
			return true
		}
	}
	for _, host := range l.Hosts() {
		for port := range host.Chip().Node().Ports {
			if room.AnnouncesSM(host.Chip(), port) {
				return true
			}
		}
	}
	return false
}

func joinsRunningSwitches(link *fabric.Link) bool {
	for _, end := range link.Ends() {
		if end == nil || !end.Node().IsSwitch() || !end.Node().Powered() {
			return false
		}
	}
	return true
}

func isTrunk(cable *lab.Cable) bool { return cable.Ends[0].Slot != nil && cable.Ends[1].Slot != nil }
