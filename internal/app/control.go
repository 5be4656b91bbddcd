package app

import (
	"context"
	"crypto/rand"
	"net"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/isrsim/isrsim/internal/api"
	"github.com/isrsim/isrsim/internal/labdir/labsocket"
	"github.com/isrsim/isrsim/internal/web"
	"github.com/isrsim/isrsim/internal/wholefile"
)

const (
	headerTimeout = 10 * time.Second
	idleTimeout   = 2 * time.Minute
	// farewell is how long the last answers, such as the one to `down`, get to leave.
	farewell = time.Second
)

// serveControl offers the control API on the lab's Unix socket, and with a token on TCP.
func (a *App) serveControl() error {
	token, err := a.token()
	if err != nil {
		return err
	}
	if a.site, err = a.listenForPanel(); err != nil {
		return err
	}
	a.server.Web = "http://" + reachable(a.site.Addr()) + "/?token=" + token
	// A panel that saw an exercise's setup would give the cause away.
	a.serveHTTP(a.ready, a.site, api.Guard(token, web.Handler(a.server, a.options.Dir)))

	local, err := labsocket.Listen(a.options.Dir, api.SocketName)
	if err != nil {
		return err
	}
	a.serveHTTP(a.booted, local, a.server)
	return nil
}

func (a *App) listenForPanel() (net.Listener, error) {
	if a.options.inherited != nil {
		return net.FileListener(a.options.inherited)
	}
	asked, err := askedAddress(a.options.Spec.Listen.Web)
	if err != nil {
		return nil, err
	}
	return a.listenTCP(webService, 0, asked)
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
	a.after(stage, func() { _ = server.Serve(listener) }) // ends when the server is closed
	a.onClose(func() {
		ctx, cancel := context.WithTimeout(context.Background(), farewell)
		defer cancel()
		_ = server.Shutdown(ctx)
		server.Close()
		listener.Close()
	})
}
