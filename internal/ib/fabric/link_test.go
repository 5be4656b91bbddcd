package fabric

import (
	"testing"
	"time"

	"github.com/isrsim/isrsim/internal/ib/mad"
)

func TestALinkPollsThenTrainsThenEntersInit(t *testing.T) {
	c := newChain(t, 1)
	port := c.left.Port(3)
	c.join(port, c.right.Port(3))
	equal(t, "at first", port.PhysState(), mad.PhysPolling)
	c.clock.RunFor(pollingTime)
	equal(t, "after polling", port.PhysState(), mad.PhysTraining)
	equal(t, "while training", port.State(), mad.PortDown)
	c.clock.RunFor(trainingTime)
	equal(t, "after training", port.PhysState(), mad.PhysLinkUp)
	equal(t, "after training", port.State(), mad.PortInit)
	equal(t, "the peer", port.Peer(), c.right.Port(3))
}

func TestNegotiationTakesTheBestInCommon(t *testing.T) {
	const anyWidth, anySpeed = mad.Width1X | mad.Width4X, mad.SDR | mad.DDR
	for name, test := range map[string]struct {
		near, far, cable, want linkRate
	}{
		"no limit":       {linkRate{anyWidth, anySpeed}, linkRate{anyWidth, anySpeed}, linkRate{anyWidth, anySpeed}, linkRate{mad.Width4X, mad.DDR}},
		"a slow end":     {linkRate{anyWidth, mad.SDR}, linkRate{anyWidth, anySpeed}, linkRate{anyWidth, anySpeed}, linkRate{mad.Width4X, mad.SDR}},
		"a narrow cable": {linkRate{anyWidth, anySpeed}, linkRate{anyWidth, anySpeed}, linkRate{mad.Width1X, anySpeed}, linkRate{mad.Width1X, mad.DDR}},
		"no speed":       {linkRate{anyWidth, mad.SDR}, linkRate{anyWidth, mad.DDR}, linkRate{anyWidth, anySpeed}, linkRate{}},
		"no width":       {linkRate{mad.Width4X, anySpeed}, linkRate{anyWidth, anySpeed}, linkRate{mad.Width1X, anySpeed}, linkRate{}},
	} {
		c := newChain(t, 1)
		near, far := c.left.Port(2), c.right.Port(1)
		near.Enable(test.near.width, test.near.speed)
		far.Enable(test.far.width, test.far.speed)
		c.middle.Rate(test.cable.width, test.cable.speed)
		equal(t, name+", before retraining", linkRate{near.Width(), near.Speed()}, linkRate{mad.Width4X, mad.DDR})
		near.Restart(mad.PhysPolling)
		c.settle()
		var got linkRate
		if far.Peer() != nil {
			got = linkRate{far.Width(), far.Speed()}
		}
		equal(t, name, got, test.want)
	}
}

func TestDisabledAndSleepingPorts(t *testing.T) {
	c := newChain(t, 1)
	near, far := c.left.Port(2), c.right.Port(1)
	near.Restart(mad.PhysDisabled)
	c.settle()
	equal(t, "opposite a disabled port", far.PhysState(), mad.PhysPolling)
	near.Restart(mad.PhysSleep)
	c.settle()
	equal(t, "a sleeper that is polled", near.PhysState(), mad.PhysLinkUp)
	far.SetDownDefault(mad.PhysSleep)
	near.Restart(mad.PhysSleep)
	c.settle()
	equal(t, "two sleepers", far.PhysState(), mad.PhysSleep)
	equal(t, "drops", far.Total(mad.LinkDowned), 2)
}

func TestLogicalStatesAreEnteredInOrder(t *testing.T) {
	port := newChain(t, 1).a.Port(1)
	equal(t, "Init to Active", port.CanEnter(mad.PortActive), false)
	equal(t, "Init to Armed", port.CanEnter(mad.PortArmed), true)
	port.Enter(mad.PortArmed)
	equal(t, "Armed to Active", port.CanEnter(mad.PortActive), true)
	equal(t, "Armed to Init", port.CanEnter(mad.PortInit), false)
}

func TestALossOfPowerForgetsAllButDefects(t *testing.T) {
	c := newChain(t, 1).manage()
	port := c.left.Port(2)
	port.Afflict(Defect{Lanes: 1})
	port.SetRate(mad.XmitData, 100)
	c.clock.RunFor(time.Minute)
	c.left.SetPowered(false)
	equal(t, "the neighbour", c.a.Port(1).State(), mad.PortDown)
	c.left.SetPowered(true)
	c.settle()
	equal(t, "the LID", c.left.Port(0).LID(), 0)
	equal(t, "a route", c.left.Route(1), mad.NoRoute)
	equal(t, "a counter", port.Total(mad.XmitData), 0)
	equal(t, "the width", port.Width(), mad.Width1X)
}

func TestCountersGrowByRateWhoeverLooks(t *testing.T) {
	for _, step := range []time.Duration{time.Minute, 250 * time.Millisecond} {
		c := newChain(t, 1)
		port := c.a.Port(1)
		for _, rate := range []float64{0.125, 0, 1000.125} {
			port.SetRate(mad.XmitData, rate)
			for range time.Minute / step {
				c.clock.RunFor(step)
				port.Total(mad.XmitData)
			}
		}
		equal(t, "7.5 + 0 + 60007.5", port.Total(mad.XmitData), 60015)
	}
}
