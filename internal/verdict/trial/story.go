package trial

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/isrsim/isrsim/internal/control/script"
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
	*testCase
	repairs bool
	// afterMADs, unless zero, makes the case begin in the middle of a run of its own.
	afterMADs uint64
	// unwatched leaves out the run that follows.
	unwatched bool
}

// drawStory deals from the kinds of case as from a deck, so that a story has as many of them as it can.
func drawStory(chance *rand.Rand, cases []*testCase, steps int, madsPerRun uint64) (moves []move) {
	var deck, standing []*testCase
	for len(moves) < steps {
		if len(standing) > 0 && chance.IntN(repairOdds) == 0 {
			index := chance.IntN(len(standing))
			moves, standing = append(moves, move{testCase: standing[index], repairs: true}), slices.Delete(standing, index, index+1)
			continue
		}
		if len(deck) == 0 {
			deck = slices.Clone(cases)
			chance.Shuffle(len(deck), func(i, j int) { deck[i], deck[j] = deck[j], deck[i] })
		}
		m := move{testCase: deck[0]}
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
	// seekMiss lets a miss end it, as a hang or a crash always does.
	seekMiss bool
	standing []begun

	// played is the moves that were not refused, and steps all that was done.
	played []move
	steps  []script.Step
	// failure is empty for a story that the tool came through.
	failure Result
	last    run
}

// begun is a case with the number of its fault.
type begun struct {
	*testCase
	id int
}

// play goes up to the first failure. A move that the lab refuses, as when its board is out, is passed over.
func (t *trial) play(ctx context.Context, moves []move, seekMiss bool) (*play, error) {
	p := &play{trial: t, seekMiss: seekMiss}
	if err := t.restore(ctx); err != nil {
		return p, err
	}
	for index, m := range moves {
		m.unwatched = m.unwatched && (index < len(moves)-1 || m.afterMADs > 0)
		err := p.make(ctx, m)
		if _, refused := errors.AsType[refusal](err); err != nil && !refused {
			return p, err
		}
		if p.failure != "" {
			break
		}
	}
	return p, nil
}

func (p *play) make(ctx context.Context, m move) (err error) {
	wait := p.waits[m.name]
	if m.repairs {
		wait, err = repairWait, p.repair(ctx, m)
	} else {
		err = p.begin(ctx, m)
	}
	if err != nil {
		return err
	}
	p.played = append(p.played, m)
	if p.failure != "" {
		return nil
	}
	if wait > 0 {
		if err := p.command(ctx, step{line: advanceBy(wait)}); err != nil {
			return err
		}
	}
	if m.unwatched {
		return nil
	}
	return p.watch(ctx)
}

func (p *play) command(ctx context.Context, steps ...step) error {
	for _, s := range steps {
		if err := p.do(ctx, s); err != nil {
			return err
		}
		p.steps = append(p.steps, script.Step{Do: s.line})
	}
	return nil
}

func (p *play) begin(ctx context.Context, m move) error {
	if m.afterMADs > 0 {
		cue, step := script.Cue{After: m.afterMADs, Do: m.cause[0].line, Action: m.cause[0].action}, p.plan.tool()
		r, err := p.runOnce(ctx, cue)
		if err != nil {
			return err
		}
		taken := r.Cues[0].Reached && r.Cues[0].Refusal == ""
		if taken {
			step.During = []script.Cue{cue}
		}
		p.note(step, r)
		if taken || p.failure != "" {
			return p.stand(m)
		}
	}
	if err := p.command(ctx, m.beginning()...); err != nil {
		return err
	}
	return p.stand(m)
}

func (p *play) stand(m move) error {
	_, id, err := p.faults()
	p.standing = append(p.standing, begun{m.testCase, id})
	return err
}

func (p *play) repair(ctx context.Context, m move) error {
	index := slices.IndexFunc(p.standing, func(b begun) bool { return b.testCase == m.testCase })
	if index < 0 {
		return refusal{errors.New("it has not begun")}
	}
	lines, err := p.repairOf(m.testCase, p.standing[index].id)
	err = cmp.Or(err, p.command(ctx, lines...))
	if err == nil {
		p.standing = slices.Delete(p.standing, index, index+1)
	}
	return err
}

func (p *play) note(step script.Step, r run) {
	step.Expect.Exit = script.AnyExit
	p.steps, p.last, p.failure = append(p.steps, step), r, r.broke
}

// watch runs the tool. It has missed something if it is quiet although it noticed each standing case by itself.
func (p *play) watch(ctx context.Context) error {
	about, due, err := p.alarmDue()
	if err != nil {
		return err
	}
	var r run
	if due {
		r, err = p.runUntil(ctx, true, about)
	} else {
		r, err = p.runOnce(ctx)
	}
	if err != nil {
		return err
	}
	p.note(p.plan.tool(), r)
	if p.failure != "" || !due || p.alarms(r, about) {
		return nil
	}
	p.failure, p.last.reason = Missed, "no alarm, although the matrix has one for each of these faults"
	expect := &p.steps[len(p.steps)-1].Expect
	expect.Within = p.plan.Within
	if p.plan.Match == "" {
		expect.Exit = script.NonzeroExit
		return nil
	}
	pattern, err := about.expand(p.plan.Match)
	expect.Matches = script.List{pattern}
	return err
}

func (p *play) alarmDue() (about identity, due bool, err error) {
	if !p.seekMiss {
		return about, false, nil
	}
	active, _, err := p.faults()
	// One move can undo another, as a new cable does an unplugged one.
	signs, stopped := p.unhealthy()
	for _, b := range p.standing {
		if b.kind != nil && !active[b.id] || b.mendsItself() {
			continue
		}
		if p.resultOf(b.name) != Noticed {
			return about, false, cmp.Or(err, stopped)
		}
		about.add(b.identity)
		due = due || b.kind != nil || len(signs) > 0
	}
	return about, due, cmp.Or(err, stopped)
}

func (t *trial) resultOf(name string) Result {
	return t.report.Faults[slices.IndexFunc(t.report.Faults, func(c CaseReport) bool { return c.Fault == name })].Result
}

// tellStories plays the plan's stories, and shrinks the first that fails in each way.
func (t *trial) tellStories(ctx context.Context, cases []*testCase, madsPerRun uint64) error {
	// What breaks the tool by itself is in the matrix, and would end every story.
	cases = slices.DeleteFunc(cases, func(c *testCase) bool { return t.resultOf(c.name) == Hung || t.resultOf(c.name) == Crashed })
	found := func(result Result) bool {
		return slices.ContainsFunc(t.report.Stories, func(s Story) bool { return s.Result == result })
	}
	for number := 1; number <= t.plan.Random && len(cases) > 0; number++ {
		moves := drawStory(rand.New(rand.NewPCG(t.report.Seed, uint64(number))), cases, cmp.Or(t.plan.Steps, DefaultSteps), madsPerRun)
		t.report.StoriesPlayed++
		// After a miss the story is played again, to its end.
		for again := true; again; {
			t.Progress(fmt.Sprintf("story %d of %d", number, t.plan.Random))
			p, err := t.play(ctx, moves, !found(Missed))
			if err == nil && p.failure != "" && !found(p.failure) {
				err = t.reportStory(ctx, number, p)
			}
			if err != nil {
				return fmt.Errorf("story %d: %w", number, err)
			}
			again = p.failure == Missed
		}
	}
	return nil
}
