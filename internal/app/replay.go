package app

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/isrsim/isrsim/internal/access/snmp"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/files/record"
	"github.com/isrsim/isrsim/internal/flash"
	"github.com/isrsim/isrsim/internal/flash/redact"
	"github.com/isrsim/isrsim/internal/sim/loop"
)

// replaySource is the recording that a run starts from, if it does.
type replaySource struct {
	source     *record.Recording
	sourceFile *os.File
	// until is where a rewind stops.
	until    *record.Point
	progress atomic.Int64
	played   record.Outcome
}

// openSource finds the recording that the options ask for, and makes them those of its lab.
func (r *run) openSource() error {
	options := r.options
	if !options.Resume && options.Recording == "" {
		return nil
	}
	path := cmp.Or(options.Recording, options.Dir.Path(recordingName))
	err := r.openRecording(path)
	if options.Resume && errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("there is nothing to resume: no lab has been recorded in %s", options.Dir)
	}
	if err == nil {
		origin := r.source.Origin
		origin.Imported = origin.Imported || !options.Resume && !r.app.isOwnRecording(path)
		err = options.useOrigin(origin)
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
	return ownErr == nil && err == nil && os.SameFile(own, given) && (asideName.MatchString(own.Name()) || own.Name() == beforeRewind)
}

func (r *run) openRecording(path string) (err error) {
	r.sourceFile, err = os.Open(path)
	if err == nil {
		r.source, err = record.Open(r.sourceFile, r.app.key())
	}
	return err
}

func (r *run) closeSource() { r.sourceFile.Close() }

// openFlash gives a replay the flash of its start, and leaves the folder alone until the present is reached.
func (r *run) openFlash() error {
	folder := flash.Folder(FlashFolder(r.options.Dir, r.options.Spec.Name))
	if r.source != nil {
		r.flash = flash.NewMirror(folder, r.source.Origin.Flash)
	} else {
		if r.options.Fresh {
			if err := os.RemoveAll(string(folder)); err != nil {
				return err
			}
		}
		r.flash = flash.OpenMirror(folder)
	}
	r.onClose(func() { _ = r.flash.Leave() }) // whoever made a change has been told of a failure
	return nil
}

// replay brings the lab to where its recording ends, or to the point of a rewind.
func (r *run) replay() (err error) {
	if r.source == nil {
		return nil
	}
	r.app.replaying.Store(r)
	defer r.app.replaying.Store(nil)
	r.app.enterStage(r.describeReplay)
	r.played, err = loop.Get(r.loop, func() (record.Outcome, error) {
		outcome, err := r.source.Play(r.ctx, r.recorder, r.until, &r.progress)
		if err == nil {
			r.lab.Clock.Door.Recorder = r.recorder
			r.outbox.Muted.Store(r.options.Seat.isSet())
			r.lab.Programs.CloseAll()
		}
		return outcome, err
	})
	if err != nil {
		return err
	}
	reason := "the lab was rewound"
	if r.until == nil {
		reason = "the lab had stopped"
		r.reportReplay()
	}
	for _, c := range r.managedChassis() {
		if err := r.server.Terminals[c].LogOutAll(reason); err != nil {
			return err
		}
	}
	// The count of an SNMP engine's starts must never go back (RFC 3414, 2.2.2).
	if err := r.flash.Follow(func(name string) bool { return path.Base(name) == snmp.BootsFile }); err != nil {
		log.Printf("flash is not saved for now: %v", err)
	}
	return nil
}

func (r *run) describeReplay() string {
	return fmt.Sprintf("replaying, at %v of virtual time", time.Duration(r.progress.Load()).Round(time.Second))
}

// reportReplay tells the user how a resume or an import went.
func (r *run) reportReplay() {
	say, played := r.app.say, r.played
	say("replayed %s over %v of virtual time", text.Count(played.Listed, "input"), time.Duration(r.progress.Load()).Round(time.Second))
	if pace, err := loop.ParsePace(played.Pace); err == nil && r.options.KeepPace {
		r.options.Pace = pace
	}
	if played.Incomplete != nil {
		say("%v; the lab goes on from there", played.Incomplete)
	}
	if played.Differs != "" {
		say("the lab differs from its recording %s. The recording may be of another release of isrsim", played.Differs)
	}
	if r.source.HasStandIns {
		say("SNMPv3 passphrases and FTP passwords stay in the folder that recorded them; here they are %q", redact.StandIn)
	}
	// What flash holds may be newer than the recording, or another lab's of the same name.
	folder := FlashFolder(r.options.Dir, r.options.Spec.Name)
	if r.options.Resume && played.Incomplete == nil && played.Differs == "" {
		return
	}
	copied := folder + ".before-" + time.Now().UTC().Format("2006-01-02T15-04-05.000")
	if _, err := os.Stat(folder); err == nil && os.CopyFS(copied, os.DirFS(folder)) == nil {
		say("the flash that this folder had for %s is kept as %s", r.options.Spec.Name, copied)
	}
}
