package sm

import (
	"slices"

	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/ib/sm/subnet"
	"github.com/isrsim/isrsim/internal/sim"
)

// Memory is what a manager keeps over a restart.
type Memory struct {
	// LIDs is which LID each port was given, so that it gets the same one when it
	// returns. The map is replaced, never changed, so a copy of Memory is a snapshot.
	LIDs map[mad.GUID]mad.LID `json:"lids"`
	// MKeys are the last few M_Keys handed out, the newest first.
	MKeys []uint64 `json:"m_keys,omitempty"`
	// Changed tells of a sweep that has changed either.
	Changed sim.Signal[struct{}] `json:"-"`
}

// lidPlan is the LID space while it is being handed out.
type lidPlan struct {
	// byLID ends at the highest LID so far: the whole space would be most of what a small subnet's sweep costs.
	byLID []*subnet.Port
}

// claim gives a port that has none the LIDs from a base on, if they are aligned and free.
func (p *lidPlan) claim(port *subnet.Port, base mad.LID) {
	count := 1 << port.LMC
	if port.LID != 0 || !base.Unicast() || int(base)%count != 0 {
		return
	}
	end, known := int(base)+count, len(p.byLID)
	if slices.ContainsFunc(p.byLID[min(int(base), known):min(end, known)], func(owner *subnet.Port) bool { return owner != nil }) {
		return
	}
	p.byLID = append(p.byLID, make([]*subnet.Port, max(end-known, 0))...)
	span := p.byLID[base:end]
	for index := range span {
		span[index] = port
	}
	port.LID = base
}

// assignLIDs lets each port keep the LID it has, or else had, and gives the
// rest the lowest free ones. It returns for how many ports none was left.
func (m *Manager) assignLIDs(topology *subnet.Subnet) (unaddressed int) {
	ports := m.byNeed(topology)
	remembered := make([]mad.LID, len(ports))
	plan := &lidPlan{byLID: make([]*subnet.Port, 1, len(ports)+1)}
	// Where two subnets have been joined, this manager's own ports come first.
	for index, port := range ports {
		m.pauseAt(index)
		remembered[index] = m.site.Memory.LIDs[port.GUID]
		if remembered[index] == port.Info.LID() {
			plan.claim(port, remembered[index])
		}
	}
	for _, port := range ports {
		plan.claim(port, port.Info.LID())
	}
	for index, port := range ports {
		plan.claim(port, remembered[index])
	}
	m.pause()
	// The LIDs of absent ports are taken only when no others are left.
	if slices.ContainsFunc(ports, func(port *subnet.Port) bool { return port.LID == 0 }) {
		m.handOut(plan, ports, m.reservedLIDs(topology))
		m.handOut(plan, ports, make([]bool, mad.LastUnicastLID+1))
	}
	topology.ByLID = plan.byLID

	changed := false
	for index, port := range ports {
		if port.LID == 0 {
			unaddressed++
		} else if port.LID != remembered[index] {
			changed = true
		}
	}
	if changed {
		m.rememberLIDs(topology, ports)
	}
	return unaddressed
}

// byNeed lists the end ports, with first those that the subnet cannot do without.
func (m *Manager) byNeed(topology *subnet.Subnet) []*subnet.Port {
	var vital, others []*subnet.Port
	for port := range topology.EndPorts {
		if port.Node.Switch == nil {
			port.LMC = m.config.LMC
		}
		if port.Node.Switch != nil || port == topology.Home {
			vital = append(vital, port)
		} else {
			others = append(others, port)
		}
	}
	return append(vital, others...)
}

func (m *Manager) reservedLIDs(topology *subnet.Subnet) []bool {
	reserved := make([]bool, mad.LastUnicastLID+1)
	for guid, lid := range m.site.Memory.LIDs {
		if lid.Unicast() && topology.EndPort(guid) == nil {
			reserved[lid] = true
		}
	}
	return reserved
}

func (m *Manager) handOut(plan *lidPlan, ports []*subnet.Port, reserved []bool) {
	var next [MaxLMC + 1]int
	for index, port := range ports {
		m.pauseAt(index)
		count := 1 << port.LMC
		for base := &next[port.LMC]; port.LID == 0 && *base < len(reserved); *base += count {
			if !slices.Contains(reserved[*base:*base+count], true) {
				plan.claim(port, mad.LID(*base))
			}
		}
	}
}

// rememberLIDs also forgets absent ports whose LID has gone to another, which bounds the table.
func (m *Manager) rememberLIDs(topology *subnet.Subnet, ports []*subnet.Port) {
	memory := m.site.Memory
	lids := make(map[mad.GUID]mad.LID, len(ports))
	for guid, lid := range memory.LIDs {
		if lid.Unicast() && topology.At(lid) == nil {
			lids[guid] = lid
		}
	}
	for index, port := range ports {
		m.pauseAt(index)
		if port.LID != 0 {
			lids[port.GUID] = port.LID
		}
	}
	memory.LIDs = lids
	memory.Changed.Emit(struct{}{})
}
