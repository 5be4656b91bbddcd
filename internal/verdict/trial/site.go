package trial

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/verdict/observe"
)

// site chooses targets in a healthy lab. It belongs to the model's goroutine.
type site struct {
	lab *lab.Lab
	// observer is the tool's host. It is a target only as the victim, since a tool that is cut off notices everything.
	observer *lab.Host
	// victim is the host that the plan asks for as the target, or nil.
	victim  *lab.Host
	targets []*lab.Target
	byPort  map[*fabric.Port]lab.Target
}

func newSite(l *lab.Lab, observer, victim *lab.Host) site {
	s := site{lab: l, observer: observer, victim: victim, byPort: map[*fabric.Port]lab.Target{}}
	for target := range l.Targets() {
		if target.Port != nil {
			s.byPort[target.Port] = target
		}
		if (observer == victim || !s.touchesObserver(target)) && inService(target) && !target.IsInner() && !l.IsInner(target.Host) {
			s.targets = append(s.targets, &target)
		}
	}
	slices.Reverse(s.targets)
	return s
}

// ordered puts the best targets first, and equally good ones by chance if it is given one, and otherwise from the last to the first.
func (s site) ordered(chance *rand.Rand) *site {
	l := s.lab
	s.targets = slices.Clone(s.targets)
	if chance != nil {
		chance.Shuffle(len(s.targets), func(i, j int) { s.targets[i], s.targets[j] = s.targets[j], s.targets[i] })
	}
	// Only a management card tells of a chassis's own trouble, and a tool that knows one switch knows the first.
	first := slices.IndexFunc(l.AllChassis(), (*chassis.Chassis).Managed)
	remoteness := func(t *lab.Target) int {
		switch {
		case t.Chassis == nil || t.Chip != nil || chance == nil && first >= 0 && t.Chassis == l.AllChassis()[first]:
			return 0
		case t.Chassis.Managed():
			return 1
		}
		return 2
	}
	ofObserver, ofVictim := s.farEnds(s.observer), s.farEnds(s.victim)
	slices.SortStableFunc(s.targets, func(a, b *lab.Target) int {
		return cmp.Or(cmp.Compare(s.rank(a, ofObserver, ofVictim), s.rank(b, ofObserver, ofVictim)), cmp.Compare(remoteness(a), remoteness(b)))
	})
	return &s
}

// farEnds returns the switch ports that a host, if there is one, has links to.
func (s *site) farEnds(host *lab.Host) (ends []lab.Target) {
	if host == nil {
		return nil
	}
	for port := range host.Chip().Node().Ports {
		if far, linked := s.byPort[port.Peer()]; linked && far.Slot != nil {
			ends = append(ends, far)
		}
	}
	return ends
}

func (s *site) touchesObserver(t lab.Target) bool {
	node := s.observer.Chip().Node()
	if bay := s.observer.Bay(); bay != nil && t.Slot != nil && (t.Slot == bay || t.Slot == bay.Parent() && t.Kind == chassis.PartItem) {
		return true
	}
	return t.Host == s.observer || t.Port != nil && t.Port.Peer() != nil && t.Port.Peer().Node() == node
}

func inService(t lab.Target) bool {
	switch {
	case t.Port != nil:
		return t.Port.Peer() != nil
	case t.Host != nil:
		return t.Host.Powered() && observe.LinkedPort(t.Host) != nil
	case t.Slot != nil:
		return t.Slot.Part() != nil && t.Slot.Part().Working()
	default:
		return t.Chassis.Live()
	}
}

// rank puts first the victim and what it is cabled to, then hosts and boards with hosts, and last what the observer is cabled to.
func (s *site) rank(t *lab.Target, ofObserver, ofVictim []lab.Target) int {
	order := []hwprofiles.Kind{hwprofiles.Line, hwprofiles.Base, hwprofiles.Fabric}
	holds := func(far lab.Target) bool { return far.Slot == t.Slot && (t.Chip == nil || t.Chip == far.Chip) }
	switch {
	case t.Host != nil && t.Host == s.victim:
		return -2
	case t.Slot == nil:
		return 0
	case slices.ContainsFunc(ofVictim, holds):
		return -1
	case slices.ContainsFunc(ofObserver, holds):
		return len(order) + 2
	case slices.Contains(order, t.Slot.Spec().Kind):
		return 1 + slices.Index(order, t.Slot.Spec().Kind)
	default:
		return len(order) + 1
	}
}

// first returns the best target of a kind that passes a test.
func (s *site) first(kind chassis.ItemKind, suits func(lab.Target) bool) (lab.Target, bool) {
	for _, t := range s.targets {
		if t.Kind == kind && suits(*t) {
			return *t, true
		}
	}
	return lab.Target{}, false
}

// spares reports a slot whose part has to stay in, because the observer is cabled to it.
func (s *site) spares(slot *chassis.Slot) bool {
	return s.observer != s.victim && slices.ContainsFunc(s.farEnds(s.observer), func(far lab.Target) bool { return far.Slot == slot })
}

// chassisNear names the chassis that a target is in or has a link to, and the one with the master subnet manager, which hears of everything.
func (s *site) chassisNear(name string) (names []string) {
	target, _ := s.lab.Resolve(name) // the name is a target's
	near := append(s.farEnds(target.Host), target)
	if target.Port != nil {
		near = append(near, s.byPort[target.Port.Peer()])
	}
	if target.Host != nil && target.Host.Bay() != nil {
		names = append(names, target.Host.Bay().Chassis().Name())
	}
	for _, c := range s.lab.AllChassis() {
		isMaster := c.SM() != nil && c.SM().Status().State == mad.SMMaster
		if isMaster || slices.ContainsFunc(near, func(t lab.Target) bool { return t.Chassis == c }) {
			names = append(names, c.Name())
		}
	}
	return names
}
