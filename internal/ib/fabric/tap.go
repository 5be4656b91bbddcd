package fabric

import (
	"slices"

	"github.com/isrsim/isrsim/internal/ib/mad"
)

// Stage is the point of its journey at which a packet is seen.
type Stage uint8

// Every packet is seen leaving, then on each link that it crosses, and then arriving unless it was dropped.
const (
	Leaving Stage = iota
	Crossing
	Arriving
)

// Sighting is a management packet as a tap sees it.
type Sighting struct {
	Stage Stage
	// From is the end port that sent the packet, or while Crossing the port that transmits it.
	// To is the port that receives it, and nil while Leaving.
	From, To *Port
	// Packet has the addresses that it travels under at this point. Its MAD is lent, for reading only.
	Packet mad.Packet
	// Hop, unless 0, is the link's place in a directed route: the hop pointer that the wire would show.
	Hop uint8
	// Corrupted says that the link has damaged the packet.
	Corrupted bool
}

// taps is empty unless someone is capturing, so that a packet pays one comparison at each stage.
type taps []*func(Sighting)

// Tap shows every management packet to see, until remove is called. see must not change the model.
func (f *Fabric) Tap(see func(Sighting)) (remove func()) {
	f.taps = append(f.taps, &see)
	return func() {
		f.taps = slices.DeleteFunc(slices.Clone(f.taps), func(tap *func(Sighting)) bool { return tap == &see })
	}
}

func (t taps) show(sighting Sighting) {
	for _, see := range t {
		(*see)(sighting)
	}
}

func (t taps) leaving(from *Port, packet *mad.Packet) {
	sighting := Sighting{Stage: Leaving, From: from, Packet: *packet}
	if startsDirected(packet) {
		sighting.Packet.SLID, sighting.Packet.DLID = mad.PermissiveLID, mad.PermissiveLID
	} else if !from.Owns(packet.SLID) {
		sighting.Packet.SLID = from.lid
	}
	t.show(sighting)
}

// startsDirected reports a directed route with no LID-routed part before it.
func startsDirected(packet *mad.Packet) bool {
	if packet.MAD.Class() != mad.ClassSubnetDirected {
		return false
	}
	smp := mad.SMP(packet.MAD)
	before := smp.DrSLID()
	if smp.Returning() {
		before = smp.DrDLID()
	}
	return before == mad.PermissiveLID || packet.DLID == mad.PermissiveLID
}

func (t taps) crossing(out *Port, packet *mad.Packet, hop int, intact bool) {
	sighting := Sighting{Stage: Crossing, From: out, To: out.peer, Packet: *packet, Hop: uint8(hop), Corrupted: !intact}
	if hop != 0 {
		sighting.Packet.SLID, sighting.Packet.DLID = mad.PermissiveLID, mad.PermissiveLID
	}
	t.show(sighting)
}

func (t taps) arriving(from, in *Port, packet *mad.Packet) {
	t.show(Sighting{Stage: Arriving, From: from, To: in, Packet: *packet})
}
