package sma

import (
	"bytes"
	"testing"
	"time"

	"github.com/isrsim/isrsim/internal/ib/mad"
)

func TestNodeInfoOnTheWire(t *testing.T) {
	b := newBench(t, mad.SDR)
	want := []byte{
		1, 1, 1, 2, 0, 0, 0, 0, 0, 0, 0x0a, 0xbc, 0, 0, 0, 0, 0, 0, 4, 0, 0, 0, 0, 0, 0, 0, 4, 1,
		0, 64, 0x5a, 0x08, 0, 0, 0, 0xa1, 1, 0, 0x08, 0xf1,
	}
	if got := b.get(toFar, mad.AttrNodeInfo, 0)[:mad.NodeInfoSize]; !bytes.Equal(got, want) {
		t.Errorf("got % x", got)
	}
	info := mad.NodeInfo(b.get(toSecond, mad.AttrNodeInfo, 0))
	equal(t, "a switch's local port", info.LocalPort(), 3)
	equal(t, "its port GUID", info.PortGUID(), 0x300)
	equal(t, "its description", mad.NodeDescription(b.get(toSecond, mad.AttrNodeDescription, 0)).String(), "Switch")
}

func TestRoutes(t *testing.T) {
	b := activeBench(t, mad.SDR)
	guid := func(packet mad.Packet) mad.GUID {
		return mad.NodeInfo(mad.SMP(b.expect(packet, mad.StatusOK)).Data()).NodeGUID()
	}
	nodeInfo := func(route ...uint8) mad.Packet { return b.directed(route, mad.MethodGet, mad.AttrNodeInfo, 0, nil) }

	response := mad.SMP(b.expect(nodeInfo(toFar...), mad.StatusOK))
	equal(t, "direction", response.Returning(), true)
	equal(t, "hop pointer", response.HopPointer(), 0)
	equal(t, "return path", [3]uint8(response.ReturnPath()[1:]), [3]uint8{1, 3, 1})
	equal(t, "by LID", guid(routed(farLID, mad.ClassSubnet, mad.MethodGet, mad.AttrNodeInfo)), 0x400)

	lidFirst := nodeInfo(4)
	lidFirst.DLID = secondLID
	mad.SMP(lidFirst.MAD).SetDrSLID(nearLID)
	equal(t, "by LID, then directed", guid(lidFirst), 0x400)
	lidLast := nodeInfo(1)
	mad.SMP(lidLast.MAD).SetDrDLID(farLID)
	equal(t, "directed, then by LID", guid(lidLast), 0x400)

	badPointer := nodeInfo(1)
	mad.SMP(badPointer.MAD).SetHopPointer(1)
	wrongQueue := routed(farLID, mad.ClassPerformance, mad.MethodGet, mad.AttrClassPortInfo)
	wrongQueue.DstQP = 7
	for name, packet := range map[string]mad.Packet{
		"a port that is down": nodeInfo(1, 9), "no such port": nodeInfo(1, 25), "through an adapter": nodeInfo(1, 2, 4, 1),
		"a wrong hop pointer": badPointer, "a queue without an agent": wrongQueue,
	} {
		if b.exchange(packet) != nil {
			t.Errorf("%s: answered", name)
		}
	}
}

func TestRefusals(t *testing.T) {
	const get, set, unsupported, invalid = mad.MethodGet, mad.MethodSet, mad.StatusUnsupportedAttribute, mad.StatusInvalidField
	b := newBench(t, mad.SDR)
	for _, c := range []struct {
		route     []uint8
		method    mad.Method
		attribute mad.Attribute
		modifier  uint32
		status    mad.Status
	}{
		{toFirst, set, mad.AttrNodeInfo, 0, unsupported},
		{toFirst, set, mad.AttrNodeDescription, 0, unsupported},
		{toFirst, get, 0x1a, 0, unsupported},
		{toFirst, get, mad.AttrSMInfo, 0, unsupported},
		{toFirst, get, mad.AttrMellanoxPortInfo, 1, unsupported},
		{toFar, get, mad.AttrSwitchInfo, 0, unsupported},
		{toFar, get, mad.AttrLinearTable, 0, unsupported},
		{toFar, get, mad.AttrMulticastTable, 0, unsupported},
		{toFirst, 0x12, mad.AttrNodeInfo, 0, mad.StatusUnsupportedMethod},
		{toFirst, get, mad.AttrPortInfo, 25, invalid},
		{toFar, get, mad.AttrPortInfo, 3, invalid},
		{toFar, get, mad.AttrGUIDInfo, 4, invalid},
		{toFar, get, mad.AttrPKeyTable, 2, invalid},
		{toFirst, get, mad.AttrPKeyTable, 25 << 16, invalid},
		{toFirst, get, mad.AttrSLToVLTable, 25<<8 | 1, invalid},
		{toFirst, get, mad.AttrVLArbitration, 2<<16 | 1, invalid},
		{toFirst, get, mad.AttrLinearTable, 768, invalid},
		{toFirst, get, mad.AttrMulticastTable, 32, invalid},
		{toFirst, get, mad.AttrMulticastTable, 2 << 28, invalid},
	} {
		b.expect(b.directed(c.route, c.method, c.attribute, c.modifier, nil), c.status)
	}
	for _, spoil := range []func(mad.MAD, uint8){mad.MAD.SetBaseVersion, mad.MAD.SetClassVersion} {
		packet := b.directed(toFirst, get, mad.AttrNodeInfo, 0, nil)
		spoil(packet.MAD, 2)
		b.expect(packet, mad.StatusBadVersion)
	}
}

func TestTablesKeepWhatFitsAndLoseItWithPower(t *testing.T) {
	b, ones := newBench(t, mad.SDR), bytes.Repeat([]byte{0x11}, mad.SMPDataSize)
	fits := func(size int) []byte { return append(bytes.Clone(ones[:size]), make([]byte, mad.SMPDataSize-size)...) }
	for name, c := range map[string]struct {
		attribute mad.Attribute
		modifier  uint32
		want      []byte
	}{
		"port 0's P_Keys":       {mad.AttrPKeyTable, 0, fits(2 * switchPort0PKeys)},
		"a port's P_Keys":       {mad.AttrPKeyTable, 5 << 16, ones},
		"SL to VL":              {mad.AttrSLToVLTable, 3<<8 | 5, fits(8)},
		"arbitration":           {mad.AttrVLArbitration, highPriorityBlock<<16 | 5, fits(2 * vlArbitrationEntries)},
		"the last linear block": {mad.AttrLinearTable, 767, ones},
		"multicast, ports 0-15": {mad.AttrMulticastTable, 31, ones},
		"multicast, the rest":   {mad.AttrMulticastTable, 1<<28 | 31, bytes.Repeat([]byte{0x01, 0x11}, 32)},
	} {
		factory := b.get(toFirst, c.attribute, c.modifier)
		b.set(toFirst, c.attribute, c.modifier, ones)
		if got := b.get(toFirst, c.attribute, c.modifier); !bytes.Equal(got, c.want) {
			t.Errorf("%s: got % x", name, got)
		}
		if !bytes.Equal(b.get(toSecond, c.attribute, c.modifier), factory) {
			t.Errorf("%s: another chip changed too", name)
		}
		b.first.node.SetPowered(false)
		b.first.node.SetPowered(true)
		b.clock.Settle(time.Minute)
		if !bytes.Equal(b.get(toFirst, c.attribute, c.modifier), factory) {
			t.Errorf("%s: outlasted a power cycle", name)
		}
	}
	guids := mad.GUIDInfo(b.set(toFar, mad.AttrGUIDInfo, 0, ones))
	equal(t, "the factory GUID", guids.At(0), 0x401)
	equal(t, "an alias", guids.At(1), 0x1111111111111111)
	b.set(toFirst, mad.AttrLedInfo, 0, []byte{0x80})
	equal(t, "the beacon", b.first.Beacon, true)
	equal(t, "LedInfo", b.get(toFirst, mad.AttrLedInfo, 0)[0], 0x80)
}

func TestPortStatesFollowTheirOrder(t *testing.T) {
	b := newBench(t, mad.SDR)
	for _, step := range []struct {
		order  mad.PortState
		status mad.Status
		after  mad.PortState
	}{
		{mad.PortActive, mad.StatusInvalidField, mad.PortInit},
		{mad.PortInit, mad.StatusInvalidField, mad.PortInit},
		{mad.PortArmed, mad.StatusOK, mad.PortArmed},
		{mad.PortArmed, mad.StatusInvalidField, mad.PortArmed},
		{mad.PortActive, mad.StatusOK, mad.PortActive},
		{mad.PortDown, mad.StatusOK, mad.PortDown},
		{mad.PortArmed, mad.StatusInvalidField, mad.PortDown},
	} {
		response := b.expect(b.portChange(toFirst, 2, func(info mad.PortInfo) { info.SetState(step.order) }), step.status)
		equal(t, "the response to "+step.order.String(), mad.PortInfo(mad.SMP(response).Data()).State(), step.after)
		equal(t, "the port after "+step.order.String(), b.portInfo(toFirst, 2).State(), step.after)
	}
}

func TestAnInvalidSetChangesNothing(t *testing.T) {
	b := newBench(t, mad.SDR)
	before := b.portInfo(toFar, 1)
	for _, spoil := range []func(mad.PortInfo){
		func(info mad.PortInfo) { info.SetLID(mad.FirstMulticastLID) },
		func(info mad.PortInfo) { info.SetWidthEnabled(mad.Width12X) },
		func(info mad.PortInfo) { info.SetSpeedEnabled(mad.SDR | mad.DDR) },
		func(info mad.PortInfo) { info.SetPhysState(mad.PhysLinkUp) },
		func(info mad.PortInfo) { info.SetLinkDownDefault(mad.PhysDisabled) },
		func(info mad.PortInfo) { info.SetNeighborMTU(mad.MTU4096) },
		func(info mad.PortInfo) { info.SetOperationalVLs(5) },
	} {
		b.expect(b.portChange(toFar, 1, func(info mad.PortInfo) { info.SetSMLID(9); spoil(info) }), mad.StatusInvalidField)
	}
	if after := b.portInfo(toFar, 1); !bytes.Equal(after, before) {
		t.Errorf("PortInfo became % x", after)
	}
}

func TestPortsObeyAtBothEnds(t *testing.T) {
	b := activeBench(t, mad.DDR)
	own, far := b.first.node.Port(2), b.second.node.Port(3)
	// The order cuts the link that it came by, and is still answered.
	response := b.mustSetPort(toSecond, 3, func(info mad.PortInfo) { info.SetPhysState(mad.PhysDisabled) })
	equal(t, "the response", response.PhysState(), mad.PhysDisabled)
	b.clock.RunFor(time.Minute)
	equal(t, "the disabled end", far.PhysState(), mad.PhysDisabled)
	equal(t, "the other end", own.PhysState(), mad.PhysPolling)
	far.Restart(mad.PhysPolling)
	b.clock.Settle(time.Minute)

	b.mustSetPort(toFirst, 2, func(info mad.PortInfo) { info.SetWidthEnabled(mad.Width1X); info.SetSpeedEnabled(mad.SDR) })
	equal(t, "the far width before a reset", b.portInfo(toSecond, 3).WidthActive(), mad.Width4X)
	b.mustSetPort(toFirst, 2, func(info mad.PortInfo) { info.SetPhysState(mad.PhysPolling) })
	equal(t, "the far end while it retrains", far.State(), mad.PortDown)
	b.clock.Settle(time.Minute)
	equal(t, "the far width", b.portInfo(toSecond, 3).WidthActive(), mad.Width1X)
	equal(t, "the far speed", b.portInfo(toSecond, 3).Speed(), mad.SDR)
	equal(t, "LinkDowned here", b.first.Counter(own, mad.LinkDowned), 2)
	equal(t, "LinkDowned there", b.second.Counter(far, mad.LinkDowned), 2)

	all := b.mustSetPort(toFirst, 2, func(info mad.PortInfo) { info.SetWidthEnabled(allWidths); info.SetSpeedEnabled(allSpeeds) })
	equal(t, "all widths", all.WidthEnabled(), mad.Width1X|mad.Width4X)
	equal(t, "all speeds", all.SpeedEnabled(), mad.SDR|mad.DDR)
}

func TestWidthAndSpeedWaitForTheNextTraining(t *testing.T) {
	b := newBench(t, mad.EDR)
	own := b.first.node.Port(2)
	for trainings, step := range []struct {
		name        string
		widths      mad.Width
		speeds      mad.Speed
		extended    uint8
		activeWidth mad.Width
		activeSpeed mad.Speed
	}{
		{"only the width in use", mad.Width4X, 0, 0, mad.Width4X, mad.EDR},
		{"a slower extended speed", 0, 0, mad.FDR.Extended(), mad.Width4X, mad.FDR},
		{"a narrower width", mad.Width1X, 0, 0, mad.Width1X, mad.FDR},
		{"all supported", allWidths, allSpeeds, allExtendedSpeeds, mad.Width4X, mad.EDR},
	} {
		width, speed := own.Width(), own.Speed()
		set := b.portChange(toFirst, 2, func(info mad.PortInfo) {
			info.SetWidthEnabled(step.widths)
			info.SetSpeedEnabled(step.speeds)
			info.SetSpeedExtEnabled(step.extended)
		})
		set.MAD.SetModifier(2 | extendedSpeedsBit)
		b.expect(set, mad.StatusOK)
		b.clock.Settle(time.Minute)
		equal(t, step.name+": LinkDowned", b.first.Counter(own, mad.LinkDowned), uint64(trainings))
		equal(t, step.name+": width before a reset", own.Width(), width)
		equal(t, step.name+": speed before a reset", own.Speed(), speed)
		own.Restart(mad.PhysPolling)
		b.clock.Settle(time.Minute)
		equal(t, step.name+": width", own.Width(), step.activeWidth)
		equal(t, step.name+": speed", own.Speed(), step.activeSpeed)
	}
}

func TestChipsClaimOnlyTheirGenerationsSpeeds(t *testing.T) {
	for speed, want := range map[mad.Speed]struct {
		extended uint8
		second   uint16
	}{mad.DDR: {}, mad.FDR10: {}, mad.FDR: {1, 0}, mad.EDR: {2, 0}, mad.HDR: {4, 0x20}, mad.NDR: {8, 0x420}} {
		b := newBench(t, speed)
		own := b.portInfo(toFirst, 0)
		equal(t, speed.String()+" active", b.portInfo(toFirst, 2).SpeedExtActive(), want.extended)
		equal(t, speed.String()+" capability", own.Capabilities()&0x4000 != 0, want.extended != 0)
		equal(t, speed.String()+" second mask", own.Capabilities2(), want.second)
		equal(t, speed.String()+" has a second mask", own.Capabilities()&0x8000 != 0, want.second != 0)
	}
	b := newBench(t, mad.SDR)
	equal(t, "an InfiniHost's mask", b.portInfo(toFar, 1).Capabilities(), 0x02510a68)
	b.first.node.Port(7).Wire(mad.Width2X, mad.SDR)
	equal(t, "2X", b.portInfo(toFirst, 0).Capabilities2(), 0x10)
}

func TestStepsDownFromFDR(t *testing.T) {
	b := newBench(t, mad.FDR)
	retrain := func(modifier uint32) mad.Speed {
		b.mustSetPort(toFirst, modifier, func(info mad.PortInfo) {
			info.SetSpeedExtEnabled(noExtendedSpeeds)
			info.SetPhysState(mad.PhysPolling)
		})
		b.clock.Settle(time.Minute)
		return b.second.node.Port(3).Speed()
	}
	equal(t, "asked by an SM that does not know the field", retrain(2), mad.FDR)
	equal(t, "without extended speeds", retrain(2|extendedSpeedsBit), mad.FDR10)
	equal(t, "PortInfo", b.portInfo(toFirst, 2).Speed(), mad.QDR)
	equal(t, "ExtendedPortInfo", [16]byte(b.get(toFirst, mad.AttrMellanoxPortInfo, 2)), [16]byte{7: 1, 11: 1, 15: 1})
	b.set(toFirst, mad.AttrMellanoxPortInfo, 2, []byte{3: 1})
	equal(t, "without FDR10", retrain(2), mad.QDR)
}

func FuzzAgents(f *testing.F) {
	b := activeBench(f, mad.FDR)
	for _, attribute := range []mad.Attribute{0x11, 0x12, 0x14, 0x15, 0x16, 0x17, 0x18, 0x19, 0x1b, 0x1d, 0x50, 0xff90} {
		for _, method := range []mad.Method{mad.MethodGet, mad.MethodSet} {
			f.Add([]byte(b.directed(toSecond, method, attribute, 1, nil).MAD), uint16(mad.PermissiveLID))
			f.Add([]byte(routed(0, mad.ClassPerformance, method, attribute).MAD), uint16(secondLID))
			f.Add([]byte(routed(0, mad.ClassMellanox, method, attribute).MAD), uint16(farLID))
		}
	}
	f.Fuzz(func(t *testing.T, wire []byte, lid uint16) {
		speed := mad.DDR
		if len(wire)%2 == 1 {
			speed = mad.FDR
		}
		b := activeBench(t, speed)
		b.second.Identity.ModernPMA = true
		request := make(mad.MAD, mad.Size)
		copy(request, wire)
		packet := routed(mad.LID(lid), request.Class(), 0, 0)
		copy(packet.MAD, request)
		response := b.exchange(packet)
		if request.Method() == mad.MethodGet && response != nil &&
			(response.Attribute() != request.Attribute() || uint32(response.TID()) != uint32(request.TID()) || len(b.received) > 1) {
			t.Errorf("% x was answered by % x", request, b.received)
		}
		if !b.clock.Settle(time.Minute) {
			t.Error("the bench does not settle")
		}
	})
}

func TestServingAllocatesNothing(t *testing.T) {
	b, answered := activeBench(t, mad.SDR), 0
	channel := b.near.Endpoint(b.near.node.Port(1)).Open(func(*mad.Packet) { answered++ })
	for _, request := range []mad.Packet{
		b.directed(toSecond, mad.MethodGet, mad.AttrPortInfo, 0, nil),
		routed(secondLID, mad.ClassPerformance, mad.MethodGet, mad.AttrPortCounters),
	} {
		var packet mad.Packet
		wire := make(mad.MAD, mad.Size)
		equal(t, "allocations", testing.AllocsPerRun(9, func() {
			packet = request
			packet.MAD = append(wire[:0], request.MAD...)
			channel.Send(&packet)
		}), 0)
	}
	equal(t, "responses", answered, 20)
}
