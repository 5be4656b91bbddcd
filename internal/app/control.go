package app

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"net"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/isrsim/isrsim/internal/base/labdir/labsocket"
	"github.com/isrsim/isrsim/internal/base/wholefile"
	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/files/record"
	"github.com/isrsim/isrsim/internal/sim/loop"
)

const (
	headerTimeout = 10 * time.Second
	idleTimeout   = 2 * time.Minute
	// shutdownGrace is how long the last answers, such as the one to `down`, get to leave.
	shutdownGrace = time.Second
)

// serveControl offers the control API on the lab's Unix socket, and the panel.
func (a *App) serveControl() error {
	if err := a.servePanel(); err != nil {
		return err
	}
	r := a.current
	r.server.Web = a.web
	go r.server.Prepare() // beside the boot, after which up asks for the status
	local, err := labsocket.Listen(a.options.Dir, api.SocketName)
	if err != nil {
		return err
	}
	a.serveHTTP(r.booted, local, a.handOn(func(r *run) http.Handler { return r.server }))
	return nil
}

// servePanel offers the panel and the control API on TCP, with a token. A seat's are served by its class.
func (a *App) servePanel() error {
	if a.options.Seat.isSet() {
		a.web = a.options.Seat.Web
		return nil
	}
	token, err := a.token()
	if err != nil {
		return err
	}
	a.site, err = a.listenForPanel()
	if err != nil {
		return err
	}
	a.closers.add(func() { a.site.Close() })
	a.web = "http://" + reachable(a.site.Addr()) + "/?token=" + token
	// A panel that saw an exercise's setup would give the cause away.
	a.serveHTTP(a.current.ready, a.site, api.Guard(token, a.Panel()))
	return nil
}

// handOn gives each request to the present run, with which its context ends, unless it is a stream that
// follows the lab to the next. During a rewind requests wait.
func (a *App) handOn(handler func(*run) http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if catchingUp := a.replaying.Load(); catchingUp != nil && request.URL.Path == api.ReplayPath {
			w.Header().Set("Content-Type", "application/json")
			_ = json.NewEncoder(w).Encode(api.ReplayProgress{Progress: catchingUp.describeReplay()})
			return
		}
		r := a.running()
		if r.server == nil || r.ctx.Err() != nil && a.ctx.Err() == nil {
			api.Refuse(w, loop.ErrStopped)
			return
		}
		ctx, cancel := context.WithCancel(request.Context())
		defer cancel()
		lifetime := r.ctx
		if api.OutlastsRewind(request) {
			lifetime = a.ctx
		}
		defer context.AfterFunc(lifetime, cancel)()
		if request.Method != http.MethodGet {
			w = afterSync{w, a.recording}
		}
		handler(r).ServeHTTP(w, request.WithContext(ctx))
	})
}

// afterSync answers a request only when what it has done is on the disk. The lab does not wait for that.
type afterSync struct {
	http.ResponseWriter
	recording *record.Recording
}

func (w afterSync) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w afterSync) WriteHeader(status int) {
	_ = w.recording.Sync() // the lab itself tells of a full disk
	w.ResponseWriter.WriteHeader(status)
}

func (w afterSync) Write(data []byte) (int, error) {
	_ = w.recording.Sync()
	return w.ResponseWriter.Write(data)
}

func (a *App) listenForPanel() (net.Listener, error) {
	if a.options.inherited != nil {
		return net.FileListener(a.options.inherited)
	}
	asked, err := askedAddress(a.options.Spec.Listen.Web)
	if err != nil {
		return nil, err
	}
	return bind(a, webService, 0, asked, tcp)
}

// token is kept in the folder, so that an open panel still works after a restart.
func (a *App) token() (string, error) {
	path, fresh := a.options.Dir.Path("token"), rand.Text()
	if kept, err := os.ReadFile(path); err == nil && len(strings.TrimSpace(string(kept))) == len(fresh) {
		return strings.TrimSpace(string(kept)), nil
	}
	return fresh, wholefile.Write(path, []byte(fresh+"\n"), 0o600)
}

// serveHTTP answers from a stage of the start on; early callers wait in the listener's queue.
func (a *App) serveHTTP(stage <-chan struct{}, listener net.Listener, handler http.Handler) {
	server := &http.Server{
		Handler: handler, ReadHeaderTimeout: headerTimeout, IdleTimeout: idleTimeout,
		BaseContext: func(net.Listener) context.Context { return a.ctx },
	}
	a.current.after(stage, func() { _ = server.Serve(listener) }) // ends when the server is closed
	a.closers.add(func() {
		ctx, cancel := context.WithTimeout(context.Background(), shutdownGrace)
		defer cancel()
		_ = server.Shutdown(ctx)
		server.Close()
		listener.Close()
	})
}
