package app

import (
	"bytes"
	"errors"
	"fmt"
	"log"
	"maps"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/access/snmp"
	"github.com/isrsim/isrsim/internal/base/labdir"
	"github.com/isrsim/isrsim/internal/flash"
	"github.com/isrsim/isrsim/internal/flash/redact"
	"github.com/isrsim/isrsim/internal/sim/input"
	"github.com/isrsim/isrsim/internal/sim/loop"
)

// FlashFolder returns the folder in which the named lab keeps its switches' flash.
func FlashFolder(dir labdir.Dir, lab string) string {
	return dir.Path("flash", url.PathEscape(lab)+".d")
}

func (r *run) flashFolder() flash.Folder {
	return flash.Folder(FlashFolder(r.options.Dir, r.options.Spec.Name))
}

// flashState is the part of a run that keeps the folder's flash.
type flashState struct {
	flash       *flash.Mirror
	submitNewer func(input.Source, newerFlash) error
	// onDisk is what the folder held at the end of a replay, and keepsCopy says that some of that is about to be lost.
	onDisk    flash.Files
	keepsCopy bool
	// isFlashBehind says that the folder has refused something.
	isFlashBehind bool
}

// isLog reports whether a switch writes a file by itself, and not because of an input. A checkpoint has
// the event log and the LIDs in the model's state, and the count of an SNMP engine's starts is no part of the past.
func isLog(name string) bool {
	base := path.Base(name)
	return !chassis.IsUsersFile(name) && (base == snmp.BootsFile || base == chassis.LogFile || base == chassis.LIDFile)
}

func withoutLogs(files flash.Files) flash.Files {
	maps.DeleteFunc(files, func(name string, _ []byte) bool { return isLog(name) })
	return files
}

// newerFlash is an input: a resume has found files that the recording does not know of, or that some are gone.
type newerFlash struct {
	Files   flash.Files `json:"files,omitempty"`
	Removed []string    `json:"removed,omitempty"`
}

func (r *run) takeNewerFlash(newer newerFlash, note *input.Note) (err error) {
	names := slices.Concat(slices.Sorted(maps.Keys(newer.Files)), newer.Removed)
	public, hasPasswords := newerFlash{flash.Files{}, newer.Removed}, false
	for _, name := range names {
		if err := flash.CheckPath(name); err != nil {
			note.Unchanged = true
			return err
		}
	}
	for name, data := range newer.Files {
		err = errors.Join(err, r.flash.Write(name, data))
		var differs bool
		public.Files[name], differs = redact.File(data)
		hasPasswords = hasPasswords || differs
	}
	for _, name := range newer.Removed {
		err = errors.Join(err, r.flash.Remove(name))
	}
	if hasPasswords {
		input.Conceal(note, public)
	}
	// Another release may write the same settings otherwise, so only the switches can say what is new.
	changes := slices.DeleteFunc(names, func(name string) bool { return !chassis.IsUsersFile(name) })
	reload := func(what string, reload func() (bool, error)) {
		changed, failure := reload()
		err = errors.Join(err, failure)
		if changed {
			changes = append(changes, what)
		}
	}
	for _, c := range r.managed {
		reload("the settings or software of "+c.Name(), c.ReloadFlash)
	}
	reload("the chips' firmware", r.lab.Site().ReloadFlash)
	if len(changes) > 0 {
		note.Text, note.Action = "taken from flash: "+strings.Join(changes, ", "), true
	}
	r.keepsCopy = r.keepsCopy || r.onDisk != nil && len(changes) > 0
	return err
}

// compareFlash comes after a replay. Flash is the truth about settings and files, so on a resume whatever it has
// beyond the recording becomes an input. A rewind takes it back, and another recording's lab takes its place.
func (r *run) compareFlash() error {
	if !r.options.Throwaway {
		r.onDisk = flash.OpenMirror(r.flashFolder()).Files()
	}
	// An engine's count of its starts never goes back (RFC 3414, 2.2.2), and it reads that at its first request.
	for name, data := range r.onDisk {
		if isLog(name) && path.Base(name) == snmp.BootsFile {
			_ = r.flash.Write(name, data) // only to memory so far, which takes everything
		}
	}
	if r.rewound || len(r.onDisk) == 0 {
		return nil
	}
	if !r.options.Resume {
		r.keepsCopy = true
		return nil
	}
	stoppedAt, err := os.ReadFile(r.options.Dir.Path(stoppedName))
	wasKilled := err != nil
	newer := r.findNewerFlash(wasKilled)
	if newer.Removed != nil || len(newer.Files) > 0 {
		if _, err := loop.Get(r.loop, func() (struct{}, error) { return struct{}{}, r.submitNewer(input.Lab, newer) }); err != nil {
			r.app.say("%v", err)
		}
	}
	if r.keepsCopy {
		r.app.say("flash is newer than the recording, and its settings and files stay; `isrsim history` names them")
	} else if !wasKilled && string(stoppedAt) != r.app.foundEnd && r.app.recording.Problem == nil {
		r.app.say("the recording does not end where the folder's last lab stopped; it may be an older copy")
		r.keepsCopy = true
	}
	r.keepsCopy = r.keepsCopy || r.app.recording.Problem != nil
	return nil
}

func (r *run) findNewerFlash(wasKilled bool) newerFlash {
	recorded, newer := r.flash.Files(), newerFlash{Files: flash.Files{}}
	// Flash follows an input in the background, so after a kill it may be just behind.
	isBehind := func(name string) bool { return wasKilled && r.flash.Held(name, r.onDisk[name]) }
	for name, data := range r.onDisk {
		known, exists := recorded[name]
		if !isLog(name) && (!exists || !bytes.Equal(known, data)) && !isBehind(name) {
			newer.Files[name] = data
		}
	}
	for _, name := range slices.Sorted(maps.Keys(recorded)) {
		if _, exists := r.onDisk[name]; !exists && chassis.IsUsersFile(name) && !isBehind(name) {
			newer.Removed = append(newer.Removed, name)
		}
	}
	return newer
}

// followFlash makes the folder's flash that of a lab which has been replayed.
func (r *run) followFlash() error {
	if r.keepsCopy {
		r.copyFlash()
	}
	var saves []func() error
	if err := r.loop.Do(func() {
		for _, c := range r.managed {
			saves = append(saves, c.TakeUnsaved())
		}
	}); err != nil {
		return err
	}
	var failure error
	for _, save := range saves {
		failure = errors.Join(failure, save())
	}
	failure = errors.Join(failure, r.flash.Follow(r.onDisk))
	r.onDisk = nil
	if failure != nil {
		log.Printf("flash is not saved for now: %v", failure)
		r.isFlashBehind = true
	}
	return nil
}

// copyFlash links the files where it can, so that a copy takes next to no room. A file is only ever replaced whole.
func (r *run) copyFlash() {
	folder := string(r.flashFolder())
	kept := fmt.Sprintf("%s.before-%s", folder, dateForName())
	if err := linkFolder(folder, kept, r.onDisk); err != nil {
		r.app.say("no copy could be kept of the flash that this folder had for %s: %v", r.options.Spec.Name, err)
		return
	}
	r.app.say("the flash that this folder had for %s is kept as %s", r.options.Spec.Name, kept)
}

func linkFolder(from, to string, files flash.Files) error {
	for name, data := range files {
		err := os.MkdirAll(path.Dir(path.Join(to, name)), 0o700)
		// Logs are appended to in place, and so cannot be shared.
		if err == nil && (isLog(name) || os.Link(path.Join(from, name), path.Join(to, name)) != nil) {
			err = os.WriteFile(path.Join(to, name), data, 0o600)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
