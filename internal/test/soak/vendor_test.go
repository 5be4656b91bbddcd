package soak

import (
	"encoding/binary"
	"slices"

	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
)

// vendorAccesses are the things that Mellanox's tools do, each of which leaves something for a checkpoint to hold.
var vendorAccesses = []string{"query a register", "reset a peak", "describe a switch", "close or open a port", "limit a port", "clear a group", "use the mailbox"}

// accessRegister does some of those to a switch within reach that has access registers. Few labs have one, so one at a time would leave some untried.
func (r *round) accessRegister() (taken bool) {
	from := r.program()
	nodes, routes := routesFrom(from.port)
	nodes = slices.DeleteFunc(nodes, func(node *fabric.Node) bool { return !node.IsSwitch() || node.Spec().Speeds < mad.EDR })
	if len(nodes) == 0 {
		return false
	}
	route := routes[pick(r, nodes)]
	r.meddled = true
	for range vendorAccesses {
		what := oneOf(r, vendorAccesses...)
		answer := r.send(from, r.vendorRequest(route, what))
		granted := answer != nil && (answer.RegisterRequest() == nil || answer.RegisterRequest().Status() == mad.RegisterOK)
		taken = r.counts.count(what, granted) || taken
	}
	return taken
}

func (r *round) vendorRequest(route []uint8, what string) (packet mad.Packet) {
	const ordered = 1 << 31
	port := uint32(1+r.random.IntN(4)) << 16
	switch what {
	case "query a register":
		id := oneOf[uint16](r, 0x9020, 0x9021, 0x900a, 0x9007, 0x900d, 0x5031, 0x5008)
		packet = registerRequest(route, id, mad.MethodGet, oneOf(r, 0, port, port|0x16))
	case "reset a peak":
		packet = registerRequest(route, 0x900a, mad.MethodSet, 0, 0, 1<<30, 105*8, 95*8)
	case "describe a switch":
		// An SMP ends before the text, so this gives the empty one.
		packet = registerRequest(route, 0x6002, mad.MethodSet, 1<<15)
	case "close or open a port":
		packet = registerRequest(route, 0x5006, mad.MethodSet, port|oneOf[uint32](r, 1, 2)<<8, ordered)
	case "limit a port":
		packet = registerRequest(route, 0x5004, mad.MethodSet, port|1, 0, 0, 0, 0, 0, 0, oneOf[uint32](r, 1, 5)<<16|oneOf[uint32](r, 1, 7, 0xff))
	case "clear a group":
		packet = registerRequest(route, 0x5008, mad.MethodSet, port|oneOf[uint32](r, 0x16, 0x20, 0x3f), ordered)
	default:
		packet = r.mailboxRequest(route)
	}
	return packet
}

func registerRequest(route []uint8, id uint16, method mad.Method, dwords ...uint32) mad.Packet {
	packet := directed(route, mad.AttrRegister, 0)
	packet.MAD.SetMethod(mad.MethodSet)
	tlvs := []uint32{1<<27 | 4<<16, uint32(id)<<16 | uint32(method)<<8 | 1, 0, 0, 3<<27 | 12<<16}
	for index, word := range append(tlvs, dwords...) {
		binary.BigEndian.PutUint32(payload(packet.MAD)[4*index:], word)
	}
	return packet
}

// mailboxRequest takes the semaphore of a Switch-IB or a Quantum, or gives it a command.
func (r *round) mailboxRequest(route []uint8) mad.Packet {
	if r.oneIn(2) {
		return directed(route, mad.AttrConfigSpaceSMP, oneOf[uint32](r, 0x0a0124f8, 0x0a0168f8))
	}
	packet := directed(route, mad.AttrConfigSpaceSMP, oneOf[uint32](r, 0x080113fc, 0x100113fc))
	packet.MAD.SetMethod(mad.MethodSet)
	binary.BigEndian.PutUint32(payload(packet.MAD)[8:], 0x8007<<16|1)
	return packet
}
