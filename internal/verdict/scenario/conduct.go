package scenario

import (
	"fmt"
	"slices"

	"github.com/isrsim/isrsim/boards"
	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/sim/event"
)

// Practice is a kind of bad practice.
type Practice string

// What costs points.
const (
	SurpriseRemoval Practice = "surprise-removal"
	NoFans          Practice = "all-fan-units-out"
	HostsDisturbed  Practice = "hosts-disturbed"
	GoodPart        Practice = "good-part-replaced"
)

// Deduction is the points lost by one kind of bad practice.
type Deduction struct {
	Practice Practice `json:"practice" enum:"surprise-removal,all-fan-units-out,hosts-disturbed,good-part-replaced"`
	Points   int      `json:"points"`
	Reason   string   `json:"reason"`
}

var penalties = []struct {
	practice    Practice
	each, limit int
	reason      string
}{
	{SurpriseRemoval, 15, 30, "Pulled without waiting for the hot-swap LED: "},
	{NoFans, 25, 25, "All fan units were out at once in "},
	{HostsDisturbed, 2, 30, "Healthy hosts lost their link: "},
	{GoodPart, 10, 40, "Replaced, though nothing was wrong with it: "},
}

// conduct remembers how the lab was at the start, and what has been done to it that should not have been.
type conduct struct {
	lab      *lab.Lab
	parts    []fittedPart
	was      baseline
	offences map[Practice][]string
	// replaced has, for each good thing, a test of whether another has taken its place.
	replaced []replacement
	// excused are the places of faults that were added after the start.
	excused []string
}

type fittedPart struct {
	slot *chassis.Slot
	part *boards.Part
}

type replacement struct {
	name     string
	happened func() bool
}

func watch(l *lab.Lab, f *file) (*conduct, error) {
	mayDisturb, mayReplace := f.MayDisturb, f.MayReplace
	for _, name := range slices.Concat(mayDisturb, mayReplace) {
		if _, err := l.Resolve(name); err != nil {
			return nil, fmt.Errorf("the exercise's may_disturb or may_replace: %w", err)
		}
	}
	c := &conduct{lab: l, was: baselineOf(l), offences: map[Practice][]string{}}
	l.Journal.Added.Watch(func(e event.Event) {
		if e.Kind == event.SurpriseRemoval {
			c.offences[SurpriseRemoval] = append(c.offences[SurpriseRemoval], e.Source)
		}
	})
	for _, sw := range l.AllChassis() {
		c.watchChassis(sw)
	}
	for _, host := range l.Hosts() {
		c.watchHost(host, mayDisturb)
	}
	for _, cable := range l.Cables() {
		if link := cable.Link; !l.DefectiveCable(cable) && !within(cable.Ends[1].Name(), mayReplace) {
			c.replaced = append(c.replaced, replacement{cable.Ends[0].Name(), func() bool { return cable.Link != link }})
		}
	}
	c.replaced = slices.DeleteFunc(c.replaced, func(r replacement) bool { return within(r.name, mayReplace) })
	return c, nil
}

// excuseIf keeps a new fault from costing points: for the link that it takes as it is planted, or for its repair.
func (c *conduct) excuseIf(name string, plant func() bool) {
	before := len(c.excused)
	c.excuse(name)
	if plant() {
		c.excuse(name) // only now is its part defective
	} else {
		c.excused = c.excused[:before]
	}
}

func (c *conduct) excuse(name string) {
	target, err := c.lab.Resolve(name)
	if err != nil {
		return
	}
	socket := lab.Socket{Host: target.Host, Label: 1}
	if target.Kind == chassis.SocketItem {
		socket = target.Socket()
	}
	c.excused = append(c.excused, target.Name)
	if cable := c.lab.CableAt(socket); cable != nil {
		c.excused = append(c.excused, cable.Ends[0].Name(), cable.Ends[1].Name())
	}
	if target.Host != nil {
		c.excused = append(c.excused, target.Host.Name)
	} else if target.Slot != nil && (target.Slot.Part() == nil || c.lab.Defective(target.Slot.Part())) {
		c.excused = append(c.excused, target.Slot.Name())
	}
}

func (c *conduct) offend(practice Practice, name string) {
	if !slices.Contains(c.offences[practice], name) {
		c.offences[practice] = append(c.offences[practice], name)
	}
}

func (c *conduct) watchChassis(sw *chassis.Chassis) {
	for _, slot := range sw.Slots() {
		part := slot.Part()
		if part == nil {
			continue
		}
		c.parts = append(c.parts, fittedPart{slot, part})
		if !c.lab.Defective(part) {
			// Two good boards that have changed places are not replaced.
			c.replaced = append(c.replaced, replacement{slot.Name(), func() bool {
				return slot.Part() != nil && !slices.ContainsFunc(c.parts, func(other fittedPart) bool { return other.slot.Part() == part })
			}})
		}
	}
	fans := sw.Slots(hwprofiles.FanUnit)
	sw.Refitted.Watch(func(*chassis.Slot) {
		if len(fans) > 1 && sw.Live() && !slices.ContainsFunc(fans, func(slot *chassis.Slot) bool { return slot.Connected() != nil }) {
			c.offend(NoFans, sw.Name())
		}
	})
}

func (c *conduct) watchHost(host *lab.Host, mayDisturb []string) {
	adapter, places := host.Adapter(), []string{host.Name}
	if bay := host.Bay(); bay != nil {
		places = append(places, bay.Name())
	} else if !c.lab.Defective(adapter) {
		c.replaced = append(c.replaced, replacement{host.Name, func() bool { return host.Adapter() != adapter }})
	}
	for label := 1; label <= adapter.Sockets(); label++ {
		if socket := (lab.Socket{Host: host, Label: label}); c.lab.CableAt(socket) != nil {
			places = append(places, c.lab.CableAt(socket).Far(socket).Name())
		}
	}
	if !host.Active() || slices.ContainsFunc(places, func(place string) bool { return within(place, mayDisturb) }) {
		return
	}
	host.Chip().Node().StateChanged.Watch(func(change fabric.Transition) {
		if change.From == mad.PortActive && !slices.ContainsFunc(places, func(place string) bool { return within(place, c.excused) }) {
			c.offend(HostsDisturbed, host.Name)
		}
	})
}

func (c *conduct) deductions() []Deduction {
	c.offences[GoodPart] = nil
	for _, r := range c.replaced {
		if r.happened() && !within(r.name, c.excused) {
			c.offend(GoodPart, r.name)
		}
	}
	deductions := []Deduction{}
	for _, rule := range penalties {
		if names := c.offences[rule.practice]; len(names) > 0 {
			deductions = append(deductions, Deduction{rule.practice, min(rule.each*len(names), rule.limit), rule.reason + some(names) + "."})
		}
	}
	return deductions
}
