package umad

import (
	"sync"

	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/sim/loop"
)

// model is the lab that programs use. A rewind puts another in its place, and the programs carry on.
type model struct {
	// inUse is held for reading by whoever is on the way into the lab, and for writing between two labs.
	inUse sync.RWMutex
	lab   *lab.Lab
	loop  *loop.Loop
	// clients belongs to the model's goroutine, and is in the order of their coming.
	clients []*client
}

// Do is the loop's.
func (m *model) Do(f func()) error {
	m.inUse.RLock()
	defer m.inUse.RUnlock()
	return m.loop.Do(f)
}

// Visit is the loop's.
func (m *model) Visit(f func()) error {
	m.inUse.RLock()
	defer m.inUse.RUnlock()
	return m.loop.Visit(f)
}

// Pause makes programs wait until resume is called, with the next lab or with none if there is none.
func (m *model) Pause() (resume func(*lab.Lab, *loop.Loop)) {
	m.inUse.Lock()
	_ = m.loop.Do(func() {
		for _, c := range m.clients {
			c.stopAwaiting()
		}
	})
	return func(next *lab.Lab, nextLoop *loop.Loop) {
		defer m.inUse.Unlock()
		if next == nil {
			return
		}
		m.lab, m.loop = next, nextLoop
		_ = nextLoop.Do(func() {
			for _, c := range m.clients {
				c.reopen()
			}
		})
	}
}

// run is Visit for a function that can fail.
func (m *model) run(f func() error) (err error) {
	if stopped := m.Visit(func() { err = f() }); stopped != nil {
		return stopped
	}
	return err
}
