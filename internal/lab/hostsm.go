package lab

import (
	"cmp"
	"slices"
	"strings"

	"github.com/isrsim/isrsim/internal/event"
	"github.com/isrsim/isrsim/internal/fabric"
	"github.com/isrsim/isrsim/internal/mad"
	"github.com/isrsim/isrsim/internal/sm"
	"github.com/isrsim/isrsim/sma"
)

// IdleSMHost says what keeps the first host from the fabric, if that host is to run the SM, or returns "".
func (s *Spec) IdleSMHost() string {
	if len(s.Hosts) == 0 || slices.ContainsFunc(s.Chassis, func(c ChassisSpec) bool { return c.managed(s.Catalog) }) {
		return ""
	}
	host := s.Hosts[0]
	owns := func(port string) bool {
		return strings.HasPrefix(strings.ToLower(port), strings.ToLower(host.Name)+"/")
	}
	cabled := slices.ContainsFunc(s.Cables, func(c CableSpec) bool { return c.To != "" && c.Loose == [2]bool{} && (owns(c.From) || owns(c.To)) })
	switch {
	case host.Off:
		return "is switched off"
	case host.Bay == "" && !cabled:
		return "is not plugged in"
	}
	for _, c := range s.Chassis {
		for slot, part := range c.Slots {
			if strings.EqualFold(slotName(c.Name, slot), host.Bay) && (part.Model == "" || part.Pulled || part.Unseated) {
				return "is not seated in its bay"
			}
		}
	}
	return ""
}

// runSMOn makes a host run the subnet manager whenever it is up, on its first cabled port.
func (l *Lab) runSMOn(host *Host) {
	var manager *sm.Manager
	var memory sm.Memory
	config := sm.FactoryConfig()
	config.LMC = l.spec.LMC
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
		for label < host.adapter.Sockets() && l.cableAt[Socket{Host: host, Label: label}] == nil {
			label++
		}
		manager = sm.Start(sm.Site{
			Clock:    l.Clock,
			Endpoint: host.Chip().Endpoint(host.Chip().Node().Port(label)),
			Memory:   &memory,
			Locate:   l.nameChip,
			Report: func(severity event.Severity, kind event.Kind, source, text string) {
				l.record(severity, kind, cmp.Or(source, host.Name), text)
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
func (l *Lab) nameChip(guid mad.GUID, port uint8) string {
	for _, c := range l.chassis {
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
