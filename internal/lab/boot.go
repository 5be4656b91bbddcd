package lab

import (
	"time"

	"github.com/isrsim/isrsim/internal/sim"
)

// longestBoot is how long a Spec's faults and flows wait for the lab to settle.
const longestBoot = 10 * time.Minute

// booted reports that nothing waits for the end of the boot any more.
func (l *Lab) booted() bool { return len(l.atBoot) == 0 }

func (l *Lab) afterBoot(action func()) {
	if l.atBoot = append(l.atBoot, action); len(l.atBoot) > 1 {
		return
	}
	var timer *sim.Timer
	timer = l.Clock.NewTimer(func() {
		if now := l.Clock.Now(); !l.Clock.Settled() && now < sim.Time(longestBoot) {
			next, _ := l.Clock.Next()
			timer.Start(sim.Work, max(next.Sub(now), time.Millisecond))
			return
		}
		actions := l.atBoot
		l.atBoot = nil
		for _, action := range actions {
			action()
		}
	})
	timer.Start(sim.Work, 0)
}
