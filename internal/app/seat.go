package app

import (
	"net/http"
	"os"

	"github.com/isrsim/isrsim/internal/access/termserver"
	"github.com/isrsim/isrsim/internal/base/accept"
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

// Panel serves the panel and the control API, and asks for no token.
func (a *App) Panel() http.Handler { return a.handOn(func(r *run) http.Handler { return r.panel }) }

// SeatSSHSocket leads to the SSH server of a seat's first switch that has a CLI. It is closed during a rewind.
const SeatSSHSocket = "switch-ssh.sock"

// serveSeatSSH listens in the lab's folder, which only its owner can enter. On loopback, any local user could log in with the factory's passwords.
func (r *run) serveSeatSSH(keys *termserver.HostKeys) error {
	listener, err := labsocket.Listen(r.options.Dir, SeatSSHSocket)
	if err != nil {
		return err
	}
	r.closers.add(func() { listener.Close() })
	if len(r.managed) == 0 {
		go func() {
			for client := range accept.All(listener) {
				client.Close()
			}
		}()
		return nil
	}
	first := r.managed[0]
	r.noteAccess(first, func(access *api.Access) { access.SSH = r.options.Seat.SSH })
	r.afterBoot(func() { r.server.Terminals[first].ServeSSH(termserver.Listener{Listener: listener}, keys) })
	return nil
}

// CanResume reports whether a folder has a lab to go on with.
func CanResume(dir labdir.Dir) bool {
	_, err := os.Stat(dir.Path(recordingName))
	return err == nil
}
