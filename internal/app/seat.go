package app

import (
	"errors"
	"net/http"
	"os"

	"github.com/isrsim/isrsim/internal/base/labdir"
	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/sim/loop"
)

// Seat makes a lab one of a class, whose user is not its owner. It sends no traps or syslog,
// takes no well-known port, and tells only the addresses of the class's front door.
type Seat struct {
	// Web is the trainee's link, and SSH leads to the first switch that has a CLI.
	Web, SSH string
	// Lab is what the seat starts with, and what all its drills are set on.
	Lab string
}

func (s Seat) isSet() bool { return s != Seat{} }

// showSeatAddresses runs inside the world.
func (r *run) showSeatAddresses() {
	if seat := r.options.Seat; seat.isSet() {
		r.server.Access = func(chassis string) api.Access {
			if managed := r.managedChassis(); len(managed) > 0 && managed[0].Name() == chassis {
				return api.Access{SSH: seat.SSH}
			}
			return api.Access{}
		}
	}
}

// Panel serves the panel and the control API, and asks for no token.
func (a *App) Panel() http.Handler { return a.handOn(func(r *run) http.Handler { return r.panel }) }

// SSH returns where the first switch that has a CLI really listens.
func (a *App) SSH() (string, error) {
	r := a.running()
	return loop.Get(r.loop, func() (string, error) {
		managed := r.managedChassis()
		if len(managed) == 0 {
			return "", errors.New("no switch of this lab has a CLI")
		}
		return r.access[managed[0].Name()].SSH, nil
	})
}

// CanResume reports whether a folder has a lab to go on with.
func CanResume(dir labdir.Dir) bool {
	_, err := os.Stat(dir.Path(recordingName))
	return err == nil
}
