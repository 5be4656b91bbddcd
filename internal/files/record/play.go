package record

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/isrsim/isrsim/internal/sim"
	"github.com/isrsim/isrsim/internal/sim/input"
)

// Outcome says how a replay went.
type Outcome struct {
	// Listed counts the inputs that were replayed and have a line in the history.
	Listed int
	// Release is that of another program that recorded some of them, or "".
	Release string
	// Waited is how much later than recorded the last input came, since the lab was not ready for some.
	Waited time.Duration
	// Differs says from which input on the same release has arrived at another state, or is "".
	Differs string
}

// CrashError says that the model panicked in a replay, as it may have when the lab was recorded.
type CrashError struct {
	// reached is the last point that was played whole.
	reached Point
	text    string
}

func (e *CrashError) Error() string { return e.text }

// StopShortOf takes back the step that has crashed and all after it, so that another replay arrives.
// The file stays as it is until Publish, which replaces it.
func (r *Recording) StopShortOf(crash *CrashError) error {
	r.mutex.Lock()
	r.Problem, r.inFile = crash, false
	r.mutex.Unlock()
	return r.Cut(crash.reached)
}

const (
	// replayStep is how much virtual time passes between two looks at the context.
	replayStep = 10 * time.Minute
	// An input waits up to maxWait for a lab that is busy, and is tried again after each retryStep.
	maxWait   = 15 * time.Minute
	retryStep = 100 * time.Millisecond
	// maxRefusals bounds the list of a file that may be anybody's.
	maxRefusals = 10_000
)

type player struct {
	*Recorder
	Outcome
	ctx      context.Context
	clock    *sim.Scheduler
	progress *atomic.Int64
	// step is the one being played, and reached the last that was played whole.
	step, reached Point
	// last is the text of the last listed input.
	last string
	// delay is added to recorded times, so that inputs keep their distance from one that had to wait.
	delay time.Duration
	// restless is set once waiting for the lab to settle has been in vain.
	restless bool
	// unpacked counts the bytes of the inputs so far, any of which the lab may keep.
	unpacked int
}

// Play takes a lab that has been built from a checkpoint to the end of the recording, and makes the
// recorder the door's. progress follows the virtual time. Call it on the model's goroutine.
func (r *Recorder) Play(ctx context.Context, from *Checkpoint, progress *atomic.Int64) (_ Outcome, err error) {
	recording := r.recording
	p := &player{Recorder: r, ctx: ctx, clock: r.lab.Clock, progress: progress, step: from.At, reached: from.At}
	r.standing, r.events = from.standing, from.standing.Events
	progress.Store(int64(p.clock.Now()))
	// The inputs may be anybody's, and a lab that has met a fault of ours is of no use.
	defer func() {
		if cause := recover(); cause != nil {
			err = &CrashError{p.reached, fmt.Sprintf("the recording cannot be played %s: %v", p.place(), cause)}
		}
	}()
	if err := recording.EachItem(from.At, p.play); err != nil {
		return p.Outcome, err
	}
	if err := p.play(Item{Time: recording.End().Time}); err != nil {
		return p.Outcome, err
	}
	p.clock.Door.Recorder = r
	if p.delay > 0 || r.standing.Release != r.release {
		input.Remark(p.clock.Door, input.Lab, openedKind, "", r.release)
	}
	return p.Outcome, nil
}

func (p *player) play(item Item) error {
	if item.step != p.step {
		p.reached, p.step = p.step, item.step
	}
	e := item.Entry
	if e != nil && e.Kind == openedKind {
		// The times from here on were taken on a clock that had been delayed already.
		p.delay = max(p.clock.Elapsed()-item.Time, 0)
	}
	for target := sim.Time(min(item.Time+p.delay, maxTime)); p.clock.Now() < target && p.ctx.Err() == nil; {
		next, pending := p.clock.Next()
		if !pending {
			next = target
		}
		p.clock.RunUntil(min(max(next, p.clock.Now().Add(replayStep)), target))
		p.progress.Store(int64(p.clock.Now()))
	}
	p.clock.RunFor(0)
	switch {
	case e != nil:
		// In JSON a file is a third longer.
		p.unpacked += (len(e.Value) + len(e.Text)) * 3 / 4
		if err := p.recording.checkUnpacked(p.unpacked, "inputs"); err != nil {
			return err
		}
		p.playEntry(e)
	case item.Packet != nil:
		if err := p.send(item.Packet); err != nil {
			p.differ("a MAD cannot be sent: " + err.Error())
		}
	}
	return p.ctx.Err()
}

// isOfFormat1 reports whether the present step was converted from that format, which named no release.
func (p *player) isOfFormat1() bool { return p.standing.Release == "" }

func (p *player) send(packet []byte) error {
	links := p.lab.Fabric()
	links.RetrainsAtOnce = p.isOfFormat1() && !p.lab.Origin().WaitForReset
	defer func() { links.RetrainsAtOnce = false }()
	return p.clock.Door.ReplayPacket(packet)
}

func (p *player) playEntry(e *Entry) {
	in, whole := p.recording.key.Restore(e)
	p.recording.HasStandIns = p.recording.HasStandIns || !whole
	isListed := p.standing.Ready && flagsOf(e)&listedFlag != 0
	if isListed {
		p.Listed, p.last = p.Listed+1, e.Text
		if p.standing.Release != p.release {
			p.Release = p.standing.Release
		}
	}
	// Whoever gave this input had let the lab settle, however long that takes in the present model.
	// Format 1 does not say so, but its labs were handed over settled.
	wasSettled := e.Settled || e.Kind == input.Ready && !p.recording.Origin.Cold && p.isOfFormat1()
	for began := p.clock.Now(); wasSettled && p.waitIfBusy(began); {
		continue
	}
	var err error
	if !e.IsRemark {
		err = p.apply(in)
	}
	switch {
	case err == nil:
		p.follow(in)
	case len(p.standing.Refused) >= maxRefusals:
	case isListed:
		p.standing.Refused = append(p.standing.Refused, Refusal{Step: p.step.Steps, Text: e.Text, Why: err.Error()})
	case e.Source == input.Exercise && (e.Action || e.Lasting):
		p.standing.Refused = append(p.standing.Refused, Refusal{Step: p.step.Steps, Text: "a step of the exercise", Why: "start the exercise again"})
	default:
		p.differ(err.Error())
	}
	if e.State != nil && p.isComparable() {
		if parts := p.Take().Differences(e.State); parts != nil {
			p.differ("its " + strings.Join(parts, ", ") + " are not as recorded")
		}
	}
}

// apply gives the lab an input, and gives it again for as long as a busy lab refuses it whole.
func (p *player) apply(in input.Entry) error {
	err := p.clock.Door.Replay(in)
	for began := p.clock.Now(); isRefused(err) && p.waitIfBusy(began); {
		err = p.clock.Door.Replay(in)
	}
	return err
}

func isRefused(err error) bool {
	_, is := errors.AsType[input.RefusedError](err)
	return is
}

// waitIfBusy lets a moment pass and reports so, unless the lab has settled or a wait has lasted too long.
func (p *player) waitIfBusy(began sim.Time) bool {
	p.restless = p.restless || p.clock.Now().Sub(began) >= maxWait
	if p.clock.Settled() || p.restless || p.ctx.Err() != nil {
		return false
	}
	p.clock.RunFor(retryStep)
	p.delay += retryStep
	p.Waited = max(p.Waited, p.delay)
	return true
}

// isComparable reports whether the lab should be exactly as recorded. A corrected model need not be.
func (p *player) isComparable() bool {
	return p.Differs == "" && p.standing.Release == p.release && p.Waited == 0 && len(p.standing.Refused) == 0
}

func (p *player) differ(how string) {
	if p.isComparable() {
		p.Differs = p.place() + ": " + how
	}
}

func (p *player) place() string {
	if p.last == "" {
		return "after its checkpoint"
	}
	return fmt.Sprintf("from the input %.80q on", p.last)
}
