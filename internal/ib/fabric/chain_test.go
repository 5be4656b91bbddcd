package fabric

import (
	"bytes"
	"strconv"
	"testing"
	"time"

	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/sim"
)

// probe is an agent that notes what reaches it.
type probe struct {
	received int
	in       *Port
	alerts   []mad.TrapNumber
}

func (p *probe) Receive(_, in *Port, _ *mad.Packet) { p.received, p.in = p.received+1, in }
func (p *probe) Reset()                             {}
func (p *probe) Alert(_ *Port, trap mad.TrapNumber) { p.alerts = append(p.alerts, trap) }

// chain is a DDR chain, with LIDs 1 to 4 from left to right:
//
//	a:1 --- 1:left:2 --- 1:right:2 --- 1:b
type chain struct {
	t                 testing.TB
	clock             *sim.Scheduler
	fabric            *Fabric
	a, left, right, b *Node
	probes            map[*Node]*probe
	// middle joins the switches.
	middle *Link
}

// newChain returns the chain with its links trained, and no subnet manager's work done.
func newChain(t testing.TB, seed uint64) *chain {
	clock := sim.New(seed, time.Time{})
	b := &chain{t: t, clock: clock, fabric: New(clock), probes: map[*Node]*probe{}}
	b.a, b.left = b.node("a", mad.NodeCA, 2), b.node("left", mad.NodeSwitch, 4)
	b.right, b.b = b.node("right", mad.NodeSwitch, 4), b.node("b", mad.NodeCA, 2)
	b.join(b.a.Port(1), b.left.Port(1))
	b.middle = b.join(b.left.Port(2), b.right.Port(1))
	b.join(b.right.Port(2), b.b.Port(1))
	b.settle()
	return b
}

func (b *chain) node(name string, kind mad.NodeType, ports int) *Node {
	node := b.fabric.NewNode(name, NodeSpec{Type: kind, Ports: ports, Widths: mad.Width4X.AndNarrower(), Speeds: mad.DDR.AndSlower()})
	b.probes[node] = &probe{}
	node.Agent = b.probes[node]
	node.SetPowered(true)
	return node
}

func (b *chain) join(one, other *Port) *Link {
	link := b.fabric.NewLink(one.node.Name + strconv.Itoa(int(one.number)))
	link.Attach(one, other)
	return link
}

func (b *chain) settle() {
	b.t.Helper()
	if !b.clock.Settle(time.Hour) {
		b.t.Fatal("the links did not settle")
	}
}

// manage does a subnet manager's work.
func (b *chain) manage() *chain {
	for i, node := range []*Node{b.a, b.left, b.right, b.b} {
		node.Port(1).EndPort().SetAddress(mad.LID(i+1), 0)
		for port := range node.Ports {
			if port.State() == mad.PortInit {
				port.Enter(mad.PortArmed)
				port.Enter(mad.PortActive)
			}
		}
	}
	route(b.left, 1, 0, 2, 2)
	route(b.right, 1, 1, 0, 2)
	return b
}

// route gives a switch the ports for LIDs from 1 on.
func route(node *Node, ports ...uint8) {
	block := bytes.Clone(emptyLinearBlock)
	copy(block[1:], ports)
	node.SetLinearBlock(0, block)
	node.SetLinearTop(mad.LID(len(ports)))
}

func routed(dlid mad.LID, queue mad.QP) *mad.Packet {
	packet := &mad.Packet{DLID: dlid, DstQP: queue, PKey: mad.DefaultPKey, MAD: make(mad.MAD, mad.Size)}
	packet.MAD.Init(mad.ClassPerformance, mad.MethodGet, mad.AttrPortCounters, 0)
	return packet
}

func directed(path ...uint8) *mad.Packet {
	packet := &mad.Packet{MAD: make(mad.MAD, mad.Size)}
	direct(packet, path)
	return packet
}

func direct(packet *mad.Packet, path []uint8) {
	packet.SLID, packet.DLID = mad.PermissiveLID, mad.PermissiveLID
	packet.MAD.Init(mad.ClassSubnetDirected, mad.MethodGet, mad.AttrNodeInfo, 0)
	mad.SMP(packet.MAD).SetRoute(path)
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func within[T uint64 | int | time.Duration](t testing.TB, what string, got, least, most T) {
	t.Helper()
	if got < least || got > most {
		t.Errorf("%s: got %v, want %v to %v", what, got, least, most)
	}
}
