package sm

import (
	"fmt"
	"slices"
	"time"

	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/ib/sm/subnet"
	"github.com/isrsim/isrsim/internal/sim"
	"github.com/isrsim/isrsim/internal/sim/event"
)

// BadPortReason is why a port is on the list.
type BadPortReason string

// The names are the vendor's; when each applies is assumed.
const (
	// BrokenLink is a link that is up with nothing answering behind it, or whose port babbles.
	BrokenLink BadPortReason = "BROKEN_LINK"
	// InvalidLink is a link whose far end gives answers that cannot be true.
	InvalidLink         BadPortReason = "INVALID_LINK"
	DuplicateHCAGUID    BadPortReason = "DUPLICATE_HCA_GUID"
	DuplicateSwitchGUID BadPortReason = "DUPLICATE_SWITCH_GUID"
)

// maxBadPorts is the length of the list. Past it, entries that are no longer current make room.
const maxBadPorts = 1024

// BadPort is the near end of a link with something wrong on it or behind it.
type BadPort struct {
	// Name gives chassis, slot and panel port, where they are known.
	Name     string
	NodeGUID mad.GUID
	Port     uint8
	Reason   BadPortReason
	Detail   string
	// Age is the time since it was first found.
	Age time.Duration
	// Current says that the last sweep found it still so, or that it still babbles.
	Current bool
	// Disabled says that the manager has switched the port off.
	Disabled bool
}

type badPort struct {
	BadPort
	since sim.Time
	// babble is the trap that a babbling port sends, and zero for the other entries.
	babble trapSource
}

type badPortList struct {
	entries []*badPort
}

// forget keeps only the ports that have yet to be switched on again.
func (l *badPortList) forget() {
	l.entries = slices.DeleteFunc(l.entries, func(entry *badPort) bool { return !entry.Disabled })
}

// BadPorts returns the list, oldest first.
func (m *Manager) BadPorts() []BadPort {
	list := make([]BadPort, len(m.badPorts.entries))
	now := m.site.Clock.Now()
	for index, entry := range m.badPorts.entries {
		list[index] = entry.BadPort
		list[index].Age, list[index].Current = now.Sub(entry.since), entry.Current && m.state == mad.SMMaster
		if entry.babble != (trapSource{}) {
			run := m.traps.runs[entry.babble]
			list[index].Current = run.length > 0 && now.Sub(run.last) < trapPause
		}
	}
	return list
}

// ClearBadPorts empties the list and switches on the ports that the manager
// has switched off, which only a master can. A sweep follows, which lists again what is still bad.
func (m *Manager) ClearBadPorts() {
	if m.state != mad.SMMaster {
		m.badPorts.forget()
		return
	}
	for _, entry := range m.badPorts.entries {
		delete(m.traps.runs, entry.babble)
		if entry.Disabled {
			m.switchPort(entry, mad.PhysPolling)
		}
	}
	m.badPorts.entries = nil
	m.Notify()
}

// list puts a port on the list. It returns nil if there is no room, and says whether the entry is new.
func (m *Manager) list(port *subnet.Port, reason BadPortReason, detail string) (entry *badPort, isNew bool) {
	entries, guid := &m.badPorts.entries, port.Node.GUID()
	index := slices.IndexFunc(*entries, func(e *badPort) bool { return e.NodeGUID == guid && e.Port == port.Number && e.Reason == reason })
	if index >= 0 {
		entry = (*entries)[index]
		entry.Detail, entry.Current = detail, true
		return entry, false
	}
	if len(*entries) == maxBadPorts {
		index = slices.IndexFunc(*entries, func(e *badPort) bool { return !e.Current && !e.Disabled })
		if index < 0 {
			return nil, false
		}
		*entries = slices.Delete(*entries, index, index+1)
	}
	entry = &badPort{since: m.site.Clock.Now()}
	entry.BadPort = BadPort{Name: m.portName(port), NodeGUID: guid, Port: port.Number, Reason: reason, Detail: detail, Current: true}
	*entries = append(*entries, entry)
	return entry, true
}

// noteBadLinks takes over what a discovery has found.
func (m *Manager) noteBadLinks(faults []linkFault) {
	if m.config.BadPorts == BadPortsOff {
		return
	}
	for _, entry := range m.badPorts.entries {
		entry.Current = false
	}
	var events ration
	for _, fault := range faults[:min(len(faults), maxBadPorts)] {
		if entry, isNew := m.list(fault.port, fault.reason, fault.detail); isNew && events.allows() {
			m.reportBadPort(entry)
		}
	}
	events.close(m, event.Warning, event.BadPort, "bad ports")
}

func (m *Manager) reportBadPort(entry *badPort) {
	m.report(event.Warning, event.BadPort, "%s at %s: %s", entry.Reason, entry.Name, entry.Detail)
}

// noteBabbler lists the switch's end of a link, which can be reached to switch it on again.
func (m *Manager) noteBabbler(port *subnet.Port, source trapSource) {
	if port != nil && port.Node.Switch == nil {
		port = port.Attachment()
	}
	if port == nil || port.Number == 0 || m.config.BadPorts == BadPortsOff {
		return
	}
	entry, isNew := m.list(port, BrokenLink, fmt.Sprintf("the link has caused trap %d %d times without a pause", source.number, babblingAfter))
	if entry == nil {
		return
	}
	entry.babble = source
	if isNew {
		m.reportBadPort(entry)
	}
	if m.config.BadPorts == BadPortsIsolate && port.Peer != m.topology.Home {
		m.switchPort(entry, mad.PhysDisabled)
	}
}

func (m *Manager) switchPort(entry *badPort, state mad.PhysState) {
	m.soon(&job{run: func() {
		node := m.topology.Node(entry.NodeGUID)
		if node == nil || int(entry.Port) >= len(node.Ports) || node.Ports[entry.Port].Info == nil {
			return
		}
		if !m.changePort(&node.Ports[entry.Port], func(info mad.PortInfo) { info.SetPhysState(state) }) {
			return
		}
		entry.Disabled = state == mad.PhysDisabled
		if entry.Disabled {
			m.report(event.Warning, event.BadPort, "%s is disabled; repair the link, then clear the bad ports", entry.Name)
		} else {
			m.report(event.Info, event.BadPort, "%s is enabled again", entry.Name)
		}
	}})
}
