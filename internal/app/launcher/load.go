package launcher

import (
	"fmt"
	"slices"
	"strings"

	"github.com/isrsim/isrsim/internal/app"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/control/subcommand"
	"github.com/isrsim/isrsim/internal/files/record"
)

// maxEvidenceLines is how many of a twin's files, and of its inferences, a start lists.
const maxEvidenceLines = 20

// loader fills in which lab the options are for.
type loader func(*app.Options) error

// labNamed loads a preset, a lab file, a fabric dump or a recording; for "", the default preset.
func (e *env) labNamed(name string) loader {
	return func(options *app.Options) error {
		if options.Resume && name != "" {
			options.Resume, options.ResumeIsOptional = app.WasLastLab(options.Dir, name), true
		}
		if options.Resume {
			return nil
		}
		if !isPreset(name) && record.IsRecording(name) {
			options.Recording = name
			return nil
		}
		err := options.UseLab(name)
		subcommand.ShowEvidence(e.Err, options.Spec.Twin, maxEvidenceLines)
		for _, warning := range options.Spec.Warnings {
			fmt.Fprintln(e.Err, "warning:", text.Printable(warning))
		}
		return err
	}
}

func isPreset(name string) bool {
	return slices.ContainsFunc(subcommand.BuiltinPresets(), func(p subcommand.PresetEntry) bool { return strings.EqualFold(p.Name, name) })
}

// say prints what a lab has to say of its start.
func (e *env) say(line string) { fmt.Fprintln(e.Err, text.Printable(line)) }
