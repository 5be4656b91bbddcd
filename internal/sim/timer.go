package sim

import "time"

// Kind says whether a pending timer keeps the world from being settled.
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
}

const notQueued = -1

// NewTimer returns a stopped timer.
func (s *Scheduler) NewTimer(fire func()) *Timer {
	return &Timer{scheduler: s, fire: fire, index: notQueued}
}

// After starts a new timer.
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
	t.due, t.sequence, t.kind = s.now.Add(max(delay, 0)), s.sequence, kind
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
