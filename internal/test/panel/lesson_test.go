package panel

import (
	"flag"
	"testing"
	"time"

	"github.com/isrsim/isrsim/internal/base/labdir"
	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/test/harness"
)

var inFirefox = flag.Bool("firefox", false, "take the first lesson in firefox-esr too")

func TestTheFirstLesson(t *testing.T) {
	t.Parallel()
	lab := harness.Up(t)
	takeFirstLesson(open(t, lab), lab)
}

func TestTheFirstLessonInFirefox(t *testing.T) {
	if !*inFirefox {
		t.Skip("needs -firefox")
	}
	lab := harness.Up(t)
	takeFirstLesson(openInFirefox(t, lab), lab)
}

func takeFirstLesson(p page, lab *harness.Lab) {
	p.shows("#summary", "288 of 288")
	p.logIn()
	p.keys("?")
	p.keys("sm-info show\r")
	p.shows("#screen", "state += master")
	p.click(`[data-name="sw1/line3/latch"]`)
	p.await(`[data-led="sw1/line3/hot-swap"][data-state="on"]`)
	p.shows("#summary", "264 of 288")
	p.shoot("lesson")
	p.click(`[data-action="Pull"]`)
	p.shows(`[data-name="sw1/line3"]`, "line3: empty")

	// The clock moves in steps shorter than the time between green and amber, so that the machine's speed does not count.
	p.click(`[data-clock="0.1x"]`)
	p.await(`[data-clock="0.1x"][aria-pressed="true"]`)
	p.click(`[data-clock="manual"]`)
	p.await(`[data-clock="manual"][aria-pressed="true"]`)
	p.click(`[data-action="Insert"]`)
	const green, amber = `[data-led="sw1/line3/7/physical"]`, `[data-led="sw1/line3/7/logical"]`
	p.await(green + `[data-state="off"]`)
	stepUntilLinked(p.t, lab, "sw1/line3/7")
	p.await(green + `[data-state="on"]`)
	p.await(amber + `[data-state="off"]`)
	p.click(`[data-clock="0.1x"]`)
	p.await(amber + `[data-state="on"]`)

	p.tab("exercise")
	p.start("swap-fan-unit", "1")
	p.shows("#exercise-ticket", "howling")
}

func stepUntilLinked(t *testing.T, lab *harness.Lab, port string) {
	t.Helper()
	client := api.NewClient(labdir.Dir(lab.Dir))
	for range 1000 {
		if seen, err := api.Port.Call(t.Context(), client, api.PortRequest{Target: port}); err != nil || seen.Peer != "" {
			return
		}
		if _, err := api.Advance.Call(t.Context(), client, api.AdvanceRequest{By: api.Duration(50 * time.Millisecond)}); err != nil {
			t.Fatal(err)
		}
	}
}
