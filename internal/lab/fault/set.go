package fault

import (
	"fmt"

	"github.com/isrsim/isrsim/internal/lab/room"
	"github.com/isrsim/isrsim/internal/lab/spec"
	"github.com/isrsim/isrsim/internal/sim/event"
	"github.com/isrsim/isrsim/sma"
)

const maxFaults = 10000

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
	// overloads are the overloaded agents that are in an episode.
	overloads []*Fault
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
	r.Moved.Watch(func(struct{}) { s.endDiscarded() })
	r.Acted.Watch(func(struct{}) { s.reviewOverloads() })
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
	kind, err := KindNamed(wanted.Kind)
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

// endDiscarded ends the faults of all that has been thrown away.
func (s *Set) endDiscarded() {
	for _, f := range s.those(func(f *Fault) bool { return s.locate(&f.carrier) == discarded }) {
		f.finish("the faulty part was taken away")
	}
}

// those returns the faults that match, oldest first, in a list that ending them does not change.
func (s *Set) those(matches func(*Fault) bool) (found []*Fault) {
	for _, f := range s.all {
		if matches(f) {
			found = append(found, f)
		}
	}
	return found
}

// statuses is never nil, so that JSON has a list.
func statuses(faults []*Fault) []Status {
	list := []Status{}
	for _, f := range faults {
		list = append(list, f.Status())
	}
	return list
}

// clearAll ends faults without a repair, and returns what they were.
func clearAll(faults []*Fault) []Status {
	for _, f := range faults {
		f.Clear()
	}
	return statuses(faults)
}

// Faults lists the faults that are not hidden.
func (s *Set) Faults() []Status { return statuses(s.those((*Fault).listed)) }

// ClearFaults ends all of those.
func (s *Set) ClearFaults() []Status { return clearAll(s.those((*Fault).listed)) }

// ClearFault ends one of them.
func (s *Set) ClearFault(id int) (Status, error) {
	found := s.those(func(f *Fault) bool { return f.listed() && f.id == id })
	if found == nil {
		return Status{}, fmt.Errorf("there is no fault %d; `fault list` shows those there are", id)
	}
	return clearAll(found)[0], nil
}
