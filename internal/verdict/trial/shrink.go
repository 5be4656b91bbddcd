package trial

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/isrsim/isrsim/internal/control/script"
	"github.com/isrsim/isrsim/internal/lab/spec"
)

const (
	// repeats is how often a failure has to come again, before and after it is shrunk.
	repeats = 2
	// maxPlays bounds the shrinking of one story.
	maxPlays = 300
)

// Story is a sequence of faults and repairs under which the tool failed.
type Story struct {
	Number int    `json:"number"`
	Result Result `json:"result"`
	Reason string `json:"reason"`
	// Repeats says that it failed again each time. One that does not is left at its length.
	Repeats bool `json:"repeats"`
	// FailedAt is how many steps had been played when it first failed, and Steps those that are left.
	FailedAt int      `json:"failed_at"`
	Steps    []string `json:"steps"`
	// Minimal says that no single step can be left out. It is false if the shrinking reached its limit.
	Minimal bool      `json:"minimal"`
	Run     RunReport `json:"run"`
	// Script is for `isrsim run`, and File is where the command has written it.
	Script string `json:"script"`
	File   string `json:"file,omitempty"`
}

// Summary says in a line how the tool failed.
func (s Story) Summary() string {
	summary := fmt.Sprintf("%s at step %d (%s)", s.Result, s.FailedAt, s.Reason)
	switch {
	case !s.Repeats:
		return summary + "; the failure does not repeat"
	case !s.Minimal:
		return fmt.Sprintf("%s; shrunk to %d in %d plays, and perhaps not the fewest", summary, len(s.Steps), maxPlays)
	default:
		return fmt.Sprintf("%s; shrunk to %d", summary, len(s.Steps))
	}
}

// shrinker keeps the simplest play that has failed in one way.
type shrinker struct {
	number int
	best   *play
	plays  int
}

// fails plays moves, and makes them the best if they fail in the same way.
func (s *shrinker) fails(moves []move) bool {
	if len(moves) == 0 {
		return false
	}
	t, failure := s.best.trial, s.best.failure
	t.Progress(fmt.Sprintf("story %d %s; shrinking it, %d steps left", s.number, failure, len(s.best.played)))
	s.plays++
	p := t.play(moves, failure == Missed)
	if failure == Missed {
		p = p.untilMiss()
	}
	if p.failure == failure {
		s.best = p
	}
	return p.failure == failure
}

func (s *shrinker) failsAgain() bool {
	for range repeats {
		if !s.fails(s.best.played) {
			return false
		}
	}
	return true
}

// simplify changes the moves from one index up to another, and keeps that if the story still fails.
func (s *shrinker) simplify(from, to int, change func(*move)) {
	moves := slices.Clone(s.best.played)
	for index := from; index < min(to, len(moves)); index++ {
		change(&moves[index])
	}
	if s.plays < maxPlays && !slices.Equal(moves, s.best.played) {
		s.fails(moves)
	}
}

// shrink leaves out ever smaller runs of moves, and reports whether it has got to where none can go.
func (s *shrinker) shrink() (minimal bool) {
	simplifications := []func(*move){func(m *move) { m.afterMADs = 0 }, func(m *move) { m.unwatched = true }}
	// First for all moves at once, since every run that is saved makes the plays below quicker.
	for _, change := range simplifications {
		s.simplify(0, len(s.best.played)-1, change)
	}
	// A miss keeps the wait after each case, without which the tool has had no chance.
	simplifications = append(simplifications, func(m *move) { *m = move{wait: m.wait, unwatched: m.unwatched} })
	if s.best.failure != Missed {
		simplifications = append(simplifications, func(m *move) { m.wait = 0 })
	}
	for size := max(len(s.best.played)/2, 1); ; size = max(size/2, 1) {
		before := slices.Clone(s.best.played)
		for start := 0; start < len(s.best.played); {
			if s.plays >= maxPlays {
				return false
			}
			if moves := s.best.played; !s.fails(slices.Delete(slices.Clone(moves), start, min(start+size, len(moves)))) {
				start += size
			}
		}
		if size > 1 {
			continue
		}
		for index := range s.best.played {
			for _, change := range simplifications {
				s.simplify(index, index+1, change)
			}
		}
		if slices.Equal(before, s.best.played) {
			return true
		}
	}
}

func (t *trial) reportStory(number int, first *play) {
	s := &shrinker{number: number, best: first}
	story := Story{Number: number, Result: first.failure, FailedAt: len(first.played)}
	if s.failsAgain() {
		story.Minimal = s.shrink()
		story.Repeats = s.failsAgain()
	}
	if !story.Repeats {
		s.best, story.Minimal = first, false
	}
	story.Reason, story.Run, story.Steps = s.best.last.Reason, s.best.last, s.best.told
	t.must(func() (err error) {
		story.Script, err = t.writeScript(story, s.best.steps)
		return err
	})
	t.report.Stories = append(t.report.Stories, story)
}

// The forms in which a story is written. They are those that package script reads.
type (
	writtenScript struct {
		Format int
		Name   string
		Lab    string
		Flags  string `yaml:",omitempty"`
		Steps  []*yaml.Node
	}
	writtenStep struct {
		Do, Exec, Host, Timeout string        `yaml:",omitempty"`
		During                  []writtenCue  `yaml:",omitempty"`
		Expect                  writtenExpect `yaml:",omitempty,flow"`
	}
	writtenCue struct {
		After uint64
		Do    string
	}
	writtenExpect struct {
		Exit    script.Exit `yaml:",omitempty"`
		Matches []string    `yaml:",omitempty"`
		Within  string      `yaml:",omitempty"`
	}
)

// writeScript returns a script that fails for as long as the tool does. It begins as every case does, with the setup and a healthy run.
func (t *trial) writeScript(story Story, steps []script.Step) (string, error) {
	written := writtenScript{
		Format: format, Name: fmt.Sprintf("story %d of the trial of %s", story.Number, t.report.Name),
		Lab: cmp.Or(t.plan.Lab, spec.DefaultPreset), Flags: t.plan.Flags.String(), Steps: slices.Clone(t.plan.setup),
	}
	healthy := t.plan.tool()
	healthy.Expect.Exit = script.AnyExit
	for _, step := range append([]script.Step{healthy}, steps...) {
		w := writtenStep{Do: step.Do.String(), Exec: step.Exec.String(), Host: step.Host, Expect: writtenExpect{Exit: step.Expect.Exit, Matches: step.Expect.Matches}}
		if step.Timeout > 0 {
			w.Timeout = (step.Timeout + step.Expect.Within).String()
		}
		if step.Expect.Within > 0 {
			w.Expect.Within = step.Expect.Within.String()
		}
		for _, cue := range step.During {
			w.During = append(w.During, writtenCue{cue.After, cue.Do.String()})
		}
		node := &yaml.Node{}
		if err := node.Encode(w); err != nil {
			return "", err
		}
		written.Steps = append(written.Steps, node)
	}
	var document strings.Builder
	encoder := yaml.NewEncoder(&document)
	encoder.SetIndent(2)
	err := cmp.Or(encoder.Encode(written), encoder.Close())
	return document.String(), err
}
