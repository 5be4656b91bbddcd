package scenario

import (
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/fault"
	"github.com/isrsim/isrsim/internal/lab/room"
	"github.com/isrsim/isrsim/internal/sim/input"
	"github.com/isrsim/isrsim/internal/verdict/observe"
)

// theme is a kind of trouble at one sort of place.
type theme struct {
	// kind is nil for a cable that a colleague has left out, which is no fault.
	kind       *fault.Kind
	number     int
	difficulty fault.Difficulty
	targets    func(*lab.Lab) []lab.Target
}

// themes has each kind of fault that has a lesson, where that kind is most usual.
func themes() []theme {
	const looseCable, betweenSwitches = 3, 1000
	all := []theme{{nil, looseCable, fault.Beginner, spareHosts}}
	for _, kind := range fault.Kinds() {
		usual := theme{&kind, kind.Lesson.Number, kind.Lesson.Difficulty, spareHosts}
		switch {
		case usual.difficulty == fault.NotDrilled:
			continue
		case kind.Items[0] == chassis.SocketItem:
			all = append(all, theme{&kind, betweenSwitches + usual.number, fault.Advanced, trunkEnds})
		case kind.Items[0] == lab.HostItem:
		case usual.difficulty == fault.Beginner:
			usual.targets = spareParts(hwprofiles.PSU, hwprofiles.FanUnit)
		default:
			usual.targets = spareParts(hwprofiles.Line, hwprofiles.Fabric, hwprofiles.Server)
		}
		all = append(all, usual)
	}
	slices.SortFunc(all, func(a, b theme) int { return a.number - b.number })
	return all
}

const (
	// maxInsisting is for how many draws the first cause has to be of the level's own difficulty. The lab may have no room for one.
	maxInsisting = 20
	// maxPlaces is how many of a large lab's places are tried for a theme.
	maxPlaces = 400
)

func (d *drill) draw(spec lab.Spec, seed uint64) error {
	rank := d.Level.rank()
	random := rand.New(rand.NewPCG(seed, uint64(rank)))
	wanted, hardest := []int{1, 1 + random.IntN(2), 2, 3}[rank], min(fault.Difficulty(rank+1), fault.Advanced)
	r := &rehearsal{spec: spec, seed: seed}
	if err := r.start(); err != nil {
		return err
	}
	defer func() { r.lab.Clock.Close() }()
	if !r.usual.Settled || !r.usual.HasSM || r.usual.ActiveHosts == 0 {
		return errors.New("a drill needs a lab that comes to rest, with a subnet manager and Active hosts")
	}
	d.Tolerate = r.usual.health
	left := slices.DeleteFunc(themes(), func(t theme) bool { return t.difficulty > hardest })
	for draws := 0; len(d.Incidents) < wanted && len(left) > 0; draws++ {
		next := random.IntN(len(left))
		if len(d.Incidents) == 0 && draws < maxInsisting && left[next].difficulty < hardest {
			continue
		}
		chosen, found := d.place(r.lab, left[next], random)
		left = slices.Delete(left, next, next+1)
		if !found {
			continue
		}
		if r.showsAndMends(chosen) {
			d.Incidents = append(d.Incidents, chosen)
		} else if err := r.start(); err != nil {
			return err
		}
	}
	if len(d.Incidents) == 0 {
		return errors.New("this lab has no place for an incident: it needs a second host on a cable, or parts that can be changed")
	}
	return nil
}

// place finds a target that can take a theme, apart from the incidents so far.
func (d *drill) place(l *lab.Lab, t theme, random *rand.Rand) (incident, bool) {
	targets := t.targets(l)
	if len(targets) > maxPlaces {
		random.Shuffle(len(targets), func(a, b int) { targets[a], targets[b] = targets[b], targets[a] })
		targets = targets[:maxPlaces]
	}
	var free []incident
	for index, target := range targets {
		made, fits := t.at(l, target)
		// A fault that involves the host before its own has none at the first.
		if fits && (index > 0 || !made.involvesOthers) && !slices.ContainsFunc(d.Incidents, made.overlaps) {
			free = append(free, made)
		}
	}
	if len(free) == 0 {
		return incident{}, false
	}
	return free[random.IntN(len(free))], true
}

func (i incident) overlaps(other incident) bool {
	return anyWithin(i.places, other.places) || anyWithin(other.places, i.places)
}

func (t theme) at(l *lab.Lab, target lab.Target) (_ incident, fits bool) {
	if t.kind == nil {
		port := lab.Socket{Host: target.Host, Label: 1}
		return incident{
			Cause: lab.Stored{Action: lab.Unplug{Target: port.Name()}}, Repair: []lab.Stored{{Action: lab.Plug{Target: port.Name()}}},
			Hint:    "Look for a port that has a cable and no light, and follow the cable to its other end.",
			Finding: "The cable was out at " + port.Name() + ".", places: placesOf(l, target),
		}, l.CableAt(port) != nil
	}
	staged, err := l.Stage(*t.kind, target, l.Hosts()[0])
	made := incident{Cause: lab.Stored{Action: staged.Cause}, Hint: t.kind.Lesson.Hint, Finding: staged.Finding, involvesOthers: len(staged.Also) > 0}
	for _, action := range staged.Repair {
		made.Repair = append(made.Repair, lab.Stored{Action: action})
	}
	for _, involved := range append(staged.Also, target) {
		made.places = append(made.places, placesOf(l, involved)...)
	}
	return made, err == nil && len(made.Repair) > 0
}

// spareHosts leaves out hosts with a second link or an SM, and the first host, on which the tools run.
func spareHosts(l *lab.Lab) (all []lab.Target) {
	for _, host := range l.Hosts()[1:] {
		targets := room.HostTargets(host)
		linked := func(port lab.Target) bool { return port.Port.Peer() != nil }
		if host.Active() && !observe.RunsSM(host) && !l.IsInner(host) && !slices.ContainsFunc(targets[2:], linked) {
			all = append(all, targets[0])
		}
	}
	return all
}

func trunkEnds(l *lab.Lab) (all []lab.Target) {
	for _, cable := range l.Cables() {
		if !observe.IsTrunk(cable) || !observe.IsActive(cable) {
			continue
		}
		if end, err := l.Resolve(cable.Ends[0].Name(), chassis.SocketItem); err == nil {
			all = append(all, end)
		}
	}
	return all
}

// spareParts leaves out the only part of its kind, those that an SM or the tools depend on, and chassis that cannot be asked for their state.
func spareParts(kinds ...hwprofiles.Kind) func(*lab.Lab) []lab.Target {
	return func(l *lab.Lab) (all []lab.Target) {
		var needed []string
		for index, host := range l.Hosts() {
			if index == 0 || observe.RunsSM(host) {
				needed = append(needed, placesOfHost(l, host)...)
			}
		}
		for _, sw := range l.AllChassis() {
			for _, slot := range sw.Slots(kinds...) {
				if !sw.Managed() && !sw.ReportsInBand() || !runs(slot) || slot.Spec().Fixed || anyWithin(needed, []string{slot.Name()}) {
					continue
				}
				hasPeer := slices.ContainsFunc(sw.Slots(slot.Spec().Kind), func(other *chassis.Slot) bool { return other != slot && runs(other) })
				target, err := l.Resolve(slot.Name(), chassis.PartItem)
				if err == nil && hasPeer && !slices.Contains(slot.Part().Chips, sw.ManagementChip()) {
					all = append(all, target)
				}
			}
		}
		return all
	}
}

// rehearsal is a lab of its own, in which a drill's incidents are tried.
type rehearsal struct {
	spec lab.Spec
	seed uint64
	lab  *lab.Lab
	was  baseline
	// usual is what is wrong with the lab anyway.
	usual condition
}

// start builds the lab, in place of one that an incident has spoiled.
func (r *rehearsal) start() error {
	l, err := lab.New(r.spec, lab.Options{Seed: r.seed})
	if err != nil {
		return err
	}
	if r.lab != nil {
		r.lab.Clock.Close()
	}
	r.lab = l
	r.pass(brewing)
	r.was = baselineOf(l)
	r.usual = r.was.measure(l)
	return nil
}

func (r *rehearsal) pass(span time.Duration) {
	r.lab.Clock.Settle(settling)
	r.lab.Clock.RunFor(span)
	r.lab.Clock.Settle(settling)
}

// showsAndMends reports whether users would notice an incident, and its repair leaves the lab as it was.
func (r *rehearsal) showsAndMends(i incident) bool {
	_, err := r.lab.Do(input.Exercise, i.Cause.Action)
	r.pass(brewing)
	noticed := complaints(r.usual.Sight, observe.Look(r.lab))
	for _, repair := range i.Repair {
		_, refusal := r.lab.Do(input.Exercise, repair.Action)
		err = errors.Join(err, refusal)
		r.pass(0)
	}
	r.pass(recovering)
	return err == nil && len(noticed) > 0 && r.was.measure(r.lab) == r.usual && r.lab.HarmfulFaults() == 0
}
