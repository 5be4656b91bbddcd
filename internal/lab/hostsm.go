package lab

import (
	"cmp"

	"github.com/isrsim/isrsim/internal/event"
	"github.com/isrsim/isrsim/internal/fabric"
	"github.com/isrsim/isrsim/internal/mad"
	"github.com/isrsim/isrsim/internal/sm"
)

// runSMOn makes a host run the subnet manager whenever it is up, on its first cabled port.
func (l *Lab) runSMOn(host *Host) {
	var manager *sm.Manager
	var memory sm.Memory
	config := sm.FactoryConfig()
	config.LMC = l.spec.LMC
	label := 1
	for label < host.adapter.Sockets() && l.cableAt[Socket{Host: host, Label: label}] == nil {
		label++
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
