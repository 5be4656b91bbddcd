package record

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"strings"
	"time"
)

// stretch is a checkpoint and the steps that can be replayed from it.
type stretch struct {
	checkpoint *block
	// reach is how far that leads.
	reach Point
	// kept says that thinning leaves the checkpoint, and the steps up to keptTo.
	kept   bool
	keptTo Point
}

func (x *index) stretches() (all []*stretch) {
	for place, mark := range x.marks {
		if mark.kind != checkpointBlock {
			continue
		}
		goal := x.end
		if place+1 < len(x.marks) {
			goal = x.marks[place+1].at
		}
		all = append(all, &stretch{checkpoint: mark, reach: x.reach(place, goal), keptTo: mark.at})
	}
	return all
}

// thinning chooses what stays of a recording.
type thinning struct {
	*index
	all   []*stretch
	files map[*block]bool
	spent int64
}

const anyCost = math.MaxInt64

// keep spares a stretch up to a point, unless that would take the bytes spent beyond a budget.
func (t *thinning) keep(s *stretch, to Point, budget int64) bool {
	var cost int64
	var files []*block
	if !s.kept {
		files = slices.DeleteFunc(t.filesOf(s.checkpoint), func(file *block) bool { return t.files[file] })
		cost = s.checkpoint.size()
	}
	for _, b := range slices.Concat(files, t.between(s.keptTo, to)) {
		cost += b.size()
	}
	if t.spent+cost > budget {
		return false
	}
	for _, file := range files {
		t.files[file] = true
	}
	t.spent, s.kept = t.spent+cost, true
	if s.keptTo.isWithin(to) {
		s.keptTo = to
	}
	return true
}

// keepPoint spares what a rewind to a point needs, if that is still there.
func (t *thinning) keepPoint(at Point, budget int64) bool {
	place := sort.Search(len(t.all), func(i int) bool { return !t.all[i].checkpoint.at.isWithin(at) }) - 1
	return place < 0 || !at.isWithin(t.all[place].reach) || t.keep(t.all[place], at, budget)
}

// thinned returns an index with all from a point on, the snapshots, the start, the last action and the list of actions.
// Within a budget of bytes it adds the moments before recent actions, the recent past whole, and ever fewer older checkpoints.
func (x *index) thinned(budget int64, wholeFrom Point) index {
	t := &thinning{index: x, all: x.stretches(), files: map[*block]bool{}}
	for place, s := range t.all {
		// One stretch more than is needed, in case the next checkpoint turns out to be damaged.
		if place+2 >= len(t.all) || !t.all[place+2].checkpoint.at.isWithin(wholeFrom) {
			t.keep(s, s.reach, anyCost)
		}
	}
	named := map[string]bool{}
	var actions []Point
	for _, step := range slices.Backward(x.steps) {
		switch {
		case step.has(snapshotFlag):
			name := strings.ToLower(lineOf(step).Snapshot)
			if !named[name] {
				t.keepPoint(step.at, anyCost)
			}
			named[name] = true
		case step.has(readyFlag):
			t.keepPoint(step.at, anyCost)
		case step.has(actionFlag):
			actions = append(actions, step.before())
		}
	}
	if len(actions) > 0 {
		t.keepPoint(actions[0], anyCost)
	}

	t.spent = 0
	for _, before := range actions {
		if !t.keepPoint(before, budget/4) {
			break
		}
	}
	for _, s := range slices.Backward(t.all) {
		if !t.keep(s, s.reach, budget*3/4) {
			break
		}
	}
	t.keepCheckpoints(budget)
	return t.result()
}

// keepCheckpoints spares checkpoints whose ages grow by a factor, which shrinks for as long as the budget lasts.
func (t *thinning) keepCheckpoints(budget int64) {
	for _, factor := range []float64{4, 2, 1.4, 1.2, 1.1, 1.05, 1.02, 1} {
		var lastAge time.Duration
		for _, s := range slices.Backward(t.all) {
			age := t.end.Time - s.checkpoint.at.Time
			if s.kept || float64(age) >= factor*float64(lastAge) && t.keep(s, s.checkpoint.at, budget) {
				lastAge = age
			}
		}
	}
}

func (t *thinning) result() index {
	next := index{origin: t.origin, files: t.index.files, end: t.end}
	kept := slices.DeleteFunc(t.all, func(s *stretch) bool { return !s.kept })
	done := Point{}
	for _, s := range kept {
		if len(next.marks) > 0 && done != s.checkpoint.at {
			next.marks = append(next.marks, newBlock(gapBlock, 0, done, nil, nil))
		}
		next.steps = append(next.steps, notesOf(t.between(done, s.checkpoint.at))...)
		next.steps = append(next.steps, t.between(s.checkpoint.at, s.keptTo)...)
		next.marks, done = append(next.marks, s.checkpoint), s.keptTo
	}
	next.steps = append(next.steps, notesOf(t.between(done, t.end))...)
	return next
}

// notesOf returns what the history and later rewinds need of steps that will never be replayed.
func notesOf(steps []*block) (left []*block) {
	var sent tally
	var firstBatch *block
	endBatches := func() {
		if firstBatch != nil {
			left = append(left, newBlock(batchBlock, thinnedFlag, firstBatch.at, sent.encode(), nil))
		}
		sent, firstBatch = nil, nil
	}
	for _, step := range steps {
		switch {
		case step.kind == batchBlock && len(step.note) > 0:
			firstBatch = cmp.Or(firstBatch, step)
			for _, host := range decodeTally(step.note) {
				sent.add(host)
			}
		case step.has(lastingFlag):
			endBatches()
			left = append(left, step)
		case step.has(listedFlag | readyFlag):
			endBatches()
			left = append(left, newBlock(entryBlock, step.flags&^packedFlag|thinnedFlag, step.at, step.note, nil))
		}
	}
	endBatches()
	return left
}
