package lab

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/isrsim/isrsim/internal/event"
	"github.com/isrsim/isrsim/internal/mad"
	"github.com/isrsim/isrsim/internal/sim"
	"github.com/isrsim/isrsim/sma"
)

// mostFaults is how many faults a lab can have at once.
const mostFaults = 10000

// FaultSpec asks for one fault.
type FaultSpec struct {
	Line   int
	Kind   string
	Target string
	Params map[string]string
	// Hidden keeps the fault out of the list, the journal and saved labs. Its symptoms show as ever.
	Hidden bool
}

// FaultPhase says whether a fault is in force.
//
//	waiting --start--> active --for--> over      a repair or a clear leads to over
//	   ^------every-------'                      from either of the others
type FaultPhase string

// The phases of a fault. OnBench is reported for one whose part is out of its slot.
const (
	FaultWaiting FaultPhase = "waiting"
	FaultActive  FaultPhase = "active"
	FaultOnBench FaultPhase = "on-bench"
	FaultOver    FaultPhase = "over"
)

// FaultStatus describes a fault as it stands.
type FaultStatus struct {
	// ID is 0 for a hidden fault.
	ID   int    `json:"id"`
	Kind string `json:"kind"`
	// Target is where the faulty thing is now.
	Target string            `json:"target"`
	Params map[string]string `json:"params"`
	State  FaultPhase        `json:"state"`
	Repair string            `json:"repair"`
}

// Fault is a cause that was put into a part, a cable or a chassis.
type Fault struct {
	lab      *Lab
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

	phase FaultPhase
	cure  func()
	timer *sim.Timer
	// begins is the start of the present episode, or else of the next.
	begins sim.Time
}

type faultState struct {
	all    []*Fault
	lastID int
	holds  map[*bool]int
	// disguises has the chips that answer with another's GUID.
	disguises map[*sma.Agent]*disguise
	// byHand says that the faults of the Spec are in, so a new one meets the lab as it is.
	byHand bool
}

// startFaults adds a Spec's faults. Their times count from the end of the
// boot, and only defects of the hardware that have no start time are there before it.
func (l *Lab) startFaults(spec *Spec) error {
	l.faults.holds, l.faults.disguises = map[*bool]int{}, map[*sma.Agent]*disguise{}
	for _, faultSpec := range spec.Faults {
		f, err := l.newFault(faultSpec)
		if err != nil {
			return spec.Locate(faultSpec.Line, err)
		}
		if f.settings.start == 0 && !f.kind.volatile {
			f.activate()
		}
		l.afterBoot(f.schedule)
	}
	l.faults.byHand = true
	return nil
}

// AddFault puts a fault into the lab, or refuses it and changes nothing.
func (l *Lab) AddFault(spec FaultSpec) (*Fault, error) {
	f, err := l.newFault(spec)
	if err != nil {
		return nil, err
	}
	if f.settings.start > 0 {
		f.note(event.Info, "will begin in "+f.settings.start.String())
	}
	f.schedule()
	return f, nil
}

func (l *Lab) newFault(spec FaultSpec) (*Fault, error) {
	if len(l.faults.all) >= mostFaults {
		return nil, fmt.Errorf("a lab can have %d faults at most; clear some first", mostFaults)
	}
	kind, err := findFaultKind(spec.Kind)
	if err != nil {
		return nil, err
	}
	f := &Fault{lab: l, kind: kind, repair: kind.repair, phase: FaultWaiting}
	if f.settings, f.params, err = readSettings(kind.name, kind.allSettings(), spec.Params); err != nil {
		return nil, err
	}
	if s := &f.settings; s.every > 0 && s.lasts == 0 {
		s.lasts = s.every / 2
		f.params["for"] = s.lasts.String()
	} else if s.every > 0 && s.lasts >= s.every {
		return nil, &SettingError{errors.New("a fault that recurs must pause in between: make `for` shorter than `every`")}
	}
	if s := f.settings; s.left > 0 && (s.every == 0 || s.left > s.lasts) {
		return nil, &SettingError{errors.New("`left` goes with `every`, and can be at most as long as `for`")}
	}
	if spec.Target == "" {
		return nil, fmt.Errorf("%s needs a target: %s", kind.name, kind.target)
	}
	target, err := l.Resolve(spec.Target, kind.items...)
	if err != nil {
		return nil, err
	}
	if target.Slot != nil && target.Slot.Part() == nil {
		return nil, fmt.Errorf("%s is empty; insert a part first", target.Name)
	}
	if err := kind.bind(f, target); err != nil {
		return nil, err
	}
	if !spec.Hidden {
		l.faults.lastID++
		f.id = l.faults.lastID
	}
	f.timer = l.Clock.NewTimer(f.step)
	l.faults.all = append(l.faults.all, f)
	return f, nil
}

func (f *Fault) note(severity event.Severity, text string) {
	if !f.hidden() {
		name, _ := f.lab.locate(&f.carrier)
		f.lab.record(severity, event.Fault, name, fmt.Sprintf("fault %d (%s) %s", f.id, f.kind.name, text))
	}
}

func (f *Fault) hidden() bool { return f.id == 0 }

// Clear ends the fault without a repair.
func (f *Fault) Clear() { f.finish("cleared") }

// Status describes the fault, also when it is hidden or over.
func (f *Fault) Status() FaultStatus {
	name, where := f.lab.locate(&f.carrier)
	status := FaultStatus{ID: f.id, Kind: f.kind.name, Target: name, Params: maps.Clone(f.params), State: f.phase, Repair: f.repair}
	if where == onBench && f.phase != FaultOver {
		status.State = FaultOnBench
	}
	return status
}

// reviewFaults ends the faults of all that has been thrown away.
func (l *Lab) reviewFaults() {
	for _, f := range slices.Clone(l.faults.all) {
		if _, where := l.locate(&f.carrier); where == discarded {
			f.finish("the faulty part was taken away")
		}
	}
}

// Faults lists the faults that are not hidden, oldest first.
func (l *Lab) Faults() []FaultStatus {
	list := []FaultStatus{}
	for _, f := range l.faults.all {
		if !f.hidden() {
			list = append(list, f.Status())
		}
	}
	return list
}

// ClearFault ends one listed fault without a repair, and returns what it was.
func (l *Lab) ClearFault(id int) (FaultStatus, error) {
	index := slices.IndexFunc(l.faults.all, func(f *Fault) bool { return f.id == id && !f.hidden() })
	if index < 0 {
		return FaultStatus{}, fmt.Errorf("there is no fault %d; `fault list` shows those there are", id)
	}
	f := l.faults.all[index]
	f.Clear()
	return f.Status(), nil
}

// ClearFaults ends every listed fault, and returns what they were.
func (l *Lab) ClearFaults() []FaultStatus {
	cleared := []FaultStatus{}
	for _, f := range slices.Clone(l.faults.all) {
		if !f.hidden() {
			f.Clear()
			cleared = append(cleared, f.Status())
		}
	}
	return cleared
}
