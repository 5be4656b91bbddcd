package room

import (
	"time"

	"github.com/isrsim/isrsim/internal/sim"
)

// maxBootTime is how long a Spec's faults and flows wait for the lab to settle.
const maxBootTime = 10 * time.Minute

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
