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
	asked, err := askedAddress(a.options.Spec.Listen.Web)
	if err != nil {
		return err
	}
	site, err := a.listenTCP(webService, 0, asked)
	if err != nil {
		return err
	}
	a.site = site.Addr().String()
	a.server.Web = "http://" + reachable(site.Addr()) + "/?token=" + token
	a.serveHTTP(site, api.Guard(token, web.Handler(a.server, a.options.Dir)))

	local, err := labsocket.Listen(a.options.Dir, api.SocketName)
	if err != nil {
		return err
	}
	a.serveHTTP(local, a.server)
	return nil
}

// token is kept in the folder, so that an open panel still works after a restart.
func (a *App) token() (string, error) {
	path, fresh := a.options.Dir.Path("token"), rand.Text()
	if kept, err := os.ReadFile(path); err == nil && len(strings.TrimSpace(string(kept))) == len(fresh) {
		return strings.TrimSpace(string(kept)), nil
	}
	return fresh, os.WriteFile(path, []byte(fresh+"\n"), 0o600)
}

// serveHTTP answers once the lab has booted; early callers wait in the listener's queue.
func (a *App) serveHTTP(listener net.Listener, handler http.Handler) {
	server := &http.Server{
		Handler: handler, ReadHeaderTimeout: headerTimeout, IdleTimeout: idleTimeout,
		BaseContext: func(net.Listener) context.Context { return a.ctx },
	}
	a.afterBoot(func() { _ = server.Serve(listener) }) // ends when the server is closed
	a.onClose(func() {
		ctx, cancel := context.WithTimeout(context.Background(), farewell)
		defer cancel()
		_ = server.Shutdown(ctx)
		server.Close()
		listener.Close()
	})
}
