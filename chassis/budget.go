package chassis

import (
	"fmt"
	"math"
	"slices"

	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/sim/event"
)

// PowerMode says what an enclosure holds power in reserve for.
type PowerMode string

const (
	// NotRedundant holds nothing back.
	NotRedundant PowerMode = "not-redundant"
	// SupplyRedundant holds back one PSU.
	SupplyRedundant PowerMode = "power-supply-redundant"
	// ACRedundant holds back one of the two feeds: the first half of the PSU slots, or the second.
	ACRedundant PowerMode = "ac-redundant"
)

// reserve works out what may be allotted, and whether what is allotted survives the loss that the mode guards against.
func (c *Chassis) reserve(power *Power) {
	var feeds [2]float64
	var largest float64
	supplies := c.Slots(hwprofiles.PSU)
	for index, slot := range supplies {
		if slot.PoweredOn() {
			feeds[2*index/len(supplies)] += slot.part.Model.SupplyWatts
			largest = max(largest, slot.part.Model.SupplyWatts)
		}
	}
	settings, surviving := c.config.Enclosure, power.CapacityWatts-largest
	power.UsableWatts = power.CapacityWatts
	switch settings.PowerMode {
	case ACRedundant:
		// With one feed lost, the other may still be used to the full: that is what it was held back for.
		power.UsableWatts, surviving = max(feeds[0], feeds[1]), min(feeds[0], feeds[1])
	case SupplyRedundant:
		power.UsableWatts = max(surviving, largest)
	}
	if len(supplies) == 0 {
		power.UsableWatts = maxPowerLimitWatts // a model without PSU slots always has power
	}
	if settings.PowerLimitWatts > 0 {
		power.UsableWatts = min(power.UsableWatts, float64(settings.PowerLimitWatts))
	}
	power.Redundant = power.Supplies > 1 && surviving >= power.BudgetWatts
}

// SupplyCounts returns how many PSUs the allotted power needs, and how many the power mode wants.
func (c *Chassis) SupplyCounts() (needed, wanted int) {
	power := c.Power()
	needed = int(math.Ceil(power.BudgetWatts * float64(power.Supplies) / max(power.CapacityWatts, 1)))
	switch c.config.Enclosure.PowerMode {
	case ACRedundant:
		return needed, 2 * needed
	case SupplyRedundant:
		return needed, needed + 1
	}
	return needed, needed
}

// sharers returns the PSUs that carry the load. With power savings they are only as many as the mode
// wants, taken from the two feeds in turn (assumed). The others stand by, and still count as capacity.
func (c *Chassis) sharers() []*Slot {
	supplies := c.Slots(hwprofiles.PSU)
	if !c.config.Enclosure.PowerSavings {
		return slices.DeleteFunc(slices.Clone(supplies), func(slot *Slot) bool { return !slot.PoweredOn() })
	}
	var feeds [2][]*Slot
	for index, slot := range supplies {
		if feed := 2 * index / len(supplies); slot.PoweredOn() {
			feeds[feed] = append(feeds[feed], slot)
		}
	}
	var inTurn []*Slot
	for rank := range supplies {
		for _, feed := range feeds {
			if rank < len(feed) {
				inTurn = append(inTurn, feed[rank])
			}
		}
	}
	_, wanted := c.SupplyCounts()
	return inTurn[:min(wanted, len(inTurn))]
}

// share returns what a working PSU delivers.
func (s *Slot) share() float64 {
	sharers := s.chassis.sharers()
	if !slices.Contains(sharers, s) {
		return 0
	}
	var capacity float64
	for _, slot := range sharers {
		capacity += slot.part.Model.SupplyWatts
	}
	return s.chassis.Power().LoadWatts * s.part.Model.SupplyWatts / capacity
}

// Denial says why a blade that is switched on gets no power, or returns "".
func (s *Slot) Denial() string {
	switch {
	case s.unanswered:
		return "no Onboard Administrator is running to grant it power"
	case !s.starved:
		return ""
	}
	power, settings := s.chassis.Power(), s.chassis.config.Enclosure
	bound := "the working power supplies"
	switch {
	case power.UsableWatts == power.CapacityWatts:
	case power.UsableWatts == float64(settings.PowerLimitWatts):
		bound = "the power limit"
	default:
		bound = "the power mode " + string(settings.PowerMode)
	}
	return fmt.Sprintf("not enough power: it needs %.0f W, and %.0f W are left of the %.0f W allowed by %s",
		s.part.Model.Watts, power.AvailableWatts(), power.UsableWatts, bound)
}

// needsGrant reports that the slot's blade has to ask the enclosure's manager before it starts. One that has a
// grant keeps it through a reboot and through any change of settings, and loses it only with its power.
func (s *Slot) needsGrant() bool {
	return s.spec.Kind == hwprofiles.Server && !s.granted && s.chassis.IsEnclosure()
}

// askForGrant finds out whether anything keeps the blade from starting. Blades that
// come up together with the enclosure do not wait for a card (assumed).
func (s *Slot) askForGrant() {
	c := s.chassis
	s.unanswered = !c.hasWorkingCard() && c.clock.Now() != c.poweredAt
	if !s.unanswered {
		power := c.Power()
		s.starved = s.starved || power.BudgetWatts+s.part.Model.Watts > power.UsableWatts
	}
}

// hasWorkingCard counts a card that is still booting.
func (c *Chassis) hasWorkingCard() bool {
	return slices.ContainsFunc(c.slots, func(slot *Slot) bool {
		return slot.spec.Kind == hwprofiles.Management && slot.PoweredOn() && !slot.firmware.hung
	})
}

func (s *Slot) keptOff() bool { return s.starved || s.unanswered }

func (s *Slot) logKeptOff(budgetWatts float64) {
	text := fmt.Sprintf("no power: it needs %.0f W, and the working PSUs have %.0f W left", s.part.Model.Watts, budgetWatts)
	if s.chassis.IsEnclosure() {
		text = "power denied: " + s.Denial()
	}
	s.chassis.Record(event.Critical, event.Power, s.Name(), text)
}
