package scenario

import (
	"fmt"

	"github.com/isrsim/isrsim/boards"
	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/room"
)

// health counts what anyone would object to, whatever the exercise. It only counts
// what a search would have to find, so that a check is no short cut to the fault.
type health struct {
	InactiveHosts    int `yaml:"inactive_hosts"`
	UnreachablePairs int `yaml:"unreachable_pairs"`
	Alarms           int `yaml:"alarms"`
	IdleParts        int `yaml:"idle_parts"`
	SlowLinks        int `yaml:"slow_links"`
	InnerLinksDown   int `yaml:"inner_links_down"`
	TrunksDown       int `yaml:"switch_links_down"`
}

// condition is health, with what no exercise can tolerate.
type condition struct {
	health
	offline, lostIPoIB int
	noSM, restless     bool
}

func (c *conduct) measure() (h condition, err error) {
	l := c.lab
	h.InactiveHosts = len(l.Hosts()) - l.ActiveHosts()
	if h.InactiveHosts <= c.tolerated.InactiveHosts {
		h.UnreachablePairs, err = l.UnreachablePairs()
		if err != nil {
			return h, err
		}
	}
	for _, sw := range l.AllChassis() {
		h.Alarms += len(sw.Alarms())
	}
	for _, sw := range c.reachable {
		if !sw.Reachable() {
			h.offline++
		}
	}
	for _, was := range c.parts {
		if was.slot.Condition() != chassis.Condition(boards.Running) {
			h.IdleParts++
		}
	}
	for target := range l.Targets(chassis.SocketItem, chassis.PinItem) {
		switch port := target.Port; {
		case port.Link() == nil || port.Link().Ends()[0] != port:
		case port.Degraded():
			h.SlowLinks++
		case target.Kind == chassis.PinItem && joinsRunningSwitches(port.Link()) && port.State() != mad.PortActive:
			h.InnerLinksDown++
		}
	}
	h.TrunksDown = c.trunks - activeTrunks(l)
	h.lostIPoIB = c.joinedHosts - l.JoinedHosts()
	h.noSM = l.ActiveHosts() > 0 && !hasSM(l)
	h.restless = !l.Clock.Settled()
	return h, nil
}

// judge returns the goals that every exercise has, and the symptoms that keep them from being met.
func (h condition) judge(tolerated health) (goals []Goal, problems []string) {
	problems = []string{}
	none := func(count int, what string) bool {
		if count > 0 {
			problems = append(problems, fmt.Sprintf("%s: %d.", what, count))
		}
		return count <= 0
	}
	active := none(h.InactiveHosts-tolerated.InactiveHosts, "Hosts that are not Active")
	reach := none(h.UnreachablePairs-tolerated.UnreachablePairs, "Pairs of hosts that cannot reach each other")
	quiet := none(h.Alarms-tolerated.Alarms, "Alarms that stand")
	running := none(h.IdleParts-tolerated.IdleParts, "Parts that are missing or not running")
	fast := none(h.SlowLinks-tolerated.SlowLinks, "Links below their full width or speed")
	inner := none(h.InnerLinksDown-tolerated.InnerLinksDown, "Links between switch chips in a chassis that are not Active")
	trunks := none(h.TrunksDown-tolerated.TrunksDown, "Links between switches that are not Active")
	online := none(h.offline, "Switches that no longer answer on the management network")
	// While hosts are down, these two would name the cause or repeat the symptom.
	joined := active && none(h.lostIPoIB, "Hosts that have lost IPoIB")
	if active && h.noSM {
		problems = append(problems, "A link that went down now would not become Active again.")
	}
	if h.restless {
		problems = append(problems, "The lab does not come to rest.")
	}
	return []Goal{
		{"All hosts are Active, reach each other and keep IPoIB.", active && reach && joined && !h.noSM},
		{"All parts run, with no alarm, and management answers.", quiet && running && online},
		{"All links are steady, at their full width and speed.", fast && inner && trunks && !h.restless},
	}, problems
}

func activeTrunks(l *lab.Lab) (count int) {
	for _, cable := range l.Cables() {
		if isTrunk(cable) && isActive(cable) {
			count++
		}
	}
	return count
}

func isActive(cable *lab.Cable) bool {
	return cable.Ends[0].Port() != nil && cable.Ends[0].Port().State() == mad.PortActive
}

// hasSM asks the ports, so that an outside SM counts as the embedded one does.
func hasSM(l *lab.Lab) bool {
	for target := range l.Targets(chassis.ChipItem) {
		if node := target.Chip.Node(); node.IsSwitch() && room.AnnouncesSM(target.Chip, node.Port(0)) {
			return true
		}
	}
	return l.FindHost(runsSM) != nil
}

func runsSM(host *lab.Host) bool {
	for port := range host.Chip().Node().Ports {
		if room.AnnouncesSM(host.Chip(), port) {
			return true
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
