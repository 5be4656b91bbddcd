package fault

import (
	"math"

	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab/param"
	"github.com/isrsim/isrsim/internal/lab/room"
	"github.com/isrsim/isrsim/internal/sim"
	"github.com/isrsim/isrsim/internal/sim/state"
)

var _ = define(Kind{
	Name: "growing-counter", Summary: "one error counter of a port grows, for a reason that is not known; nothing else follows", group: ofChips,
	Target: aPort, Items: portItems, Repair: newPartRepair, ShowsWithin: fabric.Beat,
}, func(c *growingCounter) []param.Setting {
	counters := map[string]mad.Counter{}
	for counter := range mad.XmitData {
		counters[counter.String()] = counter
	}
	return []param.Setting{
		param.New("counter", "XmitDiscards", "which error counter, such as VL15Dropped", &c.counter, param.OneOf(counters)),
		param.New("rate", "1", "counts a second, added every 10s", &c.perSecond, param.NumberWithin(0.001, 1e6)),
	}
})

type growingCounter struct {
	counter   mad.Counter
	perSecond float64
	port      *fabric.Port
	// Owed is the fraction of a count that is carried to the next beat.
	Owed float64
}

func (c *growingCounter) bind(f *Fault, target room.Target) error {
	target = firstPort(target)
	f.carrier, c.port = partCarrier(target), target.Port
	return nil
}

func (c *growingCounter) begin(f *Fault) {
	c.Owed = 0
	f.tick.Start(sim.Background, fabric.Beat)
}

func (c *growingCounter) persist(a *state.Archive, _ *Fault) { persistPort(a, &c.port) }

func (c *growingCounter) resume(*Fault) {}

func (c *growingCounter) onTick(f *Fault) {
	f.tick.Start(sim.Background, fabric.Beat)
	// The conversion keeps processors that fuse multiply and add from counting differently.
	whole, fraction := math.Modf(c.Owed + float64(c.perSecond*fabric.Beat.Seconds()))
	c.Owed = fraction
	if c.port.Node().Powered() {
		c.port.Count(c.counter, uint64(whole))
	}
}
