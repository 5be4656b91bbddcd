package fault

import (
	"fmt"

	"github.com/isrsim/isrsim/boards"
	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/lab/param"
	"github.com/isrsim/isrsim/internal/lab/room"
	"github.com/isrsim/isrsim/internal/sim/state"
)

var _ = define(Kind{
	Name: "board-failure", Summary: "a board, fan unit or adapter goes dark and does not start again", group: ofHardware,
	Target: "a part or a host", Items: []chassis.ItemKind{chassis.PartItem, room.HostItem}, Repair: newPartRepair, darkens: true,
	Lesson: Lesson{11, Advanced, "Compare the LEDs of the boards and blades, or ask the chassis for its alarms. One that stays dark with power at hand has failed.", "had failed"},
}, flagged(func(_ room.Target, part *boards.Part) (*bool, error) { return &part.Failed, nil }))

var _ = define(Kind{
	Name: "psu-failure", Summary: "a PSU has mains but delivers nothing", group: ofHardware,
	Target: "a PSU", Items: partItems, Repair: "replace the PSU", darkens: true,
	Lesson: Lesson{1, Beginner, "A PSU that has mains and delivers nothing has failed. Its LEDs tell, and so does the chassis's CLI, or else its I²C port.", "had failed"},
}, flagged(func(target room.Target, part *boards.Part) (*bool, error) {
	if target.Slot.Spec().Kind != hwprofiles.PSU {
		return nil, fmt.Errorf("%s is not a PSU; use board-failure for other parts", target.Name)
	}
	return &part.Failed, nil
}))

var _ = define(Kind{
	Name: "fan-stall", Summary: "a fan stops turning", group: ofHardware,
	Target: "a fan, or a fan unit for its first fan", Items: []chassis.ItemKind{chassis.FanItem, chassis.PartItem}, Repair: "replace the fan unit",
	Lesson: Lesson{2, Beginner, "The chassis's CLI, or else its I²C port, names a fan that has stopped. Fans are changed by the unit.", "had a stalled fan"},
}, flagged(func(target room.Target, part *boards.Part) (*bool, error) {
	if len(part.Fans) == 0 {
		return nil, fmt.Errorf("%s has no fans; name a fan unit or one of its fans", target.Name)
	}
	return &part.Fans[max(target.Number, 1)-1].Stalled, nil
}))

var _ = define(Kind{
	Name: "sensor-failure", Summary: "a temperature sensor gives no reading, and so protects nothing", group: ofHardware,
	Target: "a part with a temperature sensor", Items: partItems, Repair: newPartRepair,
	Lesson: Lesson{8, Intermediate, "The chassis's CLI names a board or blade that has lost its sensor. If it has a latch, release it before you replace it.", "had lost a temperature sensor"},
}, flagged(func(target room.Target, part *boards.Part) (*bool, error) {
	if part.Model.Heat == nil {
		return nil, fmt.Errorf("%s has no temperature sensor; `sensors` lists the parts that do", target.Name)
	}
	return &part.SensorFailed, nil
}))

var _ = define(Kind{
	Name: "corrupt-eeprom", Summary: "a bit flips in a part's FRU EEPROM, and its checksum is wrong", group: ofHardware,
	Target: "a part with an EEPROM", Items: partItems, Repair: newPartRepair,
}, flagged(func(target room.Target, part *boards.Part) (*bool, error) {
	if !part.Model.HasChip(hwprofiles.EEPROM) {
		return nil, fmt.Errorf("%s has no EEPROM; `i2c --map` lists the parts that do", target.Name)
	}
	return &part.EEPROMCorrupt, nil
}))

// partFlag is a defect that a part either has or has not.
type partFlag struct {
	find func(room.Target, *boards.Part) (*bool, error)
	flag *bool
	// Number is the target's, which tells the fans of a unit apart.
	Number int
}

// flagged is for define. The kind has no settings, and find returns its flag in the target's part or refuses the target.
func flagged(find func(room.Target, *boards.Part) (*bool, error)) func(*partFlag) []param.Setting {
	return func(c *partFlag) []param.Setting {
		c.find = find
		return nil
	}
}

func (c *partFlag) bind(f *Fault, target room.Target) (err error) {
	f.carrier, c.Number = partCarrier(target), target.Number
	c.flag, err = c.find(target, f.carrier.part)
	return err
}

func (c *partFlag) persist(a *state.Archive, f *Fault) {
	if !a.Loading() {
		return
	}
	var err error
	c.flag, err = c.find(room.Target{Item: chassis.Item{Slot: f.carrier.lastSlot, Number: c.Number}}, f.carrier.part)
	a.Must(err)
}

func (c *partFlag) begin(f *Fault)  { c.resume(f) }
func (c *partFlag) resume(f *Fault) { f.onEnd(f.set.hold(&f.carrier, c.flag)) }

// StallFan stops a fan, counted from 1, of the part that is or was in a slot. It turns again once no fault stops it either.
func (s *Set) StallFan(slot *chassis.Slot, part *boards.Part, fan int) (release func()) {
	return s.hold(&carrier{part: part, lastSlot: slot}, &part.Fans[fan-1].Stalled)
}
