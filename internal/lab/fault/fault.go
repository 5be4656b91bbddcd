// Package fault puts causes of trouble into a room's parts, cables and chassis, and runs their episodes.
package fault

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/isrsim/isrsim/internal/ib/mad"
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
	set      *Set
	id       int
	kind     *faultKind
	settings faultSettings
	params   map[string]string
	carrier  carrier
	repair   string
	// copiedGUID is what a duplicate-guid fault gives its chip.
	copiedGUID mad.GUID
	// inflict puts the cause in place for one episode.
	inflict func() (cure func())

	phase Phase
	cure  func()
	timer *sim.Timer
	// begins is the start of the present episode, or else of the next.
	begins sim.Time
}

// Set is the faults of one room.
type Set struct {
	room   *room.Room
	all    []*Fault
	lastID int
	holds  map[*bool]int
	// disguises has the chips that answer with another's GUID.
	disguises map[*sma.Agent]*disguise
	// byHand says that the faults of the Spec are in, so a new one meets the lab as it is.
	byHand bool
}

// NewSet adds the faults that a room was specified with, before it is switched on. Their times count from the end of the
// boot, and only defects of the hardware that have no start time are there before it.
func NewSet(r *room.Room) (*Set, error) {
	s, wanted := &Set{room: r, holds: map[*bool]int{}, disguises: map[*sma.Agent]*disguise{}}, r.Origin()
	r.Acted.Watch(func(struct{}) { s.reviewFaults() })
	for _, faultSpec := range wanted.Faults {
		f, err := s.newFault(faultSpec)
		if err != nil {
			return nil, wanted.Locate(faultSpec.Line, err)
		}
		if f.settings.start == 0 && !f.kind.volatile {
			f.activate()
		}
		s.room.AfterBoot(f.schedule)
	}
	s.byHand = true
	return s, nil
}

// AddFault puts a fault into the lab, or refuses it and changes nothing.
func (s *Set) AddFault(wanted spec.Fault) (*Fault, error) {
	f, err := s.newFault(wanted)
	if err != nil {
		return nil, err
	}
	if f.settings.start > 0 {
		f.note(event.Info, "will begin in "+f.settings.start.String())
	}
	f.schedule()
	return f, nil
}

func (s *Set) newFault(wanted spec.Fault) (*Fault, error) {
	if len(s.all) >= maxFaults {
		return nil, fmt.Errorf("a lab can have %d faults at most; clear some first", maxFaults)
	}
	kind, err := findFaultKind(wanted.Kind)
	if err != nil {
		return nil, err
	}
	f := &Fault{set: s, kind: kind, repair: kind.repair, phase: Waiting}
	f.settings, f.params, err = param.Read(kind.name, kind.allSettings(), wanted.Params)
	if err != nil {
		return nil, err
	}
	if err := f.checkTiming(); err != nil {
		return nil, param.Invalid(err)
	}
	if wanted.Target == "" {
		return nil, fmt.Errorf("%s needs a target: %s", kind.name, kind.target)
	}
	target, err := s.room.Resolve(wanted.Target, kind.items...)
	if err != nil {
		return nil, err
	}
	if target.Slot != nil && target.Slot.Part() == nil {
		return nil, fmt.Errorf("%s is empty; insert a part first", target.Name)
	}
	if err := kind.bind(f, target); err != nil {
		return nil, err
	}
	if !wanted.Hidden {
		s.lastID++
		f.id = s.lastID
	}
	f.timer = s.room.Clock.NewTimer(f.step)
	s.all = append(s.all, f)
	return f, nil
}

// checkTiming also gives a fault that recurs its usual length.
func (f *Fault) checkTiming() error {
	s := &f.settings
	if s.every > 0 && s.lasts == 0 {
		s.lasts = s.every / 2
		f.params["for"] = s.lasts.String()
	}
	switch {
	case s.every > 0 && s.lasts >= s.every:
		return errors.New("a fault that recurs must pause in between: make `for` shorter than `every`")
	case s.left > 0 && (s.every == 0 || s.left > s.lasts):
		return errors.New("`left` goes with `every`, and can be at most as long as `for`")
	}
	return nil
}

func (f *Fault) note(severity event.Severity, text string) {
	if !f.hidden() {
		name, _ := f.set.locate(&f.carrier)
		f.set.room.Record(severity, event.Fault, name, fmt.Sprintf("fault %d (%s) %s", f.id, f.kind.name, text))
	}
}

func (f *Fault) hidden() bool { return f.id == 0 }

// Clear ends the fault without a repair.
func (f *Fault) Clear() { f.finish("cleared") }

// Status describes the fault, also when it is hidden or over.
func (f *Fault) Status() Status {
	name, where := f.set.locate(&f.carrier)
	status := Status{ID: f.id, Kind: f.kind.name, Target: name, Params: maps.Clone(f.params), State: f.phase, Repair: f.repair}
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
