package panel

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/isrsim/isrsim/internal/test/harness"
	"github.com/isrsim/isrsim/internal/test/testenv"
)

// firefoxSettings keep it from looking up any name, and the fans from turning.
const firefoxSettings = `user_pref("network.dns.disabled", true);
user_pref("network.proxy.type", 0);
user_pref("network.trr.mode", 5);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
user_pref("ui.prefersReducedMotion", 1);
`

// firefox is driven by WebDriver BiDi.
type firefox struct {
	t      *testing.T
	socket *websocket.Conn
	window string
}

func openInFirefox(t *testing.T, lab *harness.Lab) page {
	t.Helper()
	program, profile := testenv.Program(t, "firefox-esr"), t.TempDir()
	takeTurn(t)
	if err := os.WriteFile(filepath.Join(profile, "user.js"), []byte(firefoxSettings), 0o600); err != nil {
		t.Fatal(err)
	}
	process := exec.Command(program, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0", "about:blank")
	process.Env, process.SysProcAttr = append(os.Environ(), "HOME="+profile), &syscall.SysProcAttr{Setpgid: true}
	if err := process.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = syscall.Kill(-process.Process.Pid, syscall.SIGKILL)
		_ = process.Wait()
	})
	var server struct {
		Port int `json:"ws_port"`
	}
	harness.Eventually(t, "Firefox listens", func() bool {
		written, _ := os.ReadFile(filepath.Join(profile, "WebDriverBiDiServer.json"))
		return json.Unmarshal(written, &server) == nil
	})
	socket, _, err := websocket.Dial(t.Context(), fmt.Sprintf("ws://127.0.0.1:%d/session", server.Port), nil) //nolint:bodyclose // Dial closes it
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = socket.CloseNow() })
	socket.SetReadLimit(1 << 20)
	f := &firefox{t: t, socket: socket}
	f.call("session.new", `{"capabilities": {}}`)
	f.window = quote(f.call("browsingContext.getTree", `{}`).Contexts[0].Context)
	f.call("browsingContext.setViewport", `{"context": `+f.window+`, "viewport": {"width": 1366, "height": 768}}`)
	f.call("browsingContext.navigate", `{"context": `+f.window+`, "wait": "complete", "url": `+quote(lab.Status().Web)+`}`)
	p := page{t, f}
	p.await("#faces svg")
	return p
}

type bidiResult struct {
	Contexts         []struct{ Context string }
	Result           struct{ Value string }
	ExceptionDetails *struct{ Text string }
}

// call has one command under way at a time, and subscribes to no events.
func (f *firefox) call(method, parameters string) bidiResult {
	f.t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), harness.Patience)
	defer cancel()
	var answer struct {
		Message string
		Result  bidiResult
	}
	err := f.socket.Write(ctx, websocket.MessageText, fmt.Appendf(nil, `{"id": 1, "method": %q, "params": %s}`, method, parameters))
	if err == nil {
		err = wsjson.Read(ctx, f.socket, &answer)
	}
	if err != nil || answer.Message != "" || answer.Result.ExceptionDetails != nil {
		f.t.Fatalf("%s %s: %v %s %v", method, parameters, err, answer.Message, answer.Result.ExceptionDetails)
	}
	return answer.Result
}

func (f *firefox) evaluate(expression string) string {
	f.t.Helper()
	return f.call("script.evaluate", `{"target": {"context": `+f.window+`}, "awaitPromise": false, "expression": `+quote(expression)+`}`).Result.Value
}

func (f *firefox) perform(device string, actions ...string) {
	f.t.Helper()
	f.call("input.performActions", fmt.Sprintf(`{"context": %s, "actions": [{"type": %q, "id": %[2]q, "actions": [%s]}]}`, f.window, device, strings.Join(actions, ",")))
}

// mouse leaves the counting of clicks to Firefox.
func (f *firefox) mouse(at point, does input.DispatchMouseEventType, _ int64) {
	f.t.Helper()
	switch move := fmt.Sprintf(`{"type": "pointerMove", "x": %v, "y": %v}`, math.Round(at.X), math.Round(at.Y)); does {
	case pressed:
		f.perform("pointer", move, `{"type": "pointerDown", "button": 0}`)
	case released:
		f.perform("pointer", `{"type": "pointerUp", "button": 0}`)
	default:
		f.perform("pointer", move)
	}
}

func (f *firefox) keys(keys string) {
	f.t.Helper()
	const enter = "\uE006"
	var actions []string
	for _, key := range strings.ReplaceAll(keys, "\r", enter) {
		actions = append(actions, `{"type": "keyDown", "value": `+quote(string(key))+`}`, `{"type": "keyUp", "value": `+quote(string(key))+`}`)
	}
	f.perform("key", actions...)
}
