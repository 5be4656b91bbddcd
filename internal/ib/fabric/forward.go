package fabric

import "github.com/isrsim/isrsim/internal/ib/mad"

const (
	// madWords is a MAD with its headers and CRC, in the units of the data counters.
	madWords = 72
	// hopLimit stands in for the lifetime that ends a packet caught in a forwarding loop.
	hopLimit = 64
)

// Stop is why a packet went no further.
type Stop string

// The ways in which a walk ends.
const (
	Arrived        Stop = ""
	NoRoute        Stop = "no entry in the forwarding table"
	PortNotActive  Stop = "the port is not active"
	WrongPartition Stop = "the port is not in the partition"
	WrongAddress   Stop = "the port does not have that LID"
	Looping        Stop = "the forwarding tables loop"
	// Corrupted ends only a real packet's journey, never a Walk.
	Corrupted Stop = "a link corrupted the packet"
)

// Header is what switches look at.
type Header struct {
	DLID mad.LID
	PKey mad.PKey
	// Management packets use VL15, which works from Init on and knows no partitions.
	Management bool
}

// Outcome is where a walk ended.
type Outcome struct {
	Stop Stop
	// Port is the one by which the packet entered its last node, or the one that refused it.
	Port *Port
	// Counter is the one on Port in which a refusal is counted.
	Counter mad.Counter
}

// Walk follows the forwarding tables from an end port, and calls crossed with
// the sending port of each link passed. It changes nothing.
func (p *Port) Walk(header Header, crossed func(out *Port)) Outcome {
	return p.walk(header, crossed, nil)
}

// walk takes a real packet along, if it is given one in place of crossed.
func (p *Port) walk(header Header, crossed func(out *Port), packet *mad.Packet) Outcome {
	if p.Owns(header.DLID) {
		return Outcome{Port: p}
	}
	in := p
	for hop := range hopLimit {
		out := in
		if node := in.node; node.IsSwitch() {
			number := node.Route(header.DLID)
			out = node.Port(int(number))
			if out == nil || out == in && hop > 0 {
				return Outcome{NoRoute, in, mad.RcvSwitchRelayErrors}
			}
			if number == 0 {
				return arrive(in, header)
			}
		} else if hop > 0 {
			return arrive(in, header)
		}
		if !out.transmits(header) {
			return Outcome{PortNotActive, out, mad.XmitDiscards}
		}
		if out.enforceOutbound && !header.Management && !out.inPartition(header.PKey) {
			return Outcome{WrongPartition, out, mad.XmitConstraintErrors}
		}
		in = out.peer
		if packet == nil {
			crossed(out)
		} else if !out.transmit(packet, 0) {
			return Outcome{Corrupted, in, mad.RcvErrors}
		}
		if !header.Management {
			if in.state < mad.PortArmed {
				return Outcome{PortNotActive, in, mad.RcvErrors}
			}
			if in.enforceInbound && !in.inPartition(header.PKey) {
				return Outcome{WrongPartition, in, mad.RcvConstraintErrors}
			}
		}
	}
	return Outcome{Looping, in, mad.XmitDiscards}
}

func arrive(in *Port, header Header) Outcome {
	if !in.EndPort().Owns(header.DLID) {
		return Outcome{WrongAddress, in, mad.RcvErrors}
	}
	return Outcome{Port: in}
}

func (p *Port) transmits(header Header) bool {
	return p.peer != nil && (header.Management || p.state == mad.PortActive)
}

// Send walks a packet from this end port to the agent that it addresses, or
// to where it is dropped. It allocates nothing.
func (p *Port) Send(packet *mad.Packet) {
	if !p.node.powered {
		return
	}
	taps := p.node.fabric.taps
	if len(taps) > 0 {
		taps.leaving(p, packet)
	}
	var in *Port
	if packet.MAD.Class() == mad.ClassSubnetDirected {
		in = p.carryDirected(packet)
	} else {
		in = p.carry(packet)
	}
	if in != nil {
		if len(taps) > 0 {
			taps.arriving(p, in, packet)
		}
		in.node.Agent.Receive(in.EndPort(), in, packet)
	}
}

// carry takes a packet to its DLID, and returns the port it arrived by, or nil.
func (p *Port) carry(packet *mad.Packet) *Port {
	if !p.Owns(packet.SLID) {
		packet.SLID = p.lid
	}
	header := Header{DLID: packet.DLID, PKey: packet.PKey, Management: packet.DstQP == mad.SMIQueue}
	outcome := p.walk(header, nil, packet)
	if outcome.Stop != Arrived {
		outcome.Port.Count(outcome.Cause(packet.DLID), 1)
		return nil
	}
	return outcome.Port
}

// transmit takes a MAD over the port's link, and reports whether it arrived intact.
// hop is the link's place in a directed route, or 0.
func (p *Port) transmit(packet *mad.Packet, hop int) bool {
	p.madsSent++
	p.peer.madsReceived++
	if packet.SL != 0 {
		p.countOnLevel(packet.SL)
	}
	intact := !p.noisy || !p.link.noise.corrupts(packet)
	if taps := p.node.fabric.taps; len(taps) > 0 {
		taps.crossing(p, packet, hop, intact)
	}
	return intact
}
