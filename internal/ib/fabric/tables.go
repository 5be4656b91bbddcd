package fabric

import (
	"bytes"
	"slices"

	"github.com/isrsim/isrsim/internal/ib/mad"
)

// PortSet has one bit for each port of a switch.
type PortSet [16]uint16

// Has reports whether the port is in the set.
func (s PortSet) Has(port uint8) bool { return s[port/16]&(1<<(port%16)) != 0 }

var emptyLinearBlock = bytes.Repeat([]byte{mad.NoRoute}, mad.LinearBlockSize)

// Route returns the port by which the switch forwards a LID, or mad.NoRoute.
func (n *Node) Route(lid mad.LID) uint8 {
	if lid > n.linearTop || int(lid) >= len(n.linear) {
		return mad.NoRoute
	}
	return n.linear[lid]
}

// LinearTop returns the highest LID that the switch forwards.
func (n *Node) LinearTop() mad.LID { return n.linearTop }

// SetLinearTop sets the highest LID that the switch forwards.
func (n *Node) SetLinearTop(top mad.LID) {
	if n.linearTop != top {
		n.linearTop = top
		n.growLinear(int(top) / mad.LinearBlockSize)
		n.fabric.Rerouted.Emit(n)
	}
}

// LinearBlock returns one block of the forwarding table, for reading only.
func (n *Node) LinearBlock(block int) []uint8 {
	if start := block * mad.LinearBlockSize; start < len(n.linear) {
		return n.linear[start : start+mad.LinearBlockSize]
	}
	return emptyLinearBlock
}

// SetLinearBlock writes one block of the forwarding table.
func (n *Node) SetLinearBlock(block int, ports []uint8) {
	n.growLinear(block)
	n.writeBlock(block, ports)
	n.fabric.Rerouted.Emit(n)
	n.rewritten(block)
}

// shareTable returns the entries that the switch forwards by. They will never change:
// the switch goes on with a copy when it is next written to.
func (n *Node) shareTable() []uint8 {
	n.linearShared = true
	return n.linear[:min(len(n.linear), int(n.linearTop)+1)]
}

func (n *Node) writeBlock(block int, ports []uint8) {
	if n.linearShared {
		n.linear, n.linearShared = bytes.Clone(n.linear), false
	}
	copy(n.LinearBlock(block), ports)
}

// growLinear makes room up to a block. Tables are as long as they are used:
// full ones would take 48 KiB on each of thousands of chips.
func (n *Node) growLinear(block int) {
	size := (block + 1) * mad.LinearBlockSize
	n.linear = slices.Grow(n.linear, max(size-len(n.linear), 0))
	for len(n.linear) < size {
		n.linear = append(n.linear, emptyLinearBlock...)
	}
}

// MulticastPorts returns the ports to which the switch copies a multicast LID.
func (n *Node) MulticastPorts(lid mad.LID) PortSet {
	if lid > n.multicastTop {
		return PortSet{} // an SM reads all the table, and nearly all of it is empty
	}
	return n.multicast[lid]
}

// SetMulticastPorts writes one entry of the multicast table.
func (n *Node) SetMulticastPorts(lid mad.LID, ports PortSet) {
	if ports == (PortSet{}) {
		delete(n.multicast, lid)
		return
	}
	if n.multicast == nil {
		n.multicast = map[mad.LID]PortSet{}
	}
	n.multicast[lid], n.multicastTop = ports, max(n.multicastTop, lid)
}

// ClearTables empties the unicast and multicast forwarding tables.
func (n *Node) ClearTables() {
	n.linear, n.linearTop, n.multicast, n.multicastTop = nil, 0, nil, 0
	n.fabric.Rerouted.Emit(n)
	n.endLoss()
}

// lostTable is what a forwarding table held, in the blocks not written since it was lost.
type lostTable struct {
	blocks map[int][]uint8
	mended []func()
}

// TableLoss is one cause's part in a lost table.
type TableLoss struct {
	node   *Node
	table  *lostTable
	mended func()
}

// TableLoss returns a loss that has not begun. mended is called once every block
// in use has been written again, or the chip has restarted.
func (n *Node) TableLoss(mended func()) *TableLoss { return &TableLoss{node: n, mended: mended} }

// Begin empties the unicast table, and leaves no sign of it in SwitchInfo.
func (l *TableLoss) Begin() {
	n := l.node
	if n.lost == nil {
		n.lost = &lostTable{blocks: map[int][]uint8{}}
	}
	l.join()
	for block := range len(n.linear) / mad.LinearBlockSize {
		if ports := n.LinearBlock(block); !bytes.Equal(ports, emptyLinearBlock) {
			l.table.blocks[block] = bytes.Clone(ports)
			n.writeBlock(block, emptyLinearBlock)
		}
	}
	n.fabric.Rerouted.Emit(n)
}

func (l *TableLoss) join() {
	l.table = l.node.lost
	l.table.mended = append(l.table.mended, l.mended)
}

// Cure puts back what is still missing.
func (l *TableLoss) Cure() {
	n := l.node
	if l.table == nil || n.lost != l.table {
		return
	}
	for block, ports := range l.table.blocks {
		n.writeBlock(block, ports)
	}
	n.fabric.Rerouted.Emit(n)
	n.endLoss()
}

func (n *Node) rewritten(block int) {
	if n.lost == nil {
		return
	}
	delete(n.lost.blocks, block)
	if len(n.lost.blocks) == 0 {
		n.endLoss()
	}
}

func (n *Node) endLoss() {
	if lost := n.lost; lost != nil {
		n.lost = nil
		for _, mended := range lost.mended {
			mended()
		}
	}
}
