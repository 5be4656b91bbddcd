package lab

import (
	"fmt"

	"github.com/isrsim/isrsim/hwprofiles"
)

func bindFailure(f *Fault, target Target) error {
	f.carrier = partCarrier(target)
	f.inflict = func() func() { return f.lab.hold(&f.carrier, &f.carrier.part.Failed) }
	return nil
}

func bindPSUFailure(f *Fault, target Target) error {
	if target.Slot.Spec().Kind != hwprofiles.PSU {
		return fmt.Errorf("%s is not a PSU; use board-failure for other parts", target.Name)
	}
	return bindFailure(f, target)
}

func bindFanStall(f *Fault, target Target) error {
	fans := target.Slot.Part().Fans
	if len(fans) == 0 {
		return fmt.Errorf("%s has no fans; name a fan unit or one of its fans", target.Name)
	}
	f.carrier = partCarrier(target)
	f.inflict = func() func() { return f.lab.hold(&f.carrier, &fans[max(target.Number, 1)-1].Stalled) }
	return nil
}
