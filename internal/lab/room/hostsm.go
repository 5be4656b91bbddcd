package room

import (
	"cmp"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/ib/sm"
	"github.com/isrsim/isrsim/internal/sim/event"
	"github.com/isrsim/isrsim/sma"
)

// hostSM is the subnet manager that a host runs whenever it is up. In a twin it may instead be that of a switch whose software is not emulated.
type hostSM struct {
	room *Room
	// One of host and switchChip is nil.
	host       *Host
	switchChip *sma.Agent
	// boundPort is the host's port that it uses, or 0 for the first cabled one.
	boundPort int
	config    sm.Config
	memory    sm.Memory
	// manager is nil while the host is down.
	manager *sm.Manager
	port    int
	unwatch func()
}

func (r *Room) runSM(s *hostSM) {
	if r.options.WithoutSM {
		return
	}
	s.room, s.config = r, sm.FactoryConfig()
	s.config.LMC = r.origin.LMC
	if twin := r.origin.Twin; twin != nil {
		s.config.Priority = *cmp.Or(twin.SM.Priority, &s.config.Priority)
		if twin.SM.Partitions != nil {
			s.config.Partitions = twin.SM.Partitions
		}
	}
	r.hostSM = s
	if s.host != nil {
		s.host.Changed.Watch(func(struct{}) { s.restart() })
	} else {
		s.switchChip.Node().PowerChanged.Watch(func(bool) { s.restart() })
	}
}

func (s *hostSM) chip() *sma.Agent {
	if s.host != nil {
		return s.host.Chip()
	}
	return s.switchChip
}

func (s *hostSM) restart() {
	if s.manager != nil {
		s.unwatch()
		s.manager.Stop()
		s.manager, s.port = nil, 0
	}
	if s.host == nil && !s.chip().Node().Powered() || s.host != nil && !s.host.adapter.Working() {
		return
	}
	if s.host != nil {
		s.port = min(max(s.boundPort, 1), s.chip().Node().Spec().Ports)
		for s.boundPort == 0 && s.port < s.host.adapter.Sockets() && s.room.cableAt[Socket{Host: s.host, Label: s.port}] == nil {
			s.port++
		}
	}
	s.manager = sm.Start(s.site(), s.config)
	s.watchLink()
}

func (s *hostSM) site() sm.Site {
	chip := s.chip()
	return sm.Site{
		Clock:    s.room.Clock,
		Endpoint: chip.Endpoint(chip.Node().Port(s.port)),
		Memory:   &s.memory,
		Locate:   s.room.nameChip,
		Report: func(severity event.Severity, kind event.Kind, source, text string) {
			s.room.Record(severity, kind, cmp.Or(source, chip.Node().Name), text)
		},
	}
}

// watchLink stands for the driver, since no trap can tell of the SM's own link.
func (s *hostSM) watchLink() {
	s.unwatch = s.chip().Node().StateChanged.Watch(func(change fabric.Transition) {
		if change.From == mad.PortDown || change.Port.State() == mad.PortDown {
			s.manager.Notify()
		}
	})
}

// nameChip names a chip or port of any chassis. It stands for the list of names that a site gives its subnet manager.
func (r *Room) nameChip(guid mad.GUID, port uint8) string {
	if r.chassisOf == nil {
		r.chassisOf = map[mad.GUID]*chassis.Chassis{}
		for slot, part := range r.Fitted {
			for _, chip := range part.Chips {
				r.chassisOf[chip.Identity.NodeGUID] = cmp.Or(r.chassisOf[chip.Identity.NodeGUID], slot.Chassis())
			}
		}
	}
	if c := r.chassisOf[guid]; c != nil {
		return c.Locate(guid, port)
	}
	return ""
}

// smServes reports whether an SM, emulated or not, has a path to a switch chip.
func (r *Room) smServes(node *fabric.Node) bool {
	if r.served == nil {
		r.served = r.findServed()
	}
	return r.served[node]
}

// findServed follows the links from each port that shows IsSM. An adapter passes nothing on.
func (r *Room) findServed() map[*fabric.Node]bool {
	served := map[*fabric.Node]bool{}
	var reach func(*fabric.Port)
	reach = func(port *fabric.Port) {
		if port == nil || !port.Node().IsSwitch() || served[port.Node()] {
			return
		}
		served[port.Node()] = true
		for next := range port.Node().Ports {
			reach(next.Peer())
		}
	}
	for chip := range r.Chips {
		for port := range chip.Node().Ports {
			if chip.AnnouncesSM(port.EndPort()) {
				reach(port)
				reach(port.Peer())
			}
			if chip.Node().IsSwitch() {
				break // all its ports have the same end port
			}
		}
	}
	return served
}
