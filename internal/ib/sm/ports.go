package sm

import (
	"bytes"

	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/ib/sm/subnet"
)

// The values that OpenSM sets by default. Times are 4.096 µs × 2^n.
const (
	subnetTimeout      = 18
	packetLifeTime     = 18
	headOfQueueLife    = 18
	leafHeadOfQueue    = 16
	stallCount         = 7
	linkErrorThreshold = 8
)

// changePort sets what change changes of a port's PortInfo, and reports whether the port has taken it.
func (m *Manager) changePort(port *subnet.Port, change func(mad.PortInfo)) bool {
	r, route := m.requester, port.EndPort().Route
	info := mad.PortInfo(r.draft[:])
	copy(info, port.Info)
	info.ClearCommands()
	if port.EndPort() == port {
		m.config.guard(info)
	}
	change(info)
	// An unprotected port shows its key. That is the way back in once a lease has run out.
	keys := r.mkeys
	if shown := port.EndPort().Info.MKey(); shown != 0 {
		r.prefer(shown)
	}
	result := r.directed(route, mad.MethodSet, mad.AttrPortInfo, uint32(port.Number), info)
	r.mkeys = keys
	// A port refuses to enter the state that it is in, as when only the response to the first sending was lost.
	if result == refused && info.State() != 0 && r.peek(route, mad.AttrPortInfo, uint32(port.Number)) != nil {
		result = answered
	}
	if result == answered {
		copy(port.Info, r.answer())
		port.Info.SetClientReregister(false)
	}
	if result != answered || port.Info.State() < info.State() {
		r.fail(route, mad.AttrPortInfo)
		return false
	}
	return true
}

// addressPorts gives every end port its LID, and tells it where its manager is.
func (m *Manager) addressPorts(topology *subnet.Subnet) {
	mkey := m.config.MKey
	var block [mad.PortInfoSize]byte
	wanted := mad.PortInfo(block[:])
	for index, node := range topology.Nodes {
		m.pauseAt(index)
		for port := range node.EndPorts {
			address := func(info mad.PortInfo) {
				if info.AssignedLID() != port.LID {
					info.SetLID(port.LID)
				}
				info.SetLMC(port.LMC)
				info.SetSMLID(topology.Home.LID)
				info.SetSMSL(0)
				info.SetSubnetPrefix(m.config.SubnetPrefix)
				info.SetSubnetTimeout(subnetTimeout)
			}
			copy(wanted, port.Info)
			m.config.guard(wanted)
			address(wanted)
			if !bytes.Equal(wanted, port.Info) && m.changePort(port, address) && port.Info.AssignedLID() != port.LID {
				m.requester.fail(port.Route, mad.AttrPortInfo)
			}
		}
	}
	m.lid = topology.Home.LID
	m.rememberMKey(mkey)
	for _, r := range m.rivals {
		if port := topology.EndPort(r.GUID); port != nil {
			r.LID = port.LID
		}
	}
}

// demoteUnaddressed takes down the links of ports that have lost their LID, as to a higher LMC.
// No Set leads from Active to Init: the link has to train again, and then stays there.
func (m *Manager) demoteUnaddressed(topology *subnet.Subnet) {
	for port := range topology.EndPorts {
		// From the switch's side, since a port that goes down cannot answer.
		if far := port.Peer; port.LID == 0 && far != nil && port.Info.State() > mad.PortInit {
			m.changePort(far, func(info mad.PortInfo) { info.SetState(mad.PortDown) })
		}
	}
}

// acknowledgeChanges clears each switch's note that a link has changed, and
// reports whether one has since discovery. From here on the switches know where to send traps.
func (m *Manager) acknowledgeChanges(topology *subnet.Subnet) (changed bool) {
	for _, node := range topology.Switches {
		info, route := node.Switch.Info, node.Ports[0].Route
		if !info.PortStateChange() || m.requester.set(route, mad.AttrSwitchInfo, 0, info) == nil {
			continue
		}
		info.SetPortStateChange(false)
		for number := 1; number < len(node.Ports) && !changed; number++ {
			// A port in Init is about to be set, which will show whether it still is.
			if was := node.Ports[number].Info; was != nil && was.State() != mad.PortInit {
				now := mad.PortInfo(m.requester.get(route, mad.AttrPortInfo, uint32(number)))
				changed = now != nil && now.State() != was.State()
			}
		}
	}
	return changed
}

// addressed reports whether a port's node has taken the LID that was chosen for it.
func addressed(port *subnet.Port) bool {
	end := port.EndPort()
	return end.LID != 0 && end.Info.AssignedLID() == end.LID
}

// moveLinks takes every linked port that is one step short of a state into it.
func (m *Manager) moveLinks(topology *subnet.Subnet, state mad.PortState) {
	for index, node := range topology.Nodes {
		m.pauseAt(index)
		for number := range node.Ports {
			port := &node.Ports[number]
			far := port.Peer
			if number == 0 && node.Switch != nil && node.Switch.Info.EnhancedPort0() {
				far = port
			}
			if far == nil || port.Info.State() != state-1 || far.Info.State() < state-1 || !addressed(port) || !addressed(far) {
				continue
			}
			m.changePort(port, func(info mad.PortInfo) {
				info.SetState(state)
				if state == mad.PortArmed {
					suitLink(info, port, far)
				}
			})
		}
	}
}

func suitLink(info mad.PortInfo, port, far *subnet.Port) {
	info.SetNeighborMTU(min(info.MTUCap(), far.Info.MTUCap()))
	info.SetOperationalVLs(min(info.VLCap(), far.Info.VLCap()))
	info.SetLocalPhyErrors(linkErrorThreshold)
	info.SetOverrunErrors(linkErrorThreshold)
	if port.EndPort() == port {
		return
	}
	info.SetVLStallCount(stallCount)
	info.SetHOQLife(headOfQueueLife)
	if far.Node.Switch == nil {
		info.SetHOQLife(leafHeadOfQueue)
	}
}
