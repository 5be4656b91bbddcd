package app

import "github.com/isrsim/isrsim/internal/access/umad"

// serveHostTools lets `isrsim exec`, and on request ibsim-run, reach the lab's hosts.
func (a *App) serveHostTools() (err error) {
	a.hostTools, err = umad.Serve(a.current.lab, a.current.loop, a.options.Dir)
	if err != nil {
		return err
	}
	a.closers.add(a.hostTools.Close)
	if a.options.Ibsim == "" {
		return nil
	}
	stop, err := a.hostTools.ServeIbsim(a.options.Ibsim)
	if err == nil {
		a.closers.add(stop)
	}
	return err
}

// TakeReaders is that of the server for host programs.
func (a *App) TakeReaders() map[string]bool { return a.hostTools.TakeReaders() }
