package app

import (
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/files/record"
	"github.com/isrsim/isrsim/internal/flash"
	"github.com/isrsim/isrsim/internal/flash/redact"
	"github.com/isrsim/isrsim/internal/sim/loop"
)

// replaying is the part of a run that starts from a recording.
type replaying struct {
	// from is the checkpoint, without its state, or nil for a new lab. passedOver is why a newer one was of no use.
	from       *record.Checkpoint
	passedOver error
	// rewound says that the run takes the place of another.
	rewound  bool
	progress atomic.Int64
	played   record.Outcome
}

// buildAndReplay makes the first run. A MAD is recorded before it is delivered, so one that has
// crashed the lab would crash every resume too. The lab then goes on from just before it.
func (a *App) buildAndReplay() error {
	err := inTurn(a.current.build, a.current.replay)
	crash, hasCrashed := errors.AsType[*record.CrashError](err)
	if !hasCrashed {
		return err
	}
	a.current.close()
	a.current = a.newRun()
	return inTurn(func() error { return a.recording.StopShortOf(crash) }, a.current.build, a.current.replay)
}

// buildFromRecording loads the newest checkpoint. It leaves the folder's flash alone until the lab is handed over.
func (r *run) buildFromRecording() (err error) {
	r.from, r.passedOver, err = r.app.recording.Load(func(c *record.Checkpoint) error {
		r.closers.close() // of an attempt that failed
		ready := r.app.takeSpare(c.State)
		if r.app.hasMark.Load() && len(c.State) > 0 {
			r.app.spare = r.loadSpare(c)
		}
		if ready != nil {
			r.flash = ready.flash
			return r.buildModel(c.State, ready)
		}
		r.flash = flash.NewMirror(r.flashFolder(), c.Flash)
		return r.buildModel(c.State, nil)
	})
	if err != nil {
		return err
	}
	r.from.State, r.steps = nil, r.from.At.Steps
	return nil
}

// replay brings the lab from its checkpoint to where the recording ends.
func (r *run) replay() (err error) {
	if r.from == nil {
		return nil
	}
	r.app.replaying.Store(r)
	defer r.app.replaying.Store(nil)
	r.app.enterStage(r.describeReplay)
	r.played, err = loop.Get(r.loop, func() (record.Outcome, error) {
		outcome, err := r.recorder.Play(r.ctx, r.from, &r.progress)
		if err == nil {
			r.progress.Store(int64(r.lab.Clock.Now()))
			r.outbox.Muted.Store(r.options.Seat.isSet())
			r.lab.Programs.CloseAll()
			r.rig.Resume()
			r.isHandedOver = r.recorder.IsReady()
			r.takeRecordedPace()
		}
		return outcome, err
	})
	if err != nil {
		return err
	}
	reason := "the lab was rewound"
	if !r.rewound {
		reason = "the lab had stopped"
		r.reportReplay()
	}
	for _, c := range r.managed {
		if err := r.server.Terminals[c].LogOutAll(reason); err != nil {
			return err
		}
	}
	return r.compareFlash()
}

func (r *run) takeRecordedPace() {
	if pace, err := loop.ParsePace(r.recorder.Pace()); err == nil && r.options.KeepPace && !r.rewound {
		r.options.Pace = pace
	}
}

func (r *run) describeReplay() string {
	return fmt.Sprintf("replaying, at %v of virtual time", time.Duration(r.progress.Load()).Round(time.Second))
}

// reportReplay tells the user how a resume or an import went.
func (r *run) reportReplay() {
	say, recording := r.app.say, r.app.recording
	reached := time.Duration(r.progress.Load()).Round(time.Second)
	if r.from.At == (record.Point{}) {
		say("replayed %s over %v of virtual time", text.Count(r.played.Listed, "input"), reached)
	} else {
		say("restored %s over %v of virtual time from a checkpoint", text.Count(recording.History().Listed(), "input"), reached)
	}
	if recording.Problem != nil {
		say("%v; the lab goes on from the last moment that it has whole", recording.Problem)
	}
	if r.options.ResumeIsOptional && hasChanged(recording.Origin) {
		say("%s has changed since this lab was started from it; leave out --resume for a new lab", recording.Origin.Lab)
	}
	if recording.HasStandIns {
		say("SNMPv3 passphrases and FTP passwords stay in the folder that recorded them; here they are %q", redact.StandIn)
	}
	for _, line := range r.replayWarnings() {
		say("%s", line)
	}
}

// replayWarnings says how the lab is other than it was recorded.
func (r *run) replayWarnings() (lines []string) {
	if r.passedOver != nil {
		lines = append(lines, fmt.Sprintf("the newest checkpoint could not be loaded (%v), so an earlier one was", r.passedOver))
	}
	if r.played.Waited > 0 {
		lines = append(lines, fmt.Sprintf("the lab takes longer than when it was recorded, so inputs waited up to %v for it", r.played.Waited))
	}
	if r.played.Differs != "" {
		lines = append(lines, "the lab differs from its recording "+r.played.Differs)
	}
	open := 0
	for _, refusal := range r.refused() {
		if !refusal.DealtWith {
			lines, open = append(lines, fmt.Sprintf("refused when replayed: %s (%s)", refusal.Text, refusal.Why)), open+1
		}
	}
	if open > 0 {
		lines = append(lines, "every start names what was refused, until you do the same again or accept the loss with `isrsim history --dismiss`")
	}
	if r.played.Release != "" && len(lines) > 0 {
		lines = append(lines, fmt.Sprintf("isrsim %.60s recorded those inputs, and this is %s", r.played.Release, release()))
	}
	return lines
}

func (r *run) refused() []record.Refusal {
	refused, _ := loop.Get(r.loop, func() ([]record.Refusal, error) { return r.recorder.Refused(), nil }) // a lab that has stopped has none
	return refused
}
