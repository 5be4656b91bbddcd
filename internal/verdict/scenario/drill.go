package scenario

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
	"go.yaml.in/yaml/v3"

	"github.com/isrsim/isrsim/internal/base/suggest"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/files/labfile"
	"github.com/isrsim/isrsim/internal/lab"
)

const (
	// DefaultGround is the lab of a drill that names none.
	DefaultGround = "isr9096"
	// drillPath is where a drill's text stands among its files. A recording thus keeps it like any exercise's.
	drillPath = "(drill).yaml"
	// maxDraws bounds the search in a lab where little can go wrong.
	maxDraws = 40
)

// Ground is a lab to set drills on.
type Ground struct {
	// Lab is a preset, a lab file or a fabric dump, or "" for DefaultGround.
	Lab string
	// Profiles are files with the further models that it uses.
	Profiles []string
	// Files, unless nil, take the place of the disk.
	Files map[string][]byte
}

// Ground returns the lab of the next drill: that of this one, or after another exercise the default.
func (e *Exercise) Ground() Ground {
	if e.Argument != drillPath {
		return Ground{}
	}
	return Ground{string(e.file.Head.Lab), e.file.Head.Profiles, e.Files.Content}
}

// Drill makes an incident from a seed. Each cause is first tried in a lab of its own, where its symptoms are seen and its repair is checked.
func (g Ground) Drill(level Level, seed uint64) (*Exercise, error) {
	level = cmp.Or(level, Level(levels[0]))
	if level.rank() < 0 {
		return nil, fmt.Errorf("a drill's level is %s, not %.40q", suggest.Or(levels), level)
	}
	name, files := cmp.Or(g.Lab, DefaultGround), &text.Files{Content: maps.Clone(g.Files), Closed: g.Files != nil}
	profiles, err := labfile.LoadProfiles(files, g.Profiles)
	if err != nil {
		return nil, err
	}
	spec, err := profiles.Open(files, name)
	if err != nil {
		return nil, err
	}
	d := drillFile{Format: format, Drill: true, Lab: name, Profiles: g.Profiles, Summary: Summary{"drill-" + string(level), "Drill on " + spec.Name, level}}
	if err := d.draw(spec, seed); err != nil {
		return nil, err
	}
	content, err := yaml.Marshal(d)
	if err != nil {
		return nil, err
	}
	if files.Content == nil {
		files.Content = map[string][]byte{}
	}
	files.Content[drillPath], files.Closed = []byte(strings.ReplaceAll(string(content), "$", "$$")), true
	return OpenFrom(files, drillPath, seed)
}

// drillFile is the part of an exercise file that a drill uses, as it is written.
type drillFile struct {
	Format     int `yaml:"format"`
	Summary    `yaml:",inline"`
	Drill      bool        `yaml:"drill"`
	Lab        string      `yaml:"lab"`
	Profiles   []string    `yaml:"profiles,omitempty"`
	Tolerate   health      `yaml:"tolerate"`
	Faults     []string    `yaml:"faults,omitempty"`
	Setup      []drillStep `yaml:"setup"`
	MayDisturb []string    `yaml:"may_disturb"`
	Ticket     string      `yaml:"ticket"`
	Hints      []string    `yaml:"hints"`
	Solution   []drillStep `yaml:"solution"`
	Debrief    string      `yaml:"debrief"`
}

type drillStep struct {
	Name string `yaml:"name,omitempty"`
	Do   string `yaml:"do"`
}

func (d *drillFile) draw(spec lab.Spec, seed uint64) error {
	rank := d.Level.rank()
	random := rand.New(rand.NewPCG(seed, uint64(rank)))
	wanted := []int{1, 1 + random.IntN(2), 2, 3}[rank]
	r, err := rehearse(spec, seed)
	if err != nil {
		return err
	}
	defer func() { r.lab.Clock.Close() }()
	if r.usual.restless || r.usual.noSM || r.lab.ActiveHosts() == 0 {
		return errors.New("a drill needs a lab that comes to rest, with a subnet manager and Active hosts")
	}
	d.Tolerate = r.usual.health
	var complaints, found []string
	kinds := slices.DeleteFunc(slices.Clone(incidentKinds), func(k incidentKind) bool { return k.level.rank() > rank })
	for draws := 0; len(found) < wanted && len(kinds) > 0 && draws < maxDraws; draws++ {
		index := random.IntN(len(kinds))
		kind := kinds[index]
		// The first cause is of the level's own difficulty, if the lab has room for one.
		if len(found) == 0 && draws < maxDraws/2 && kind.level.rank() < min(rank, 2) {
			continue
		}
		kinds = slices.Delete(kinds, index, index+1)
		free := slices.DeleteFunc(kind.list(r.lab), d.overlaps)
		if len(free) == 0 {
			continue
		}
		chosen := free[random.IntN(len(free))]
		noticed, err := r.try(chosen)
		if err != nil {
			fresh, err := rehearse(spec, seed)
			if err != nil {
				return err
			}
			r.lab.Clock.Close()
			r = fresh
			continue
		}
		if kind.complaint != "" {
			noticed = append(noticed, kind.complaint)
		}
		if len(noticed) > 0 {
			complaints, found = append(complaints, strings.Join(noticed, " ")), append(found, chosen.found)
			d.add(chosen, kind.hint)
		}
	}
	if len(found) == 0 {
		return errors.New("this lab has no place for an incident: it needs a second host on a cable, or parts that can be changed")
	}
	d.finish(complaints, found)
	return nil
}

func (d *drillFile) overlaps(i incident) bool {
	return slices.ContainsFunc(i.places, func(place string) bool { return within(place, d.MayDisturb) }) ||
		slices.ContainsFunc(d.MayDisturb, func(taken string) bool { return within(taken, i.places) })
}

func (d *drillFile) add(i incident, hint string) {
	if added, isFault := i.cause.(lab.AddFault); isFault {
		// Once the lab has booted, as in the rehearsal.
		d.Faults = append(d.Faults, shellquote.Join(slices.Concat([]string{added.Kind, added.Target, "start=1s"}, added.Params.Words())...))
	} else {
		d.Setup = append(d.Setup, drillStep{Do: shellquote.Join(lab.Command(i.cause)...)})
	}
	why := i.found
	for _, action := range i.repair {
		d.Solution = append(d.Solution, drillStep{why, shellquote.Join(lab.Command(action)...)}, drillStep{Do: "wait"})
		why = ""
	}
	d.MayDisturb = append(d.MayDisturb, i.places...)
	if !slices.Contains(d.Hints, hint) {
		d.Hints = append(d.Hints, hint)
	}
}

func (d *drillFile) finish(complaints, found []string) {
	d.Setup = append(d.Setup, drillStep{Do: "advance " + brewing.String()})
	d.Solution = append(d.Solution, drillStep{"Give the SM time for its next sweep.", "advance " + recovering.String()})
	d.Hints = slices.Insert(d.Hints, 0, "Look for "+text.Count(len(found), "cause")+". Start with the LEDs and `alarms show`, then `iblinkinfo` and `ibqueryerrors`.")
	d.Ticket = "Reported this morning:\n"
	for index, complaint := range complaints {
		if slices.Contains(complaints[:index], complaint) {
			complaint = "From another group: " + complaint
		}
		d.Ticket += "- " + complaint + "\n"
	}
	d.Ticket += "Other jobs are running. Please change only what is broken.\n"
	d.Debrief = strings.Join(found, "\n") + "\n"
}
