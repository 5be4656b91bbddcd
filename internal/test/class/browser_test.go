package class

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/coder/websocket"

	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/test/harness"
	"github.com/isrsim/isrsim/internal/test/testenv"
	"github.com/isrsim/isrsim/internal/verdict/scenario"
)

var screenshot = flag.String("screenshot", "", "write a picture of the instructor's page to this file")

// browser has a window of a laptop's size.
type browser struct {
	t   *testing.T
	ctx context.Context
}

func openBrowser(t *testing.T) browser {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(testenv.Program(t, "chromium")), chromedp.WindowSize(1366, 768), chromedp.WSURLReadTimeout(harness.Patience),
		chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("force-prefers-reduced-motion", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	ctx, stop := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stop)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)
	return browser{t, ctx}
}

func (b browser) visit(address string) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, chromedp.Navigate(address)); err != nil {
		b.t.Fatal(err)
	}
}

func run[T any](b browser, action chromedp.Action[T]) T {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, harness.Patience)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	if err != nil {
		b.t.Fatal(err)
	}
	return result
}

func quote(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}

func find(selector string) string { return "document.querySelector(" + quote(selector) + ")" }

func (b browser) shows(selector, text string) {
	b.t.Helper()
	test := fmt.Sprintf("Boolean(%s?.textContent.includes(%s))", find(selector), quote(text))
	harness.Eventually(b.t, selector+" shows "+text, func() bool { return run(b, chromedp.Evaluate[bool](test)) })
}

// click uses the mouse, so what is hidden or covered cannot be clicked.
func (b browser) click(selector string) {
	b.t.Helper()
	b.shows(selector, "")
	box := run(b, chromedp.Evaluate[map[string]float64](find(selector)+`.scrollIntoView({block: "nearest"}), `+find(selector)+".getBoundingClientRect().toJSON()"))
	run(b, chromedp.MouseClickXY(box["x"]+box["width"]/2, box["y"]+box["height"]/2))
}

// choose types the start of an option into a list.
func (b browser) choose(selector, option string) {
	b.t.Helper()
	b.shows(selector, option)
	run(b, chromedp.Evaluate[bool](find(selector)+".focus(), true"))
	run(b, chromedp.KeyEvent(option))
}

func TestAClassOfThreeFromRosterToCSV(t *testing.T) {
	t.Parallel()
	b := openBrowser(t)
	const markup = "<img src=x onerror=alert(1)>"
	r := startClass(t, 23500, write(t, "roster.txt", "Ada Quill\n"+markup+"\n@Cy\n"), "--lab", "isr9024d-m")
	ada, cy := r.Seats[0], r.Seats[2]
	row := func(number int) string { return fmt.Sprintf("#seats tr:nth-child(%d) ", number) }

	b.visit(r.Instructor)
	b.shows(row(2)+".name", markup)
	b.choose("#exercise", "first-login")
	b.click("#assign")
	b.shows("#message", "first-login has started at 3 of 3 seats")
	b.shows(row(3)+".exercise", "first-login")
	b.click(row(3) + "input")
	b.choose("#exercise", "narrow-link")
	b.click("#assign")
	b.click("#question-yes")
	b.shows(row(3)+".exercise", "narrow-link")
	do[scenario.Ticket](t, cy, "POST /v1/scenario/hint", "")
	do[api.Done](t, cy, "POST /v1/pull", `{"target": "sw1/fabric4"}`)
	b.shows(row(3)+".hints", "1")
	b.shows(row(3)+".practice", "surprise removal")

	socket, _, err := websocket.Dial(t.Context(), ada.API+"/v1/console?token="+ada.Token, nil) //nolint:bodyclose // Dial closes it
	if err != nil {
		t.Fatal(err)
	}
	console := websocket.NetConn(t.Context(), socket, websocket.MessageBinary)
	defer console.Close()
	go func() { _, _ = io.Copy(io.Discard, console) }()
	b.click(row(1) + ".name button")
	for _, step := range [][2]string{{"login:", "admin"}, {"assword:", "123456"}, {">", "version show"}} {
		b.shows("#console", step[0])
		fmt.Fprint(console, step[1]+"\r")
	}
	b.shows("#console", "> version show\n")

	exercise, err := scenario.Open("first-login", do[scenario.Ticket](t, ada, "GET /v1/scenario", "").Seed)
	if err != nil {
		t.Fatal(err)
	}
	lines, _ := json.Marshal(api.CLIRequest{Lines: exercise.Solution()[1].CLI})
	do[api.CLIResult](t, ada, "POST /v1/cli", string(lines))
	do[scenario.Grade](t, ada, "POST /v1/scenario/check", "")
	b.shows("#history", "default-gw")
	b.shows(row(1)+".result", "passed, 100")
	b.shows(row(1)+".goals", "15 of 15")

	b.choose("#kind", "dead-lanes")
	b.click("#target")
	run(b, chromedp.KeyEvent("h5/1"))
	b.click("#plant")
	b.shows("#message", "Ada Quill: added dead-lanes to h5/1")
	b.shows("#planted", "dead-lanes at h5/1")
	if *screenshot != "" {
		if err := os.WriteFile(*screenshot, run(b, chromedp.CaptureScreenshot()), 0o600); err != nil {
			t.Error(err)
		}
	}
	_, exported := ask(t, run(b, chromedp.Evaluate[string](find("#export")+".href")), r.instructorToken(), "GET ", "")
	harness.Contains(t, exported, "\nAda Quill,first-login,", ",true,100,0,false,true,15,15,", "\n'@Cy,narrow-link,")

	b.click("#planted button")
	b.shows("#message", "took dead-lanes at h5/1 back")

	// The page stays open while the roster changes.
	r.Run("class", "stop")
	r.Run("class", "start", "--detach", write(t, "later.txt", "Ada Quill\n@Cy\n"))
	b.shows(row(2)+".name", "@Cy")
	b.click(row(2) + "input")
	b.shows("#assign", "Assign to all")
	b.choose("#exercise", "plain-lab")
	b.click("#assign")
	b.click("#question-yes")
	b.shows("#message", "at 2 of 2 seats")

	b.visit(ada.Web)
	b.shows("h1", "Ada Quill: isr9024d-m")
	b.click("#stage .maximise")
	r.Run("class", "assign", "reading-leds", "Ada Quill")
	b.shows("#assigned[open]", "Reading the LEDs")
	b.click("#assigned button")
	b.shows("#exercise-ticket:focus", "assigned")
	do[api.Done](t, ada, "POST /v1/unplug", `{"target": "sw1/line1/[1-24]"}`)
	do[api.LabStatus](t, ada, "POST /v1/advance", `{"by": "20s"}`)
	for port := 1; port <= 24; port++ {
		ask(t, ada.API, ada.Token, "POST /v1/plug", fmt.Sprintf(`{"target": "sw1/line1/%d"}`, port))
	}
	do[api.LabStatus](t, ada, "POST /v1/advance", `{"by": "20s"}`)
	do[scenario.Walkthrough](t, r.asInstructor(ada), "POST /v1/scenario/solve", "")
	b.click("#desk .maximise")
	b.click("#exercise-check")
	b.shows("table.outage", "unplug 'sw1/line1/[1-24]'")
	if *screenshot != "" {
		if err := os.WriteFile(strings.Replace(*screenshot, ".png", "-debrief.png", 1), run(b, chromedp.CaptureScreenshot()), 0o600); err != nil {
			t.Error(err)
		}
	}
	b.shows("#exercise-ticket", "seed")
	if !run(b, chromedp.Evaluate[bool](find("#exercise-solve")+".hidden")) {
		t.Error("a trainee is offered the solution")
	}
	b.click("#exercise-leave")
	b.shows("h1", "Ada Quill: isr9024d-m")
	b.visit(strings.Replace(cy.Web, cy.Token, ada.Token, 1))
	b.shows("body", "is not the one for this address")
}
