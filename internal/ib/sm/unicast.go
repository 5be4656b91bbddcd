package sm

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/isrsim/isrsim/internal/base/cores"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/ib/sm/routing"
	"github.com/isrsim/isrsim/internal/ib/sm/subnet"
	"github.com/isrsim/isrsim/internal/sim/event"
)

// batchBytes is how much of the tables is computed at a time: enough to be worth waking
// the other cores for, and little enough to stay in the cache and keep the CLI answering.
const batchBytes = 512 << 10

// route computes the tables on all cores, and sends what has changed.
func (m *Manager) route(topology *subnet.Subnet) {
	wanted := m.config.Routing
	plan := routing.New(wanted, topology, m.pause)
	notATree := m.explain(plan.Obstacle)
	if plan.Engine != wanted && (m.topology == nil || m.notATree != notATree || m.routedFor != wanted) {
		m.report(event.Warning, event.Sweep, "the fabric is not a fat tree; routing it %s: %s", plan.Engine, notATree)
	}
	m.engine, m.routedFor, m.notATree = plan.Engine, wanted, notATree
	m.unrest.withheld = nil
	m.sendTables(topology, plan.Fill)
}

// sendTables has fill write each switch's routes into an empty table, and sends what has changed.
func (m *Manager) sendTables(topology *subnet.Subnet, fill func(*subnet.Node, []uint8)) {
	top := len(topology.ByLID) - 1
	empty := bytes.Repeat([]byte{mad.NoRoute}, (top/mad.LinearBlockSize+1)*mad.LinearBlockSize)
	batches := slices.Collect(slices.Chunk(topology.Switches, max(batchBytes/len(empty), 1)))
	// The other cores compute one batch while the one before it is sent.
	var tables [2][][]uint8
	compute := func(number int) (finish func()) {
		batch, into := batches[number], &tables[number%2]
		if *into == nil {
			*into = make([][]uint8, len(batch))
		}
		return cores.Begin(len(batch), func(index int) {
			(*into)[index] = append((*into)[index][:0], empty...)
			fill(batch[index], (*into)[index])
		})
	}
	if len(batches) == 0 {
		return
	}
	finish := compute(0)
	for number, batch := range batches {
		finish()
		if number+1 < len(batches) {
			finish = compute(number + 1)
		}
		for index, node := range batch {
			// A small switch cannot forward to the LIDs beyond its table.
			reach := max(min(top, int(node.Switch.Info.LinearCap())-1), 0)
			m.setTop(node, mad.LID(reach))
			m.sendTable(node, tables[number%2][index][:(reach/mad.LinearBlockSize+1)*mad.LinearBlockSize])
			m.pause()
		}
	}
}

// explain names the link or the switches that keep a fabric from being a fat tree.
func (m *Manager) explain(obstacle *routing.Obstacle) string {
	switch {
	case obstacle == nil:
		return ""
	case obstacle.Link != nil:
		return fmt.Sprintf("the link from %s to %s joins two switches that are equally far from the adapters", m.portName(obstacle.Link), m.portName(obstacle.Link.Peer))
	case obstacle.Leaves[0] != nil:
		return fmt.Sprintf("%s and %s have adapters, and no switch above them both", m.name(obstacle.Leaves[0]), m.name(obstacle.Leaves[1]))
	default:
		return "it has no adapters"
	}
}

func (m *Manager) setTop(node *subnet.Node, top mad.LID) {
	known := node.Switch.Info
	if known.LinearTop() == top && known.LifeTime() == packetLifeTime {
		return
	}
	info := slices.Clone(known)
	info.SetLinearTop(top)
	info.SetLifeTime(packetLifeTime)
	// Writing a one would clear the note of a change that has yet to be looked at.
	info.SetPortStateChange(false)
	if m.requester.set(node.Ports[0].Route, mad.AttrSwitchInfo, 0, info) != nil {
		known.SetLinearTop(top)
		known.SetLifeTime(packetLifeTime)
	}
}

// sendTable sends the blocks that differ from those that the switch has
// confirmed. The copy is kept up in place: two of each would not fit a large subnet.
func (m *Manager) sendTable(node *subnet.Node, table []uint8) {
	node.Switch.Linear = slices.Grow(node.Switch.Linear, max(len(table)-len(node.Switch.Linear), 0))
	route, confirmed := node.Ports[0].Route, node.Switch.Linear
	for start := 0; start < len(table); start += mad.LinearBlockSize {
		end := start + mad.LinearBlockSize
		block := table[start:end]
		if end <= len(confirmed) && bytes.Equal(confirmed[start:end], block) {
			continue
		}
		m.blocksSent++
		echo := m.requester.set(route, mad.AttrLinearTable, uint32(start/mad.LinearBlockSize), block)
		if !bytes.Equal(echo, block) {
			m.requester.fail(route, mad.AttrLinearTable)
			node.Switch.Linear = confirmed[:start]
			return
		}
		confirmed = confirmed[:max(len(confirmed), end)]
		copy(confirmed[start:], block)
	}
	node.Switch.Linear = confirmed[:len(table)]
}
