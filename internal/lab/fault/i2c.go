package fault

import (
	"fmt"
	"slices"

	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/lab/room"
	"github.com/isrsim/isrsim/internal/sim"
	"github.com/isrsim/isrsim/internal/sim/event"
)

func bindCorruptEEPROM(f *Fault, target room.Target) error {
	part := target.Slot.Part()
	if !part.Model.HasChip(hwprofiles.EEPROM) {
		return fmt.Errorf("%s has no EEPROM; `i2c --map` lists the parts that do", target.Name)
	}
	f.carrier = partCarrier(target)
	f.inflict = func() func() { return f.set.hold(&f.carrier, &part.EEPROMCorrupt) }
	return nil
}

// bindStuckBus is a chip that has lost count of the clock in the middle of a byte. Only a loss of power makes it let go.
func bindStuckBus(f *Fault, target room.Target) error {
	c := target.Chassis
	review := func() {
		c.SetBusStuck(slices.ContainsFunc(f.set.all, func(other *Fault) bool {
			return other.kind == f.kind && other.carrier.chassis == c && other.phase == Active
		}))
	}
	f.carrier = chassisCarrier(target, nil)
	f.inflict = func() func() {
		review()
		end := f.set.room.Clock.NewTimer(func() { f.endEpisode("the chassis lost power") })
		unwatch := c.Happened.Watch(func(event.Event) {
			if !c.Live() {
				end.Start(sim.Work, 0)
			}
		})
		return func() {
			unwatch()
			end.Stop()
			review()
		}
	}
	return nil
}
