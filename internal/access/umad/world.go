package umad

import (
	"sync"

	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/sim/loop"
)

// world is the lab that programs use. A rewind puts another in its place, and the programs carry on.
type world struct {
	// inUse is held for reading by whoever is on the way into the lab, and for writing between two labs.
	inUse sync.RWMutex
	lab   *lab.Lab
	loop  *loop.Loop
	// clients belongs to the world, and is in the order of their coming.
	clients []*client
}

// Do is the loop's.
func (w *world) Do(f func()) error {
	w.inUse.RLock()
	defer w.inUse.RUnlock()
	return w.loop.Do(f)
}

// Visit is the loop's.
func (w *world) Visit(f func()) error {
	w.inUse.RLock()
	defer w.inUse.RUnlock()
	return w.loop.Visit(f)
}

// Pause makes programs wait until resume is called, with the next lab or with none if there is none.
func (w *world) Pause() (resume func(*lab.Lab, *loop.Loop)) {
	w.inUse.Lock()
	_ = w.loop.Do(func() {
		for _, c := range w.clients {
			c.stopAwaiting()
		}
	})
	return func(next *lab.Lab, nextLoop *loop.Loop) {
		defer w.inUse.Unlock()
		if next == nil {
			return
		}
		w.lab, w.loop = next, nextLoop
		_ = nextLoop.Do(func() {
			for _, c := range w.clients {
				c.reopen()
			}
		})
	}
}
