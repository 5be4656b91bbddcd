// Package loop is the one goroutine that owns the model. It paces virtual time
// against the wall clock, and lets adapters in through one bounded inbox.
//
// An adapter copies out what it needs, and then formats and writes on its own goroutine. A slow reader is dropped
// or resynchronised, and never blocks the model. A panic on the loop ends the program, since the model may be half changed.
package loop

import (
	"errors"
	"sync"
	"time"

	"github.com/isrsim/isrsim/internal/base/wake"
	"github.com/isrsim/isrsim/internal/sim"
)

// ErrStopped is returned to callers once the loop has ended.
var ErrStopped = errors.New("the lab has stopped")

const (
	inboxSize = 1024
	// maxLag is how far a paced clock may fall behind before the lost time is
	// written off, so that an overloaded lab does not race to catch up for ever.
	maxLag = time.Second
	// maxSleep keeps the conversion of distant timers from overflowing.
	maxSleep = time.Hour
	// lastInstant is where the clock stops. It leaves room for any timer before 64 bits of nanoseconds run out.
	lastInstant = sim.Time(lifeYears * 365 * 24 * time.Hour)
	lifeYears   = 250
)

// Loop runs a scheduler on its own goroutine.
type Loop struct {
	scheduler *sim.Scheduler
	inbox     chan call
	stop      chan struct{}
	stopOnce  sync.Once
	done      chan struct{}
	isRunning bool

	// busy is held by the loop's goroutine, except while it sleeps and Visit may
	// stand in for it. changed then makes it plan its sleep anew.
	busy    sync.Mutex
	changed chan struct{}
	effort  effort

	// The rest belongs to whoever holds busy.
	pace          Pace
	anchorWall    time.Time
	anchorVirtual sim.Time
	goals         []*goal
	holds         int
	ending        bool
}

type call struct {
	run      func()
	finished chan error
}

// Start hands the scheduler, and the model on it, over to a new loop.
func Start(scheduler *sim.Scheduler, pace Pace) *Loop {
	l := Prepare(scheduler, pace)
	l.Run()
	return l
}

// Prepare returns a loop for a model that is still being put together, and whose timers may not fire yet.
// Until Run only the caller may use it, and Do does no more than call its function.
func Prepare(scheduler *sim.Scheduler, pace Pace) *Loop {
	l := &Loop{
		scheduler: scheduler,
		inbox:     make(chan call, inboxSize),
		stop:      make(chan struct{}),
		done:      make(chan struct{}),
		changed:   make(chan struct{}, 1),
		effort:    effort{more: make(chan struct{}, 1)},
	}
	l.busy.Lock()
	l.SetPace(pace)
	return l
}

// Run starts a loop that has been prepared.
func (l *Loop) Run() {
	l.isRunning = true
	go l.run()
}

// Stop ends the loop and the scheduler's tasks, and waits for that.
func (l *Loop) Stop() {
	l.stopOnce.Do(func() {
		close(l.stop)
		if !l.isRunning {
			l.scheduler.Close()
			close(l.done)
		}
	})
	<-l.done
}

// BeginEnding is called on the model's goroutine once inputs are no longer recorded. A call that gives one
// then fails with ErrStopped, so that nobody is told of a change that will not last. Other calls are served until Stop.
func (l *Loop) BeginEnding() { l.ending = true }

// Done is closed once the loop has ended.
func (l *Loop) Done() <-chan struct{} { return l.done }

// Do runs f on the model's goroutine and returns when it has run. f must not block,
// and takes copies of what it wants to keep.
func (l *Loop) Do(f func()) error {
	if !l.isRunning {
		f()
		return nil
	}
	finished := make(chan error, 1)
	select {
	case l.inbox <- call{run: f, finished: finished}:
	case <-l.done:
		return ErrStopped
	}
	select {
	case err := <-finished:
		return err
	case <-l.done:
		return ErrStopped
	}
}

// Visit is Do for callers that come very often. While the loop sleeps they run f
// themselves, which saves two wake-ups. The model still has one owner at a time.
func (l *Loop) Visit(f func()) error {
	if !l.busy.TryLock() {
		return l.Do(f)
	}
	defer l.busy.Unlock()
	planned, _ := l.scheduler.Next()
	holds := l.holds
	more := l.step()
	err := l.call(f)
	if next, _ := l.scheduler.Next(); more || next != planned || l.holds != holds || len(l.goals) > 0 {
		wake.Notify(l.changed)
	}
	return err
}

// Get runs f on the model's goroutine and returns its result.
func Get[T any](l *Loop, f func() (T, error)) (T, error) {
	var result T
	var err error
	if stopped := l.Do(func() { result, err = f() }); stopped != nil {
		return result, stopped
	}
	return result, err
}

// Pace returns the current pacing. Call it on the model's goroutine.
func (l *Loop) Pace() Pace { return l.pace }

// SetPace changes the pacing from now on. Call it on the model's goroutine.
func (l *Loop) SetPace(pace Pace) {
	l.pace = pace
	l.anchor()
}

// Hold stops virtual time until release is called, so that a program outside
// can answer a request whose time-out is virtual. Call both on the model's goroutine,
// and release within a bounded wall time. A second release does nothing.
func (l *Loop) Hold() (release func()) {
	l.holds++
	return sync.OnceFunc(func() { l.holds-- })
}

func (l *Loop) anchor() {
	l.anchorWall, l.anchorVirtual = time.Now(), l.scheduler.Now()
}

// paced returns the instant that the pace alone would have reached.
func (l *Loop) paced() sim.Time {
	if l.pace == Manual {
		return l.scheduler.Now()
	}
	passed := float64(time.Since(l.anchorWall)) * float64(l.pace)
	if passed >= float64(lastInstant.Sub(l.anchorVirtual)) {
		return lastInstant
	}
	return l.anchorVirtual.Add(time.Duration(passed))
}

func (l *Loop) wallTime(virtual time.Duration) time.Duration {
	return time.Duration(min(float64(virtual)/float64(l.pace), float64(maxSleep)))
}

func (l *Loop) run() {
	defer close(l.done)
	defer l.scheduler.Close()
	alarm := time.NewTimer(maxSleep)
	defer alarm.Stop()
	for {
		if l.step() {
			select {
			case <-l.stop:
				return
			default:
				// Only the calls already waiting: a flood must not starve the clock.
				for range len(l.inbox) {
					l.serve(<-l.inbox)
				}
				continue
			}
		}
		next, pending := l.nextWake()
		if !pending || l.pace == Manual || l.holds > 0 {
			alarm.Stop()
		} else {
			alarm.Reset(l.wallTime(next.Sub(l.paced())))
		}
		c, stopped := l.sleep(alarm)
		if stopped {
			return
		}
		if c.run != nil {
			l.step()
			l.serve(c)
		}
	}
}

// sleep leaves the model to visitors until there is something to do, which may be a call.
func (l *Loop) sleep(alarm *time.Timer) (c call, stopped bool) {
	l.busy.Unlock()
	defer l.busy.Lock()
	select {
	case <-l.stop:
		stopped = true
	case <-alarm.C:
	case <-l.changed:
	case c = <-l.inbox:
	}
	return c, stopped
}

func (l *Loop) serve(c call) { c.finished <- l.call(c.run) }

// call runs f and whatever it set off for the same instant, so that the next input meets the same model on every run.
func (l *Loop) call(f func()) error {
	began, now, taken := l.effort.now(), l.scheduler.Now(), l.scheduler.Door.Taken()
	f()
	l.scheduler.RunFor(0)
	if l.scheduler.Now() != now || l.scheduler.Door.Taken() != taken {
		l.effort.add(began)
	}
	if l.ending && l.scheduler.Door.Taken() != taken {
		return ErrStopped
	}
	return nil
}

// step moves the clock to the next instant that has timers, or as far as it
// may go, and reports whether there is more to do at once.
func (l *Loop) step() bool {
	if l.holds > 0 {
		return false
	}
	paced := l.paced()
	target := max(paced, l.reviewGoals())
	next, pending := l.scheduler.Next()
	more := pending && next <= target
	if more {
		began := l.effort.now()
		target = next
		l.scheduler.RunUntil(target)
		l.effort.add(began)
	} else {
		l.scheduler.RunUntil(target)
	}
	if target == lastInstant {
		l.pace = Manual
	}
	if target > paced || l.pace != Manual && l.wallTime(paced.Sub(target)) > maxLag {
		l.anchor()
	}
	return more || l.reviewGoals() > target
}
