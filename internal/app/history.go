package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/files/record"
	"github.com/isrsim/isrsim/internal/sim/input"
)

func (a *App) historyRoutes() []api.Route {
	return []api.Route{
		api.History.ServedBy(a.history),
		api.HistoryScript.ServedBy(func(context.Context, api.None) (api.Document, error) {
			known, err := a.readPast()
			return api.Document{Text: known.Script(known.end)}, err
		}),
		api.Raw(http.MethodGet, api.RecordingPath, "Get one portable recording", "application/octet-stream", a.exportRecording),
		api.Snapshot.ServedBy(a.snapshot),
		api.Rewind.ServedBy(func(_ context.Context, in api.RewindRequest) (api.Done, error) {
			return a.rewind(func(p past) (record.Point, string, error) { return p.find(in.To) })
		}),
		api.Undo.ServedBy(func(context.Context, api.None) (api.Done, error) { return a.rewind(past.beforeLastAction) }),
		api.Replay.ServedBy(func(context.Context, api.None) (api.ReplayProgress, error) { return api.ReplayProgress{}, nil }),
	}
}

// past is a run's history up to now.
type past struct {
	record.History
	end time.Duration
	// stopped is why the history lacks its end, or nil.
	stopped error
}

// reopen returns the run's recording as far as it has been written.
func (r *run) reopen(withDigest bool) (_ *record.Recording, known past, err error) {
	select {
	case <-r.ready:
	default:
		return nil, known, errors.New("the lab has no history until it has started")
	}
	if err := r.loop.Do(func() {
		if withDigest {
			input.Remark(r.lab.Clock.Door, input.Lab, input.Checkpoint, "", struct{}{})
		}
		r.lab.Clock.Door.TimePassed()
	}); err != nil {
		return nil, known, err
	}
	var size int64
	size, known.end, known.stopped = r.writer.Written()
	if !r.published {
		return nil, known, fmt.Errorf("this lab is not being recorded: %w", cmp.Or(known.stopped, os.ErrPermission))
	}
	opened, err := record.Open(io.NewSectionReader(r.file, 0, size), r.app.key())
	return opened, known, err
}

func (r *run) readPast() (past, error) {
	opened, known, err := r.reopen(false)
	if err == nil {
		known.History = opened.ReadHistory()
		err = r.ctx.Err() // the file is closed with the run, and may not have been read to its end
	}
	return known, err
}

func (a *App) readPast() (past, error) { return a.running().readPast() }

func (a *App) history(context.Context, api.None) ([]api.Input, error) {
	known, err := a.readPast()
	inputs := make([]api.Input, len(known.Lines))
	for index, line := range known.Lines {
		inputs[index] = api.Input{Sequence: index + 1, Time: known.Origin.Epoch.Add(line.Before.Time), Source: line.Source, Text: line.Text, Action: line.Action}
	}
	return inputs, err
}

func (a *App) exportRecording(_ *api.Server, w http.ResponseWriter, _ *http.Request) {
	var exported record.Buffer
	r := a.running()
	opened, known, err := r.reopen(true)
	if err == nil {
		err = cmp.Or(opened.Export(&exported, known.end), r.ctx.Err())
	}
	if err != nil {
		api.Refuse(w, err)
		return
	}
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Length", strconv.Itoa(len(exported)))
	_, _ = w.Write(exported) // the length tells the caller of a part
}

// The length is not in the pattern, which would then take milliseconds to compile at each start of the program.
var snapshotName = regexp.MustCompile(`^[\pL\pN][\pL\pN._-]*$`)

const maxSnapshotName = 64

func (a *App) snapshot(ctx context.Context, in api.SnapshotRequest) (api.Done, error) {
	if _, isTime := text.ParseDuration(in.Name); isTime {
		return api.Done{}, api.Invalid(fmt.Errorf("rewind would take %q for a time; choose another name", in.Name))
	}
	if !snapshotName.MatchString(in.Name) || utf8.RuneCountInString(in.Name) > maxSnapshotName {
		return api.Done{}, api.Invalid(fmt.Errorf("%.70q cannot name a snapshot: use up to %d letters, digits and . _ -, the first a letter or digit", in.Name, maxSnapshotName))
	}
	r := a.running()
	if err := r.loop.Do(func() {
		input.Remark(r.lab.Clock.Door, input.SourceOf(ctx), input.Snapshot, "snapshot "+in.Name, in.Name)
	}); err != nil {
		return api.Done{}, err
	}
	if _, _, stopped := r.writer.Written(); stopped != nil {
		return api.Done{}, fmt.Errorf("the recording has stopped, so there is no way back to this moment: %w", stopped)
	}
	return api.Done{Message: fmt.Sprintf("`rewind %s` comes back to this moment", in.Name)}, nil
}

func (p past) whole() error {
	if p.stopped != nil {
		return fmt.Errorf("the recording has stopped (%w), so only a snapshot from before that can be gone back to", p.stopped)
	}
	return nil
}

func (p past) find(to string) (record.Point, string, error) {
	span, isTime := text.ParseDuration(to)
	if !isTime {
		point, err := p.Snapshot(to)
		return point, "rewound to " + to, err
	}
	if p.end-span < p.Start.Time {
		return p.Start, "rewound to the start, which is as far as the lab goes back", p.whole()
	}
	return p.At(p.end - span), "rewound by " + to, p.whole()
}

func (p past) beforeLastAction() (record.Point, string, error) {
	last := p.LastAction()
	if last == nil {
		return record.Point{}, "", cmp.Or(p.whole(), errors.New("there is nothing to undo: no action has been taken"))
	}
	return last.Before, "undid " + last.Text, p.whole()
}
