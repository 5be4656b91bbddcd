package record

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/spec"
	"go.yaml.in/yaml/v3"
)

// maxAdvance is the longest span that one advance takes.
const maxAdvance = 366 * text.Day

// Script returns a script for `isrsim run` that does the same as the history. What no command can repeat is a comment.
func (h History) Script() string {
	var s strings.Builder
	comment := func(indent, line string) { fmt.Fprintf(&s, "%s# %s\n", indent, text.Printable(line)) }
	step := func(words ...string) {
		fmt.Fprintf(&s, "  - do: %s\n", scalar(lab.CommandLine(words)))
		if slices.ContainsFunc(words, func(word string) bool { return strings.Contains(word, "${") }) {
			s.WriteString("    literal: true\n") // or a user's text could name the lab's token
		}
	}
	s.WriteString("format: 1\n")
	if h.Origin.IsExercise {
		comment("", fmt.Sprintf("Play this after: isrsim scenario start %s --seed %d --clock manual", h.Origin.Lab, h.Origin.Seed))
	} else {
		fmt.Fprintf(&s, "lab: %s\nflags: %s\n", scalar(h.Origin.Path(cmp.Or(h.Origin.Lab, spec.DefaultPreset))), scalar(lab.CommandLine(h.Origin.flags())))
	}
	if h.Origin.HadFlash {
		comment("", "The lab had files in its flash when it started. This script starts without them.")
	}
	s.WriteString("steps:\n")
	now := h.Start.Time
	advance := func(to time.Duration) {
		for ; to > maxAdvance && now < to; now += min(to-now, maxAdvance) {
			step("advance", min(to-now, maxAdvance).String())
		}
		if now < to {
			step("advance", "--total", to.String())
			now = to
		}
	}
	for _, line := range h.Lines() {
		switch {
		case line.Snapshot != "":
			advance(line.At.Time)
			step("snapshot", line.Snapshot)
		case !line.Action || !isAction(line.Command):
			comment("  ", "Not repeated: "+line.Text)
		default:
			advance(line.At.Time)
			step(line.Command...)
			if line.Fails {
				s.WriteString("    expect: {status: 1}\n")
			}
		}
	}
	advance(h.End.Time)
	step("status")
	return s.String()
}

// isAction reports whether a command line only acts on the lab. A recording may be anybody's, and its script must run no program.
func isAction(words []string) bool {
	if len(words) == 0 || slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(word, "--dir") }) {
		return false
	}
	return slices.Contains([]string{"cli", "fault", "traffic"}, words[0]) ||
		slices.ContainsFunc(lab.Verbs(), func(verb *lab.Verb) bool { return verb.HandsOn && verb.Name == words[0] })
}

// scalar writes a text as one line of YAML.
func scalar(value string) string {
	if written, err := yaml.Marshal(value); err == nil && strings.Count(string(written), "\n") == 1 {
		return strings.TrimSuffix(string(written), "\n")
	}
	return strconv.Quote(value)
}

func (o Origin) flags() []string {
	sm := "auto"
	if o.WithoutSM {
		sm = "none"
	}
	flags := []string{"--seed", strconv.FormatUint(o.Seed, 10), "--sm", sm}
	if o.Cold {
		flags = append(flags, "--cold")
	}
	if o.ModernPMA {
		flags = append(flags, "--modern-pma")
	}
	for _, profile := range o.Profiles {
		flags = append(flags, "--profile", o.Path(profile))
	}
	return flags
}
