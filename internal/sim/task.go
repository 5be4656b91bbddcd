package sim

import (
	"iter"
	"slices"
	"time"
)

// Task is straight-line code that runs as a coroutine in virtual time. It runs
// only between its own pauses, never beside other model code.
type Task struct {
	// Doing says what the task is for, such as "a sweep", to whoever asks why no checkpoint can be taken.
	Doing string

	timer   *Timer
	yield   func(struct{}) bool
	resume  func() (struct{}, bool)
	release func()
	running bool
	stopped bool
	waiting bool
	woken   bool
	resting bool
}

// unwind is the panic that carries a stopped task out of its pause.
type unwind struct{}

// Go starts body as a task at the current instant.
func (s *Scheduler) Go(body func(*Task)) *Task {
	task := &Task{Doing: "a command"}
	task.resume, task.release = iter.Pull(func(yield func(struct{}) bool) {
		defer func() {
			if cause := recover(); cause != nil && cause != (unwind{}) {
				panic(cause)
			}
		}()
		task.yield = yield
		body(task)
	})
	task.timer = s.After(Work, 0, task.step)
	s.tasks = append(s.tasks, task)
	return task
}

func (t *Task) step() {
	t.running = true
	_, alive := t.resume()
	t.running = false
	if !alive || t.stopped {
		t.Stop()
	}
}

func (t *Task) pause(kind Kind, d time.Duration) {
	t.timer.Start(kind, d)
	if !t.yield(struct{}{}) {
		panic(unwind{})
	}
}

// Sleep pauses the task for d, as Work. Only the task itself may call it.
func (t *Task) Sleep(d time.Duration) { t.pause(Work, d) }

// Wait pauses the task for d or until Wake, and reports whether it was woken.
// Only the task itself may call it.
func (t *Task) Wait(kind Kind, d time.Duration) bool {
	t.waiting, t.woken = true, false
	t.pause(kind, d)
	t.waiting = false
	return t.woken
}

// Rest is a Wait in the background, at a place to which a new task with the same body can be brought. It is the only
// pause in which a checkpoint can hold a task.
func (t *Task) Rest(d time.Duration) bool {
	t.resting = true
	woken := t.Wait(Background, d)
	t.resting = false
	return woken
}

// Wake ends a Wait at the current instant. A task that is not in Wait is left alone.
func (t *Task) Wake() {
	if t.waiting && !t.stopped {
		t.waiting, t.woken = false, true
		t.timer.Start(Work, 0)
	}
}

// Stop ends the task at its pause and runs its deferred calls. A task that
// stops itself goes on until its next pause.
func (t *Task) Stop() {
	t.stopped = true
	if t.running {
		return
	}
	t.timer.Stop()
	t.release()
	s := t.timer.scheduler
	if at := slices.Index(s.tasks, t); at >= 0 {
		s.tasks = slices.Delete(s.tasks, at, at+1)
	}
}
