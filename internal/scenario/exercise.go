// Package scenario holds the exercises: a lab with something wrong, a ticket,
// hints, and a grade for the state in which the trainee leaves it.
package scenario

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/script"
	"github.com/isrsim/isrsim/internal/suggest"
	"github.com/isrsim/isrsim/internal/yamlfile"
)

// Format is the version of the exercise files that this release reads.
const Format = 1

// Level is how hard an exercise is.
type Level string

var levels = []Level{"beginner", "intermediate", "advanced", "expert"}

// Summary is an exercise's entry in the list.
type Summary struct {
	Name  string `json:"name" yaml:"name"`
	Title string `json:"title" yaml:"title"`
	Level Level  `json:"level" yaml:"level"`
}

// head is what can be read before the seed has picked anything.
type head struct {
	Format  int `yaml:"format"`
	Summary `yaml:",inline"`
	// Pick gives each variable a range or a list, of which the seed picks one.
	Pick map[string]script.List `yaml:"pick"`
	// Cases are sets of variables, of which the seed picks one.
	Cases []map[string]string `yaml:"cases"`
	// Lab is a preset, a file beside the exercise, or the text of a lab file.
	Lab string `yaml:"lab"`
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
	// Wrong is a plausible repair that must not pass.
	Wrong []script.Step `yaml:"wrong"`
}

// goal is something to achieve beyond a healthy lab: a step whose expectation has to hold.
type goal struct {
	script.Step `yaml:",inline"`
	// Otherwise is what the trainee is told until it does.
	Otherwise string `yaml:"otherwise"`
}

// Exercise is one exercise with the choices of one seed.
type Exercise struct {
	Summary
	// Spec is its lab, with the faults hidden.
	Spec lab.Spec
	file file
}

// Solution returns the steps of the worked solution.
func (e *Exercise) Solution() []script.Step { return e.file.Solution }

// Wrong returns a plausible repair that does not solve the exercise.
func (e *Exercise) Wrong() []script.Step { return e.file.Wrong }

//go:embed exercises/*.yaml
var builtin embed.FS

// List returns the built-in exercises, easiest first.
func List() []Summary {
	var all []Summary
	names, _ := fs.Glob(builtin, "exercises/*.yaml")
	for _, name := range names {
		var f file
		content, _ := builtin.ReadFile(name)
		if _, err := yamlfile.Decode(name, content, &f); err != nil {
			panic(fmt.Sprintf("built-in exercise: %v", err))
		}
		all = append(all, f.Head.Summary)
	}
	slices.SortStableFunc(all, func(a, b Summary) int {
		return cmp.Compare(slices.Index(levels, a.Level), slices.Index(levels, b.Level))
	})
	return all
}

// Builtin prepares a built-in exercise.
func Builtin(name string, seed uint64) (*Exercise, error) {
	content, err := builtin.ReadFile("exercises/" + strings.ToLower(name) + ".yaml")
	if err != nil {
		var names []string
		for _, summary := range List() {
			names = append(names, summary.Name)
		}
		return nil, suggest.Unknown("exercise", name, slices.Values(names))
	}
	return prepare(name+".yaml", content, seed)
}

// Open prepares a built-in exercise, or the file that name is the path of.
func Open(name string, seed uint64) (*Exercise, error) {
	if !strings.ContainsAny(name, "./") {
		return Builtin(name, seed)
	}
	content, err := yamlfile.Read(name)
	if err != nil {
		return nil, err
	}
	return prepare(name, content, seed)
}

func prepare(path string, content []byte, seed uint64) (*Exercise, error) {
	var raw file
	document, err := yamlfile.Decode(path, content, &raw)
	if err != nil {
		return nil, err
	}
	if key, err := raw.check(); err != nil {
		return nil, document.At(key, err)
	}
	variables, err := pick(raw.Head, seed)
	if err != nil {
		return nil, document.At("pick", err)
	}
	e := &Exercise{Summary: raw.Head.Summary}
	if e.Spec, err = variables.openLab(path, raw.Head.Lab); err != nil {
		return nil, document.At("lab", err)
	}
	variables.cables = e.Spec.Cables
	if document, err = yamlfile.DecodeWith(path, content, &e.file, variables.expand); err != nil {
		return nil, err
	}
	e.Spec.Name = "exercise-" + e.Name
	for index, words := range e.file.Faults {
		fault, err := parseFault(words)
		if err != nil {
			return nil, document.At("faults."+strconv.Itoa(index), err)
		}
		e.Spec.Faults = append(e.Spec.Faults, fault...)
	}
	for index := range e.Spec.Faults {
		e.Spec.Faults[index].Hidden = true
	}
	return e, nil
}

var validName = regexp.MustCompile(`^[a-z0-9][a-z0-9-]{0,39}$`)

// check returns the first thing that is wrong, and its key.
func (f *file) check() (key string, err error) {
	switch h := f.Head; {
	case h.Format != Format:
		return "format", fmt.Errorf("this release reads exercises that say \"format: %d\"", Format)
	case !validName.MatchString(h.Name):
		return "name", errors.New("the name is up to 40 small letters, digits and dashes")
	case !slices.Contains(levels, h.Level):
		return "level", fmt.Errorf("the level is %s", suggest.Or(levels))
	case h.Title == "", h.Lab == "", f.Ticket == "", f.Debrief == "", len(f.Solution) == 0:
		return "", errors.New("an exercise needs a title, a lab, a ticket, a debrief and a solution")
	}
	goals := make([]script.Step, len(f.Goals))
	for index, g := range f.Goals {
		if goals[index] = g.Step; g.Otherwise == "" {
			return "goals." + strconv.Itoa(index), errors.New("say under \"otherwise\" what the trainee is told while the goal is not met")
		}
	}
	for list, steps := range [][]script.Step{f.Setup, goals, f.Solution, f.Wrong} {
		for index, step := range steps {
			err := step.Check()
			if len(step.Do) > 0 && step.Do[0] == "scenario" {
				err = errors.New("an exercise cannot run \"scenario\", which would wait for the exercise itself")
			}
			if err != nil {
				return []string{"setup", "goals", "solution", "wrong"}[list] + "." + strconv.Itoa(index), err
			}
		}
	}
	return "", nil
}
