package app

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"unicode/utf8"

	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/files/record"
	"github.com/isrsim/isrsim/internal/sim/input"
	"github.com/isrsim/isrsim/internal/sim/loop"
)

func (a *App) historyRoutes() []api.Route {
	return []api.Route{
		api.History.ServedBy(a.listHistory),
		api.HistoryScript.ServedBy(func(context.Context, api.None) (api.Document, error) {
			history, err := a.running().history()
			return api.Document{Text: history.Script()}, err
		}),
		api.HistoryReach.ServedBy(a.reach),
		api.Dismiss.ServedBy(a.dismiss),
		api.Raw(http.MethodGet, api.RecordingPath, "Get one portable recording", "application/octet-stream", a.exportRecording),
		api.Snapshot.ServedBy(a.snapshot),
		api.Rewind.ServedBy(func(_ context.Context, in api.RewindRequest) (api.Done, error) {
			if in.Sequence > 0 {
				return a.rewind(snapshotOnLine(in.To, in.Sequence), true)
			}
			return a.rewind(named(in.To), true)
		}),
		api.Undo.ServedBy(func(context.Context, api.None) (api.Done, error) { return a.rewind(beforeLastAction, true) }),
		api.Replay.ServedBy(func(context.Context, api.None) (api.ReplayProgress, error) { return api.ReplayProgress{}, nil }),
	}
}

// history is the run's up to now.
func (r *run) history() (record.History, error) {
	if err := r.checkStarted(); err != nil {
		return record.History{}, err
	}
	return loop.Get(r.loop, func() (record.History, error) {
		r.lab.Clock.Door.TimePassed()
		return r.app.recording.History(), nil
	})
}

func (a *App) listHistory(context.Context, api.None) ([]api.Input, error) {
	r := a.running()
	history, err := r.history()
	refused := map[int]string{}
	for _, refusal := range r.refused() {
		refused[refusal.Step] = refusal.Why
	}
	inputs := []api.Input{}
	for index, line := range history.Lines() {
		inputs = append(inputs, api.Input{
			Sequence: index + 1, Time: history.Origin.Epoch.Add(line.At.Time), Source: line.Source, Text: line.Text, Action: line.Action,
			Refused: refused[line.At.Steps],
		})
	}
	return inputs, err
}

func (a *App) reach(context.Context, api.None) (api.KeptPast, error) {
	r := a.running()
	history, err := r.history()
	kept, epoch := history.Reach(), history.Origin.Epoch
	reach := api.KeptPast{
		Thinned: kept.Thinned, WholeFrom: epoch.Add(kept.WholeFrom), Earlier: kept.Earlier, Widest: text.Span(kept.Widest), Checkpoint: epoch.Add(kept.Checkpoint),
	}
	if whyNot := r.whyNot.Load(); whyNot != nil && *whyNot != nil {
		reach.NoCheckpoint = (*whyNot).Error()
	}
	if unsaved := a.recording.Unsaved(); unsaved != nil {
		reach.Unsaved = unsaved.Error()
	}
	return reach, err
}

func (a *App) dismiss(ctx context.Context, _ api.None) (api.Done, error) {
	r := a.running()
	return loop.Get(r.loop, func() (api.Done, error) {
		return api.Done{Message: "dismissed " + text.Count(r.recorder.Dismiss(input.SourceOf(ctx)), "refused input")}, nil
	})
}

// export ends the file with a checkpoint, so that it opens the same under any later model.
func (r *run) export(to io.Writer) error {
	if err := r.checkStarted(); err != nil {
		return err
	}
	r.taking.Lock()
	defer r.taking.Unlock()
	if err := r.takeCheckpoint(func() { input.Remark(r.lab.Clock.Door, input.Lab, input.Digest, "", struct{}{}) }); err != nil {
		return err
	}
	return r.app.recording.Export(to)
}

func (a *App) exportRecording(_ *api.Server, w http.ResponseWriter, _ *http.Request) {
	var exported bytes.Buffer
	if err := a.running().export(&exported); err != nil {
		api.Refuse(w, err)
		return
	}
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Length", strconv.Itoa(exported.Len()))
	_, _ = exported.WriteTo(w) // the length tells the caller of a part
}

var snapshotName = text.Pattern(`^[\pL\pN][\pL\pN._-]*$`)

const maxSnapshotName = 64

func (a *App) snapshot(ctx context.Context, in api.SnapshotRequest) (api.Done, error) {
	if _, isTime := text.ParseDuration(in.Name); isTime {
		return api.Done{}, api.Invalid(fmt.Errorf("rewind would take %q for a time; choose another name", in.Name))
	}
	if !snapshotName().MatchString(in.Name) || utf8.RuneCountInString(in.Name) > maxSnapshotName {
		return api.Done{}, api.Invalid(fmt.Errorf("%.70q cannot name a snapshot: use up to %d letters, digits and . _ -, the first a letter or digit", in.Name, maxSnapshotName))
	}
	r := a.running()
	if err := r.checkpoint(func() {
		input.Remark(r.lab.Clock.Door, input.SourceOf(ctx), input.Snapshot, "snapshot "+in.Name, in.Name)
	}); err != nil {
		return api.Done{}, err
	}
	return api.Done{Message: fmt.Sprintf("`rewind %s` comes back to this moment", in.Name)}, nil
}
