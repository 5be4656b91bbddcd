package app

import "github.com/isrsim/isrsim/internal/umad"

// serveHostTools lets `isrsim exec` reach the lab's hosts.
func (a *App) serveHostTools() error {
	server, err := umad.Serve(a.lab, a.loop, a.options.Dir)
	if err == nil {
		a.onClose(server.Close)
	}
	return err
}
