package sm

import (
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/ib/sm/routing"
)

// Status is a summary for the operator.
type Status struct {
	State    mad.SMState
	PortGUID mad.GUID
	LID      mad.LID
	// Switches, Adapters and Engine describe a master's subnet.
	Switches int
	Adapters int
	Engine   routing.Engine
	// NotATree says why fat-tree routing is not in use although it was asked for.
	NotATree string
	// Trouble says what the last sweep left undone, if anything.
	Trouble string

	HeavySweeps  int
	LightSweeps  int
	Traps        int
	BlocksSent   int
	MADsSent     uint64
	MADsRepeated uint64
}

// Status describes the manager and its topology of the subnet.
func (m *Manager) Status() Status {
	status := Status{
		State: m.state, PortGUID: m.guid, LID: m.lid, Trouble: m.trouble,
		HeavySweeps: m.heavySweeps, LightSweeps: m.lightSweeps, Traps: m.traps.received, BlocksSent: m.blocksSent,
		MADsSent: m.requester.sent + m.watcher.sent, MADsRepeated: m.requester.repeated + m.watcher.repeated,
	}
	if m.topology != nil {
		status.Switches, status.Engine, status.NotATree = len(m.topology.Switches), m.engine, m.notATree
		status.Adapters = len(m.topology.Nodes) - status.Switches
	}
	return status
}

// Peer is a subnet manager as its SMInfo describes it.
type Peer struct {
	GUID          mad.GUID
	LID           mad.LID
	Priority      uint8
	State         mad.SMState
	ActivityCount uint32
	Key           uint64
	// Name is that of its node, if known.
	Name string
	// Foreign says that it has another SM_Key, and so is left out of the election.
	Foreign bool
}

// Managers lists this manager, then the others that it has heard from.
func (m *Manager) Managers() []Peer {
	peers := []Peer{m.self()}
	for _, other := range m.rivals {
		if other.heard {
			peers = append(peers, other.Peer)
		}
	}
	return peers
}

func (m *Manager) self() Peer {
	return Peer{
		GUID: m.guid, LID: m.lid, Priority: m.config.Priority, State: m.state,
		ActivityCount: uint32(m.requester.sent+m.watcher.sent) + m.served, Key: m.config.Key,
		Name: m.site.Locate(m.guid, 0),
	}
}
