package panel

import (
	"encoding/csv"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/isrsim/isrsim/internal/app/class"
	"github.com/isrsim/isrsim/internal/test/harness"
)

func startClass(t *testing.T, roster string) class.Roster {
	t.Helper()
	room := harness.New(t)
	t.Cleanup(func() { room.Try("class", "stop") })
	file := filepath.Join(t.TempDir(), "roster.csv")
	if err := os.WriteFile(file, []byte(roster), 0o600); err != nil {
		t.Fatal(err)
	}
	return harness.JSON[class.Roster](room, "class", "start", file, "--detach", "--lab", "isr9024d-m", "--web-port", quietPort(t, 24300), "--ssh-port", "24350")
}

func TestAClassOfThreeFromRosterToCSV(t *testing.T) {
	t.Parallel()
	roster := startClass(t, "\ufeffName;Team\r\nÅsa;red\r\n=1+1;red\r\n<b>Cy;blue\r\n")
	p := visit(t, roster.Instructor)
	p.shows("#summary", "3 of 3 seats up")
	p.shows("#seats", "Åsa.*=1\\+1.*<b>Cy")
	p.choose("#exercise", "swap-fan-unit")
	p.click("#assign")
	p.shows("#message", "started at 3 of 3")

	p.goTo(roster.Seats[0].Web)
	p.sees("#assigned", "has assigned")
	p.click("#assigned button")
	p.sees("#exercise-ticket", "howling")
	p.logIn()
	p.keys("fans show\r")
	p.shows("#screen", "sfu8")
	p.await(`[data-turning="false"]`)
	unit := p.evaluate(element(`[data-turning="false"]`) + `.closest("[data-name]").dataset.name`)
	p.click(`[data-turning="false"]`)
	p.shows("#selected", "^"+unit+"$")
	p.press("Replace")
	p.tab("exercise")
	p.click("#exercise-check")
	p.shows("#exercise-result", "Solved: 100 of 100")

	p.goTo(roster.Seats[1].Web)
	p.sees("#assigned", "has assigned")
	p.click("#assigned button")
	p.sees("#exercise-ticket", "howling")
	p.click("#exercise-hint")
	p.shows("#exercise-ticket", "fault LEDs")
	if !p.holds(`document.querySelector("#exercise-solve").hidden`) {
		t.Error("a trainee is offered the solution")
	}
	p.shoot("seat")

	p.goTo(strings.Replace(roster.Seats[2].Web, roster.Seats[2].Token, roster.Seats[1].Token, 1))
	p.shows("body", "not the one for this address")

	p.goTo(roster.Instructor)
	p.shows("#summary", "1 passed")
	p.click("#seats .name button")
	p.shows("#console", "fans show")
	p.shows("#history", "replace "+unit)
	p.shoot("class")
	answer, err := http.Get(p.evaluate(element("#export") + ".href"))
	if err != nil {
		t.Fatal(err)
	}
	defer answer.Body.Close()
	rows, err := csv.NewReader(answer.Body).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	var results []string
	for _, row := range rows[1:] {
		results = append(results, strings.Join([]string{row[0], row[3], row[4], row[5]}, " "))
	}
	if want := []string{"Åsa true 100 0", "'=1+1 false 0 1", "<b>Cy false 0 0"}; !slices.Equal(results, want) {
		t.Errorf("the export has %q, want %q", results, want)
	}
}
