package room

import (
	"cmp"

	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/ib/sm"
	"github.com/isrsim/isrsim/internal/sim/event"
	"github.com/isrsim/isrsim/sma"
)

// runSMOn makes a host run the subnet manager whenever it is up, on its first cabled port.
func (r *Room) runSMOn(host *Host) {
	var manager *sm.Manager
	var memory sm.Memory
	config := sm.FactoryConfig()
	config.LMC = r.origin.LMC
	if twin := r.origin.Twin; twin != nil && twin.Partitions != nil {
		config.Partitions = twin.Partitions
	}
	unwatch := func() {}
	host.Changed.Watch(func(struct{}) {
		if manager != nil {
			unwatch()
			manager.Stop()
			manager = nil
		}
		if !host.adapter.Working() {
			return
		}
		label := 1
		for label < host.adapter.Sockets() && r.cableAt[Socket{Host: host, Label: label}] == nil {
			label++
		}
		manager = sm.Start(sm.Site{
			Clock:    r.Clock,
			Endpoint: host.Chip().Endpoint(host.Chip().Node().Port(label)),
			Memory:   &memory,
			Locate:   r.nameChip,
			Report: func(severity event.Severity, kind event.Kind, source, text string) {
				r.Record(severity, kind, cmp.Or(source, host.Name), text)
			},
		}, config)
		// No trap can tell of the SM's own link; the driver does.
		unwatch = host.Chip().Node().StateChanged.Watch(func(change fabric.Transition) {
			if change.From == mad.PortDown || change.Port.State() == mad.PortDown {
				manager.Notify()
			}
		})
	})
}

// nameChip names a chip or port of any chassis. It stands for the list of names that a site gives its subnet manager.
func (r *Room) nameChip(guid mad.GUID, port uint8) string {
	for _, c := range r.chassis {
		if name := c.Locate(guid, port); name != "" {
			return name
		}
	}
	return ""
}

// AnnouncesSM reports whether a chip's port shows IsSM, as it does for the embedded SM and for an outside one.
func AnnouncesSM(chip *sma.Agent, port *fabric.Port) bool {
	info := make(mad.PortInfo, mad.PortInfoSize)
	chip.ReadPortInfo(port, info)
	return info.Capabilities()&mad.CapIsSM != 0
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
		for number := range chip.Node().Spec().Ports + 1 {
			port := chip.Node().Port(number)
			if port != nil && port.IsEndPort() && AnnouncesSM(chip, port) {
				reach(port)
				reach(port.Peer())
			}
		}
	}
	return served
}
