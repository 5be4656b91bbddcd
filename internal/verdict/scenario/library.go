package scenario

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/isrsim/isrsim/internal/base/labdir"
	"github.com/isrsim/isrsim/internal/base/suggest"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/base/yamlfile"
)

// Library is a folder with an instructor's own exercises. They stand beside the built-in ones, and in place of any with the same name.
type Library string

// LibraryOf returns the folder that was asked for, or else the one named exercises in a lab's folder.
func LibraryOf(asked string, dir labdir.Dir) (Library, error) {
	if asked == "" {
		return Library(dir.Path("exercises")), nil
	}
	if _, err := os.ReadDir(asked); err != nil {
		return "", fmt.Errorf("--exercises: %w", err)
	}
	path, err := filepath.Abs(asked)
	return Library(path), err
}

// Entry is an exercise in the list.
type Entry struct {
	Summary
	Own    bool `json:"own,omitempty" doc:"From the instructor's folder"`
	Passed bool `json:"passed" doc:"An attempt in this folder has earned it"`

	path string
}

// IsExercise reports whether a file has the key that exercises have, and lab files and scripts do not.
func IsExercise(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	content, err := yamlfile.Read(path)
	if err != nil {
		return false
	}
	source, _ := text.OfFile(content)
	return exerciseKey.MatchString(source)
}

var exerciseKey = regexp.MustCompile(`(?m)^[ \t]*"?(ticket|debrief)"?[ \t]*:`)

// List returns all exercises, easiest first. err names the files that had to be left out.
func (l Library) List(attempts []Attempt) (all []Entry, err error) {
	all, err = l.own()
	for _, summary := range List() {
		if !slices.ContainsFunc(all, func(e Entry) bool { return e.Name == summary.Name }) {
			all = append(all, Entry{Summary: summary})
		}
	}
	for index, entry := range all {
		all[index].Passed = slices.ContainsFunc(attempts, func(a Attempt) bool { return a.Earned && a.Exercise == entry.Name })
	}
	slices.SortStableFunc(all, func(a, b Entry) int { return cmp.Compare(a.Level.rank(), b.Level.rank()) })
	return all, err
}

func (l Level) rank() int { return slices.Index(levels, string(l)) }

func (l Library) own() (found []Entry, problems error) {
	files, err := os.ReadDir(string(l))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	problems = err
	for _, f := range files {
		path := filepath.Join(string(l), f.Name())
		if ending := strings.ToLower(filepath.Ext(path)); ending != ".yaml" && ending != ".yml" || f.Name()[0] == '.' || !IsExercise(path) {
			continue
		}
		summary, err := readSummary(path)
		if twin := slices.IndexFunc(found, func(e Entry) bool { return e.Name == summary.Name }); err == nil && twin >= 0 {
			err = fmt.Errorf("%s: the name %s is taken by %s", path, summary.Name, found[twin].path)
		}
		problems = errors.Join(problems, err)
		if err == nil {
			found = append(found, Entry{Summary: summary, Own: true, path: path})
		}
	}
	return found, problems
}

func readSummary(path string) (Summary, error) {
	content, err := yamlfile.Read(path)
	if err != nil {
		return Summary{}, err
	}
	var f file
	document, err := yamlfile.Decode(path, content, &f)
	if err != nil {
		return Summary{}, err
	}
	return f.Head.Summary, document.At(f.check())
}

// Named prepares an exercise of the list. It takes no path.
func (l Library) Named(name string, seed uint64) (*Exercise, error) {
	all, _ := l.List(nil) // a file that cannot be read has no name
	var names []string
	for _, entry := range all {
		if strings.EqualFold(entry.Name, name) {
			return Open(cmp.Or(entry.path, entry.Name), seed)
		}
		names = append(names, entry.Name)
	}
	return nil, suggest.Unknown("exercise", name, slices.Values(names))
}

// Open is Named, or prepares the file that name is the path of.
func (l Library) Open(name string, seed uint64) (*Exercise, error) {
	if strings.ContainsAny(name, "./") {
		return Open(name, seed)
	}
	return l.Named(name, seed)
}
