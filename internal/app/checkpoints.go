package app

import (
	"fmt"
	"log"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"github.com/isrsim/isrsim/internal/sim/input"
	"github.com/isrsim/isrsim/internal/sim/loop"
	"github.com/isrsim/isrsim/internal/sim/state"
)

// A checkpoint is due by the effort that a replay from the last one would take, measured in what a checkpoint costs.
const (
	// leastEffort is what no checkpoint is worth saving.
	leastEffort = 20 * time.Millisecond
	// A lab gets one after routineEffort times the cost. Just before an action, which may be undone, actionEffort is enough.
	routineEffort = 10
	actionEffort  = 2
	// Checkpoints take at most one part in cpuShare of the process's CPU time, and save up for maxSavedUp of them.
	// Routine ones leave enough of that for keptForActions.
	cpuShare       = 25
	maxSavedUp     = 10
	keptForActions = 1
	// checkpointInterval is the wall time after which an input is in a checkpoint, however cheap its replay.
	checkpointInterval = time.Minute
	// timeMarkInterval is how much of a running clock's time a killed lab can lose.
	timeMarkInterval = time.Second
)

// checkpointBudget outlasts a rewind.
type checkpointBudget struct {
	// cost is the CPU time of the last checkpoint, and credit how much may be spent.
	cost, credit time.Duration
	// counted is the process's CPU time when credit was last brought up to date.
	counted time.Duration
	// spent is the cost of all checkpoints so far, and longestPause the longest time for which one held the lab up.
	spent, longestPause time.Duration
}

func cpuTime(clock int32) time.Duration {
	var used unix.Timespec
	_ = unix.ClockGettime(clock, &used) // it fails only for a clock that does not exist
	return time.Duration(used.Nano())
}

func processCPU() time.Duration { return cpuTime(unix.CLOCK_PROCESS_CPUTIME_ID) }

// costOf returns the CPU time of some work. Its wall time would also count the other programs of a busy machine.
func costOf(work func()) time.Duration {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	before := cpuTime(unix.CLOCK_THREAD_CPUTIME_ID)
	work()
	return cpuTime(unix.CLOCK_THREAD_CPUTIME_ID) - before
}

func (b *checkpointBudget) allows(count int) bool {
	used := processCPU()
	b.credit, b.counted = min(b.credit+(used-b.counted)/cpuShare, maxSavedUp*b.cost), used
	return b.credit >= time.Duration(count)*b.cost
}

// checkpoints is the part of a run that takes them.
type checkpoints struct {
	// taking lets one checkpoint or thinning go on at a time, and guards the rest and the app's budget.
	taking sync.Mutex
	// These are as of the last checkpoint.
	effort  time.Duration
	steps   int
	takenAt time.Time
	// refusedAt is the effort when the lab last could not be written down, and whyNot is the outcome of the last try.
	refusedAt time.Duration
	whyNot    atomic.Pointer[error]
	// ended is set once the run takes no more.
	ended bool
}

// CheckpointCosts returns the CPU time of all checkpoints so far, and the longest time for which one held the lab up.
func (a *App) CheckpointCosts() (spent, longestPause time.Duration) {
	r := a.running()
	r.taking.Lock()
	defer r.taking.Unlock()
	return a.budget.spent, a.budget.longestPause
}

// checkpoint runs first on the model's goroutine, and then takes a checkpoint of the same moment if the lab can be written down.
// Where it cannot, a replay from the last one leads there. It fails only if the lab has stopped.
func (r *run) checkpoint(first func()) error {
	r.taking.Lock()
	defer r.taking.Unlock()
	return r.takeCheckpoint(first)
}

// takeCheckpoint is checkpoint for a caller who holds taking.
func (r *run) takeCheckpoint(first func()) error {
	if r.ended {
		return loop.ErrStopped
	}
	finish, err := loop.Get(r.loop, func() (func(), error) {
		first()
		return r.beginCheckpoint(), nil
	})
	if err == nil {
		finish()
	}
	return err
}

// beginCheckpoint runs on the model's goroutine, and returns the part that runs outside. The caller holds taking for both.
func (r *run) beginCheckpoint() (finish func()) {
	recording, budget, effort := r.app.recording, &r.app.budget, r.loop.Effort()
	r.lab.Clock.Door.TimePassed()
	if recording.HasCheckpointAt(recording.End()) {
		r.effort, r.takenAt = effort, time.Now()
		return func() {}
	}
	var saved []byte
	var failure error
	pause := costOf(func() { saved, failure = r.lab.Checkpoint(r.persist) })
	budget.longestPause = max(budget.longestPause, pause)
	if failure != nil {
		r.refusedAt = effort
		r.whyNot.Store(&failure)
		return func() {}
	}
	taken := r.recorder.Checkpoint(saved, withoutLogs(r.flash.Files()))
	r.effort, r.steps, r.takenAt = effort, taken.At.Steps, time.Now()
	return func() {
		// A resume takes flash that no replay has passed through for newer, so the folder may not lag behind a checkpoint.
		r.flash.Wait()
		// A new file is stored only once, and so is no part of what the next checkpoint will cost.
		failure = recording.AddFiles(taken)
		budget.cost = pause + costOf(func() {
			if failure == nil {
				failure = recording.AddCheckpoint(taken)
			}
		})
		state.Recycle(saved)
		budget.credit, budget.spent = max(budget.credit-budget.cost, 0), budget.spent+budget.cost
		r.whyNot.Store(&failure)
	}
}

// isDue reports whether a replay from the last checkpoint would take some times the cost of another, and there is credit for some.
func (r *run) isDue(times, credit int) bool {
	budget, effort := &r.app.budget, r.loop.Effort()
	// A lab that was busy is asked again only when it has done something.
	return effort-r.effort >= max(time.Duration(times)*budget.cost, leastEffort) && effort != r.refusedAt && budget.allows(credit)
}

// checkpointBefore is told of each input before it is applied. It lets an undo do without a long replay.
func (r *run) checkpointBefore(source input.Source, kind input.Kind) {
	isRoutine := slices.Contains([]input.Source{input.Host, input.Lab}, source) || slices.Contains([]input.Kind{"login", "logout", "sensor"}, kind)
	// Whoever holds taking may be waiting for the model.
	if isRoutine || r.app.hasMark.Load() || !r.taking.TryLock() {
		return
	}
	if r.ended || !r.isDue(actionEffort, 1) {
		r.taking.Unlock()
		return
	}
	finish := r.beginCheckpoint()
	go func() {
		defer r.taking.Unlock()
		finish()
	}()
}

// attendRecording does all for the recording that the model should not wait for.
func (r *run) attendRecording() {
	recording := r.app.recording
	ticker := time.NewTicker(timeMarkInterval)
	defer ticker.Stop()
	r.taking.Lock()
	r.takenAt = time.Now()
	r.taking.Unlock()
	_ = r.loop.Do(func() { r.lab.Clock.Door.Coming = r.checkpointBefore })
	var unsaved error
	// A large boot makes a checkpoint due at once, whose pause would hold up the status that ends the start.
	hasTicked := false
	for {
		isTick := false
		select {
		case <-r.ctx.Done():
			return
		case <-recording.Changed:
		case <-r.loop.MoreEffort():
		case <-ticker.C:
			isTick, hasTicked = true, true
			_ = r.loop.Do(r.lab.Clock.Door.TimePassed)
		}
		r.taking.Lock()
		if r.ended {
			r.taking.Unlock()
			return
		}
		isOverdue := isTick && time.Since(r.takenAt) > checkpointInterval && recording.End().Steps > r.steps
		// A lab that goes back to its mark after every case has no use for later checkpoints.
		if hasTicked && !r.app.hasMark.Load() && (isOverdue || r.isDue(routineEffort, 1+keptForActions)) {
			_ = r.takeCheckpoint(func() {})
		}
		recording.Maintain()
		r.taking.Unlock()
		failure := recording.Sync()
		if (failure == nil) != (unsaved == nil) {
			r.tellOfDisk(failure)
		}
		unsaved = failure
	}
}

func (r *run) tellOfDisk(failure error) {
	said := "the disk has the whole recording again"
	if failure != nil {
		said = fmt.Sprintf("the disk takes no more of the recording (%v). It goes on in memory, and is written as soon as there is room; "+
			"what is done from now on cannot be resumed if the lab stops before that", failure)
	}
	log.Print(said)
	_ = r.loop.Do(func() { r.lab.Programs.Warn("recording", "lab", said) })
}

// stopRecording ends the run's part of the recording. What happens afterwards is not part of the lab's past.
// The caller holds taking.
func (r *run) stopRecording(withCheckpoint bool) {
	end := func() {
		door := r.lab.Clock.Door
		door.TimePassed()
		door.Recorder = nil
		r.loop.BeginEnding()
	}
	if !withCheckpoint || r.takeCheckpoint(end) != nil {
		_ = r.loop.Do(end)
	}
	r.ended = true
}
