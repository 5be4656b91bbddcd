// Package scenario holds the exercises: a lab with something wrong, a ticket,
// hints, and a grade for the state in which the trainee leaves it.
package scenario

import (
	"slices"
	"strings"
	"sync"

	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/base/yamlfile"
	"github.com/isrsim/isrsim/internal/control/script"
	"github.com/isrsim/isrsim/internal/lab"
)

type Level string

var levels = []string{"beginner", "intermediate", "advanced", "expert"}

// Choices lists the levels, easiest first.
func (Level) Choices() []string { return levels }

func (l Level) rank() int { return slices.Index(levels, string(l)) }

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

func (e *Exercise) Solution() []script.Step { return e.file.Solution }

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
