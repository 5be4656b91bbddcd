package sm

import (
	"bytes"
	"slices"
	"time"

	"github.com/isrsim/isrsim/internal/event"
	"github.com/isrsim/isrsim/internal/mad"
	"github.com/isrsim/isrsim/internal/sm/routing"
	"github.com/isrsim/isrsim/internal/sm/subnet"
)

const (
	// routingStepTime is the virtual time that routing spends on each switch (assumed).
	routingStepTime = 20 * time.Microsecond
	// subnetTimeout encodes 4.096 µs × 2^18, about a second, as OpenSM sets it.
	subnetTimeout = 18
)

// lightSweep asks each switch whether a link has changed, and reports whether one has.
func (m *Manager) lightSweep() bool {
	if m.picture == nil || len(m.picture.Switches) == 0 {
		return true
	}
	return slices.ContainsFunc(m.picture.Switches, func(node *subnet.Node) bool {
		info := mad.SwitchInfo(m.requester.get(node.Ports[0].Route, mad.AttrSwitchInfo, 0))
		return info == nil || info.PortStateChange()
	})
}

// heavySweep discovers the subnet and brings all of it into service.
func (m *Manager) heavySweep() {
	picture := m.discover()
	if picture == nil {
		return
	}
	if m.state != mad.SMMaster {
		m.state = mad.SMMaster
		m.report(event.Info, event.SMState, "SM is master")
		m.tellMastered(true)
	}
	assignLIDs(picture, m.site.Memory)
	for port := range picture.EndPorts {
		m.address(port, picture.Home.LID)
	}
	before := m.picture
	m.runStep(func(d duty) step { return d.addressed }, before, picture)
	blocks := m.route(picture)
	m.runStep(func(d duty) step { return d.routed }, before, picture)
	m.moveLinks(picture, mad.PortArmed)
	m.picture = picture
	m.moveLinks(picture, mad.PortActive)
	m.runStep(func(d duty) step { return d.swept }, before, picture)
	m.sweeps++
	status := m.Status()
	m.report(event.Info, event.Sweep, "subnet up: %d switch chips, %d adapters, %d table blocks sent", status.Switches, status.Adapters, blocks)
}

func (m *Manager) address(port *subnet.Port, smLID mad.LID) {
	if info := port.Info; info.LID() == port.LID && info.SMLID() == smLID && info.SubnetPrefix() == m.config.SubnetPrefix {
		return
	}
	m.changePort(port, func(info mad.PortInfo) {
		info.SetLID(port.LID)
		info.SetSMLID(smLID)
		info.SetSubnetPrefix(m.config.SubnetPrefix)
		info.SetSubnetTimeout(subnetTimeout)
	})
}

func (m *Manager) changePort(port *subnet.Port, change func(mad.PortInfo)) {
	info := mad.PortInfo(slices.Clone(port.Info))
	info.ClearCommands()
	change(info)
	copy(port.Info, m.requester.set(port.EndPort().Route, mad.AttrPortInfo, uint32(port.Number), info))
}

// route sends each switch the blocks of its table that have changed, and returns their number.
func (m *Manager) route(picture *subnet.Subnet) (sent int) {
	pause := func() { m.task.Sleep(routingStepTime) }
	fill := routing.MinHop(picture, pause)
	top := mad.LID(len(picture.ByLID) - 1)
	for _, node := range picture.Switches {
		info, route := node.Switch.Info, node.Ports[0].Route
		if info == nil {
			continue
		}
		var before []uint8
		// A switch that has restarted has no top LID, and none of its table.
		if known := m.picture.Node(node.GUID()); known != nil && known.Switch != nil && info.LinearTop() != 0 {
			before = known.Switch.Linear
		}
		if info.LinearTop() != top {
			info.SetLinearTop(top)
			info.SetPortStateChange(false)
			m.requester.set(route, mad.AttrSwitchInfo, 0, info)
		}
		table := bytes.Repeat([]byte{mad.NoRoute}, (int(top)/mad.LinearBlockSize+1)*mad.LinearBlockSize)
		fill(node, table)
		node.Switch.Linear = table
		for start := 0; start < len(table); start += mad.LinearBlockSize {
			block := table[start : start+mad.LinearBlockSize]
			if start < len(before) && bytes.HasPrefix(before[start:], block) {
				continue
			}
			sent++
			if m.requester.set(route, mad.AttrLinearTable, uint32(start/mad.LinearBlockSize), block) == nil {
				node.Switch.Linear = nil
			}
		}
		pause()
	}
	return sent
}

// moveLinks takes every linked port that is one step short of a state into it.
func (m *Manager) moveLinks(picture *subnet.Subnet, state mad.PortState) {
	for port := range picture.Ports {
		far := port.Peer
		if port.Number == 0 {
			far = port
		}
		if far == nil || far.Info == nil || port.Info.State() != state-1 {
			continue
		}
		m.changePort(port, func(info mad.PortInfo) {
			info.SetState(state)
			info.SetNeighborMTU(min(info.MTUCap(), far.Info.MTUCap()))
			info.SetOperationalVLs(min(info.VLCap(), far.Info.VLCap()))
		})
	}
}
