package web

import (
	"cmp"
	"fmt"

	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/ib/sm"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/sma"
)

// health is a link's state as the map shows it.
type health string

const (
	active   health = "active"
	erring   health = "errors"   // Active, but an end has counted errors of the link itself
	degraded health = "degraded" // narrower or slower than both ends can do
	linkOnly health = "init"
	down     health = "down"
	untold   health = "untold" // during an exercise, when the map is only the cabling plan
)

// linkErrors are the counters that blame the link, unlike those of congestion or of another link's damage.
var linkErrors = []mad.Counter{
	mad.SymbolErrors, mad.LinkErrorRecoveries, mad.LinkDowned, mad.RcvErrors, mad.LocalLinkIntegrityErrors, mad.ExcessiveBufferOverruns,
}

// surveyor judges the links of a lab.
type surveyor struct {
	*lab.Lab
	// concealed says that an exercise hides their health.
	concealed bool
	chips     map[*fabric.Node]*sma.Agent
	// thresholds are the SM's from the factory, which let pass what pulling a cable causes.
	thresholds sm.Thresholds
}

func survey(l *lab.Lab, concealed bool) surveyor {
	s := surveyor{l, concealed, map[*fabric.Node]*sma.Agent{}, sm.FactoryConfig().Performance.Thresholds}
	for chip := range l.Chips {
		s.chips[chip.Node()] = chip
	}
	return s
}

// link judges the link at a port, which is nil if its board is not there.
func (s surveyor) link(name string, port *fabric.Port) mapLink {
	switch {
	case s.concealed:
		return mapLink{Port: name, Health: untold}
	case port == nil || port.Peer() == nil:
		return mapLink{Port: name, Health: down}
	case port.State() != mad.PortActive:
		return mapLink{Port: name, Health: linkOnly}
	}
	link := mapLink{Port: name, Health: active, Errors: cmp.Or(s.errorsAt(port), s.errorsAt(port.Peer()))}
	if port.Degraded() {
		link.Health = degraded
	} else if link.Errors != "" {
		link.Health = erring
	}
	return link
}

func (s surveyor) errorsAt(port *fabric.Port) string {
	chip := s.chips[port.Node()]
	for _, counter := range linkErrors {
		if count := chip.Counter(port, counter); count >= uint64(s.thresholds[counter]) {
			return fmt.Sprintf("%d %v at %s", count, counter, s.NameOfPort(port))
		}
	}
	return ""
}
