package app

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/kballard/go-shellquote"

	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/control/subcommand"
	"github.com/isrsim/isrsim/internal/files/record"
	"github.com/isrsim/isrsim/internal/flash"
)

// What the folder keeps of its labs' pasts.
const (
	recordingName = record.FileName
	asideFolder   = "recordings"
	beforeRewind  = "before-rewind.isrsim"
	// stoppedName is there while the folder's lab is down, and its flash and its recording are both whole. It names the recording's end.
	stoppedName = "stopped"
)

var asideName = text.Pattern(`^\d{4}-[\dT.-]+\.isrsim$`)

// dateForName is the present as the names of copies have it.
func dateForName() string { return time.Now().UTC().Format("2006-01-02T15-04-05.000") }

// release names this program in recordings.
func release() string { return cmp.Or(subcommand.ProgramVersion(), "(devel)") }

func (a *App) key() record.Key { return record.Key{Path: a.options.Dir.Path("keys", "recording.key")} }

// openRecording finds the recording that the options ask for, if they do, and makes them those of its lab.
func (a *App) openRecording() (err error) {
	options := &a.options
	a.closers.add(a.closeRecording)
	if !options.Resume && options.Recording == "" {
		return nil
	}
	path := cmp.Or(options.Recording, options.Dir.Path(recordingName))
	open := record.Import
	if options.Resume || a.isOwnRecording(path) {
		open = record.Open
	}
	a.recording, err = open(path, a.key())
	if options.Resume && errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("there is nothing to resume: no lab has been recorded in %s", options.Dir)
	}
	if err == nil {
		a.foundEnd = a.describeEnd()
		err = options.useOrigin(a.recording.Origin)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// isOwnRecording reports whether a file is one that this folder has set aside.
func (a *App) isOwnRecording(path string) bool {
	own, ownErr := os.Stat(a.options.Dir.Path(asideFolder, filepath.Base(path)))
	given, err := os.Stat(path)
	return ownErr == nil && err == nil && os.SameFile(own, given) && (asideName().MatchString(own.Name()) || own.Name() == beforeRewind)
}

// startRecording begins that of a new lab, which stays in memory until the lab is handed over.
func (r *run) startRecording(stored flash.Files) {
	origin, clock := r.options.origin, r.lab.Clock
	origin.Seed, origin.Epoch, origin.Release = clock.Seed(), clock.Date(), release()
	origin.WithoutSM, origin.ModernPMA, origin.Cold = r.lab.WithoutSM(), r.options.ModernPMA, r.options.Cold
	origin.Folder, _ = os.Getwd() // without it a script's paths stay relative
	r.options.origin = origin
	r.app.recording = record.New(origin, stored, r.app.key())
}

// publishRecording makes the recording the folder's. It cannot fail: what the disk refuses stays in memory.
func (r *run) publishRecording() {
	a := r.app
	damage, isDamaged := errors.AsType[*record.DamageError](a.recording.Problem)
	_, hasCrashed := errors.AsType[*record.CrashError](a.recording.Problem)
	lostSomething := isDamaged && !damage.IsCutShort() || hasCrashed || r.passedOver != nil
	if !r.rewound && (!r.options.Resume || lostSomething) {
		a.setRecordingAside()
	}
	_ = os.Remove(r.options.Dir.Path(stoppedName)) // a lab that was killed has left none
	a.recording.Publish(r.options.Dir.Path(recordingName))
	r.isPublished = true
}

// describeEnd tells one recording's end from that of an older copy.
func (a *App) describeEnd() string {
	end := a.recording.End()
	return fmt.Sprintf("%d steps, %v after %s\n", end.Steps, end.Time, a.recording.Origin.Epoch.Format(time.RFC3339))
}

func (a *App) closeRecording() {
	if a.recording == nil {
		return
	}
	end := a.describeEnd()
	err := a.recording.Close()
	switch {
	case !a.current.isPublished:
	case err != nil:
		log.Printf("the newest part of the recording is lost, since the disk took no more (%v)", err)
	case !a.current.isFlashBehind:
		_ = os.WriteFile(a.options.Dir.Path(stoppedName), []byte(end), 0o600) // without it, the lab counts as killed
	}
}

// setRecordingAside keeps the last lab's recording, unless nothing was done in it. None is ever deleted.
func (a *App) setRecordingAside() {
	dir := a.options.Dir
	last := dir.Path(recordingName)
	if _, err := os.Lstat(last); err != nil {
		return
	}
	if !a.options.Resume && a.isIdle(last) {
		_ = os.Remove(last) // or else it is replaced
		return
	}
	path := dir.Path(asideFolder, dateForName()+".isrsim")
	// A full disk may have no room for a folder, and yet for a name.
	if os.MkdirAll(filepath.Dir(path), 0o700) != nil {
		path = dir.Path(filepath.Base(path))
	}
	var err error
	if a.options.Resume {
		// The recording stays under its own name too, until its mended form has been written.
		err = os.Link(last, path)
	}
	if !a.options.Resume || err != nil {
		err = os.Rename(last, path)
	}
	switch {
	case err != nil:
		a.say("the last lab's recording could not be set aside: %v", err)
	case a.options.Resume:
		a.say("the recording as it was found is kept as %s", path)
	default:
		a.say("the last lab's recording is set aside; to go on with that lab: isrsim up %s", shellquote.Join(path))
	}
}

// isIdle reports whether a recording is sound, and holds no work.
func (a *App) isIdle(path string) bool {
	opened, err := record.Open(path, a.key())
	if err != nil {
		return false
	}
	defer opened.Close()
	return opened.Problem == nil && !opened.Origin.IsExercise && opened.History().IsIdle()
}
