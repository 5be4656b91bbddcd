package scenario

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// afterwards is how long a repair has to hold.
const afterwards = 10 * time.Minute

// DrillLevel returns the level in a name such as drill-expert.
func DrillLevel(name string) (Level, bool) {
	level, isDrill := strings.CutPrefix(strings.ToLower(name), "drill-")
	return Level(level), isDrill && slices.Contains(levels, level)
}

// TrySolution fails unless a fresh exercise is unsolved, and its solution earns full marks that last.
func (s *Session) TrySolution(ctx context.Context) error {
	grade, err := s.Check(ctx)
	if err != nil {
		return err
	}
	if grade.Solved {
		return errors.New("it is solved from the start")
	}
	grade, err = s.gradeAfter(ctx, "the solution", s.exercise.solution)
	if err != nil {
		return err
	}
	if !grade.Solved {
		for _, unmet := range s.unmetGoals(ctx) {
			grade.Problems = append(grade.Problems, unmet.Command+" "+strings.TrimSpace(unmet.Output))
		}
		return fmt.Errorf("the solution does not solve it: %s", strings.Join(grade.Problems, " "))
	}
	if len(grade.Deductions) > 0 {
		return fmt.Errorf("the solution loses points: %s", grade.Deductions[0].Reason)
	}
	return nil
}

// TryWrongRepair fails if that solves a fresh exercise.
func (s *Session) TryWrongRepair(ctx context.Context) error {
	grade, err := s.gradeAfter(ctx, "the wrong repair", written(s.exercise.file.Wrong))
	if err == nil && grade.Solved {
		return errors.New("the wrong repair solves it")
	}
	return err
}

func (s *Session) gradeAfter(ctx context.Context, what string, steps []step) (Grade, error) {
	if err := s.playAll(ctx, steps); err != nil {
		return Grade{}, fmt.Errorf("a step of %s fails: %w", what, err)
	}
	if err := s.loop.Advance(ctx, afterwards); err != nil {
		return Grade{}, err
	}
	return s.Check(ctx)
}
