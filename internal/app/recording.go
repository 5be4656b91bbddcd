package app

import (
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/isrsim/isrsim/internal/files/record"
	"github.com/isrsim/isrsim/internal/flash"
	"github.com/isrsim/isrsim/internal/sim/event"
	"github.com/isrsim/isrsim/internal/sim/input"
	"github.com/kballard/go-shellquote"
)

// What the folder keeps of its labs' pasts.
const (
	recordingName = record.FileName
	// draftName is the recording of a run that has not been handed over yet. Until then the last one stays as it is.
	draftName    = "recording.draft"
	asideFolder  = "recordings"
	beforeRewind = "before-rewind.isrsim"
	// maxAside is how many earlier labs' recordings are kept.
	maxAside = 5
	// timeMarkInterval is how much of a running clock's time a killed lab can lose.
	timeMarkInterval = time.Second
)

// recording is the part of a run that writes its recording.
type recording struct {
	replaySource
	file     *os.File
	writer   *record.Writer
	recorder *record.Recorder
	// stopping is told why the recording has stopped.
	stopping  chan error
	published bool
}

func (a *App) key() record.Key { return record.Key{Path: a.options.Dir.Path("keys", "recording.key")} }

// unwritable stands for a file that could not be made.
type unwritable struct{ cause error }

func (u unwritable) WriteAt([]byte, int64) (int, error) { return 0, u.cause }

// startRecording cannot fail: a lab runs on without its recording.
func (r *run) startRecording(stored flash.Files) {
	origin, clock := r.options.origin, r.lab.Clock
	if r.source == nil {
		origin.Seed, origin.Epoch, origin.Flash = clock.Seed(), clock.Date(), stored
		origin.WithoutSM, origin.ModernPMA, origin.Cold = r.lab.WithoutSM(), r.options.ModernPMA, r.options.Cold
		origin.Folder, _ = os.Getwd() // without it a script's paths stay relative
		r.options.origin = origin
	}
	path := r.options.Dir.Path(draftName)
	_ = os.Remove(path) // whatever is in the way makes the next call fail
	var to io.WriterAt
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	r.file, to = file, file
	if err != nil {
		to = unwritable{err}
	}
	r.stopping = make(chan error, 1)
	r.writer = record.NewWriter(to, record.MaxBytes, func(cause error) { r.stopping <- cause })
	r.recorder = record.NewRecorder(r.lab, origin, r.writer, r.app.key())
	if r.source == nil {
		clock.Door.Recorder = r.recorder
	}
}

// publishRecording makes this run's recording the folder's.
func (r *run) publishRecording() {
	dir := r.options.Dir
	_, _, stopped := r.writer.Written()
	switch {
	case r.until != nil && stopped == nil:
		if os.MkdirAll(dir.Path(asideFolder), 0o700) == nil {
			_ = os.Remove(dir.Path(asideFolder, beforeRewind))
			_ = os.Link(dir.Path(recordingName), dir.Path(asideFolder, beforeRewind)) // only a courtesy
		}
	case r.until == nil && (!r.options.Resume || stopped == nil && (r.played.Incomplete != nil || r.played.Differs != "")):
		r.app.setRecordingAside()
	}
	// A copy that is not whole must not take the place of what it was copied from.
	r.published = stopped == nil && os.Rename(dir.Path(draftName), dir.Path(recordingName)) == nil
	go r.attendRecording()
}

// attendRecording notes the time now and then, and says once if the recording has stopped.
func (r *run) attendRecording() {
	ticker := time.NewTicker(timeMarkInterval)
	defer ticker.Stop()
	for {
		select {
		case <-r.ctx.Done():
			return
		case <-ticker.C:
			_ = r.loop.Do(r.lab.Clock.Door.TimePassed)
		case cause := <-r.stopping:
			_ = r.loop.Do(func() {
				r.lab.Clock.Door.Recorder = nil
				said := fmt.Sprintf("the recording has stopped (%v). The lab runs on, but what is done from %s on cannot be resumed, undone or saved as a recording",
					cause, r.lab.Clock.Date().Format(time.DateTime))
				log.Print(said)
				r.lab.Record(event.Warning, "recording", "lab", said)
			})
			return
		}
	}
}

// stopRecording ends the recording with a digest of the state. What happens afterwards is not part of the lab's past.
func (r *run) stopRecording() {
	_ = r.loop.Do(func() {
		door := r.lab.Clock.Door
		input.Remark(door, input.Lab, input.Checkpoint, "", struct{}{})
		door.Recorder = nil
	})
	r.writer.Flush()
}

func (r *run) endRecording() {
	r.stopRecording()
	r.writer.Close()
	r.file.Close()
	if !r.published {
		_ = os.Remove(r.options.Dir.Path(draftName))
	}
}

// setRecordingAside keeps the last lab's recording, unless nothing was done in it.
func (a *App) setRecordingAside() {
	dir := a.options.Dir
	last, err := os.Open(dir.Path(recordingName))
	if err != nil {
		return
	}
	defer last.Close()
	if opened, err := record.Open(last, a.key()); err == nil && !opened.Origin.IsExercise && opened.IsIdle() {
		_ = os.Remove(last.Name())
		return
	}
	path := dir.Path(asideFolder, time.Now().UTC().Format("2006-01-02T15-04-05.000")+".isrsim")
	if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), os.Rename(last.Name(), path)); err != nil {
		a.say("the last lab's recording could not be set aside: %v", err)
		return
	}
	if a.options.Resume {
		a.say("the recording as it was found is kept as %s", path)
	} else {
		a.say("the last lab's recording is set aside; to go on with that lab: isrsim up %s", shellquote.Join(path))
	}
	entries, _ := os.ReadDir(filepath.Dir(path))
	entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return !asideName.MatchString(e.Name()) })
	for _, old := range entries[:max(len(entries)-maxAside, 0)] {
		_ = os.Remove(dir.Path(asideFolder, old.Name()))
	}
}

var asideName = regexp.MustCompile(`^\d{4}-[\dT.-]+\.isrsim$`)
