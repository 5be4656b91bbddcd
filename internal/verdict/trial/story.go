package trial

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/isrsim/isrsim/internal/control/script"
	"github.com/isrsim/isrsim/internal/verdict/observe"
)

const (
	// One move in repairOdds is a repair, and one action in midRunOdds comes in the middle of a run.
	repairOdds = 5
	midRunOdds = 3
	// repairWait is the virtual time after a story's repair.
	repairWait = 3 * time.Minute
)

// move is one step of a story: a case begins or is repaired, time passes, and the tool runs.
type move struct {
	// testCase is nil once shrinking has found that only the time or the run matters.
	*testCase
	repairs bool
	// afterMADs, unless zero, makes the case begin in the middle of a run of its own.
	afterMADs uint64
	wait      time.Duration
	// unwatched leaves out the run that follows.
	unwatched bool
}

// drawStory deals from the kinds of case as from a deck, so that a story has as many of them as it can.
func (t *trial) drawStory(chance *rand.Rand, cases []*testCase) (moves []move) {
	madsPerRun := t.report.HealthyRun.MADs.Total
	var deck, standing []*testCase
	for len(moves) < cmp.Or(t.plan.Steps, DefaultSteps) {
		if len(standing) > 0 && chance.IntN(repairOdds) == 0 {
			index := chance.IntN(len(standing))
			moves = append(moves, move{testCase: standing[index], repairs: true, wait: max(repairWait, t.lag)})
			standing = slices.Delete(standing, index, index+1)
			continue
		}
		if len(deck) == 0 {
			deck = slices.Clone(cases)
			chance.Shuffle(len(deck), func(i, j int) { deck[i], deck[j] = deck[j], deck[i] })
		}
		m := move{testCase: deck[0], wait: t.waitFor(deck[0])}
		deck = slices.DeleteFunc(deck, func(c *testCase) bool { return c.name == m.name })
		if m.canCue() && madsPerRun > 0 && chance.IntN(midRunOdds) == 0 {
			m.afterMADs = 1 + chance.Uint64N(madsPerRun)
		}
		moves, standing = append(moves, m), append(standing, m.testCase)
	}
	return moves
}

// play is one playing of a story.
type play struct {
	*trial
	// seekMiss says that silences are noted. seen is what the tool could read at its latest run, if that is known.
	seekMiss bool
	seen     observe.View
	silences []silence
	standing []begun

	// played is the moves that did anything, told each of them in words, and steps all that was done.
	played []move
	told   []string
	steps  []script.Step
	// failure is empty for a story that the tool came through.
	failure Result
	last    RunReport
}

// begun is a case with the number of its fault.
type begun struct {
	*testCase
	id int
}

// play goes up to the first hang or crash. A move that the lab refuses, as when its board is out, is passed over.
func (t *trial) play(moves []move, seekMiss bool) *play {
	p := &play{trial: t, seekMiss: seekMiss}
	t.restore()
	if seekMiss {
		p.seen = p.read(p.uses.Covers).View
	}
	for index, m := range moves {
		m.unwatched = m.unwatched && (index < len(moves)-1 || m.afterMADs > 0)
		if p.failure == "" && p.err == nil {
			p.make(m)
		}
	}
	return p
}

func (p *play) make(m move) {
	first, accepted := len(p.steps), true
	switch {
	case m.testCase == nil:
	case m.repairs:
		accepted = p.repair(m)
	default:
		accepted = p.begin(m)
	}
	// A move that is refused halfway has run the tool or changed the lab, and a replay has to do so too.
	if !accepted && len(p.steps) == first {
		return
	}
	p.played = append(p.played, m)
	if accepted && m.wait > 0 && p.failure == "" {
		p.advance(m.wait)
		p.steps = append(p.steps, script.Step{Do: advanceBy(m.wait)})
	}
	if accepted && !m.unwatched && p.failure == "" {
		p.watch(m)
	}
	p.told = append(p.told, tell(p.steps[first:]))
}

func advanceBy(span time.Duration) script.Words {
	written := span.String()
	if strings.HasSuffix(written, "m0s") {
		written = strings.TrimSuffix(written, "0s")
	}
	return script.Words{"advance", written}
}

// tell puts the steps of one move into a line.
func tell(steps []script.Step) string {
	var parts []string
	for _, step := range steps {
		switch {
		case step.During != nil:
			parts = append(parts, fmt.Sprintf("%s, after the tool's MAD %d", step.During[0].Do, step.During[0].After))
		case step.Do != nil:
			parts = append(parts, step.Do.String())
		default:
			parts = append(parts, "run the tool")
		}
	}
	return strings.Join(parts, "; ")
}

func (p *play) command(steps []step) (accepted bool) {
	for _, s := range steps {
		if p.err != nil || p.take(s) != nil {
			return false
		}
		p.steps = append(p.steps, script.Step{Do: s.line})
	}
	return true
}

func (p *play) begin(m move) (accepted bool) {
	accepted = m.afterMADs > 0 && p.beginInMidRun(m) || p.command(m.beginning())
	if accepted {
		_, id := p.faults()
		p.standing = append(p.standing, begun{m.testCase, id})
	}
	return accepted
}

// beginInMidRun reports false if the case has yet to begin, as when the run was too short for it.
func (p *play) beginInMidRun(m move) bool {
	cue, step := script.Cue{After: m.afterMADs, Do: m.cause[0].line, Action: m.cause[0].action}, p.plan.tool()
	r := p.runOnce(cue)
	taken := p.err == nil && r.Cues[0].Reached && r.Cues[0].Refusal == ""
	if taken {
		step.During = []script.Cue{cue}
	}
	p.note(step, r)
	p.seen = nil
	return taken || p.failure != ""
}

func (p *play) repair(m move) (accepted bool) {
	index := slices.IndexFunc(p.standing, func(b begun) bool { return b.testCase == m.testCase })
	if index < 0 || !p.command(p.repairOf(m.testCase, p.standing[index].id)) {
		return false
	}
	p.standing = slices.Delete(p.standing, index, index+1)
	return true
}

func (p *play) note(step script.Step, r run) {
	step.Expect.Exit = script.AnyExit
	p.steps, p.last, p.failure = append(p.steps, step), r.report, r.broke
}

// watch runs the tool, and notes a silence.
func (p *play) watch(m move) {
	s := silence{before: p.seen}
	if !m.repairs {
		s.fresh = m.testCase
	}
	active, _ := p.faults()
	// A case that the tool has missed may keep it from seeing the others.
	due := p.seekMiss
	for _, b := range p.standing {
		if b.kind == nil || active[b.id] {
			due = due && p.resultOf(b.name) == Noticed
			s.standing = append(s.standing, b.testCase)
			s.about.add(b.identity)
		}
	}
	p.seen = nil
	if due {
		p.seen = p.read(p.uses.Covers).View
	}
	if !due || s.standing == nil {
		p.note(p.plan.tool(), p.runOnce())
		return
	}
	s.run = p.runUntil(true, s.about)
	p.note(p.plan.tool(), s.run)
	if p.failure == "" && !p.alarms(s.run, s.about) {
		s.moves, s.steps, s.seen = len(p.played), len(p.steps), p.seen
		p.silences = append(p.silences, s)
	}
}

func (t *trial) resultOf(name string) Result {
	return t.report.Faults[slices.IndexFunc(t.report.Faults, func(c CaseReport) bool { return c.Fault == name })].Result
}

// tellStories plays the plan's stories, and shrinks the first that fails in each way.
func (t *trial) tellStories() error {
	// What breaks the tool by itself is in the matrix, and would end every story.
	cases := slices.DeleteFunc(slices.Concat(t.cases, t.variants), func(c *testCase) bool { return t.resultOf(c.name) == Hung || t.resultOf(c.name) == Crashed })
	found := func(result Result) bool {
		return slices.ContainsFunc(t.report.Stories, func(s Story) bool { return s.Result == result })
	}
	for number := 1; number <= t.plan.Random && len(cases) > 0; number++ {
		t.Progress(fmt.Sprintf("story %d of %d", number, t.plan.Random))
		t.report.StoriesPlayed++
		whole := t.play(t.drawStory(rand.New(rand.NewPCG(t.report.Seed, uint64(number))), cases), !found(Missed))
		for _, p := range []*play{whole.untilMiss(), whole} {
			if p.failure != "" && !found(p.failure) {
				t.reportStory(number, p)
			}
		}
		if t.err != nil {
			return fmt.Errorf("story %d: %w", number, t.err)
		}
	}
	return nil
}
