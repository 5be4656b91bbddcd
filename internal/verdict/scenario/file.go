package scenario

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/base/suggest"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/base/yamlfile"
	"github.com/isrsim/isrsim/internal/control/script"
	"github.com/isrsim/isrsim/internal/files/labfile"
	"github.com/isrsim/isrsim/internal/ib/names"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/spec"
)

// format is the version of the exercise files that this release reads.
const format = 1

// head is what can be read before the seed has picked anything.
type head struct {
	Format  int `yaml:"format"`
	Summary `yaml:",inline"`
	// Pick gives each variable a range or a list, of which the seed picks one.
	Pick map[string]script.List `yaml:"pick"`
	// Cases are sets of variables, of which the seed picks one.
	Cases []map[string]string `yaml:"cases"`
	Lab   labSource           `yaml:"lab"`
	// Profiles are files with the further models that Lab uses, as for --profile.
	Profiles script.List `yaml:"profiles"`
	// Practice lets the trainees of a class start it themselves.
	Practice bool `yaml:"practice"`
	// Drill leaves out the faults of the lab's own file, and grades each of the exercise's faults by itself.
	Drill bool `yaml:"drill"`
}

// labSource is a preset, a file beside the exercise, or the text of a lab file.
type labSource string

func (l *labSource) ReadYAML(node *yaml.Node) error {
	if node.Kind != yaml.ScalarNode {
		return yamlfile.Errorf(node.Line, `a lab that is written in place is text: start it with "lab: |"`)
	}
	*l = labSource(node.Value)
	return nil
}

type file struct {
	Head head `yaml:",inline"`
	// Faults are written as the arguments of `fault add`.
	Faults  []script.Words `yaml:"faults"`
	Setup   []script.Step  `yaml:"setup"`
	Ticket  string         `yaml:"ticket"`
	Hints   []string       `yaml:"hints"`
	Goals   []goal         `yaml:"goals"`
	Debrief string         `yaml:"debrief"`
	// MayDisturb names hosts, and parts or chassis whose hosts, may lose their link.
	MayDisturb script.List `yaml:"may_disturb"`
	// MayReplace names parts and ports that may be replaced although nothing is wrong with them.
	MayReplace script.List   `yaml:"may_replace"`
	Solution   []script.Step `yaml:"solution"`
	// Tolerate is what is wrong with the lab anyway, and need not be mended.
	Tolerate health `yaml:"tolerate"`
	// Wrong is a plausible repair that must not pass.
	Wrong []script.Step `yaml:"wrong"`
}

// goal is something to achieve beyond a healthy lab: a step whose expectation has to hold.
type goal struct {
	script.Step `yaml:",inline"`
	// Otherwise is what the trainee is told until it does.
	Otherwise string `yaml:"otherwise"`
}

var validName = text.Pattern(`^[a-z0-9][a-z0-9-]{0,39}$`)

// check returns the first thing that is wrong, and its key.
func (f *file) check() (key string, err error) {
	switch h := f.Head; {
	case h.Format != format:
		return "format", fmt.Errorf("this release reads exercises that say \"format: %d\"", format)
	case !validName().MatchString(h.Name):
		return "name", errors.New("the name is up to 40 small letters, digits and dashes")
	case h.Level == "":
		return "level", fmt.Errorf("give the exercise a level: %s", suggest.Or(levels))
	}
	for _, needed := range []struct {
		key     string
		missing bool
	}{{"title", f.Head.Title == ""}, {"lab", f.Head.Lab == ""}, {"ticket", f.Ticket == ""}, {"debrief", f.Debrief == ""}, {"solution", len(f.Solution) == 0}} {
		if needed.missing {
			return needed.key, fmt.Errorf("give the exercise a %s", needed.key)
		}
	}
	goals := make([]script.Step, len(f.Goals))
	for index, g := range f.Goals {
		goals[index] = g.Step
		if g.Otherwise == "" {
			return "goals." + strconv.Itoa(index), errors.New("say under \"otherwise\" what the trainee is told while the goal is not met")
		}
	}
	for list, steps := range [][]script.Step{f.Setup, goals, f.Solution, f.Wrong} {
		for index, step := range steps {
			err := step.Check()
			if len(step.Do) > 0 && step.Do[0] == "scenario" {
				err = errors.New("an exercise cannot run \"scenario\", which would wait for the exercise itself")
			}
			if len(step.Do) > 0 && (step.Do[0] == "rewind" || step.Do[0] == "undo") {
				err = errors.New("an exercise cannot rewind the lab that it runs in")
			}
			if err != nil {
				return []string{"setup", "goals", "solution", "wrong"}[list] + "." + strconv.Itoa(index), err
			}
		}
	}
	return "", nil
}

func prepare(files *text.Files, argument, path string, content []byte, seed uint64) (*Exercise, error) {
	var raw file
	document, err := yamlfile.Decode(path, content, &raw)
	if err != nil {
		return nil, err
	}
	if key, err := raw.check(); err != nil {
		return nil, document.At(key, err)
	}
	variables, key, err := pick(raw.Head, seed)
	if err != nil {
		return nil, document.At(key, err)
	}
	labText, err := variables.expand(string(raw.Head.Lab))
	if err != nil {
		return nil, document.At("lab", err)
	}
	profiles, err := readProfiles(files, filepath.Dir(path), raw.Head.Profiles, variables)
	if err != nil {
		return nil, document.At("profiles", err)
	}
	e := &Exercise{Summary: raw.Head.Summary, Argument: argument, Files: files}
	e.Spec, err = openLab(files, document, path, labText, profiles)
	if err != nil {
		return nil, err
	}
	variables.cables = e.Spec.Cables
	document, err = yamlfile.DecodeWith(path, content, &e.file, variables.expand)
	if err != nil {
		return nil, err
	}
	e.file.MayDisturb, err = names.ExpandAll(e.file.MayDisturb)
	if err != nil {
		return nil, document.At("may_disturb", err)
	}
	e.file.MayReplace, err = names.ExpandAll(e.file.MayReplace)
	if err != nil {
		return nil, document.At("may_replace", err)
	}
	if raw.Head.Drill {
		e.Spec.Faults, e.causes = nil, len(e.file.Faults)
	}
	e.nameChassis(cmp.Or(e.Spec.Catalog, profiles.Catalog))
	e.Spec.Seed = nil // the exercise's own seed counts
	e.Spec.Name, e.Spec.Source = "exercise-"+e.Name, cmp.Or(e.Spec.Source, path)
	return e, e.hideFaults(document, path)
}

// nameChassis gives the steps that leave it out the first chassis with a CLI, since trainees are shown their commands.
func (e *Exercise) nameChassis(catalog *hwprofiles.Catalog) {
	first := slices.IndexFunc(e.Spec.Chassis, func(c spec.Chassis) bool { return c.Managed(catalog) })
	name := func(step *script.Step) {
		if first >= 0 && len(step.CLI) > 0 {
			step.Chassis = cmp.Or(step.Chassis, e.Spec.Chassis[first].Name)
		}
	}
	for _, steps := range [][]script.Step{e.file.Solution, e.file.Wrong} {
		for index := range steps {
			name(&steps[index])
		}
	}
	for index := range e.file.Goals {
		name(&e.file.Goals[index].Step)
	}
}

func readProfiles(files *text.Files, folder string, written []string, variables *variables) (labfile.Profiles, error) {
	var paths []string
	for _, name := range written {
		path, err := variables.expand(name)
		if err != nil {
			return labfile.Profiles{}, err
		}
		if folder != "." && !filepath.IsAbs(path) {
			path = filepath.Join(folder, path)
		}
		// LoadProfiles would blame --profile for a missing file. It finds this one in files.
		if _, err := yamlfile.ReadFrom(files, path); err != nil {
			return labfile.Profiles{}, err
		}
		paths = append(paths, path)
	}
	return labfile.LoadProfiles(files, paths)
}

// openLab reads the lab of the exercise at path. One that is written in place keeps the exercise's line numbers.
func openLab(files *text.Files, document yamlfile.Document, path, source string, profiles labfile.Profiles) (lab.Spec, error) {
	if strings.Contains(source, "\n") {
		return profiles.Parse(files, path, []byte(strings.Repeat("\n", document.Line("lab"))+source))
	}
	if beside := filepath.Join(filepath.Dir(path), source); strings.Contains(source, ".") && files.Has(beside) {
		source = beside
	}
	spec, err := profiles.OpenKeepingNames(files, source)
	return spec, document.At("lab", err)
}

// hideFaults adds the exercise's faults to those of its lab, and hides them all.
func (e *Exercise) hideFaults(document yamlfile.Document, path string) error {
	for index, words := range e.file.Faults {
		key, line := "faults."+strconv.Itoa(index), 0
		if e.Spec.Source == path { // a spec has the lines of one file
			line = document.Line(key)
		}
		faults, err := parseFault(words, line)
		if err != nil {
			return document.At(key, err)
		}
		e.Spec.Faults = append(e.Spec.Faults, faults...)
	}
	for index := range e.Spec.Faults {
		e.Spec.Faults[index].Hidden = true
	}
	return nil
}

// parseFault reads KIND TARGET [key=value…], in which the target may be a range.
func parseFault(words []string, line int) (faults []lab.FaultSpec, err error) {
	if len(words) < 2 {
		return nil, errors.New("write a fault as KIND TARGET [key=value...]")
	}
	params := map[string]string{}
	for _, word := range words[2:] {
		key, value, paired := strings.Cut(word, "=")
		params[key] = value
		if !paired {
			return nil, fmt.Errorf("%.40q is not key=value", word)
		}
	}
	targets, err := names.Expand(words[1])
	for _, target := range targets {
		faults = append(faults, lab.FaultSpec{Line: line, Kind: words[0], Target: target, Params: params})
	}
	return faults, err
}
