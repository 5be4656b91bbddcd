// Package trial runs a monitoring tool under each fault that a lab can have, and under random
// stories of faults, and reports which it notices and what breaks it.
package trial

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/isrsim/isrsim/internal/base/suggest"
	"github.com/isrsim/isrsim/internal/base/yamlfile"
	"github.com/isrsim/isrsim/internal/control/script"
	"github.com/isrsim/isrsim/internal/lab/fault"
)

// format is the version of the trial files that this release reads, and of the scripts that it writes.
const format = 1

const (
	DefaultTimeout = 30 * time.Second
	DefaultSteps   = 30
	DefaultWait    = time.Minute
	maxStories     = 10000
	maxSteps       = 1000
	maxWait        = 24 * time.Hour
)

// OutOfReach, among the accepted cases, stands for every miss that shows only where the tool does not read.
const OutOfReach = "out-of-reach"

// Plan is a trial, as a file or a command line gives it.
type Plan struct {
	Format int    `yaml:"format"`
	Name   string `yaml:"name"`
	// Lab and Flags are as in a script.
	Lab   string       `yaml:"lab"`
	Flags script.Words `yaml:"flags"`
	// Setup is played once. Its background steps are the daemons on trial.
	Setup []script.Step `yaml:"setup"`

	// Command is the tool, or the probe of a daemon. It runs on Host.
	Command script.Words `yaml:"command"`
	Host    string       `yaml:"host"`
	// Match, unless empty, takes the place of the exit status as the sign of an alarm.
	Match string `yaml:"match"`
	// Timeout is for one run, and Within is how long runs are repeated until the verdict is right. Both are wall time.
	Timeout      time.Duration    `yaml:"timeout"`
	Within       time.Duration    `yaml:"within"`
	MaxProcesses int              `yaml:"max_processes"`
	MADs         script.MADBounds `yaml:"mads"`

	// Target is the host that faults go to where they can, with its cable and its board. It may be Host.
	Target string `yaml:"target"`
	// Faults picks cases by name; all if empty. Accept names those that may be missed.
	Faults script.List `yaml:"faults"`
	Accept script.List `yaml:"accept"`
	Cases  []OwnCase   `yaml:"cases"`
	// Wait is the least virtual time between a fault and the run.
	Wait time.Duration `yaml:"wait"`
	// KeepCounters leaves the error counters as they are after a repair.
	KeepCounters bool `yaml:"keep_counters"`

	// Random is the number of stories, and Steps the length of each.
	Random int `yaml:"random"`
	Steps  int `yaml:"steps"`

	// setup is Setup as it was written, to be copied into a story's script.
	setup []*yaml.Node
}

// OwnCase is a case that a trial file adds.
type OwnCase struct {
	Name   string         `yaml:"name" required:""`
	Target string         `yaml:"target" required:""`
	Do     []script.Words `yaml:"do" required:""`
	Repair []script.Words `yaml:"repair" required:""`
}

// PlanError is a mistake in the value of one key.
type PlanError struct {
	Key string
	Err error
}

func (e PlanError) Error() string { return e.Key + ": " + e.Err.Error() }

// Read loads a trial file, and checks all of it that needs no lab.
func Read(path string) (plan Plan, err error) {
	content, err := yamlfile.Read(path)
	if err != nil {
		return plan, err
	}
	document, err := yamlfile.Decode(path, content, &plan)
	if err != nil {
		return plan, err
	}
	if plan.Format != format {
		return plan, document.At("format", fmt.Errorf("this release reads trial files that say \"format: %d\"", format))
	}
	for _, key := range []string{"match", "faults", "mads", "mads.total", "mads.sets", "mads.resets", "mads.timeouts"} {
		if document.IsEmpty(key) {
			return plan, document.At(key, fmt.Errorf("%s is empty; a text that starts with # needs quotes", key))
		}
	}
	if wrong, is := errors.AsType[PlanError](plan.Check()); is {
		return plan, document.At(wrong.Key, wrong)
	}
	root, err := yamlfile.Small().Parse(content)
	if err != nil {
		return plan, err
	}
	if written := valueOf(root, "setup"); written != nil {
		plan.setup = written.Content
	}
	return plan, script.CheckSteps(document, "setup", plan.Setup)
}

// valueOf returns what a mapping has under a key, also through a merge with <<, or nil.
func valueOf(mapping *yaml.Node, key string) *yaml.Node {
	pairs, _ := yamlfile.Pairs(mapping) // it has been decoded
	for _, pair := range pairs {
		if pair.Key.Value == key {
			return pair.Value
		}
	}
	return nil
}

// Check returns a PlanError, or nil.
func (p Plan) Check() error {
	for _, rule := range []struct {
		key, remedy string
		broken      bool
	}{
		{"command", "give the tool's command line", len(p.Command) == 0},
		{"timeout", "it cannot be negative", p.Timeout < 0},
		{"within", "it cannot be negative", p.Within < 0},
		{"max_processes", "it cannot be negative", p.MaxProcesses < 0},
		{"wait", fmt.Sprintf("give up to %v of virtual time", maxWait), p.Wait < 0 || p.Wait > maxWait},
		{"random", fmt.Sprintf("give up to %d stories", maxStories), p.Random < 0 || p.Random > maxStories},
		{"steps", fmt.Sprintf("give up to %d steps", maxSteps), p.Steps < 0 || p.Steps > maxSteps},
	} {
		if rule.broken {
			return PlanError{rule.key, errors.New(rule.remedy)}
		}
	}
	if err := checkMatch(p.Match); err != nil {
		return PlanError{"match", err}
	}
	known := CaseNames()
	for index, own := range p.Cases {
		if err := own.check(known); err != nil {
			return PlanError{"cases." + strconv.Itoa(index), err}
		}
		known = append(known, own.Name)
	}
	return cmp.Or(checkNames("faults", p.Faults, known), checkNames("accept", p.Accept, append(known, OutOfReach)))
}

func checkNames(key string, names, known []string) error {
	for _, name := range names {
		if !named(known, name) {
			return PlanError{key, suggest.Unknown("fault or event", name, slices.Values(known))}
		}
	}
	return nil
}

func (c OwnCase) check(taken []string) error {
	if named(taken, c.Name) || strings.EqualFold(c.Name, OutOfReach) {
		return fmt.Errorf("there is a case %.40q already", c.Name)
	}
	if len(c.Do) == 0 || len(c.Repair) == 0 {
		return errors.New("do and repair each need a command")
	}
	for _, line := range slices.Concat(c.Do, c.Repair) {
		if err := (script.Step{Do: line}).Check(); err != nil {
			return err
		}
	}
	return nil
}

// PlaceOn runs the tool on a host, and with it the daemons on trial: those that name no host of their own, or the tool's.
func (p *Plan) PlaceOn(host string) {
	for index := range p.Setup {
		step := &p.Setup[index]
		if !step.Background || step.Host != "" && !strings.EqualFold(step.Host, p.Host) {
			continue
		}
		if step.Ready != nil && len(step.Ready.Exec) > 0 && strings.EqualFold(step.Ready.Host, step.Host) {
			step.Ready.Host = host
			setHost(valueOf(p.setup[index], "ready"), host)
		}
		step.Host = host
		setHost(p.setup[index], host)
	}
	p.Host = host
}

// setHost changes a step as it was written, for the scripts of stories.
func setHost(step *yaml.Node, host string) {
	value := yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: host}
	if written := valueOf(step, "host"); written != nil {
		*written = value
		return
	}
	step.Content = append(step.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: "host"}, &value)
}

func named(names []string, name string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
}

func (p Plan) wants(name string) bool { return len(p.Faults) == 0 || named(p.Faults, name) }

// tool returns the step that runs the tool once.
func (p Plan) tool() script.Step {
	return script.Step{Exec: p.Command, Host: p.Host, Timeout: cmp.Or(p.Timeout, DefaultTimeout)}
}

// CaseNames lists the kinds of fault, and then the everyday events.
func CaseNames() (names []string) {
	for _, kind := range fault.Kinds() {
		names = append(names, kind.Name)
	}
	for _, event := range events {
		names = append(names, event.name)
	}
	return names
}
