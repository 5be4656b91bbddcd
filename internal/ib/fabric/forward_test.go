package fabric

import (
	"testing"

	"github.com/isrsim/isrsim/internal/ib/mad"
)

const dataQueue mad.QP = 1

func TestPacketsStopWhereTheyMust(t *testing.T) {
	for name, spoil := range map[string]func(*chain) Outcome{
		"nothing wrong": func(c *chain) Outcome { return Outcome{Port: c.b.Port(1)} },
		"no entry": func(c *chain) Outcome {
			route(c.right, 1, 1, 0, mad.NoRoute)
			return Outcome{NoRoute, c.right.Port(1), mad.RcvSwitchRelayErrors}
		},
		"above the top": func(c *chain) Outcome {
			c.left.SetLinearTop(3)
			return Outcome{NoRoute, c.left.Port(1), mad.RcvSwitchRelayErrors}
		},
		"back the way it came": func(c *chain) Outcome {
			route(c.right, 1, 1, 0, 1)
			return Outcome{NoRoute, c.right.Port(1), mad.RcvSwitchRelayErrors}
		},
		"a link down": func(c *chain) Outcome {
			c.middle.Attach(nil, nil)
			return Outcome{PortNotActive, c.left.Port(2), mad.XmitDiscards}
		},
		"a new LID": func(c *chain) Outcome {
			c.b.Port(1).SetAddress(9, 0)
			return Outcome{WrongAddress, c.b.Port(1), mad.RcvErrors}
		},
		"a partition on the way out": func(c *chain) Outcome {
			c.right.Port(2).SetPKey(0, 0x8001)
			c.right.Port(2).SetEnforcement(false, true)
			return Outcome{WrongPartition, c.right.Port(2), mad.XmitConstraintErrors}
		},
		"a partition on the way in": func(c *chain) Outcome {
			c.left.Port(1).SetPKey(0, 0x8001)
			c.left.Port(1).SetEnforcement(true, false)
			return Outcome{WrongPartition, c.left.Port(1), mad.RcvConstraintErrors}
		},
		"a loop": func(c *chain) Outcome {
			c.join(c.left.Port(3), c.right.Port(3))
			c.settle()
			c.manage()
			route(c.right, 1, 1, 0, 3)
			return Outcome{Looping, c.right.Port(1), mad.XmitDiscards}
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := newChain(t, 1).manage()
			want := spoil(c)
			equal(t, "the walk", c.a.Port(1).Walk(Header{DLID: 4, PKey: mad.DefaultPKey}, func(*Port) {}), want)
			equal(t, "packets counted by a walk", c.a.Port(1).Total(mad.XmitPackets), 0)
			c.a.Port(1).Send(routed(4, dataQueue))
			equal(t, "delivered", c.probes[c.b].received == 1, want.Stop == Arrived)
			equal(t, "counted as "+want.Counter.String(), want.Port.Total(want.Counter) == 1, want.Stop != Arrived)
		})
	}
}

func TestOnlyManagementPacketsCrossAPortInInit(t *testing.T) {
	c := newChain(t, 1).manage()
	c.left.Port(2).Enter(mad.PortDown)
	c.settle()
	c.a.Port(1).Send(routed(4, dataQueue))
	equal(t, "data delivered", c.probes[c.b].received, 0)
	c.a.Port(1).Send(routed(4, mad.SMIQueue))
	equal(t, "SMPs delivered", c.probes[c.b].received, 1)
}

func TestAMADIsCountedOnEachLink(t *testing.T) {
	c := newChain(t, 1).manage()
	c.a.Port(1).Send(routed(3, dataQueue))
	equal(t, "sent by the first switch", c.left.Port(2).Total(mad.XmitData), madWords)
	equal(t, "received by the second", c.right.Port(1).Total(mad.RcvPackets), 1)
	equal(t, "passed on by the second", c.right.Port(2).Total(mad.XmitPackets), 0)
}

func TestADirectedRouteLeadsThereAndBackWithoutLIDs(t *testing.T) {
	c := newChain(t, 1)
	packet := directed(1, 2, 2)
	c.a.Port(1).Send(packet)
	equal(t, "arrived by", c.probes[c.b].in, c.b.Port(1))
	packet.Respond(mad.StatusOK)
	c.b.Port(1).Send(packet)
	equal(t, "returned by", c.probes[c.a].in, c.a.Port(1))
	equal(t, "the hop pointer", mad.SMP(packet.MAD).HopPointer(), 0)
}

func TestADirectedRouteCanBeginAtALID(t *testing.T) {
	c := newChain(t, 1).manage()
	packet := directed(2)
	packet.DLID = 3
	mad.SMP(packet.MAD).SetDrSLID(1)
	c.a.Port(1).Send(packet)
	equal(t, "arrived by", c.probes[c.b].in, c.b.Port(1))
	packet.Respond(mad.StatusOK)
	c.b.Port(1).Send(packet)
	equal(t, "returned by", c.probes[c.a].in, c.a.Port(1))
}

func TestImpossibleDirectedRoutesLeadNowhere(t *testing.T) {
	for name, path := range map[string][]uint8{
		"the adapter's other port": {2}, "a port without a link": {1, 3}, "no such port": {1, 200},
		"port 0": {1, 0}, "through an adapter": {1, 2, 2, 1},
	} {
		c := newChain(t, 1)
		c.a.Port(1).Send(directed(path...))
		for node, probe := range c.probes {
			equal(t, name+": received by "+node.Name, probe.received, 0)
		}
	}
}

func TestALostTableIsMendedByWritingOrRestoredByTheCure(t *testing.T) {
	c := newChain(t, 1).manage()
	mended := 0
	loss := c.left.TableLoss(func() { mended++ })
	loss.Begin()
	equal(t, "a lost route", c.left.Route(4), mad.NoRoute)
	equal(t, "the top LID", c.left.LinearTop(), 4)
	loss.Cure()
	equal(t, "a restored route", c.left.Route(4), 2)

	loss = c.left.TableLoss(func() { mended++ })
	loss.Begin()
	route(c.left, 1, 0, 2, 3)
	equal(t, "times mended", mended, 2)
	loss.Cure()
	equal(t, "a newer route", c.left.Route(4), 3)
}

func TestAMADAllocatesNothing(t *testing.T) {
	c := newChain(t, 1).manage()
	byLID, byRoute, path := routed(4, dataQueue), directed(), []uint8{1, 2, 2}
	send := func() {
		c.a.Port(1).Send(byLID)
		direct(byRoute, path)
		c.a.Port(1).Send(byRoute)
	}
	equal(t, "on clean links", testing.AllocsPerRun(100, send), 0)
	equal(t, "delivered", c.probes[c.b].received, 202)
	c.middle.Afflict(Defect{ErrorsPerSecond: 5000})
	equal(t, "on a noisy link", testing.AllocsPerRun(100, send), 0)
}

func BenchmarkRoutedMAD(b *testing.B) {
	port, packet := newChain(b, 1).manage().a.Port(1), routed(4, dataQueue)
	for b.Loop() {
		port.Send(packet)
	}
}

func BenchmarkDirectedMAD(b *testing.B) {
	port, packet, path := newChain(b, 1).a.Port(1), directed(), []uint8{1, 2, 2}
	for b.Loop() {
		direct(packet, path)
		port.Send(packet)
	}
}
