package sma

import (
	"slices"
	"testing"
	"time"

	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/sim"
)

// The LIDs of the bench.
const (
	nearLID mad.LID = iota + 1
	firstLID
	secondLID
	farLID
)

// Directed routes from the near adapter.
var (
	toFirst  = []uint8{1}
	toSecond = []uint8{1, 2}
	toFar    = []uint8{1, 2, 4}
)

// bench is two adapters with two switches between them, and a program on the near one:
//
//	near 1 -- 1 first 2 -- 3 second 4 -- 1 far
type bench struct {
	testing.TB
	clock                    *sim.Scheduler
	near, first, second, far *Agent
	channel                  mad.Channel
	received                 []mad.MAD
	mkey                     uint64
}

// newBench returns a bench with its links in Init. speed is the chips' fastest.
func newBench(t testing.TB, speed mad.Speed) *bench {
	b := &bench{TB: t, clock: sim.New(1, time.Time{})}
	f := fabric.New(b.clock)
	chip := func(kind mad.NodeType, ports int, guid mad.GUID) *Agent {
		spec := fabric.NodeSpec{Type: kind, Ports: ports, Widths: mad.Width4X.AndNarrower(), Speeds: speed.AndSlower()}
		agent := New(f.NewNode(guid.String(), spec), Identity{
			NodeGUID: guid, SystemImageGUID: 0xabc, VendorID: 0x8f1, DeviceID: 0x5a08, Revision: 0xa1,
			Description: kind.String(), Firmware: "1.2.300", MTU: mad.MTU2048, DataVLs: 8,
		})
		agent.node.SetPowered(true)
		return agent
	}
	b.near, b.far = chip(mad.NodeCA, 2, 0x100), chip(mad.NodeCA, 2, 0x400)
	b.first, b.second = chip(mad.NodeSwitch, 24, 0x200), chip(mad.NodeSwitch, 24, 0x300)
	f.NewLink("a").Attach(b.near.node.Port(1), b.first.node.Port(1))
	f.NewLink("b").Attach(b.first.node.Port(2), b.second.node.Port(3))
	f.NewLink("c").Attach(b.second.node.Port(4), b.far.node.Port(1))
	b.clock.Settle(time.Minute)
	b.channel = b.near.Endpoint(b.near.node.Port(1)).Open(func(packet *mad.Packet) {
		b.received = append(b.received, slices.Clone(packet.MAD))
	})
	return b
}

// activeBench has been brought up as a subnet manager on the near adapter would.
func activeBench(t testing.TB, speed mad.Speed) *bench {
	b := newBench(t, speed)
	for i, route := range [][]uint8{nil, toFirst, toSecond, toFar} {
		b.mustSetPort(route, 0, func(info mad.PortInfo) { info.SetLID(nearLID + mad.LID(i)); info.SetSMLID(nearLID) })
	}
	for _, table := range []struct{ route, ports []uint8 }{{toFirst, []uint8{255, 1, 0, 2, 2}}, {toSecond, []uint8{255, 3, 3, 0, 4}}} {
		b.set(table.route, mad.AttrLinearTable, 0, table.ports)
		info := mad.SwitchInfo(b.get(table.route, mad.AttrSwitchInfo, 0))
		info.SetLinearTop(farLID)
		b.set(table.route, mad.AttrSwitchInfo, 0, info)
	}
	ports := []struct {
		route  []uint8
		number uint32
	}{{nil, 1}, {toFirst, 1}, {toFirst, 2}, {toSecond, 3}, {toSecond, 4}, {toFar, 1}}
	for _, state := range []mad.PortState{mad.PortArmed, mad.PortActive} {
		for _, port := range ports {
			b.mustSetPort(port.route, port.number, func(info mad.PortInfo) { info.SetState(state) })
		}
	}
	if err := b.channel.Listen(mad.Listening(mad.ClassSubnet, mad.MethodTrap)); err != nil {
		t.Fatal(err)
	}
	return b
}

// exchange returns the response to a packet, or nil.
func (b *bench) exchange(packet mad.Packet) mad.MAD {
	b.received = b.received[:0]
	b.channel.Send(&packet)
	if len(b.received) == 0 {
		return nil
	}
	return b.received[0]
}

func (b *bench) directed(route []uint8, method mad.Method, attribute mad.Attribute, modifier uint32, data []byte) mad.Packet {
	m := make(mad.MAD, mad.Size)
	m.Init(mad.ClassSubnetDirected, method, attribute, modifier)
	mad.SMP(m).SetRoute(route)
	mad.SMP(m).SetMKey(b.mkey)
	copy(mad.SMP(m).Data(), data)
	return mad.Packet{SLID: mad.PermissiveLID, DLID: mad.PermissiveLID, MAD: m}
}

func routed(to mad.LID, class mad.Class, method mad.Method, attribute mad.Attribute) mad.Packet {
	packet := mad.Packet{DLID: to, MAD: make(mad.MAD, mad.Size)}
	packet.MAD.Init(class, method, attribute, 0)
	if !class.Subnet() {
		packet.SrcQP, packet.DstQP = mad.GSIQueue, mad.GSIQueue
	}
	return packet
}

func (b *bench) expect(packet mad.Packet, status mad.Status) mad.MAD {
	b.Helper()
	response := b.exchange(packet)
	if response == nil {
		b.Fatalf("attribute %#x: no response", packet.MAD.Attribute())
	}
	if response.Status() != status || response.Method() != mad.MethodGetResp {
		b.Fatalf("attribute %#x, modifier %#x: method %#x, status %#x, want %#x",
			response.Attribute(), response.Modifier(), response.Method(), response.Status(), status)
	}
	return response
}

func (b *bench) get(route []uint8, attribute mad.Attribute, modifier uint32) []byte {
	b.Helper()
	return mad.SMP(b.expect(b.directed(route, mad.MethodGet, attribute, modifier, nil), mad.StatusOK)).Data()
}

func (b *bench) set(route []uint8, attribute mad.Attribute, modifier uint32, data []byte) []byte {
	b.Helper()
	return mad.SMP(b.expect(b.directed(route, mad.MethodSet, attribute, modifier, data), mad.StatusOK)).Data()
}

func (b *bench) portInfo(route []uint8, number uint32) mad.PortInfo {
	b.Helper()
	return b.get(route, mad.AttrPortInfo, number)
}

func (b *bench) portChange(route []uint8, number uint32, change func(mad.PortInfo)) mad.Packet {
	b.Helper()
	info := b.portInfo(route, number)
	info.ClearCommands()
	change(info)
	return b.directed(route, mad.MethodSet, mad.AttrPortInfo, number, info)
}

func (b *bench) mustSetPort(route []uint8, number uint32, change func(mad.PortInfo)) mad.PortInfo {
	b.Helper()
	return mad.SMP(b.expect(b.portChange(route, number, change), mad.StatusOK)).Data()
}

// traps returns those that arrive in a while.
func (b *bench) traps(while time.Duration) []mad.MAD {
	b.received = nil
	b.clock.RunFor(while)
	traps := b.received
	b.received = nil
	return traps
}

func (b *bench) repress(trap mad.MAD) {
	packet := mad.Packet{DLID: noticeOf(trap).IssuerLID(), MAD: slices.Clone(trap)}
	packet.MAD.SetMethod(mad.MethodTrapRepress)
	b.channel.Send(&packet)
}

func noticeOf(trap mad.MAD) mad.Notice { return mad.SMP(trap).Data() }

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}
