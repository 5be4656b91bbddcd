package trial

import (
	"fmt"
	"slices"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/control/script"
	"github.com/isrsim/isrsim/internal/firmware"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/fault"
	"github.com/isrsim/isrsim/internal/verdict/observe"
)

// testCase is one fault or event at one target.
type testCase struct {
	name, target string
	identity     identity
	// chassis are those whose cards could show it.
	chassis []string
	// kind is nil for an event, and for a case of the plan's own.
	kind *fault.Kind
	// cause is what is wrong, and trigger what has to follow for that to show. A fault without a repair is cleared by its number.
	cause, trigger, repair []step
}

// step is an action, or else a command that is none. line is how either is typed.
type step struct {
	action lab.Action
	line   script.Words
}

func taking(actions ...lab.Action) (steps []step) {
	for _, action := range actions {
		steps = append(steps, step{action, lab.Command(action)})
	}
	return steps
}

func typing(lines ...script.Words) (steps []step) {
	for _, line := range lines {
		steps = append(steps, step{line: line})
	}
	return steps
}

func (c *testCase) beginning() []step { return slices.Concat(c.cause, c.trigger) }

// canCue reports a case that begins with one action, which can be taken in the middle of a run.
func (c *testCase) canCue() bool { return len(c.beginning()) == 1 && c.cause[0].action != nil }

// Skip is a case that a lab cannot have.
type Skip struct {
	Fault  string `json:"fault"`
	Reason string `json:"reason"`
}

// cases returns what the plan asks for. It changes nothing.
func (s *site) cases(plan Plan) (cases []*testCase, skipped []Skip, err error) {
	add := func(name, needs string, find func() *testCase) {
		if !plan.wants(name) {
			return
		}
		if c := find(); c != nil {
			c.name, c.chassis = name, s.chassisNear(c.target)
			cases = append(cases, c)
		} else {
			skipped = append(skipped, Skip{name, "it needs " + needs})
		}
	}
	for _, kind := range fault.Kinds() {
		needs := kind.Target
		if kind.AtSMStart {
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
			return &testCase{target: target.Name, identity: s.identify(target), cause: typing(own.Do...), repair: typing(own.Repair...)}
		})
	}
	return cases, skipped, nil
}

// faultCase puts a kind of fault into the best target that takes it.
func (s *site) faultCase(kind fault.Kind) *testCase {
	c := &testCase{kind: &kind}
	if kind.AtSMStart {
		restart := s.lostSM()
		if restart == nil {
			return nil
		}
		c.trigger = slices.Concat(restart.cause, restart.repair)
	}
	for _, item := range kind.Items {
		var incident lab.Incident
		target, found := s.first(item, func(t lab.Target) bool {
			var err error
			incident, err = s.lab.Stage(kind, t, s.observer)
			return err == nil
		})
		if !found {
			continue
		}
		c.target, c.identity, c.cause = target.Name, s.identify(target), taking(incident.Cause)
		for _, other := range incident.Also {
			c.identity.add(s.identify(other))
		}
		// A new part has other GUIDs, and a restart disturbs more than the fault did. A tool would be right to report either.
		if incident.Remedy == fault.NewCable {
			c.repair = taking(incident.Repair...)
		}
		return c
	}
	return nil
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
	return s.eventAt(t, found, lab.Pull{Target: t.Name}, lab.Insert{Target: t.Name})
}

func (s *site) unplugged(kind chassis.ItemKind, suits func(lab.Target) bool) *testCase {
	t, found := s.first(kind, suits)
	return s.eventAt(t, found, lab.Unplug{Target: t.Name}, lab.Plug{Target: t.Name})
}

func (s *site) switchedOff(suits func(lab.Target) bool) *testCase {
	// No tool runs on a host that is off.
	t, found := s.first(lab.HostItem, func(t lab.Target) bool { return t.Host != s.observer && suits(t) })
	return s.eventAt(t, found, lab.Power{Action: lab.PowerOff, Target: t.Name}, lab.Power{Action: lab.PowerOn, Target: t.Name})
}

func (s *site) eventAt(target lab.Target, found bool, cause, repair lab.Action) *testCase {
	if !found {
		return nil
	}
	return &testCase{target: target.Name, identity: s.identify(target), cause: taking(cause), repair: taking(repair)}
}

// lostSM stops every embedded subnet manager, or else switches off the host that runs one.
func (s *site) lostSM() *testCase {
	c := &testCase{}
	for _, sw := range s.lab.AllChassis() {
		if sw.SM() == nil {
			continue
		}
		entry, login := firmware.Of(sw), script.Words{"cli", sw.Name()}
		c.cause = append(c.cause, step{line: slices.Concat(login, entry.StopSM)})
		c.repair = append(c.repair, step{line: slices.Concat(login, entry.StartSM)})
		if target, err := s.lab.Resolve(sw.Name()); err == nil && (c.target == "" || sw.SM().Status().State == mad.SMMaster) {
			c.target, c.identity = target.Name, s.identify(target)
			c.identity.addChip(sw.ManagementChip())
		}
	}
	if c.cause != nil {
		return c
	}
	return s.switchedOff(func(t lab.Target) bool { return observe.RunsSM(t.Host) })
}
