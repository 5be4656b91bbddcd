package sm

import (
	"slices"
	"time"

	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/ib/sm/subnet"
	"github.com/isrsim/isrsim/internal/sim"
)

// Links that keep coming and going would have a large fabric discovered without end. So once link traps have caused
// restlessAfter sweeps with no calm between them, the manager looks only at the switches that sent the traps. It still
// discovers everything each wholeSweepInterval, since that also finds what no trap tells of. All of this is assumed.
const (
	restlessAfter      = 2
	wholeSweepInterval = 5 * time.Minute
	// maxWithheld bounds the routes that are kept for absent adapters.
	maxWithheld = 2048
)

// LargeFabric is from how many nodes a fabric gets partial sweeps. A smaller one is discovered too quickly to gain by them.
// Only tests change it, before any manager runs.
var LargeFabric = 1000

// unrest is what partial sweeps carry from one to the next.
type unrest struct {
	// run counts the sweeps in a row that only link traps have caused.
	run                  int
	lastSweep, lastWhole sim.Time
	// withheld has the routes to the LIDs that have left since the tables were last computed.
	withheld map[mad.LID]withheldRoutes
}

// withheldRoutes hold for as long as no other link changes, because an empty seat keeps its turn in every routing engine.
type withheldRoutes struct {
	edge portID
	// exits has a port for each of Subnet.Switches.
	exits []uint8
}

// edgeChange is a switch port whose link to an adapter has come, gone, or both.
type edgeChange struct {
	edge *subnet.Port
	// now is the port as it has just been read. It is not part of the topology.
	now *subnet.Port
}

// isRestless counts a sweep that is beginning, and reports whether it may be a partial one.
func (m *Manager) isRestless(suspects []mad.LID) bool {
	u, now := &m.unrest, m.site.Clock.Now()
	if len(suspects) == 0 || now.Sub(u.lastSweep) >= trapPause {
		u.run = 0
	}
	if len(suspects) > 0 {
		u.run++
	}
	u.lastSweep = now
	if m.topology == nil || len(m.topology.Nodes) < LargeFabric {
		return false
	}
	leftNothingUndone := m.trouble == "" && !m.retry.Pending() && !m.traps.holdDown.Pending() && m.keysLeftOut == 0
	return u.run > restlessAfter && now.Sub(u.lastWhole) < wholeSweepInterval && leftNothingUndone && !m.thorough && !m.passive
}

// sweepPartly brings the topology up to date in place, with the result that a whole sweep would have. That works
// if known adapters have left the suspects or come to them. For anything else it changes nothing, and returns false.
func (m *Manager) sweepPartly(suspects []mad.LID) bool {
	m.requester.round = round{}
	topology := m.topology
	d := &discovery{Manager: m, before: topology, found: subnet.New(nil)}
	changes, onlyEdges := d.readEdges(suspects)
	if !onlyEdges || !d.foundOnlyKnownAdapters(changes) || len(m.unrest.withheld)+len(changes)<<m.config.LMC > maxWithheld {
		// What was heard is kept, so that the whole sweep does not report a foreign manager again.
		m.rivals = append(m.rivals, d.met...)
		return false
	}
	newsworthy, blocksBefore := m.newsworthy, m.blocksSent
	m.newsworthy = false

	left := subnet.New(nil)
	for _, change := range changes {
		m.takeChange(topology, change, left)
	}
	gone, arrived := slices.Collect(left.EndPorts), slices.Collect(d.found.EndPorts)
	plan := &lidPlan{byLID: topology.ByLID}
	for _, port := range arrived {
		port.Node.Fresh, port.LMC = true, m.config.LMC
		plan.claim(port, m.site.Memory.LIDs[port.GUID])
	}
	topology.ByLID = plan.byLID
	topology.Exchange(left, d.found)
	m.sa.Exchange(gone, arrived)
	// A poll of counters that is under way must pass them by.
	for _, port := range gone {
		port.Info = nil
	}

	// The steps of a whole sweep are given only the nodes that need them.
	touched := subnet.New(nil)
	touched.Home = topology.Home
	for _, change := range changes {
		touched.Nodes = append(touched.Nodes, change.edge.Node)
	}
	touched.Nodes = append(slices.Compact(touched.Nodes), d.found.Nodes...)
	m.addressPorts(touched)
	m.setPartitions(nil, touched)
	m.reroute(topology, gone, arrived)
	m.moveLinks(touched, mad.PortArmed)
	m.moveLinks(touched, mad.PortActive)
	m.trees.rebuildStale()
	m.sa.Announce()

	if m.config.Verbosity == Verbose && newsworthy {
		m.reportComingsAndGoings(left, d.found)
	}
	m.conclude(d, false, 0, newsworthy, m.blocksSent-blocksBefore)
	return true
}

// readEdges reads the suspects' ports, and follows the links that have come up. It reports whether
// all that has gone were adapters that have no other link and run no manager.
func (d *discovery) readEdges(suspects []mad.LID) (changes []edgeChange, onlyEdges bool) {
	for _, lid := range suspects {
		end := d.before.At(lid)
		if end == nil || end.Node.Switch == nil || !d.acknowledge(end) {
			return nil, false
		}
		for number := 1; number < len(end.Node.Ports); number++ {
			edge := &end.Node.Ports[number]
			now := &subnet.Port{Node: edge.Node, Number: edge.Number}
			if edge.Info == nil || !d.readPort(now) {
				return nil, false
			}
			if now.Info.State() == edge.Info.State() {
				continue
			}
			if now.Info.State() > mad.PortInit || edge.Peer != nil && !d.canForget(edge.Peer) {
				return nil, false
			}
			d.probe(now)
			changes = append(changes, edgeChange{edge, now})
		}
	}
	return changes, true
}

// acknowledge clears a switch's note of a change before its ports are read, so that a later change is noted anew.
// It reports whether the switch is otherwise as it was left.
func (d *discovery) acknowledge(end *subnet.Port) bool {
	known := end.Node.Switch.Info
	info := mad.SwitchInfo(d.keep(d.requester.get(end.Route, mad.AttrSwitchInfo, 0)))
	if info == nil || info.LinearTop() != known.LinearTop() || d.requester.identify(end.Route) != end.Node.GUID() {
		return false
	}
	return !info.PortStateChange() || d.requester.set(end.Route, mad.AttrSwitchInfo, 0, info) != nil
}

func (d *discovery) canForget(port *subnet.Port) bool {
	return isPlainAdapter(port) && port.LID != 0 && port != d.before.Home
}

func isPlainAdapter(port *subnet.Port) bool {
	for other := range port.Node.EndPorts {
		if other != port {
			return false
		}
	}
	return port.Node.Switch == nil && port.Info.Capabilities()&mad.CapIsSM == 0
}

// foundOnlyKnownAdapters reports that nothing went wrong, and that each newcomer can have the LID that it had.
func (d *discovery) foundOnlyKnownAdapters(changes []edgeChange) bool {
	if d.topology != d.before || d.requester.failures > 0 || d.shifting || len(d.faults)+len(d.moved) > 0 {
		return false
	}
	claimed := map[mad.LID]bool{}
	for _, change := range changes {
		far := change.now.Peer
		if far == nil {
			continue
		}
		lid, has := d.site.Memory.LIDs[far.GUID], far.Info.AssignedLID()
		if !isPlainAdapter(far) || far.Info.State() != mad.PortInit {
			return false
		}
		if has != 0 && has != lid || claimed[lid] || !d.canHave(lid, change.edge.Peer) {
			return false
		}
		claimed[lid] = true
	}
	return true
}

// canHave reports that an adapter could claim a base LID, once another port has left. That one may be nil.
func (d *discovery) canHave(base mad.LID, leaving *subnet.Port) bool {
	count := mad.LID(1) << d.config.LMC
	for offset := range count {
		if owner := d.before.At(base + offset); owner != nil && owner != leaving {
			return false
		}
	}
	return base.Unicast() && base%count == 0
}

// takeChange puts a switch port's new state into the topology, and adds the adapter that was there to those that have left.
func (m *Manager) takeChange(topology *subnet.Subnet, change edgeChange, left *subnet.Subnet) {
	edge := change.edge
	if gone := edge.Peer; gone != nil {
		left.Include(gone.Node)
		clear(topology.ByLID[gone.LID:][:1<<gone.LMC])
	}
	edge.Vacated = change.now.Peer == nil && (edge.Vacated || edge.Peer != nil)
	edge.Info, edge.Peer, edge.PKeys = change.now.Info, change.now.Peer, nil
	if edge.Peer != nil {
		edge.Peer.Peer = edge
	}
}

// reroute takes the routes to some adapters out of the tables, and puts those to others back.
// It computes the tables only if an adapter has come whose routes were not kept.
func (m *Manager) reroute(topology *subnet.Subnet, left, arrived []*subnet.Port) {
	u := &m.unrest
	if u.withheld == nil {
		u.withheld = map[mad.LID]withheldRoutes{}
	}
	var closed []mad.LID
	for _, port := range left {
		for lid := range port.LIDs {
			u.withheld[lid] = withheldRoutes{idOf(port.Peer), exitsTo(topology, lid)}
			closed = append(closed, lid)
		}
	}
	var opened []mad.LID
	var exits [][]uint8
	for _, port := range arrived {
		for lid := range port.LIDs {
			kept := u.withheld[lid]
			if kept.edge != idOf(port.Peer) || len(kept.exits) != len(topology.Switches) {
				m.route(topology)
				return
			}
			opened, exits = append(opened, lid), append(exits, kept.exits)
			delete(u.withheld, lid)
		}
	}
	m.sendTables(topology, func(node *subnet.Node, table []uint8) {
		copy(table, node.Switch.Linear)
		for _, lid := range closed {
			if int(lid) < len(table) {
				table[lid] = mad.NoRoute
			}
		}
		for index, lid := range opened {
			table[lid] = exits[index][node.Switch.Index]
		}
	})
}

// exitsTo returns the port by which each switch forwards a LID.
func exitsTo(topology *subnet.Subnet, lid mad.LID) []uint8 {
	exits := slices.Repeat([]uint8{mad.NoRoute}, len(topology.Switches))
	for index, node := range topology.Switches {
		if table := node.Switch.Linear; int(lid) < len(table) {
			exits[index] = table[lid]
		}
	}
	return exits
}
