// Package scenario holds the exercises: a lab with something wrong, a ticket,
// hints, and a grade for the state in which the trainee leaves it.
package scenario

import (
	"bytes"
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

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

// Level is how hard an exercise is.
type Level string

var levels = []string{"beginner", "intermediate", "advanced", "expert"}

// Choices lists the levels, easiest first.
func (Level) Choices() []string { return levels }

// Summary is an exercise's entry in the list.
type Summary struct {
	Name  string `json:"name" yaml:"name"`
	Title string `json:"title" yaml:"title"`
	Level Level  `json:"level" yaml:"level"`
}

// Exercise is one exercise with the choices of one seed.
type Exercise struct {
	Summary
	// Spec is its lab, with the faults hidden.
	Spec lab.Spec
	// Argument is the name or path by which it was opened, and Files what was read for that.
	Argument string
	Files    *text.Files
	// Untrusted keeps its steps from running programs and from using files.
	Untrusted bool
	// Assigned says that the instructor starts it, and not the trainee.
	Assigned bool
	file     file

	setup, solution []step
	// causes is how many faults a drill has.
	causes int
	// builtin says that its text is that of one of this release's exercises.
	builtin bool
	// needed is the harm that the worked solution does, once that is known. rehearsing guards it.
	needed     Harm
	rehearsing sync.Mutex
}

// IsBuiltin reports whether the exercise is one that comes with this release, word for word.
func (e *Exercise) IsBuiltin() bool { return e.builtin }

// isOwn reports whether somebody has written the exercise as a file of their own.
func (e *Exercise) isOwn() bool { return strings.ContainsAny(e.Argument, "./") && !e.isGenerated() }

// Solution returns the steps of the worked solution.
func (e *Exercise) Solution() (steps []script.Step) {
	for _, each := range e.solution {
		steps = append(steps, each.Step)
	}
	return steps
}

// Wrong returns a plausible repair that does not solve the exercise.
func (e *Exercise) Wrong() []script.Step { return e.file.Wrong }

// Steps returns those of the setup, the goals, the solution and the wrong repair.
func (e *Exercise) Steps() []script.Step {
	steps := slices.Concat(e.file.Setup, e.file.Solution, e.file.Wrong)
	for _, g := range e.file.Goals {
		steps = append(steps, g.Step)
	}
	return steps
}

//go:embed exercises/*.yaml
var builtin embed.FS

// List returns the built-in exercises, easiest first.
func List() []Summary { return slices.Clone(listBuiltin()) }

var listBuiltin = sync.OnceValue(func() (all []Summary) {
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
		return cmp.Compare(slices.Index(levels, string(a.Level)), slices.Index(levels, string(b.Level)))
	})
	return all
})

// Builtin prepares a built-in exercise.
func Builtin(name string, seed uint64) (*Exercise, error) {
	return openBuiltin(&text.Files{}, name, seed)
}

// openBuiltin keeps the exercise's text among its files, so that a recording goes on with the text that it began with.
func openBuiltin(files *text.Files, name string, seed uint64) (*Exercise, error) {
	path := strings.ToLower(name) + ".yaml"
	present, err := builtin.ReadFile("exercises/" + path)
	content, kept := files.Content[text.Builtin+path]
	if !kept && err != nil {
		var names []string
		for _, summary := range List() {
			names = append(names, summary.Name)
		}
		return nil, suggest.Unknown("exercise", name, slices.Values(names))
	}
	if !kept {
		content = present
	}
	carried := &text.Files{Content: map[string][]byte{text.Builtin + path: content}, Closed: true}
	maps.Copy(carried.Content, files.Content)
	e, err := prepare(carried, name, path, content, seed)
	if err == nil {
		e.builtin = bytes.Equal(content, present)
	}
	return e, err
}

// Open prepares a built-in exercise, or the file that name is the path of.
func Open(name string, seed uint64) (*Exercise, error) {
	return OpenFrom(&text.Files{}, name, seed)
}

// OpenFrom is Open that reads every file through files.
func OpenFrom(files *text.Files, name string, seed uint64) (*Exercise, error) {
	if !strings.ContainsAny(name, "./") {
		return openBuiltin(files, name, seed)
	}
	if name == drillPath {
		return openDrill(files)
	}
	content, err := yamlfile.ReadFrom(files, name)
	if err != nil {
		return nil, err
	}
	return prepare(files, name, name, content, seed)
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
	e.setup, e.solution = written(e.file.Setup), written(e.file.Solution)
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

// readProfiles reads the profiles of an exercise in a folder.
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
