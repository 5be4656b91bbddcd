// Package fault puts causes of trouble into a room's parts, cables and chassis, and runs their episodes.
package fault

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/lab/param"
	"github.com/isrsim/isrsim/internal/lab/room"
	"github.com/isrsim/isrsim/internal/sim"
	"github.com/isrsim/isrsim/internal/sim/event"
	"github.com/isrsim/isrsim/internal/sim/state"
)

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
	kind    Kind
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
	// effects are what the cause has put into links and chips.
	effects []effect
	// episode numbers the present episode among those of all faults.
	episode int
}

func (f *Fault) makeTimers() {
	clock := f.set.room.Clock
	f.timer = clock.NewTimer(f.step)
	if ticking, is := f.cause.(ticker); is {
		f.tick = clock.NewTimer(func() { ticking.onTick(f) })
	}
}

// configure returns a fault with its settings read, which is not in the lab yet.
func (s *Set) configure(kind Kind, given map[string]string) (_ *Fault, err error) {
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
	if f.listed() {
		f.set.room.Record(severity, event.Fault, f.set.nameOf(&f.carrier), fmt.Sprintf("fault %d (%s) %s", f.id, f.kind.Name, text))
	}
}

func (f *Fault) listed() bool { return f.id != 0 }

// Clear ends the fault without a repair.
func (f *Fault) Clear() { f.finish("cleared") }

// Status describes the fault, also when it is hidden or over.
func (f *Fault) Status() Status {
	status := Status{ID: f.id, Kind: f.kind.Name, Target: f.set.nameOf(&f.carrier), Params: maps.Clone(f.params), State: f.phase, Repair: f.repair}
	if f.phase != Over && f.set.locate(&f.carrier) == onBench {
		status.State = OnBench
	}
	return status
}

// timing is the settings that every kind has.
type timing struct {
	start, lasts, every time.Duration
	// left is what remains of a first episode that is already under way.
	left time.Duration
}

func (t *timing) settings() []param.Setting {
	return []param.Setting{
		param.New("start", "", "begin after this time, not at once", &t.start, param.SpanFrom(0)),
		param.New("for", "", "end after this time", &t.lasts, param.SpanFrom(time.Millisecond)),
		param.New("every", "", "begin again at this interval; `for` is half of it unless given", &t.every, param.SpanFrom(fabric.Beat)),
		param.New("left", "", "with `every`: only this much is left of the first episode", &t.left, param.SpanFrom(time.Millisecond)),
	}
}

// checkTiming also gives a fault that recurs its usual length.
func (f *Fault) checkTiming() error {
	t := &f.timing
	if t.every > 0 && t.lasts == 0 {
		t.lasts = t.every / 2
		f.params["for"] = t.lasts.String()
	}
	switch {
	case t.every > 0 && t.lasts >= t.every:
		return param.Invalid(errors.New("a fault that recurs must pause in between: make `for` shorter than `every`"))
	case t.left > 0 && (t.every == 0 || t.left > t.lasts):
		return param.Invalid(errors.New("`left` goes with `every`, and can be at most as long as `for`"))
	}
	return nil
}

// schedule starts the fault's own clock.
func (f *Fault) schedule() {
	f.begins = f.set.room.Clock.Now().Add(f.timing.start)
	switch {
	case f.phase == Over:
	case f.timing.start > 0:
		f.timer.Start(sim.Background, f.timing.start)
	default:
		f.beginEpisode()
	}
}

func (f *Fault) step() {
	if f.phase == Waiting {
		f.beginEpisode()
	} else {
		f.endEpisode("its time is up")
	}
}

func (f *Fault) beginEpisode() {
	lasts := f.timing.lasts
	if left := f.timing.left; left > 0 {
		lasts, f.begins, f.timing.left = left, f.begins.Add(left-lasts), 0
		delete(f.params, "left")
	}
	if lasts > 0 {
		f.timer.Start(sim.Background, lasts)
	}
	if f.phase == Waiting {
		f.activate()
	}
}

func (f *Fault) activate() {
	f.set.episodes++
	f.phase, f.episode = Active, f.set.episodes
	f.note(event.Warning, "began")
	f.cause.begin(f)
	f.inForce = true
	// The cause itself can end the episode, as when a board fails while its agent hangs.
	if f.phase != Active {
		f.withdraw()
	}
}

// onEnd notes how to take back something that the cause has begun.
func (f *Fault) onEnd(undo func()) { f.undo = append(f.undo, undo) }

type effect interface {
	Cure()
	Persist(*state.Archive)
}

// keep has an effect last as long as the episode, through checkpoints too.
func (f *Fault) keep(e effect) { f.effects = append(f.effects, e) }

func (f *Fault) cureEffects() {
	effects := f.effects
	f.effects = nil
	for _, e := range effects {
		e.Cure()
	}
}

// endEpisode ends the fault, or only this episode of one that recurs.
func (f *Fault) endEpisode(why string) {
	switch {
	case f.phase != Active:
	case f.timing.every == 0:
		f.finish(why)
	default:
		f.leave(Waiting, "paused: "+why)
		f.begins = f.begins.Add(f.timing.every)
		f.timer.Start(sim.Background, f.begins.Sub(f.set.room.Clock.Now()))
	}
}

func (f *Fault) finish(why string) {
	if f.phase == Over {
		return
	}
	f.timer.Stop()
	f.set.all = slices.DeleteFunc(f.set.all, func(other *Fault) bool { return other == f })
	f.leave(Over, "ended: "+why)
}

func (f *Fault) leave(phase Phase, text string) {
	f.phase = phase
	f.note(event.Info, text)
	f.withdraw()
}

// withdraw takes the cause away, if it is in place.
func (f *Fault) withdraw() {
	if !f.inForce {
		return
	}
	undo := f.undo
	f.inForce, f.undo = false, nil
	if f.tick != nil {
		f.tick.Stop()
	}
	f.cureEffects()
	for _, step := range undo {
		step()
	}
	if ending, is := f.cause.(ender); is {
		ending.end(f)
	}
}
