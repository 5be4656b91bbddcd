package fault

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/isrsim/isrsim/boards"
	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/lab/room"
	"github.com/isrsim/isrsim/internal/sim"
	"github.com/isrsim/isrsim/internal/sim/event"
)

func bindFailure(f *Fault, target room.Target) error {
	f.carrier = partCarrier(target)
	f.inflict = func() func() { return f.set.hold(&f.carrier, &f.carrier.part.Failed) }
	return nil
}

func bindPSUFailure(f *Fault, target room.Target) error {
	if target.Slot.Spec().Kind != hwprofiles.PSU {
		return fmt.Errorf("%s is not a PSU; use board-failure for other parts", target.Name)
	}
	return bindFailure(f, target)
}

func bindFanStall(f *Fault, target room.Target) error {
	fans := target.Slot.Part().Fans
	if len(fans) == 0 {
		return fmt.Errorf("%s has no fans; name a fan unit or one of its fans", target.Name)
	}
	f.carrier = partCarrier(target)
	f.inflict = func() func() { return f.set.hold(&f.carrier, &fans[max(target.Number, 1)-1].Stalled) }
	return nil
}

// StallFan stops a fan, counted from 1, of the part that is or was in a slot. It turns again once no fault stops it either.
func (s *Set) StallFan(slot *chassis.Slot, part *boards.Part, fan int) (release func()) {
	return s.hold(&carrier{part: part, lastSlot: slot}, &part.Fans[fan-1].Stalled)
}

func bindSensorFailure(f *Fault, target room.Target) error {
	part := target.Slot.Part()
	if part.Model.Heat == nil {
		return fmt.Errorf("%s has no temperature sensor; `sensors` lists the parts that do", target.Name)
	}
	f.carrier = partCarrier(target)
	f.inflict = func() func() { return f.set.hold(&f.carrier, &part.SensorFailed) }
	return nil
}

func (f *Fault) blocks(c *chassis.Chassis) bool {
	return f.carrier.chassis == c && f.settings.blocked > 0 && f.phase == Active
}

func bindBlockedIntake(f *Fault, target room.Target) error {
	// Of several things in front of one intake, the largest counts.
	review := func() {
		var share float64
		for _, other := range f.set.all {
			if other.blocks(target.Chassis) {
				share = max(share, other.settings.blocked)
			}
		}
		target.Chassis.SetIntakeBlocked(share)
	}
	f.carrier = chassisCarrier(target, nil)
	f.inflict = func() func() {
		review()
		return review
	}
	return nil
}

func bindHungCard(f *Fault, target room.Target) error {
	slot := target.Slot
	if cards := target.Chassis.Slots(hwprofiles.Management); slot == nil && len(cards) > 0 {
		slot = cmp.Or(target.Chassis.Master(), cards[0])
	}
	if slot == nil || slot.Spec().Kind != hwprofiles.Management || slot.Part() == nil {
		return fmt.Errorf("%s is not a management card, and has none", target.Name)
	}
	if role := slot.Role(); f.set.byHand && f.settings.start+f.settings.every == 0 && (role == chassis.CardDown || role == chassis.CardHung) {
		return fmt.Errorf("%s is %s, and only a running card can hang; start it first, or give start=", slot.Name(), role)
	}
	f.carrier = carrier{part: slot.Part(), lastSlot: slot}
	f.inflict = f.hangCard
	return nil
}

func (f *Fault) hangCard() (cure func()) {
	slot := f.set.slotOf(&f.carrier)
	if slot == nil || slot.Hang(f.settings.watchdog) != nil {
		f.endEpisode("the card is not running")
		return func() {}
	}
	hung := func() bool { return slot.Part() == f.carrier.part && slot.Role() == chassis.CardHung }
	// Whatever restarts a card is logged, but sometimes just before it takes effect.
	check := f.set.room.Clock.NewTimer(func() {
		if !hung() {
			f.endEpisode("the card was restarted")
		}
	})
	unwatch := f.set.room.Journal.Added.Watch(func(event.Event) { check.Start(sim.Work, 0) })
	return func() {
		unwatch()
		check.Stop()
		if hung() {
			_ = slot.Reset() // a hung card has power, so it can be reset
		}
	}
}

// Unblock ends the episode of whatever covers a chassis's air intake. What recurs comes back at its time.
func (s *Set) Unblock(c *chassis.Chassis) {
	for _, f := range slices.Clone(s.all) {
		if f.blocks(c) {
			f.endEpisode("the intake was cleaned")
		}
	}
}
