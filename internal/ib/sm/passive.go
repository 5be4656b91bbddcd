package sm

import (
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/ib/sm/subnet"
)

// AcceptFabric has a master read the fabric again, and take whatever it finds for what it has set itself, right or wrong.
// It then changes nothing until a port changes, or it is told to sweep. That is how a twin keeps the tables that it was seen with.
func (m *Manager) AcceptFabric() { m.soon(&job{m.accept}) }

func (m *Manager) accept() {
	d := m.discover()
	if d == nil || m.state != mad.SMMaster {
		return
	}
	found, plan := d.found, &lidPlan{byLID: make([]*subnet.Port, 1)}
	for port := range found.EndPorts {
		port.LMC, port.PKeys = port.Info.LMC(), m.readKeys(port)
		plan.claim(port, port.Info.AssignedLID())
		if edge := port.Attachment(); edge != nil && edge != port {
			edge.PKeys = m.readKeys(edge)
		}
	}
	found.ByLID = plan.byLID
	for _, node := range found.Switches {
		m.readLinearTable(node)
		m.readMulticastTable(node)
	}
	if m.state != mad.SMMaster {
		return
	}
	m.sa.Adopt(found, m.saSettings())
	m.sa.Announce()
	m.topology, m.suspectRoutes, m.passive = found, d.toWatch, true
	// Neither a member that has gone nor a request that was lost is a reason to write.
	clear(m.trees.stale)
	m.trees.gathering.Stop()
	m.retry.Stop()
	m.requester.round = round{}
}

func (m *Manager) readLinearTable(node *subnet.Node) {
	for block := range uint32(min(node.Switch.Info.LinearTop(), mad.LastUnicastLID))/mad.LinearBlockSize + 1 {
		entries := m.requester.get(node.Ports[0].Route, mad.AttrLinearTable, block)
		if entries == nil {
			return
		}
		node.Switch.Linear = append(node.Switch.Linear, entries[:mad.LinearBlockSize]...)
	}
}
