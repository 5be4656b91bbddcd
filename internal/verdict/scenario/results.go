package scenario

import (
	"cmp"
	"errors"
	"fmt"
	"log"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/isrsim/isrsim/internal/base/labdir"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/flash"
)

// Attempt is one start of an exercise, and how far it has come. The first check that finds it solved closes it.
type Attempt struct {
	ID            string      `json:"id"`
	Exercise      string      `json:"exercise"`
	Seed          uint64      `json:"seed"`
	Assigned      *bool       `json:"assigned,omitempty" doc:"The instructor started it. Left out if an earlier release, which did not say, stored the attempt"`
	Solved        bool        `json:"solved"`
	Earned        bool        `json:"earned" doc:"Solved before the solution was shown for this exercise and seed"`
	Score         int         `json:"score"`
	GoalsMet      int         `json:"goals_met"`
	GoalsTotal    int         `json:"goals_total"`
	Deductions    []Deduction `json:"deductions"`
	HintsUsed     int         `json:"hints_used"`
	SolutionShown bool        `json:"solution_shown" doc:"It was played, or an earlier attempt with this seed has ended in the debrief"`
	Rewinds       int         `json:"rewinds" doc:"Undo included"`
	Started       time.Time   `json:"started" doc:"By the wall clock"`
	Time          text.Span   `json:"time" doc:"The wall time for which its lab ran until it was solved"`
	Unsaved       string      `json:"unsaved,omitempty" doc:"Why the disk does not have the attempt as it now stands"`

	// These two are stored apart, and are not for a list that a trainee can read.
	grade   *Grade
	planted []planted
}

// follow takes over how the lab stands, unless the attempt has its mark.
func (a *Attempt) follow(grade Grade) {
	if !a.Solved {
		a.GoalsMet, a.GoalsTotal, a.Deductions = CountMet(grade.Goals), len(grade.Goals), grade.Deductions
	}
}

// take keeps a check. The first that finds the lab solved gives the mark, which every later one repeats.
func (a *Attempt) take(grade Grade) {
	a.follow(grade)
	if grade.Solved && !a.Solved {
		a.Solved, a.Earned, a.Score = true, !a.SolutionShown, fullMarks
		for _, deduction := range a.Deductions {
			a.Score = max(a.Score-deduction.Points, 0)
		}
	}
	a.grade = &grade
}

// keptResults is the file's content.
type keptResults struct {
	Attempts []Attempt `json:"attempts"`
	// Grade is the last one that was given, and Graded the ID of its attempt.
	Grade  *Grade `json:"grade,omitempty"`
	Graded string `json:"graded,omitempty"`
	// Planted has the faults that were added to each attempt, by its ID.
	Planted map[string][]planted `json:"planted,omitempty"`
}

// Results are the attempts made in one folder.
type Results struct {
	mu   sync.Mutex
	file flash.File
	kept keptResults
	// unsaved has the IDs of the attempts that have changed since the last save that succeeded, and saveFailure says why.
	unsaved     map[string]bool
	saveFailure string
}

// OpenResults reads a folder's results. If that fails they start empty, and the file is set aside before it is written.
func OpenResults(dir labdir.Dir) (r *Results, err error) {
	r = &Results{file: flash.File{Store: flash.Folder(dir), Name: "results.json", Format: flash.Format{Name: "isrsim-results", Version: 1}}}
	r.unsaved = map[string]bool{}
	r.kept, err = flash.Load(&r.file, keptResults{})
	if r.kept.Planted == nil {
		r.kept.Planted = map[string][]planted{}
	}
	return r, err
}

// Attempts returns them all, oldest first.
func (r *Results) Attempts() []Attempt {
	r.mu.Lock()
	defer r.mu.Unlock()
	all := append([]Attempt{}, r.kept.Attempts...)
	for index := range all {
		all[index].Unsaved = r.whyUnsaved(all[index].ID)
	}
	return all
}

func (r *Results) whyUnsaved(id string) string {
	if r.unsaved[id] {
		return r.saveFailure
	}
	return ""
}

// solutionShown counts a solved attempt too, since its debrief has the solution.
func (r *Results) solutionShown(exercise string, seed uint64) bool {
	return slices.ContainsFunc(r.Attempts(), func(a Attempt) bool { return a.Exercise == exercise && a.Seed == seed && (a.SolutionShown || a.Solved) })
}

// lastPlanted returns the faults that were added to the last attempt with a seed.
func (r *Results) lastPlanted(exercise string, seed uint64) []planted {
	for _, a := range slices.Backward(r.Attempts()) {
		if a.Exercise == exercise && a.Seed == seed {
			return r.find(a.ID).planted
		}
	}
	return nil
}

// find returns an attempt with its last grade.
func (r *Results) find(id string) (found Attempt) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if index := r.index(id); index >= 0 {
		found = r.kept.Attempts[index]
	}
	found.Unsaved, found.planted = r.whyUnsaved(id), slices.Clone(r.kept.Planted[id])
	if r.kept.Graded == id && r.kept.Grade != nil {
		// So that the page, the instructor's row and the CSV cannot differ.
		g := *r.kept.Grade
		g.Marked, g.Earned, g.Score, g.SolutionShown, g.Unsaved = found.Solved, found.Earned, found.Score, found.SolutionShown, found.Unsaved
		g.Rewinds = found.Rewinds
		if found.Solved {
			g.Deductions = found.Deductions
		}
		found.grade = &g
	}
	return found
}

func (r *Results) index(id string) int {
	return slices.IndexFunc(r.kept.Attempts, func(a Attempt) bool { return a.ID == id })
}

// update changes an attempt, which it first adds if the folder lacks it, and returns when the disk has it.
func (r *Results) update(fresh Attempt, change func(*Attempt)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.index(fresh.ID) < 0 {
		r.kept.Attempts = append(r.kept.Attempts, fresh)
	}
	attempt := &r.kept.Attempts[r.index(fresh.ID)]
	attempt.planted = r.kept.Planted[attempt.ID]
	change(attempt)
	if attempt.planted != nil {
		r.kept.Planted[attempt.ID], attempt.planted = attempt.planted, nil
	}
	if attempt.grade != nil {
		r.kept.Grade, r.kept.Graded, attempt.grade = attempt.grade, attempt.ID, nil
	}
	err := flash.Save(&r.file, r.kept)
	if err == nil {
		clear(r.unsaved)
		r.saveFailure = ""
		return
	}
	failure := fmt.Sprintf("the result is not saved yet (%v); the lab tries again while it runs", cmp.Or(errors.Unwrap(err), err))
	if failure != r.saveFailure {
		log.Print(failure)
	}
	r.unsaved[attempt.ID], r.saveFailure = true, failure
}

// AssignedText is true or false, or empty if that is not known.
func (a Attempt) AssignedText() string {
	if a.Assigned == nil {
		return ""
	}
	return strconv.FormatBool(*a.Assigned)
}

// Outcome says in a word or two how an attempt has ended.
func (a Attempt) Outcome() string {
	switch {
	case a.Earned:
		return "passed"
	case a.SolutionShown:
		return "solution shown"
	default:
		return "not solved"
	}
}
