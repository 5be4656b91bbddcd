package scenario

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/isrsim/isrsim/internal/base/suggest"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/control/script"
	"github.com/isrsim/isrsim/internal/files/labfile"
	"github.com/isrsim/isrsim/internal/lab"
)

const (
	// DefaultGround is the lab of a drill that names none.
	DefaultGround = "isr9096"
	// drillPath is where a drill stands among its files, so that a recording keeps what was drawn, whatever a later release would draw.
	drillPath = "(drill).json"
	// brewing is how long a drill's causes have been at work when its ticket is written.
	brewing = 5 * time.Minute
	// recovering is how long a drill's solution waits at its end, for the SM's next sweep and the hosts' next joins.
	recovering = 2 * time.Minute
)

// Ground is a lab to set drills on.
type Ground struct {
	// Lab is a preset, a lab file or a fabric dump, or "" for DefaultGround.
	Lab string `json:"lab"`
	// Profiles are files with the further models that it uses.
	Profiles []string `json:"profiles,omitempty"`
	// Files, unless nil, take the place of the disk.
	Files map[string][]byte `json:"-"`
}

// Ground returns the lab of the next drill: that of this one, or after another exercise the default.
func (e *Exercise) Ground() Ground {
	if !e.isGenerated() {
		return Ground{}
	}
	return Ground{string(e.file.Head.Lab), e.file.Head.Profiles, e.Files.Content}
}

// isGenerated also holds for the drills of earlier releases, which were stored as exercise files.
func (e *Exercise) isGenerated() bool { return strings.HasPrefix(e.Argument, "(drill).") }

func (g Ground) open(files *text.Files) (lab.Spec, error) {
	profiles, err := labfile.LoadProfiles(files, g.Profiles)
	if err != nil {
		return lab.Spec{}, err
	}
	spec, err := profiles.Open(files, g.Lab)
	spec.Seed, spec.Faults = nil, nil
	return spec, err
}

// drill is what a seed has drawn.
type drill struct {
	Format int   `json:"format"`
	Level  Level `json:"level"`
	Ground
	Tolerate  health     `json:"tolerate"`
	Incidents []incident `json:"incidents"`
}

// incident is one thing that is wrong in a drill.
type incident struct {
	// Cause is a fault, or what a colleague has done.
	Cause   lab.Stored   `json:"cause"`
	Repair  []lab.Stored `json:"repair"`
	Hint    string       `json:"hint"`
	Finding string       `json:"finding"`
	// places are what the cause and the repair touch. No other incident may be there.
	places         []string
	involvesOthers bool
}

// Drill makes an incident from a seed. Each cause is first tried in a lab of its own, where it has to show and its repair has to work.
func (g Ground) Drill(level Level, seed uint64) (*Exercise, error) {
	level = cmp.Or(level, Level(levels[0]))
	if level.rank() < 0 {
		return nil, fmt.Errorf("a drill's level is %s, not %.40q", suggest.Or(levels), level)
	}
	g.Lab = cmp.Or(g.Lab, DefaultGround)
	files := &text.Files{Content: map[string][]byte{}, Closed: g.Files != nil}
	maps.Copy(files.Content, g.Files)
	spec, err := g.open(files)
	if err != nil {
		return nil, err
	}
	d := drill{Format: format, Level: level, Ground: g}
	if err := d.draw(spec, seed); err != nil {
		return nil, err
	}
	files.Closed = true
	files.Content[drillPath], err = json.Marshal(d)
	return d.exercise(spec, files), err
}

// openDrill returns the drill that a recording holds.
func openDrill(files *text.Files) (*Exercise, error) {
	var d drill
	if err := json.Unmarshal(files.Content[drillPath], &d); err != nil {
		return nil, fmt.Errorf("the drill cannot be read: %w", err)
	}
	if d.Format != format || d.Level.rank() < 0 {
		return nil, fmt.Errorf("the drill has format %d and level %.40q, which this release does not read", d.Format, d.Level)
	}
	spec, err := d.open(files)
	return d.exercise(spec, files), err
}

func (d *drill) exercise(spec lab.Spec, files *text.Files) *Exercise {
	e := &Exercise{Summary: Summary{"drill-" + string(d.Level), "Drill on " + spec.Name, d.Level}, Spec: spec, Argument: drillPath, Files: files}
	e.Spec.Name = "exercise-" + e.Name
	f := &e.file
	f.Head, f.Tolerate = head{Lab: labSource(d.Lab), Profiles: d.Profiles, Drill: true}, d.Tolerate
	f.Hints = []string{"Look for " + text.Count(len(d.Incidents), "cause") + ". Start with the LEDs and the alarms, then `iblinkinfo` and `ibqueryerrors`."}
	for _, i := range d.Incidents {
		if added, isFault := i.Cause.Action.(lab.AddFault); isFault {
			params := map[string]string{"start": "1s"} // once the lab has booted, as in the rehearsal
			maps.Copy(params, added.Params)
			e.Spec.Faults = append(e.Spec.Faults, lab.FaultSpec{Kind: added.Kind, Target: added.Target, Params: params, Hidden: true})
		} else if i.Cause.Action != nil {
			f.Setup = append(f.Setup, script.Step{Do: lab.Command(i.Cause.Action)})
		}
		why := i.Finding
		for _, repair := range i.Repair {
			f.Solution = append(f.Solution, script.Step{Name: why, Do: lab.Command(repair.Action)}, script.Step{Do: script.Words{"wait"}})
			why = ""
		}
		if !slices.Contains(f.Hints, i.Hint) {
			f.Hints = append(f.Hints, i.Hint)
		}
		f.Debrief += i.Finding + "\n"
	}
	e.causes = len(e.Spec.Faults)
	f.Setup = append(f.Setup, script.Step{Do: script.Words{"advance", brewing.String()}})
	f.Solution = append(f.Solution, script.Step{Name: "Give the SM time for its next sweep.", Do: script.Words{"advance", recovering.String()}})
	return e
}

// DrillLevel returns the level in a name such as drill-expert.
func DrillLevel(name string) (Level, bool) {
	level, isDrill := strings.CutPrefix(strings.ToLower(name), "drill-")
	return Level(level), isDrill && Level(level).rank() >= 0
}
