package scenario

import (
	"fmt"

	"github.com/isrsim/isrsim/boards"
	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/verdict/observe"
)

// health counts what an exercise can tolerate.
type health struct {
	InactiveHosts    int `yaml:"inactive_hosts" json:"inactive_hosts"`
	UnreachablePairs int `yaml:"unreachable_pairs" json:"unreachable_pairs"`
	WithoutIPoIB     int `yaml:"hosts_without_ipoib" json:"hosts_without_ipoib"`
	Alarms           int `yaml:"alarms" json:"alarms"`
	IdleParts        int `yaml:"idle_parts" json:"idle_parts"`
	SlowLinks        int `yaml:"slow_links" json:"slow_links"`
	InnerLinksDown   int `yaml:"inner_links_down" json:"inner_links_down"`
	TrunksDown       int `yaml:"switch_links_down" json:"switch_links_down"`
}

// baseline is what a lab had at the start, and so has to have at the end.
type baseline struct {
	// Slots held a part, and Online are the chassis that answered on the management network.
	Slots        []string `json:"slots"`
	Online       []string `json:"online"`
	Trunks       int      `json:"trunks"`
	WithoutIPoIB int      `json:"hosts_without_ipoib"`
}

func baselineOf(l *lab.Lab) baseline {
	b := baseline{WithoutIPoIB: len(l.Hosts()) - l.JoinedHosts()}
	for _, cable := range l.Cables() {
		if observe.IsTrunk(cable) {
			b.Trunks++
		}
	}
	for _, sw := range l.AllChassis() {
		if sw.Reachable() {
			b.Online = append(b.Online, sw.Name())
		}
	}
	for slot := range l.Fitted {
		b.Slots = append(b.Slots, slot.Name())
	}
	return b
}

// condition is a lab as it stands, beside its baseline.
type condition struct {
	observe.Sight
	health  health
	offline int
}

func (b baseline) measure(l *lab.Lab) condition {
	seen := observe.Look(l)
	c := condition{Sight: seen, health: health{
		InactiveHosts: seen.InactiveHosts, UnreachablePairs: seen.UnreachablePairs(), WithoutIPoIB: len(l.Hosts()) - seen.JoinedHosts,
		Alarms: seen.Alarms, SlowLinks: seen.SlowLinks, InnerLinksDown: seen.InnerLinksDown, TrunksDown: b.Trunks - seen.ActiveTrunks,
	}}
	for _, name := range b.Online {
		if sw, err := l.Chassis(name); err != nil || !sw.Reachable() {
			c.offline++
		}
	}
	running := map[string]bool{}
	for slot := range l.Fitted {
		running[slot.Name()] = runs(slot)
	}
	for _, name := range b.Slots {
		if !running[name] {
			c.health.IdleParts++
		}
	}
	return c
}

func runs(slot *chassis.Slot) bool { return slot.Condition() == chassis.Condition(boards.Running) }

// judge returns the goals that every exercise has, each of which is one measurement, and the symptoms that keep them
// from being met. These only count what a search would have to find, so that a check is no short cut to the fault.
func (c condition) judge(tolerated health) (goals []Goal, problems []string) {
	problems = []string{}
	atMost := func(count, allowed int, goal, symptom string) {
		if allowed > 0 {
			goal += fmt.Sprintf(", but for %d at most", allowed)
		}
		goals = append(goals, Goal{goal + ".", count <= allowed})
		if count > allowed && symptom != "" {
			problems = append(problems, fmt.Sprintf("%s: %d.", symptom, count-allowed))
		}
	}
	holds := func(met bool, goal, symptom string) {
		goals = append(goals, Goal{goal, met})
		if !met && symptom != "" {
			problems = append(problems, symptom)
		}
	}
	h := c.health
	// While hosts are down, some symptoms would only repeat that, or name its cause.
	unlessDown := func(symptom string) string {
		if h.InactiveHosts > tolerated.InactiveHosts {
			return ""
		}
		return symptom
	}
	atMost(h.InactiveHosts, tolerated.InactiveHosts, "All hosts are Active", "Hosts that are not Active")
	atMost(h.UnreachablePairs, tolerated.UnreachablePairs, "All pairs of hosts reach each other", unlessDown("Pairs of hosts that cannot reach each other"))
	atMost(h.WithoutIPoIB, tolerated.WithoutIPoIB, "All hosts have IP over InfiniBand", unlessDown("Hosts that have lost IPoIB"))
	holds(c.HasSM || c.ActiveHosts == 0 && h.InactiveHosts <= tolerated.InactiveHosts,
		"A link that comes up is made Active.", unlessDown("A link that went down now would not become Active again."))
	atMost(h.Alarms, tolerated.Alarms, "No alarm stands", "Alarms that stand")
	atMost(h.IdleParts, tolerated.IdleParts, "All parts are in place and running", "Parts that are missing or not running")
	atMost(c.offline, 0, "The switches that were on the management network answer there", "Switches that no longer answer on the management network")
	atMost(h.InnerLinksDown, tolerated.InnerLinksDown, "All links between running chips of a chassis are Active", "Links between switch chips in a chassis that are not Active")
	atMost(h.TrunksDown, tolerated.TrunksDown, "All links between switches are Active", "Links between switches that are not Active")
	atMost(h.SlowLinks, tolerated.SlowLinks, "No link runs below its full width or speed", "Links below their full width or speed")
	atMost(c.NoisyLinks, 0, "No link counts new symbol errors", "Links whose symbol errors grow")
	atMost(c.FlappingLinks, 0, "No link flaps", "Links that keep going down and coming back")
	if !c.Settled {
		holds(false, "The lab comes to rest.", "The lab does not come to rest.")
	}
	return goals, problems
}
