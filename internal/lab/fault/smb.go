package fault

import (
	"cmp"
	"fmt"
	"time"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/lab/param"
	"github.com/isrsim/isrsim/internal/lab/room"
	"github.com/isrsim/isrsim/internal/sim"
	"github.com/isrsim/isrsim/internal/sim/event"
	"github.com/isrsim/isrsim/internal/sim/state"
)

var _ = define(Kind{
	Name: "hung-smb", Summary: "a management card's software stops; a standby card takes over, and traffic goes on", group: ofHardware,
	Target: "a management card, or a chassis for its master", Items: []chassis.ItemKind{room.ChassisItem, chassis.PartItem},
	Repair: "reset or reseat the card", Remedy: Restart, ShowsWithin: 10 * time.Second, volatile: true,
}, func(c *hungCard) []param.Setting {
	return []param.Setting{param.New("watchdog", "off", "on lets the card restart by itself after a minute",
		&c.watchdog, param.OneOf(map[string]bool{"on": true, "off": false}))}
})

type hungCard struct {
	watchdog bool
	// slot is where this episode has hung the card, or nil if the card was not running.
	slot *chassis.Slot
}

func (c *hungCard) bind(f *Fault, target room.Target) error {
	slot := target.Slot
	if cards := target.Chassis.Slots(hwprofiles.Management); slot == nil && len(cards) > 0 {
		slot = cmp.Or(target.Chassis.Master(), cards[0])
	}
	if slot == nil || slot.Spec().Kind != hwprofiles.Management || slot.Part() == nil {
		return fmt.Errorf("%s is not a management card, and has none", target.Name)
	}
	if role := slot.Role(); f.set.byHand && f.timing.start+f.timing.every == 0 && (role == chassis.CardDown || role == chassis.CardHung) {
		return fmt.Errorf("%s is %s, and only a running card can hang; start it first, or give start=", slot.Name(), role)
	}
	f.carrier = carrier{part: slot.Part(), lastSlot: slot}
	return nil
}

func (c *hungCard) begin(f *Fault) {
	c.slot = f.set.slotOf(&f.carrier)
	if c.slot == nil || c.slot.Hang(c.watchdog) != nil {
		c.slot = nil
		f.endEpisode("the card is not running")
		return
	}
	c.resume(f)
}

func (c *hungCard) persist(a *state.Archive, _ *Fault) { state.Refer(a, "slot", &c.slot) }

func (c *hungCard) resume(f *Fault) {
	// Whatever restarts a card is logged, but sometimes just before it takes effect.
	f.onEnd(f.set.room.Journal.Added.Watch(func(event.Event) { f.tick.Start(sim.Work, 0) }))
}

func (c *hungCard) stillHung(f *Fault) bool {
	return c.slot != nil && c.slot.Part() == f.carrier.part && c.slot.Role() == chassis.CardHung
}

func (c *hungCard) onTick(f *Fault) {
	if !c.stillHung(f) {
		f.endEpisode("the card was restarted")
	}
}

func (c *hungCard) end(f *Fault) {
	if c.stillHung(f) {
		_ = c.slot.Reset() // a hung card has power, so it can be reset
	}
}
