package fabric

import "github.com/isrsim/isrsim/internal/ib/mad"

// carryDirected takes a directed-route SMP along its path (IBA 14.2.2), and
// returns the port it arrived by, or nil. The path may have a LID-routed part
// before it, after it, or both.
func (p *Port) carryDirected(packet *mad.Packet) *Port {
	smp := mad.SMP(packet.MAD)
	hops := int(smp.HopCount())
	// The hop pointer runs from 0 to one past the count, and back again.
	pointerBefore, pointerAfter := 0, hops+1
	lidBefore, lidAfter := smp.DrSLID(), smp.DrDLID()
	if smp.Returning() {
		pointerBefore, pointerAfter = pointerAfter, pointerBefore
		lidBefore, lidAfter = lidAfter, lidBefore
	}
	if hops > mad.MaxHops || int(smp.HopPointer()) != pointerBefore {
		return nil
	}

	in := p
	if lidBefore != mad.PermissiveLID && packet.DLID != mad.PermissiveLID {
		in = p.carry(packet)
		if in == nil {
			return nil
		}
	}
	for step := range hops {
		hop, path := step+1, smp.InitialPath()
		if smp.Returning() {
			hop, path = hops-step, smp.ReturnPath()
		}
		out := in.node.Port(int(path[hop]))
		// An adapter sends only by the port that was given the packet, and forwards nothing.
		if out == nil || out.number == 0 || !in.node.IsSwitch() && (out != p || step > 0) {
			return nil
		}
		if out.peer == nil {
			out.Count(mad.XmitDiscards, 1)
			return nil
		}
		in = out.peer
		if !out.transmit(packet, hop) {
			in.Count(mad.RcvErrors, 1)
			return nil
		}
		if !smp.Returning() {
			smp.ReturnPath()[hop] = in.number
		}
	}
	smp.SetHopPointer(uint8(pointerAfter))

	packet.SLID, packet.DLID = mad.PermissiveLID, lidAfter
	if lidAfter == mad.PermissiveLID {
		return in
	}
	if !in.node.IsSwitch() && !in.Owns(lidAfter) {
		return nil
	}
	return in.EndPort().carry(packet)
}
