package fault

import (
	"errors"
	"slices"
	"time"

	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/lab/param"
	"github.com/isrsim/isrsim/internal/sim"
	"github.com/isrsim/isrsim/internal/sim/event"
	"github.com/isrsim/isrsim/internal/sim/state"
)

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

// effect is something that a cause has put into a link or a chip.
type effect interface {
	Cure()
	Persist(*state.Archive)
}

// keep has an effect last as long as the episode, through checkpoints too.
func (f *Fault) keep(e effect) {
	f.effects = append(f.effects, e)
	f.onEnd(e.Cure)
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
	f.inForce, f.undo, f.effects = false, nil, nil
	if f.tick != nil {
		f.tick.Stop()
	}
	for _, step := range undo {
		step()
	}
	if ending, is := f.cause.(ender); is {
		ending.end(f)
	}
}
