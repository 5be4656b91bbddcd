package subnet

import "github.com/isrsim/isrsim/internal/ib/mad"

// portsPerPosition is how many ports one entry of a multicast block covers.
const portsPerPosition = 16

// MulticastTable is a switch's multicast forwarding table, up to its last block in use.
type MulticastTable struct {
	// Known is false until the table has been read, and after a write that was not confirmed.
	Known bool
	// Blocks holds each block's positions in turn.
	Blocks [][mad.SMPDataSize]byte
}

// MulticastPositions returns how many positions it takes to cover a switch's ports.
func (n *Node) MulticastPositions() int {
	return (len(n.Ports) + portsPerPosition - 1) / portsPerPosition
}

// MulticastCapacity returns how many multicast LIDs a switch can forward.
func (n *Node) MulticastCapacity() int {
	return min(int(n.Switch.Info.MulticastCap()), int(mad.PermissiveLID-mad.FirstMulticastLID))
}
