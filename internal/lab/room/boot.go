package room

import (
	"maps"
	"slices"
	"time"

	"github.com/isrsim/isrsim/internal/sim"
)

// maxBootTime is how long a Spec's faults and flows wait for the lab to settle.
const maxBootTime = 10 * time.Minute

// SwitchOn gives the equipment its power. Nothing has booted until the clock runs.
func (r *Room) SwitchOn() error {
	wanted := &r.origin
	r.pullParts()
	for index, c := range r.chassis {
		c.SetMains(!wanted.Chassis[index].Off)
	}
	for index, host := range wanted.Hosts {
		r.hosts[index].SetPower(!host.Off)
	}
	// After the mains, because a chassis that starts switches all its boards on.
	for index, c := range r.chassis {
		parts := wanted.Chassis[index].Slots
		for _, name := range slices.Sorted(maps.Keys(parts)) {
			if !parts[name].Off || parts[name].Pulled {
				continue
			}
			if err := c.Slot(name).SetEnabled(false); err != nil {
				return wanted.Locate(parts[name].Line, err)
			}
		}
	}
	return nil
}

// pullParts comes after the faults, which find a part by its slot, and before the mains, so that it raises no alarm.
func (r *Room) pullParts() {
	for index, c := range r.chassis {
		parts := r.origin.Chassis[index].Slots
		// Backwards, so that a blade comes out before its drawer.
		for _, name := range slices.Backward(slices.Sorted(maps.Keys(parts))) {
			if parts[name].Pulled {
				r.bench[c.Slot(name)], _ = c.Slot(name).Pull() // arrangeSlot has had it out once
			}
		}
	}
}

// Booted reports that nothing waits for the end of the boot any more.
func (r *Room) Booted() bool { return len(r.atBoot) == 0 }

func (r *Room) AfterBoot(action func()) {
	r.atBoot = append(r.atBoot, action)
	if len(r.atBoot) > 1 {
		return
	}
	var timer *sim.Timer
	timer = r.Clock.NewTimer(func() {
		if now := r.Clock.Now(); !r.Clock.Settled() && now < sim.Time(maxBootTime) {
			next, _ := r.Clock.Next()
			timer.Start(sim.Work, max(next.Sub(now), time.Millisecond))
			return
		}
		if len(r.bootSteps) > 0 {
			step := r.bootSteps[0]
			r.bootSteps = r.bootSteps[1:]
			step()
			timer.Start(sim.Work, 0)
			return
		}
		actions := r.atBoot
		r.atBoot = nil
		for _, action := range actions {
			action()
		}
	})
	timer.Start(sim.Work, 0)
}
