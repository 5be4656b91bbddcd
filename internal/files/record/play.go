package record

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"time"

	"github.com/isrsim/isrsim/internal/sim"
	"github.com/isrsim/isrsim/internal/sim/input"
)

// Point is a place in a recording: after so many of its inputs, at a time that is no earlier than theirs.
type Point struct {
	Inputs int
	Time   time.Duration
}

// Outcome says how a replay went.
type Outcome struct {
	// Ready says that the lab had been handed over, and Pace how its clock ran last.
	Ready bool
	Pace  string
	// Listed counts the lines of its history.
	Listed int
	// Differs says from which input on the lab is not as recorded, or is "".
	Differs string
	// Incomplete says why the recording lacks the end of its lab's life, or is nil.
	Incomplete error
}

// ErrStopped is why a recording is incomplete whose lab went on without it.
var ErrStopped = errors.New("the recording had stopped before its lab did, at its size limit or on a full disk")

// replayStep is how much virtual time passes between two looks at the context.
const replayStep = 10 * time.Minute

type player struct {
	*Recording
	Outcome
	ctx      context.Context
	into     *Recorder
	history  lister
	progress *atomic.Int64
}

// Play applies the inputs to a lab that has been built from the origin, up to a point or for nil to the end,
// and copies them to that lab's own recording. progress follows the virtual time. Call it inside the world.
func (r *Recording) Play(ctx context.Context, into *Recorder, until *Point, progress *atomic.Int64) (_ Outcome, err error) {
	p := &player{Recording: r, ctx: ctx, into: into, progress: progress}
	// The inputs may be anybody's, and a lab that has met a fault of ours is of no use.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the recording cannot be played beyond line %d of its history: %v", len(p.history.lines), cause)
		}
	}()
	for count := 0; ; {
		item, err := r.reader.Next()
		if err != nil {
			if !errors.Is(err, io.EOF) {
				p.Incomplete = err
			} else if r.reader.Stopped && until == nil {
				p.Incomplete = ErrStopped
			}
			break
		}
		if item.Entry != nil || item.Packet != nil {
			count++
		}
		if until != nil && (count > until.Inputs || item.Time > until.Time) {
			if item.Entry == nil || !item.Entry.Lasting {
				continue
			}
			item.Time, item.Entry.Time, item.Entry.State = until.Time, until.Time, nil
		}
		if err := p.play(item); err != nil {
			return p.Outcome, err
		}
	}
	if until != nil {
		err = p.play(Item{Time: until.Time})
	}
	p.Listed = len(p.history.lines)
	return p.Outcome, err
}

func (p *player) play(item Item) error {
	clock := p.into.lab.Clock
	for target := sim.Time(item.Time); clock.Now() < target && p.ctx.Err() == nil; {
		next, pending := clock.Next()
		if !pending {
			next = target
		}
		clock.RunUntil(min(max(next, clock.Now().Add(replayStep)), target))
		p.progress.Store(int64(clock.Now()))
	}
	clock.RunFor(0)
	p.history.add(item)
	switch {
	case item.Entry != nil:
		p.playEntry(item.Entry)
		p.into.writer.Add(item)
	case item.Packet != nil:
		p.into.writer.Add(item) // first, since agents answer in place
		if err := clock.Door.ReplayPacket(item.Packet); err != nil {
			p.differ("a MAD cannot be sent: " + err.Error())
		}
	default:
		p.into.writer.Add(item)
	}
	return p.ctx.Err()
}

func (p *player) playEntry(e *Entry) {
	in, whole := p.key.Restore(e)
	p.HasStandIns = p.HasStandIns || !whole
	switch {
	case e.Kind == input.Ready:
		p.Ready = true
	case e.Kind == input.Pace:
		_ = json.Unmarshal(e.Value, &p.Pace) // the one before stands
	case !e.IsRemark:
		if err := p.into.lab.Clock.Door.Replay(in); err != nil {
			p.differ(err.Error())
		}
	}
	if e.State != nil {
		state := p.into.Take()
		if parts := state.Differences(e.State); parts != nil {
			p.differ("its " + strings.Join(parts, ", ") + " are not as recorded")
		}
		e.State = state
	}
}

func (p *player) differ(how string) {
	if p.Differs != "" {
		return
	}
	place := "before the first input"
	if count := len(p.history.lines); count > 0 {
		place = fmt.Sprintf("from input %d (%.80s) on", count, p.history.lines[count-1].Text)
	}
	p.Differs = place + ": " + how
}
