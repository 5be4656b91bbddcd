package class

import (
	"encoding/csv"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/isrsim/isrsim/internal/app/class"
	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/test/harness"
	"github.com/isrsim/isrsim/internal/verdict/scenario"
)

// marks returns seat, exercise, seed, solved, score, earned and assigned of each row, and wants both CSVs to be the same.
func (r room) marks(t *testing.T) (marks []string) {
	t.Helper()
	_, exported := ask(t, r.site(), r.instructorToken(), "GET /class/results.csv", "")
	var both [2][][]string
	for index, content := range []string{exported, r.Run("class", "results", "--csv")} {
		rows, err := csv.NewReader(strings.NewReader(content)).ReadAll()
		if err != nil {
			t.Fatal(err)
		}
		for _, row := range rows {
			both[index] = append(both[index], slices.Delete(row, 11, 12)) // the seconds run on
		}
	}
	if fmt.Sprint(both[0]) != fmt.Sprint(both[1]) {
		t.Errorf("the page exports\n%q, and the command\n%q", both[0], both[1])
	}
	for _, row := range both[0][1:] {
		marks = append(marks, strings.TrimSpace(strings.Join(slices.Concat(row[:5], row[7:8], row[13:]), " ")))
	}
	return marks
}

func TestMarksHold(t *testing.T) {
	t.Parallel()
	folder := filepath.Dir(write(t, "exam.yaml", ownExercise+"goals:\n  - {name: It answers., cli: version show, otherwise: It does not answer.}\n"))
	open := strings.Replace(ownExercise, "name: loose", "name: open\npractice: true", 1)
	if err := os.WriteFile(filepath.Join(folder, "open.yaml"), []byte(open), 0o600); err != nil {
		t.Fatal(err)
	}
	r := startClass(t, 23800, write(t, "roster.txt", "Ada\nBo\nCé\n"), "--lab", "isr9024d-m", "--exercises", folder, "--clock", "manual")
	ada, bo := r.Seats[0], r.Seats[1]
	mend := func(seat class.Entry) { do[api.Done](t, seat, "POST /v1/plug", `{"target": "h2/1"}`) }
	check := func(seat class.Entry) scenario.Grade {
		return do[scenario.Grade](t, seat, "POST /v1/scenario/check", "")
	}
	begin := func(seat class.Entry, request string) {
		do[api.Done](t, seat, "POST /v1/scenario/start", request)
		do[scenario.Ticket](t, seat, "GET /v1/scenario", "")
	}
	plant := func(seat class.Entry, fault string) {
		do[api.Done](t, r.asInstructor(seat), "POST /v1/scenario/fault", fault)
	}

	_, listed := ask(t, ada.API, ada.Token, "GET /v1/scenario/list", "")
	status, answer := ask(t, ada.API, ada.Token, "POST /v1/scenario/start", `{"name": "loose"}`)
	if strings.Contains(listed, `"loose"`) || !strings.Contains(listed, `"open"`) || status != http.StatusNotFound {
		t.Errorf("before the exam is assigned: %d %s\n%s", status, answer, listed)
	}

	r.Run("class", "assign", "loose", "Bo", "Ada", "--seed", "7")
	mend(bo) // and never checks
	do[api.Done](t, ada, "POST /v1/replace", `{"target": "sw1/psu1"}`)
	mend(ada)
	check(ada)
	do[api.Done](t, ada, "POST /v1/rewind", `{"to": "1h"}`)
	mend(ada)
	if grade := check(ada); grade.Score != 90 || len(grade.Deductions) != 1 {
		t.Errorf("after a rewind and a clean repair: %+v", grade)
	}
	plant(ada, `{"kind": "dead-lanes", "target": "h9/1"}`)
	if grade := check(ada); grade.Solved || !grade.Marked || grade.Score != 90 {
		t.Errorf("with a fault added after the mark: %+v", grade)
	}

	r.Run("class", "assign", "open", "Bo", "--seed", "3")
	plant(bo, `{"kind": "hung-agent", "target": "h9", "params": {"class": "pma"}}`)
	begin(bo, `{"name": "open", "seed": 3}`)
	mend(bo)
	if problems := check(bo).Problems; len(problems) != 1 || !strings.Contains(problems[0], "since the ticket was written") {
		t.Errorf("after starting the same seed again: %q", problems)
	}
	added := do[[]lab.FaultStatus](t, r.asInstructor(bo), "GET /v1/scenario/faults", "")
	if _, results := ask(t, bo.API, bo.Token, "GET /v1/scenario/results", ""); len(added) != 1 || strings.Contains(results, "hung") {
		t.Fatalf("%+v, %s", added, results)
	}
	do[api.Done](t, r.asInstructor(bo), "POST /v1/scenario/faults/clear", fmt.Sprintf(`{"id": %d}`, added[0].ID))
	check(bo)
	begin(bo, `{"name": "open", "seed": 3}`)
	mend(bo)
	check(bo)

	want := []string{
		"Ada loose 8 true 90 true true",
		"Bo loose 7 true 100 true true", "Bo open 3 false 0 false true", "Bo open 3 true 100 true false", "Bo open 3 true 100 false false",
		"Cé",
	}
	if got := r.marks(t); !slices.Equal(got, want) {
		t.Errorf("%q, want\n%q", got, want)
	}

	// A repair also counts when the class stops, and a corrected name keeps it.
	r.Run("class", "assign", "loose", "Cé", "--seed", "1")
	mend(r.Seats[2])
	do[api.LabStatus](t, r.Seats[2], "POST /v1/wait", "{}")
	r.Run("class", "stop")
	harness.Contains(t, r.Try("class", "start", "--detach", write(t, "later.txt", "Ada\nBo\nCé Reed\n")).Stderr, "taken for a correction")
	want[len(want)-1] = "Cé Reed loose 1 true 100 true true"
	if got := r.marks(t); !slices.Equal(got, want) {
		t.Errorf("after a restart: %q", got)
	}
	row := do[scenario.Attempt](t, r.asInstructor(ada), "GET /v1/scenario/progress", "")
	if page := do[scenario.Ticket](t, ada, "GET /v1/scenario", ""); page.Grade.Score != 90 || row.Score != 90 {
		t.Errorf("the page has %+v, and the instructor's row %+v", page.Grade, row)
	}
	r.Run("class", "assign", "plain-lab", "Ada")
	if now := do[api.LabStatus](t, ada, "GET /v1/status", ""); now.Exercise || now.Lab != "isr9024d-m" || now.Seat != "Ada" {
		t.Errorf("%+v", now)
	}
}

func TestWhatAnAddedFaultDoesCostsTheTraineeNothing(t *testing.T) {
	t.Parallel()
	r := startClass(t, 23900, "--seats", "1", "--lab", "isr9024d-m", "--clock", "manual")
	seat := r.Seats[0]
	r.Run("class", "assign", "narrow-link", "--seed", "1")
	for _, fault := range []string{
		`{"kind": "board-failure", "target": "sw1/line2"}`, `{"kind": "lost-table", "target": "sw1/line3"}`,
		`{"kind": "duplicate-guid", "target": "h90", "params": {"of": "h91", "start": "1m"}}`,
	} {
		do[api.Done](t, seat, "POST /v1/ambient", `{"celsius": 20}`) // so that the trainee is at work in the same instant
		do[api.Done](t, r.asInstructor(seat), "POST /v1/scenario/fault", fault)
		do[api.Done](t, seat, "POST /v1/ambient", `{"celsius": 21}`)
		do[api.LabStatus](t, seat, "POST /v1/advance", `{"by": "5m"}`)
	}
	do[api.Done](t, seat, "POST /v1/replace", `{"target": "sw1/line2"}`)
	do[api.Done](t, seat, "POST /v1/replace", `{"target": "h91"}`)
	if played := do[scenario.Walkthrough](t, r.asInstructor(seat), "POST /v1/scenario/solve", ""); played.Grade.Score != 100 {
		t.Errorf("%q, %+v", played.Grade.Problems, played.Grade.Deductions)
	}
}
