package app

import (
	"net"
	"net/http"
	"os"

	"github.com/isrsim/isrsim/internal/access/termserver"
	"github.com/isrsim/isrsim/internal/base/labdir"
	"github.com/isrsim/isrsim/internal/base/labdir/labsocket"
	"github.com/isrsim/isrsim/internal/control/api"
)

// Seat makes a lab one of a class, whose user is not its owner. It sends no traps or syslog,
// listens on no port, and tells only the addresses of the class's front door.
type Seat struct {
	Name string
	// Web is the trainee's link, and SSH leads to the first switch that has a CLI.
	Web, SSH string
	// Lab is what the seat starts with, and what all its drills are set on.
	Lab string
}

func (s Seat) isSet() bool { return s != Seat{} }

// showSeatAddresses runs on the model's goroutine.
func (r *run) showSeatAddresses() {
	if seat := r.options.Seat; seat.isSet() {
		r.server.Seat = seat.Name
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

// seatSSHSocket leads to the SSH server of a seat's first switch that has a CLI.
const seatSSHSocket = "switch-ssh.sock"

// serveSeatSSH listens in the lab's folder, which only its owner can enter. On loopback, any local user could log in with the factory's passwords.
func (r *run) serveSeatSSH(keys *termserver.HostKeys) error {
	managed := r.managedChassis()
	if len(managed) == 0 {
		return nil
	}
	listener, err := labsocket.Listen(r.options.Dir, seatSSHSocket)
	if err != nil {
		return err
	}
	r.onClose(func() { listener.Close() })
	r.afterBoot(func() { r.server.Terminals[managed[0]].ServeSSH(termserver.Listener{Listener: listener}, keys) })
	return nil
}

// DialSSH connects to a seat's switch. During a rewind it waits.
func (a *App) DialSSH() (net.Conn, error) {
	a.changing.RLock()
	defer a.changing.RUnlock()
	return labsocket.Dial(a.options.Dir, seatSSHSocket)
}

// CanResume reports whether a folder has a lab to go on with.
func CanResume(dir labdir.Dir) bool {
	_, err := os.Stat(dir.Path(recordingName))
	return err == nil
}
