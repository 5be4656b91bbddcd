package app

import (
	"log"
	"time"

	"github.com/isrsim/isrsim/chassis"
)

// recordGathering lets the events of one mishap reach the disk in one write.
const recordGathering = 50 * time.Millisecond

// keepRecords writes event logs and LIDs to flash in the background. It starts
// after the boot, so a switch to which nothing happens writes nothing.
func (r *run) keepRecords() error {
	managed := r.managed
	due := make(chan *chassis.Chassis, len(managed))
	queued := map[*chassis.Chassis]bool{} // belongs to the model's goroutine
	if err := r.loop.Do(func() {
		for _, c := range managed {
			queue := func() {
				if !queued[c] {
					queued[c] = true
					due <- c
				}
			}
			c.WatchUnsaved(queue)
			if r.from != nil {
				queue()
			}
		}
	}); err != nil {
		return err
	}
	failing := map[*chassis.Chassis]bool{}
	save := func(c *chassis.Chassis) {
		var write func() error
		if r.loop.Do(func() { queued[c], write = false, c.TakeUnsaved() }) != nil {
			return
		}
		err := write()
		if err != nil && !failing[c] {
			log.Printf("the event log of %s is not saved for now: %v", c.Name(), err)
		}
		failing[c] = err != nil
	}
	stop, done := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(done)
		for stopping := false; !stopping; {
			select {
			case c := <-due:
				time.Sleep(recordGathering)
				save(c)
			case <-stop:
				stopping = true
			}
			for range len(due) {
				save(<-due)
			}
		}
		// The disk may have room again.
		for _, c := range managed {
			if failing[c] {
				save(c)
			}
		}
	}()
	r.closers.add(func() {
		close(stop)
		<-done
	})
	return nil
}
