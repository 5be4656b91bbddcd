package sim

import (
	"slices"
	"time"

	"github.com/isrsim/isrsim/internal/sim/state"
)

// latest is later than any clock runs and any timer is due, and leaves room for a delay before the nanoseconds overflow.
const latest = Time(280 * 365 * 24 * time.Hour)

// timerCensus sees to it that a checkpoint has every timer of the model.
type timerCensus struct {
	// sequences are those of the pending timers, in order. A checkpoint has a timer's place among them,
	// so that it does not depend on who else has started timers.
	sequences []uint64
	persisted int
}

// Persist comes before all that has timers. A save fails unless they then all persist.
func (s *Scheduler) Persist(a *state.Archive) {
	if !a.Loading() {
		s.takeCensus(a)
	}
	now, pending := s.now, len(s.saving.sequences)
	state.IntWithin(a, "now", &now, 0, latest)
	state.Count(a, "timers", &pending)
	if !a.Loading() {
		return
	}
	// What construction has started and no checkpoint knows of, as in a part that the model has gained, starts now.
	for _, timer := range s.queue {
		timer.due += now - s.now
	}
	s.now, s.sequence = now, s.sequence+uint64(pending)
}

func (s *Scheduler) takeCensus(a *state.Archive) {
	for _, task := range s.tasks {
		if !task.resting || !task.waiting {
			a.Busy(task.Doing)
		}
	}
	s.saving = timerCensus{}
	for _, timer := range s.queue {
		if !timer.observer {
			s.saving.sequences = append(s.saving.sequences, timer.sequence)
		}
	}
	slices.Sort(s.saving.sequences)
	a.Finally(func() {
		if s.saving.persisted != len(s.saving.sequences) {
			a.Busy("a step that has been put off, such as a reset,")
		}
	})
}

// Persist holds whether the timer is pending, when it is due, and its place among those that are due with it.
func (t *Timer) Persist(a *state.Archive, name string) {
	s := t.scheduler
	stopped := a.Maybe(name, t.Pending(), func() {
		due, kind := t.due, t.kind
		place, _ := slices.BinarySearch(s.saving.sequences, t.sequence)
		state.IntWithin(a, "due", &due, s.now, latest)
		state.Count(a, "order", &place)
		state.Bool(a, "work", &kind)
		if a.Loading() {
			t.Stop()
			t.enqueue(kind, due, uint64(place))
		} else {
			s.saving.persisted++
		}
	})
	if stopped {
		t.Stop()
	}
}

// Persist holds a task that rests. To load one, start a task whose first pause is that rest.
func (t *Task) Persist(a *state.Archive, name string) {
	if a.Loading() {
		t.timer.Stop()
		t.step()
		a.Require(t.resting, "a task has work to do")
	}
	t.timer.Persist(a, name)
	a.Require(t.timer.Pending(), "a task never wakes")
}

// Persist holds how far the stream has been drawn.
func (s Stream) Persist(a *state.Archive, name string) {
	position, err := s.source.MarshalBinary()
	a.Must(err)
	state.Bytes(a, name, &position)
	a.Must(s.source.UnmarshalBinary(position))
}

// PersistPast holds an instant that is not later than now.
func (s *Scheduler) PersistPast(a *state.Archive, name string, instant *Time) {
	state.IntWithin(a, name, instant, 0, s.now)
}
