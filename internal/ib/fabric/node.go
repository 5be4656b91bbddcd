// Package fabric is the silicon and the copper: ports, links and their
// training, forwarding tables, and the counters that packets move.
package fabric

import (
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/sim"
)

// Fabric is what all nodes and links of a lab share.
type Fabric struct {
	// Rerouted tells that some data packet may now take another path than before. It names the
	// node if only its forwarding table has changed, and is nil after a change to a port or link.
	Rerouted sim.Signal[*Node]
	// SubnetChanged tells that a link has come up or gone down, or that a port has begun or ceased to show IsSM.
	SubnetChanged sim.Signal[struct{}]
	// RetrainsAtOnce is set only while a packet of a format 1 recording is replayed. When those were
	// recorded, a new width or speed needed no reset, so the links that they degraded would come back healthy.
	RetrainsAtOnce bool

	clock *sim.Scheduler
	taps  taps
	// ports counts all that have been made.
	ports int32
}

// New returns an empty fabric.
func New(clock *sim.Scheduler) *Fabric { return &Fabric{clock: clock} }

// Clock returns the scheduler that the fabric runs on.
func (f *Fabric) Clock() *sim.Scheduler { return f.clock }

func (f *Fabric) rerouted() { f.Rerouted.Emit(nil) }

// Agent is the management firmware of a node.
type Agent interface {
	// Receive takes a packet for the end port at, which entered the node by in.
	Receive(at, in *Port, packet *mad.Packet)
	// Reset returns the agent's registers to their power-on values.
	Reset()
	// Alert tells that a port has reached the threshold of a trap.
	Alert(port *Port, trap mad.TrapNumber)
}

// NodeSpec is what a chip can do.
type NodeSpec struct {
	Type   mad.NodeType
	Ports  int
	Widths mad.Width
	Speeds mad.Speed
	// EnhancedPort0 gives a switch's management port a state machine, as a CPU behind it needs.
	EnhancedPort0 bool
}

// Node is one switch chip or channel adapter.
type Node struct {
	// What a packet needs on its way through comes first, to share a cache line.
	ports     []Port
	linear    []uint8
	fabric    *Fabric
	linearTop mad.LID
	powered   bool
	// linearShared is set while a Snapshot may be reading linear.
	linearShared bool
	// firstPort is the Index of port 0.
	firstPort int32
	spec      NodeSpec

	// Agent must be set before the node is powered.
	Agent Agent
	// Name is where the node sits, such as sw1/line3/chip1. It names its random streams.
	Name string
	// StateChanged tells of each port whose logical state has changed.
	StateChanged sim.Signal[Transition]
	// PowerChanged tells that the node has been switched on or off.
	PowerChanged sim.Signal[bool]

	multicast map[mad.LID]PortSet
	// multicastTop is the highest LID that has had an entry.
	multicastTop mad.LID
	lost         *lostTable
}

// Transition is a port that has just left a logical state.
type Transition struct {
	Port *Port
	From mad.PortState
}

// NewNode returns an unpowered node.
func (f *Fabric) NewNode(name string, spec NodeSpec) *Node {
	node := &Node{Name: name, fabric: f, spec: spec, ports: make([]Port, spec.Ports+1)}
	node.firstPort = f.ports
	f.ports += int32(len(node.ports))
	for number := range node.ports {
		port := &node.ports[number]
		port.node, port.number = node, uint8(number)
		port.widthSupported, port.speedSupported = spec.Widths, spec.Speeds
		port.reset()
	}
	return node
}

func (n *Node) Spec() NodeSpec        { return n.spec }
func (n *Node) IsSwitch() bool        { return n.spec.Type == mad.NodeSwitch }
func (n *Node) Powered() bool         { return n.powered }
func (n *Node) Clock() *sim.Scheduler { return n.fabric.clock }

// MakeRouter has a channel adapter call itself a router. It is an end node all the same.
func (n *Node) MakeRouter() { n.spec.Type = mad.NodeRouter }

// Port returns a port by number, or nil. Only a switch has a port 0.
func (n *Node) Port(number int) *Port {
	if number < 0 || number >= len(n.ports) || number == 0 && !n.IsSwitch() {
		return nil
	}
	return &n.ports[number]
}

// Ports yields the physical ports in order.
func (n *Node) Ports(yield func(*Port) bool) {
	for number := 1; number < len(n.ports); number++ {
		if !yield(&n.ports[number]) {
			return
		}
	}
}

// SetPowered switches the node on or off. Off loses its tables, registers and counters.
func (n *Node) SetPowered(on bool) {
	if n.powered == on {
		return
	}
	n.powered = on
	for port := range n.Ports {
		port.dropLink()
	}
	n.ClearTables()
	for number := range n.ports {
		n.ports[number].reset()
	}
	n.Agent.Reset()
	for port := range n.Ports {
		port.link.review()
	}
	n.PowerChanged.Emit(on)
}

// SetEnhancedPort0 changes the kind of a switch's management port, from its next power-on.
func (n *Node) SetEnhancedPort0(enhanced bool) { n.spec.EnhancedPort0 = enhanced && n.IsSwitch() }

// NoteSubnetChange is for the node's agent, which keeps IsSM.
func (n *Node) NoteSubnetChange() { n.fabric.SubnetChanged.Emit(struct{}{}) }
