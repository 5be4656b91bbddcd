package trial

import (
	"slices"

	"github.com/isrsim/isrsim/internal/control/script"
	"github.com/isrsim/isrsim/internal/verdict/observe"
)

// A quiet run in a story is no miss just because a fault is listed. The fault's symptom may have passed, another fault or a repair
// may have taken it away, or the tool may report each thing once. Nor is it known which symptom the tool goes by. So the case is
// tried alone, and the tool is blamed only if all that it could read then, when it raised an alarm, stood in the story too.

// silence is a run without an alarm, although the tool has noticed each standing case in the matrix.
type silence struct {
	// moves and steps are how many of each had been played.
	moves, steps int
	run          run
	about        identity
	standing     []*testCase
	// fresh has begun since the run before, or is nil.
	fresh *testCase
	// seen is what the tool could read, and before what it could at the run before, if that is known.
	seen, before observe.View
}

// rehearsal is what came of a case by itself.
type rehearsal struct {
	// signs are those in the tool's reach, if it raised an alarm. control is the healthy lab that they differ from.
	signs   []observe.Sign
	control observe.View
	// lasting says that the alarm is about a state: the tool raises it again, and has no sign of an event that it could go by.
	lasting bool
}

func (t *trial) rehearse(c *testCase) (r rehearsal) {
	if known, done := t.rehearsals[c]; done {
		return known
	}
	t.bringUp(c)
	seen := t.read(t.uses.Covers)
	first := t.runUntil(true, c.identity)
	second := t.runOnce()
	control := t.controlOf(c, seen)
	signs := slices.DeleteFunc(seen.Since(control), func(s observe.Sign) bool { return !t.uses.Reaches(s) })
	if t.alarms(first, c.identity) && !slices.ContainsFunc(signs, observe.Sign.IsChance) {
		r = rehearsal{signs, control, t.alarms(second, c.identity) && !slices.ContainsFunc(signs, observe.Sign.IsEvent)}
	}
	t.rehearsals[c] = r
	return r
}

// standsIn reports whether there are signs, and whether each is among some others.
func (r rehearsal) standsIn(others []observe.Sign) bool {
	gists := map[observe.Sign]bool{}
	for _, sign := range others {
		gists[sign.Gist()] = true
	}
	return len(r.signs) > 0 && !slices.ContainsFunc(r.signs, func(s observe.Sign) bool { return !gists[s.Gist()] })
}

// overlooked returns a case that the tool should have reported at a silence, or nil.
func (t *trial) overlooked(s silence) *testCase {
	for _, c := range s.standing {
		r := t.rehearse(c)
		isNews := c == s.fresh && r.standsIn(s.seen.Since(s.before))
		if (r.lasting || isNews) && r.standsIn(s.seen.Since(r.control)) {
			return c
		}
	}
	return nil
}

// untilMiss returns the play as far as its first miss. If it has none, the play that it returns has not failed.
func (p *play) untilMiss() *play {
	for _, s := range p.silences {
		c := p.overlooked(s)
		if c == nil {
			continue
		}
		cut := &play{trial: p.trial, played: p.played[:s.moves], told: p.told[:s.moves], steps: slices.Clone(p.steps[:s.steps]), failure: Missed, last: s.run.report}
		cut.last.Reason = "no alarm, although all stood that the tool could read of " + c.name + " at " + c.target + " when it noticed that alone"
		expect := &cut.steps[s.steps-1].Expect
		expect.Within = p.plan.Within
		if p.plan.Match == "" {
			expect.Exit = script.NonzeroExit
		} else {
			pattern, _ := s.about.expand(p.plan.Match) // the plan has been checked
			expect.Matches = script.List{pattern}
		}
		return cut
	}
	return &play{trial: p.trial}
}
