// Package script plays a scripted test: actions, CLI lines and host commands,
// each with what is expected of it.
package script

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"

	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/base/yamlfile"
	"github.com/isrsim/isrsim/internal/lab"
)

// format is the version of the script files that this release reads.
const format = 1

// Script is one file.
type Script struct {
	Format int    `yaml:"format"`
	Name   string `yaml:"name"`
	// Lab is a preset, or a file's path from the script's folder. Without it the script plays in the running lab.
	Lab string `yaml:"lab"`
	// Flags are more flags of `up` for that lab, which is fresh and on a manual clock.
	Flags Words  `yaml:"flags"`
	Steps []Step `yaml:"steps"`
}

// Step is one command, given in one of three ways.
type Step struct {
	Name string `yaml:"name"`
	// Do is an isrsim command.
	Do Words `yaml:"do"`
	// CLI is lines for the CLI of a chassis, the first unless Chassis names another.
	CLI     List   `yaml:"cli"`
	Chassis string `yaml:"chassis"`
	// Exec is a program on a host, the first unless Host names another.
	Exec Words  `yaml:"exec"`
	Host string `yaml:"host"`
	// Background leaves the program running until the script ends. The step is over when
	// the output so far meets Expect, and Ready passes.
	Background bool  `yaml:"background"`
	Ready      *Step `yaml:"ready"`
	During     []Cue `yaml:"during"`
	// Timeout is in wall time.
	Timeout time.Duration `yaml:"timeout"`
	Expect  Expectation   `yaml:"expect"`
	// Literal takes every ${name} of the step as text.
	Literal bool `yaml:"literal"`
	// Save names values of the output, which later steps write as ${name}.
	Save map[string]Source `yaml:"save"`
}

// Cue is an action that is taken in the middle of a program's run, after its Nth MAD.
type Cue struct {
	After uint64 `yaml:"after" required:""`
	Do    Words  `yaml:"do" required:""`
	// Action is Do as a value, if whoever made the cue had one.
	Action lab.Action `yaml:"-"`
}

// Words is a command line, written as in a shell but never given to one.
type Words []string

var shellOperators = []string{"|", "||", "&&", "&", ";", "<", ">", ">>", "2>", "2>&1"}

// String returns a line that UnmarshalText reads as the same words.
func (w Words) String() string { return lab.CommandLine(w) }

func (w *Words) UnmarshalText(line []byte) (err error) {
	*w, err = shellquote.Split(text.WithPlainSpacesBetweenWords(string(line)))
	if err != nil {
		return fmt.Errorf("%.80q: %w", line, err)
	}
	for _, operator := range shellOperators {
		if slices.Contains(*w, operator) && slices.Contains(strings.Fields(string(line)), operator) {
			return fmt.Errorf("no shell runs this line, so %s would be an argument; use sh -c '…', or put it in quotes", operator)
		}
	}
	return nil
}

// List is one string or several.
type List []string

// forbidden are the commands that would end or replace the lab under the script.
var forbidden = []string{"up", "down", "run", "trial"}

// Read loads a script and checks all of it, so that a mistake in the last step shows before the first is played.
func Read(path string) (script Script, err error) {
	content, err := yamlfile.Read(path)
	if err != nil {
		return script, err
	}
	document, err := yamlfile.Decode(path, content, &script)
	switch {
	case err != nil:
		return script, err
	case script.Format != format:
		return script, document.At("format", fmt.Errorf("this release reads scripts that say \"format: %d\"", format))
	case len(script.Steps) == 0:
		return script, document.At("steps", errors.New("the script has no steps"))
	case script.Lab == "" && len(script.Flags) > 0:
		return script, document.At("flags", errors.New("flags are for a lab of the script's own; name one with \"lab:\""))
	}
	return script, CheckSteps(document, "steps", script.Steps)
}

// checkingKeys are those of a step that may not be left without a value.
var checkingKeys = []string{
	"expect", "expect.contains", "expect.lacks", "expect.matches", "expect.count", "expect.json", "expect.exit", "ready", "during", "save",
	"expect.mads", "expect.mads.total", "expect.mads.sets", "expect.mads.resets", "expect.mads.timeouts",
}

// CheckSteps checks a list of steps for a Player, which stands at a path of a document.
func CheckSteps(document yamlfile.Document, list string, steps []Step) error {
	// Where nothing is saved, ${name} is only text.
	saves, saved := slices.ContainsFunc(steps, func(s Step) bool { return len(s.Save) > 0 }), Variables{}
	for index, step := range steps {
		for part, path := &step, list+"."+strconv.Itoa(index); part != nil; part, path = part.Ready, path+".ready" {
			for _, key := range checkingKeys {
				if document.IsEmpty(path + "." + key) {
					return document.At(path+"."+key, fmt.Errorf("%s is empty, and so checks nothing; a text that starts with # needs quotes", key))
				}
			}
			_, err := saved.fill(*part, saves)
			err = cmp.Or(part.checkCommand(), part.checkExtras(), err)
			if err != nil {
				return document.At(path, err)
			}
		}
		for name := range step.Save {
			saved[name] = "1"
		}
	}
	return nil
}

var errNeedsScript = errors.New("background, during, save and expect.mads work only in a script for `run`")

// Check says what is wrong with a step that is to be played through a Runner alone, or returns nil.
func (s Step) Check() error {
	if s.Background || len(s.During)+len(s.Save) > 0 || s.Expect.MADs != (MADBounds{}) {
		return errNeedsScript
	}
	return cmp.Or(s.checkCommand(), s.checkExtras())
}

// maxCues is how many actions one run can have in its middle.
const maxCues = 100

func (s Step) checkExtras() error {
	countsMADs := len(s.During) > 0 || s.Expect.MADs != (MADBounds{})
	switch {
	case len(s.Exec) == 0 && (s.Background || countsMADs):
		return errors.New("background, during and expect.mads go with exec")
	case s.Ready != nil && (!s.Background || s.Ready.Background):
		return errors.New("ready goes with \"background: true\", and is itself a step in the foreground")
	case s.Background && (countsMADs || s.Expect.Status != 0 || s.Expect.Exit != "" || s.Expect.Within != 0):
		return errors.New("a background step is judged by what it prints until its timeout, so it takes no during, mads, status, exit or within")
	case s.Expect.Exit != "" && s.Expect.Status != 0:
		return errors.New("give status or exit, not both")
	case len(s.During) > 0 && s.Expect.Within > 0:
		return errors.New("within would repeat the actions of during; leave one of them out")
	case len(s.During) > maxCues, slices.ContainsFunc(s.During, func(c Cue) bool { return c.After == 0 }):
		return fmt.Errorf("during takes up to %d actions, each after 1 MAD or more", maxCues)
	}
	for _, name := range slices.Sorted(maps.Keys(s.Save)) {
		if err := s.Save[name].check(name); err != nil {
			return err
		}
	}
	return nil
}

// subcommandOf passes over the flags that may stand before a command's name. It returns "" if there is none.
func subcommandOf(words []string) string {
	for index, word := range words {
		if !strings.HasPrefix(word, "-") && (index == 0 || words[index-1] != "--dir") {
			return word
		}
	}
	return ""
}

func (s Step) checkCommand() error {
	switch {
	case min(len(s.Do), 1)+min(len(s.CLI), 1)+min(len(s.Exec), 1) != 1:
		return errors.New("give exactly one of do, cli and exec")
	case slices.Contains(forbidden, subcommandOf(s.Do)):
		return fmt.Errorf("a script cannot run %q; name its lab with `lab:`", subcommandOf(s.Do))
	case s.Chassis != "" && len(s.CLI) == 0:
		return errors.New("chassis goes with cli")
	case s.Host != "" && len(s.Exec) == 0:
		return errors.New("host goes with exec")
	case s.Timeout < 0 || s.Expect.Within < 0:
		return errors.New("timeout and within cannot be negative")
	case slices.Contains(slices.Concat(s.Expect.Contains, s.Expect.Lacks, s.Expect.Matches), ""):
		return errors.New("every output contains an empty text; give the text to look for")
	}
	for _, path := range slices.Sorted(maps.Keys(s.Expect.JSON)) {
		if err := checkGrouping(s.Expect.JSON[path]); err != nil {
			return err
		}
	}
	return s.Expect.checkPatterns()
}

// Title returns the step's name, or else its command.
func (s Step) Title() string { return cmp.Or(s.Name, s.Command()) }

// Command returns what one would type after `isrsim` to do the step.
// An empty word in place of the chassis stands for the first that has a CLI.
func (s Step) Command() string {
	switch {
	case len(s.CLI) > 0:
		return shellquote.Join(append([]string{"cli", s.Chassis}, s.CLI...)...)
	case len(s.Do) > 0:
		return shellquote.Join(s.Do...)
	default:
		return shellquote.Join(s.arguments()...)
	}
}

// arguments returns the isrsim command line that does the step.
func (s Step) arguments() []string {
	switch {
	case len(s.CLI) > 0:
		return append([]string{"cli", "--", s.Chassis}, s.CLI...)
	case s.Host != "":
		return append([]string{"exec", "--host", s.Host, "--"}, s.Exec...)
	case len(s.Exec) > 0:
		return append([]string{"exec", "--"}, s.Exec...)
	case len(s.Expect.JSON) > 0, slices.ContainsFunc(slices.Collect(maps.Values(s.Save)), func(from Source) bool { return from.JSON != "" }):
		return append([]string{"--json"}, s.Do...)
	default:
		return s.Do
	}
}
