// Package panel drives the front panel in headless Chromium.
package panel

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/isrsim/isrsim/internal/e2e/harness"
	"github.com/isrsim/isrsim/internal/testenv"
)

func TestMain(m *testing.M) { harness.Main(m) }

// page is the panel in a browser window of a laptop's size.
type page struct {
	t   *testing.T
	ctx context.Context
}

// open shows a lab's panel. A script error, a breach of the content policy or a request to anywhere else fails the test.
func open(t *testing.T, lab *harness.Lab) page {
	t.Helper()
	address := lab.Status().Web
	origin, _, _ := strings.Cut(address, "/?")
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(testenv.Program(t, "chromium")), chromedp.WindowSize(1366, 768), chromedp.WSURLReadTimeout(harness.Patience),
		chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("force-prefers-reduced-motion", true), // without a GPU, turning fans take a whole core
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	ctx, stopBrowser := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	var watchers sync.WaitGroup
	t.Cleanup(func() {
		closeTab()
		stopBrowser()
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
	if err := chromedp.Do(ctx, chromedp.Navigate(address)); err != nil {
		t.Fatal(err)
	}
	p := page{t, ctx}
	p.await("#faces svg")
	return p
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

func run[T any](p page, action chromedp.Action[T]) T {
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
	return run(p, chromedp.Evaluate[bool]("Boolean("+expression+")"))
}

func (p page) await(selector string) {
	p.t.Helper()
	harness.Eventually(p.t, "the page has "+selector, func() bool { return p.holds("document.querySelector(" + quote(selector) + ")") })
}

// shows waits until an element's text matches a pattern.
func (p page) shows(selector, pattern string) {
	p.t.Helper()
	test := fmt.Sprintf("new RegExp(%s).test(document.querySelector(%s)?.textContent)", quote(pattern), quote(selector))
	harness.Eventually(p.t, selector+" shows "+pattern, func() bool { return p.holds(test) })
}

// click uses the mouse, so what is hidden or covered cannot be clicked.
func (p page) click(selector string) {
	p.t.Helper()
	p.await(selector)
	element := "document.querySelector(" + quote(selector) + ")"
	box := run(p, chromedp.Evaluate[map[string]float64](element+`.scrollIntoView({block: "nearest"}), `+element+".getBoundingClientRect().toJSON()"))
	run(p, chromedp.MouseClickXY(box["x"]+box["width"]/2, box["y"]+box["height"]/2))
}

func (p page) keys(keys string) {
	p.t.Helper()
	run(p, chromedp.KeyEvent(keys))
}
