package fault

import (
	"math"

	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab/param"
	"github.com/isrsim/isrsim/internal/lab/room"
	"github.com/isrsim/isrsim/internal/sim"
)

var growingCounter = &faultKind{
	name: "growing-counter", summary: "one error counter of a port grows, for a reason that is not known; nothing else follows",
	target: aPort, items: portItems, repair: newPartRepair, bind: bindGrowingCounter,
	settings: []faultSetting{
		param.New("counter", "XmitDiscards", "which error counter, such as VL15Dropped",
			func(s *faultSettings) *mad.Counter { return &s.counter }, param.OneOf(errorCounters())),
		param.New("rate", "1", "counts a second, added every 10s",
			func(s *faultSettings) *float64 { return &s.perSecond }, param.NumberWithin(0.001, 1e6)),
	},
}

func errorCounters() map[string]mad.Counter {
	named := map[string]mad.Counter{}
	for counter := range mad.XmitData {
		named[counter.String()] = counter
	}
	return named
}

func bindGrowingCounter(f *Fault, target room.Target) error {
	target = firstPort(target)
	f.carrier = partCarrier(target)
	f.inflict = func() func() {
		var owed float64
		return f.everyBeat(func() {
			var whole float64
			// The conversion keeps processors that fuse multiply and add from counting differently.
			whole, owed = math.Modf(owed + float64(f.settings.perSecond*fabric.Beat.Seconds()))
			if target.Port.Node().Powered() {
				target.Port.Count(f.settings.counter, uint64(whole))
			}
		})
	}
	return nil
}

// everyBeat repeats a step until stop is called.
func (f *Fault) everyBeat(step func()) (stop func()) {
	var timer *sim.Timer
	timer = f.set.room.Clock.NewTimer(func() {
		timer.Start(sim.Background, fabric.Beat)
		step()
	})
	timer.Start(sim.Background, fabric.Beat)
	return func() { timer.Stop() }
}
