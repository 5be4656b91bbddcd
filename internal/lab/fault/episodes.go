package fault

import (
	"slices"

	"github.com/isrsim/isrsim/internal/sim"
	"github.com/isrsim/isrsim/internal/sim/event"
)

// schedule starts the fault's own clock.
func (f *Fault) schedule() {
	f.begins = f.set.room.Clock.Now().Add(f.settings.start)
	switch {
	case f.phase == Over:
	case f.settings.start > 0:
		f.timer.Start(sim.Background, f.settings.start)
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
	lasts := f.settings.lasts
	if left := f.settings.left; left > 0 {
		lasts, f.begins, f.settings.left = left, f.begins.Add(left-lasts), 0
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
	f.phase = Active
	f.note(event.Warning, "began")
	// The cause itself can end the episode, as when a board fails while its agent hangs.
	if cure := f.inflict(); f.phase == Active {
		f.cure = cure
	} else {
		cure()
	}
}

// endEpisode ends the fault, or only this episode of one that recurs.
func (f *Fault) endEpisode(why string) {
	switch {
	case f.phase != Active:
	case f.settings.every == 0:
		f.finish(why)
	default:
		f.leave(Waiting, "paused: "+why)
		f.begins = f.begins.Add(f.settings.every)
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
	cure := f.cure
	f.phase, f.cure = phase, nil
	f.note(event.Info, text)
	if cure != nil {
		cure()
	}
}
