package panel

import (
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/kballard/go-shellquote"

	"github.com/isrsim/isrsim/internal/ib/names"
	"github.com/isrsim/isrsim/internal/test/harness"
	"github.com/isrsim/isrsim/internal/verdict/scenario"
)

var everyExercise = flag.Bool("every-exercise", false, "solve every exercise in the page, and not only one")

// start begins an exercise, where there is none to drop.
func (p page) start(name, seed string) {
	p.t.Helper()
	p.choose("#exercise-start select", name)
	p.fill("#exercise-start input", seed)
	p.click("#exercise-start button")
}

// press clicks one of the selection's buttons, and waits for the lab to do it.
func (p page) press(action string) {
	p.t.Helper()
	p.await("#outcome:empty")
	p.click(`[data-action^="` + action + `"]`)
	p.await("#outcome:not(:empty, .refused)")
}

// clock clicks a button of the top bar, and waits for the lab's answer.
func (p page) clock(selector string) {
	p.t.Helper()
	p.holds("performance.clearResourceTimings()")
	p.click(selector)
	p.until(`performance.getEntriesByType("resource").some(({name}) => /advance|wait/.test(name))`)
}

func TestAnExerciseFromStartToDebrief(t *testing.T) {
	t.Parallel()
	lab := harness.Up(t, "isr9024d-m", "--clock", "manual")
	p := open(t, lab)
	p.logIn()
	p.tab("exercise")
	p.start("swap-psu", "1")
	p.shows("#exercise-ticket", "two PSUs look dark")
	if strings.Contains(p.text("#screen"), "9024") {
		t.Error("the console shows the switch of the lab before")
	}
	p.shows("h1", "^isrsim exercise$")
	p.click("#exercise-hint")
	p.shows("#exercise-ticket", "two LEDs, AC and DC")
	p.click("#exercise-check")
	p.shows("#exercise-result", `Not solved yet: \d+ of \d+ goals.*Alarms`)
	p.shoot("exercise")

	p.click("#exercise-solve")
	p.shows("#question[open]", "can no longer be passed")
	p.shoot("question")
	p.click(`#question button[value=""]`)
	p.click("#exercise-start button")
	p.shows("#question[open]", "not solved yet")
	p.click(`#question button[value=""]`)

	// The LEDs are all that there is to go by.
	dark := func(led, but string) string {
		return p.evaluate(`[1, 2, 3, 4, 5].map(n => "sw1/psu" + n).find(psu => psu !== ` + quote(but) +
			" && document.querySelector(`[data-led='${psu}/" + led + "'][data-state=off]`))")
	}
	loose := dark("ac", "")
	dead := dark("dc", loose)
	p.find(loose)
	p.press("Replace")
	p.tab("timeline")
	p.shows("#timeline", "panel: replace "+loose)
	p.shoot("timeline")
	p.click("#undo")
	p.shows("#timeline-outcome", "undid replace")
	p.until(`!` + element("#timeline") + `.textContent.includes("replace")`)
	p.press("Plug cord")
	p.find(dead)
	p.shows("#facts", "fitted.*ac LED● on.*dc LED○ off")
	p.press("Replace")
	p.logIn()
	p.keys("power show\r")
	p.shows("#screen", "psu5")
	p.tab("tools")
	p.choose("#tool select", "reach")
	p.fill(`#tool [name="arguments"]`, "h1 h2\r")
	p.shows("#tool-output", "1 of 1 pairs")
	p.tab("exercise")
	p.click("#exercise-check")
	p.shows("#exercise-result", "Solved: 100 of 100.*was unpowered.*What you did.*plug "+loose+".*The worked solution.*power show")
	p.shoot("debrief")

	p.reload()
	p.shows("#exercise-result", "Solved: 100 of 100")
	p.shows(`#exercise-start option[value="swap-psu"]`, "^✔")
	p.shows("#screen", "psu5")
	p.shows("#tool-output", "1 of 1 pairs")

	p.start("swap-line-board", "1")
	p.shows("#exercise-ticket", "temperature sensor")
	p.click("#exercise-solve")
	p.click("#question-yes")
	p.shows("#exercise-result", "not passed: the solution was played")
	p.shows("#attempts", "✔ 100 points.*solution played")
	p.shows(`#exercise-start option[value="swap-line-board"]`, "^Swap")
}

func TestThePanelsRoutesGiveNoCauseAway(t *testing.T) {
	t.Parallel()
	lab := harness.New(t)
	lab.Run("scenario", "start", "swap-psu", "--detach", "--clock", "manual")
	lab.Run("fault", "add", "dead-lanes", "h1/1")
	lab.Run("fault", "add", "sensor-failure", "sw1/line2")
	lab.Run("wait")
	harness.Contains(t, lab.Run("port", "h1/1")+lab.Run("show")+lab.Run("events"), "1X", "failed", "dead-lanes")
	origin, token, _ := strings.Cut(lab.Status().Web, "/?")
	telling := regexp.MustCompile(`failed|unpowered|degraded|1X|dead-lanes|alarm-raised|"alarms":[^0]|PSUs can give`)
	for _, route := range []string{"faces?", "bays?", "find?name=h1&", "map?", "trends?", "events?", "port?target=h1/1&"} {
		answer, err := http.Get(origin + "/panel/" + route + token)
		if err != nil {
			t.Fatal(err)
		}
		told, _ := io.ReadAll(answer.Body)
		answer.Body.Close()
		if word := telling.Find(told); word != nil || answer.StatusCode != http.StatusOK {
			t.Errorf("%s: %s, with %q", route, answer.Status, word)
		}
	}
}

func TestThePageHasAPlaceForEachCommandThatAnExerciseNames(t *testing.T) {
	t.Parallel()
	files, _ := filepath.Glob("../../verdict/scenario/exercises/*.yaml")
	if len(files) == 0 {
		t.Fatal("no exercises")
	}
	source := pageSource(t)
	for _, file := range files {
		exercise, _ := os.ReadFile(file)
		for _, named := range regexp.MustCompile("`isrsim (\\w+)").FindAllStringSubmatch(string(exercise), -1) {
			if !strings.Contains(source, "\n  "+named[1]+`: "`) {
				t.Errorf("%s names isrsim %s, which prose.js has no place for", file, named[1])
			}
		}
	}
}

// Each step of the worked solution, which another lab has played, is done with the mouse and the keyboard.
func TestExercisesAreSolvedInThePage(t *testing.T) {
	t.Parallel()
	teacher := harness.New(t)
	for _, exercise := range harness.JSON[[]scenario.Entry](teacher, "scenario", "list") {
		if !*everyExercise && exercise.Name != "first-login" {
			continue
		}
		t.Run(exercise.Name, func(t *testing.T) {
			labs := [2]*harness.Lab{harness.New(t), harness.New(t)}
			for _, lab := range labs {
				lab.Run("scenario", "start", exercise.Name, "--detach", "--clock", "manual", "--seed", "3")
			}
			h := hand{open(t, labs[1])}
			for _, step := range harness.JSON[scenario.Walkthrough](labs[0], "scenario", "solve").Steps {
				words, err := shellquote.Split(step.Command)
				if err != nil {
					t.Fatal(err)
				}
				h.do(words[0], words[1:])
			}
			h.tab("exercise")
			h.click("#exercise-check")
			h.shows("#exercise-result", "Solved: 100 of 100")
		})
	}
}

// hand does in the page what a command does.
type hand struct{ page }

func (h hand) do(command string, args []string) {
	h.t.Helper()
	switch command {
	case "cli":
		h.typeLines(args[0], args[1:])
	case "wait":
		h.clock("#settle")
	case "advance":
		for left, _ := time.ParseDuration(args[0]); left > 0; left -= 30 * time.Second {
			h.clock(`[data-advance="30s"]`)
		}
	case "ambient":
		h.fill("#ambient input", args[0]+"\r")
	case "reach":
		h.tab("tools")
		h.choose("#tool select", "reach")
		h.click("#tool button")
		h.shows("#tool-output", "pairs of hosts")
	case "port", "leds":
		h.find(args[0])
	case "power":
		h.find(args[1])
		h.press("Power " + args[0])
	case "press":
		h.find(path.Dir(args[0]))
		h.press(map[string]string{"latch": "Press latch", "reset": "Hold reset"}[path.Base(args[0])])
	case "mezzanine":
		h.find(args[0])
		h.await(`[data-action="Insert"]`)
		h.choose(`[data-action^="Move its adapter"] + select`, args[1])
		h.press("Move its adapter")
	case "insert":
		h.find(args[0])
		if h.holds(element(`[data-action="Push home"]`)) {
			h.press("Push home")
		} else {
			h.press("Insert")
		}
	case "plug":
		h.plug(args[0], args[1:])
	default:
		button := map[string]string{"replace": "Replace", "unplug": "Unplug", "pull": "Pull"}[command]
		targets, err := names.Expand(args[0])
		if button == "" || err != nil {
			h.t.Fatalf("the page has no way to %s %s", command, args)
		}
		for _, target := range targets {
			h.find(target)
			h.press(button)
		}
	}
}

func (h hand) plug(target string, to []string) {
	h.t.Helper()
	h.find(target)
	if len(to) == 0 {
		h.press("Plug")
		return
	}
	action := `[data-action="Plug its other end into"]`
	if h.holds(element("#facts button")) {
		far := h.text("#facts button")
		h.click("#facts button")
		h.shows("#selected", "^"+far+"$")
		action = `[data-action="Move this end to"]`
	}
	h.fill(action+" + input", to[0]+"\r")
	h.await("#outcome:not(:empty, .refused)")
}

// typeLines logs in with what the page says under the console.
func (h hand) typeLines(chassis string, lines []string) {
	h.t.Helper()
	h.find(chassis)
	h.tab("console")
	h.click("#screen")
	h.shows("#screen", "(login:|#|>) +$")
	isLoggedOut := strings.HasSuffix(strings.TrimSpace(h.text("#screen")), "login:")
	if isLoggedOut && strings.Contains(h.text("#console-help"), "Administrator") {
		h.logInAs("Administrator", "password")
		h.enter("set script mode on")
	} else if isLoggedOut {
		h.logIn()
		h.keys("enable\r")
		h.shows("#screen", "Password: +$")
		h.keys(regexp.MustCompile(`enable / (\w+)`).FindStringSubmatch(h.text("#console-help"))[1] + "\r")
		h.shows("#screen", "# +$")
	}
	for _, line := range lines {
		h.enter(line)
	}
	for regexp.MustCompile(`\)# +$`).MatchString(h.text("#screen")) {
		h.enter("exit")
	}
}

// enter types a line, and lets time pass until the switch wants another.
func (h hand) enter(line string) {
	h.t.Helper()
	before := len(h.text("#screen"))
	h.keys(line + "\r")
	h.until(element("#screen") + ".textContent.length > " + strconv.Itoa(before+len(line)))
	harness.Eventually(h.t, "a prompt follows "+line, func() bool {
		if regexp.MustCompile(`(#|>|login:|y/[nN].?:?) +$`).MatchString(h.text("#screen")) {
			return true
		}
		h.clock(`[data-advance="30s"]`)
		h.click("#screen")
		return false
	})
}

func TestADrillIsStartedAndItsMapZoomedInThePage(t *testing.T) {
	t.Parallel()
	p := open(t, harness.Up(t, "isr9096", "--clock", "manual"))
	p.tab("exercise")
	p.start("drill expert", "4")
	p.shows("#exercise-ticket", "Drill on isr9096")
	if !p.holds(element("#exercise-ticket") + `.innerText.split("\n- ").length === 5`) {
		t.Errorf("the four symptoms do not each have a line: %s", p.text("#exercise-ticket"))
	}
	p.tab("map")
	p.find("h96")
	p.await("#map .selected")
	for range 4 {
		p.click(`#map-zoom [data-zoom="in"]`)
	}
	const inView = `(({x, y, width, height}) => document.elementFromPoint(x + width / 2, y + height / 2)?.closest(".selected"))(%s.getBoundingClientRect())`
	p.until(fmt.Sprintf(inView, element("#map .selected")))
	p.find("h1")
	p.shows("#selected", "^h1$")
	p.until(fmt.Sprintf(inView, element("#map .selected")))
}
