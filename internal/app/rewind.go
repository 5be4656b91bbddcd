package app

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/files/record"
	"github.com/isrsim/isrsim/internal/sim/loop"
)

// destination finds where a rewind leads, and describes it.
type destination func(record.History) (record.Point, string, error)

// named leads to a snapshot, or back by a time.
func named(to string) destination {
	return func(history record.History) (record.Point, string, error) {
		span, isTime := text.ParseDuration(to)
		if !isTime {
			point, err := history.Snapshot(to)
			return point, "rewound to " + to, err
		}
		wanted := history.End.Time - span
		if wanted < history.Start.Time {
			return history.Start, "rewound to the start, which is as far as the lab goes back", nil
		}
		point := history.Nearest(wanted)
		if point.Time != wanted {
			return point, fmt.Sprintf("rewound by %v, since the moment %s ago is no longer kept", history.End.Time-point.Time, to), nil
		}
		return point, "rewound by " + to, nil
	}
}

// snapshotOnLine wants the name too, since another rewind may have given the line to something else.
func snapshotOnLine(name string, number int) destination {
	return func(history record.History) (record.Point, string, error) {
		lines := history.Lines()
		if number > len(lines) || name == "" || !strings.EqualFold(lines[number-1].Snapshot, name) {
			return record.Point{}, "", fmt.Errorf("line %d of the history is not the snapshot %q", number, name)
		}
		return lines[number-1].At, "rewound to " + name, nil
	}
}

func beforeLastAction(history record.History) (record.Point, string, error) {
	point, line, err := history.BeforeLastAction()
	message := "undid " + line.Text
	if point.Time != line.At.Time {
		message += fmt.Sprintf(", and went back %v further, since the moment before that is no longer kept", line.At.Time-point.Time)
	}
	return point, message, err
}

// Mark notes the present, and returns the way back to it. Addresses then stay, and host programs carry on. No copy is kept of what is taken back.
func (a *App) Mark() (rewind func() error, err error) {
	const name = "trial-healthy"
	a.hasMark.Store(true)
	_, err = a.snapshot(a.ctx, api.SnapshotRequest{Name: name})
	return func() error {
		_, err := a.rewind(named(name), false)
		return err
	}, err
}

// rewind replaces the run by one that has reached an earlier point. With forUser, it
// keeps a copy of what it takes back, and returns when the disk has the outcome.
func (a *App) rewind(choose destination, forUser bool) (api.Done, error) {
	a.rewinding.Lock()
	defer a.rewinding.Unlock()
	old := a.running()
	// No thinning may come between the choice of a point and the cut.
	old.taking.Lock()
	release := sync.OnceFunc(old.taking.Unlock)
	defer release()
	history, err := old.history()
	if err != nil {
		return api.Done{}, err
	}
	point, message, err := choose(history)
	if err != nil {
		return api.Done{}, err
	}

	a.changing.Lock()
	defer a.changing.Unlock()
	resume := a.hostTools.Pause()
	old.stopForRewind()
	// Somebody may have acted meanwhile, and an undo would then take back two actions and name one.
	if last, lastMessage, err := choose(a.recording.History()); err == nil {
		point, message = last, lastMessage
	}
	release()
	old.close()
	next := a.newRun()
	next.rewound = true
	if a.options.Throwaway {
		next.onDisk = old.flash.Files() // what a folder would have held
	}
	awaitCopy := func() error { return nil }
	if forUser {
		awaitCopy = a.copyBeforeRewind(point)
		defer func() { _ = awaitCopy() }()
	}
	a.current, a.options.Stage = next, nil
	if err := inTurn(
		func() error { return a.recording.Cut(point) },
		next.build,
		next.replay,
		func() error { return next.loop.Do(func() { next.rig.TakeOver(old.rig) }) },
		next.serveSwitches,
		next.serveRig,
		awaitCopy,
		next.handOver,
	); err != nil {
		resume(nil, nil)
		a.shutdown()
		return api.Done{}, fmt.Errorf("the rewind failed, and the lab has stopped; `isrsim up --resume` brings it back as it was: %w", err)
	}
	resume(next.lab, next.loop)
	close(old.replaced)
	if forUser {
		// Or else a kill now would leave flash that is newer than the recording, and a resume would take it up.
		next.flash.Wait()
	}
	message += "; it is " + history.Origin.Epoch.Add(time.Duration(next.progress.Load())).Format(time.DateTime)
	return api.Done{Message: strings.Join(append([]string{message}, next.replayWarnings()...), "\n")}, nil
}

// copyBeforeRewind writes what a rewind takes back while the next run is built, and returns what waits for that.
func (a *App) copyBeforeRewind(from record.Point) (await func() error) {
	write, dir := a.recording.PrepareCopy(from), a.options.Dir
	var copying sync.WaitGroup
	copying.Go(func() {
		err := os.MkdirAll(dir.Path(asideFolder), 0o700)
		if err == nil {
			err = write(dir.Path(asideFolder, beforeRewind))
		}
		if err != nil {
			_ = os.Remove(dir.Path(asideFolder, beforeRewind)) // it would pass for this rewind's
			log.Printf("no copy is kept of what the rewind takes back: %v", err)
		}
	})
	return func() error {
		copying.Wait()
		return nil
	}
}

// stopForRewind is called by whoever holds taking.
func (r *run) stopForRewind() {
	_ = r.loop.Do(func() {
		r.options.Pace = r.loop.Pace()
		r.loop.SetPace(loop.Manual)
	})
	r.stopRecording(false)
	r.outbox.Muted.Store(true)
	var announcing sync.WaitGroup
	for _, server := range r.server.Terminals {
		announcing.Go(func() { server.Announce("Logged out: the lab is being rewound. Log in again.") })
	}
	announcing.Wait()
}

// successorOf returns what a part of a run, such as a server, calls to find the same part of the present run once its own has been
// replaced. That gives nil if ctx or the lab ends first. No run points to the next, or a console that began with the first would keep them all in memory.
func successorOf[Part any](r *run, part func(*run) *Part) func(context.Context) *Part {
	return func(ctx context.Context) *Part {
		select {
		case <-r.replaced:
			present := r.app.running()
			if r.app.ctx.Err() == nil { // or else it may be what a failed rewind has left
				return part(present)
			}
		case <-ctx.Done():
		case <-r.app.ctx.Done():
		}
		return nil
	}
}
