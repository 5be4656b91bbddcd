// Package sim is the virtual clock: an event queue, coroutines on top of it,
// and random streams. A seed and the list of inputs determine a run.
//
// Timers fire in order of virtual time, and those that are due together in the order in which they were started.
// Real, scaled and manual clocks differ only in pacing. The clock stops after 250 years, before its nanoseconds overflow.
package sim

import (
	"hash/fnv"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/isrsim/isrsim/internal/sim/input"
)

// Time is an instant of virtual time, counted from the start of the lab.
type Time time.Duration

// Add returns the instant d later.
func (t Time) Add(d time.Duration) Time { return t + Time(d) }

// Sub returns the time that passed from earlier to t.
func (t Time) Sub(earlier Time) time.Duration { return time.Duration(t - earlier) }

// Scheduler runs timers in order of virtual time, then in the order they were started.
type Scheduler struct {
	// Door is the way in for the inputs.
	Door *input.Door

	seed     uint64
	epoch    time.Time
	now      Time
	queue    timerQueue
	sequence uint64
	working  int
	tasks    []*Task
	// saving is what a checkpoint that is being taken has found of the timers.
	saving timerCensus
}

// New returns a scheduler whose instant zero is dated epoch.
func New(seed uint64, epoch time.Time) *Scheduler {
	s := &Scheduler{seed: seed, epoch: epoch}
	s.Door = input.NewDoor(s)
	return s
}

// Seed returns the number that every random stream derives from.
func (s *Scheduler) Seed() uint64 { return s.seed }

// Now returns the current instant.
func (s *Scheduler) Now() Time { return s.now }

// Elapsed returns the time since the start.
func (s *Scheduler) Elapsed() time.Duration { return time.Duration(s.now) }

// Date returns the current instant as a calendar time.
func (s *Scheduler) Date() time.Time { return s.epoch.Add(time.Duration(s.now)) }

// Rand returns the named component's own stream, so that adding one part does
// not change the behaviour of the rest.
func (s *Scheduler) Rand(component string) *rand.Rand { return s.Stream(component).Rand }

// Stream is a random stream that a checkpoint can hold.
type Stream struct {
	*rand.Rand
	source *rand.PCG
}

// Stream is Rand for a component that keeps its stream.
func (s *Scheduler) Stream(component string) Stream {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(component))
	source := rand.NewPCG(s.seed, hash.Sum64())
	return Stream{rand.New(source), source}
}

// Next returns when the next timer is due, if any is pending.
func (s *Scheduler) Next() (Time, bool) {
	if len(s.queue) == 0 {
		return 0, false
	}
	return s.queue[0].due, true
}

// Timers counts the pending timers.
func (s *Scheduler) Timers() int { return len(s.queue) }

// RunUntil fires every timer due by limit and leaves the clock there.
func (s *Scheduler) RunUntil(limit Time) {
	for len(s.queue) > 0 && s.queue[0].due <= limit {
		timer := s.queue[0]
		s.now = timer.due
		timer.Stop()
		timer.fire()
	}
	// No write when nothing moves, so that a model at rest on a manual clock may be read from outside.
	if limit > s.now {
		s.now = limit
	}
}

// RunFor moves the clock on by d.
func (s *Scheduler) RunFor(d time.Duration) { s.RunUntil(s.now.Add(d)) }

// Settled reports that no Work timer is pending.
func (s *Scheduler) Settled() bool { return s.working == 0 }

// Settle runs until the model has settled, and gives up once limit has passed.
func (s *Scheduler) Settle(limit time.Duration) bool {
	deadline := s.now.Add(limit)
	for !s.Settled() {
		next, _ := s.Next()
		if next > deadline {
			return false
		}
		s.RunUntil(next)
	}
	return true
}

// Close ends every task, which frees their stacks.
func (s *Scheduler) Close() {
	for _, task := range slices.Clone(s.tasks) {
		task.Stop()
	}
}
