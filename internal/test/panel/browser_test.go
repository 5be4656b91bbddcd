// Package panel drives the front panel in headless Chromium and Firefox.
package panel

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/isrsim/isrsim/internal/test/harness"
	"github.com/isrsim/isrsim/internal/test/testenv"
)

func TestMain(m *testing.M) { harness.Main(m) }

// page is the panel in a browser window of a laptop's size.
type page struct {
	t *testing.T
	browser
}

// browser is what the tests need of one.
type browser interface {
	// evaluate returns an expression's value, which has to be a string.
	evaluate(expression string) string
	// mouse moves to a point, and there presses or lets go. count is the click's number in a double click.
	mouse(at point, does input.DispatchMouseEventType, count int64)
	keys(keys string)
}

const (
	pressed  = input.DispatchMouseEventTypeMousePressed
	released = input.DispatchMouseEventTypeMouseReleased
	moved    = input.DispatchMouseEventTypeMouseMoved
)

type point struct{ X, Y float64 }

type chromium struct {
	t   *testing.T
	ctx context.Context
}

var (
	shots    = flag.String("shots", "", "save screenshots in this `folder`")
	patience = flag.Duration("patience", harness.Patience, "how long to wait for the page")
)

// browsers lets one run at a time, since each takes a core.
var browsers sync.Mutex

func takeTurn(t *testing.T) {
	browsers.Lock()
	t.Cleanup(browsers.Unlock)
}

// shared is one Chromium for as long as a test uses it or waits for its turn, since a start takes seconds.
var shared struct {
	sync.Mutex
	users int
	ctx   context.Context
	stop  context.CancelFunc
}

func useChromium(t *testing.T) context.Context {
	t.Helper()
	program := testenv.Program(t, "chromium")
	shared.Lock()
	defer shared.Unlock()
	shared.users++
	t.Cleanup(func() {
		shared.Lock()
		defer shared.Unlock()
		shared.users--
		if shared.users == 0 {
			shared.stop()
		}
	})
	if shared.users > 1 {
		return shared.ctx
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(program), chromedp.WindowSize(1366, 768), chromedp.WSURLReadTimeout(harness.Patience),
		chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("force-prefers-reduced-motion", true), // without a GPU, turning fans take a whole core
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, closeBrowser := chromedp.NewContext(allocator)
	shared.ctx, shared.stop = ctx, func() {
		closeBrowser()
		stop()
	}
	if err := chromedp.Do(ctx, chromedp.Navigate("about:blank")); err != nil {
		t.Fatal(err)
	}
	return ctx
}

// open shows a lab's panel. A script error, a breach of the content policy or a request to anywhere else fails the test.
func open(t *testing.T, lab *harness.Lab) page {
	t.Helper()
	p := visit(t, lab.Status().Web)
	p.await("#faces svg")
	return p
}

func visit(t *testing.T, address string) page {
	t.Helper()
	running := useChromium(t)
	takeTurn(t)
	origin := strings.Join(strings.Split(address, "/")[:3], "/")
	ctx, closeTab := chromedp.NewContext(running)
	var watchers sync.WaitGroup
	t.Cleanup(func() {
		closeTab()
		watchers.Wait()
	})
	watch(ctx, &watchers, runtime.ExceptionThrown, func(e runtime.EventExceptionThrown) { t.Errorf("script error: %+v", e.ExceptionDetails.Exception) })
	watch(ctx, &watchers, log.EntryAdded, func(e log.EventEntryAdded) {
		if e.Entry.Source == "security" {
			t.Error(e.Entry.Text)
		}
	})
	watch(ctx, &watchers, network.RequestWillBeSent, func(e network.EventRequestWillBeSent) {
		if url := e.Request.URL; !strings.HasPrefix(url, origin+"/") && !strings.HasPrefix(url, "data:") {
			t.Error("the page asked for", url)
		}
	})
	if err := chromedp.Do(ctx, chromedp.EmulateViewport(1366, 768), chromedp.Navigate(address)); err != nil {
		t.Fatal(err)
	}
	return page{t, chromium{t, ctx}}
}

func watch[E any](ctx context.Context, watchers *sync.WaitGroup, kind cdp.Event[E], each func(E)) {
	events := chromedp.Events(ctx, kind)
	watchers.Go(func() {
		for event, err := range events {
			if err != nil {
				return
			}
			each(event)
		}
	})
}

func run[T any](p chromium, action chromedp.Action[T]) T {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, harness.Patience)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	if err != nil {
		p.t.Fatal(err)
	}
	return result
}

func quote(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}

func (p page) holds(expression string) bool {
	p.t.Helper()
	return p.evaluate("String(Boolean("+expression+"))") == "true"
}

func element(selector string) string { return "document.querySelector(" + quote(selector) + ")" }

func (p page) text(selector string) string {
	p.t.Helper()
	return p.evaluate(element(selector) + `?.textContent ?? ""`)
}

// until waits for an expression to hold, and says what the page shows if it never does.
func (p page) until(expression string) {
	p.t.Helper()
	for deadline := time.Now().Add(*patience); !p.holds(expression); time.Sleep(30 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.shoot("failed-" + filepath.Base(p.t.Name()))
			p.t.Fatalf("gave up waiting until %s, with\n%.6000s", expression, p.evaluate(`[...document.querySelectorAll("#offline, #outcome, #message, aside")].map(e => e.innerText).join("\n") || document.body.innerText`))
		}
	}
}

func (p page) await(selector string) {
	p.t.Helper()
	p.until(element(selector))
}

// shows waits until an element's text matches a pattern.
func (p page) shows(selector, pattern string) {
	p.t.Helper()
	p.until(fmt.Sprintf("new RegExp(%s).test(%s?.textContent)", quote(pattern), element(selector)))
}

// middle waits until an element is on show, and says where.
func (p page) middle(selector string) (at point) {
	p.t.Helper()
	p.until(element(selector) + "?.getBoundingClientRect().width")
	where := p.evaluate(`(e => {
		e.scrollIntoView({block: "nearest"});
		const {x, y, width, height} = e.getBoundingClientRect();
		return JSON.stringify({X: x + width / 2, Y: y + height / 2});
	})(` + element(selector) + ")")
	if err := json.Unmarshal([]byte(where), &at); err != nil {
		p.t.Fatal(err)
	}
	return at
}

// click uses the mouse, so what is hidden or covered cannot be clicked.
func (p page) click(selector string) {
	p.t.Helper()
	p.clickAt(p.middle(selector), 1)
}

func (p page) clickAt(at point, count int64) {
	p.t.Helper()
	p.mouse(at, pressed, count)
	p.mouse(at, released, count)
}

// fill types over what a field holds.
func (p page) fill(selector, keys string) {
	p.t.Helper()
	p.click(selector)
	p.holds(element(selector) + ".select()")
	p.keys(keys)
}

// choose picks from a list, whose pop-up a headless browser does not draw.
func (p page) choose(selector, value string) {
	p.t.Helper()
	p.until(fmt.Sprintf("[...%s.options].some(o => o.value === %s)", element(selector), quote(value)))
	p.holds(fmt.Sprintf(`(e => { e.value = %s; e.dispatchEvent(new Event("change")); })(%s)`, quote(value), element(selector)))
}

func (p page) tab(name string) {
	p.t.Helper()
	p.click(`[aria-controls="` + name + `-view"]`)
}

// find selects something by its name.
func (p page) find(name string) {
	p.t.Helper()
	p.fill("#find input", name+"\r")
	p.shows("#selected", "^"+name+"$")
}

func (p page) logIn() {
	p.t.Helper()
	p.logInAs("admin", "123456")
}

func (p page) logInAs(user, password string) {
	p.t.Helper()
	p.tab("console")
	p.click("#screen")
	p.shows("#screen", "login: +$")
	p.keys(user + "\r")
	p.shows("#screen", "Password: +$")
	p.keys(password + "\r")
	p.shows("#screen", "> +$")
}

func (p page) reload() {
	p.t.Helper()
	run(p.chromium(), chromedp.Reload())
	p.await("#faces svg")
}

func (p page) goTo(address string) {
	p.t.Helper()
	run(p.chromium(), chromedp.Navigate(address))
}

func (p page) shoot(name string) {
	p.t.Helper()
	if c, is := p.browser.(chromium); is && *shots != "" {
		if err := os.WriteFile(filepath.Join(*shots, name+".png"), run(c, chromedp.CaptureScreenshot()), 0o600); err != nil {
			p.t.Error(err)
		}
	}
}

func (c chromium) evaluate(expression string) string {
	c.t.Helper()
	return run(c, chromedp.Evaluate[string](expression))
}

func (c chromium) mouse(at point, does input.DispatchMouseEventType, count int64) {
	c.t.Helper()
	run(c, chromedp.MouseEvent(does, at.X, at.Y, chromedp.ButtonLeft, chromedp.ClickCount(int(count))))
}

func (c chromium) keys(keys string) {
	c.t.Helper()
	run(c, chromedp.KeyEvent(keys))
}

// chromium returns the page's browser, for what only that one can be told.
func (p page) chromium() chromium {
	p.t.Helper()
	browser, is := p.browser.(chromium)
	if !is {
		p.t.Fatal("this step needs Chromium")
	}
	return browser
}

// quietPort returns a free port from first on. No lab takes it by default, and the system does not hand it out, so
// it stays free while the test's own lab is down. On the default port, the page might meet another test's lab then.
func quietPort(t *testing.T, first int) string {
	t.Helper()
	for port := first; port < first+50; port++ {
		if free, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(port)); err == nil {
			free.Close()
			return strconv.Itoa(port)
		}
	}
	t.Fatal("no free port")
	return ""
}
