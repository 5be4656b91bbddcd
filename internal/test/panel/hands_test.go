package panel

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/test/harness"
)

func TestDraggingHoldingAndZooming(t *testing.T) {
	t.Parallel()
	lab := harness.Up(t, "--clock", "manual")
	lab.Run("unplug", "sw1/line3/8")
	p := open(t, lab)

	p.find("sw1/line3/7")
	for range 2 {
		p.click(`#faces-zoom [data-zoom="in"]`)
	}
	p.until(element(`[data-name="sw1/line3/7"] text`) + ".getBoundingClientRect().height >= 12")
	if !p.holds(fmt.Sprintf(`(({x, y, height}) => document.elementFromPoint(x + 20, y + height / 2).closest(".selected"))(%s.getBoundingClientRect())`, element(".selected"))) {
		t.Error("zooming has lost the selection from view")
	}
	from, to := p.middle(`[data-name="sw1/line3/7"]`), p.middle(`[data-name="sw1/line3/8"]`)
	p.mouse(from, pressed, 1)
	p.mouse(to, moved, 0)
	p.shows("#gesture", "sw1/line3/7 → sw1/line3/8")
	p.shoot("drag")
	p.mouse(to, released, 1)
	p.shows("#outcome", "moved")
	p.clock("#settle")
	if port := harness.JSON[api.PortView](lab, "port", "h55/1"); port.Peer != "sw1/line3/8" || port.State != "Active" {
		t.Errorf("after the drag h55/1 is %s, with the peer %q", port.State, port.Peer)
	}
	p.click(`#faces-zoom [data-zoom="fit"]`)

	host := harness.JSON[api.PortView](lab, "port", "h9/1")
	for typed, found := range map[string]string{host.GUID: "^h9/1$", fmt.Sprint(host.LID): "^h9$"} {
		p.fill("#find input", typed+"\r")
		p.shows("#selected", found)
	}

	p.shows("#facts", "leads to sw1/line1/9")
	p.await(`.selected[data-name="sw1/line1/9"]`)
	lab.Run("unplug", "sw1/line2/1")
	p.act("Move the far end to", "line2/1", "sw1/line1/9: moved.*sw1/line2/1")
	p.await(`.selected[data-name="sw1/line2/1"]`)
	p.tab("map")
	p.shows(`#map [data-name="h25"]`, "no cable to a switch: down")
	p.shoot("adrift")
	p.tab("chassis")

	p.find("sw1/psu2")
	pull := p.middle(`[data-action="Pull"]`)
	p.clickAt(pull, 1)
	p.await(`[data-action="Insert"]`)
	p.clickAt(pull, 2)

	button := p.middle(`[data-draw="button"]`)
	p.mouse(button, pressed, 1)
	drifted := point{button.X + 40, button.Y + 40}
	p.mouse(drifted, moved, 0)
	p.shows("#gesture", `held for (0\.[2-9]|[1-9])`)
	p.mouse(drifted, released, 1)
	p.shows("#outcome", "reset")
	if history := lab.Run("history"); !strings.Contains(history, "pull sw1/psu2") || strings.Contains(history, "insert") {
		t.Errorf("a double click on Pull did\n%s", history)
	}
}

func TestTheConsoleTheEventsAndTheMidplane(t *testing.T) {
	t.Parallel()
	lab := harness.Up(t, "fabric-721", "--clock", "manual")
	lab.Run("fault", "add", "dead-lanes", "sw1/fabric1/chip1/3")
	lab.Run("power", "cycle", "h[100-600]")
	lab.Run("wait")
	p := open(t, lab)
	p.logIn()
	p.find("leaf2")
	p.shows("#screen", "^leaf2 is externally managed")
	p.find("sw1")
	p.shows("#screen", "> +$")
	p.click("#screen")
	p.keys("ort show")
	for _, key := range []string{"a", "f", "b"} {
		run(p.chromium(), chromedp.KeyEvent(key, chromedp.KeyModifiers(chromedp.ModifierCtrl)))
	}
	p.keys("p")
	p.shows("#screen", "> port show")
	p.holds(`document.addEventListener("keyup", () => ` + element(`[aria-controls="events-view"]`) + `.click(), {once: true})`)
	p.keys("\r")
	p.shows("#screen", "line12[^]*> +$")
	p.tab("console")
	p.until(`(e => e.scrollTop > 0 && e.scrollHeight - e.scrollTop - e.clientHeight < 2)(` + element("#screen") + ")")

	p.tab("events")
	p.shows("#event-count", "The newest 1000 are shown")
	if strings.Contains(p.text("#events"), "dead-lanes") {
		t.Error("the fault is among the newest events, so the filter proves nothing")
	}
	p.fill("#event-filter", "DEAD-lanes")
	p.shows("#events", "dead-lanes")

	p.tab("map")
	p.click("#map .midplane.degraded")
	p.shows("#facts", "1X")
	p.shoot("midplane")
	p.tab("timeline")
	p.fill("#snapshot input", "whole\r")
	p.await(`[data-mark="whole"]`)
	lab.Run("unplug", "leaf4/24")
	p.click("#map .trunk.down")
	p.shows("#facts", "leaf4/24")
	p.click(`[data-mark="whole"]`)
	p.shows("#timeline-outcome", "rewound to whole")
	p.until("!" + element("#map .trunk.down"))

	p.tab("tools")
	p.click("#desk .maximise")
	p.choose("#tool select", "reach")
	// The first run is held back until the second has ended.
	p.holds(`(real => { fetch = (url, options) => options.body?.includes("h3")
		? new Promise(go => { window.release = go; }).then(() => real(url, options)) : real(url, options); })(fetch)`)
	p.fill(`#tool [name="arguments"]`, "h1 h3,h4\r")
	p.fill(`#tool [name="arguments"]`, "h1 h2\r")
	p.shows("#tool-output", "1 of 1 pairs")
	p.holds("performance.clearResourceTimings(), release()")
	p.until(`performance.getEntriesByType("resource").some(({name}) => name.endsWith("/tools"))`)
	p.shows("#tool-output", "1 of 1 pairs")
	p.choose("#tool-runs", "reach h1 h3,h4")
	p.shows("#tool-output", "2 of 2 pairs")
	p.choose("#tool-runs", "reach h1 h2")
	p.fill("#tool-filter", "path")
	p.shows("#tool-output", `\[1 of \d+ lines\]\npath`)
	p.until(element("#tool-output") + ".clientWidth > 1200")
	p.shoot("tools")
}
