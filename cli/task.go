package cli

import (
	"cmp"
	"time"

	"github.com/isrsim/isrsim/internal/sim"
	"github.com/isrsim/isrsim/internal/sim/loop"
)

// progressInterval is how often, in wall time, a task's output is passed on.
const progressInterval = 50 * time.Millisecond

// start begins the call's task, on the model's goroutine. From then on the output belongs to the model's goroutine.
func (c *Call) start(body TaskBody) {
	s := c.session
	c.finished = make(chan struct{})
	task := s.sw.chassis.Clock().Go(func(t *sim.Task) {
		defer close(c.finished)
		defer func() { s.task = nil }()
		c.result = errInterrupted // unless body returns
		c.result = body(c, t, s.sw.chassis)
	})
	if !closed(c.finished) {
		s.task = task
	}
}

// awaitTask shows the task's output until it ends. On a manual clock it moves time on as far as the task needs.
func (c *Call) awaitTask() error {
	s, err := c.session, c.follow(c.finished)
	if stopped := s.sw.loop.Do(func() { s.sw.doors.interrupt(s.source, interrupt{s.id}) }); stopped != nil {
		return stopped
	}
	return cmp.Or(c.flush(), err, c.result)
}

func (c *Call) follow(finished <-chan struct{}) error {
	model, clock := c.session.sw.loop, c.session.sw.chassis.Clock()
	ticker := time.NewTicker(progressInterval)
	defer ticker.Stop()
	for {
		var printed output
		var manual, over bool
		var untilNext time.Duration
		if err := model.Do(func() {
			printed, c.output = c.output, output{}
			next, _ := clock.Next()
			manual, untilNext, over = model.Pace() == loop.Manual, next.Sub(clock.Now()), closed(finished)
		}); err != nil {
			return err
		}
		if err := printed.writeTo(c.session.terminal, c.filter); err != nil || over {
			return err
		}
		if manual {
			if err := cmp.Or(c.ctx.Err(), model.Advance(c.ctx, untilNext)); err != nil {
				return err
			}
			continue
		}
		select {
		case <-finished:
		case <-ticker.C:
		case <-c.ctx.Done():
			return c.ctx.Err()
		}
	}
}

func closed(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}

// Progress prints a line for somebody who waits at a terminal. Scripts and filters get only the command's result.
func (c *Call) Progress(format string, args ...any) {
	if c.OnTerminal() && c.filter == nil {
		c.Linef(format, args...)
	}
}
