package chassis

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/isrsim/isrsim/boards"
	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/flash/fwimage"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/sim"
	"github.com/isrsim/isrsim/internal/sim/event"
)

// chipWriteTime is how long the chips' memories take to write, all at once, over I²C (assumed).
const chipWriteTime = 10 * time.Second

func ledgerKey(part *boards.Part, index int) string {
	return part.Serial + "/chip" + strconv.Itoa(index+1)
}

// NextFirmware returns the version that a chip of the part, counted from 0, will run from its next start.
func (c *Chassis) NextFirmware(part *boards.Part, index int) string {
	identity := part.Chips[index].Identity
	return cmp.Or(c.ledger.Version(ledgerKey(part, index), identity.DeviceID), identity.Firmware)
}

// tendChips has the part's chips load their firmware as they start.
func (s *Slot) tendChips() {
	c, part := s.chassis, s.part
	for index, chip := range part.Chips {
		s.unwatch = append(s.unwatch, part.Stepped.Watch(func(boards.State) {
			if part.State() == boards.Starting {
				chip.Identity.Firmware = c.NextFirmware(part, index)
			}
		}))
		if !c.HasSM() && chip.Node().IsSwitch() {
			s.takeUpdatesInBand(index)
		}
	}
}

// restartAfterUpdate spares an enclosure's other module, which is a switch of its own.
func (s *Slot) restartAfterUpdate() {
	if s.chassis.has(hwprofiles.Server) {
		_ = s.Reset() // a module without power loads the new firmware when it next starts
		return
	}
	s.chassis.Reset(hwprofiles.ResetChassis)
}

// inBandUpdate is a chip's side of an update by MADs, and the restart that ends it.
type inBandUpdate struct {
	target  *fwimage.Target
	restart *sim.Timer
}

func (s *Slot) takeUpdatesInBand(index int) {
	c, part := s.chassis, s.part
	chip := part.Chips[index]
	restart := c.clock.NewTimer(s.restartAfterUpdate)
	target := &fwimage.Target{
		DeviceID: chip.Identity.DeviceID,
		Restart:  func() { restart.Start(sim.Work, restartNotice) },
		Burn: func(image fwimage.Image) error {
			err := c.ledger.Burn(image, ledgerKey(part, index))
			if err == nil {
				c.Record(event.Info, event.Firmware, s.Name(), image.String()+" written in-band")
			}
			return err
		},
	}
	target.Listen(chip.Endpoint(chip.Node().Port(0)))
	s.inBand = append(s.inBand, &inBandUpdate{target, restart})
	s.unwatch = append(s.unwatch, target.Close, restart.Stop, part.Stepped.Watch(func(boards.State) { target.Forget() }))
}

// PlanChipUpdate returns an update in which the master card writes an image to
// every working board that it fits, and restarts the switch.
func (c *Chassis) PlanChipUpdate(image fwimage.Image) (*Update, error) {
	return c.planChipUpdate(image, byCard)
}

// PlanI2CUpdate does the same from a computer on the I²C port, which needs no management card.
func (c *Chassis) PlanI2CUpdate(image fwimage.Image) (*Update, error) {
	if err := c.CheckBus(); err != nil {
		return nil, err
	}
	return c.planChipUpdate(image, byI2C)
}

func (c *Chassis) planChipUpdate(image fwimage.Image, by driver) (*Update, error) {
	var slots []*Slot
	refusal := errors.New("no board with a switch chip is running; power one up first")
	for _, slot := range c.slots {
		if !slot.Working() || len(slot.part.Chips) == 0 {
			continue
		}
		if err := image.FitsChip(slot.part.Chips[0].Identity.DeviceID); err != nil {
			refusal = err
		} else {
			slots = append(slots, slot)
		}
	}
	if len(slots) == 0 {
		return nil, refusal
	}
	return c.planUpdate("update to "+image.String(), by, hwprofiles.ResetChassis, func(u *Update) error {
		var lost []*Slot
		for _, slot := range slots {
			if slot.part == nil {
				lost = append(lost, slot)
				continue
			}
			defer slot.part.Stepped.Watch(func(boards.State) { lost = append(lost, slot) })()
		}
		u.write("the chips' spare banks", chipWriteTime)
		var chips []string
		for _, slot := range slots {
			if slices.Contains(lost, slot) {
				u.say("%s lost power meanwhile, and keeps its old firmware", slot.Name())
				continue
			}
			for index := range slot.part.Chips {
				chips = append(chips, ledgerKey(slot.part, index))
			}
		}
		if len(chips) == 0 {
			return errors.New("every board lost power meanwhile; try again")
		}
		return c.ledger.Burn(image, chips...)
	})
}

// PlanInBandUpdate returns an update that sends an image by MADs to the
// externally managed switch at a LID, which then restarts.
func (c *Chassis) PlanInBandUpdate(lid mad.LID, image fwimage.Image) (*Update, error) {
	chip := c.ManagementChip()
	switch {
	case image.Kind != fwimage.Chip:
		return nil, fmt.Errorf("wrong image: it is %s, and this update needs chip firmware", image.Header)
	case chip == nil:
		return nil, errors.New("the management card has no way into the fabric; check the fabric boards")
	}
	title := fmt.Sprintf("in-band update of lid %d to %s", lid, image.Header)
	return c.planUpdate(title, byCard, noRestart, func(u *Update) error {
		told := 0
		err := fwimage.Send(u.task, chip.Endpoint(chip.Node().Port(0)), lid, image, func(sent int) {
			if step := progressSteps * sent / len(image.Bytes); step > told {
				told = step
				u.say("Writing lid %d: %d%%", lid, 100*step/progressSteps)
			}
		})
		if err == nil {
			u.say("Done. Lid %d is restarting.", lid)
		}
		return err
	})
}
