package scenario

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/isrsim/isrsim/internal/base/suggest"
	"github.com/isrsim/isrsim/internal/base/yamlfile"
	"github.com/isrsim/isrsim/internal/control/script"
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

var validName = regexp.MustCompile(`^[a-z0-9][a-z0-9-]{0,39}$`)

// check returns the first thing that is wrong, and its key.
func (f *file) check() (key string, err error) {
	switch h := f.Head; {
	case h.Format != format:
		return "format", fmt.Errorf("this release reads exercises that say \"format: %d\"", format)
	case !validName.MatchString(h.Name):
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
