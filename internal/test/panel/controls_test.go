package panel

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/isrsim/isrsim/internal/base/labdir"
	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/test/harness"
)

// sees waits until an element's text matches a pattern, and wants nothing to cover it.
func (p page) sees(selector, pattern string) {
	p.t.Helper()
	p.shows(selector, pattern)
	p.onTop(selector)
}

func (p page) onTop(selector string) {
	p.t.Helper()
	p.until(`(e => {
		if (!e) return false;
		const {x, y, width, height} = e.getBoundingClientRect(), before = e.style.pointerEvents;
		e.style.pointerEvents = "auto";
		const top = document.elementFromPoint(x + width / 2, y + height / 2);
		e.style.pointerEvents = before;
		return e.contains(top);
	})(` + element(selector) + ")")
}

// clickQuickly clicks so fast that the browser counts the clicks as one double or triple click.
func (p page) clickQuickly(selector string, times int64) {
	p.t.Helper()
	at := p.middle(selector)
	for count := range times {
		p.clickAt(at, count+1)
	}
}

// act uses one of the selection's buttons, after typing into its field, and wants the lab's answer on show.
func (p page) act(action, typed, answer string) {
	p.t.Helper()
	button := `[data-action="` + action + `"]`
	if typed != "" {
		p.fill(button+" + input", typed)
	}
	p.click(button)
	p.sees("#outcome", answer)
}

func (p page) maximise(pane string) {
	p.t.Helper()
	if p.holds(element(".maximised")) {
		p.click(".maximised .maximise")
	}
	if pane != "" {
		p.click("#" + pane + " .maximise")
		p.await("#" + pane + ".maximised")
	}
}

// TestEveryControlWithEachPaneMaximised runs on the real clock, as users do. It fails for a control that it has not used.
func TestEveryControlWithEachPaneMaximised(t *testing.T) {
	t.Parallel()
	lab := harness.Up(t, "blade-cluster", "--web-port", quietPort(t, 24200))
	p := open(t, lab)
	p.holds(`window.unused = new Set([...document.querySelectorAll("button, input, select, summary, #screen")].filter(e => !e.closest("#actions, #facts, #selected")))`)
	p.holds(`["click", "change", "submit"].forEach(kind => addEventListener(kind, e => unused.delete(e.submitter ?? e.target), true))`)
	for _, pane := range []string{"stage", "inspector", "desk"} {
		p.maximise(pane)
		useTopBar(p, lab)
	}
	useStage(p, lab)
	useInspector(p, lab)
	useDesk(p, lab)

	p.maximise("stage")
	lab.Run("down")
	p.sees("#offline", "not answering")
	p.click("#advance")
	p.sees("#outcome", "did not answer")
	lab.Run("up", "--detach", "--resume")
	p.await("#offline[hidden]")
	p.await("#outcome:empty")
	useTopBar(p, lab)
	p.fill("#find input", "enc4/fan7\r")
	p.onTop(`.selected[data-name="enc4/fan7"]`)

	useExercise(p, lab)
	// The dialog of an assignment is a class's, and has its own test.
	if unused := p.evaluate(`[...unused].filter(e => !e.closest("#assigned")).map(e => e.outerHTML.slice(0, 100)).join("\n")`); unused != "" {
		t.Errorf("these controls were not used:\n%s", unused)
	}
}

func useTopBar(p page, lab *harness.Lab) {
	for _, pace := range []string{"manual", "60x", "10x", "0.1x", "real"} {
		p.click(`[data-clock="` + pace + `"]`)
		p.await(`[data-clock="` + pace + `"][aria-pressed="true"]`)
	}
	before := lab.Status().Time
	p.clickQuickly(`[data-advance="30s"]`, 2)
	p.click("#advance")
	harness.Eventually(p.t, "each click has counted", func() bool { return lab.Status().Time.Sub(before).Minutes() >= 6 })

	// In slow motion, waiting for the boot would outlast the test's patience.
	lab.Run("clock", "0.1x")
	lab.Run("power", "cycle", "sw1")
	for range 7 {
		p.click("#settle")
	}
	p.sees("#outcome", "has settled")
	p.shows("#health", "· settled")
	lab.Run("clock", "real")

	p.fill("#ambient input", "23\r")
	p.sees("#outcome", "set to 23")
	p.fill("#ambient input", "9000")
	p.click("#ambient button")
	p.sees("#outcome.refused", "9000")
	p.until(element("#ambient input") + `.value === "23"`)
	p.fill("#ambient input", "31")
	p.click("h1")
	p.until(element("#ambient input") + `.value === "23"`)
}

func useStage(p page, lab *harness.Lab) {
	lab.Run("unplug", "enc2/psu1")
	lab.Run("pull", "sw1/fabric4")
	lab.Run("fault", "add", "bad-cable", "enc1/module/1")
	lab.Run("advance", "5m")
	p.click("#alarms")
	p.sees("#facts", "Alarm")
	p.maximise("stage")
	p.choose("#chassis", "enc3")
	p.sees("#outcome", "enc3 is selected")
	p.choose("#side", "front")
	p.await(`[data-name="enc3/blade1"]`)
	for _, step := range [][2]string{
		{"Fan 3", `[data-name="enc3/fan3"]`}, {"sfu8/fan3", `[data-fan="sw1/sfu8/fan3"]`}, {"line1/7", `[data-name="sw1/line1/7"]`}, {"h18 HCA-1", `[data-name="enc2/blade2"]`},
	} {
		p.fill("#find input", step[0]+"\r")
		p.onTop(step[1] + ".selected")
	}
	p.fill("#find input", "line1/77\r")
	p.sees("#outcome.refused", "sw1/line1/77")
	p.clickQuickly(`[data-name="enc2/blade2/uid"]`, 2)
	p.await(`[data-led="enc2/blade2/info"][data-state="on"]`)
	p.choose("#side", "both")
	p.await(`[data-name="enc2/oa1"]`)
	p.shoot("enclosure")
	if presses := strings.Count(lab.Run("history"), "blade2/uid"); presses != 1 {
		p.t.Errorf("a double click pressed the button %d times", presses)
	}
	useZoom(p, "faces")

	p.tab("bays")
	p.sees("#bays .selected", "blade2h18module/chip1/2 Active")
	p.click("#bays tr:last-child span button")
	p.sees("#bays .selected", "blade16")
	p.shoot("bays")
	p.tab("charts")
	p.shows("#charts-view .happened", "room: set to 23")
	p.shoot("marks")
	p.tab("map")
	p.shows("#map g:has(> .trunk.errors) title", "SymbolErrors")
	p.shows("#map", "midplane: 24 of 96 bad")
	p.shoot("errors")
	useZoom(p, "map")
	p.tab("chassis")
}

func useZoom(p page, drawing string) {
	for _, step := range [][2]string{{"in", "> 1.5"}, {"out", "== 1"}, {"in", "> 1.5"}, {"fit", "== 1"}} {
		p.click(fmt.Sprintf(`#%s-zoom [data-zoom="%s"]`, drawing, step[0]))
		p.until(fmt.Sprintf(`%s.style.getPropertyValue("--zoom") %s`, element("#"+drawing), step[1]))
	}
}

func useInspector(p page, lab *harness.Lab) {
	choose := func(name string) {
		p.maximise("")
		p.find(name)
		p.maximise("inspector")
	}
	choose("enc1/blade3")
	p.shoot("blade")
	p.act("Press uid", "", "blade3/uid")
	p.shows("#facts", "info LED● on, blue")
	p.act("Hold power for", "5s", "blade3/power")
	p.shows("#facts", "standby LED● on")
	p.act("Press power", "", "blade3/power")
	p.shows("#facts", "power LED● on")
	p.act("Pull", "", "pulled")
	p.await(`[data-action="Insert"]`)
	if !p.holds(`document.activeElement.id === "selected"`) {
		p.t.Errorf("after Pull the focus is on %s", p.evaluate("document.activeElement.outerHTML.slice(0, 100)"))
	}
	p.act("Move its adapter to mezzanine", "", "mezzanine slot 2")
	p.act("Insert partly", "", "blade3")
	p.act("Push home", "", "home")
	p.until("!" + element(`[data-action="Push home"]`))
	p.act("Replace", "", "fitted a new")
	p.act("Pull", "", "pulled")
	p.act("Fit the one from", "blade99", "Refused")
	p.act("Fit new", "", "inserted")

	choose("enc2/psu1")
	p.act("Plug cord", "", "plugged in")
	p.act("Unplug cord", "", "unplugged")
	choose("sw1/line4")
	p.act("Press latch", "", "latch")
	choose("enc1/oa2")
	p.act("Hold reset for", "1s", "reset")
	choose("enc4")
	p.act("Clean intake", "", "enc4")
	p.act("Power off", "", "switched off")
	p.act("Power on", "", "switched on")
	p.act("Power cycle", "", "off and on")

	choose("enc1/module/1")
	p.shows("#facts", "SymbolErrors")
	p.act("Replace cable", "", "new cable")
	p.act("Unplug", "", "unplugged")
	p.act("Plug", "", "plugged in")
	p.await(`[data-action="Unplug"]`)
	p.act("Move the far end to", "line3/24", "sw1/line3/24")
	p.shows("#facts", "leads to sw1/line3/24")
	p.click("#facts button")
	p.shows("#selected", "^sw1/line3/24$")
	p.act("Move this end to", "23", "sw1/line3/23")
	p.act("Cable to", "line3/22", "sw1/line3/22")
	if port := harness.JSON[api.PortView](lab, "port", "enc1/module/1"); port.CableTo != "sw1/line3/23" {
		p.t.Errorf("the cable leads to %q", port.CableTo)
	}
	p.click("#selected button")
	p.shows("#selected", "^sw1$")
}

func useDesk(p page, lab *harness.Lab) {
	p.maximise("")
	p.find("enc2")
	p.maximise("desk")
	p.tab("console")
	p.shows("#console-help", "Administrator")
	p.logInAs("Administrator", "password")
	p.keys("show server list\r")
	p.shows("#screen", "16 server blades")
	p.shoot("oa")
	p.click("#console-copy")
	p.shows("#console-copy", "Copied|Ctrl-C")

	p.tab("tools")
	p.choose("#tool select", "reach")
	p.fill(`#tool [name="host"]`, "h17 HCA-1")
	p.fill(`#tool [name="arguments"]`, `"h17 HCA-1" h18`)
	p.click("#tool button")
	p.sees("#tool-output", "1 of 1 pairs")
	p.choose("#tool-runs", p.evaluate(element("#tool-runs")+".value"))
	p.fill("#tool-filter", "pairs")
	p.shows("#tool-output", `\[1 of`)
	p.click("#tool-copy")
	p.shows("#tool-copy", "Copied|Ctrl-C")
	p.tab("events")
	p.fill("#event-filter", "mezzanine")
	p.sees("#events", "^[^]{0,100}mezzanine slot 2$")

	p.tab("timeline")
	for count, host := range []string{"h20", "h21"} {
		p.fill("#snapshot input", "twice")
		p.click("#snapshot button")
		p.until(fmt.Sprintf(`document.querySelectorAll("[data-mark]").length === %d`, count+1))
		lab.Run("power", "off", host)
	}
	for _, host := range []string{"h22", "h23", "h24"} {
		lab.Run("power", "off", host)
	}
	p.clickQuickly("#undo", 3)
	p.sees("#timeline-outcome", "undid power off h22")
	p.click(`[data-mark="twice"]`)
	p.sees("#timeline-outcome", "rewound to twice")
	if history := lab.Run("history"); strings.Contains(history, "h20") {
		p.t.Errorf("the first mark led to the second:\n%s", history)
	}
	p.fill("#rewind input", "soon")
	p.click("#rewind button")
	p.sees("#timeline-outcome.refused", "soon")
	p.tab("tools")
	p.sees("#tool-output", "1 of 1 pairs")
}

func useExercise(p page, lab *harness.Lab) {
	p.maximise("desk")
	p.tab("exercise")
	p.choose("#exercise-start select", "swap-psu")
	p.fill("#exercise-start input", "1")
	p.clickQuickly("#exercise-start button", 2)
	p.onTop("#exercise-ticket h3")
	p.clickQuickly("#exercise-hint", 2)
	p.await("#exercise-ticket li")
	p.click("#exercise-check")
	p.sees("#exercise-result h3", "Not solved yet")
	if hints := p.evaluate(`String(document.querySelectorAll("#exercise-ticket li").length)`); hints != "1" {
		p.t.Errorf("a double click gave %s hints", hints)
	}
	p.click("#exercise-solve")
	p.click("#question button")
	p.click("#exercise-solve")
	p.click("#question-yes")
	p.shows("#exercise-result", "Mended")
	p.click("#attempts summary")
	p.until(`document.querySelectorAll("#attempts tr").length === 2`)

	// Another exercise comes from outside, while a button of the lab before has the focus.
	p.maximise("inspector")
	p.holds(element(`[data-action="Power off"]`) + ".focus()")
	answer, err := api.NewClient(labdir.Dir(lab.Dir)).Open(p.t.Context(), http.MethodPost, "/v1/scenario/start", []byte(`{"name": "swap-fan-unit"}`))
	if err != nil {
		p.t.Fatal(err)
	}
	answer.Close()
	p.sees("#exercise-ticket", "howling")
	p.keys(kb.Enter)
	p.click("#exercise-leave")
	if history := lab.Run("history"); strings.Contains(history, "power off") {
		p.t.Errorf("Enter went to a button of the lab before:\n%s", history)
	}
	p.click("#question-yes")
	p.await("body:not(.exercise)")
}
