package app

import "github.com/isrsim/isrsim/internal/umad"

// serveHostTools lets `isrsim exec`, and on request ibsim-run, reach the lab's hosts.
func (a *App) serveHostTools() error {
	server, err := umad.Serve(a.lab, a.loop, a.options.Dir)
	if err != nil {
		return err
	}
	a.onClose(server.Close)
	if a.options.Ibsim == "" {
		return nil
	}
	stop, err := umad.ServeIbsim(a.lab, a.loop, a.options.Ibsim)
	if err == nil {
		a.onClose(stop)
	}
	return err
}
