package app

import "github.com/isrsim/isrsim/internal/loop"

// Timers counts the lab's pending timers, which no other view shows.
func (a *App) Timers() (int, error) {
	return loop.Get(a.loop, func() (int, error) { return a.lab.Clock.Timers(), nil })
}
