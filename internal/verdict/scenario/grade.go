package scenario

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/isrsim/isrsim/internal/control/script"
	"github.com/isrsim/isrsim/internal/sim/loop"
)

const fullMarks = 100

// Grade is the verdict on the lab as it stands, however it came to be so.
type Grade struct {
	Exercise string `json:"exercise"`
	Seed     uint64 `json:"seed"`
	Solved   bool   `json:"solved"`
	Earned   bool   `json:"earned" doc:"Solved, and the solution has never been played for this exercise and seed"`
	// Score is 0 until it is solved.
	Score int    `json:"score" doc:"100 less the deductions; 0 while unsolved"`
	Goals []Goal `json:"goals" doc:"It is solved when all are met"`
	// Problems are symptoms, never causes.
	Problems      []string       `json:"problems"`
	Deductions    []Deduction    `json:"deductions"`
	HintsUsed     int            `json:"hints_used"`
	SolutionShown bool           `json:"solution_shown" doc:"In this attempt, or in an earlier one with this seed"`
	Debrief       string         `json:"debrief,omitempty" doc:"Given once it is solved"`
	Did           []string       `json:"did,omitempty" doc:"Once it is solved: the last 200 lines of the history"`
	Solution      []SolutionStep `json:"solution,omitempty" doc:"Once it is solved: the worked solution"`
	Unsaved       string         `json:"unsaved,omitempty" doc:"Why the disk does not have this result yet"`
}

// Goal is one thing that a solved exercise has achieved.
type Goal struct {
	Text string `json:"text"`
	Met  bool   `json:"met"`
}

// SolutionStep is one step of a worked solution.
type SolutionStep struct {
	Why     string `json:"why,omitempty"`
	Command string `json:"command"`
}

const maxDid = 200

// CountMet returns how many goals are met.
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
	if err := s.settle(ctx); err != nil {
		return Grade{}, err
	}
	met := make([]bool, len(s.exercise.file.Goals))
	for index, g := range s.exercise.file.Goals {
		met[index] = s.play(ctx, step{Step: g.Step}).Verdict == script.Passed
	}
	grade, err := loop.Get(s.loop, func() (Grade, error) {
		s.ownGoalsMet, s.cachedGrade = met, nil
		return s.quickGrade()
	})
	err = cmp.Or(err, ctx.Err())
	if err != nil {
		return grade, err
	}
	grade.SolutionShown = grade.SolutionShown || s.desk.Results.solutionShown(grade.Exercise, grade.Seed)
	grade.Solved = len(grade.Problems) == 0
	if grade.Solved {
		s.debrief(&grade)
	}
	s.keep(func(a *Attempt) { a.take(grade) })
	grade.Unsaved = s.desk.Results.find(s.attempt).Unsaved
	return grade, nil
}

// quickGrade grades the lab without changing it, and so takes the exercise's own goals from the last check. It runs inside the world.
func (s *Session) quickGrade() (Grade, error) {
	grade := Grade{
		Exercise: s.exercise.Name, Seed: s.lab.Clock.Seed(), HintsUsed: s.help.Hints, SolutionShown: s.help.Solution,
		Deductions: s.conduct.deductions(),
	}
	grade.Goals, grade.Problems = s.conduct.was.measure(s.lab).judge(s.exercise.file.Tolerate)
	for index, g := range s.exercise.file.Goals {
		met := index < len(s.ownGoalsMet) && s.ownGoalsMet[index]
		grade.Goals = append(grade.Goals, Goal{cmp.Or(g.Name, fmt.Sprintf("Request %d of the ticket is done.", index+1)), met})
		if !met {
			grade.Problems = append(grade.Problems, g.Otherwise)
		}
	}
	harmful := s.lab.HarmfulFaults()
	grade.Goals = append(grade.Goals, s.causeGoals(harmful)...)
	if len(grade.Problems) == 0 && harmful > 0 {
		grade.Problems = append(grade.Problems, "The cause of the trouble in the ticket is still there.")
	}
	return grade, nil
}

// causeGoals tell how many causes are gone, and never which.
func (s *Session) causeGoals(harmful int) (goals []Goal) {
	causes := s.exercise.causes
	if causes < 2 {
		return []Goal{{"No defect is left in use.", harmful == 0}}
	}
	for gone := 1; gone <= causes; gone++ {
		goals = append(goals, Goal{fmt.Sprintf("%d of %d defects mended.", gone, causes), causes-harmful >= gone})
	}
	return goals
}

// debrief adds what only a solved exercise tells.
func (s *Session) debrief(grade *Grade) {
	grade.Score, grade.Debrief, grade.Earned = fullMarks, s.exercise.file.Debrief, !grade.SolutionShown
	for _, deduction := range grade.Deductions {
		grade.Score = max(grade.Score-deduction.Points, 0)
	}
	for _, step := range s.exercise.solution {
		grade.Solution = append(grade.Solution, SolutionStep{step.Name, step.Command()})
	}
	did := s.desk.History()
	grade.Did = did[max(len(did)-maxDid, 0):]
}

// some names a few of many.
func some(names []string) string {
	const shown = 4
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}
