package sm

import (
	"bytes"
	"slices"
	"time"

	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/ib/sm/subnet"
	"github.com/isrsim/isrsim/internal/sim"
	"github.com/isrsim/isrsim/internal/sim/event"
)

// suspectRoute is a route at whose end the last discovery found a time-out (GUID 0) or a GUID that is used twice.
type suspectRoute struct {
	route []uint8
	guid  mad.GUID
}

// watch is the body of the watcher's task.
func (m *Manager) watch() {
	// Only a manager from a checkpoint starts as a standby, and it was then between two polls.
	if m.state == mad.SMStandby {
		m.watcher.rest(sim.Background, pollInterval)
	}
	for {
		m.follow()
		if m.watcher.rest(sim.Background, time.Duration(m.config.SweepSeconds)*time.Second) {
			continue
		}
		m.traps.forgetQuiet(m.site.Clock.Now())
		if m.topology == nil || m.busy || m.due || m.awaitsHandover() || m.traps.holdDown.Pending() {
			continue
		}
		m.lightSweeps++
		m.watcher.mkeys = m.likelyMKeys()
		if m.lightSweep() {
			m.newsworthy = true
			m.sweepSoon()
		}
	}
}

// awaitsHandover reports that another master is known of, and the topology out of date.
func (m *Manager) awaitsHandover() bool {
	return m.contestedSince != 0 && m.site.Clock.Now().Sub(m.contestedSince) < handoverTimeout
}

// lightSweep looks for what no trap has told of, and reports whether a heavy sweep is needed.
func (m *Manager) lightSweep() bool {
	topology, began := m.topology, m.sweepsBegun
	// A heavy sweep that starts meanwhile changes the things compared here.
	current := func() bool { return m.topology == topology && m.sweepsBegun == began }
	if !m.portIsAsLeft(topology.Home) {
		return current()
	}
	m.blockChecked = blockInUseAfter(topology, m.blockChecked)
	for _, node := range topology.Switches {
		if !m.switchIsAsLeft(node, current) || !current() {
			return current()
		}
	}
	// Two adapters can be cabled to each other, with no switch to tell of a change.
	if far := topology.Home.Peer; far != nil && far.Node.Switch == nil && !m.portIsAsLeft(far) {
		return current()
	}
	for _, d := range m.suspectRoutes {
		if m.watcher.identify(d.route) != d.guid || !current() {
			return current()
		}
	}
	for _, r := range m.rivals {
		wasMaster := r.stands() && r.State == mad.SMMaster
		m.ask(m.watcher, r)
		if m.deservesHandover(r) || wasMaster != (r.stands() && r.State == mad.SMMaster) {
			return current()
		}
	}
	return false
}

// blockInUseAfter goes round the table blocks that hold a LID. The others look the same in a table that is lost.
func blockInUseAfter(topology *subnet.Subnet, block int) int {
	from := (block + 1) * mad.LinearBlockSize
	if from >= len(topology.ByLID) {
		from = 0
	}
	unused := slices.IndexFunc(topology.ByLID[from:], func(port *subnet.Port) bool { return port != nil })
	return (from + max(unused, 0)) / mad.LinearBlockSize
}

func (m *Manager) portIsAsLeft(port *subnet.Port) bool {
	info := mad.PortInfo(m.watcher.peek(port.Route, mad.AttrPortInfo, uint32(port.Number)))
	if info == nil {
		return m.passive
	}
	return info.State() == port.Info.State() && info.LID() == port.Info.LID() && !m.claimedByUnknown(port, info)
}

// claimedByUnknown reports that a master which this one has not met has written
// to a port. That master gets the traps from then on, so nothing else would tell.
func (m *Manager) claimedByUnknown(port *subnet.Port, info mad.PortInfo) bool {
	return info.SMLID() != port.Info.SMLID() && !slices.ContainsFunc(m.rivals, func(r *rival) bool { return r.heard && r.State == mad.SMMaster })
}

// switchIsAsLeft asks for link changes, and reads back one block of the table, a different one each time.
func (m *Manager) switchIsAsLeft(node *subnet.Node, current func() bool) bool {
	route, known := node.Ports[0].Route, node.Switch
	info := mad.SwitchInfo(m.watcher.peek(route, mad.AttrSwitchInfo, 0))
	if m.passive {
		return info == nil || !info.PortStateChange() || known.Info.PortStateChange()
	}
	if info == nil || info.LinearTop() != known.Info.LinearTop() {
		return false
	}
	// A bit that the heavy sweep failed to clear is left to its retries.
	linkChanged := info.PortStateChange() && !known.Info.PortStateChange()
	// The table is read either way: one that is lost loses the traps too, so a flapping link would hide it for good.
	return m.tableIsAsLeft(node, current) && !linkChanged
}

func (m *Manager) tableIsAsLeft(node *subnet.Node, current func() bool) bool {
	route, known := node.Ports[0].Route, node.Switch
	blocks := len(known.Linear) / mad.LinearBlockSize
	if blocks == 0 {
		return true
	}
	block := m.blockChecked % blocks
	found := m.watcher.peek(route, mad.AttrLinearTable, uint32(block))
	if found == nil || !current() || bytes.HasPrefix(known.Linear[block*mad.LinearBlockSize:], found) {
		return true
	}
	m.report(event.Warning, event.Sweep, "the forwarding table of %s is not as it was sent", m.name(node))
	// Whatever changed it may have changed others, which would each take a light sweep to find.
	m.thorough = true
	return false
}
