package scenario

import (
	"bytes"
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/isrsim/isrsim/internal/base/labdir"
	"github.com/isrsim/isrsim/internal/base/suggest"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/base/yamlfile"
)

//go:embed exercises/*.yaml
var builtin embed.FS

// List returns the built-in exercises, easiest first.
func List() []Summary { return slices.Clone(listBuiltin()) }

var listBuiltin = sync.OnceValue(func() (all []Summary) {
	names, _ := fs.Glob(builtin, "exercises/*.yaml")
	for _, name := range names {
		content, _ := builtin.ReadFile(name)
		h, err := readHead(name, content)
		if err != nil {
			panic(fmt.Sprintf("built-in exercise: %v", err))
		}
		all = append(all, h.Summary)
	}
	slices.SortStableFunc(all, func(a, b Summary) int { return a.Level.rank() - b.Level.rank() })
	return all
})

// openBuiltin keeps the exercise's text among its files, so that a recording goes on with the text that it began with.
func openBuiltin(files *text.Files, name string, seed uint64) (*Exercise, error) {
	path := strings.ToLower(name) + ".yaml"
	present, _ := builtin.ReadFile("exercises/" + path) // a recording may have one that this release lacks
	content := files.Carry(path, present)
	if len(content) == 0 {
		var names []string
		for _, summary := range List() {
			names = append(names, summary.Name)
		}
		return nil, suggest.Unknown("exercise", name, slices.Values(names))
	}
	e, err := prepare(files, name, path, content, seed)
	if err == nil {
		e.builtin = bytes.Equal(content, present)
	}
	return e, err
}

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

type Entry struct {
	Summary
	Own    bool `json:"own,omitempty" doc:"From the instructor's folder"`
	Passed bool `json:"passed" doc:"An attempt in this folder has earned it"`
	Closed bool `json:"closed,omitempty" doc:"In a class, only the instructor can see and start it"`
	// Problem comes with only a name, which is the file's own if it has no other.
	Problem string `json:"problem,omitempty" doc:"Why its file cannot be used"`

	path string
}

// IsExercise reports whether a file has a key that exercises have, and lab files and scripts do not.
func IsExercise(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	content, err := yamlfile.Read(path)
	if err != nil {
		return false
	}
	source, _ := text.OfFile(content)
	return exerciseKey().MatchString(source)
}

var (
	exerciseKey = text.Pattern(`(?mi)^[ \t]*"?(ticket|debrief|solution|hints)"?[ \t]*:`)
	nameLine    = text.Pattern(`(?m)^name:[ \t]*["']?([a-z0-9-]+)`)
)

// List returns the exercises that can be used, easiest first. The error names the files that cannot.
func (l Library) List() ([]Entry, error) { return Usable(l.Offered(nil, false)) }

// Usable returns the entries that have no problem, and the problems of the others.
func Usable(all []Entry) (usable []Entry, err error) {
	for _, entry := range all {
		if entry.Problem == "" {
			usable = append(usable, entry)
		} else {
			err = errors.Join(err, errors.New(entry.Problem))
		}
	}
	return usable, err
}

// Offered returns all exercises, easiest first, after the files that cannot be used. A class's trainee gets only those for practice.
func (l Library) Offered(attempts []Attempt, toTrainee bool) []Entry {
	all := l.own()
	for _, summary := range List() {
		if !slices.ContainsFunc(all, func(e Entry) bool { return e.Name == summary.Name }) {
			all = append(all, Entry{Summary: summary})
		}
	}
	for index, entry := range all {
		all[index].Passed = slices.ContainsFunc(attempts, func(a Attempt) bool { return a.Earned && a.Exercise == entry.Name })
	}
	slices.SortStableFunc(all, func(a, b Entry) int { return a.Level.rank() - b.Level.rank() })
	return slices.DeleteFunc(all, func(e Entry) bool { return toTrainee && e.Closed })
}

func (l Library) own() (found []Entry) {
	files, err := os.ReadDir(string(l))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		found = append(found, Entry{Summary: Summary{Name: filepath.Base(string(l))}, Own: true, Closed: true, Problem: err.Error()})
	}
	for _, f := range files {
		// An editor may add .txt without showing it.
		stem := strings.TrimSuffix(strings.ToLower(f.Name()), ".txt")
		path, ending := filepath.Join(string(l), f.Name()), filepath.Ext(stem)
		if ending != ".yaml" && ending != ".yml" || stem[0] == '.' || f.IsDir() {
			continue
		}
		content, err := yamlfile.Read(path)
		if err == nil && !IsExercise(path) {
			continue // a lab or a profile that an exercise uses
		}
		h, mistake := readHead(path, content)
		err = cmp.Or(err, mistake)
		if twin := slices.IndexFunc(found, func(e Entry) bool { return e.Name == h.Name }); err == nil && twin >= 0 {
			err = fmt.Errorf("%s: the name %s is taken by %s", path, h.Name, found[twin].path)
		}
		entry := Entry{Summary: h.Summary, Own: true, Closed: !h.Practice, path: path}
		if err != nil {
			entry = Entry{Summary: Summary{Name: strings.TrimSuffix(stem, ending)}, Own: true, Closed: true, Problem: err.Error(), path: path}
			if written := nameLine().FindSubmatch(content); written != nil {
				entry.Name = string(written[1])
			}
		}
		found = append(found, entry)
	}
	return found
}

func readHead(path string, content []byte) (head, error) {
	var f file
	document, err := yamlfile.Decode(path, content, &f)
	if err != nil {
		return head{}, err
	}
	return f.Head, document.At(f.check())
}

// Named prepares an exercise of the list. It takes no path.
func (l Library) Named(name string, seed uint64) (*Exercise, error) {
	return l.named(name, seed, false)
}

func (l Library) named(name string, seed uint64, forTrainee bool) (*Exercise, error) {
	var names []string
	for _, entry := range l.Offered(nil, forTrainee) {
		if !strings.EqualFold(entry.Name, name) {
			names = append(names, entry.Name)
		} else if entry.Problem != "" {
			return nil, errors.New(entry.Problem)
		} else {
			return Open(cmp.Or(entry.path, entry.Name), seed)
		}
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
