package app

import (
	"bytes"
	"cmp"
	"encoding/json"
	"log"
	"path/filepath"
	"strings"

	"github.com/isrsim/isrsim/internal/access/rig"
	"github.com/isrsim/isrsim/internal/access/termserver"
	"github.com/isrsim/isrsim/internal/base/labdir"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/files/record"
	"github.com/isrsim/isrsim/internal/flash"
	"github.com/isrsim/isrsim/internal/lab/spec"
)

// lastRun is what a resume in the same folder takes over beside the recording. It is about
// this machine and what its user allows, so it is not for a file that can travel to say.
type lastRun struct {
	// Recording is the file that the lab was started from, if it was.
	Recording      string                     `json:"recording,omitempty"`
	Serial         map[string]termserver.Line `json:"serial,omitempty"`
	Rig            RigLine                    `json:"rig,omitzero"`
	Sensors        []rig.Source               `json:"sensors,omitempty"`
	AllowReceivers bool                       `json:"allow_receivers,omitempty"`
}

// recalled says which options were not given, but are the last run's. Equipment of those that has gone fails no start.
type recalled struct{ serial, rig, sensors bool }

func lastRunFile(dir labdir.Dir) *flash.File {
	return &flash.File{Store: flash.Folder(dir), Name: "last-run.json", Format: flash.Format{Name: "isrsim-last-run", Version: 1}}
}

func (a *App) recallLastRun() {
	var err error
	o := &a.options
	a.lastRun, err = flash.Load(lastRunFile(o.Dir), lastRun{})
	if !o.Resume {
		return
	}
	if err != nil {
		a.say("%v", err)
	}
	a.recalled = recalled{o.Serial == nil, o.Rig == RigLine{}, o.Sensors == nil}
	if a.recalled.serial {
		o.Serial = a.lastRun.Serial
	}
	if a.recalled.sensors {
		o.Sensors = a.lastRun.Sensors
	}
	o.Rig, o.AllowReceivers = cmp.Or(o.Rig, a.lastRun.Rig), o.AllowReceivers || a.lastRun.AllowReceivers
}

// rememberRun makes paths absolute, since the next start may be in another folder.
func (a *App) rememberRun() {
	o := a.options
	this := lastRun{Recording: absolute(o.Recording), Serial: map[string]termserver.Line{}, Rig: o.Rig, AllowReceivers: o.AllowReceivers}
	if o.Resume {
		this.Recording = a.lastRun.Recording
	}
	this.Rig.Device.Device = absolute(this.Rig.Device.Device)
	for name, line := range o.Serial {
		line.Link = absolute(line.Link)
		if line.IsDevice() {
			line.Device = absolute(line.Device)
		}
		this.Serial[name] = line
	}
	for _, source := range o.Sensors {
		source.Path = absolute(source.Path)
		this.Sensors = append(this.Sensors, source)
	}
	// Both are plain data.
	before, _ := json.Marshal(a.lastRun)
	after, _ := json.Marshal(this)
	if bytes.Equal(before, after) {
		return
	}
	if err := flash.Save(lastRunFile(o.Dir), this); err != nil {
		log.Printf("a resume will not find this lab's --serial, --rig and --sensor: %v", err)
	}
}

func absolute(path string) string {
	if whole, err := filepath.Abs(path); err == nil && path != "" {
		return whole
	}
	return path
}

// WasLastLab reports whether the lab that a folder has recorded was started from a preset, a file or a recording of some name.
func WasLastLab(dir labdir.Dir, name string) bool {
	last, err := record.Open(dir.Path(recordingName), record.Key{})
	if err != nil {
		return false
	}
	defer last.Close()
	if run, _ := flash.Load(lastRunFile(dir), lastRun{}); run.Recording == absolute(name) {
		return true
	}
	origin := last.Origin
	if origin.IsExercise {
		return false
	}
	if origin.IsFile(origin.Lab) {
		return origin.Path(origin.Lab) == absolute(name)
	}
	return strings.EqualFold(cmp.Or(origin.Lab, spec.DefaultPreset), name)
}

// hasChanged reports whether the file that a lab was started from now says something else.
func hasChanged(origin record.Origin) bool {
	then, isFile := origin.Files[origin.Lab]
	if !isFile || origin.Imported {
		return false
	}
	now, err := text.ReadFile(origin.Path(origin.Lab), len(then), "")
	return err != nil || !bytes.Equal(now, then)
}
