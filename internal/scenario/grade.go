package scenario

import (
	"context"
	"fmt"
	"strings"

	"github.com/isrsim/isrsim/internal/loop"
)

const fullMarks = 100

// Grade is the verdict on the lab as it stands, however it came to be so.
type Grade struct {
	Exercise string `json:"exercise"`
	Seed     uint64 `json:"seed"`
	Solved   bool   `json:"solved"`
	// Score is 0 until it is solved.
	Score int `json:"score" doc:"100 less the deductions; 0 while unsolved"`
	// Problems are symptoms, never causes.
	Problems      []string    `json:"problems"`
	Deductions    []Deduction `json:"deductions"`
	HintsUsed     int         `json:"hints_used"`
	SolutionShown bool        `json:"solution_shown"`
	Debrief       string      `json:"debrief,omitempty" doc:"Given once it is solved"`
}

// Check lets the lab settle, and grades it.
func (s *Session) Check(ctx context.Context) (Grade, error) {
	s.turn.Lock()
	defer s.turn.Unlock()
	return s.grade(ctx)
}

func (s *Session) grade(ctx context.Context) (Grade, error) {
	grade := Grade{Exercise: s.exercise.Name, Seed: s.lab.Clock.Seed()}
	if err := s.settle(ctx); err != nil {
		return grade, err
	}
	harmful, err := loop.Get(s.loop, func() (_ int, err error) {
		grade.HintsUsed, grade.SolutionShown = s.help.Hints, s.help.Solution
		grade.Deductions = s.conduct.deductions()
		grade.Problems, err = s.conduct.healthProblems()
		return s.lab.HarmfulFaults(), err
	})
	if err != nil {
		return grade, err
	}
	for _, g := range s.exercise.file.Goals {
		if !s.play(ctx, g.Step).Passed {
			grade.Problems = append(grade.Problems, g.Otherwise)
		}
	}
	if len(grade.Problems) == 0 && harmful > 0 {
		grade.Problems = append(grade.Problems, "The cause of the trouble in the ticket is still there.")
	}
	if grade.Solved = len(grade.Problems) == 0; grade.Solved {
		grade.Score, grade.Debrief = fullMarks, s.exercise.file.Debrief
		for _, deduction := range grade.Deductions {
			grade.Score = max(grade.Score-deduction.Points, 0)
		}
	}
	return grade, ctx.Err()
}

// some names a few of many.
func some(names []string) string {
	const shown = 4
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}
