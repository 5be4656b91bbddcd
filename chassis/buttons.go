package chassis

import (
	"fmt"
	"slices"
	"time"

	"github.com/isrsim/isrsim/boards"
	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/sim"
)

// LatchButton is the name of the button that asks for extraction.
const LatchButton = "latch"

// Press holds one of the part's buttons down for a time. A latch acts at once, any other when let go.
func (s *Slot) Press(button string, held time.Duration) error { return s.push(button, held, held) }

// LetGo is Press for a button whose time has passed already.
func (s *Slot) LetGo(button string, held time.Duration) error { return s.push(button, held, 0) }

func (s *Slot) push(button string, held, remaining time.Duration) error {
	part := s.part
	if part == nil {
		return fmt.Errorf("%s is empty, so it has no %s button", s.Name(), button)
	}
	if button == LatchButton && part.Model.Latch {
		s.chassis.Change(part.PressLatch)
		return nil
	}
	index := slices.IndexFunc(part.Model.Buttons, func(b hwprofiles.Button) bool { return b.Name == button })
	if index < 0 {
		return fmt.Errorf("%s has no %s button", s.Name(), button)
	}
	for _, hold := range slices.Backward(part.Model.Buttons[index].Holds) {
		if held >= hold.AtLeast && s.seated && s.chassis.Live() {
			s.chassis.clock.After(sim.Work, remaining, func() { s.obey(part, hold) })
			break
		}
	}
	return nil
}

// obey does what a button of a part is for. A button gives no reason when it does nothing.
func (s *Slot) obey(part *boards.Part, hold hwprofiles.Hold) {
	if s.Connected() != part {
		return // it was pulled with the button held
	}
	switch hold.Does {
	case hwprofiles.TogglePower:
		_ = s.pressPower()
	case hwprofiles.CutPower:
		_ = s.Switch(ForceOff)
	case hwprofiles.ResetPart:
		_ = s.Reset()
	case hwprofiles.ToggleUID:
		_ = s.SetUID(!s.UID())
	case hwprofiles.ToggleEnclosureUID:
		_ = s.chassis.SetUID(!s.chassis.UID())
	default:
		s.chassis.Reset(hold.Resets)
	}
}
