package fabric

import (
	"slices"
	"testing"
	"time"

	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/sim"
)

func TestErrorsBringRecoveriesTrapsAndDrops(t *testing.T) {
	c := newChain(t, 1)
	cure := c.middle.Afflict(Defect{ErrorsPerSecond: 5}).Cure
	c.clock.RunFor(time.Minute)
	equal(t, "symbol errors in a minute", c.left.Port(2).Total(mad.SymbolErrors), 300)
	equal(t, "recoveries in a minute", c.right.Port(1).Total(mad.LinkErrorRecoveries), 3)
	c.clock.RunFor(59 * time.Minute)
	port := c.right.Port(1)
	within(t, "receive errors in an hour", port.Total(mad.RcvErrors), 7400, 7560)
	within(t, "drops in an hour", port.Total(mad.LinkDowned), 9, 13)
	equal(t, "traps", uint64(len(c.probes[c.right].alerts)), port.Total(mad.LocalLinkIntegrityErrors))
	equal(t, "the trap", c.probes[c.right].alerts[0], mad.TrapLinkIntegrity)
	equal(t, "errors on another link", c.right.Port(2).Total(mad.SymbolErrors), 0)

	cure()
	before := *port.counters
	errors := port.Total(mad.SymbolErrors)
	c.clock.RunFor(time.Hour)
	equal(t, "errors after the cure", port.Total(mad.SymbolErrors), errors)
	equal(t, "drops after the cure", port.Total(mad.LinkDowned), before.totals[mad.LinkDowned])
}

func TestErrorsStayWithTheCableOrThePort(t *testing.T) {
	c := newChain(t, 1)
	c.middle.Afflict(Defect{ErrorsPerSecond: 1})
	c.left.Port(2).Afflict(Defect{ErrorsPerSecond: 2})
	equal(t, "both defects", c.right.Port(1).Rate(mad.SymbolErrors), 3)
	c.middle.Attach(c.left.Port(3), c.right.Port(3))
	equal(t, "with no link", c.left.Port(2).Rate(mad.SymbolErrors), 0)
	c.join(c.left.Port(2), c.right.Port(1))
	c.settle()
	equal(t, "the bad cable in good ports", c.left.Port(3).Rate(mad.SymbolErrors), 1)
	equal(t, "a good cable in the bad port", c.left.Port(2).Rate(mad.SymbolErrors), 2)
}

func TestLostMADsDoNotDependOnOnlookers(t *testing.T) {
	losses := func(seed uint64, onlooker bool) (lost []int) {
		c := newChain(t, seed).manage()
		c.middle.Afflict(Defect{ErrorsPerSecond: 5000})
		inside, outside := routed(4, dataQueue), routed(3, dataQueue)
		outside.Outside = true
		for i := range 1000 {
			if onlooker {
				c.a.Port(1).Send(outside)
			}
			before := c.probes[c.b].received
			c.a.Port(1).Send(inside)
			if c.probes[c.b].received == before {
				lost = append(lost, i)
			}
		}
		return lost
	}
	alone := losses(1, false)
	within(t, "losses on a link that recovers half the time", len(alone), 440, 560)
	equal(t, "the same with an onlooker", slices.Equal(alone, losses(1, true)), true)
	equal(t, "the same with another seed", slices.Equal(alone, losses(2, false)), false)
}

func TestDeadLanesNarrowALink(t *testing.T) {
	c := newChain(t, 1)
	cure := c.middle.Afflict(Defect{Lanes: 3}).Cure
	c.settle()
	equal(t, "with three lanes", c.left.Port(2).Width(), mad.Width1X)
	c.left.Port(2).Enable(mad.Width4X, mad.DDR)
	c.left.Port(2).Restart(mad.PhysPolling)
	c.settle()
	equal(t, "a port that insists on 4X", c.left.Port(2).State(), mad.PortDown)
	cure()
	c.settle()
	equal(t, "after the cure", c.left.Port(2).Width(), mad.Width4X)
}

func TestSlowTrainingDelaysEveryStart(t *testing.T) {
	c := newChain(t, 1)
	timeToTrain := func() time.Duration {
		c.left.Port(2).Restart(mad.PhysPolling)
		start := c.clock.Now()
		c.settle()
		equal(t, "the state", c.left.Port(2).State(), mad.PortInit)
		return c.clock.Now().Sub(start)
	}
	cure := c.middle.Afflict(Defect{Training: 4 * time.Minute}).Cure
	equal(t, "at the onset", c.left.Port(2).State(), mad.PortDown)
	for range 5 {
		within(t, "training", timeToTrain(), 3*time.Minute, 5*time.Minute+5*time.Second)
	}
	cure()
	equal(t, "training after the cure", timeToTrain(), pollingTime+trainingTime)
}

func TestAnUnstableSpeedAlternates(t *testing.T) {
	c := newChain(t, 1)
	var speeds []mad.Speed
	c.right.StateChanged.Watch(func(change Transition) {
		if change.From == mad.PortDown {
			speeds = append(speeds, change.Port.Speed())
		}
	})
	cure := c.middle.Afflict(Defect{SpeedPeriod: time.Minute}).Cure
	for len(speeds) < 3 && c.clock.Now() < sim.Time(time.Hour) {
		c.clock.RunFor(time.Second)
	}
	cure()
	c.clock.RunFor(time.Hour)
	if want := []mad.Speed{mad.SDR, mad.DDR, mad.SDR, mad.DDR}; !slices.Equal(speeds, want) {
		t.Errorf("the link trained to %v, want %v", speeds, want)
	}
}

func TestManyFlappingLinksLetTheFabricSettle(t *testing.T) {
	c := newChain(t, 1)
	var ports []*Port
	for range 100 {
		port := c.node("host", mad.NodeCA, 1).Port(1)
		link := c.join(port, c.node("peer", mad.NodeCA, 1).Port(1))
		c.clock.RunFor(130 * time.Millisecond)
		link.Afflict(Defect{FlapPeriod: Beat, FlapDown: time.Second})
		ports = append(ports, port)
	}
	for range 200 {
		c.clock.RunFor(1700 * time.Millisecond)
		if !c.clock.Settle(Beat / 2) {
			t.Fatalf("no rest at %v", time.Duration(c.clock.Now()))
		}
	}
	for _, port := range ports {
		within(t, "drops", port.Total(mad.LinkDowned), 30, 45)
	}
}

func TestABabblerIsSilentWhileDisabled(t *testing.T) {
	c := newChain(t, 1)
	c.left.Port(1).Afflict(Defect{TrapPeriod: time.Second, Trap: mad.TrapFlowControlWatchdog})
	c.clock.RunFor(time.Minute)
	c.left.Port(1).Restart(mad.PhysDisabled)
	c.clock.RunFor(time.Minute)
	equal(t, "traps", len(c.probes[c.left].alerts), 60)
	equal(t, "traps from the far end", len(c.probes[c.a].alerts), 0)
}
