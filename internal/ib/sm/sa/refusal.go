package sa

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/ib/sm/subnet"
	"github.com/isrsim/isrsim/internal/sim"
	"github.com/isrsim/isrsim/internal/sim/event"
)

// One cause can fail every host's join. Only the first few in a period get a line in the log.
const (
	refusalsLogged = 8
	refusalPeriod  = 10 * time.Second
)

// Refusal is the last join that was refused to a port, which has not joined that group since.
type Refusal struct {
	Port   mad.GUID
	LID    mad.LID
	Name   string
	Group  mad.GID
	Reason string
	Tries  int
}

type refusals struct {
	server   *Server
	byPort   map[mad.GUID]*Refusal
	inPeriod int
	summary  *sim.Timer
}

func (r *refusals) start(s *Server) {
	r.server, r.byPort = s, map[mad.GUID]*Refusal{}
	r.summary = s.site.Clock.NewTimer(func() {
		if more := r.inPeriod - refusalsLogged; more > 0 {
			s.site.Log(event.Warning, fmt.Sprintf("%d more multicast joins were refused", more))
		}
		r.inPeriod = 0
	})
}

// note records a refusal, and logs it unless it repeats the port's last one.
func (r *refusals) note(port *subnet.Port, group mad.GID, reason string) {
	if last := r.byPort[port.GUID]; last != nil && last.Group == group && last.Reason == reason {
		last.LID = port.LID
		last.Tries++
		return
	}
	site := r.server.site
	refusal := &Refusal{port.GUID, port.LID, site.Name(port), group, reason, 1}
	r.byPort[port.GUID] = refusal
	r.inPeriod++
	if r.inPeriod == 1 {
		r.summary.Start(sim.Background, refusalPeriod)
	}
	if r.inPeriod <= refusalsLogged {
		site.Log(event.Warning, fmt.Sprintf("multicast join of %s to %v refused: %s", refusal.Name, group, reason))
	}
}

func (r *refusals) withdraw(port mad.GUID, group mad.GID) {
	if last := r.byPort[port]; last != nil && last.Group == group {
		delete(r.byPort, port)
	}
}

// Refusals lists them in order of the ports' LIDs.
func (s *Server) Refusals() []Refusal {
	var list []Refusal
	for _, refusal := range s.refusals.byPort {
		list = append(list, *refusal)
	}
	slices.SortFunc(list, func(a, b Refusal) int { return cmp.Or(cmp.Compare(a.LID, b.LID), cmp.Compare(a.Port, b.Port)) })
	return list
}
