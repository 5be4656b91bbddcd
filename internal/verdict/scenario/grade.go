package scenario

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/isrsim/isrsim/internal/control/script"
	"github.com/isrsim/isrsim/internal/sim/loop"
)

const fullMarks = 100

// Grade is the verdict on the lab as it stands, however it came to be so.
type Grade struct {
	Exercise string `json:"exercise"`
	Seed     uint64 `json:"seed"`
	Solved   bool   `json:"solved"`
	Marked   bool   `json:"marked" doc:"This check or an earlier one has found it solved. score, earned and deductions are those of the first that did"`
	Earned   bool   `json:"earned" doc:"Marked, and the solution had not been shown for this exercise and seed"`
	Score    int    `json:"score" doc:"100 less the deductions; 0 until it is marked"`
	Goals    []Goal `json:"goals" doc:"It is solved when all are met"`
	// Problems are symptoms, never causes.
	Problems      []string       `json:"problems"`
	Deductions    []Deduction    `json:"deductions"`
	HintsUsed     int            `json:"hints_used"`
	Rewinds       int            `json:"rewinds" doc:"Undo included. Harm that they took back costs nothing, and is not in did or outage"`
	SolutionShown bool           `json:"solution_shown" doc:"It was played, or an earlier attempt with this seed has ended in the debrief"`
	Debrief       string         `json:"debrief,omitempty" doc:"Given once it is solved"`
	Did           []string       `json:"did,omitempty" doc:"Once it is solved: the last 200 lines of the history, with the commands that only read"`
	Solution      []SolutionStep `json:"solution,omitempty" doc:"Once it is solved: the worked solution"`
	Hosts         int            `json:"hosts,omitempty" doc:"Once it is solved: how many the lab has"`
	Outage        []Moment       `json:"outage,omitempty" doc:"Once it is solved: how many hosts were cut off, and when"`
	Unsaved       string         `json:"unsaved,omitempty" doc:"Why the disk does not have this result yet"`
}

// Goal is one thing that a solved exercise has achieved.
type Goal struct {
	Text string `json:"text"`
	Met  bool   `json:"met"`
}

type SolutionStep struct {
	Why     string `json:"why,omitempty"`
	Command string `json:"command"`
}

const maxDid = 200

func CountMet(goals []Goal) (met int) {
	for _, g := range goals {
		if g.Met {
			met++
		}
	}
	return met
}

// Check lets the lab settle, grades it, and keeps the result.
func (s *Session) Check(ctx context.Context) (Grade, error) {
	s.turn.Lock()
	defer s.turn.Unlock()
	return s.grade(ctx)
}

func (s *Session) grade(ctx context.Context) (Grade, error) {
	if err := s.catchUp(ctx); err != nil {
		return Grade{}, err
	}
	var met []Goal
	for _, g := range s.exercise.file.Goals {
		met = append(met, Goal{g.text(), s.play(ctx, g.Step).Verdict == script.Passed})
	}
	grade, err := s.standing(ctx, met, true)
	err = cmp.Or(err, ctx.Err())
	grade.Solved = len(grade.Problems) == 0
	if err == nil && grade.Solved {
		err = s.debrief(&grade)
	}
	if err != nil {
		return Grade{}, err
	}
	s.keep(func(a *Attempt) { a.take(grade) })
	return *s.desk.Results.find(s.Attempt).grade, nil
}

// catchUp lets the lab settle, and the hosts be looked at after the last change.
func (s *Session) catchUp(ctx context.Context) error {
	err := s.settle(ctx)
	due, _ := loop.Get(s.loop, func() (bool, error) { return s.conduct.timer.Pending(), nil })
	if err != nil || !due {
		return err
	}
	if err := s.loop.Advance(ctx, lookInterval); err != nil {
		return err
	}
	return s.settle(ctx)
}

// text is a goal's line in the result.
func (g goal) text() string { return cmp.Or(g.Name, "This is no longer so: "+g.Otherwise) }

// standing grades the lab without changing it, and so has to be told which of the exercise's own goals are met.
func (s *Session) standing(ctx context.Context, ownGoals []Goal, afresh bool) (Grade, error) {
	var harm Harm
	grade, err := loop.Get(s.loop, func() (Grade, error) {
		// Following every pair of hosts is too much work to do again while nothing happens.
		if last := s.lab.Journal.Last(); afresh || s.measuredAt != last || !s.measured.Settled {
			s.measured, s.measuredAt = s.conduct.Was.measure(s.lab), last
		}
		harm = s.conduct.harm()
		return s.judge(ownGoals), nil
	})
	if err == nil {
		grade.Deductions = harm.beyond(s.neededHarm(ctx, harm))
	}
	return grade, err
}

func (s *Session) judge(ownGoals []Goal) Grade {
	grade, tolerated := Grade{Exercise: s.exercise.Name, Seed: s.lab.Clock.Seed(), HintsUsed: s.Hints}, s.exercise.file.Tolerate
	if !s.exercise.builtin && s.exercise.Argument != drillPath {
		// An instructor's lab need not have IPoIB everywhere.
		tolerated.WithoutIPoIB = max(tolerated.WithoutIPoIB, s.conduct.Was.WithoutIPoIB)
	}
	grade.Goals, grade.Problems = s.measured.judge(tolerated)
	for _, g := range s.exercise.file.Goals {
		met := slices.Contains(ownGoals, Goal{g.text(), true}) && !slices.Contains(ownGoals, Goal{g.text(), false})
		grade.Goals = append(grade.Goals, Goal{g.text(), met})
		if !met {
			grade.Problems = append(grade.Problems, g.Otherwise)
		}
	}
	s.judgeCauses(&grade)
	return grade
}

// judgeCauses tells how many causes are gone, and never which.
func (s *Session) judgeCauses(grade *Grade) {
	var ofTicket, added int
	for _, audit := range s.lab.Audit() {
		if audit.Harmful && audit.ID == 0 && audit.Planted == 0 {
			ofTicket++
		} else if audit.Harmful {
			added++
		}
	}
	for gone, causes := 1, s.exercise.causes; causes > 1 && gone <= causes; gone++ {
		grade.Goals = append(grade.Goals, Goal{fmt.Sprintf("%d of the ticket's %d defects mended.", gone, causes), causes-ofTicket >= gone})
	}
	grade.Goals = append(grade.Goals, Goal{"No defect is left in use.", ofTicket+added == 0})
	switch {
	case len(grade.Problems) > 0:
	case ofTicket > 0:
		grade.Problems = append(grade.Problems, "The cause of the trouble in the ticket is still there.")
	case added > 0:
		grade.Problems = append(grade.Problems, "Something has gone wrong since the ticket was written.")
	}
}

// debrief adds what only a solved exercise tells.
func (s *Session) debrief(grade *Grade) error {
	grade.Debrief = s.exercise.file.Debrief
	for _, each := range s.exercise.file.Solution {
		grade.Solution = append(grade.Solution, SolutionStep{each.Name, each.Command()})
	}
	did := s.desk.History()
	for _, done := range did[max(len(did)-maxDid, 0):] {
		grade.Did = append(grade.Did, done.Text)
	}
	return s.loop.Do(func() { grade.Hosts, grade.Outage = len(s.lab.Hosts()), s.conduct.timeLine(did) })
}
