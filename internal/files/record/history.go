package record

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/isrsim/isrsim/internal/base/suggest"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/sim/input"
)

// Line is one line of a lab's history, and the note of its step.
type Line struct {
	Source input.Source `json:"source,omitempty"`
	input.Note
	// Snapshot is the name that it gives to that moment, if it does.
	Snapshot string `json:"snapshot,omitempty"`
	// At is the lab just after it.
	At Point `json:"-"`
}

func flagsOf(e *Entry) (flags blockFlags) {
	// What an exercise only looks at would give its goals away.
	isListed := e.Text != "" && (e.Source != input.Exercise || e.Action)
	set := func(flag blockFlags, is bool) {
		if is {
			flags |= flag
		}
	}
	set(listedFlag, isListed)
	set(actionFlag, isListed && e.Action)
	set(snapshotFlag, isListed && e.Kind == input.Snapshot)
	set(readyFlag, e.Kind == input.Ready)
	set(lastingFlag, e.Lasting)
	return flags
}

func noteOf(e *Entry) []byte {
	if flagsOf(e)&listedFlag == 0 {
		return nil
	}
	line := Line{Source: e.Source, Note: e.Note}
	if e.Kind == input.Snapshot {
		_ = json.Unmarshal(e.Value, &line.Snapshot) // or else it names nothing
	}
	note, _ := json.Marshal(line) // it is plain data
	return note
}

func lineOf(step *block) Line {
	var line Line
	_ = json.Unmarshal(step.note, &line) // or else the line is empty
	line.At = step.at
	return line
}

// History is what a recording has to tell at one moment. The setup of an exercise is left out.
type History struct {
	Origin Origin
	// Start is where the lab was handed over.
	Start, End Point

	index index
	// steps are those after Start.
	steps []*block
}

// History reads nothing from the disk.
func (r *Recording) History() History {
	h := History{Origin: r.Origin, index: r.snapshot()}
	h.End = h.index.end
	if place := h.index.handOver(); place < len(h.index.steps) {
		h.Start, h.steps = h.index.steps[place].at, h.index.steps[place+1:]
	}
	return h
}

// IsIdle reports whether the history has no line.
func (h History) IsIdle() bool {
	return !slices.ContainsFunc(h.steps, func(step *block) bool { return len(step.note) > 0 })
}

// Listed counts the inputs that have a line of their own.
func (h History) Listed() (count int) {
	for _, step := range h.steps {
		if step.has(listedFlag) {
			count++
		}
	}
	return count
}

// Lines has one for each listed input, and between two of those one that counts the MADs of each host.
func (h History) Lines() (lines []Line) {
	type run struct {
		line int
		hostTally
	}
	runs := map[string]*run{}
	endRuns := func() {
		for host, sent := range runs {
			line := &lines[sent.line]
			line.Text = host + " sent " + text.Count(int(sent.mads), "MAD")
			if sent.sets > 0 {
				line.Text += ", with " + text.Count(int(sent.sets), "Set")
			}
		}
		clear(runs)
	}
	for _, step := range h.steps {
		if step.kind == entryBlock && step.has(listedFlag) {
			endRuns()
			lines = append(lines, lineOf(step))
			continue
		}
		for _, sent := range decodeTally(step.note) {
			if runs[sent.host] == nil {
				runs[sent.host] = &run{line: len(lines)}
				lines = append(lines, Line{Source: input.Host, At: step.at})
			}
			runs[sent.host].mads += sent.mads
			runs[sent.host].sets += sent.sets
		}
	}
	endRuns()
	return lines
}

// BeforeLastAction returns the point to which an undo leads, and the line that it takes back. Where the moment
// before that line is no longer kept, an earlier one stands in, as long as no more than time and reads lie between.
func (h History) BeforeLastAction() (Point, Line, error) {
	for _, step := range slices.Backward(h.steps) {
		if !step.has(actionFlag) {
			continue
		}
		line := lineOf(step)
		kept, exists := h.index.nearest(step.before())
		if !exists || slices.ContainsFunc(h.index.between(kept, step.before()), holdsWork) {
			return kept, line, fmt.Errorf("the recording no longer has the moment before %s; `rewind %v` goes to the last that it has before that, "+
				"and takes back all that `history` lists since then", line.Text, h.End.Time-kept.Time)
		}
		return kept, line, nil
	}
	return Point{}, Line{}, errors.New("there is nothing to undo: no action has been taken")
}

// holdsWork reports whether a step has a line of its own in the history, or a Set.
func holdsWork(step *block) bool {
	if step.kind == batchBlock {
		return slices.ContainsFunc(decodeTally(step.note), func(sent hostTally) bool { return sent.sets > 0 })
	}
	return step.has(listedFlag | readyFlag)
}

// Snapshot returns the point that was last given a name.
func (h History) Snapshot(name string) (Point, error) {
	var known []string
	for _, step := range slices.Backward(h.steps) {
		if !step.has(snapshotFlag) {
			continue
		}
		line := lineOf(step)
		if !strings.EqualFold(line.Snapshot, name) {
			known = append(known, line.Snapshot)
			continue
		}
		if kept, exists := h.index.nearest(line.At); !exists || kept != line.At {
			return kept, fmt.Errorf("the recording no longer has the moment of %s; `history` says how far back it goes", line.Text)
		}
		return line.At, nil
	}
	if known == nil {
		return Point{}, fmt.Errorf("%.40q is neither a time such as 5m nor a snapshot; none has been taken", name)
	}
	return Point{}, suggest.Unknown("snapshot", name, slices.Values(known))
}

// Nearest returns the lab as it was at a time, with the inputs of that instant, or else the last moment before it that is kept.
func (h History) Nearest(at time.Duration) Point {
	nearest, _ := h.index.nearest(h.index.at(at))
	if !h.Start.isWithin(nearest) {
		return h.Start
	}
	return nearest
}

// Reach says how far back a lab can go, and how finely.
type Reach struct {
	// Thinned says that some moments are gone.
	Thinned bool
	// WholeFrom is the time from which every moment is kept.
	WholeFrom time.Duration
	// Earlier counts the checkpoints before that, and Widest is the longest time between two moments that are kept.
	Earlier int
	Widest  time.Duration
	// Checkpoint is the time of the newest one.
	Checkpoint time.Duration
}

// Reach is as of the history's end.
func (h History) Reach() (reach Reach) {
	from, isWhole := h.End, true
	for place, s := range slices.Backward(h.index.stretches()) {
		isWhole = isWhole && s.reach == from
		if isWhole {
			reach.WholeFrom = max(s.checkpoint.at.Time, h.Start.Time)
		} else {
			reach.Thinned = true
			reach.Widest = max(reach.Widest, from.Time-s.reach.Time)
			reach.Earlier += min(place, 1) // the first is the start, which is always there
		}
		from, reach.Checkpoint = s.checkpoint.at, max(reach.Checkpoint, s.checkpoint.at.Time)
	}
	return reach
}
