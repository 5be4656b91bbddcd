package loop

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/isrsim/isrsim/internal/sim"
)

// ErrUnsettled is returned when work is still under way at the time limit.
var ErrUnsettled = errors.New("the lab is still busy")

var errWornOut = fmt.Errorf("a lab runs for %d years of virtual time at most; save it, and start it again", lifeYears)

// goal is a caller who waits for an instant, or for the model to settle before it.
type goal struct {
	ctx      context.Context
	deadline sim.Time
	settle   bool
	hurry    bool
	result   chan error
}

// Advance moves virtual time on by d as fast as it can, under any pace. The
// inbox is served meanwhile.
func (l *Loop) Advance(ctx context.Context, d time.Duration) error {
	return l.await(ctx, &goal{hurry: true}, d)
}

// Settle moves virtual time on as fast as it can until no work is under way,
// by at most limit.
func (l *Loop) Settle(ctx context.Context, limit time.Duration) error {
	return l.await(ctx, &goal{settle: true, hurry: true}, limit)
}

// Wait is Settle at the loop's own pace. A manual clock has none, so it hurries.
func (l *Loop) Wait(ctx context.Context, limit time.Duration) error {
	return l.await(ctx, &goal{settle: true}, limit)
}

// reviewGoals ends the goals that are reached or abandoned, and returns the
// nearest instant that one of the others wants to hurry to.
func (l *Loop) reviewGoals() sim.Time {
	now := l.scheduler.Now()
	target := now
	l.goals = slices.DeleteFunc(l.goals, func(g *goal) bool {
		switch {
		case g.ctx.Err() != nil:
		case g.settle && l.scheduler.Settled(), !g.settle && now >= g.deadline:
			l.scheduler.Door.TimePassed()
			g.result <- nil
		case now >= g.deadline:
			l.scheduler.Door.TimePassed()
			g.result <- ErrUnsettled
		default:
			if (g.hurry || l.pace == Manual) && (target == now || g.deadline < target) {
				target = g.deadline
			}
			return false
		}
		return true
	})
	return target
}

// nextWake returns the first instant at which a timer fires or a goal runs out.
func (l *Loop) nextWake() (next sim.Time, pending bool) {
	next, pending = l.scheduler.Next()
	for _, g := range l.goals {
		if !pending || g.deadline < next {
			next, pending = g.deadline, true
		}
	}
	return next, pending
}

// await blocks until the goal has ended or ctx is cancelled.
func (l *Loop) await(ctx context.Context, g *goal, limit time.Duration) error {
	g.ctx, g.result = ctx, make(chan error, 1)
	if err := l.Do(func() {
		if limit > lastInstant.Sub(l.scheduler.Now()) {
			g.result <- errWornOut
			return
		}
		g.deadline = l.scheduler.Now().Add(limit)
		l.goals = append(l.goals, g)
	}); err != nil {
		return err
	}
	select {
	case err := <-g.result:
		return err
	case <-ctx.Done():
		return ctx.Err()
	case <-l.done:
		return ErrStopped
	}
}
