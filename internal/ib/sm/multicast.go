package sm

import (
	"maps"
	"slices"
	"time"

	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/ib/sm/subnet"
	"github.com/isrsim/isrsim/internal/sim"
)

const (
	// joinGathering lets the joins of many hosts make one change to a tree.
	joinGathering = 100 * time.Millisecond
	// treeTime is the virtual time that working out a tree takes (assumed).
	treeTime = 100 * time.Microsecond
)

type multicastBlock = [mad.SMPDataSize]byte

// trees keeps the switches' multicast tables in step with the SA's groups.
type trees struct {
	manager   *Manager
	stale     map[mad.LID]bool
	gathering *sim.Timer
	update    job
}

func (t *trees) start(m *Manager) {
	t.manager, t.stale, t.update.run = m, map[mad.LID]bool{}, t.rebuildStale
	t.gathering = m.site.Clock.NewTimer(func() { m.soon(&t.update) })
}

func (t *trees) markStale(lid mad.LID) {
	t.stale[lid] = true
	if !t.gathering.Pending() {
		t.gathering.Start(sim.Work, joinGathering)
	}
}

// learnMulticastTables finds out what the switches hold, before routing gives each a top LID.
func (m *Manager) learnMulticastTables(before, after *subnet.Subnet) {
	for _, node := range after.Switches {
		table := &node.Switch.Multicast
		switch known := unchangedNode(before, node); {
		case known != nil && known.Switch.Multicast.Known:
			table.Known, table.Blocks = true, slices.Clone(known.Switch.Multicast.Blocks)
		case known == nil && node.Switch.Info.LinearTop() == 0:
			// No manager has touched the switch since it started.
			table.Known = true
		default:
			m.readMulticastTable(node)
		}
	}
}

func (m *Manager) readMulticastTable(node *subnet.Node) {
	var blocks []multicastBlock
	for index := range blocksUpTo(node, node.MulticastCapacity()) {
		block := m.requester.get(node.Ports[0].Route, mad.AttrMulticastTable, multicastModifier(node, index))
		if block == nil {
			return
		}
		blocks = append(blocks, multicastBlock(block))
	}
	node.Switch.Multicast = subnet.MulticastTable{Known: true, Blocks: slices.Clone(blocksInUse(node, blocks))}
}

// blocksUpTo returns the length of a table that holds a number of LIDs.
func blocksUpTo(node *subnet.Node, lids int) int {
	return (lids + mad.MulticastBlockSize - 1) / mad.MulticastBlockSize * node.MulticastPositions()
}

func blocksInUse(node *subnet.Node, blocks []multicastBlock) []multicastBlock {
	last := len(blocks) - 1
	for last >= 0 && blocks[last] == (multicastBlock{}) {
		last--
	}
	positions := node.MulticastPositions()
	return blocks[:(last+positions)/positions*positions]
}

func multicastModifier(node *subnet.Node, index int) uint32 {
	positions := node.MulticastPositions()
	return uint32(index%positions)<<28 | uint32(index/positions)
}

func (t *trees) rebuildAll() {
	for lid := mad.FirstMulticastLID; lid <= t.manager.sa.TopMulticastLID(); lid++ {
		t.stale[lid] = true
	}
	t.rebuild(false)
}

func (t *trees) rebuildStale() { t.rebuild(true) }

// rebuild works out the stale trees, and sends the blocks that differ.
func (t *trees) rebuild(keepOthers bool) {
	m, lids := t.manager, slices.Sorted(maps.Keys(t.stale))
	topology := m.sa.Topology()
	if topology == nil {
		return // the manager has resigned and been elected again since the work was planned
	}
	clear(t.stale)
	t.gathering.Stop()
	wanted := make([][]multicastBlock, len(topology.Switches))
	groups := int(m.sa.TopMulticastLID() + 1 - mad.FirstMulticastLID)
	for index, node := range topology.Switches {
		held := node.Switch.Multicast.Blocks
		wanted[index] = make([]multicastBlock, max(len(held), blocksUpTo(node, min(groups, node.MulticastCapacity()))))
		if keepOthers {
			copy(wanted[index], held)
		}
	}
	graph := switchGraphOf(topology)
	for _, lid := range lids {
		entry := int(lid - mad.FirstMulticastLID)
		for index, ports := range spanningTree(topology, graph, lid, m.sa.Attached(lid)) {
			positions := topology.Switches[index].MulticastPositions()
			first := entry / mad.MulticastBlockSize * positions
			for position := range min(positions, len(wanted[index])-first) {
				mad.Words(wanted[index][first+position][:]).Set(entry%mad.MulticastBlockSize, ports[position])
			}
		}
		m.task.Sleep(treeTime)
	}
	for index, node := range topology.Switches {
		m.sendMulticastTable(node, wanted[index])
	}
}

func (m *Manager) sendMulticastTable(node *subnet.Node, wanted []multicastBlock) {
	table := &node.Switch.Multicast
	if !table.Known {
		return
	}
	for index := range wanted {
		var held multicastBlock
		if index < len(table.Blocks) {
			held = table.Blocks[index]
		}
		if wanted[index] != held && m.requester.set(node.Ports[0].Route, mad.AttrMulticastTable, multicastModifier(node, index), wanted[index][:]) == nil {
			*table = subnet.MulticastTable{}
			return
		}
	}
	table.Blocks = blocksInUse(node, wanted)
}
