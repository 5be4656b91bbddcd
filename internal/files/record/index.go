package record

import (
	"maps"
	"slices"
	"sort"
	"time"
)

// index is the blocks of a recording that count, which leaves out those that a rewind has taken back.
type index struct {
	origin *block
	// steps and marks are in the order of their points. The marks are checkpoints and gaps.
	steps, marks []*block
	// files is by hash.
	files map[string]*block
	end   Point
}

// add takes a block that comes after all earlier ones, and reports whether it fits there.
func (x *index) add(b *block) bool {
	switch b.kind {
	case originBlock:
		if x.origin != nil {
			return false
		}
		x.origin = b
	case entryBlock, batchBlock:
		if b.at.Steps <= x.end.Steps || b.at.Time < x.end.Time {
			return false
		}
		x.steps = append(x.steps, b)
	case checkpointBlock, gapBlock:
		// A checkpoint is packed while the lab goes on, so it may come after steps that are later than it.
		if len(x.marks) > 0 && !x.marks[len(x.marks)-1].at.isWithin(b.at) {
			return false
		}
		x.marks = append(x.marks, b)
	case fileBlock:
		if x.files == nil {
			x.files = map[string]*block{}
		}
		x.files[string(b.note)] = b
	case cutBlock:
		x.cut(b.at)
	case endBlock:
	default:
		return false
	}
	x.end = Point{max(x.end.Steps, b.at.Steps), max(x.end.Time, b.at.Time)}
	return true
}

// cut leaves the slices' old contents alone, since snapshots of the index share them.
func (x *index) cut(at Point) {
	x.steps = slices.Clip(x.steps[:x.stepsUpTo(at.Steps)])
	beyond := sort.Search(len(x.marks), func(i int) bool { return !x.marks[i].at.isWithin(at) })
	if beyond > 0 && x.marks[beyond-1].kind == gapBlock {
		beyond-- // the lab goes on from there after all
	}
	x.marks, x.end = slices.Clip(x.marks[:beyond]), at
}

// snapshot returns an index that later changes leave alone.
func (x *index) snapshot() index {
	return index{x.origin, slices.Clip(x.steps), slices.Clip(x.marks), maps.Clone(x.files), x.end}
}

// stepsUpTo counts the blocks among the first so many steps. Thinning and damage leave fewer blocks than steps.
func (x *index) stepsUpTo(steps int) int {
	return sort.Search(len(x.steps), func(i int) bool { return x.steps[i].at.Steps > steps })
}

// between returns the steps from one point to a later one.
func (x *index) between(from, to Point) []*block {
	return x.steps[x.stepsUpTo(from.Steps):x.stepsUpTo(max(from.Steps, to.Steps))]
}

// at returns the lab as it was at a time, with the inputs of that instant.
func (x *index) at(time time.Duration) Point {
	count := sort.Search(len(x.steps), func(i int) bool { return x.steps[i].at.Time > time })
	if count == 0 {
		return Point{0, time}
	}
	return Point{x.steps[count-1].at.Steps, time}
}

// checkpointBefore returns the place among the marks of the last checkpoint that is no later than a point, or -1.
func (x *index) checkpointBefore(at Point) int {
	place := sort.Search(len(x.marks), func(i int) bool { return !x.marks[i].at.isWithin(at) }) - 1
	for place >= 0 && x.marks[place].kind != checkpointBlock {
		place--
	}
	return place
}

// reach returns how far towards a point a replay can get from the checkpoint at a place among the marks.
func (x *index) reach(place int, goal Point) Point {
	if next := place + 1; next < len(x.marks) && x.marks[next].kind == gapBlock {
		gap := x.marks[next].at
		goal = Point{min(goal.Steps, gap.Steps), min(goal.Time, gap.Time)}
	}
	reached := x.marks[place].at
	for _, step := range x.between(reached, goal) {
		if step.has(thinnedFlag) || step.at.Steps != reached.Steps+1 {
			return reached
		}
		reached = step.at
	}
	if reached.Steps < goal.Steps {
		return reached
	}
	return goal
}

// nearest returns the last moment that is kept and no later than a point, if there is one.
func (x *index) nearest(goal Point) (Point, bool) {
	place := x.checkpointBefore(goal)
	if place < 0 {
		return Point{}, false
	}
	return x.reach(place, goal), true
}

// handOver returns the place among the steps of that at which the lab was handed over, or their number.
func (x *index) handOver() int {
	place := slices.IndexFunc(x.steps, func(b *block) bool { return b.has(readyFlag) })
	if place < 0 {
		return len(x.steps)
	}
	return place
}

// before returns the lab just before a step.
func (b *block) before() Point { return Point{b.at.Steps - 1, b.at.Time} }

// inOrder lists the blocks as a new file has them: each checkpoint after its files and the steps before it,
// so that a file which is cut short is sound as far as it goes.
func (x *index) inOrder() []*block {
	blocks, listed := []*block{x.origin}, map[*block]bool{}
	addFiles := func(owner *block) {
		for _, file := range x.filesOf(owner) {
			if !listed[file] {
				blocks, listed[file] = append(blocks, file), true
			}
		}
	}
	addFiles(x.origin)
	steps := x.steps
	for _, mark := range x.marks {
		for len(steps) > 0 && steps[0].at.Steps <= mark.at.Steps {
			blocks, steps = append(blocks, steps[0]), steps[1:]
		}
		addFiles(mark)
		blocks = append(blocks, mark)
	}
	return append(blocks, steps...)
}
