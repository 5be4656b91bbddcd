package sm

import (
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/ib/sm/sa"
	"github.com/isrsim/isrsim/internal/ib/sm/subnet"
	"github.com/isrsim/isrsim/internal/sim/event"
)

// administration is the state behind the SA, multicast and partitions.
type administration struct {
	// sa is nil unless the manager is master.
	sa    *sa.Server
	trees trees
	// toReregister are the ports whose clients have yet to be asked to register again.
	toReregister map[mad.GUID]bool
	// keysLeftOut is how many ports' tables were too short at the last sweep.
	keysLeftOut int
}

// administrationDuties is called once by Start, when site, config and requester are in place.
func (m *Manager) administrationDuties() []duty {
	m.trees.start(m)
	m.toReregister = map[mad.GUID]bool{}
	return []duty{{
		mastered: m.administer,
		trapped:  func(notice mad.Notice) { m.sa.Forward(notice) },
		addressed: func(before, after *subnet.Subnet) {
			m.setPartitions(before, after)
			m.learnMulticastTables(before, after)
		},
		routed: func(_, after *subnet.Subnet) {
			for _, port := range m.sa.Adopt(after, m.saSettings()) {
				m.toReregister[port.GUID] = true
			}
		},
		swept: func(_, after *subnet.Subnet) {
			m.trees.rebuildAll()
			m.reregisterClients(after)
			m.sa.Announce()
		},
	}}
}

// SA returns the subnet administrator. It is nil unless the manager is master.
func (m *Manager) SA() *sa.Server {
	if m.state != mad.SMMaster {
		return nil
	}
	return m.sa
}

// administer starts or stops the SA. A stopped one stays in place, for a sweep that is still under way.
func (m *Manager) administer(master bool) {
	if !master {
		m.sa.Stop()
		m.trees.gathering.Stop()
		return
	}
	m.sa = sa.Start(sa.Site{
		Clock: m.site.Clock, Endpoint: m.site.Endpoint, Managers: m.saManagers, MembersChanged: m.trees.markStale,
		Name: m.linkName,
		Log:  func(severity event.Severity, text string) { m.reportFrom("", severity, event.Multicast, text) },
	})
}

func (m *Manager) saManagers() []sa.Manager {
	var managers []sa.Manager
	for _, peer := range m.Managers() {
		managers = append(managers, sa.Manager{GUID: peer.GUID, Priority: peer.Priority, State: peer.State, ActivityCount: peer.ActivityCount})
	}
	return managers
}

func (m *Manager) saSettings() sa.Settings {
	settings := sa.Settings{Key: m.config.SAKey, MKey: m.config.MKey, SubnetPrefix: m.config.SubnetPrefix, PacketLifetime: subnetTimeout}
	for _, p := range m.config.Partitions {
		settings.Partitions = append(settings.Partitions, sa.Partition{Key: p.PKey, SL: p.SL, Broadcast: p.IPoIB, Rate: mad.RateOf(p.RateGbps), MTU: p.mtu()})
	}
	return settings
}

// reregisterClients leaves the ports that do not answer to the next sweep.
func (m *Manager) reregisterClients(topology *subnet.Subnet) {
	asking := m.toReregister
	m.toReregister = map[mad.GUID]bool{}
	for port := range topology.EndPorts {
		if asking[port.GUID] && port.Info.Capabilities()&mad.CapClientReregistration != 0 &&
			!m.changePort(port, func(info mad.PortInfo) { info.SetClientReregister(true) }) {
			m.toReregister[port.GUID] = true
		}
	}
}

// unchangedNode returns what an earlier topology knew of a node, if that can still be relied on.
func unchangedNode(before *subnet.Subnet, node *subnet.Node) *subnet.Node {
	if node.Fresh {
		return nil
	}
	return before.Node(node.GUID())
}
