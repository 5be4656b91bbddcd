// Package web is the Onboard Administrator's web service: /xmldata, and SOAP at /hpoa. The XML follows a reply
// of firmware 4.70 in bmclib's tests, and the SOAP follows what OpenHPI's oa_soap plugin reads.
package web

import (
	"errors"
	"net"
	"net/http"
	"slices"
	"strings"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/chassis/bays"
	"github.com/isrsim/isrsim/cli"
	"github.com/isrsim/isrsim/internal/access/https"
	"github.com/isrsim/isrsim/internal/sim/loop"
)

type service struct {
	model     *loop.Loop
	enclosure *chassis.Chassis
	// cli checks passwords and carries out changes, so that those are throttled, logged and recorded as on SSH.
	cli *cli.Switch
	// The rest belongs to the model's goroutine.
	sessions sessions
	events   events
}

// New returns the pages of an enclosure. Call it on the model's goroutine.
func New(model *loop.Loop, enclosure *chassis.Chassis, commands *cli.Switch) http.Handler {
	s := &service{model: model, enclosure: enclosure, cli: commands, sessions: sessions{}}
	s.events.watch(enclosure)
	enclosure.MasterChanged.Watch(func(bool) { clear(s.sessions) })
	enclosure.Configured.Watch(s.sessions.dropChanged)
	pages := http.NewServeMux()
	pages.HandleFunc("GET /xmldata", s.serveXMLData)
	pages.HandleFunc("/hpoa", s.serveSOAP) // one public client sends its calls with GET
	return pages
}

// visit is a client's view of the enclosure.
type visit struct {
	*chassis.Chassis
	// address is the one at which the client has reached the enclosure.
	address string
}

func (s *service) visitBy(r *http.Request) visit {
	v := visit{s.enclosure, bays.NoAddress}
	if local, known := r.Context().Value(http.LocalAddrContextKey).(net.Addr); known {
		v.address, _, _ = net.SplitHostPort(local.String())
	}
	return v
}

// addressOf never gives a manager's emulated address. OpenHPI logs in at each address that it is told of, so it
// would send the password to whichever real host has that one. bmclib knows the active manager by the address that it dialled.
func (v visit) addressOf(manager bays.State) string {
	return cli.Either(manager.Active, v.address, bays.NoAddress)
}

func (v visit) whole(kind bays.Kind) bays.State { return bays.Whole(v.Chassis, kind).Read() }

var errOutOfReach = errors.New("no Onboard Administrator is active")

// inWorld runs f if the enclosure still answers.
func inWorld[T any](s *service, f func() (T, error)) (T, error) {
	return loop.Get(s.model, func() (none T, err error) {
		if !s.enclosure.Reachable() {
			return none, errOutOfReach
		}
		s.enclosure.NoteEthernetTraffic()
		s.enclosure.Queried.Emit(chassis.Query{Interface: chassis.HTTPS})
		return f()
	})
}

func (s *service) serveXMLData(w http.ResponseWriter, r *http.Request) {
	// One collector asks for INFRA2 alone, and reads it inside the same root.
	whole := slices.Contains([]string{"all", "infra2"}, strings.ToLower(r.URL.Query().Get("item")))
	document, err := inWorld(s, func() (element, error) { return s.visitBy(r).xmlData(whole), nil })
	if err != nil {
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	}
	// There is no XML declaration: bmclib looks for the root in the first six bytes.
	https.Reply(w, http.StatusOK, "text/xml", document.encode())
}
