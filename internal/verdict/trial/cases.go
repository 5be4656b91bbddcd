package trial

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/control/script"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/fault"
	"github.com/isrsim/isrsim/internal/lab/room"
	"github.com/isrsim/isrsim/internal/sim/input"
)

// testCase is one fault or event at one target.
type testCase struct {
	name, target string
	identity     identity
	// do and repair are isrsim commands. A fault without a repair is cleared by its number.
	do, repair []script.Words
	isFault    bool
	// isAction says that do is one action, which can be taken in the middle of a run.
	isAction bool
}

// Skip is a case that a lab cannot have.
type Skip struct {
	Fault  string `json:"fault"`
	Reason string `json:"reason"`
}

// cases returns what the plan asks for. It tries faults on the lab, which has to be rewound afterwards.
func (s *site) cases(plan Plan) (cases []*testCase, skipped []Skip, err error) {
	add := func(name, needs string, find func() *testCase) {
		if !plan.wants(name) {
			return
		}
		if c := find(); c != nil {
			c.name, cases = name, append(cases, c)
		} else {
			skipped = append(skipped, Skip{name, "it needs " + needs})
		}
	}
	for _, kind := range fault.Kinds() {
		needs := kind.Target
		if kind.Name == "missed-first-sweep" {
			needs = needsSM
		}
		add(kind.Name, needs, func() *testCase { return s.faultCase(kind) })
	}
	for _, event := range events {
		add(event.name, event.needs, func() *testCase { return event.find(s) })
	}
	for _, own := range plan.Cases {
		target, err := s.lab.Resolve(own.Target)
		if err != nil {
			return nil, nil, fmt.Errorf("the case %s: %w", own.Name, err)
		}
		add(own.Name, "", func() *testCase {
			return &testCase{target: target.Name, identity: s.identify(target), do: own.Do, repair: own.Repair}
		})
	}
	return cases, skipped, nil
}

// faultCase lets the lab say which target takes a kind of fault, by adding one that is not due for years.
func (s *site) faultCase(kind fault.Kind) *testCase {
	// This one does nothing until a subnet manager starts.
	var restart *testCase
	if kind.Name == "missed-first-sweep" {
		restart = s.lostSM()
		if restart == nil {
			return nil
		}
	}
	for _, item := range kind.Items {
		var action lab.AddFault
		target, found := s.first(item, func(t lab.Target) bool {
			action = lab.AddFault{Kind: kind.Name, Target: t.Name, Params: map[string]string{"start": "8000h"}}
			switch kind.Name {
			case "overloaded-agent":
				action.Params["above"] = strconv.Itoa(s.lab.ActiveHosts() / 2)
			case "duplicate-guid":
				// Left to itself the fault would copy the first host, which is usually the observer.
				if other, exists := s.first(item, func(other lab.Target) bool { return other.Chip != t.Chip }); exists {
					action.Params["of"] = other.Name
				}
			}
			_, err := s.lab.Do(input.Script, action)
			return err == nil
		})
		if !found {
			continue
		}
		delete(action.Params, "start")
		c := s.actionCase(target, action, nil)
		if original, err := s.lab.Resolve(action.Params["of"]); err == nil {
			c.identity.add(s.identify(original))
		}
		if restart != nil {
			c.do, c.isAction = slices.Concat(c.do, restart.do, restart.repair), false
		}
		c.isFault = true
		if item == chassis.SocketItem && strings.HasPrefix(kind.Repair, "replace the cable") {
			c.repair = []script.Words{lab.Command(lab.Replace{Target: target.Name})}
		}
		return c
	}
	return nil
}

func (s *site) actionCase(target lab.Target, do, repair lab.Action) *testCase {
	c := &testCase{target: target.Name, identity: s.identify(target), do: []script.Words{lab.Command(do)}, isAction: true}
	if repair != nil {
		c.repair = []script.Words{lab.Command(repair)}
	}
	return c
}

const needsSM = "a subnet manager that is not on the tool's own host; choose another with --host"

// events are what happens to a fabric every day without anything being broken.
var events = []struct {
	name, needs string
	find        func(*site) *testCase
}{
	{"pulled-board", "a line board that the tool's host is not cabled to", func(s *site) *testCase { return s.pulled(hwprofiles.Line) }},
	{"pulled-fabric-board", "a fabric board", func(s *site) *testCase { return s.pulled(hwprofiles.Fabric) }},
	{"pulled-fan", "a fan unit that can be pulled", func(s *site) *testCase { return s.pulled(hwprofiles.FanUnit) }},
	{"unplugged-cable", "a second host with a cable", func(s *site) *testCase {
		return s.unplugged(chassis.SocketItem, func(t lab.Target) bool { return t.Host != nil })
	}},
	{"unplugged-uplink", "a cable between two switches", func(s *site) *testCase {
		return s.unplugged(chassis.SocketItem, func(t lab.Target) bool { return t.Port.Node().IsSwitch() && t.Port.Peer().Node().IsSwitch() })
	}},
	{"unplugged-cord", "a PSU", func(s *site) *testCase {
		return s.unplugged(chassis.PartItem, func(t lab.Target) bool { return t.Slot.Spec().Kind == hwprofiles.PSU })
	}},
	{"host-off", "a second host", func(s *site) *testCase { return s.switchedOff(func(lab.Target) bool { return true }) }},
	{"failover", "a chassis with a standby management card", func(s *site) *testCase {
		return s.pulledPart(func(t lab.Target) bool { return t.Slot == t.Chassis.Master() && t.Chassis.Standby() != nil })
	}},
	{"lost-sm", needsSM, (*site).lostSM},
}

func (s *site) pulled(kind hwprofiles.Kind) *testCase {
	return s.pulledPart(func(t lab.Target) bool { return t.Slot.Spec().Kind == kind && !s.spares(t.Slot) })
}

func (s *site) pulledPart(suits func(lab.Target) bool) *testCase {
	t, found := s.first(chassis.PartItem, func(t lab.Target) bool { return !t.Slot.Spec().Fixed && suits(t) })
	if !found {
		return nil
	}
	return s.actionCase(t, lab.Pull{Target: t.Name}, lab.Insert{Target: t.Name})
}

func (s *site) unplugged(kind chassis.ItemKind, suits func(lab.Target) bool) *testCase {
	t, found := s.first(kind, suits)
	if !found {
		return nil
	}
	return s.actionCase(t, lab.Unplug{Target: t.Name}, lab.Plug{Target: t.Name})
}

func (s *site) switchedOff(suits func(lab.Target) bool) *testCase {
	// No tool runs on a host that is off.
	t, found := s.first(lab.HostItem, func(t lab.Target) bool { return t.Host != s.observer && suits(t) })
	if !found {
		return nil
	}
	return s.actionCase(t, lab.Power{Action: lab.PowerOff, Target: t.Name}, lab.Power{Action: lab.PowerOn, Target: t.Name})
}

// lostSM stops every embedded subnet manager, or else switches off the host that runs one.
func (s *site) lostSM() *testCase {
	c := &testCase{}
	for _, sw := range s.lab.AllChassis() {
		if sw.SM() == nil {
			continue
		}
		mode := func(word string) script.Words {
			return script.Words{"cli", sw.Name(), "config", "sm", "sm-info mode set " + word}
		}
		c.do, c.repair = append(c.do, mode("disable")), append(c.repair, mode("enable"))
		if target, err := s.lab.Resolve(sw.Name()); err == nil && (c.target == "" || sw.SM().Status().State == mad.SMMaster) {
			c.target, c.identity = target.Name, s.identify(target)
			c.identity.addChip(sw.ManagementChip())
		}
	}
	if c.do != nil {
		return c
	}
	return s.switchedOff(func(t lab.Target) bool { return room.AnnouncesSM(t.Chip, linkedPort(t.Host)) })
}

// showsOnlyInAnswers reports a fault that leaves no trace until somebody sends a MAD, so that waiting for one is of no use.
func (c *testCase) showsOnlyInAnswers() bool {
	return slices.Contains([]string{"hung-agent", "slow-agent", "lossy-agent", "overloaded-agent"}, c.name)
}

// mendsItself reports a fault that the embedded subnet manager's next sweep ends, so that the tool has to run at once.
func (c *testCase) mendsItself() bool { return c.name == "lost-table" || c.name == "bad-fdb-top" }
