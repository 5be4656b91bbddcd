package panel

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/isrsim/isrsim/internal/test/harness"
	"github.com/isrsim/isrsim/internal/test/testenv"
)

func TestABoardSwapByClicking(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "iblinkinfo")
	lab := harness.Up(t, "--clock", "manual")
	p := open(t, lab)
	p.shows("#summary", "288 of 288")
	if !p.holds("document.documentElement.scrollHeight <= innerHeight && document.documentElement.scrollWidth <= innerWidth") {
		t.Error("the page does not fit the window")
	}
	p.click(`[data-clock="10x"]`)
	p.click(`[data-name="sw1/line3/latch"]`)
	p.await(`[data-led="sw1/line3/hot-swap"][data-state="on"][data-color="blue"]`)
	p.click(`[data-action="Pull"]`)
	p.shows("#summary", "264 of 288")
	p.shows(`[data-name="sw1/line3"]`, "line3: empty")

	p.click("#screen")
	p.shows("#screen", "login: ")
	p.keys("admin\r")
	p.shows("#screen", "Password: ")
	p.keys("123456\r")
	p.shows("#screen", "ISR9288-....> ")
	p.keys("rear show\r")
	p.shows("#screen", `line3 .*empty`)

	p.click(`[data-action="Insert"]`)
	p.await(`[data-led="sw1/line3/24/logical"][data-state="on"]`)
	p.shows("#summary", "288 of 288")
	p.click("#screen")
	p.keys(kb.ArrowUp + "\r")
	p.shows("#screen", `line3 .*empty[^]*line3 .*running`)
	p.keys("event-log show\r")
	p.shows("#screen", "older events")
	if !p.holds(`(({scrollWidth, clientWidth}) => scrollWidth <= clientWidth)(document.querySelector("#screen"))`) {
		t.Error("the console does not wrap its long lines")
	}
	if events := lab.Run("events"); !strings.Contains(events, "sLB-24 removed") || strings.Contains(events, "without waiting") {
		t.Errorf("want a clean removal in:\n%s", events)
	}

	p.click(`[data-name="sw1/line3/7"]`)
	p.shows("#facts", "h55/1.*physical LED● on, green.*Active, LinkUp")
	p.click("#facts button")
	p.shows("#selected", "^h55/1$")
	p.click("#selected button")
	p.await(`[data-action="Replace adapter"]`)
	p.await(`[data-action="Unplug"]`)
	p.click(`[aria-controls="events-view"]`)
	p.shows("#events", "ready for extraction")
	p.click(`[aria-controls="tools-view"]`)
	p.await("#tool option")
	p.click(`#tool [name="arguments"]`)
	p.keys("-H\r")
	p.shows("#tool-output", `Ca.*"h55 `)
	p.keys(" /etc/passwd\r")
	p.shows("#tool-output", "does not pass")
	p.click(`[aria-controls="charts-view"]`)
	p.shows("#charts-view", `shutdown \d+[^]*line: \d+[^]*sFU-8: \d+[^]*load: \d+`)
	p.shows("#charts-view .happened", "sw1/line3")
	p.shoot("charts")
}

func TestKeyboardAloneAndARestart(t *testing.T) {
	t.Parallel()
	lab := harness.Up(t, "isr9024d-m", "--clock", "manual", "--web-port", quietPort(t, 24250))
	p := open(t, lab)
	for presses := 0; !p.holds(`document.activeElement.dataset.name === "sw1/psu1"`); presses++ {
		if presses > 40 {
			t.Fatal("Tab does not reach the drawing")
		}
		p.keys(kb.Tab)
	}
	p.keys(kb.ArrowRight + kb.Enter)
	p.shows("#selected", "^sw1/fan$")
	p.await(`[data-action="Pull"]`)
	for presses := 0; !p.holds(`document.activeElement.dataset.action === "Pull"`); presses++ {
		if presses > 10 {
			t.Fatal("Tab does not reach the actions")
		}
		p.keys(kb.Tab)
	}
	p.keys(kb.Enter)
	p.shows("#summary", "alarms: 1")
	p.find("h1")
	p.click("#alarms")
	p.shows("#facts", "fan unit is missing: sw1/fan")
	p.await(`[data-led="sw1/ps"][data-state="blink"]`)

	// A name from an alarm or an event leads to its part.
	for name, shown := range map[string]string{"sw1/psu2/output": "PSU-9024", "sw1/chip1": "Voltaire ISR 9024D-M"} {
		p.holds(`document.querySelector("#find input").value = ""`)
		p.click("#find input")
		p.keys(name + kb.Enter)
		p.shows("#facts", shown)
	}

	lab.Run("down")
	p.await("#offline:not([hidden])")
	lab.Run("up", "--detach", "isr9096")
	p.shows("#summary", "96 of 96")
	p.await(`[data-name="sw1/line4/24"]`)
	p.await("#offline[hidden]")
}

func TestTheMapOfALargeFabric(t *testing.T) {
	t.Parallel()
	lab := harness.Up(t, "fabric-721", "--clock", "manual")
	lab.Run("power", "off", "h600")
	p := open(t, lab)
	p.click(`[aria-controls="map-view"]`)
	p.await(`#map-view [data-name="h600"] .down`)
	if !p.holds(`document.querySelectorAll("#map-view .mark.active").length === 652 && document.querySelectorAll("#map-view .node").length === 33`) {
		t.Error("want 33 chassis and 652 Active hosts")
	}
	p.click(`#map-view [data-name="h600"]`)
	p.shows("#selected", "^h600$")
	p.await(`#map .selected[data-name="h600"]`)
	p.shoot("map")
	p.click(`[data-action="Power on"]`)
	p.shows("#outcome", "h600")
	p.click("#advance")
	p.await(`#map-view [data-name="h600"] .active`)
}

func TestMarkupFromUsersStaysText(t *testing.T) {
	t.Parallel()
	const markup = `<img src=x onerror=alert(1)>`
	lab := harness.New(t)
	profile := filepath.Join(lab.Dir, "odd.yaml")
	if err := os.WriteFile(profile, []byte("format: 1\nchassis: [{model: odd, like: isr9024, title: '"+markup+"', product: '<img src=x'}]\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	lab.Run("up", "--detach", "--profile", profile, "odd")
	p := open(t, lab)
	p.shows("#facts", "<img src=x")
	p.shows("#faces", "<img src=x")
	p.click("#find input")
	p.keys(markup + "\r")
	p.shows("#outcome", "there is no.*<img src=x")
	if p.holds(`document.querySelector("img")`) {
		t.Error("markup became an element")
	}
}

func TestRequestsWithoutTheTokenAreRefused(t *testing.T) {
	t.Parallel()
	origin, _, _ := strings.Cut(harness.Up(t, "isr9024-m").Status().Web, "/?")
	for _, path := range []string{"/", "/index.html", "/?token=guess", "/panel/faces", "/panel/map", "/panel/live", "/panel/events", "/panel/tools", "/v1/console", "/v1/status", "/metrics", "/assets/../v1/status", "/assets/%2e%2e/v1/status"} {
		answer, err := http.Get(origin + path)
		if err != nil {
			t.Fatal(err)
		}
		answer.Body.Close()
		if answer.StatusCode != http.StatusUnauthorized {
			t.Errorf("%s: %s", path, answer.Status)
		}
	}
}
