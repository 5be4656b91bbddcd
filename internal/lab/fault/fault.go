// Package fault puts causes of trouble into a room's parts, cables and chassis, and runs their episodes.
package fault

import (
	"fmt"
	"maps"
	"slices"

	"github.com/isrsim/isrsim/internal/lab/param"
	"github.com/isrsim/isrsim/internal/lab/room"
	"github.com/isrsim/isrsim/internal/lab/spec"
	"github.com/isrsim/isrsim/internal/sim"
	"github.com/isrsim/isrsim/internal/sim/event"
	"github.com/isrsim/isrsim/sma"
)

// maxFaults is how many faults a lab can have at once.
const maxFaults = 10000

// Phase says whether a fault is in force.
//
//	waiting --start--> active --for--> over      a repair or a clear leads to over
//	   ^------every-------'                      from either of the others
type Phase string

// The phases of a fault. OnBench is reported for one whose part is out of its slot.
const (
	Waiting Phase = "waiting"
	Active  Phase = "active"
	OnBench Phase = "on-bench"
	Over    Phase = "over"
)

// Status describes a fault as it stands.
type Status struct {
	// ID is 0 for a hidden fault.
	ID   int    `json:"id"`
	Kind string `json:"kind"`
	// Target is where the faulty thing is now.
	Target string            `json:"target"`
	Params map[string]string `json:"params"`
	State  Phase             `json:"state"`
	Repair string            `json:"repair"`
}

// Fault is a cause that was put into a part, a cable or a chassis.
type Fault struct {
	set     *Set
	id      int
	kind    *Kind
	timing  timing
	params  map[string]string
	cause   cause
	carrier carrier
	// remedy and repair are the kind's, unless the place of this fault calls for others.
	remedy Remedy
	repair string

	// planted is the number of a hidden fault that was added to the running lab, or 0.
	planted int

	phase Phase
	// begins is the start of the present episode, or else of the next.
	begins sim.Time
	// timer begins and ends the episodes. tick is the cause's, and stops with the episode.
	timer, tick *sim.Timer
	// inForce says that the cause has been put in place, and undo holds the handles by which it is taken away.
	inForce bool
	undo    []func()
	// effects are those of the handles that have a state of their own.
	effects []effect
	// episode numbers the present episode among those of all faults.
	episode int
}

// Set is the faults of one room.
type Set struct {
	room   *room.Room
	all    []*Fault
	lastID int
	// lastPlanted counts the hidden faults that were added to the running lab.
	lastPlanted int
	// episodes counts those that have begun.
	episodes int
	holds    map[*bool]int
	// disguises has the faults that make a chip answer with another's GUIDs, the latest last.
	disguises map[*sma.Agent][]*duplicateGUID
	// byHand says that the faults of the Spec are in, so a new one meets the lab as it is.
	byHand bool
}

// NewSet adds the faults that a room was specified with, before it is switched on. Their times count from the end of the
// boot, and only defects of the hardware that have no start time are there before it.
func NewSet(r *room.Room) (*Set, error) {
	s, wanted := emptySet(r), r.Origin()
	for _, faultSpec := range wanted.Faults {
		f, err := s.newFault(faultSpec)
		if err != nil {
			return nil, wanted.Locate(faultSpec.Line, err)
		}
		if f.timing.start == 0 && !f.kind.volatile {
			f.activate()
		}
		s.room.AfterBoot(f.schedule)
	}
	s.byHand = true
	return s, nil
}

func emptySet(r *room.Room) *Set {
	s := &Set{room: r, holds: map[*bool]int{}, disguises: map[*sma.Agent][]*duplicateGUID{}}
	r.Acted.Watch(func(struct{}) { s.reviewFaults() })
	return s
}

// AddFault puts a fault into the lab, or refuses it and changes nothing.
func (s *Set) AddFault(wanted spec.Fault) (*Fault, error) {
	f, err := s.newFault(wanted)
	if err != nil {
		return nil, err
	}
	if f.timing.start > 0 {
		f.note(event.Info, "will begin in "+f.timing.start.String())
	}
	f.schedule()
	return f, nil
}

func (s *Set) newFault(wanted spec.Fault) (*Fault, error) {
	if len(s.all) >= maxFaults {
		return nil, fmt.Errorf("a lab can have %d faults at most; clear some first", maxFaults)
	}
	kind, err := findKind(wanted.Kind)
	if err != nil {
		return nil, err
	}
	f, err := s.configure(kind, wanted.Params)
	if err != nil {
		return nil, err
	}
	if wanted.Target == "" {
		return nil, fmt.Errorf("%s needs a target: %s", kind.Name, kind.Target)
	}
	target, err := s.room.Resolve(wanted.Target, kind.Items...)
	if err != nil {
		return nil, err
	}
	if err := f.bind(target); err != nil {
		return nil, err
	}
	if !wanted.Hidden {
		s.lastID++
		f.id = s.lastID
	}
	f.makeTimers()
	s.all = append(s.all, f)
	return f, nil
}

func (f *Fault) makeTimers() {
	clock := f.set.room.Clock
	f.timer = clock.NewTimer(f.step)
	if ticking, is := f.cause.(ticker); is {
		f.tick = clock.NewTimer(func() { ticking.onTick(f) })
	}
}

// configure returns a fault with its settings read, which is not in the lab yet.
func (s *Set) configure(kind *Kind, given map[string]string) (_ *Fault, err error) {
	cause, settings := kind.newCause()
	f := &Fault{set: s, kind: kind, cause: cause, remedy: kind.Remedy, repair: kind.Repair, phase: Waiting}
	f.params, err = param.Read(kind.Name, slices.Concat(settings, f.timing.settings()), given)
	if err != nil {
		return nil, err
	}
	return f, f.checkTiming()
}

func (f *Fault) bind(target room.Target) error {
	if target.Slot != nil && target.Slot.Part() == nil {
		return fmt.Errorf("%s is empty; insert a part first", target.Name)
	}
	return f.cause.bind(f, target)
}

func (f *Fault) note(severity event.Severity, text string) {
	if !f.hidden() {
		name, _ := f.set.locate(&f.carrier)
		f.set.room.Record(severity, event.Fault, name, fmt.Sprintf("fault %d (%s) %s", f.id, f.kind.Name, text))
	}
}

func (f *Fault) hidden() bool { return f.id == 0 }

// Clear ends the fault without a repair.
func (f *Fault) Clear() { f.finish("cleared") }

// Status describes the fault, also when it is hidden or over.
func (f *Fault) Status() Status {
	name, where := f.set.locate(&f.carrier)
	status := Status{ID: f.id, Kind: f.kind.Name, Target: name, Params: maps.Clone(f.params), State: f.phase, Repair: f.repair}
	if where == onBench && f.phase != Over {
		status.State = OnBench
	}
	return status
}

// reviewFaults ends the faults of all that has been thrown away.
func (s *Set) reviewFaults() {
	for _, f := range slices.Clone(s.all) {
		if _, where := s.locate(&f.carrier); where == discarded {
			f.finish("the faulty part was taken away")
		}
	}
}

// Faults lists the faults that are not hidden, oldest first.
func (s *Set) Faults() []Status {
	list := []Status{}
	for _, f := range s.all {
		if !f.hidden() {
			list = append(list, f.Status())
		}
	}
	return list
}

// ClearFault ends one listed fault without a repair, and returns what it was.
func (s *Set) ClearFault(id int) (Status, error) {
	index := slices.IndexFunc(s.all, func(f *Fault) bool { return f.id == id && !f.hidden() })
	if index < 0 {
		return Status{}, fmt.Errorf("there is no fault %d; `fault list` shows those there are", id)
	}
	f := s.all[index]
	f.Clear()
	return f.Status(), nil
}

// ClearFaults ends every listed fault, and returns what they were.
func (s *Set) ClearFaults() []Status {
	cleared := []Status{}
	for _, f := range slices.Clone(s.all) {
		if !f.hidden() {
			f.Clear()
			cleared = append(cleared, f.Status())
		}
	}
	return cleared
}
