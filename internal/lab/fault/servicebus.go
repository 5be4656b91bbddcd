package fault

import (
	"slices"

	"github.com/isrsim/isrsim/internal/sim"
	"github.com/isrsim/isrsim/internal/sim/event"
)

var _ = define[stuckBus](Kind{
	Name: "stuck-i2c", Summary: "a chip holds the I2C service bus low, and no transfer can start", group: ofHardware,
	Target: "a chassis", Items: chassisItems, Repair: "switch the chassis off and on", Remedy: Restart, volatile: true,
}, nil)

// stuckBus is a chip that has lost count of the clock in the middle of a byte. Only a loss of power makes it let go.
type stuckBus struct{ inChassis }

func (c *stuckBus) begin(f *Fault) {
	f.carrier.chassis.SetBusStuck(true)
	c.resume(f)
}

func (c *stuckBus) resume(f *Fault) {
	stuck := f.carrier.chassis
	f.onEnd(stuck.Happened.Watch(func(event.Event) {
		if !stuck.Live() {
			f.tick.Start(sim.Work, 0)
		}
	}))
}

func (c *stuckBus) onTick(f *Fault) { f.endEpisode("the chassis lost power") }

func (c *stuckBus) end(f *Fault) {
	f.carrier.chassis.SetBusStuck(slices.ContainsFunc(f.set.all, func(other *Fault) bool {
		return other.kind.Name == f.kind.Name && other.carrier.chassis == f.carrier.chassis && other.phase == Active
	}))
}
