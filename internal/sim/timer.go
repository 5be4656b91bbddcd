package sim

import "time"

// Kind says whether a pending timer keeps the model from being settled.
type Kind bool

const (
	// Work is something under way that will finish: a boot, link training, a sweep.
	Work Kind = true
	// Background is something that recurs or may never matter: a poll, a lease.
	Background Kind = false
)

// Timer calls one function at a virtual instant. It can be started any number of times.
type Timer struct {
	scheduler *Scheduler
	fire      func()
	due       Time
	sequence  uint64
	index     int
	kind      Kind
	// observer marks a timer that is no part of the model.
	observer bool
}

const notQueued = -1

// NewTimer returns a stopped timer.
func (s *Scheduler) NewTimer(fire func()) *Timer {
	return &Timer{scheduler: s, fire: fire, index: notQueued}
}

// NewObserverTimer is NewTimer for something that only watches the model, such as a chart. Checkpoints leave it out.
func (s *Scheduler) NewObserverTimer(fire func()) *Timer {
	timer := s.NewTimer(fire)
	timer.observer = true
	return timer
}

// After starts a new timer. No checkpoint can be taken until it has fired.
func (s *Scheduler) After(kind Kind, delay time.Duration, fire func()) *Timer {
	timer := s.NewTimer(fire)
	timer.Start(kind, delay)
	return timer
}

// Start sets the timer to fire after delay, in place of any earlier start.
func (t *Timer) Start(kind Kind, delay time.Duration) {
	t.Stop()
	s := t.scheduler
	s.sequence++
	t.enqueue(kind, s.now.Add(max(delay, 0)), s.sequence)
}

func (t *Timer) enqueue(kind Kind, due Time, sequence uint64) {
	s := t.scheduler
	t.due, t.sequence, t.kind = due, sequence, kind
	if kind == Work {
		s.working++
	}
	s.queue.push(t)
}

// Stop cancels the timer if it is pending.
func (t *Timer) Stop() {
	if !t.Pending() {
		return
	}
	if t.kind == Work {
		t.scheduler.working--
	}
	t.scheduler.queue.remove(t)
}

// Pending reports that the timer is started and has not fired.
func (t *Timer) Pending() bool { return t.index != notQueued }
